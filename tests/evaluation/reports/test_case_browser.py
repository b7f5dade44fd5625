import shlex
import shutil

import pytest
from ivekit import api
from ivekit.evaluation.reports.leaderboard import folder
from support.browser import picture_in
from support.command import ivekit
from support.partial_edits import partial_runs, source_frame
from support.runs import both_protocols, write_run
from support.simulation import made_up_rows

expect = pytest.importorskip("playwright.sync_api").expect
HOSTILE = '</script><!--<script><img src=x onerror="alert(1)"> & {{ 7 * 7 }} $(id) \'"'


@pytest.fixture(autouse=True)
def without_charts(monkeypatch):
    monkeypatch.setattr(folder, "charts_of", lambda *_: [])


def listed(page):
    return page.locator("#list b").all_inner_texts()


def test_a_zipped_and_moved_board_plays_every_edit_on_the_sources_timeline(page, tmp_path):
    runs = partial_runs(tmp_path / "here")
    board = api.compare(list(runs.values()), tmp_path / "here/board").output
    shutil.unpack_archive(shutil.make_archive(tmp_path / "parcel", "zip", board), tmp_path / "else where")
    shutil.rmtree(tmp_path / "here")
    page.goto((tmp_path / "else where/leaderboard.html").as_uri())
    page.get_by_role("link", name="Watch each case").click()
    source, quarter = (
        page.locator("figure", has=page.get_by_text(name, exact=True)) for name in ("Source", "quarter")
    )
    page.wait_for_function(
        "() => [...document.querySelectorAll('video')].filter((one) => one.played.length).length == 4"
    )
    page.get_by_label("Position").fill("0.205")
    assert [source_frame(picture_in(one.locator("video"))) for one in (source, quarter)] == [20, 20]
    page.get_by_label("Position").fill("0.8")
    expect(quarter.locator("video")).to_have_class("over")
    expect(quarter).to_contain_text("ends at 25% of the source")

    page.go_back()
    page.get_by_role("link", name="square").click()
    page.wait_for_function("() => document.querySelector('video')?.readyState >= 2")


def test_cases_are_sorted_by_where_editors_differ_and_the_address_holds_the_view(page, tmp_path):
    rows = {name: made_up_rows("ivebench", 60, seed, missing=0.1) for seed, name in enumerate("abc")}
    runs = [write_run(tmp_path / name, rows[name], media=True) for name in rows]
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(api.compare(runs, tmp_path / "board").case_browser.as_uri())
    expect(page.locator("#case video").first).to_be_visible()
    assert len({url for url in asked if url.endswith(".mp4")}) <= 4 and len(listed(page)) == 50

    scored = [row for name in "ab" for row in rows[name] if row.metric == "temporal_flickering"]
    pairs = [(a, b) for a, b in zip(scored[:60], scored[60:], strict=True) if a.value and b.value]
    losses = {a.case_id: b.value - a.value for a, b in pairs}
    page.get_by_label("Editor").select_option("a")
    page.get_by_label("Against").select_option("b")
    page.get_by_label("Score to sort by").select_option("temporal_flickering")
    assert listed(page)[0] == max(losses, key=lambda case: abs(losses[case]))
    page.get_by_label("Order").select_option("loses")
    order = listed(page)
    assert order[0] == max(losses, key=losses.get)
    page.locator("#list a").nth(1).click()
    page.keyboard.press("ArrowDown")
    page.reload()
    expect(page.locator("#case h2")).to_have_text(order[2])
    assert listed(page) == order and page.locator("figcaption b").all_inner_texts() == ["Source", "a", "b"]

    page.get_by_label("Kind of case").select_option("anime")
    assert listed(page) and set(listed(page)) <= {"short_0000", "short_0035"}
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


def test_names_instructions_and_reasons_stay_text_and_the_figures_command_runs(page, tmp_path):
    options = {"instruction": HOSTILE, "reasoning": HOSTILE, "media": True}
    runs = [write_run(tmp_path / name, both_protocols(1, 0), **options) for name in ("a b", "c")]
    page.goto(api.compare(runs, tmp_path / "board", names=[HOSTILE, "-c"]).case_browser.as_uri())
    page.locator("summary").first.click()
    for place in (".instruction", "#list .text", ".videos", ".verdicts", "details .reason"):
        assert HOSTILE in page.locator(place).first.inner_text()
    assert page.locator("img").count() == 0
    words = shlex.split(page.locator(".command code").inner_text())
    assert f"--name={HOSTILE}" in words
    assert ivekit(*words[1:-1], tmp_path / "figure.png").code == 0


def test_a_smaller_comparison_leaves_nothing_of_the_earlier_one(tmp_path):
    runs = [write_run(tmp_path / name, both_protocols(12, 0), media=True) for name in "ab"]
    board = api.compare(runs, tmp_path / "board").output
    api.compare([write_run(tmp_path / "c", both_protocols(2, 0), media=True)], board)
    assert len(list(board.rglob("*.mp4"))) == 4 and len(list(board.rglob("*.js"))) == 1
    assert len(list(runs[1].rglob("*.mp4"))) == 24
