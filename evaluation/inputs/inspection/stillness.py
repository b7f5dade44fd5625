"""Finding the frames at which an edit stands still while its source moves."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np

from ....core.media.frame import resize
from ...frames.probes import Meter, Picture, Probe, Stream

_THUMBNAIL = (96, 96)
_ENCODER_DRIFT = 6  # An encoder goes on refining a frozen picture by a few levels.
_SHARE_OF_THE_SOURCES_STEP = 0.25
_CLEAR_CHANGE = 24


@dataclass(frozen=True)
class Movement:
    """For each frame, the mean `step` from the one before, and whether the picture has `changed` by then."""

    step: np.ndarray
    changed: np.ndarray
    moving_share: float


@dataclass(frozen=True)
class Movements(Probe[Movement]):
    """Watches the middle of the picture, in the shape `aspect`, since an edit may have cropped the rest."""

    aspect: float

    def meter(self, stream: Stream) -> Meter[Movement]:
        width, height = stream.size
        ratio = self.aspect * height / width
        return _MovementMeter(min(1, ratio), min(1, 1 / ratio))


class _MovementMeter(Meter[Movement]):
    reads_rgb = False

    def __init__(self, width_share: float, height_share: float) -> None:
        self._shares = height_share, width_share
        self._steps: list[float] = []
        self._changed: list[bool] = []

    def feed(self, picture: Picture) -> None:
        luma = picture.frame.planes()[0]
        top, left = (
            int(side * (1 - share) / 2) for side, share in zip(luma.shape, self._shares, strict=True)
        )
        middle = luma[top : luma.shape[0] - top, left : luma.shape[1] - left]
        small = picture.frame.to_gray(resize(middle, _THUMBNAIL)).copy()
        if not self._steps:
            self._previous = self._held = self._darkest = self._brightest = small
        self._steps.append(cv2.norm(small, self._previous, cv2.NORM_L1) / small.size)
        # Against the picture when it last changed, so that even slow movement adds up.
        self._changed.append(cv2.norm(small, self._held, cv2.NORM_INF) > _ENCODER_DRIFT)
        if self._changed[-1]:
            self._held = small
        self._previous = small
        self._darkest = np.minimum(self._darkest, small)
        self._brightest = np.maximum(self._brightest, small)

    def reading(self) -> Movement:
        moving = self._brightest - self._darkest > _CLEAR_CHANGE
        return Movement(np.array(self._steps), np.array(self._changed), float(moving.mean()))


def find_repeats(edit: Movement, source: Movement, matched: Sequence[int]) -> list[int]:
    """`matched` has the source's frame for each of the edit's. The source is taken to go on moving."""
    if len(source.step) < 2:
        return []

    def span(first: int, last: int) -> slice:
        """The source's steps that lead to the edit's frames from `first` to `last`, and at least one."""
        if last >= len(matched):
            return slice(1, None)
        start = min(matched[first - 1] + 1, len(source.step) - 1)
        return slice(start, max(start, matched[last]) + 1)

    repeats = []
    for has_changed, run in groupby(range(1, len(edit.step)), lambda position: edit.changed[position]):
        positions = list(run)
        if has_changed or not source.changed[span(positions[0], positions[-1])].any():
            continue
        repeats += [
            position
            for position in positions
            if edit.step[position] < _SHARE_OF_THE_SOURCES_STEP * source.step[span(position, position)].mean()
        ]
    return repeats
