"""A correction carries through: what depends on it follows, or is stale until it is written again."""

import json
import re

import pytest
from ivekit import api
from ivekit.core.layouts import open_dataset
from ivekit.core.workfolder import WorkFolder
from ivekit.core.workfolder.decisions import Decision
from ivekit.prompting.supplied.merging import merged
from support.clips import CAR, DOG, TEMPLATES_ONLY, clip, work_with
from support.hand_edits import edit_row
from support.reviewing import Tab

CLIP, CASE = "clip00000", "short_0001"
EVERYTHING = {"instructions", "target_prompt", "checklist"}


def work_of(root, subcategory):
    work = work_with(root / "work", [clip(0, [DOG, CAR])], TEMPLATES_ONLY)
    api.prompt(work.root, overrides={"prompts.cases_per_clip": 1, "prompts.mix": {subcategory: 1}})
    api.checklist(work.root)
    assert stale(work) == set()
    return work


def case_of(work):
    return work.reviewed().cases[CASE].row


def stale(work):
    return set(work.reviewed().cases[CASE].stale)


def right_answers(work):
    """What the questions on the edit itself say that a right edit shows."""
    asked = [one for one in case_of(work).checklist[0].questions if one.metric == "Semantic Accuracy"]
    affirmed = [one.question for one in asked if one.expected_answer == "Yes"]
    return " ".join([*affirmed, *(one.options[one.expected_answer] for one in asked if one.options)]).lower()


def warnings(work, tmp_path, layout="hub"):
    notes = api.export(work.root, tmp_path / layout, format=layout).notes
    problems = api.validate(tmp_path / layout, workers=1).warnings
    return [note for note in notes if "stale" in note] + [
        one.text for one in problems if one.check == "stale"
    ]


@pytest.mark.parametrize("corrected", ["text", "subcategory", "text and subcategory"])
def test_a_zoom_that_is_turned_round_is_stale_until_it_is_written_again(tmp_path, corrected):
    tab = Tab(work := work_of(tmp_path, "zoom in"))
    if "text" in corrected:
        tab.correct("case", CASE, "instructions.0.text", "Gently zoom out from the dog.")
    if "subcategory" in corrected:
        tab.correct("case", CASE, "instructions.0.subcategory", "zoom out")
    tab.decide("case", "keep", CASE)
    assert stale(work) == EVERYTHING

    assert tab.post("regenerate", target=CASE, part="stale") is None
    case = case_of(work)
    assert stale(work) == set() and work.reviewed().cases[CASE].verdict == "keep"
    assert case.instructions[0].subcategory == "zoom out" and "zoom out" in case.edit_prompt.lower()
    assert ("Gently" in case.edit_prompt) == ("text" in corrected)
    assert "zooming out" in case.target_prompt and re.search("zooms? out", right_answers(work))
    tab.post("undo")
    assert stale(work) == EVERYTHING


def test_export_and_validate_warn_and_an_import_knows(tmp_path):
    tab = Tab(work := work_of(tmp_path, "zoom in"))
    tab.correct("case", CASE, "instructions.0.subcategory", "zoom out")
    note, problem = warnings(work, tmp_path)
    assert CASE in note and problem.endswith("instructions, target_prompt, checklist.")
    api.import_dataset(tmp_path / "hub", tmp_path / "again", workers=1)
    assert stale(WorkFolder(tmp_path / "again")) == EVERYTHING
    tab.post("regenerate", target=CASE, part="stale")
    assert not api.export(work.root, tmp_path / "hub").notes
    assert open_dataset(tmp_path / "hub").manifest.review.stale == {}


def test_a_new_target_reaches_the_instruction_and_the_questions(tmp_path):
    tab = Tab(work := work_of(tmp_path, "remove existing subject"))
    old = case_of(work).instructions[0].target
    new = {"dog": "car", "car": "dog"}[old]
    tab.correct("case", CASE, "instructions.0.target", new)
    assert stale(work) >= {"target_prompt", "checklist"}
    assert tab.post("regenerate", target=CASE, part="stale") is None
    case = case_of(work)
    about_the_edit = [one for one in case.checklist[0].questions if one.metric == "Semantic Accuracy"]
    assert new in case.edit_prompt and old not in case.edit_prompt
    assert new not in case.target_prompt and old in case.target_prompt
    assert all(new in one.model_dump_json() and old not in one.question for one in about_the_edit)


def test_a_corrected_caption_reaches_the_target_prompt_and_leaves_the_questions(tmp_path):
    tab = Tab(work := work_of(tmp_path, "zoom in"))
    before = case_of(work)
    tab.correct("clip", CLIP, "caption.summary", "A brown dog waits beside a red car in the rain.")
    assert tab.read("case", id=CASE)["stale"] == {"target_prompt": "the source prompt"}
    tab.post("regenerate", target=CASE, part="stale")
    case = case_of(work)
    assert "in the rain" in case.target_prompt and stale(work) == set()
    assert (case.instructions, case.checklist) == (before.instructions, before.checklist)
    tab.post("undo", only=["clip", CLIP])
    assert stale(work) == {"target_prompt"}


def test_a_corrected_subject_reaches_the_instruction_that_describes_it(tmp_path):
    tab = Tab(work := work_of(tmp_path, "zoom in"))
    index = [DOG.name, CAR.name].index(case_of(work).instructions[0].target)
    tab.correct("clip", CLIP, f"caption.subjects.{index}.color", "white")
    assert stale(work) == {"instructions", "checklist"}
    tab.post("regenerate", target=CASE, part="stale")
    assert "the white" in case_of(work).edit_prompt and stale(work) == set()


def test_what_follows_or_is_typed_or_confirmed_is_not_stale(tmp_path):
    tab = Tab(work := work_of(tmp_path, "replace existing subject"))
    tab.correct("case", CASE, "instructions.0.after", "robot")
    assert stale(work) == set()
    tab.correct("case", CASE, "instructions.0.text", "Put a tin robot in its place.")
    tab.correct("case", CASE, "target_prompt", "A tin robot stands in a street.")
    tab.correct("case", CASE, "checklist.0.questions.0.question", "Is there a tin robot in Video B?")
    assert stale(work) == {"instructions", "checklist"}
    tab.post("confirm", target=CASE, parts=["instructions", "checklist"])
    assert stale(work) == set()
    assert tab.post("regenerate", target=CASE, part="stale") == "Nothing in this case is stale."


def test_words_that_are_not_understood_change_nothing(tmp_path):
    tab = Tab(work := work_of(tmp_path, "zoom in"))
    tab.correct("case", CASE, "instructions.0.text", "Something quite else.")
    assert "Choose its subcategory" in tab.post("regenerate", target=CASE, part="stale")
    assert stale(work) == EVERYTHING


def test_an_edit_of_the_file_counts_too(tmp_path):
    work = work_of(tmp_path, "zoom in")
    instruction = work.cases()[0].instructions[0].model_dump() | {"text": "Zoom out."}
    edit_row(work.root / "cases.jsonl", 0, instructions=[instruction])
    assert stale(work) == EVERYTHING
    edit_row(work.root / "cases.jsonl", 0, target_prompt="The camera zooms out.")
    assert stale(work) == {"checklist"}


def test_a_folder_that_noted_nothing_has_only_its_real_stale_texts(tmp_path):
    work = work_of(tmp_path, "zoom in")
    (work.root / "written_from.json").unlink()
    other = json.loads(case_of(work).model_dump_json().replace("zoom in", "zoom out"))
    changes = {name: other[name] for name in EVERYTHING}
    work.decision_log.append([Decision(kind="case", target=CASE, action="regenerate", changes=changes)])
    assert stale(work) == set()
    Tab(work).correct("case", CASE, "instructions.0.text", "Zoom in.")
    assert stale(work) == EVERYTHING


@pytest.mark.parametrize(
    ("corrected", "expected"),
    [
        ("A brown dog naps on a porch.", "A green dog naps on a porch."),
        ("A brown dog sits on a sunny porch, yawning.", "A green dog sits on a sunny porch, yawning."),
        ("A black dog sits on a porch.", None),
        ("A brown cat sits on a porch.", None),
    ],
)
def test_a_correction_is_merged_into_the_target_prompt_unless_it_meets_the_edit(corrected, expected):
    assert merged("A brown dog sits on a porch.", corrected, "A green dog sits on a porch.") == expected


@pytest.mark.parametrize(
    ("text", "field", "value"),
    [
        ("Remove the brown dog.", "target", "car"),
        ("Make the dog green.", "subcategory", "remove existing subject"),
        ("Gently zoom in on the dog.", "subcategory", "zoom out"),
    ],
)
def test_fields_that_contradict_a_persons_words_are_not_written_from(tmp_path, text, field, value):
    tab = Tab(work := work_of(tmp_path, "anime"))
    tab.post("add", clip=CLIP, text=text)
    tab.correct("case", "short_0002", f"instructions.0.{field}", value)
    assert "don't match its fields" in tab.post("regenerate", target="short_0002", part="stale")
    assert work.reviewed().cases["short_0002"].stale.keys() == EVERYTHING


def test_a_persons_prompt_and_questions_stay_and_stay_stale(tmp_path):
    tab = Tab(work := work_of(tmp_path, "zoom in"))
    tab.correct("case", CASE, "target_prompt", "Mine.")
    tab.correct("case", CASE, "checklist.0.questions.0.question", "Is it mine?")
    tab.correct("case", CASE, "instructions.0.text", "Zoom out from the dog.")
    tab.post("regenerate", target=CASE, part="stale")
    case = case_of(work)
    assert (case.target_prompt, case.checklist[0].questions[0].question) == ("Mine.", "Is it mine?")
    assert stale(work) == {"target_prompt", "checklist"}
    tab.post("regenerate", target=CASE, part="questions")
    assert stale(work) == {"target_prompt"}


@pytest.mark.parametrize("field", ["color", "name"])
def test_a_caption_that_leaves_nothing_to_edit_is_not_written_from(tmp_path, field):
    tab = Tab(work := work_of(tmp_path, "color adjustment"))
    instruction = case_of(work).instructions[0]
    index = [DOG.name, CAR.name].index(instruction.target)
    tab.correct("clip", CLIP, f"caption.subjects.{index}.{field}", instruction.after)
    assert "press G" in tab.post("regenerate", target=CASE, part="stale") and "instructions" in stale(work)


@pytest.mark.parametrize(("subcategory", "after"), [("watercolor", "pixel art"), ("add new subject", "dog")])
def test_a_becomes_that_makes_another_edit_of_it_vouches_for_nothing(tmp_path, subcategory, after):
    Tab(work := work_of(tmp_path, subcategory)).correct("case", CASE, "instructions.0.after", after)
    assert stale(work) == EVERYTHING
