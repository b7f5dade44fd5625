import os
import subprocess
from pathlib import Path

import cv2
import numpy as np
import pytest
from ivekit import api
from ivekit.core.io.documents import read_rows
from ivekit.core.models.vision.ocr import TextReader
from ivekit.core.records import Box
from ivekit.curation.overlays.tracks import Track
from ivekit.curation.pipeline.overlay_stage import OverlayStage
from support.footage import NO_NETWORKS, curated, with_bars, with_text
from support.videos import decode, encode, scene

pytestmark = pytest.mark.slow

SIZE = (480, 320)
WHOLE = Box(x=0, y=0, width=480, height=320)
SETTINGS = NO_NETWORKS | {"duplicates.enabled": False, "quality.enabled": False}


def logo(frames):
    marked = [frame.copy() for frame in frames]
    for frame in marked:
        cv2.circle(frame, (445, 30), 18, (0, 0, 0), -1)
        for radius in (5, 10, 15):
            cv2.circle(frame, (445, 30), radius, (255, 255, 255), 1, cv2.LINE_AA)
    return marked


def lettered_logo(frames):
    marked = [frame.copy() for frame in frames]
    for frame in marked:
        cv2.circle(frame, (36, 50), 16, (255, 255, 255), 3, cv2.LINE_AA)
    return with_text(marked, 26, text="News 24", left=12)


def watermark(frames):
    letters = np.zeros((320, 480, 3), np.uint8)
    cv2.putText(letters, "stockpile", (115, 180), cv2.FONT_HERSHEY_SIMPLEX, 1.8, (255, 255, 255), 3)
    return [(frame + 0.2 * (letters / 255) * (255 - frame)).astype(np.uint8) for frame in frames]


def ticker(frames):
    banded = [np.vstack([frame[:286], np.full((34, 480, 3), (150, 20, 20), np.uint8)]) for frame in frames]
    return with_text(
        banded, 310, text="Rain closes the coast road, and the ferry stays in port. " * 3, left=0, step=-4
    )


def word_by_word(frames):
    for position, word in enumerate(
        ["Nobody", "told", "anyone", "where", "these", "roads", "would", "finish"]
    ):
        frames = with_text(frames, 280, 8 * position + 4, 8 * position + 12, word)
    return frames


def four_lines(frames):
    for number, line in enumerate(
        ["What happened when we", "took the long road", "over the hills", "at last"]
    ):
        frames = with_text(frames, 22 + 24 * number, text=line)
    return frames


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    folder, moving, still = (
        tmp_path_factory.mktemp("overlays"),
        scene(1, 80, SIZE),
        scene(2, 80, SIZE, speed=0),
    )
    videos = {
        "bottom": with_text(moving, 300),
        "top_for_a_second": with_text(moving, 30, 30, 55),
        "in_bar": with_text(with_bars(moving, top=50, bottom=50), 405),
        "timestamp": with_text(moving, 310, text="12:30:05", left=8),
        "logo": logo(scene(3, 80, SIZE, speed=3)),
        "title": with_text(moving, 160, 55),
        "title_throughout": with_text(moving, 160),
        "lettered_logo": lettered_logo(still),
        "ticker": ticker(moving),
        "watermark": watermark(scene(4, 80, SIZE, speed=3)),
        "word_by_word": word_by_word(moving),
        "four_lines": four_lines(moving),
        "passing_sign": with_text(moving, 290, left=170, step=-1),
        "standing_sign": with_text(still, 150, left=60),
    }
    for name, frames in videos.items():
        encode(folder / "videos" / f"{name}.mp4", frames)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("IVEKIT_CACHE", str(folder / "cache"))
        return folder, by_name(curated(folder / "videos", folder / "work", SETTINGS))


def by_name(rows):
    """Each file's longest row."""
    return {Path(clip.source).stem: clip for clip in sorted(rows, key=lambda clip: clip.frames)}


def actions(clip):
    return {(overlay.kind, overlay.action) for overlay in clip.overlays}


def test_subtitles_are_cropped_off_by_little_more_than_their_height(result):
    folder, clips = result
    bottom, top = clips["bottom"], clips["top_for_a_second"]
    assert actions(bottom) == actions(top) == {("subtitle", "cropped")}
    assert 266 <= bottom.crop.bottom <= 282 and (bottom.crop.y, bottom.crop.width, bottom.frames) == (
        0,
        480,
        80,
    )
    assert 36 <= top.crop.y <= 50 and top.frames == 80
    assert not TextReader().lines(decode(folder / "work" / bottom.path, (640, 368))[40])


def test_text_in_a_bar_costs_no_picture(result):
    clip = result[1]["in_bar"]
    assert actions(clip) == {("subtitle", "in_border")}
    assert clip.crop == Box(x=0, y=50, width=480, height=320)


@pytest.mark.parametrize("name", ["timestamp", "logo"])
def test_corner_marks_are_cropped_off(result, name):
    clip = result[1][name]
    assert actions(clip) == {("corner", "cropped")}
    assert clip.crop.area > 0.8 * WHOLE.area


def test_a_title_is_trimmed_away_or_else_the_clip_is_rejected(result):
    trimmed, lost = result[1]["title"], result[1]["title_throughout"]
    assert actions(trimmed) == {("title", "trimmed")}
    assert trimmed.crop == WHOLE and trimmed.start_frame == 0 and 44 <= trimmed.end_frame <= 55
    assert (lost.status, lost.reason, actions(lost)) == ("rejected", "overlay", {("title", "rejected")})


@pytest.mark.parametrize("name", ["passing_sign", "standing_sign"])
def test_scene_text_stays(result, name):
    clip = result[1][name]
    assert (clip.overlays, clip.crop, clip.frames) == ([], WHOLE, 80)


def test_a_row_says_how_sure_it_is_that_no_overlay_shows(result):
    checks = {name: clip.overlay_check for name, clip in result[1].items()}
    assert (checks["bottom"], checks["passing_sign"], checks["standing_sign"]) == (
        "clean",
        "none_found",
        "unsure",
    )
    [possible] = result[1]["standing_sign"].possible_overlays
    assert possible.band.y < 140 < possible.band.bottom


@pytest.mark.parametrize(
    ("name", "kind", "top", "bottom"),
    [("four_lines", None, 98, 320), ("word_by_word", "subtitle", 0, 262), ("ticker", "ticker", 0, 286)],
)
def test_captions_of_many_lines_single_words_and_tickers_are_cropped_off(result, name, kind, top, bottom):
    clip = result[1][name]
    assert top <= clip.crop.y <= top + 14 and bottom - 14 <= clip.crop.bottom <= bottom and clip.frames == 80
    assert kind is None or actions(clip) == {(kind, "cropped")}


def test_a_logo_over_a_still_scene_goes_with_its_picture(result):
    clip = result[1]["lettered_logo"]
    assert not clip.crop.overlap(Box.between(12, 10, 100, 66)).area and clip.crop.area > 0.7 * WHOLE.area


def test_a_faint_watermark_across_the_middle_is_found(result):
    assert actions(result[1]["watermark"]) == {("title", "rejected")}


def test_frames_that_are_trimmed_off_get_a_row(result):
    folder, clips = result
    rows = [
        row
        for row in read_rows(folder / "work" / "clips.jsonl", api.Clip)
        if row.source == clips["title"].source
    ]
    assert [(row.start_frame, row.end_frame, row.reason) for row in rows] == [
        (0, clips["title"].end_frame, None),
        (clips["title"].end_frame, 80, "overlay"),
    ]


def test_a_line_that_the_first_look_missed_is_found_in_the_result(result, tmp_path, monkeypatch):
    find_text = OverlayStage._find_text

    def with_only_the_first_line(stage, clips, label):
        if any(clip.overlays for clip in clips):
            return find_text(stage, clips, label)
        line = Box.between(100, 4, 380, 28)
        return {id(clip): [Track(box=line, extent=line, start=0, end=80, floats=True)] for clip in clips}

    monkeypatch.setattr(OverlayStage, "_find_text", with_only_the_first_line)
    [clip] = curated(result[0] / "videos" / "four_lines.mp4", tmp_path / "work", SETTINGS)
    assert clip.crop.y >= 98 and clip.overlay_check == "clean"


def test_a_shot_without_the_logo_of_its_neighbor_is_marked_for_review(tmp_path):
    video = encode(tmp_path / "a.mp4", lettered_logo(scene(1, 20, SIZE)) + scene(2, 20, SIZE))
    with_it, without = curated(video, tmp_path / "work", SETTINGS | {"splits.short.min_frames": 1})
    assert (with_it.overlay_check, without.overlay_check, without.crop) == ("clean", "unsure", WHOLE)


def test_a_missing_detector_stops_the_run_before_work(result, tmp_path):
    with pytest.raises(api.ModelError, match=r"holds no \.onnx"):
        curated(result[0] / "videos", tmp_path / "work", SETTINGS | {"overlays.model_dir": str(tmp_path)})
    assert not (tmp_path / "work").exists()


def test_the_paddle_back_end_decides_the_same(result, tmp_path):
    if not (command := os.environ.get("IVEKIT_PADDLE_COMMAND")):
        pytest.skip("set IVEKIT_PADDLE_COMMAND to an ivekit installed with the paddle extra")
    folder, expected = result
    settings = [f"--set={key}={'null' if value is None else value}" for key, value in SETTINGS.items()]
    subprocess.run(
        [
            command,
            "curate",
            folder / "videos",
            "-o",
            tmp_path / "w",
            *settings,
            "--set=overlays.backend=paddle",
        ],
        check=True,
    )
    for name, clip in by_name(read_rows(tmp_path / "w" / "clips.jsonl", api.Clip)).items():
        other = expected[name]
        assert (clip.status, actions(clip)) == (other.status, actions(other))
        assert clip.crop.area == pytest.approx(other.crop.area, rel=0.03)
