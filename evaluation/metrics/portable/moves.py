"""Edits of the camera and of a subject's action, scored from the motion that is measured in both videos."""

import re
from dataclasses import dataclass

import cv2
import numpy as np

from ....core.vocabulary.instructions.intents import Intent
from ...frames.probes import Meter, Picture, Probe, Stream

Motion = dict[str, np.ndarray]
"""`camera` is the picture's whole shift to the right and down, in frame widths, and the log of its zoom.
`rest` is the flow that is left beside that: stretches of time × rows × columns × 2."""

_SIDE = 160
_GRID = 12
_STRETCHES = 8
_MOST_STEPS = 48
_FULL_MOVE = 0.15
_FAINT_ACTION = 0.02
_LARGEST_CELLS = 0.1

# How the picture moves, as shift right, shift down and zoom. It goes against the camera.
_DIRECTIONS = {
    r"(?:zoom|dolly|push)\w* in\b|closer|close-?up": (0, 0, 1),
    r"(?:zoom|dolly|pull)\w* (?:out|back)\b|away|wide shot": (0, 0, -1),
    r"\bup(?:wards?)?\b|\bris(?:e|ing)\b": (0, 1, 0),
    r"\bdown(?:wards?)?\b": (0, -1, 0),
    r"(?:pan|truck)\w*\b.*\bleft\b": (1, 0, 0),
    r"(?:pan|truck)\w*\b.*\bright\b": (-1, 0, 0),
}


@dataclass(frozen=True)
class MeasuredMotion(Probe[Motion]):
    cached = True

    def meter(self, stream: Stream) -> Meter[Motion]:
        return _MotionMeter(stream.frames)


class _MotionMeter(Meter[Motion]):
    def __init__(self, frames: int) -> None:
        self._frames = frames
        self._stride = -(-frames // _MOST_STEPS)
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._flow.setFinestScale(1)
        self._previous: np.ndarray | None = None
        self._camera = np.zeros(3)
        self._rest = np.zeros((_STRETCHES, _GRID, _GRID, 2))

    def wants(self, position: int) -> bool:
        return position % self._stride == 0

    def feed(self, picture: Picture) -> None:
        width, height = picture.fit.size
        gray = cv2.resize(picture.gray(_SIDE), (_SIDE, int(np.clip(_SIDE * height / width, 48, 3 * _SIDE))))
        if self._previous is not None:
            flow = self._flow.calc(self._previous, gray, None) / _SIDE  # pyright: ignore[reportCallIssue, reportArgumentType]
            camera, rest = _split(flow)
            self._camera += camera
            stretch = picture.position * _STRETCHES // self._frames
            self._rest[stretch] += cv2.resize(rest, (_GRID, _GRID), interpolation=cv2.INTER_AREA)
        self._previous = gray

    def reading(self) -> Motion:
        return {"camera": self._camera, "rest": self._rest}


def _split(flow: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The shift and zoom that most of the picture shares, and the flow without them."""
    rows, columns = np.indices(flow.shape[:2])
    points = (np.dstack([columns - columns.mean(), rows - rows.mean()]) / _SIDE).astype(np.float32)
    starts, ends = (places[2::4, 2::4].reshape(-1, 2) for places in (points, points + flow))
    fit, _ = cv2.estimateAffinePartial2D(starts, ends, ransacReprojThreshold=0.004)
    if fit is None:
        return np.zeros(3), flow
    zoom = np.log(max(np.hypot(fit[0, 0], fit[1, 0]), 1e-3))
    rest = points + flow - (points @ fit[:, :2].T + fit[:, 2])
    return np.array([fit[0, 2], fit[1, 2], zoom]), rest.astype(np.float32)


def camera_merit(intent: Intent, source: Motion, edit: Motion) -> tuple[float, str]:
    """From 0 to 1: how far the camera moves the asked way, beyond the source's own move. With its reason."""
    added = edit["camera"] - source["camera"]
    texts = filter(None, (intent.kind, intent.text))
    ways = (way for text in texts for words, way in _DIRECTIONS.items() if re.search(words, text, re.I))
    direction = None if intent.kind in ("arc shot", "tracking") else next(ways, None)
    if direction:
        amount = float(added @ direction)
        reason = f"the camera moves {amount:.2f} the asked way"
    else:  # An arc or a tracking shot may go either way.
        amount = float(np.hypot(*added[:2]))
        reason = f"the camera travels {amount:.2f} frame widths off the source's path"
    return float(np.clip(amount / _FULL_MOVE, 0, 1)), reason


def action_change(source: Motion, edit: Motion) -> float:
    """From 0 to 1: how unlike the source's the movement is, where either moves most."""
    ours, theirs, gap = (
        np.linalg.norm(flow, axis=-1).sum(axis=0).ravel()
        for flow in (edit["rest"], source["rest"], edit["rest"] - source["rest"])
    )
    busiest = np.argsort(ours + theirs)[-round(_LARGEST_CELLS * len(ours)) :]
    return float(min(1, gap[busiest].mean() / (np.maximum(ours, theirs)[busiest].mean() + _FAINT_ACTION)))
