import csv
import json
import re
import shutil
from dataclasses import asdict
from xml.etree import ElementTree

import pytest
from ivekit import api
from ivekit.evaluation.reports.leaderboard import folder
from ivekit.evaluation.reports.leaderboard.published import published
from ivekit.evaluation.reports.run.page import write_report
from ivekit.evaluation.results.protocols import MetricSpec, Protocol
from ivekit.evaluation.results.rows import ScoreRow
from ivekit.evaluation.runfolder import RunFolder
from support.browser import browser, page  # noqa: F401
from support.command import ivekit
from support.golden import GOLDEN
from support.protocols import IVEBENCH, PROTOCOLS
from support.runs import JUDGE, both_protocols, write_run
from support.simulation import made_up_rows

CAVEAT = "can't be set beside published"
HOSTILE = "=1+1|<img src=x onerror=alert(1)> \\input{x} 5% $a_b$ & [x](y)"


@pytest.fixture
def run(tmp_path):
    def make(name, skill=0, *, cases=30, rows=None, **options):
        rows = rows or made_up_rows("ivebench", cases, sum(name.encode()), skill)
        return write_run(tmp_path / name, rows, **options)

    return make


@pytest.fixture
def compare(tmp_path, monkeypatch):
    """Without the charts, which take most of the time."""
    monkeypatch.setattr(folder, "charts_of", lambda *_: [])
    return lambda *runs, **options: api.compare(runs, tmp_path / "board", **options)


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def standings(result):
    return [(row.rank, row.name, row.marks) for row in result.leaderboards[0].rows]


def test_runs_are_ranked_with_intervals_tests_and_costs(run, compare):
    good = run("good", 3, costs={"seconds": 10, "peak_gpu_mb": 2048})
    result = compare(run("idle", baseline="copy"), run("poor", -3), good)
    [board] = result.leaderboards
    assert standings(result) == [(1, "good", []), (2, "idle", ["does nothing"]), (3, "poor", [])]
    best = board.rows[0]
    assert best.scores["total"].low < best.scores["total"].value < best.scores["total"].high
    assert best.scores["total"].value == api.score(good).results[0].strict.total
    assert (best.seconds_per_case, best.seconds_per_frame, best.peak_gpu_mb) == pytest.approx((10, 0.2, 2048))
    assert board.rows[1].seconds_per_case is None and len(best.categories) == 8
    test = next(
        test for test in board.tests if (test.first, test.second, test.figure) == ("good", "poor", "total")
    )
    assert test.significant and test.p < test.p_adjusted
    assert test.difference.value == pytest.approx(
        best.scores["total"].value - board.rows[2].scores["total"].value
    )
    assert "Not shown to beat doing nothing on total: poor." in board.notes
    row = table(result.output / "leaderboard.csv")[0]
    assert (row["editor"], float(row["total_low"]), row["peak_gpu_mb"]) == (
        "good",
        best.scores["total"].low,
        "2048.0",
    )


def test_the_correction_spans_every_table_and_the_caveat_is_on_each(run, compare):
    result = compare(
        *(run(name, rows=both_protocols(30, seed, skill=seed)) for seed, name in enumerate("ab"))
    )
    tests = [test for board in result.leaderboards for test in board.tests]
    least = min(tests, key=lambda test: test.p)
    assert len(tests) == 9 and least.p_adjusted == pytest.approx(9 * least.p)
    assert [board.ranked_by for board in result.leaderboards] == ["total", "editing_accuracy"]
    assert (result.output / "leaderboard.md").read_text().count(CAVEAT) == 10
    assert (result.output / "leaderboard.tex").read_text().count(CAVEAT) == 10
    for name in ("leaderboard", "tests", "categories", "correlations"):
        assert {CAVEAT in row["caveats"] for row in table(result.output / f"{name}.csv")} == {True}


def test_equal_runs_share_a_rank_and_are_not_different(run, compare):
    rows = made_up_rows("ivebench", 30, 0)
    result = compare(run("a", rows=rows), run("b", rows=rows))
    assert standings(result) == [(1, "a", []), (1, "b", [])]
    assert {test.p for test in result.leaderboards[0].tests} == {1}


def test_incomplete_and_partial_runs_are_shown_but_not_ranked(run, compare):
    rows = made_up_rows("ivebench", 30, 0, skill=3)
    failed = [rows[0].model_copy(update={"status": "failed", "value": None}), *rows[1:]]
    few = [row for row in rows if row.metric == "temporal_flickering"]
    result = compare(run("outage", rows=failed), run("few", rows=few), run("plain"))
    assert standings(result) == [
        (1, "plain", []),
        (None, "few", ["partial"]),
        (None, "outage", ["incomplete"]),
    ]
    assert result.leaderboards[0].tests == []


@pytest.mark.parametrize("lost", [("short_0001",), ("short_0001", "vtss"), ("short_0001", '"Q2"')])
def test_a_run_that_has_lost_rows_is_incomplete(run, compare, lost):
    whole, cut = (run(name, rows=both_protocols(3, 0)) for name in ("whole", "cut"))
    lines = (cut / "scores.jsonl").read_text().splitlines(keepends=True)
    (cut / "scores.jsonl").write_text(
        "".join(line for line in lines if not all(part in line for part in lost))
    )
    assert standings(compare(cut, whole)) == [(1, "whole", []), (None, "cut", ["incomplete"])]


@pytest.mark.parametrize(("metric", "marks"), [("region_change", ["incomplete"]), ("exposure", [])])
def test_only_a_plugins_failure_leaves_the_benchmarks_table_ranked(run, compare, monkeypatch, metric, marks):
    extras = Protocol("extras", "Extras", {"exposure": MetricSpec("extras")}, sums_to="nothing")
    monkeypatch.setitem(PROTOCOLS, extras.name, extras)
    failure = ScoreRow(case_id="short_0000", split="short", metric=metric, status="failed")
    root = run("a", rows=[*made_up_rows("ivebench", 3, 0), failure], protocols=[asdict(extras)])

    benchmark, other = compare(root).leaderboards
    assert (benchmark.rows[0].marks, other.rows[0].marks) == (marks, ["incomplete"])
    write_report(RunFolder(root))
    assert ("no leaderboard ranks it." in (root / "report.html").read_text()) == bool(marks)


def test_a_run_in_which_everything_failed_has_a_page_too(run, tmp_path):
    rows = [ScoreRow(case_id=case_id, split="short", metric="vtss", status="failed") for case_id in "ab"]
    assert standings(api.compare([run("down", rows=rows)], tmp_path / "board")) == [
        (None, "down", ["incomplete"])
    ]


def test_withholding_bad_edits_lowers_the_rank(run, compare):
    result = compare(run("shy", rows=made_up_rows("ivebench", 30, 0, skill=1, missing=0.4)), run("plain"))
    assert [name for _, name, _ in standings(result)] == ["plain", "shy"]
    assert any(re.match(r"shy: \d+ missing", note) for note in result.leaderboards[0].notes)


def test_where_lower_is_better_the_lowest_comes_first(run, compare):
    def rows(value):
        about = {"split": "short", "metric": "region_leakage", "status": "scored"}
        return [ScoreRow(case_id=str(number), value=value + number / 100, **about) for number in range(9)]

    result = compare(run("leaky", rows=rows(0.6)), run("tight", rows=rows(0.1)))
    assert standings(result) == [(1, "tight", []), (2, "leaky", [])]
    assert "region leakage (lower is better)" in result.page.read_text()


@pytest.mark.parametrize(
    ("change", "aspect"),
    [
        ({"dataset": {"fingerprint": "other"}}, "dataset"),
        ({"profile": "official"}, "profile"),
        ({"models": {"judge": JUDGE | {"model": "openai/other"}}}, "judge"),
        ({"models": {"judge": JUDGE | {"prompts": "reworded"}}}, "judge"),
        ({"models": {"judge": JUDGE, "judge_2": {"model": "openai/other"}}}, "judge"),
        ({"repeats": 3}, "judge"),
        ({"weights": {"quality": 2}}, "weighting"),
    ],
)
def test_unlike_runs_are_refused_unless_forced_and_then_marked(run, compare, tmp_path, change, aspect):
    runs = run("a", 3, cases=6), run("b", cases=6, **change)
    with pytest.raises(api.InputError, match=f"a and b have different {aspect}s.*--force"):
        compare(*runs)
    assert not (tmp_path / "board").exists()
    result = compare(*runs, force=True)
    assert standings(result)[1] == (2, "b", [f"other {aspect}"]) and len(result.mismatches) == 1
    for suffix in ("html", "md", "csv", "tex"):
        assert "Forced comparison: a and b" in (result.output / f"leaderboard.{suffix}").read_text()


def test_a_metrics_settings_must_match_but_not_its_description(run, compare):
    old = run("old", cases=3, metrics={"vtss": {"method": "worded so", "version": 1}})
    new = run("new", cases=3, metrics={"vtss": {"method": "reworded", "version": 1, "clips": 4}})
    assert compare(old, new).mismatches == []
    with pytest.raises(api.InputError, match="both portable, but not the same vtss"):
        compare(new, run("other", cases=3, metrics={"vtss": {"version": 1, "clips": 2}}))


def test_only_the_odd_run_out_is_marked(run, compare):
    result = compare(run("a", cases=3), run("odd", cases=3, repeats=3), run("b", cases=3), force=True)
    assert [name for _, name, marks in standings(result) if marks] == ["odd"]


def test_cases_of_two_datasets_are_not_paired_for_sharing_an_id(run, compare):
    other = run("b", instruction="Something else", dataset={"fingerprint": "other"})
    assert compare(run("a"), other, force=True).leaderboards[0].tests == []


def test_a_run_of_one_split_compares_with_a_run_of_both(run, compare):
    both = made_up_rows("ivebench", 6, 0) + made_up_rows("ivebench", 6, 0, split="long")
    whole = run("whole", rows=both, dataset={"fingerprint": "both", "splits": {"short": "s", "long": "l"}})
    result = compare(whole, part := run("part", cases=6, dataset={"splits": {"short": "s"}}))
    assert [(board.split, len(board.rows)) for board in result.leaderboards] == [("short", 2), ("long", 1)]
    rest = run("rest", rows=both[len(both) // 2 :], dataset={"fingerprint": "l", "splits": {"long": "l"}})
    assert [len(board.rows) for board in compare(whole, part, rest).leaderboards] == [2, 2]


def test_a_run_without_its_cases_still_compares(run, compare):
    old = run("old")
    (old / "cases.jsonl").unlink()
    assert compare(old).leaderboards[0].grouped_by is None
    assert [len(row.categories) for row in compare(old, run("new")).leaderboards[0].rows] == [8, 8]


def test_published_rows_stand_only_beside_official_runs_of_their_benchmark(run, compare):
    def kinds(name, rows=None, **options):
        board = compare(run(name, cases=6, rows=rows, **options)).leaderboards[0]
        return {row.name: row for row in board.rows if row.kind == "published"}, " ".join(board.notes)

    rows, notes = kinds(
        "a", profile="official", dataset={"benchmark": "ivebench"}, departures=["Another judge."]
    )
    assert len(rows) == 8 and (rows["Ditto"].rank, rows["Ditto"].marks) == (None, ["published"])
    assert rows["Ditto"].scores["total"].value == pytest.approx(0.667455, abs=1e-5)
    assert "cover 400 cases, unlike a" in notes and "Another judge." in notes
    assert kinds("b", dataset={"benchmark": "ivebench"})[0] == kinds("c", profile="official")[0] == {}
    answers = made_up_rows("coinve", 6, 0, split="test")
    rows, _ = kinds("d", answers, profile="official", dataset={"benchmark": "coinve"})
    assert len(rows) == 9 and rows["Kling O3"].scores["scope_accuracy"].value == 80.93
    assert "case_all_correct" not in rows["VACE"].scores


def test_the_published_rows_are_the_leaderboards():
    for theirs in table(GOLDEN / "ivebench_leaderboard.csv"):
        rows = {row.name.lower(): row for row in published([IVEBENCH], theirs.pop("subset"), {}).rows}
        ours = {name: estimate.value for name, estimate in rows[theirs.pop("method").lower()].scores.items()}
        assert ours == pytest.approx({name: float(text) for name, text in theirs.items()}, abs=1e-5)


def test_runs_with_one_editors_name_are_told_apart_by_their_folders(run, compare, tmp_path):
    runs = [run(name, cases=3, editor="out") for name in ("x/run", "y/run", "z")]
    assert {name for _, name, _ in standings(compare(*runs))} == {"x/run", "y/run", "z"}
    with pytest.raises(api.InputError, match="once for each of the 3 runs"):
        compare(*runs, names=["a", "a", "b"])
    with pytest.raises(api.InputError, match="named twice"):
        compare(runs[2], tmp_path / "x" / ".." / "z")


def test_names_stay_text_in_spreadsheets_markdown_and_latex(run, compare):
    output = compare(run("a", 3, cases=6), run("b", cases=6), names=[HOSTILE, "b"]).output
    assert (
        table(output / "leaderboard.csv")[0]["editor"]
        == table(output / "tests.csv")[0]["first"]
        == f"'{HOSTILE}"
    )
    assert (
        r"| =1+1\|\<img src=x onerror=alert(1)\> \\input{x} 5% \$a\_b\$ \& \[x\](y) |"
        in (output / "leaderboard.md").read_text()
    )
    assert (
        r"& =1+1\textbar{}\textless{}img src=x onerror=alert(1)\textgreater{} \textbackslash{}input\{x\} "
        r"5\% \$a\_b\$ \& {[}x{]}(y) &" in (output / "leaderboard.tex").read_text()
    )


def test_the_page_sorts_and_shows_names_as_text(run, page, tmp_path):  # noqa: F811
    runs = [run("a", 3, costs={"seconds": 9}), run("b"), run("c", -3, costs={"seconds": 100})]
    result = api.compare(runs, tmp_path / "board", names=["a", HOSTILE, "c"])
    page.goto(result.page.as_uri())
    board = page.locator("table").first

    def order(heading):
        board.get_by_role("button", name=heading).click()
        return board.locator("tbody td:nth-child(2)").all_inner_texts()

    assert order("s per case") == ["c", "a", HOSTILE]
    assert order("s per case") == ["a", "c", HOSTILE]
    assert order("rank") == ["a", HOSTILE, "c"]
    assert (page.locator("img").count(), page.locator("figure svg").count()) == (0, 3)
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375
    charts = sorted(result.output.glob("charts/*.svg"))
    assert [chart.stem for chart in charts] == [
        f"short-ivebench-{name}" for name in ("categories", "intervals", "radar")
    ]
    assert all("Portable" in " ".join(ElementTree.parse(chart).getroot().itertext()) for chart in charts)


def test_runs_that_differ_in_precision_are_ranked_with_a_caveat(run, compare):
    def placed(name, placement):
        return run(name, cases=3, hardware={"precision": {"a/judge": [placement]}})

    cpu, gpu, halved = map(placed, "abc", ["float32 on cpu", "float32 on cuda", "bfloat16 on cuda"])
    assert "precision" not in " ".join(compare(cpu, gpu).leaderboards[0].caveats)
    caveats = " ".join(compare(cpu, gpu, halved).leaderboards[0].caveats)
    assert "a/judge in different precisions" in caveats and "bfloat16 for c; float32 for a, b." in caveats


def test_a_rerun_removes_only_its_own_old_charts(run, compare, tmp_path):
    output = compare(first := run("a", cases=3)).output
    (output / "charts").mkdir()
    for name in ("old.svg", "mine.svg"):
        (output / "charts" / name).touch()
    manifest = output / "comparison.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"charts": ["old.svg"]}))
    compare(first)
    assert [chart.name for chart in (output / "charts").iterdir()] == ["mine.svg"]


def test_the_command(run, compare, tmp_path):
    first, second = run("a", 3), run("b", -3)
    code, out, _ = ivekit("compare", first, second, "-o", tmp_path / "board")
    assert (
        code == 0 and "95% interval" in out and "beyond chance: 1 of 1" in out and "Next: ivekit study" in out
    )
    code, _, err = ivekit("compare", first, "-o", second)
    assert code == 2 and "holds no comparison" in err
    shutil.rmtree(second)
    code, _, err = ivekit("compare", first, second, "-o", tmp_path / "board")
    assert code == 2 and "is not a run" in err
