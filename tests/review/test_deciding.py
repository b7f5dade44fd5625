import pytest
from ivekit import api
from ivekit.core.io.folders import exclusive
from ivekit.core.layouts import open_dataset
from ivekit.core.records import Case, Instruction, Question, QuestionGroup
from ivekit.core.workfolder import WorkFolder
from ivekit.core.workfolder.findings import Finding, write_findings
from support.datasets import ivebench_dataset, prompt
from support.reviewing import Tab, prompted_work
from support.standins.chat_servers import OpenAIServer

CLIP, CASE = "clip00000", "short_0001"
QUESTIONS = "checklist.0.questions"
ASKED = {"type": "Single-TF", "metric": "Semantic Accuracy", "expected_answer": "Yes"}
CHOICE = ASKED | {"type": "AB-MCQ", "expected_answer": "B", "options": {"A": "A dog", "B": "An owl"}}


@pytest.fixture
def work(tmp_path):
    """Its first case turns the dog into an owl."""
    work = prompted_work(tmp_path / "work")
    instruction = Instruction(text="Turn the dog into an owl.", target="dog", after="owl")
    instruction.category, instruction.subcategory = "subject_editing", "replace existing subject"
    instruction.operation, instruction.region_source = "replace_object", "a detector"
    instruction.region = "clips/shared.mp4"
    questions = [
        Question(id="Q1", question="Is there an owl in Video B?", **ASKED),
        Question(id="Q2", question="Which of these is in Video B?", **CHOICE),
    ]
    owl = Case(
        **work.cases()[0].model_dump(include={"id", "clip_id", "split", "source_prompt", "written_by"}),
        instructions=[instruction],
        target_prompt="An owl sits beside three people.",
        target_phrase="an owl",
        target_span="owl",
        checklist=[QuestionGroup(questions=questions)],
    )
    work.save_cases([owl, *(case for case in work.cases()[1:] if case.instructions[0].after != "owl")])
    return work


@pytest.fixture
def tab(work):
    return Tab(work)


def case_of(work):
    return work.reviewed().cases[CASE].row


def rejected(work):
    return [name for name, outcome in work.reviewed().clips.items() if outcome.verdict == "reject"]


def test_undo_and_redo_walk_the_steps_even_after_a_restart(work, tab):
    tab.decide("clip", "reject", "clip00000")
    tab.decide("clip", "reject", "clip00001", "clip00002")
    tab.decide("clip", "reject", "clip00002")  # Changes nothing, so it is no step.
    tab, counts = Tab(work), []
    for redo in (False, False, True, True, False):
        assert tab.post("undo", redo=redo) is None
        counts.append(len(rejected(work)))
    assert counts == [1, 0, 1, 3, 1]
    tab.decide("case", "keep", CASE)
    assert tab.post("undo", redo=True) == "There is nothing to redo."


def test_one_of_several_can_be_undone_alone(work, tab):
    tab.decide("clip", "reject", "clip00001", "clip00002")
    tab.post("undo", only=["clip", "clip00001"])
    assert rejected(work) == ["clip00002"]


def test_two_servers_share_a_folder_that_a_command_holds(work, tab):
    other, first = Tab(work), tab.read("rows")
    with exclusive(work.root):
        assert other.decide("clip", "reject", CLIP) is None
        assert tab.correct("case", CASE, "target_span", "an owl") is None
    news = tab.read("rows", epoch=first["epoch"], position=first["position"])
    assert [(row["id"], row["verdict"]) for row in news["clip"]] == [(CLIP, "reject")]
    assert [row["included"] for row in news["case"]] == [False] * 3
    assert other.read("case", id=CASE)["row"]["target_span"] == "an owl"


def test_a_stale_tab_overwrites_nothing(work, tab):
    tab.correct("case", CASE, "target_span", "an owl")
    refusal = tab.post("correct", kind="case", target=CASE, path="target_span", value="bird", was="owl")
    assert "It is now: an owl" in refusal and case_of(work).target_span == "an owl"


def test_a_case_that_a_command_changed_is_flagged_until_it_is_confirmed(work, tab):
    tab.decide("case", "keep", CASE)
    work.save_cases([case.model_copy(update={"checklist": []}) for case in work.cases()])
    assert [row["id"] for row in tab.read("rows")["case"] if row["flagged"]] == [CASE]
    assert tab.read("case", id=CASE)["changed"] == ["checklist"]
    tab.decide("case", "keep", CASE)
    assert tab.read("case", id=CASE)["changed"] == []
    work.save_cases(work.cases()[1:])
    assert tab.read("progress")["orphans"] == [CASE]


@pytest.mark.parametrize(
    ("kind", "path", "value", "message"),
    [
        ("clip", "path", "../other.mp4", "can't be corrected"),
        ("clip", "tags.scene", "urbane", "Did you mean 'urban'?"),
        ("clip", "caption.summary", " ", "needs its summary"),
        ("clip", "caption.subjects.0.count", "many", "A count is a whole number"),
        ("clip", "caption.subjects.0.count", 0, "at least 1"),
        ("clip", "caption.subjects.0.name", "", "The name can't be empty."),
        ("clip", "caption.subjects.0.kind", "ghost", "The kind is one of 'person', "),
        ("case", "instructions.0.count", -3, "whole number"),
        ("case", "instructions.0.count", "-3", "whole number"),
        ("case", "instructions.0.text", "", "can't be empty"),
        ("case", "instructions.0.region", "../other.mp4", "can't be corrected"),
        ("case", "instructions.0.subcategory", "animé", "Did you mean 'anime'?"),
        ("case", f"{QUESTIONS}.0.expected_answer", "B", "expects Yes or No"),
        ("case", f"{QUESTIONS}.1.options.A", "", "both of its options"),
        ("case", f"{QUESTIONS}.0.metric", "Beauty", "is no metric"),
        ("case", QUESTIONS, [], "at least one question"),
    ],
)
def test_what_would_spoil_a_dataset_is_refused(work, tab, kind, path, value, message):
    assert message in tab.correct(kind, CLIP if kind == "clip" else CASE, path, value)
    assert work.decision_log.read() == []


def test_new_words_for_what_it_becomes_reach_the_whole_case_in_one_step(work, tab):
    before = case_of(work)
    tab.correct("case", CASE, "instructions.0.after", "robot")
    case = case_of(work)
    first, second = case.checklist[0].questions
    assert case.edit_prompt == "Turn the dog into a robot."
    assert case.target_prompt == "A robot sits beside three people."
    assert (case.target_phrase, case.target_span) == ("a robot", "robot")
    assert (first.question, second.options["B"]) == ("Is there a robot in Video B?", "A robot")
    tab.post("undo")
    assert case_of(work) == before


def test_new_words_take_the_plural_and_leave_alone_what_the_source_has(work, tab):
    tab.correct("case", CASE, "instructions.0.text", "Turn the dogs into owls.")
    tab.correct("case", CASE, "source_prompt", "A dog sits under a toy owl.")
    tab.correct("case", CASE, "target_prompt", "An owl sits under a toy owl.")
    tab.correct("case", CASE, "instructions.0.after", "robot")
    assert case_of(work).target_prompt == "A robot sits under a toy owl."
    assert case_of(work).edit_prompt == "Turn the dogs into robots."


def test_a_choice_may_expect_both(work, tab):
    assert tab.correct("case", CASE, f"{QUESTIONS}.1.expected_answer", "A and B") is None
    assert tab.correct("case", CASE, f"{QUESTIONS}.1.question", "Which are in Video B?") is None
    choice = case_of(work).checklist[0].questions[1]
    assert (choice.question, choice.expected_answer) == ("Which are in Video B?", "A and B")


def test_another_target_drops_the_mask(work, tab):
    assert tab.get("mask", id=CASE, index=0).status_code == 200
    tab.correct("case", CASE, "instructions.0.target", "hat")
    assert case_of(work).instructions[0].region is None
    assert tab.get("mask", id=CASE, index=0).status_code == 404


def test_the_validator_checks_what_a_person_wrote(tab):
    assert tab.remarks(CASE) == []
    tab.correct("case", CASE, "instructions.0.text", "Turn the dog into a fox.")
    tab.correct("case", CASE, "target_span", "fox")
    tab.correct("case", CASE, f"{QUESTIONS}.0.question", "Was the edit made in Video B?")
    remarks = {path: text for _, path, text in tab.remarks(CASE)}
    assert remarks["target_span"] == "The target span must be a word-for-word part of the target phrase."
    assert remarks[f"{QUESTIONS}.0"] == "It hints at its answer with 'edit'."
    assert tab.read("findings") == {CASE: ["validator"] * 2}


def test_a_copy_is_found_while_its_original_is_live(work, tab):
    work.save_cases([*work.cases(), work.cases()[0].model_copy(update={"id": "short_0099"})])
    assert "nearly the same" in tab.remarks("short_0099")[0][2]
    tab.decide("case", "reject", CASE)
    assert tab.remarks("short_0099") == []


def test_an_audit_finding_stands_by_its_question_until_that_is_reworded(work, tab):
    found = {"question_id": "Q2", "question": "Which of these is in Video B?", "reasoning": "I see an owl."}
    write_findings(work.root, [Finding(case_id=CASE, group=0, judge="a judge", **found)])
    ((origin, path, text),) = tab.remarks(CASE)
    assert (origin, path) == ("audit", f"{QUESTIONS}.1") and text.endswith("a judge. I see an owl.")
    tab.correct("case", CASE, f"{QUESTIONS}.1.question", "Which animal is in Video B?")
    assert tab.remarks(CASE) == []


def test_regenerating_gives_a_new_case_each_time_and_can_be_undone(work, tab):
    stored, texts = (work.root / "cases.jsonl").read_bytes(), [case_of(work).edit_prompt]
    for _ in range(2):
        assert tab.post("regenerate", target=CASE, part="case") is None
        case = case_of(work)
        assert case.instructions[0].subcategory == "replace existing subject"
        assert case.instructions[0].after in case.checklist[0].model_dump_json()
        texts.append(case.edit_prompt)
    assert len(set(texts)) == 3 and (work.root / "cases.jsonl").read_bytes() == stored
    tab.post("undo")
    assert case_of(work).edit_prompt == texts[1]


def test_questions_are_written_again_for_the_corrected_instruction(work, tab):
    tab.correct("case", CASE, "instructions.0.after", "robot")
    assert tab.post("regenerate", target=CASE, part="questions") is None
    case = case_of(work)
    assert case.edit_prompt == "Turn the dog into a robot." and len(case.checklist[0].questions) == 7
    assert "robot" in case.checklist[0].model_dump_json() and "owl" not in case.checklist[0].model_dump_json()


def test_a_writer_that_fails_changes_nothing(work):
    with OpenAIServer() as server:
        server.fault = lambda asked: "400"
        writer = {"models.writer.base_url": server.url, "prompts.writer": "free"}
        work.remember(work.recipe(overrides=writer))
        tab = Tab(work)
        assert tab.post("regenerate", target=CASE, part="case").startswith("The writer failed")
        assert tab.post("regenerate", target=CASE, part="questions").startswith(
            "No questions could be written"
        )
    assert len(server.asked) >= 2 and work.decision_log.read() == []


def test_an_imported_benchmark_can_be_reviewed(tmp_path):
    api.import_dataset(ivebench_dataset(tmp_path / "published", [prompt(1)]), tmp_path / "work", workers=1)
    tab = Tab(WorkFolder(tmp_path / "work"))
    (clip,) = tab.read("rows")["clip"]
    assert clip["name"] and tab.get("poster", id=clip["id"], framing="outlined").status_code == 200
    assert tab.correct("clip", clip["id"], "caption.summary", "Discs.") is None
    assert tab.correct("case", CASE, "instructions.0.text", "Make it grey.") is None
    assert tab.remarks(CASE) == []
    api.export(tmp_path / "work", tmp_path / "out")
    assert open_dataset(tmp_path / "out").entries[0].case.edit_prompt == "Make it grey."


def test_a_rejection_opens_a_gap_that_prompt_fills(tmp_path):
    work = prompted_work(tmp_path / "plain")
    tab, lead = Tab(work), work.cases()[0].instructions[0].subcategory

    def counts():
        (split,) = tab.read("progress")["splits"]
        return split["cases"], {quota["name"]: quota["wanted"] - quota["have"] for quota in split["quotas"]}

    cases, gaps = counts()
    tab.decide("case", "reject", CASE)
    assert cases == {"have": 12, "wanted": 12}
    assert counts() == ({"have": 11, "wanted": 12}, gaps | {lead: gaps[lead] + 1})
    api.prompt(work.root)
    assert counts()[0] == cases
