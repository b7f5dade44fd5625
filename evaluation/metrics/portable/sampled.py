"""The portable metrics that show a network a few frames."""

from dataclasses import asdict
from typing import Any

import numpy as np

from ....core.records import Case
from ...frames.findings import Findings, without_writing
from ...frames.probes import Pair, Probe, Readings, Sampling
from ..base import Score
from ..shipped_base import StandIn


class SampledMetric(StandIn):
    @property
    def sampling(self) -> Sampling:
        return Sampling(count=6, longest_side=448)

    def settings(self) -> dict[str, Any]:
        return {"sampling": asdict(self.sampling)}

    def probes(self, case: Case) -> tuple[Probe[Any], ...]:
        return (self.sampling,)

    def frames_of(self, readings: Readings, pair: Pair) -> list[np.ndarray]:
        """Where the edit has text that must not count, a reader of words sees neither video there."""
        writing = pair.findings.writing if self.reads_words else ()
        return [without_writing(frame, writing) for frame in readings[self.sampling]]


class QualityMetric(SampledMetric):
    """One that an edit could flatter by delivering less: fewer frames, less motion or less detail."""

    version = 2
    dimension = "quality"

    def adjusted(self, score: Score, findings: Findings) -> Score:
        if findings.intact >= 1:
            return score
        detail = f"{score.value:.3f}, but the marks leave only {findings.intact:.0%} of the edit intact"
        return Score(score.value * findings.intact, detail)
