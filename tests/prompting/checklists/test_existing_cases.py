"""Prompts and checklists beside cases that were imported or reviewed."""

import pytest
from ivekit import api
from ivekit.core.layouts import open_dataset
from ivekit.core.records import Case
from ivekit.core.workfolder.decisions import Decision
from ivekit.prompting.checklists.blueprint import QuestionPlan
from ivekit.prompting.checklists.faults import question_faults
from ivekit.prompting.checklists.template_questions import QuestionWording
from support.clips import clip, work_with


def with_cases(root, cases):
    bare = {"caption": None, "tags": {}, "imported_from": "theirs"}
    work = work_with(
        root, [clip().model_copy(update=bare | {"id": case.clip_id, "split": case.split}) for case in cases]
    )
    work.save_cases(cases)
    return work


def case(subcategory, phrase):
    instructions = [{"text": "Do it", "subcategory": subcategory}]
    texts = {"source_prompt": "Before.", "target_prompt": "After.", "target_phrase": phrase}
    return Case(id="short_0001", clip_id="a", split="short", instructions=instructions, **texts)


def questions(case):
    return [question for group in case.checklist for question in group.questions]


@pytest.mark.parametrize(
    ("subcategory", "says_yes", "lasts"),
    [
        ("replace existing subject", 'Does the phrase "a kite" fit what Video B shows?', True),
        ("remove existing subject", 'Is Video B free of "a kite"?', True),
        ("subject scaling", 'Compared with Video A, does the phrase "a kite" fit Video B?', False),
        ("event effect", 'Does the phrase "a kite" fit what Video B shows?', False),
    ],
)
def test_an_imported_case_is_asked_about_in_its_own_words(tmp_path, subcategory, says_yes, lasts):
    [written] = api.checklist(with_cases(tmp_path, [case(subcategory, "a kite")]).root).cases
    choice, plain, *others = questions(written)
    assert choice.options[choice.expected_answer] == "After."
    assert (plain.question, plain.expected_answer) == (says_yes, "Yes")
    metrics = {question.metric for question in others}
    assert ("Edit Persistence" in metrics) == lasts and "Scope Accuracy" not in metrics


@pytest.mark.parametrize("lacking", [case(None, "a kite"), case("remove existing subject", None)])
def test_a_case_that_says_too_little_needs_a_capable_model(tmp_path, lacking):
    result = api.checklist(with_cases(tmp_path, [lacking]).root)
    assert "name a capable model" in result.failures[0] and result.cases == [lacking]


def test_every_published_case_gets_a_checklist_that_passes_the_checks(test_data, tmp_path):
    cases = [entry.case for entry in open_dataset(test_data / "samples/published").entries]
    result = api.checklist(with_cases(tmp_path, cases).root)
    assert result.failures == []
    for asked in (question for written in result.cases for question in questions(written)):
        wording = QuestionWording(asked.question, *(asked.options or {}).values())
        assert list(question_faults([QuestionPlan(0, "", asked.type, None)], [wording])) == []


def test_corrections_are_used_and_a_rejected_case_does_not_come_back(tmp_path):
    work = work_with(tmp_path, [clip()])
    first = api.prompt(work.root, overrides={"prompts.cases_per_clip": 1}).cases[0]
    stored = work.clips()
    summary = {"caption.summary": "A brown dog waits."}
    rejection = Decision(kind="case", target=first.id, action="reject")
    work.decision_log.append(
        [rejection, Decision(kind="clip", target=first.clip_id, action="correct", changes=summary)]
    )
    [second] = api.prompt(work.root).cases
    assert second.instructions[0].subcategory != first.instructions[0].subcategory
    assert (second.id, second.source_prompt) == ("short_0002", "A brown dog waits.")
    api.checklist(work.root)
    assert work.cases()[0] == first and work.cases()[1].checklist and work.clips() == stored


def test_a_checklist_follows_an_undone_correction(tmp_path):
    work = with_cases(tmp_path / "work", [case("remove existing subject", "a kite")])
    changes = {"instructions.0.text": "Remove the boat", "target_phrase": "a boat"}
    work.decision_log.append(
        [fix := Decision(kind="case", target="short_0001", action="correct", changes=changes)]
    )
    assert "a boat" in questions(api.checklist(work.root).cases[0])[1].question
    work.decision_log.append([Decision(kind="case", target="short_0001", action="undo", undoes=fix.id)])
    assert "1 cases have stale texts" in api.export(work.root, tmp_path / "out").notes[0]
    assert "a kite" in questions(api.checklist(work.root).cases[0])[1].question
    assert api.export(work.root, tmp_path / "out").notes == []
