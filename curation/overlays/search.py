"""One pass over a clip's samples that finds all that may be an overlay."""

from collections.abc import Iterable

from ...core.media import Frame, Size, spread
from ...core.models.vision.ocr import TextReader
from ...core.records import Box, Clip, Overlay
from .marks import MarkFinder
from .samples import WORKING_SIDE, Sample, sample_indices, scaled_size
from .tickers import TickerFinder
from .tracks import Track, Tracker

VERSION = 4
_FRAMES_FOR_MARKS = 12


def frames_to_search(clip: Clip) -> list[int]:
    return sample_indices(clip.start_frame, clip.end_frame, clip.fps)[0]


def search(clip: Clip, frames: Iterable[Frame], size: Size, reader: TextReader) -> list[Track]:
    """Tracks in source pixels.

    Where the clip already has overlays, this is a second look: at other frames, and closely around those.
    """
    whole = Box.between(0, 0, *size)
    scale = WORKING_SIDE / max(size)
    every, regular = sample_indices(clip.start_frame, clip.end_frame, clip.fps)
    if clip.overlays:
        regular = sorted({every[0], *every[3::3], *every[4::3], every[-1]})
    for_marks = {every[position] for position in spread(0, len(every), _FRAMES_FOR_MARKS)}
    focus = [_surroundings(overlay, whole).scaled(scale) for overlay in clip.overlays]
    tracker = Tracker(reader, (clip.crop or whole).scaled(scale).grown(-2), focus)
    tickers = TickerFinder(reader, clip.start_frame)
    marks = MarkFinder(reader, size, clip.crop or whole)
    previous = None
    for frame in frames:
        sample = Sample(frame, scaled_size(size, scale))
        is_regular = frame.index in regular
        tracker.add(sample, is_regular)
        if previous and is_regular:
            tickers.add(previous, sample)
        if frame.index in for_marks:
            marks.add(frame)
        previous = sample
    followed = [track.scaled(1 / scale, whole) for track in (*tracker.finish(), *tickers.finish())]
    lasting = marks.finish(clip.start_frame, clip.end_frame)
    return followed + [mark for mark in lasting if not _is_a_ghost(mark, followed)]


def _is_a_ghost(mark: Track, followed: list[Track]) -> bool:
    """Whether it is only the mean of lines that came and went in one place."""
    there = [track for track in followed if track.box.overlap(mark.box).area > 0.5 * mark.box.area]
    return bool(there) and all(track.pops for track in there)


def _surroundings(overlay: Overlay, whole: Box) -> Box:
    """Where further lines of it would be, and where the edge of a crop is."""
    around = overlay.band.grown(max(whole.width, whole.height) // 14)
    if overlay.kind != "corner":
        around = around.union(Box.between(0, around.y, whole.width, around.bottom))
    return around.overlap(whole)
