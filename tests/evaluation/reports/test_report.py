import shutil
import subprocess
import sys

import pytest
from ivekit import api
from ivekit.evaluation.reports.run.page import write_report
from ivekit.evaluation.results.rows import ScoreRow
from ivekit.evaluation.runfolder import RunFolder
from support.browser import browser, page  # noqa: F401
from support.datasets import clip, ivebench_dataset, prompt
from support.runs import both_protocols, write_run
from support.videos import encode

# ruff: noqa: F811

HOSTILE = '</script><!--<script><img src=x onerror="alert(1)"> & {{ 7 * 7 }}'
SHARES = "videos => videos.map((video) => video.currentTime / video.duration)"


def open_report(page, run):
    write_report(RunFolder(run))
    page.goto((run / "report.html").as_uri())


def ids(page):
    return page.locator(".case h3").all_inner_texts()


def test_a_zipped_and_moved_report_plays_source_and_edit_in_step(page, tmp_path):
    name = "short_1 #50%?é"
    dataset = ivebench_dataset(tmp_path / "data", [prompt(1, src_video_name=f"{name}.mp4")], clip(1, 100))
    encode(tmp_path / "edits" / f"{name}.avi", clip(2, 24), codec="mpeg4", fps=8)
    run = api.evaluate(
        dataset, tmp_path / "edits", tmp_path / "run", metrics="temporal_flickering", profile="portable"
    ).run
    shutil.unpack_archive(shutil.make_archive(tmp_path / "parcel", "zip", run), tmp_path / "else where")
    for folder in (run, dataset, tmp_path / "edits"):
        shutil.rmtree(folder)
    page.goto((tmp_path / "else where" / "report.html").as_uri())
    videos = page.locator("video")
    page.wait_for_function("[...document.querySelectorAll('video')].every((video) => video.readyState >= 2)")
    page.get_by_role("button", name="Play").click()
    page.wait_for_function(
        "[...document.querySelectorAll('video')].every((video) => video.currentTime > 0.4 * video.duration)"
    )
    source, edit = videos.evaluate_all(SHARES)
    assert edit == pytest.approx(source, abs=0.1)
    videos.last.click()
    assert videos.evaluate_all("videos => videos.map((video) => video.paused)") == [True, True]
    page.get_by_label("Position").fill("0.25")
    assert videos.evaluate_all(SHARES) == pytest.approx([0.25, 0.25], abs=0.01)


def test_cases_come_worst_first_a_page_at_a_time_and_can_be_filtered(page, tmp_path):
    rows = both_protocols(25, 0)
    open_report(page, write_run(tmp_path / "run", rows, media=True))
    flicker = {row.case_id: row.value for row in rows if row.metric == "temporal_flickering"}
    totals = [float(text) for text in page.locator(".case .key span:first-child > b").all_inner_texts()]
    assert len(totals) == 10 and totals == sorted(totals) and page.locator("video").count() == 20
    page.get_by_label("Score to sort by").select_option("temporal_flickering")
    page.get_by_role("button", name="Next").click()
    assert ids(page) == sorted(flicker, key=flicker.get)[10:20]
    page.get_by_label("Order").select_option("best first")
    assert ids(page)[0] == max(flicker, key=flicker.get)
    page.get_by_label("Kind of case").select_option("anime")
    assert ids(page) == ["short_0000"]
    page.get_by_label("Search").fill("clip 7")
    assert page.locator("#count").inner_text() == "No case matches."
    page.get_by_role("button", name="By subcategory").click()
    assert page.locator(".breakdown:visible td.label", has_text="anime").count() == 2
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_the_view_outlasts_going_back_and_a_reload_and_each_case_has_a_link(page, tmp_path):
    def view():
        pressed = page.locator("#groupings [aria-pressed=true]").inner_text()
        labels = page.locator(".breakdown:visible td.label").all_inner_texts()
        return ids(page), page.get_by_label("Search").input_value(), pressed, labels

    open_report(page, write_run(tmp_path / "run", both_protocols(30, 0)))
    page.get_by_label("Search").fill("clip 1")
    page.get_by_label("Order").select_option("best first")
    page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="By subcategory").click()
    page.locator(".breakdown:visible th").last.click()
    chosen = view()
    assert len(chosen[0]) == 1
    page.goto("about:blank")
    page.go_back()
    assert view() == chosen
    other = page.context.new_page()
    other.goto(page.url)
    assert ids(other) == chosen[0]

    page.locator(".case h3 a").click()
    page.get_by_role("button", name="Show all cases").wait_for()
    assert ids(page) == chosen[0]
    page.get_by_role("button", name="Show all cases").click()
    assert len(ids(page)) == 10


def test_prompts_names_and_replies_stay_text(page, tmp_path):
    rows = [row.model_copy(update={"detail": HOSTILE}) for row in both_protocols(1, 0)]
    options = {"instruction": HOSTILE, "reasoning": HOSTILE, "editor": HOSTILE, "departures": [HOSTILE]}
    open_report(page, write_run(tmp_path / "run", rows, **options))
    page.locator("summary").click()
    assert page.locator("img").count() == 0
    for place in ("h1", ".case > p", ".case > .reason", "details .reason", ".method li"):
        assert HOSTILE in page.locator(place).first.inner_text()


def test_each_question_shows_its_own_answers_even_where_ids_repeat(page, tmp_path):
    about = {"case_id": "1", "split": "test", "metric": "semantic_accuracy", "group": 0, "question_id": "Q1"}
    marks = [("failed", None), ("scored", 0), ("scored", 100)]
    run = write_run(
        tmp_path / "run", [ScoreRow(status=status, value=value, **about) for status, value in marks]
    )
    lines = (run / "answers.jsonl").read_text().splitlines(keepends=True)
    (run / "answers.jsonl").write_text("".join(line + line.replace("openai/big", "second") for line in lines))
    open_report(page, run)
    page.locator("summary").click()
    rows = page.locator("details tr").all_inner_texts()
    assert "failed" in rows[0] and "It looks so" not in rows[0]
    assert "openai/big: No." in rows[1] and "second: No." in rows[1] and "wrong" in rows[1]
    assert "second: Yes." in rows[2] and "right" in rows[2]
    assert "This run is incomplete" in page.locator(".notice").first.inner_text()


@pytest.mark.slow
def test_the_scores_come_with_intervals_coverage_and_the_caveat(page, tmp_path):
    run = write_run(tmp_path / "run", both_protocols(20, 0, missing=0.2), weights={"quality": 3})
    (run / "cases.jsonl").unlink()
    open_report(page, run)
    [result, _], [board, _] = api.score(run).results, api.compare([run], tmp_path / "board").leaderboards
    total, card = board.rows[0].scores["total"], page.locator(".tables .card").first
    cells = [
        f"{result.strict.total:.3f}",
        f"[{total.low:.3f}, {total.high:.3f}]",
        f"{result.reference.total:.3f}",
    ]
    assert card.locator(".headline .number").all_inner_texts() == cells
    assert f"20 cases: {result.coverage.missing} missing" in card.inner_text()
    assert page.locator(".tables .card", has_not_text="can't be set beside published").count() == 0
    assert "missing" in page.locator(".case").first.inner_text()


@pytest.mark.slow
def test_writing_a_report_loads_no_heavy_library(tmp_path):
    script = (
        "import sys, pathlib\n"
        "from ivekit.evaluation.reports.run.page import RunFolder, write_report\n"
        "write_report(RunFolder(pathlib.Path(sys.argv[1])))\n"
        "print(*{'torch', 'matplotlib', 'scipy.stats'} & sys.modules.keys())"
    )
    run = write_run(tmp_path / "run", both_protocols(3, 0))
    assert subprocess.check_output([sys.executable, "-c", script, run], text=True) == "\n"
