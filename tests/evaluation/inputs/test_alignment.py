"""A perfect edit shows no leakage, whatever its editor did to the size and the length."""

import json

import cv2
import numpy as np
import pytest
from ivekit import api
from PIL import Image
from support.videos import encode, scene

pytestmark = pytest.mark.usefixtures("inline")

SIZE, FRAMES = (256, 144), 36
MASK = np.s_[40:100, 100:160]
METRICS = "region_change,region_leakage"


def source(seed=0):
    return scene(seed, FRAMES, SIZE, speed=3)


def tinted(frames):
    frames = [frame.copy() for frame in frames]
    for frame in frames:
        frame[48:92, 108:152, 0] = 255
        frame[48:92, 108:152, 1] //= 3
    return frames


def resized(frames, size):
    return [cv2.resize(frame, size, interpolation=cv2.INTER_AREA) for frame in frames]


@pytest.fixture
def evaluate(tmp_path):
    def evaluate(cases=1, metrics=METRICS, **flags):
        mask = np.zeros((*SIZE[::-1], 3), np.uint8)
        mask[MASK] = 255
        encode(tmp_path / "mask.mp4", [mask] * FRAMES)
        for number in range(cases):
            encode(tmp_path / f"{number}.mp4", source(number))
        lines = [f"{number}.mp4,Tint the middle,mask.mp4\n" for number in range(cases)]
        (table := tmp_path / "cases.csv").write_text("video,instruction,region\n" + "".join(lines))
        result = api.evaluate(table, tmp_path / "edits", tmp_path / "run", metrics=metrics, **flags)
        edits = [json.loads(line) for line in (result.run / "edits.jsonl").read_text().splitlines()]
        return result, edits

    return evaluate


@pytest.mark.parametrize(
    ("change", "fps", "size", "time"),
    [
        (lambda frames: frames, 25, "crop", "sample"),
        (lambda frames: resized(frames, (256, 160)), 25, "stretch", "sample"),
        (lambda frames: resized(frames, (192, 192)), 25, "stretch", "sample"),
        (lambda frames: [frame[:, 56:200] for frame in frames], 25, "crop", "sample"),
        (lambda frames: frames[:25], 25, "crop", "first"),
        (lambda frames: [frames[int(at)] for at in np.linspace(0, FRAMES - 1, 17)], 25, "crop", "sample"),
        (lambda frames: [frames[round(at * 25 / 16)] for at in range(17)], 16, "crop", "rate"),
        (lambda frames: frames[:24:2], 25, "crop", "every2"),
        (lambda frames: frames + frames[-1:] * 9, 25, "crop", "first"),
        (lambda frames: resized(frames[:25], (192, 192)), 25, "stretch", "first"),
    ],
    ids=["same", "by_16", "square", "cropped", "first", "spread", "resampled", "strided", "padded", "both"],
)
def test_it_is_found_from_the_pixels(tmp_path, evaluate, change, fps, size, time):
    encode(tmp_path / "edits" / "0.mp4", change(tinted(source())), fps=fps)
    result, [edit] = evaluate()
    assert (edit["aligned"]["size"], edit["aligned"]["time"]) == (size, time)
    assert result.rows[0]["region_leakage"] < 0.005 and result.rows[0]["region_change"] > 0.4
    assert set(edit.get("marks", [])) <= {"shortened"}


def test_a_copy_is_marked_in_any_alignment(tmp_path, evaluate):
    encode(tmp_path / "edits" / "0.mp4", resized(source()[:25], (192, 192)))
    result, [edit] = evaluate()
    assert "copy" in edit["marks"] and result.rows[0]["region_change"] < 0.01


def test_the_folder_decides_for_a_case_whose_pixels_say_nothing(tmp_path, evaluate):
    for number in range(2):
        encode(tmp_path / "edits" / f"{number}.mp4", resized(source(number)[:25], (192, 192)))
    encode(tmp_path / "edits" / "2.mp4", [np.full((192, 192, 3), 9 * level, np.uint8) for level in range(25)])
    result, edits = evaluate(cases=3)
    summary = json.loads((result.run / "summary.json").read_text())
    assert summary["alignment"] == {"size": "stretch", "time": "first"}
    assert (edits[2]["aligned"]["size"], edits[2]["aligned"]["unsure"]) == ("stretch", ["size", "time"])
    assert edits[0]["aligned"]["confidence"] == {"size": 1, "time": 1}


@pytest.mark.parametrize("flags", [{"align_time": "sample"}, {"profile": "official"}])
def test_a_flag_or_the_official_profile_is_obeyed_with_a_warning(tmp_path, evaluate, flags):
    encode(tmp_path / "edits" / "0.mp4", tinted(source())[:25])
    result, [edit] = evaluate(**flags)
    assert edit["aligned"]["time"] == "sample" and result.rows[0]["region_leakage"] > 0.1
    assert any("contradict --align-time sample: they fit 'first'" in line for line in result.warnings)
    assert "contradict --align-time" in result.report.read_text()


def save_images(path, frames, **options):
    path.parent.mkdir()
    first, *others = map(Image.fromarray, frames)
    first.save(path, save_all=True, append_images=others, duration=40, **options)


def test_an_animated_webp_is_scored(tmp_path, evaluate):
    save_images(tmp_path / "edits" / "0.webp", tinted(source()), quality=95)
    assert evaluate()[0].rows[0]["region_leakage"] < 0.01


def test_a_gif_that_stores_a_freeze_as_one_frame_keeps_its_length(tmp_path, evaluate):
    frames = tinted(source())[:18]
    save_images(tmp_path / "edits" / "0.gif", frames + frames[-1:] * 18)
    _, [edit] = evaluate()
    assert edit["edit"]["frames"] == FRAMES and "frozen" in edit["marks"]


def test_a_cutout_is_composited_and_no_copy(tmp_path, evaluate):
    (folder := tmp_path / "edits" / "0").mkdir(parents=True)
    alpha = np.zeros(SIZE[::-1], np.uint8)
    alpha[MASK] = 255
    for number, frame in enumerate(source()):
        Image.fromarray(np.dstack([frame, alpha])).save(folder / f"{number}.png")
    result, [edit] = evaluate()
    assert "copy" not in edit.get("marks", []) and result.rows[0]["region_leakage"] > 0.9


@pytest.mark.slow
def test_real_files_as_editors_save_them(tmp_path, test_data):
    faults = test_data / "faults"
    result = api.evaluate(faults / "dataset", faults / "edits", tmp_path, metrics=METRICS, media=False)
    rows = {row["id"]: row for row in result.rows}
    perfect = ["control", "stretched_368", "stretched_square", "first_49", "padded_to_81"]
    assert all(rows[name]["region_leakage"] < 0.005 for name in perfect)
    assert rows["animated"]["region_leakage"] < 0.02
    assert [name for name, row in rows.items() if "copy" in (row["marks"] or "")] == ["first_49_copy"]
    assert "frozen" in rows["frozen"]["marks"] and rows["alpha_cutout"]["region_leakage"] > 0.5


def test_a_merge_says_when_shards_settled_a_doubt_in_different_ways(tmp_path, evaluate):
    encode(tmp_path / "edits" / "0.mp4", source()[:25])
    encode(tmp_path / "edits" / "1.mp4", [np.full((144, 256, 3), 9 * level, np.uint8) for level in range(25)])
    shards = [evaluate(cases=2, shard=f"{part}/2")[0].run.rename(tmp_path / f"part{part}") for part in (0, 1)]
    api.merge(shards, tmp_path / "merged")
    assert "different alignments in time" in (tmp_path / "merged" / "report.html").read_text()
