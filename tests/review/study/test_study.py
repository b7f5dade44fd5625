import json
import queue
import shutil
import threading
import urllib.error
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import av
import pytest
from ivekit import api
from support.browser import browser, page  # noqa: F401
from support.command import ivekit
from support.datasets import clip, ivebench_dataset, prompt
from support.runs import write_run
from support.simulation import made_up_rows
from support.videos import decode, difference, encode, scene

# ruff: noqa: F811

expect = pytest.importorskip("playwright.sync_api").expect
EDITORS = ("steadyedit", "jumpyedit")
HOSTILE = "Drain the <img src=x onerror=alert(1)> colour"
LARGE = (1024, 64)


@pytest.fixture(scope="module")
def evaluated(tmp_path_factory):
    """Two editors on two cases. One writes its name into its files, and one a codec that no browser plays."""
    root = tmp_path_factory.mktemp("evaluated")
    dataset = ivebench_dataset(root / "data", [prompt(number, edit_prompt=HOSTILE) for number in (1, 2)])

    def sign(stream):
        stream.container.metadata["title"] = stream.metadata["handler_name"] = EDITORS[0]

    for number in (1, 2):
        encode(root / EDITORS[0] / f"short_000{number}.mp4", scene(number, 12, LARGE), prepare=sign)
        jumpy = [clip(seed)[0] for seed in range(10)]
        encode(root / EDITORS[1] / f"short_000{number}.avi", jumpy, codec="mpeg4", fps=8)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IVEKIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        for name in EDITORS:
            api.evaluate(
                dataset, root / name, root / f"{name}-run", metrics="temporal_flickering", profile="portable"
            )
        api.study(runs_in(root), root / "study", serve=False)
    return root


@pytest.fixture
def root(evaluated, tmp_path):
    return shutil.copytree(evaluated, tmp_path / "moved")


def runs_in(root):
    return [root / f"{name}-run" for name in EDITORS]


def cases_of(study):
    return json.loads((study / "study.json").read_text())["cases"]


@contextmanager
def serving(study):
    stop, addresses = threading.Event(), queue.Queue()
    with ThreadPoolExecutor(1) as pool:
        ended = pool.submit(api.study, [], study, open_browser=False, on_ready=addresses.put, stop=stop)
        try:
            yield addresses.get(timeout=30)
        finally:
            stop.set()
            ended.result()


def ask(url, path, body=None, **headers):
    headers = {"Origin": url.rstrip("/"), "Content-Type": "application/json"} | headers
    request = urllib.request.Request(url + path, body and json.dumps(body).encode(), headers)
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as reply:
            return reply.status, reply.read()
    except urllib.error.HTTPError as error:
        return error.code, error.read()


def test_two_raters_finish_a_study_blind(root, page):
    for path in set(root.iterdir()) - {root / "study"}:
        shutil.rmtree(path)
    steady = {case["edits"][EDITORS[0]]["video"] for case in cases_of(root / "study")}
    seen = []

    def judge(place):
        """Compliance is hard to tell, the steady edit has the better quality, and the other the fidelity."""
        expect(page.locator("#place")).to_have_text(f"Pair {place} of 2")
        expect(page.locator("#next")).to_be_disabled()
        expect(page.locator("#play")).to_have_text("Pause")
        seen.append(page.content())
        on_the_left = page.locator("#left").get_attribute("src").rpartition("/")[2] in steady
        page.keyboard.type("213" if on_the_left else "231")
        expect(page.locator("#next")).to_be_enabled()
        page.keyboard.press("Enter")

    def start(name):
        page.get_by_label("Your name").fill(name)
        page.get_by_role("button", name="Start").click()

    page.on("request", lambda request: seen.append(request.url))
    with serving(root / "study") as url:
        page.goto(url)
        start("Ana <b>")
        expect(page.locator("#instructions")).to_have_text(HOSTILE)
        judge(1)
        expect(page.locator("#place")).to_have_text("Pair 2 of 2")
        page.reload()
        judge(2)
        page.get_by_role("button", name="Next rater").click()
        start("Ben")
        page.get_by_label("Hard to tell").nth(2).wait_for()
        for row in range(3):
            page.get_by_label("Hard to tell").nth(row).check()
        page.get_by_role("button", name="Next", exact=True).click()
        expect(page.locator("#place")).to_have_text("Pair 2 of 2")
    with serving(root / "study") as url:
        page.goto(url)
        start("ben")
        judge(2)
        page.get_by_role("button", name="Back to the last pair").click()
        page.get_by_role("button", name="Back", exact=True).click()
        expect(page.locator("#place")).to_have_text("Pair 1 of 2")
        expect(page.get_by_label("Hard to tell").nth(1)).to_be_checked()
        on_the_left = page.locator("#left").get_attribute("src").rpartition("/")[2] in steady
        page.keyboard.type("213" if on_the_left else "231")
        page.get_by_role("button", name="Next", exact=True).click()
        expect(page.locator("#place")).to_have_text("Pair 2 of 2")
        page.get_by_role("button", name="Next", exact=True).click()
        expect(page.get_by_role("heading", name="Thank you")).to_be_visible()
    assert not any(name in text for name in EDITORS for text in seen)

    result = api.study([], root / "study", serve=False)
    assert result.raters == {"Ana <b>": 2, "ben": 2}
    assert len((root / "study" / "votes.jsonl").read_text().splitlines()) == 15
    rates = {win.dimension: win.rate.value for win in result.win_rates if win.editor == EDITORS[0]}
    assert rates == {"compliance": 0.5, "quality": 1, "fidelity": 0}
    assert [(raters.same_answer, raters.kappa) for raters in result.rater_agreement] == [
        (1, None),
        (1, 1),
        (1, 1),
    ]
    agreement = {row.metric: row.same_winner.value for row in result.metric_agreement}
    assert agreement == {"quality": 1, "temporal_flickering": 1}
    page.goto(result.page.as_uri())
    assert page.get_by_text("Ana <b>").count() == 1
    code, out, _ = ivekit("study", "-o", root / "study", "--results")
    assert code == 0 and "temporal flickering" in out and "2 judged all 2 pairs" in out


def test_raters_get_the_full_size_edits_with_nothing_that_names_their_maker(root):
    case = cases_of(root / "study")[0]
    steady, jumpy = (root / "study" / "media" / case["edits"][name]["video"] for name in EDITORS)
    original = root / EDITORS[0] / f"{case['id']}.mp4"
    assert difference(decode(steady), decode(original)) == 0
    assert EDITORS[0].encode() in original.read_bytes() and EDITORS[0].encode() not in steady.read_bytes()
    with av.open(jumpy) as container:
        assert container.streams.video[0].codec_context.name == "h264"


def test_an_edit_that_has_changed_since_is_replaced_by_the_runs_copy_for_both_sides(root):
    encode(root / EDITORS[1] / "short_0001.avi", clip(9), codec="mpeg4")
    api.study(runs_in(root), root / "again", serve=False)
    widths = {
        (case["id"], case["full_size"]): decode(
            root / "again" / "media" / case["edits"][EDITORS[0]]["video"]
        )[0].shape[1]
        for case in cases_of(root / "again")
    }
    assert widths["short_0001", False] < widths["short_0002", True] == LARGE[0]


def test_runs_without_cases_or_copies_need_their_dataset(root):
    for run in runs_in(root):
        shutil.rmtree(run / "media")
        (run / "cases.jsonl").unlink()
    assert api.study(runs_in(root), root / "again", cases=1, serve=False).pairs == 1
    shutil.rmtree(root / "data")
    with pytest.raises(api.InputError, match="can't be found"):
        api.study(runs_in(root), root / "third", serve=False)
    assert not (root / "third").exists()


def test_the_server_gives_away_nothing_but_the_videos_and_takes_only_whole_votes(root):
    video, answers = (
        cases_of(root / "study")[0]["source"],
        dict.fromkeys(["compliance", "quality", "fidelity"], "tie"),
    )
    shutil.copy(root / "study" / "media" / video, root / "study" / "media" / "stray.mp4")
    ballot = {"rater": "Ana", "position": 0, "answers": answers}
    with serving(root / "study") as url:
        assert ask(url, f"_private/media/{video}", Range="bytes=0-9")[0] == 206
        for path in (
            "study.json",
            "results.html",
            "_private/media/stray.mp4",
            "_private/media/..%2Fstudy.json",
        ):
            assert ask(url, path)[0] == 404
        assert ask(url, "", Host="elsewhere.test")[0] == 403
        assert ask(url, "_private/vote", ballot, Origin="http://elsewhere.test")[0] == 403
        for change in ({"position": 2}, {"rater": " "}, {"answers": {"quality": "tie"}}, {"position": None}):
            assert ask(url, "_private/vote", ballot | change)[0] in (400, 422)
        assert not (root / "study" / "votes.jsonl").exists()
        status, reply = ask(url, "_private/vote", ballot)
        assert status == 200 and not any(name.encode() in reply for name in EDITORS)
        assert api.study([], root / "study", serve=False).raters == {"Ana": 1}


def test_a_study_keeps_its_settings_editors_and_edits(root):
    study, runs = root / "study", runs_in(root)
    before = cases_of(study)
    (lost := study / "media" / before[0]["source"]).unlink()
    with pytest.raises(api.InputError, match="again with its runs"):
        api.study([], study)
    api.study(runs[::-1], study, serve=False)
    assert lost.exists() and cases_of(study) == before
    with pytest.raises(api.InputError, match="set up with --cases 30"):
        api.study(runs, study, cases=1, serve=False)
    with pytest.raises(api.InputError, match="compares steadyedit, jumpyedit, not a, b"):
        api.study(runs, study, names=["a", "b"], serve=False)
    with pytest.raises(api.InputError, match="no longer has the edit"):
        api.study(runs, study, names=EDITORS[::-1], serve=False)
    vote = {"time": "", "rater": "Ana", "case_id": "9", "dimension": "quality", "left": "a", "right": "b"}
    (study / "votes.jsonl").write_text(json.dumps(vote | {"choice": "tie"}) + "\n")
    with pytest.raises(api.InputError, match="this study doesn't ask"):
        api.study([], study, serve=False)


@pytest.mark.slow
def test_cases_are_drawn_from_every_category_and_only_where_all_have_an_edit(tmp_path):
    rows = made_up_rows("ivebench", 70, 1, missing=0.2)
    runs = [
        write_run(tmp_path / "a", rows, media=True),
        write_run(tmp_path / "b", made_up_rows("ivebench", 70, 2), media=True),
    ]
    api.study(runs, tmp_path / "study", cases=8, dimensions="quality", serve=False)
    drawn = {case["id"] for case in cases_of(tmp_path / "study")}
    stored = map(json.loads, (runs[0] / "cases.jsonl").read_text().splitlines())
    assert len({case["instructions"][0]["category"] for case in stored if case["id"] in drawn}) == 8
    assert not drawn & {row.case_id for row in rows if row.status == "missing"}


def test_bad_usage_is_told_before_anything_is_written(root):
    first, second = runs_in(root)
    other = write_run(root / "other", made_up_rows("ivebench", 2, 0))
    for arguments, message in [
        ([], "holds no study yet"),
        ([first], "at least two runs"),
        ([first, other], "different datasets"),
        ([first, second, "--dimensions", "qualty"], "Did you mean 'quality'"),
    ]:
        code, _, err = ivekit("study", *arguments, "-o", root / "new", "--results")
        assert code == 2 and message in err and not (root / "new").exists()
