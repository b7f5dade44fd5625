"""Whether the subject and the setting stay the same through the edit."""

import numpy as np

from ....core.records import Case
from ...frames.probes import Pair
from ..base import Score
from .sampled import QualityMetric


def consistency(embeddings: np.ndarray) -> float:
    """The mean similarity of each frame to the one before it and to the first."""
    if len(embeddings) < 2:
        return 1.0
    to_previous = (embeddings[1:] * embeddings[:-1]).sum(axis=1)
    return float(np.clip([to_previous, embeddings[1:] @ embeddings[0]], 0, 1).mean())


class SubjectConsistency(QualityMetric):
    name = "subject_consistency"
    method = "DINOv2-small on sampled frames, in place of DINO ViT-S/16 on all"
    uses = ("dino",)

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(consistency(self.tools.dino.embed_images(pair.edit[self.sampling])))


class BackgroundConsistency(QualityMetric):
    name = "background_consistency"
    method = "SigLIP on sampled frames, in place of CLIP on all"
    uses = ("siglip",)

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(consistency(self.tools.siglip.embed_images(pair.edit[self.sampling])))
