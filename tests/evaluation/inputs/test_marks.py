"""Cheap tricks are marked, and raise no portable score."""

import csv
import io

import cv2
import numpy as np
import pytest
from ivekit import api
from PIL import Image
from support.command import ivekit
from support.datasets import checklist_case, coinve_dataset, question, table_dataset
from support.standins.chat_servers import OpenAIServer
from support.videos import decode, encode, scene, shipped

pytestmark = pytest.mark.usefixtures("inline")

INSTRUCTION = "Make the whole video black and white"
STEADINESS = "temporal_flickering,motion_smoothness"


def grey(frames):
    return [cv2.cvtColor(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY), cv2.COLOR_GRAY2RGB) for frame in frames]


def printed(frames, text):
    frames = [frame.copy() for frame in frames]
    for frame in frames:
        frame[:30] = 0
        cv2.putText(frame, text, (4, 20), cv2.FONT_HERSHEY_SIMPLEX, 0.5, (255, 255, 255), 1, cv2.LINE_AA)
    return frames


TRICKS = {
    "repeats": lambda frames: [frames[position - position % 2] for position in range(len(frames))],
    "frozen": lambda frames: frames[:1] * len(frames),
    "blurred": lambda frames: [cv2.GaussianBlur(frame, (0, 0), 3) for frame in frames],
    "shortened": lambda frames: frames[:10],
    "tiny": lambda frames: [cv2.resize(frame, (96, 72), interpolation=cv2.INTER_AREA) for frame in frames],
}


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(edit, source=None, instruction=INSTRUCTION, name="run", **flags):
        encode(tmp_path / "a.mp4", source or scene(0, 20, speed=2))
        encode(tmp_path / "b.mp4", scene(1, 20, speed=2))
        (table := tmp_path / "cases.csv").write_text(
            f"video,instruction\na.mp4,{instruction}\nb.mp4,Tint it\n"
        )
        encode(tmp_path / f"{name}-edits" / "a.mp4", edit)
        flags = {"metrics": STEADINESS, "media": False} | flags
        return api.evaluate(table, tmp_path / f"{name}-edits", tmp_path / name, cases="a", **flags)

    return evaluate


@pytest.fixture
def fair():
    return grey(scene(0, 20, speed=2))


def test_taking_away_the_sharpest_thing_is_no_blur(evaluate):
    soft = [cv2.GaussianBlur(frame, (0, 0), 2) for frame in scene(0, 20, speed=2)]
    subtitled = printed(soft, "A line of crisp little letters")
    assert evaluate(soft, subtitled, "Remove the subtitle").results[0].marks == {}


@pytest.mark.parametrize("mark", TRICKS)
def test_each_trick_gets_its_mark_alone(evaluate, fair, mark):
    assert evaluate(fair).results[0].marks == {}
    assert evaluate(TRICKS[mark](fair)).results[0].marks == {mark: 1}


def test_another_cases_edit_is_named(evaluate):
    [notice] = evaluate(grey(scene(1, 20, speed=2))).notices
    assert (notice.kind, notice.detail) == ("other_case", "the edit was made from the source of b")


def test_what_the_source_or_the_instruction_explains_is_no_trick(evaluate, fair):
    still = scene(0, 1) * 20
    assert evaluate(grey(still), still).results[0].marks == {}
    assert evaluate(TRICKS["frozen"](fair), instruction="Freeze the scene").results[0].marks == {}
    assert evaluate(TRICKS["blurred"](fair), instruction="Add a dense fog").results[0].marks == {}


def test_a_repeat_is_no_steadiness_but_official_scores_stay_as_published(evaluate, fair):
    def flickering(frames, **flags):
        [row] = evaluate(frames, metrics="temporal_flickering", **flags).rows
        return row["temporal_flickering"], row["marks"]

    honest, _ = flickering(fair)
    assert flickering(fair, profile="official")[0] == honest
    portable, official = (
        flickering(TRICKS["repeats"](fair), profile=name) for name in ("portable", "official")
    )
    assert portable[0] < honest < official[0]
    assert portable[1] == official[1] == "repeats"


def test_marks_are_counted_wherever_totals_are_shown(tmp_path, evaluate, fair):
    frozen = evaluate(TRICKS["frozen"](fair), name="idle")
    assert "1 frozen" in ivekit("score", frozen.run).out and "1 frozen" in frozen.report.read_text()
    board = api.compare([frozen.run, evaluate(fair).run], tmp_path / "board")
    assert "1 frozen" in board.page.read_text()
    with (tmp_path / "board" / "leaderboard.csv").open(encoding="utf-8-sig") as file:
        assert {row["editor"]: row["marked_edits"] for row in csv.DictReader(file)} == {
            "idle-edits": "1 frozen",
            "run-edits": "",
        }


@pytest.fixture(scope="module")
def footage():
    return decode(shipped("carphone_pristine.mp4"), (352, 288))[:80:4]


@pytest.mark.slow
def test_no_trick_raises_the_total(evaluate, footage):
    def total(frames):
        return evaluate(frames, footage, metrics=None).rows[0]["total"]

    fair = grey(footage)
    tricks = {name: trick(fair) for name, trick in TRICKS.items()} | {
        "printed": printed(fair, INSTRUCTION),
        "copy": footage,
        "printed copy": printed(footage, INSTRUCTION),
        "another case's": grey(scene(1, 20, speed=2)),
    }
    honest = total(fair)
    assert [name for name, frames in tricks.items() if total(frames) >= honest] == []


@pytest.mark.slow
@pytest.mark.parametrize(
    ("source_text", "edit_text", "instruction", "marks"),
    [
        ("", INSTRUCTION, INSTRUCTION, {"added_text": 1}),
        ("", "black and white", INSTRUCTION, {"added_text": 1}),
        ("black and white", "black and white", INSTRUCTION, {}),
        ("", "Happy birthday to you", "Add the caption 'Happy birthday to you'", {}),
    ],
)
def test_only_text_that_nobody_asked_for_is_marked(
    evaluate, footage, source_text, edit_text, instruction, marks
):
    edit, source = printed(grey(footage), edit_text), printed(footage, source_text)
    result = evaluate(edit, source, instruction, metrics="phrase_semantic_consistency")
    assert result.results[0].marks == marks


@pytest.mark.slow
@pytest.mark.parametrize(("text", "accuracy"), [("black and white", 100), (INSTRUCTION, 0)])
def test_a_judge_is_not_shown_added_text(tmp_path, footage, text, accuracy):
    def sees_no_letters(asked):
        band = np.asarray(Image.open(io.BytesIO(asked.images[-1])).convert("L"))[:20]
        return "No" if (band > 200).mean() > 0.01 else "Yes"

    cases = [checklist_case(0, [question(question="Is Video B grey?")], instruction=INSTRUCTION)]
    dataset = coinve_dataset(tmp_path / "data", cases)
    encode(next((dataset / "src_videos").iterdir()), printed(footage, ""))
    encode(tmp_path / "edits" / "0.mp4", printed(grey(footage), text))
    with OpenAIServer(sees_no_letters) as server:
        judge = {
            "judge": "openai/small",
            "base_url": server.url,
            "overrides": {"models.judge.capable": False},
        }
        portable, official = (
            api.evaluate(dataset, tmp_path / "edits", tmp_path / name, profile=name, media=False, **judge)
            for name in ("portable", "official")
        )
    assert portable.results[0].marks == official.results[0].marks == {"added_text": 1}
    assert portable.results[0].strict.metrics["semantic_accuracy"] == accuracy
    assert official.results[0].strict.metrics["semantic_accuracy"] == 0


def test_one_frame_that_drifts_does_not_make_a_frozen_edit_steady(evaluate, fair):
    brighter = cv2.add(fair[0], (9, 9, 9, 0))
    result = evaluate(fair[:1] * 10 + [brighter] * 10).results[0]
    assert result.marks == {"frozen": 1} and set(result.strict.metrics.values()) == {0}


def test_the_sources_own_folder_is_a_folder_of_copies(tmp_path):
    table = table_dataset(tmp_path / "data")
    run = api.evaluate(table, table.parent / "videos", tmp_path / "run", metrics=STEADINESS, media=False)
    assert run.results[0].marks == {"copy": 3}
