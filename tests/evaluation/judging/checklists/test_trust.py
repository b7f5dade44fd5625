"""A figure that the judge can't tell is marked wherever it is shown, and enters no sum or ranking."""

import json
from types import SimpleNamespace

import pytest
from ivekit import api
from ivekit.core.io.text import slug
from ivekit.core.records import Question
from ivekit.evaluation.judging.checklists import uninformative_metrics
from ivekit.evaluation.reports.leaderboard import folder
from support.command import ivekit
from support.datasets import checklist_case, clip, coinve_dataset, question
from support.standins.chat_servers import OpenAIServer
from support.videos import encode

SMALL, CAPABLE = SimpleNamespace(capable=False), SimpleNamespace(capable=True)
SHOWN = question(question="Is Video B grey?")
COMPARED = question("Dual-TF", "No", question="Do both show a cat?")
LASTING = question("Single-TF", "No", "Edit Persistence", question="Is there ever a cat?")
SMOOTH = question("Single-TF", "Yes", "Motion Naturalness", question="Is it smooth?")
KEPT = question("Score-MCQ", None, "Content Preservation", question="How well does Video B keep the red?")
ALIKE = question("Score-MCQ", None, "Content Preservation", question="How alike are the two?")


@pytest.mark.parametrize(
    ("judges", "questions", "marked"),
    [
        ([SMALL], [SHOWN, KEPT, SMOOTH], ["motion_naturalness"]),
        ([SMALL], [ALIKE], ["content_preservation"]),
        ([SMALL], [SHOWN, COMPARED], []),
        ([SMALL], [SHOWN, COMPARED, COMPARED], ["semantic_accuracy"]),
        ([SMALL, CAPABLE], [SMOOTH], ["motion_naturalness"]),
        ([SMALL, CAPABLE, CAPABLE], [SMOOTH], []),
        ([CAPABLE], [SMOOTH, ALIKE], []),
    ],
)
def test_it_goes_by_the_judges_and_the_kinds_of_question(judges, questions, marked):
    found = uninformative_metrics(judges, [Question(**fields) for fields in questions])
    assert [name for name in found if name in {slug(fields["metric"]) for fields in questions}] == marked


@pytest.fixture
def judge():
    with OpenAIServer(lambda _: "Yes") as server:
        yield {"judge": "openai/small", "base_url": server.url, "overrides": {"models.judge.capable": False}}


@pytest.fixture
def evaluate(tmp_path, judge, inline):
    checklists = [[SHOWN, LASTING, SMOOTH], [COMPARED]]
    dataset = coinve_dataset(tmp_path / "data", [*map(checklist_case, range(2), checklists)])
    for number in range(2):
        encode(tmp_path / "edits" / f"{number}.mp4", clip(number + 5))

    def evaluate(name, **options):
        return api.evaluate(
            dataset, tmp_path / "edits", tmp_path / name, **judge | {"media": False} | options
        )

    return evaluate


def test_it_is_shown_as_such_and_left_out(tmp_path, evaluate, monkeypatch):
    run = evaluate("run")
    [result] = run.results
    assert set(result.uninformative) == {"edit_persistence", "motion_naturalness", "physical_naturalness"}
    assert result.strict.metrics["edit_persistence"] == 0
    assert result.strict.dimensions["editing_accuracy"] == result.strict.metrics["semantic_accuracy"] == 50
    assert result.strict.case_all_correct == 50
    assert "motion_naturalness (uninformative)" in ivekit("score", run.run).out
    assert "(uninformative)" in run.report.read_text()

    monkeypatch.setattr(folder, "charts_of", lambda *_: [])
    board = api.compare([run.run, evaluate("other").run], tmp_path / "board")
    assert not {test.figure for test in board.leaderboards[0].tests} & set(result.uninformative)
    for name in ("leaderboard.html", "leaderboard.md", "leaderboard.tex", "leaderboard.csv"):
        assert "uninformative" in (board.output / name).read_text().lower()


def test_a_shard_and_a_single_case_are_marked_as_the_whole_is(tmp_path, evaluate, judge):
    whole = evaluate("whole")
    shards = [evaluate(f"part{part}", shard=f"{part}/2").run for part in (0, 1)]
    assert api.merge(shards, tmp_path / "merged").results == whole.results
    with api.Evaluator(**judge) as evaluator:
        row = evaluator.score(api.load(tmp_path / "data")[1], tmp_path / "edits" / "1.mp4")
    assert row["semantic_accuracy"] == 0 and "uninformative" not in row


def test_the_official_profile_stays_as_published(evaluate):
    run = evaluate("run", profile="official")
    assert not run.results[0].uninformative
    assert run.results[0].strict.dimensions["editing_accuracy"] == 25
    assert not json.loads((run.run / "summary.json").read_text())["results"][0]["uninformative"]


def test_a_case_with_only_such_questions_is_in_no_sum(tmp_path, judge, inline):
    dataset = coinve_dataset(tmp_path / "data", [*map(checklist_case, range(2), [[SHOWN], [LASTING]])])
    for number in range(2):
        encode(tmp_path / "edits" / f"{number}.mp4", clip(number + 5))
    run = api.evaluate(dataset, tmp_path / "edits", tmp_path / "run", media=False, **judge)
    assert run.results[0].strict.case_all_correct == 100
    assert [(row["editing_accuracy"], row["case_all_correct"]) for row in run.rows] == [
        (100, 100),
        (None, None),
    ]


def test_a_forced_comparison_and_a_study_keep_the_mark(tmp_path, evaluate, monkeypatch):
    monkeypatch.setattr(folder, "charts_of", lambda *_: [])
    runs = [evaluate("a", media=True).run, evaluate("z", profile="official", media=True).run]
    names = {"names": ["a", "z"], "force": True}
    assert (
        "physical naturalness (uninformative)"
        in api.compare(runs, tmp_path / "board", **names).page.read_text()
    )
    assert "Uninformative" in " ".join(api.study(runs, tmp_path / "study", serve=False, **names).caveats)
