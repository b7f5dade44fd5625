"""Following text that keeps its place on screen.

OCR is costly, so it runs only on rows with new thin strokes that stay put. Its boxes are then followed by
their pixels, which gathers the evidence on whether they are part of the scene.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import cv2
import numpy as np
from pydantic import BaseModel

from ...core.models.vision.ocr import TextReader
from ...core.records import Box
from ..shots.transitions import runs
from .looks import is_outlined, is_rendered, plate_under
from .samples import Sample, held, offset, patch, ring, scaled_size, scene_moved

_GATE_WINDOW = (40, 10)
_GATE_DENSITY = 0.07
_STROKE_CONTRAST, _FAINT_CONTRAST = 45, 18
_HELD, _GONE = 0.55, 0.35
_REMEMBERED = 24
_ROW_MARGIN = 24
_FOCUS_ZOOM = 1.5


class Track(BaseModel):
    """Something that held its place from `start` to `end`, with the evidence on what it is."""

    box: Box
    extent: Box
    """The box with its plate, or with the picture of its logo."""
    start: int
    end: int
    is_text: bool = True
    legible: bool = False
    rendered: bool = False
    outlined: bool = False
    faint: bool = False
    is_solid: bool = False
    floats: bool = False
    """The scene moved behind it."""
    pops: bool = False
    """It came or went while its surroundings stayed."""
    drifts: bool = False
    """It wandered while it was followed."""
    slides: bool = False
    """Just before or after, it was a little way off."""
    scrolls: bool = False
    crispness: float = 0
    """Its share of all the crisp edges that stay in the picture."""

    def scaled(self, factor: float, frame: Box) -> "Track":
        box, extent = (part.scaled(factor).overlap(frame) for part in (self.box, self.extent))
        return self.model_copy(update={"box": box, "extent": extent})


@dataclass
class _Followed:
    track: Track
    origin: Sample
    last_seen: Sample


class Tracker:
    """Takes a clip's samples in order. A track reaches to the nearest samples that don't show it.

    In the boxes of `focus`, fainter and smaller text is looked for, and at every sample.
    """

    def __init__(self, reader: TextReader, picture: Box, focus: Sequence[Box]) -> None:
        self._picture = picture
        self._reader = reader
        self._focus = focus
        self._recent: list[Sample] = []
        self._last_regular: Sample | None = None
        self._last_read: dict[bool, np.ndarray] = {}
        self._followed: list[_Followed] = []
        self._found: list[tuple[Track, np.ndarray]] = []
        self._first = 0

    def add(self, sample: Sample, is_regular: bool) -> None:
        if not self._recent:
            self._first = sample.index
        if is_regular and self._last_regular:
            self._read_new_strokes(self._last_regular, sample)
        if self._recent and self._focus:
            self._read_new_strokes(self._recent[-1], sample, in_focus=True)
        if len(self._recent) >= 2:
            self._read_what_popped_up(self._recent[-2], self._recent[-1], sample)
        self._followed = [
            followed for followed in self._followed if self._follow(followed, sample, is_regular)
        ]
        self._recent = [*self._recent[-_REMEMBERED:], sample]
        if is_regular:
            self._last_regular = sample

    def finish(self) -> list[Track]:
        for followed in self._followed:
            followed.track.end = self._recent[-1].index + 1
        for track, pixels in self._found:
            track.legible = not track.drifts and self._reader.is_legible(pixels)
        return [track for track, _ in self._found]

    def _read_new_strokes(self, sample: Sample, following: Sample, in_focus: bool = False) -> None:
        contrast = _FAINT_CONTRAST if in_focus else _STROKE_CONTRAST
        fresh = np.minimum(sample.thinness, following.thinness) > contrast
        fresh &= cv2.absdiff(sample.gray, following.gray) < 20
        if in_focus in self._last_read:
            fresh &= cv2.absdiff(sample.gray, self._last_read[in_focus]) > contrast * 2 // 3
        if in_focus:
            inside = np.zeros_like(fresh)
            for box in self._focus:
                patch(inside, box)[:] = True
            fresh &= inside
        self._read(fresh, sample, following, in_focus)

    def _read_what_popped_up(self, before: Sample, sample: Sample, following: Sample) -> None:
        """A word may be gone again by the next regular sample."""
        fresh = (cv2.absdiff(before.gray, sample.gray) > 60) & (cv2.absdiff(sample.gray, following.gray) < 10)
        if len(_dense_rows(fresh)):
            self._read(fresh & (sample.thinness > _STROKE_CONTRAST), sample, following, in_focus=False)

    def _read(self, fresh: np.ndarray, sample: Sample, following: Sample, in_focus: bool) -> None:
        for followed in self._followed:
            if held(followed.track.box, followed.origin, sample) > 0.8:
                patch(fresh, followed.track.box)[:] = False
        for top, bottom in _dense_rows(fresh):
            # Rows that were never read count as new, whatever they show.
            last_read = self._last_read.setdefault(in_focus, sample.gray ^ 128)
            last_read[top:bottom] = sample.gray[top:bottom]
            rows = Box.between(0, top, sample.size[0], bottom)
            if not in_focus:
                self._read_in(rows, 1, sample, following)
            elif parts := [part for box in self._focus if (part := box.overlap(rows)).area]:
                self._read_in(reduce(Box.union, parts), _FOCUS_ZOOM, sample, following)

    def _read_in(self, place: Box, zoom: float, sample: Sample, following: Sample) -> None:
        image = sample.frame.rgb(scaled_size(sample.size, zoom))
        place = place.scaled(zoom)
        for line in self._reader.lines(patch(image, place)):
            line = line.moved(place.x, place.y)
            box = line.scaled(1 / zoom).overlap(Box.between(0, 0, *sample.size))
            self._start(box, patch(image, line).copy(), sample, following)

    def _start(self, box: Box, pixels: np.ndarray, sample: Sample, following: Sample) -> None:
        is_known = any(
            box.overlap(followed.track.box).area > 0.8 * box.area
            and held(followed.track.box, followed.origin, following) >= _HELD
            for followed in self._followed
        )
        if is_known or box.area > sample.gray.size / 2 or held(box, sample, following) < _HELD:
            return
        picture = self._picture  # The edge of a bar is no plate's.
        plate = plate_under(patch(sample.gray, picture), box.moved(-picture.x, -picture.y))
        plate = plate and plate.moved(picture.x, picture.y)
        track = Track(
            box=box, extent=plate or box, is_solid=plate is not None, start=self._first, end=self._first
        )
        track.rendered = is_rendered(pixels)
        track.outlined = is_outlined(sample.gray, box)
        # Text that fades in was there for a while before it could be read.
        for earlier in reversed(self._recent):
            if earlier.index < sample.index and held(box, sample, earlier) < _GONE:
                track.start = earlier.index + 1
                _note_absence(track, sample, earlier)
                break
        self._found.append((track, pixels))
        self._followed.append(_Followed(track, sample, sample))

    def _follow(self, followed: _Followed, sample: Sample, is_regular: bool) -> bool:
        """Whether it is still there."""
        track, origin = followed.track, followed.origin
        likeness = held(track.box, origin, sample)
        if likeness < _HELD and held(track.box, followed.last_seen, sample) < 0.8:
            track.end = sample.index
            _note_absence(track, followed.last_seen, sample)
            _note_drift(track, origin, followed.last_seen)
            return False
        followed.last_seen = sample
        is_new = sample.index - origin.index < 10
        if (is_regular or is_new) and _note_drift(track, origin, sample) == 0 and likeness > 0.7:
            track.floats = track.floats or scene_moved(track.box, origin, sample)
        return True


def _dense_rows(fresh: np.ndarray) -> list[tuple[int, int]]:
    """The stretches of rows in which some place is as full of these pixels as a word would make it."""
    density = cv2.blur(fresh.view(np.uint8) * np.uint8(255), _GATE_WINDOW).max(axis=1)
    near = cv2.dilate(density[:, None], np.ones((2 * _ROW_MARGIN + 1, 1), np.uint8)).ravel()
    return runs(near >= 255 * _GATE_DENSITY)


def _note_drift(track: Track, origin: Sample, later: Sample) -> int:
    distance = 0 if held(track.box, origin, later) > 0.95 else max(offset(track.box, origin, later)[1:])
    track.drifts |= distance > 1
    return distance


def _note_absence(track: Track, present: Sample, absent: Sample) -> None:
    similarity, across, down = offset(track.box, present, absent)
    trace = held(track.box, present, absent)
    rolls_up = across <= 1 and down >= 0.6 * track.box.height  # As live captions do, by a whole line.
    if similarity > 0.65 and (across or down) and not rolls_up:
        track.slides = True
    elif trace < _GONE:
        # Whatever hides a sign covers its surroundings too, and nearly all of them if it leaves no trace.
        change = ring(cv2.absdiff(present.gray, absent.gray), track.box)
        if len(change) > 0 and np.percentile(change, 20 if trace < 0.1 else 45) < 8:
            track.pops = True
