import json
import shutil
from pathlib import Path

import pytest
from ivekit import api
from ivekit.evaluation.runfolder import RunFolder
from support.command import ivekit
from support.datasets import clip, hub_dataset, ivebench_dataset, judge_reply, prompt, table_dataset
from support.standins.chat_servers import OpenAIServer
from support.standins.dataset_hub import dataset_hub_fixture
from support.videos import encode

hub = dataset_hub_fixture()
LIGHT = "temporal_flickering,motion_fidelity"


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def edits(names, folder="edits", seed=10):
    for offset, name in enumerate(names):
        encode(Path(folder, f"{name}.mp4"), clip(seed + offset))
    return folder


@pytest.fixture
def table():
    edits("dcab")
    return table_dataset(Path("data"), "dceab", mood=["calm", "wild", "calm", "wild", "calm"])


def run(dataset, name, folder="edits", **flags):
    return api.evaluate(dataset, folder, name, **{"metrics": LIGHT, "workers": 1} | flags).run


def assert_same(merged, whole):
    for name in ("scores.jsonl", "answers.jsonl", "edits.jsonl", "cases.jsonl", "inputs.json"):
        assert Path(merged, name).read_text() == Path(whole, name).read_text()
    ours, theirs = (
        RunFolder(Path(name)).summary() | {"created": None, "merged": None} for name in (merged, whole)
    )
    assert set(ours.pop("departures")) == set(theirs.pop("departures")) and ours == theirs
    assert sorted(path.name for path in Path(merged, "media").iterdir()) == sorted(
        path.name for path in Path(whole, "media").iterdir()
    )
    for board in api.compare([merged, whole], "board").leaderboards:
        assert board.rows[0].scores == board.rows[1].scores


def test_shards_merge_to_the_whole_run_in_any_order_and_in_steps(table):
    first, second, third = (run(table, f"run{index}", shard=(index, 3)) for index in range(3))
    ended = ivekit("merge", third, first, "-o", "most")
    assert ended.code == 0 and "No run covered 2 of the cases: e, b" in ended.out and "(partial)" in ended.out
    assert api.merge([second, "most"], "merged").uncovered == []
    assert_same("merged", run(table, "whole"))


@pytest.mark.slow
def test_runs_of_other_metrics_merge_to_the_whole_run():
    data = hub_dataset(Path("data"), 3)
    edits(["short_0001", "short_0002", "short_0003"])
    with OpenAIServer(judge_reply) as server:
        judge = {"judge": "openai/stand-in", "base_url": server.url}
        parts = [
            run(data, "scope", metrics="scope_accuracy,content_fidelity", **judge),
            run(data, "networks"),
            run(data, "rest", metrics="semantic_accuracy,edit_persistence,motion_fidelity", **judge),
        ]
        every = f"{LIGHT},content_fidelity,semantic_accuracy,edit_persistence,scope_accuracy"
        whole = run(data, "whole", metrics=every, **judge)
    assert not api.merge(parts, "merged").failures and any(Path("merged/transcripts").rglob("*.md"))
    assert_same("merged", whole)


def test_a_metric_that_some_cases_lack_is_a_failure_until_it_is_merged_in(table):
    parts = [run(table, "all", metrics="temporal_flickering"), run(table, "some", shard="0/2")]
    ended = ivekit("merge", *parts, "-o", "holes")
    assert ended.code == 1 and "d, motion_fidelity: none of the merged runs scored it" in ended.out
    assert not api.merge(["holes", run(table, "others", shard="1/2")], "filled").failures


def change_the_texts():
    Path("data/cases.csv").write_text(Path("data/cases.csv").read_text().replace("Tint the e", "Other"))
    return {}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (change_the_texts, "datasets differ: the texts"),
        (
            lambda: encode(Path("data/videos/a.mp4"), clip(50)) and {"shard": None},
            "case a has another source",
        ),
        (lambda: edits("a", seed=50) and {"shard": None}, "edits differ: the case a has another edit"),
        (lambda: {"folder": edits("dcab", "other/edits", 50)}, "held other videos"),
        (lambda: {"weights": "quality=2"}, "weights quality is None in one and 2.0"),
        (lambda: {"align_size": "stretch"}, "alignment_asked size is auto in one and stretch"),
        (lambda: {"profile": "official", "metrics": "temporal_flickering"}, "profile is portable in one"),
    ],
)
def test_runs_that_disagree_are_refused_by_their_difference(table, change, message):
    first = run(table, "first", shard="0/2", media=False)
    second = run(table, "second", **{"shard": "1/2", "media": False} | change())
    with pytest.raises(api.InputError, match=message):
        api.merge([first, second], "merged")
    assert not Path("merged").exists()


def test_a_subset_says_so_everywhere_and_is_not_set_beside_a_whole_run(table):
    ended = ivekit("evaluate", table, "edits", "-o", "calm", "--metrics", LIGHT, "--where", "mood=calm")
    said = "only 3 cases, and 2 others were left out"
    assert said in ended.out and said in ivekit("score", "calm").out
    assert "Only 3 of the 5 cases" in Path("calm/report.html").read_text()
    assert json.loads(ivekit("score", "calm", "--json").out)["results"][0]["left_out"] == 2
    whole = run(table, "whole")
    assert {label: it.coverage.cases for label, [it] in api.score(whole, by="Mood").groups.items()} == {
        "calm": 3,
        "wild": 2,
    }
    with pytest.raises(api.InputError, match="3 and 5 cases"):
        api.compare(["calm", whole], "board")
    api.compare(["calm", whole], "board", force=True)
    for name in ("leaderboard.html", "leaderboard.md", "leaderboard.tex", "leaderboard.csv"):
        assert "with only some of the metrics or cases: calm" in Path("board", name).read_text()
    with pytest.raises(api.InputError, match="one of the runs"):
        api.merge(["calm", whole], whole)
    Path("calm/inputs.json").unlink()
    with pytest.raises(api.InputError, match="Run its evaluate command again"):
        api.merge(["calm", whole], "merged")


def test_a_shard_and_a_loaded_case_download_only_their_own_videos(hub):
    hub.seed("lab/set", ivebench_dataset(Path("data"), [prompt(number) for number in (1, 2, 3, 4)]))
    shutil.rmtree("data")
    cases = api.load("lab/set")

    def downloaded():
        return [row["id"][-1] for row in cases.rows if Path(row["video"]).exists()]

    assert downloaded() == []
    api.edit("lab/set", "edits", baseline="copy", shard="1/4")
    run("lab/set", "run", shard="1/4")
    assert cases["short_0003"].video.exists() and downloaded() == ["2", "3"]
