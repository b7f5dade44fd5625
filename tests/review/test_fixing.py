"""Fixing a clip by hand, and what later commands make of it."""

import cv2
import numpy as np
import pytest
from ivekit import api
from ivekit.core.layouts import open_dataset
from ivekit.core.workfolder.masks import region_path, write_masks
from support.fixing import SHOT, add_case, curated, exported_frames
from support.reviewing import Tab
from support.videos import decode, difference, encode, scene

CROP = {"x": 40, "y": 20, "width": 240, "height": 200}
WHOLE = {"x": 0, "y": 0, "width": 320, "height": 240}


@pytest.fixture
def work(tmp_path):
    return curated(tmp_path)


def fix(work, start=0, end=80, crop=WHOLE, index=0, **more):
    target = work.clips()[index].id
    return Tab(work).post("fix", target=target, start_frame=start, end_frame=end, crop=crop, **more)


def with_mask(work, clip=None):
    """A case whose mask is a square that moves one pixel a frame along the top left."""
    clip = clip or work.clips()[0]
    masks = np.zeros((80, 240, 320), bool)
    for index, mask in enumerate(masks):
        mask[30:60, index : index + 30] = True
    crop = clip.crop
    region = region_path("short_0001_0", clip)
    drawn = masks[clip.start_frame : clip.end_frame, crop.y : crop.bottom, crop.x : crop.right]
    write_masks(work.root / region, drawn, 25)
    add_case(work, clip, region)
    return masks


def exported_mask(work, folder):
    api.export(work.root, folder)
    return np.array(decode(open_dataset(folder).entries[0].regions[0]))[..., 0] > 127


def test_a_fix_outlasts_curation_and_a_lost_video_and_is_undone(work, tmp_path):
    add_case(work, work.clips()[0])
    assert fix(work, 10, 70, CROP) is None
    work.video(work.reviewed().kept_clips()[0]).unlink()
    api.curate([], work.root, reselect=True, workers=1)
    assert difference(exported_frames(work, tmp_path), SHOT[10:70, 20:220, 40:280]) < 2.5
    details = open_dataset(tmp_path / "dataset").entries[0].details
    assert [details[name] for name in ("start_frame", "end_frame", "width")] == [10, 70, 240]
    Tab(work).post("undo")
    assert difference(exported_frames(work, tmp_path), SHOT) < 2.5


def test_masks_follow_a_fix_and_its_undoing(work, tmp_path):
    masks = with_mask(work)
    fix(work, 10, 70, CROP)
    assert (exported_mask(work, tmp_path / "out") != masks[10:70, 20:220, 40:280]).mean() < 1e-4
    assert not api.validate(tmp_path / "out", workers=1).errors
    Tab(work).post("undo")
    assert (exported_mask(work, tmp_path / "out") != masks).mean() < 1e-4


def test_a_mask_that_was_drawn_after_the_fix_follows_its_undoing(work, tmp_path):
    fix(work, 4, 80, WHOLE | {"y": 10, "height": 230})
    masks = with_mask(work, work.reviewed().kept_clips()[0])
    Tab(work).post("undo")
    assert (exported_mask(work, tmp_path / "out")[4:] != masks[4:]).mean() < 1e-4


@pytest.mark.parametrize(
    ("start", "crop", "flagged"),
    [(2, WHOLE | {"height": 230}, False), (40, WHOLE, True), (0, WHOLE | {"y": 56, "height": 184}, True)],
    ids=["a little", "half of the frames", "its target"],
)
def test_a_case_is_flagged_if_much_is_cut_away_until_it_is_kept(work, start, crop, flagged):
    with_mask(work)
    fix(work, start, 80, crop)
    assert work.reviewed().cases["short_0001"].changed == (("picture",) if flagged else ())
    Tab(work).decide("case", "keep", "short_0001")
    assert work.reviewed().cases["short_0001"].changed == ()


def test_cases_follow_their_clip_into_another_split(tmp_path):
    splits = {"splits": {"short": {"min_frames": 32, "max_frames": 60}, "long": {"min_frames": 61}}}
    work = curated(tmp_path, splits)
    add_case(work, work.clips()[0])
    fix(work, 0, 50)
    assert [case.split for case in work.reviewed().live_cases()] == ["short"]


def test_a_split_makes_a_second_clip_that_curation_takes_in_and_an_undo_takes_away(work):
    def spans():
        return [(clip.start_frame, clip.end_frame) for clip in work.reviewed().kept_clips()]

    tab = Tab(work)
    assert fix(work, split_at=44) is None
    assert [row["name"] for row in tab.read("rows")["clip"]] == ["a.mp4 @0", "a.mp4 @44", "a.mp4 @80"]
    for _ in range(2):
        api.curate([], work.root, reselect=True, workers=1)
        assert spans() == [(0, 44), (44, 80)]
    assert difference(decode(work.video(work.clips()[1])), SHOT[44:]) < 2.5
    tab.post("undo", only=["clip", work.clips()[1].id])
    assert spans() == [(0, 80)]
    api.curate([], work.root, workers=1)
    tab.post("undo", redo=True)
    assert spans() == [(0, 44), (44, 80)] and all(map(work.video, work.reviewed().kept_clips()))


def test_a_clip_that_was_left_out_can_be_lengthened_and_goes_back_out_with_an_undo(work):
    assert work.clips()[1].reason == "too_short"
    assert fix(work, 56, 92, index=1) is None
    api.curate([], work.root, workers=1)
    assert [clip.frames for clip in work.reviewed().kept_clips()] == [80, 36]
    Tab(work).post("undo")
    assert [clip.frames for clip in work.reviewed().kept_clips()] == [80]


def test_marked_text_is_painted_out(tmp_path):
    clean = np.array(scene(1, frames=40))
    lettered = [cv2.putText(frame.copy(), "BREAKING", (60, 200), 0, 1, (255,) * 3, 2) for frame in clean]
    encode(tmp_path / "videos/a.mp4", lettered)
    work = curated(tmp_path, encoded=True)
    band = {"x": 52, "y": 170, "width": 170, "height": 40}
    assert (
        fix(work, 0, 40, marks=[{"kind": "title", "band": band, "start_frame": 0, "end_frame": 40}]) is None
    )
    (clip,) = work.reviewed().kept_clips()
    place = np.s_[:, 170:210, 52:222]
    left = difference(np.array(decode(work.video(clip)))[place], clean[place])
    assert clip.inpainted and left < 0.3 * difference(np.array(lettered)[place], clean[place])


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"start": 50, "end": 50}, "first frame must come before"),
        ({"end": 500}, "has the frames 0 to 91"),
        ({"end": 10}, "No split holds 10 frames. The recipe takes 32 to"),
        ({"split_at": 70}, "No split holds 10 frames"),
        ({"split_at": 0}, "must lie between"),
        ({"crop": CROP | {"x": 100}}, "outside the source, which is 320×240"),
        ({"crop": CROP | {"x": 41}}, "must be even"),
        ({"crop": CROP | {"height": 2}}, "at least 16"),
    ],
)
def test_a_fix_that_cannot_be_made_is_refused(work, asked, message):
    assert message in fix(work, **asked)
    assert work.decision_log.read() == []


def test_slow_work_gives_way_to_a_decision_made_meanwhile(work):
    tab, short = Tab(work), work.clips()[1].id
    tab.decide("clip", "reject", short)
    assert "a.mp4 @80 was decided in the meantime" in fix(work, 56, 92, index=1, since=0)
    assert work.reviewed().clips[short].verdict == "reject"


def test_a_split_cannot_be_undone_from_under_a_later_fix(work):
    fix(work, split_at=44)
    fix(work, 0, 44, CROP)
    assert "Undo that first" in Tab(work).post("undo", only=["clip", work.clips()[1].id])
