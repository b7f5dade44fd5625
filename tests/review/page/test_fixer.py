"""Fixing a clip in real Chromium."""

import numpy as np
import pytest
from ivekit import api
from ivekit.review.serving import running
from support.fixing import SHOT, add_case, curated, exported_frames
from support.reviewing import app_for, open_page, press
from support.videos import difference, encode, scene

pytestmark = pytest.mark.slow


def open_fixer(page):
    press(page, "v")
    page.wait_for_function("() => document.getElementById('fixer-video').currentTime > 0.1")


def drag(page, start, end):
    """Between two points, in the source's pixels."""
    picture = page.locator("#fixer-picture").bounding_box()
    scale = picture["width"] / 320
    for action, (x, y) in ((page.mouse.down, start), (page.mouse.up, end)):
        page.mouse.move(picture["x"] + x * scale, picture["y"] + y * scale, steps=3)
        action()


def frame_in_view(page):
    """The number of the source's frame that the fixer's video really shows."""
    page.wait_for_function("() => !document.getElementById('fixer-video').seeking")
    pixels = page.evaluate(
        """() => {
          const canvas = new OffscreenCanvas(320, 240).getContext("2d");
          canvas.drawImage(document.getElementById("fixer-video"), 0, 0, 320, 240);
          return [...canvas.getImageData(0, 100, 320, 20).data];
        }"""
    )
    strip = np.reshape(pixels, (20, 320, 4))[..., 1]
    return int(np.argmin([np.std(frame[100:120, :, 1] - strip) for frame in SHOT]))


def test_a_fixed_clip_is_exported_with_exactly_those_pixels_and_frames(page, expect, tmp_path):
    work = curated(tmp_path)
    add_case(work, work.clips()[0])
    with running(app_for(work)) as url:
        open_page(page, url)
        expect(page.locator(".origin")).to_contain_text("0 to 80 (80 frames")
        open_fixer(page)
        drag(page, (40, 20), (300, 200))
        drag(page, (300, 110), (280, 110))
        page.get_by_label("Height").fill("200")
        press(page, "Enter", "Home", "Shift+ArrowRight", "ArrowRight", "i")
        assert frame_in_view(page) == 11
        press(page, "End", "Shift+ArrowLeft", ".", "o")
        assert frame_in_view(page) == 70
        press(page, "Enter")
        expect(page.locator("#toast")).to_have_text("Fixed a.mp4 @11")
        expect(page.locator("#stage")).to_contain_text("After · 240×200")

    api.curate(encode(tmp_path / "more/b.mp4", scene(5)), work.root)
    exported, wanted = exported_frames(work, tmp_path), SHOT[11:71, 20:220, 40:280]
    near_misses = [SHOT[10:70, 20:220, 40:280], SHOT[12:72, 20:220, 40:280], SHOT[11:71, 21:221, 40:280]]
    assert exported.shape == wanted.shape
    assert difference(exported, wanted) < min(2.5, *(difference(exported, miss) for miss in near_misses))

    with running(app_for(work)) as url:
        open_page(page, url)
        press(page, "u")
        expect(page.locator("#toast")).to_have_text("Undid fixing a.mp4 @0")
    assert difference(exported_frames(work, tmp_path), SHOT) < 2.5


def test_a_refused_fix_stays_open_and_a_split_with_marked_text_is_saved(page, expect, tmp_path):
    work = curated(tmp_path)
    with running(app_for(work)) as url:
        open_page(page, url)
        open_fixer(page)
        press(page, "t")
        drag(page, (60, 180), (160, 210))
        press(page, "Home", "Shift+ArrowRight", "s", "Enter")
        expect(page.locator("#fixer-says")).to_contain_text("Not saved. No split holds 10 frames.")
        press(page, *["Shift+ArrowRight"] * 3, "s", "Enter")
        expect(page.locator(".card.good")).to_have_count(2)
    first, second = work.reviewed().kept_clips()
    (mark,) = second.painted_overlays
    assert (first.end_frame, mark.start_frame, mark.end_frame) == (40, 40, 80)
    assert mark.band.model_dump() == {"x": 60, "y": 180, "width": 100, "height": 30}
