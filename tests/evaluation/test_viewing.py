import tracemalloc

import cv2
import numpy as np
import pytest
from ivekit.core.errors import UnreadableVideo
from ivekit.core.records import Box
from ivekit.evaluation import viewing
from ivekit.evaluation.metrics.motion import GridTracker
from ivekit.evaluation.metrics.pixels import FrameDifferences, InterpolationErrors
from ivekit.evaluation.viewing import InvalidEdit, Needs, Sampling, ViewTask, view_pair
from support.videos import difference, encode, scene

SAMPLING = Sampling(4, 512)
NEEDS = Needs(frozenset([FrameDifferences, InterpolationErrors, GridTracker]), frozenset([SAMPLING]))


def view(edit, source):
    return view_pair(ViewTask("case", edit, source, NEEDS, NEEDS))


def test_the_source_is_cropped_and_sampled_to_match_the_edit(tmp_path):
    frames = scene(frames=31, size=(320, 180), speed=4)
    smaller = [cv2.resize(frame[:, 70:250], (90, 90), interpolation=cv2.INTER_AREA) for frame in frames[::3]]
    pair = view(encode(tmp_path / "edit.mp4", smaller), encode(tmp_path / "source.mp4", frames))
    assert pair.source.crop == Box(x=70, y=0, width=180, height=180)
    assert (pair.source.shape.frames, len(pair.source.readings[GridTracker].points)) == (31, 11)
    assert difference(pair.source.samples[SAMPLING], pair.edit.samples[SAMPLING]) < 5


def test_a_source_shorter_than_its_edit_is_kept_whole(tmp_path):
    pair = view(
        encode(tmp_path / "edit.mp4", scene(frames=20)), encode(tmp_path / "source.mp4", scene(frames=9))
    )
    assert len(pair.source.readings[GridTracker].points) == 9


def test_each_video_is_opened_once(tmp_path, monkeypatch):
    opened, reader = [], viewing.VideoReader
    monkeypatch.setattr(viewing, "VideoReader", lambda path: opened.append(path) or reader(path))
    videos = [encode(tmp_path / name, scene(frames=10)) for name in ("edit.mp4", "source.mp4")]
    view(*videos)
    assert opened == videos


@pytest.mark.parametrize("claimed", [5, 50])
def test_a_wrong_frame_count_changes_nothing(tmp_path, monkeypatch, claimed):
    video = encode(tmp_path / "video.mp4", scene(frames=16, speed=5))
    honest = view(video, video)
    monkeypatch.setattr(viewing, "expected_frames", lambda reader: claimed)
    assert difference(view(video, video).source.samples[SAMPLING], honest.source.samples[SAMPLING]) == 0


def test_frame_folders_and_containers_without_a_count_are_sampled_alike(tmp_path):
    frames = scene(frames=12, speed=6)
    (tmp_path / "frames").mkdir()
    for number, frame in enumerate(frames):
        cv2.imwrite(str(tmp_path / "frames" / f"{number}.png"), frame[..., ::-1])
    pair = view(tmp_path / "frames", encode(tmp_path / "source.mkv", frames))
    assert np.array_equal(pair.edit.samples[SAMPLING], [frames[index] for index in (1, 4, 7, 10)])
    assert difference(pair.source.samples[SAMPLING], pair.edit.samples[SAMPLING]) < 4


def test_memory_does_not_grow_with_length(tmp_path):
    peaks = []
    for frames in (20, 160):
        video = encode(tmp_path / f"{frames}.mp4", scene(frames=frames))
        tracemalloc.start()
        view(video, video)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_a_bad_edit_is_told_from_a_bad_source(tmp_path):
    good, short = (
        encode(tmp_path / "good.mp4", scene(frames=8)),
        encode(tmp_path / "short.mp4", scene(frames=7)),
    )
    (broken := tmp_path / "broken.mp4").write_bytes(good.read_bytes()[:900])
    with pytest.raises(InvalidEdit, match="can't be read"):
        view(broken, good)
    with pytest.raises(InvalidEdit, match="cut to 7"):
        view(short, good)
    with pytest.raises(UnreadableVideo, match="the source"):
        view(good, broken)
    assert view(short, short).edit.shape.frames == 7
