import shutil

import cv2
import numpy as np
import pytest
from ivekit import api
from PIL import Image
from support.command import ivekit
from support.partial_edits import CASE, PARTS, partial_runs, source_frame
from support.videos import decode


@pytest.fixture
def runs(tmp_path):
    return partial_runs(tmp_path)


def cells(image):
    """The coloured rectangles, row by row."""
    image = np.asarray(image)[..., :3]
    is_colored = cv2.morphologyEx(
        (np.ptp(image, axis=2) > 12).view(np.uint8), cv2.MORPH_CLOSE, np.ones((3, 3))
    )
    boxes = [cv2.boundingRect(outline) for outline in cv2.findContours(is_colored, cv2.RETR_EXTERNAL, 1)[0]]
    large = sorted((box for box in boxes if box[3] > 100), key=lambda box: (box[1] // 50, box[0]))
    return [image[y : y + height, x : x + width] for x, y, width, height in large]


def test_each_column_shows_one_moment_whatever_part_an_editor_kept(runs, tmp_path):
    result = api.figure(list(runs.values()), tmp_path / "figure.png", case=CASE)
    image = Image.open(result.output)
    assert image.width / image.info["dpi"][0] == pytest.approx(3.25, abs=0.01)
    rows = np.repeat(["whole", "whole", "quarter", "square"], 4)
    shown = [source_frame(cell, PARTS[row]) for cell, row in zip(cells(image), rows, strict=True)]
    assert shown == [0, 8, 16, 24] * 4
    assert result.notes == ["It shows the first 1.0 s of 4.0 s, since quarter ends there."]


def test_an_edit_that_has_ended_shows_no_frame(runs, tmp_path):
    arguments = [runs["quarter"], "--case", CASE, "--at", "0.4,3", "-o", tmp_path / "figure.png"]
    assert ivekit("figure", *arguments).code == 0
    assert [source_frame(cell) for cell in cells(Image.open(tmp_path / "figure.png"))] == [10, 75, 10]


def test_a_video_plays_all_in_step(runs, tmp_path):
    frames = decode(api.figure([runs["quarter"], runs["square"]], tmp_path / "grid.mp4", case=CASE).output)
    rows = zip(cells(frames[20]), ("whole", "quarter", "square"), strict=True)
    assert len(frames) == 25 and [source_frame(cell, PARTS[row]) for cell, row in rows] == [20] * 3


def test_a_pdf_has_real_fonts_and_the_same_bytes_each_time(runs, tmp_path):
    paths = [tmp_path / name for name in ("one.pdf", "two.pdf")]
    first, second = (
        api.figure([runs["whole"]], path, case=CASE, names=["$x^$ & _"]).output.read_bytes() for path in paths
    )
    assert first == second and b"/FontFile2" in first and b"/Type3" not in first


def test_moved_videos_give_the_runs_copies_and_say_so(runs, tmp_path):
    for name in ("data", "quarter"):
        shutil.rmtree(tmp_path / name)
    result = api.figure([runs["quarter"], runs["whole"]], tmp_path / "figure.png", case=CASE, at=[0.4, 3])
    assert [source_frame(cell) for cell in cells(Image.open(result.output))] == [10, 75, 10, 10, 75]
    assert "moved or changed: quarter" in result.notes[0] and "The source is a small copy," in result.notes[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--case", "short_001"], "Did you mean"),
        (["--at", "9"], "lasts 4.00 s"),
        (["--at", "one"], "Give seconds"),
        (["--moments", "0"], "1 to 16 moments"),
        (["--width", "1200"], "in inches"),
        (["-o", "figure.svg"], ".png, .pdf or .mp4"),
        (["-o", f"whole/{CASE}.mp4"], "one of the videos"),
    ],
)
def test_bad_usage_is_told(runs, tmp_path, monkeypatch, arguments, message):
    monkeypatch.chdir(tmp_path)
    code, _, error = ivekit("figure", runs["whole"], "--case", CASE, "-o", "figure.png", *arguments)
    assert code == 2 and message in error and not list(tmp_path.glob("figure.*"))
