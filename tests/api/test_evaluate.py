import json
import shutil
import subprocess
import sys

import pytest
from ivekit import api
from ivekit.evaluation.run import scheduler
from ivekit.evaluation.run.scheduler import Scheduler
from support.datasets import clip, hub_dataset, ivebench_dataset, judge_reply, prompt
from support.execution import crashing
from support.standins.chat_servers import GeminiServer, OpenAIServer
from support.videos import encode

PIXELS = ["temporal_flickering", "motion_smoothness", "motion_fidelity"]
JUDGED = ["instruction_satisfaction", "content_fidelity", "coinve"]


def rows(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@pytest.fixture
def server():
    with OpenAIServer(judge_reply) as running:
        yield running


@pytest.fixture
def evaluate(tmp_path, server):
    """Scores two edits of a dataset in ivekit's layout, with a stand-in judge and no network."""
    hub_dataset(tmp_path / "data", instruction="Drain the <b>colour</b>")
    for number in (1, 2):
        encode(tmp_path / "edits" / f"short_000{number}.mp4", clip(seed=10 + number))

    def run(**changes):
        settings = {"models.judge.frames": 2, "models.judge.retries": 0}
        options = {"judge": "openai/big", "base_url": server.url, "overrides": settings, "workers": 1}
        options |= {"metrics": PIXELS + JUDGED} | changes
        return api.evaluate(tmp_path / "data", tmp_path / "edits", tmp_path / "run", **options)

    return run


def test_a_hub_dataset_is_scored_on_both_protocols(evaluate):
    result = evaluate()
    metrics, checklist = result.results
    assert (metrics.protocol, metrics.strict.metrics["content_fidelity"]) == ("ivebench", 4)
    assert checklist.strict.metrics == {
        "semantic_accuracy": 100,
        "scope_accuracy": 100,
        "edit_persistence": 0,
        "content_preservation": 80,
    }
    assert (result.failures, result.usage[0].requests) == ([], 12)
    answer = {"case_id": "short_0001", "group": 0, "question_id": "Q2", "judge": "openai/big", "repeat": 0}
    assert rows(result.run / "answers.jsonl")[1] == answer | {"answer": "A", "reasoning": "It looks so."}


def test_a_run_says_how_it_was_made_and_can_be_moved(evaluate, tmp_path):
    result = evaluate(limit=1)
    moved = result.run.rename(tmp_path / "elsewhere")
    summary = json.loads((moved / "summary.json").read_text())
    assert api.score(moved) == api.ScoreResult(result.results, "portable")
    assert (summary["format_version"], summary["dataset"]["path"], summary["edited"]) == (
        1,
        "../data",
        "../edits",
    )
    assert summary["models"]["judge"]["model"] == "openai/big"
    assert "Only 1 of the 2 cases were scored." in summary["departures"]
    assert not any(str(tmp_path) in path.read_text() for path in moved.iterdir() if path.is_file())


def test_the_checklist_judge_is_told_nothing_that_gives_the_answer_away(evaluate, server):
    evaluate(metrics="coinve", limit=1)
    kinds = ("Single-TF", "AB-MCQ", "Dual-TF", "Score-MCQ")
    frames = {kind: len(asked.images) for asked in server.asked for kind in kinds if kind in asked.text}
    assert frames == dict(zip(kinds, (2, 2, 4, 4), strict=True))
    assert not any(
        word in json.dumps(asked.body) for asked in server.asked for word in ("Drain the", "expected_")
    )


def test_gemini_judges_whole_videos(evaluate):
    with GeminiServer(judge_reply) as gemini:
        result = evaluate(judge="gemini/big", base_url=gemini.url, overrides=(), metrics=JUDGED, limit=1)
    assert result.failures == []
    assert result.results[1].strict.metrics["content_preservation"] == 80


def test_bad_edits_get_a_status_and_the_floor(tmp_path):
    moving = prompt(5, category="camera_motion_editing", subcategory="zoom in")
    dataset = ivebench_dataset(tmp_path / "data", [*map(prompt, range(1, 5)), moving])
    shutil.copytree(dataset / "ivebenchdb_mp4_short", edits := tmp_path / "edits")
    (edits / "short_0002.mp4").write_text("not a video")
    encode(edits / "short_0003.mp4", clip(frames=2))
    (edits / "short_0004.mp4").unlink()
    (edits / "short_0005.mp4").rename(edits / "short_5.mp4")
    result = api.evaluate(dataset, edits, tmp_path / "run", metrics="motion_fidelity")
    [table] = result.results
    statuses = [row["status"] for row in rows(result.run / "scores.jsonl")]
    assert statuses == ["scored", "invalid", "invalid", "missing", "not_applicable"]
    assert (table.strict.total, table.reference.total) == pytest.approx((0.25, 1))
    assert (result.failures, len(result.warnings)) == ([], 5)
    assert "short_5.mp4" in result.warnings[0]


def test_a_broken_source_is_our_failure_and_not_the_editors(evaluate, tmp_path):
    (tmp_path / "data" / "short" / "videos" / "clip2.mp4").write_bytes(b"")
    result = evaluate()
    assert result.failures == ["short_0002: the source clip2.mp4 can't be read: the file is empty"]
    assert all(table.coverage.failed == 1 and table.strict == table.reference for table in result.results)


def test_an_outage_is_no_score_and_a_rerun_asks_only_for_that(evaluate, server):
    server.fault = lambda asked: "500" if "Dual-TF" in asked.text else None
    first = evaluate()
    assert len(first.failures) == 2 and "scope_accuracy" not in first.results[1].strict.metrics
    server.fault, server.asked = lambda asked: None, []
    second = evaluate()
    assert (second.failures, len(server.asked), second.results[1].coverage.failed) == ([], 2, 0)


@pytest.mark.parametrize(
    ("fault", "invalid", "failed"), [("refusal", 1, 0), ("blocked", 1, 0), ("prose", 0, 1)]
)
def test_a_refusal_counts_against_the_edit_and_a_muddled_reply_does_not(
    evaluate, server, fault, invalid, failed
):
    server.fault = lambda asked: fault
    for result in evaluate(metrics=JUDGED, limit=1).results:
        assert result.coverage == api.Coverage(cases=1, missing=0, invalid=invalid, failed=failed)
        assert result.reference.metrics == {}


@pytest.mark.slow
def test_replacing_one_edit_rescores_only_that_one(evaluate, server, tmp_path):
    before = rows(evaluate().run / "scores.jsonl")
    encode(tmp_path / "edits" / "short_0002.mp4", clip(60, frames=8))
    result = evaluate()
    after = rows(result.run / "scores.jsonl")
    assert result.usage[0].requests == 6
    assert after[:9] == before[:9] and after[9] != before[9]
    assert "1 of 2 edits are shorter" in result.warnings[0]


@pytest.mark.slow
def test_a_dry_run_counts_requests_and_a_budget_limits_them(evaluate, server, tmp_path):
    planned = evaluate(dry_run=True, metrics=None)
    assert (planned.usage[0].requests, server.asked, (tmp_path / "run").exists()) == (12, [], False)
    assert evaluate(max_requests=5).failures and len(server.asked) == 5
    assert not evaluate().failures and len(server.asked) == 12


def test_a_template_of_ones_own_replaces_the_wording(evaluate, server, tmp_path):
    evaluate(metrics="content_fidelity", limit=1)
    (tmp_path / "judge_content_fidelity.txt").write_text("My rating of {{ instruction }}")
    evaluate(
        metrics="content_fidelity", limit=1, overrides={"templates_dir": tmp_path, "models.judge.frames": 2}
    )
    assert "My rating of Drain" in server.asked[-1].text


@pytest.mark.slow
def test_the_judge_counts_what_the_detector_does_not_know(tmp_path, server):
    counted = {"category": "quantity_modification", "subcategory": "increase"}
    texts = ["Set the number of discs to three", "Set the number of discs to 4", "Add more discs"]
    dataset = ivebench_dataset(
        tmp_path / "data", [prompt(n, edit_prompt=text, **counted) for n, text in enumerate(texts)]
    )
    options = {"metrics": "quantity_accuracy", "judge": "openai/big", "base_url": server.url}
    result = api.evaluate(dataset, dataset / "ivebenchdb_mp4_short", tmp_path / "run", **options)
    assert [row["value"] for row in rows(result.run / "scores.jsonl")] == [1, 0, None]


@pytest.mark.slow
def test_a_finished_run_is_repeated_without_torch_or_decoding(tmp_path):
    dataset = hub_dataset(tmp_path / "data", count=1)
    paths = [
        str(dataset),
        str(api.edit(dataset, tmp_path / "edits", baseline="copy").edited),
        str(tmp_path / "run"),
    ]
    first = api.evaluate(*paths)
    script = (
        "import subprocess, sys; from ivekit import api; del subprocess.Popen; "
        "api.evaluate(*sys.argv[1:]); sys.exit('torch' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script, *paths], check=True)
    assert api.score(first.run).results == first.results
    assert len(first.results[0].strict.metrics) == 11


def test_an_interrupted_run_has_its_rows_so_far_and_is_incomplete(evaluate, tmp_path, monkeypatch):
    run = Scheduler.run

    def interrupted(*arguments):
        yield next(run(*arguments))
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Scheduler, "run", interrupted)
        evaluate(metrics=PIXELS)
    assert [row["status"] for row in rows(tmp_path / "run" / "scores.jsonl")] == ["scored"] * 3 + [
        "failed"
    ] * 3
    assert api.score(tmp_path / "run").results[0].coverage.failed == 1
    assert evaluate(metrics=PIXELS).results[0].coverage.failed == 0


def test_several_judges_and_repeats_vote_and_the_first_rates(evaluate, server):
    with OpenAIServer(lambda asked: judge_reply(asked).replace('"Yes"', '"No"')) as other:
        result = evaluate(
            judge=["openai/big", "openai/cross"], base_url=[server.url, other.url], repeats=2, limit=1
        )
        assert (len(server.asked), len(other.asked)) == (2 + 8, 8)
    assert result.results[1].strict.metrics["semantic_accuracy"] == 0
    assert (result.agreement.between_repeats, result.agreement.between_judges) == pytest.approx(
        (100, 100 / 3)
    )
    assert len(rows(result.run / "answers.jsonl")) == 16
    summary = json.loads((result.run / "summary.json").read_text())
    assert [model["model"] for model in summary["models"].values()] == ["openai/big", "openai/cross"]


def test_a_prompt_dir_rewords_a_rating_and_the_run_says_so(evaluate, server, tmp_path):
    (prompts := tmp_path / "prompts").mkdir()
    with pytest.raises(api.InputError, match=r"no prompt that this run would use.*content_fidelity\.txt"):
        evaluate(prompt_dir=prompts)
    (prompts / "content_fidelity.txt").write_text("Grade how '{edit_prompt}' went.")
    server.answer = lambda asked: (
        "[2] Much is lost." if "Grade how 'Drain" in asked.text else judge_reply(asked)
    )
    result = evaluate(prompt_dir=prompts, limit=1)
    assert [result.results[0].strict.metrics[name] for name in JUDGED[:2]] == [4, 2] and not result.failures
    assert (
        "content_fidelity is asked in the wording of --prompt-dir"
        in (result.run / "summary.json").read_text()
    )


def test_a_run_keeps_its_weights_and_score_can_replace_them(evaluate):
    weighted = evaluate(metrics=PIXELS, weights="fidelity=0")
    [result] = api.score(weighted.run).results
    assert result == weighted.results[0] and result.strict.total == result.strict.dimensions["quality"]
    assert api.score(weighted.run, weights={}).results[0].strict.total < result.strict.total


def test_the_run_holds_small_videos_unless_told_not_to(evaluate):
    media = evaluate(metrics=PIXELS, limit=1).run / "media"
    assert sorted(path.name for path in media.iterdir()) == ["short_0001.edit.mp4", "short_0001.source.mp4"]
    evaluate(metrics=PIXELS, media=False)
    assert list(media.iterdir()) == []


def test_a_crash_counts_against_an_edit_only_if_decoding_it_alone_crashes_too(tmp_path, monkeypatch):
    dataset = ivebench_dataset(tmp_path / "data", [*map(prompt, (1, 2, 3))])
    edits = shutil.copytree(dataset / "ivebenchdb_mp4_short", tmp_path / "edits")
    encode(
        edits / "short_0002.mp4", clip(), prepare=lambda stream: stream.metadata.update(handler_name="poison")
    )
    monkeypatch.setattr(scheduler, "measure", crashing.measure_or_crash)
    monkeypatch.setattr(scheduler, "count_frames", crashing.decode_or_crash)
    result = api.evaluate(dataset, edits, tmp_path / "run", metrics="temporal_flickering")
    assert [row["status"] for row in rows(result.run / "scores.jsonl")] == ["scored", "invalid", "failed"]


def test_the_report_is_written_again_only_when_something_changed(evaluate):
    report = evaluate(metrics=PIXELS, limit=1).report
    report.write_text("as it was")
    assert evaluate(metrics=PIXELS, limit=1).report.read_text() == "as it was"
    for change in ({"media": False}, {"media": False, "weights": "quality=2"}):
        report.write_text("as it was")
        assert "<html" in evaluate(metrics=PIXELS, limit=1, **change).report.read_text()
