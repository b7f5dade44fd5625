"""Whether things move in the edit as they do in the source."""

from dataclasses import dataclass

import cv2
import numpy as np

from ...core.records import Case
from ..viewing import Meter, Pair, Picture
from .base import Metric, Score

_GRID = 10
_TRACKING_SIDE = 384
_WINDOW = (21, 21)
_MAX_ROUND_TRIP_PIXELS = 3
_MIN_LENGTH = 5
_MIN_SIMILARITY = 0.3
_POSITION_WEIGHT, _VELOCITY_WEIGHT = 0.7, 0.3


@dataclass(frozen=True)
class Tracks:
    """`points` is frames × tracks × (x, y), and `visible` is frames × tracks."""

    points: np.ndarray
    visible: np.ndarray


class GridTracker(Meter):
    """Follows a grid from the first frame with Lucas–Kanade. A point that is lost stays lost."""

    def __init__(self) -> None:
        self._previous: np.ndarray | None = None
        self._points: list[np.ndarray] = []
        self._visible: list[np.ndarray] = []

    def feed(self, picture: Picture) -> None:
        gray = picture.gray(_TRACKING_SIDE)
        size = np.array(gray.shape[::-1])
        if self._previous is None:
            steps = (np.arange(_GRID) + 0.5) / _GRID
            points = (np.dstack(np.meshgrid(steps, steps)).reshape(-1, 2) * size).astype(np.float32)
            visible = np.ones(len(points), bool)
        else:
            points, visible = self._points[-1].copy(), self._visible[-1].copy()
            if visible.any():
                moved = _follow(self._previous, gray, points[visible])
                strayed = np.linalg.norm(_follow(gray, self._previous, moved) - points[visible], axis=1)
                points[visible] = moved
                visible[visible] = (strayed < _MAX_ROUND_TRIP_PIXELS) & ((moved >= 0) & (moved < size)).all(1)
        self._previous = gray
        self._points.append(points)
        self._visible.append(visible)

    def reading(self) -> Tracks:
        return Tracks(np.array(self._points), np.array(self._visible))


def _follow(before: np.ndarray, after: np.ndarray, points: np.ndarray) -> np.ndarray:
    """A point on a blank area stays where it is."""
    return cv2.calcOpticalFlowPyrLK(before, after, points, points.copy(), winSize=_WINDOW)[0]


def track_similarity(source: Tracks, edit: Tracks) -> float:
    """IVEBench's score: the mean similarity of the tracks that an optimal matching pairs well."""
    from scipy.optimize import linear_sum_assignment  # Slow to import, and a cached run needn't.

    length = min(len(source.points), len(edit.points))
    if length < _MIN_LENGTH:
        return 0.0
    originals, edited = _resampled(source, length), _resampled(edit, length)
    if not len(originals) or not len(edited):
        return 0.0
    similarities = np.array([_similarities(track, edited) for track in originals])
    matches = similarities[linear_sum_assignment(similarities, maximize=True)]
    good = matches[matches > _MIN_SIMILARITY]
    return float(good.mean()) if good.size else 0.0


def _resampled(tracks: Tracks, length: int) -> np.ndarray:
    """Tracks × `length` positions, as complex numbers, through each track's visible points."""
    positions = tracks.points.astype(float) @ np.array([1, 1j])
    seen = [track[visible] for track, visible in zip(positions.T, tracks.visible.T, strict=True)]
    times = np.linspace(0, 1, length)
    return np.array(
        [np.interp(times, np.linspace(0, 1, len(track)), track) for track in seen if len(track) > 1]
    )


def _similarities(track: np.ndarray, others: np.ndarray) -> np.ndarray:
    scale = (_extent(track) + _extent(others))[:, None] / 2
    scale[scale < 1e-6] = 1
    apart = others - track
    drift = np.abs(np.diff(apart))
    drift = np.hstack([drift[:, :1], drift])
    return (_POSITION_WEIGHT / (1 + np.abs(apart) / scale) + _VELOCITY_WEIGHT / (1 + drift / scale)).mean(1)


def _extent(tracks: np.ndarray) -> np.ndarray:
    return np.hypot(np.ptp(np.real(tracks), axis=-1), np.ptp(np.imag(tracks), axis=-1))


class MotionFidelity(Metric):
    name = "motion_fidelity"
    method = "the published matching on Lucas–Kanade tracks, in place of CoTracker3's"
    meter = GridTracker
    reads_source = True

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(track_similarity(pair.source.readings[GridTracker], pair.edit.readings[GridTracker]))
