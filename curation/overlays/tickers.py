"""Tickers: a row of text that runs sideways near the top or the bottom, while the picture doesn't."""

import cv2
import numpy as np

from ...core.models.vision.ocr import TextReader
from ...core.records import Box
from ..meters import correlation
from ..shots.transitions import runs
from .looks import plate_under
from .samples import Sample
from .tracks import Track

_FASTEST = 90  # Pixels from one sample to the next.
_MIN_STROKE_SHARE = 0.1
_EDGE_ZONE = 0.3


class TickerFinder:
    """Takes pairs of samples that are a moment apart, in order."""

    def __init__(self, reader: TextReader, start: int) -> None:
        self._reader = reader
        self._previous = start
        self._refused: list[Box] = []
        self._tracks: list[Track] = []

    def add(self, earlier: Sample, sample: Sample) -> None:
        for rows in _rows_of_strokes(sample):
            if not _runs_alone(rows, earlier, sample):
                continue
            known = next((track for track in self._tracks if _are_same_rows(track.box, rows)), None)
            if known:
                known.end = sample.index + 1
            elif sum(_are_same_rows(box, rows) for box in self._refused) < 3:
                self._read(rows, sample)
        self._previous = earlier.index

    def finish(self) -> list[Track]:
        return self._tracks

    def _read(self, rows: Box, sample: Sample) -> None:
        top = max(0, rows.y - 16)
        lines = [
            line.moved(0, top)
            for line in self._reader.lines(sample.frame.rgb(sample.size)[top : rows.bottom + 16])
        ]
        lines = [line for line in lines if _are_same_rows(line, rows)]
        if sum(line.width for line in lines) < 0.4 * rows.width:
            self._refused.append(rows)
            return
        box = Box.between(0, min(line.y for line in lines), rows.width, max(line.bottom for line in lines))
        extent = plate_under(sample.gray, box) or box
        self._tracks.append(
            Track(
                box=box,
                extent=extent,
                start=self._previous,
                end=sample.index + 1,
                scrolls=True,
                is_solid=True,
            )
        )


def _rows_of_strokes(sample: Sample) -> list[Box]:
    width, height = sample.size
    share = (sample.thinness > 60).mean(axis=1)
    found = []
    for top, bottom in runs(share > max(_MIN_STROKE_SHARE, float(np.median(share)))):
        is_outer = bottom < _EDGE_ZONE * height or top > (1 - _EDGE_ZONE) * height
        if is_outer and 5 <= bottom - top <= 40:
            found.append(Box.between(0, top, width, bottom))
    return found


def _runs_alone(rows: Box, earlier: Sample, later: Sample) -> bool:
    before, after = (sample.detail[rows.y : rows.bottom] for sample in (earlier, later))
    if rows.width < 3 * _FASTEST:
        return False
    scores = cv2.matchTemplate(after, before[:, _FASTEST:-_FASTEST], cv2.TM_CCORR_NORMED)[0]
    shift = int(np.nan_to_num(scores).argmax()) - _FASTEST
    if abs(shift) < 2 or scores[shift + _FASTEST] < 0.6:
        return False
    # A pan along a shop front or a hoarding takes the rows beside it along.
    beside = np.r_[
        max(0, rows.y - 60) : max(0, rows.y - 16), rows.bottom + 16 : min(len(later.gray), rows.bottom + 60)
    ]
    first, second = (np.diff(sample.detail[beside].clip(-4, 4)) for sample in (earlier, later))
    return correlation(np.roll(first, shift, axis=1), second) < 0.3


def _are_same_rows(box: Box, other: Box) -> bool:
    return min(box.bottom, other.bottom) - max(box.y, other.y) > 0.6 * min(box.height, other.height)
