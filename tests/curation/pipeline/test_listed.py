"""A list's spans and crops, in a folder that already has the file."""

import json

import numpy as np
import pytest
from ivekit import api
from ivekit.core.workfolder import WorkFolder
from support.execution.inline import InlineExecutor
from support.fixing import add_case
from support.reviewing import NO_MODELS, Tab
from support.videos import decode, difference, encode, scene

FRAMES = np.array(scene(1) + scene(2, frames=60) + scene(3))
SHOTS = [(0, 40), (40, 100), (100, 140)]


@pytest.fixture
def work(tmp_path, monkeypatch):
    monkeypatch.setattr("ivekit.api._building.curate.open_executor", lambda *_: InlineExecutor())
    api.curate(encode(tmp_path / "a.mp4", FRAMES), tmp_path / "work", overrides=NO_MODELS)
    return WorkFolder(tmp_path / "work")


def listed(work, start="", end="", crop="", **options):
    path = work.root.parent / "list.csv"
    path.write_text(f'path,start_frame,end_frame,crop\na.mp4,{start},{end},"{crop}"\n')
    return api.curate(path, work.root, **options)


def spans(work):
    clips = work.reviewed().kept_clips()
    assert all(map(work.video, clips))
    return [(clip.start_frame, clip.end_frame) for clip in clips]


@pytest.mark.parametrize("verdict", [None, "keep", "reject"])
def test_a_span_takes_the_place_of_one_shot_and_leaves_the_others(work, verdict):
    if verdict:
        Tab(work).decide("clip", verdict, work.clips()[1].id)
    notes = listed(work, 45, 90).notes
    for _ in range(2):
        assert spans(work) == [(0, 40), (45, 90), (100, 140)]
        api.curate([], work.root)
    left = [(clip.start_frame, clip.end_frame) for clip in work.clips() if clip.reason == "outside_span"]
    assert left == [(40, 45), (90, 100)] and len(notes) == bool(verdict)


def test_a_neighbour_that_shares_a_few_frames_stays(work):
    add_case(work, work.clips()[2])
    listed(work, 45, 102)
    listed(work, 2, 47)
    assert spans(work) == [(2, 47), (45, 102), (100, 140)]


@pytest.mark.parametrize(
    "asked", [{"start": 45, "end": 90}, {"start": 40, "end": 100, "crop": "240:200:0:0"}]
)
def test_a_clip_with_cases_stays_until_the_advice_is_followed(work, asked):
    add_case(work, before := work.clips()[1])
    (note,) = listed(work, **asked).notes
    assert before.id in note and "--reselect" in note and work.reviewed().kept_clips()[1] == before
    listed(work, **asked, reselect=True)
    clip = work.reviewed().kept_clips()[1]
    assert (clip.start_frame, clip.end_frame) == (asked["start"], asked["end"]) and clip != before


def test_a_span_that_the_video_lacks_takes_nothing_away(work):
    listed(work, 45, 90)
    with pytest.raises(api.InputError, match="frames 45 to 900 are asked for, and it has 140"):
        listed(work, 45, 900)
    api.curate([], work.root)
    assert spans(work) == [(0, 40), (45, 90), (100, 140)]


def test_a_span_has_its_files_crop_until_that_is_taken_back(work):
    listed(work, 45, 90)
    listed(work, crop="300:220:0:0")
    assert [clip.width for clip in work.reviewed().kept_clips()] == [300] * 3
    listed(work, crop="auto")
    assert [clip.width for clip in work.reviewed().kept_clips()] == [320] * 3


@pytest.mark.parametrize("crop", ["240:200:40:20", "crop=240:200:40:20", "240 x 200 + 40 + 20"])
def test_a_listed_crop_gives_those_pixels(work, crop):
    listed(work, 40, 100, crop)
    clips = work.reviewed().kept_clips()
    assert [clip.width for clip in clips] == [320, 240, 320]
    assert difference(decode(work.video(clips[1])), FRAMES[40:100, 20:220, 40:280]) < 2.5


def test_a_crop_without_a_span_is_for_every_shot(work, tmp_path):
    row = {"path": "a.mp4", "crop": {"x": 0, "y": 0, "width": 300, "height": 220}}
    (tmp_path / "list.jsonl").write_text(json.dumps(row))
    api.curate(tmp_path / "list.jsonl", work.root)
    api.curate(tmp_path / "a.mp4", work.root)
    assert [clip.width for clip in work.reviewed().kept_clips()] == [300] * 3


@pytest.mark.parametrize("span", [{"start": 40, "end": 100}, {}])
def test_a_crop_that_is_unclear_or_outside_is_named_and_loses_no_clip(work, span):
    with pytest.raises(api.InputError, match="WIDTH:HEIGHT:X:Y"):
        listed(work, **span, crop="40,20,240,200")
    with pytest.raises(api.InputError, match="400:200:0:0 is asked for, and it is 320×240"):
        listed(work, **span, crop="400:200:0:0")
    other = WorkFolder(work.root.parent / "other", must_exist=False)
    assert listed(other, **span, crop="400:200:0:0", overrides=NO_MODELS).dropped == {"crop_outside_video": 1}
    assert spans(work) == SHOTS


def test_the_frames_that_review_shows_can_be_copied_into_a_list(work, tmp_path):
    detail = Tab(work).read("clip", id=work.clips()[1].id)
    other = WorkFolder(tmp_path / "other", must_exist=False)
    listed(other, *detail["listed_span"], detail["listed_crop"], overrides=NO_MODELS)
    assert [clip.path for clip in other.clips()] == [work.clips()[1].path]
