"""A total that lacks part of its protocol is never passed off as a whole one."""

from itertools import permutations

import pytest
from ivekit import api
from ivekit.evaluation.reports.leaderboard import folder
from support.runs import write_run
from support.simulation import made_up_rows

OFFICIAL = {"profile": "official", "dataset": {"benchmark": "ivebench"}}


def run(root, metrics=None, skill=0, **options):
    rows = made_up_rows("ivebench", 12, sum(root.name.encode()), skill)
    return write_run(root, [row for row in rows if not metrics or row.metric in metrics], **options)


def test_it_is_not_ranked_or_drawn_beside_published_rows(tmp_path):
    lone = run(tmp_path / "lone", ["temporal_flickering"], **OFFICIAL)
    result = api.compare([lone], tmp_path / "board")
    *published, last = result.leaderboards[0].rows
    assert (last.name, last.rank, last.marks) == ("lone", None, ["partial"]) and len(published) == 8
    for name in ("leaderboard.md", "leaderboard.tex", "leaderboard.csv"):
        lines = (result.output / name).read_text().splitlines()
        line = next(line for line in lines if "lone" in line[:40] and "0." in line)
        assert "partial" in line and "textbf" not in line and "**" not in line
    for chart in result.output.glob("charts/*.svg"):
        assert "lone (partial)" not in chart.read_text()


def test_the_order_of_the_arguments_changes_nothing(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "charts_of", lambda *_: [])
    metrics = {"a": ["temporal_flickering"], "b": ["motion_fidelity"], "c": ["vtss", "motion_fidelity"]}
    runs = [run(tmp_path / name, own) for name, own in metrics.items()]
    first, *others = (api.compare(order, tmp_path / "board").leaderboards for order in permutations(runs))
    assert all(boards == first for boards in others)
    assert [row.rank for row in first[0].rows] == [None] * 3


@pytest.mark.parametrize("clicks", [1, 2])
def test_it_stays_last_when_a_column_is_sorted(tmp_path, monkeypatch, page, clicks):
    monkeypatch.setattr(folder, "charts_of", lambda *_: [])
    runs = [
        run(tmp_path / "good", skill=2),
        run(tmp_path / "poor"),
        run(tmp_path / "few", ["temporal_flickering"]),
    ]
    page.goto(api.compare(runs, tmp_path / "board").page.as_uri())
    table = page.locator("table").first
    for _ in range(clicks):
        table.locator("th", has_text="total").click()
    assert "few" in table.locator("tbody tr").last.inner_text()


def test_it_is_not_ranked_beside_a_fuller_run_that_failed_once(tmp_path, monkeypatch):
    monkeypatch.setattr(folder, "charts_of", lambda *_: [])
    first, *others = made_up_rows("ivebench", 12, 0)
    failed = first.model_copy(update={"status": "failed", "value": None})
    runs = [write_run(tmp_path / "full", [failed, *others]), run(tmp_path / "few", ["temporal_flickering"])]
    result = api.compare(runs, tmp_path / "board")
    assert [row.rank for row in result.leaderboards[0].rows] == [None, None]
    assert "No run is ranked" in result.page.read_text()
