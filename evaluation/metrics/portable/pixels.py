"""The two metrics of steadiness, which look at every frame and need no network."""

from dataclasses import dataclass
from statistics import fmean

import cv2
import numpy as np

from ....core.media.frame import resize
from ....core.records import Case
from ...frames.probes import Meter, Pair, Picture, Probe, Stream
from ...results.profiles import OFFICIAL, PORTABLE
from ..base import Score
from ..shipped_base import ShippedMetric, StandIn

_FLOW_SIZE = (256, 256)
_MOST_REPEATS = 0.8
"""Beyond this share, what is left of a video is only an encoder's drift."""


class _Errors(Meter[float]):
    """Reads 1 when the pairs of images that it compared were all equal, and 0 for black against white."""

    def __init__(self, repeats: frozenset[int] = frozenset(), frames: int = 0) -> None:
        self._repeats = repeats
        self._is_frozen = len(repeats) > _MOST_REPEATS * frames
        self._errors: list[float] = []
        self._recent: list[np.ndarray] = []

    def wants(self, position: int) -> bool:
        return position not in self._repeats

    def compare(self, first: np.ndarray, second: np.ndarray) -> None:
        self._errors.append(cv2.norm(first, second, cv2.NORM_L1) / first.size)

    def reading(self) -> float:
        if self._is_frozen or (self._repeats and not self._errors):
            return 0
        return 1 - fmean(self._errors or [0]) / 255


@dataclass(frozen=True)
class Steadiness(Probe[float]):
    """Reads a video as if its repeated frames weren't there, since a repeat is no steadiness."""

    kind: type[_Errors]

    def meter(self, stream: Stream) -> Meter[float]:
        return self.kind(stream.repeats, stream.frames)


class FrameDifferences(_Errors):
    def feed(self, picture: Picture) -> None:
        self._recent = [*self._recent[-1:], picture.rgb()]
        if len(self._recent) == 2:
            self.compare(*self._recent)


class InterpolationErrors(_Errors):
    """Predicts each odd frame by moving its two neighbours halfway along the flow between them."""

    def __init__(self, repeats: frozenset[int] = frozenset(), frames: int = 0) -> None:
        super().__init__(repeats, frames)
        self._flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_FAST)
        self._grid = np.dstack(np.meshgrid(*map(np.arange, _FLOW_SIZE))).astype(np.float32)

    def feed(self, picture: Picture) -> None:
        self._recent.append(resize(picture.rgb(), _FLOW_SIZE))
        if len(self._recent) == 3:
            before, middle, after = self._recent
            self.compare(middle, self._between(before, after))
            self._recent = [after]

    def _between(self, before: np.ndarray, after: np.ndarray) -> np.ndarray:
        first, second = (cv2.cvtColor(image, cv2.COLOR_RGB2GRAY) for image in (before, after))
        half = self._flow.calc(first, second, None) / 2  # pyright: ignore[reportCallIssue, reportArgumentType]
        early, late = (
            cv2.remap(
                image, places[..., 0], places[..., 1], cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE
            )
            for image, places in ((before, self._grid - half), (after, self._grid + half))
        )
        return cv2.addWeighted(early, 0.5, late, 0.5, 0)


class TemporalFlickering(ShippedMetric):
    name = "temporal_flickering"
    dimension = "quality"
    profiles = (OFFICIAL.name,)

    def probes(self, case: Case) -> tuple[Steadiness]:
        return (Steadiness(FrameDifferences),)

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(pair.edit[Steadiness(FrameDifferences)])


class PortableTemporalFlickering(TemporalFlickering):
    """Only this profile tells the probe of repeats, so only its scores differ from those of version 1."""

    version = 2
    profiles = (PORTABLE.name,)
    method = "as published, without repeated frames"


class MotionSmoothness(StandIn):
    name = "motion_smoothness"
    version = 2
    dimension = "quality"
    method = "interpolation along optical flow at 256 × 256, in place of AMT-G"

    def probes(self, case: Case) -> tuple[Steadiness]:
        return (Steadiness(InterpolationErrors),)

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(pair.edit[Steadiness(InterpolationErrors)])
