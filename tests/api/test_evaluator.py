import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from ivekit import api
from PIL import Image
from support.command import ivekit
from support.datasets import clip, table_dataset
from support.videos import encode

LIGHT = "temporal_flickering,motion_smoothness,motion_fidelity"
FIGURES = ["total", "quality", "fidelity", *LIGHT.split(",")]


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    encode(Path("edits/cat.mp4"), clip(5))
    return table_dataset(Path("data"), ["cat", "dog"], quality=["good", "poor"])


def figures(row):
    return {name: row[name] for name in FIGURES}


def test_a_pair_a_loaded_case_and_a_whole_run_give_the_same_numbers(table):
    whole = pd.DataFrame(api.evaluate(table, "edits", "run", metrics=LIGHT).rows).set_index("id")
    assert whole.loc["dog", ["total", "original_quality"]].tolist() == [0, "poor"]
    assert whole.problems["dog"] == "missing: no edit was handed in"
    pair = ("data/videos/cat.mp4", "edits/cat.mp4")
    ended = ivekit("evaluate", *pair, "--instruction", "Tint the cat", "--metrics", LIGHT)
    assert ended.code == 0 and f"{whole.total['cat']:.3f}" in ended.out
    assert "Tint the cat" in Path("edits/cat-run/report.html").read_text()
    with api.Evaluator(metrics=LIGHT) as evaluator:
        rows = [evaluator.score(*pair, "Tint the cat"), evaluator.score(api.load(table)["cat"], pair[1])]
    for row in (*rows, *api.score("edits/cat-run").rows):
        assert figures(row) == figures(whole.loc["cat"])


def test_frames_in_memory_score_as_a_lossless_file_of_them(table):
    source, edit = (np.array(clip(seed))[:, :63, :95] for seed in (1, 2))
    for name, frames in (("source", source), ("edit", edit)):
        Path(name).mkdir()
        for index, frame in enumerate(frames):
            Image.fromarray(frame).save(f"{name}/{index}.png")
    [stored] = api.evaluate("source", "edit", "run", instruction="Swap", metrics=LIGHT).rows
    with api.Evaluator(metrics=LIGHT) as evaluator:
        assert figures(evaluator.score(source, edit.transpose(0, 3, 1, 2) / 255, "Swap")) == figures(stored)
        assert evaluator.score(source, edit[:2], "Swap")["problems"].startswith("invalid: the edit is cut")
        with pytest.raises(api.InputError, match="The edit is no path, and can't be read as frames"):
            evaluator.score(source, edit[0], "Swap")


@pytest.mark.slow
def test_a_second_call_loads_no_model(table, monkeypatch):
    Path("spy").mkdir()
    Path("spy/sitecustomize.py").write_text(
        "import safetensors\n"
        "real = safetensors.safe_open\n"
        "def spy(*given, **more):\n"
        "    print(given, file=open('opened.txt', 'a'))\n"
        "    return real(*given, **more)\n"
        "safetensors.safe_open = spy\n"
    )
    monkeypatch.syspath_prepend(Path("spy").absolute())
    with api.Evaluator() as evaluator:
        first = evaluator.score(clip(1), clip(2), "Swap the discs")
        opened = Path("opened.txt").read_text()
        second = evaluator.score(clip(3), clip(4), "Add a cat", target_prompt="A cat.")
    assert "dinov2" in opened and Path("opened.txt").read_text() == opened
    assert first["total"] != second["total"] and not second["problems"]
    assert first["overall_semantic_consistency"] is None is not second["overall_semantic_consistency"]


def test_a_run_names_the_column_that_would_turn_a_metric_on(table):
    metrics = "temporal_flickering,overall_semantic_consistency"
    ended = ivekit("evaluate", table, "edits", "-o", "run", "--metrics", metrics)
    assert "To turn it on, give the cases a `target_prompt`" in ended.out
    assert "target_prompt" in Path("run/report.html").read_text()
    assert json.loads(Path("run/scores.jsonl").read_text().splitlines()[1])["status"] == "not_applicable"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["data/videos/cat.mp4", "edits/cat.mp4"], "--instruction TEXT"),
        (
            ["data/videos/cat.mp4", "edits/dog.mp4", "--instruction", "Tint"],
            "The edit edits/dog.mp4 doesn't exist",
        ),
        (["data/cases.csv", "edits", "--instruction", "Tint"], "--instruction is for one pair"),
    ],
)
def test_a_pair_that_is_none_is_refused(table, arguments, message):
    ended = ivekit("evaluate", *arguments)
    assert ended.code == 2 and message in ended.err


def test_loaded_cases_become_a_hugging_face_dataset(table):
    rows = [{"video": f"videos/{name}.mp4", "instruction": "Tint"} for name in ("cat", "dog")]
    rows = [rows[0] | {"level": 1}, rows[1] | {"level": "hard", "late": 2}]
    Path("data/cases.jsonl").write_text("\n".join(map(json.dumps, rows)))
    cases = api.load("data/cases.jsonl")
    assert [case.id for case in cases[::-1]] == ["dog", "cat"] and cases[0].instruction == "Tint"
    converted = cases.to_dataset()
    assert (converted["level"], converted["late"]) == (["1", "hard"], [None, 2])
    assert converted[1]["video"]["path"] == str(cases["dog"].video.absolute())


def test_paths_follow_the_program_into_another_folder(table, monkeypatch):
    case = api.load(table)["cat"]
    encode(Path("other/edits/cat.mp4"), [255 * (index % 2) + 0 * frame for index, frame in enumerate(clip())])
    with api.Evaluator(metrics="temporal_flickering") as evaluator:
        assert evaluator.score(case, "edits/cat.mp4")["temporal_flickering"] > 0.8
        monkeypatch.chdir("other")
        assert evaluator.score(case, "edits/cat.mp4")["temporal_flickering"] < 0.1
