"""The metrics that compare SigLIP's embedding of a whole video."""

from typing import Any

import numpy as np

from ....core.layouts import Entry
from ....core.records import Case
from ...frames.probes import Pair, Readings
from ..base import Score
from .sampled import QualityMetric, SampledMetric

# Each names a defect. Asked only for "a good photo", SigLIP prefers a warped frame to a sound one.
_DEFECTS = (
    ("a sharp, detailed photo", "a blurry, out of focus photo"),
    ("a clean high resolution image", "a pixelated image with compression artifacts"),
    ("a clean photo", "a noisy, grainy photo"),
    ("an undistorted photo", "a warped, distorted photo"),
)


class _Embedded(SampledMetric):
    uses = ("siglip",)

    def frames(self, readings: Readings, pair: Pair) -> np.ndarray:
        return self.tools.siglip.embed_images(self.frames_of(readings, pair))

    def video(self, readings: Readings, pair: Pair) -> np.ndarray:
        mean = self.frames(readings, pair).mean(axis=0)
        return mean / np.linalg.norm(mean)

    def match(self, pair: Pair, text: str) -> float:
        return _cosine(self.video(pair.edit, pair), self.tools.siglip.embed_texts([text])[0])


class TechnicalQuality(_Embedded, QualityMetric):
    name = "technical_quality"
    version = 3
    replaces = "vtss"
    reads_words = True
    method = "SigLIP's lean to descriptions of good pictures over bad ones, in place of VTSS"

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(self.tools.siglip.technical_quality(self.frames(pair.edit, pair), _DEFECTS))


class OverallSemanticConsistency(_Embedded):
    name = "overall_semantic_consistency"
    needs = "a `target_prompt`"
    dimension = "compliance"
    english_only = "SigLIP's text encoder"
    reads_words = True
    method = "SigLIP against the target prompt's first 64 tokens, in place of VideoCLIP-XL"

    def skips(self, entry: Entry) -> str | None:
        return None if entry.case.target_prompt else "the case has no target prompt"

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(self.match(pair, case.target_prompt or ""))


class PhraseSemanticConsistency(_Embedded):
    name = "phrase_semantic_consistency"
    dimension = "compliance"
    english_only = "SigLIP's text encoder"
    reads_words = True
    method = "SigLIP, in place of VideoCLIP-XL"

    def settings(self) -> dict[str, Any]:
        return super().settings() | {"phrase": self.tools.options.phrase}

    def score(self, case: Case, pair: Pair) -> Score:
        match = self.match(pair, phrase_of(case, self.tools.options.phrase))
        return Score(1 - match if only_removes(case) else match)


class SemanticFidelity(_Embedded):
    name = "semantic_fidelity"
    dimension = "fidelity"
    method = "SigLIP on source and edit, in place of VideoCLIP-XL"
    reads_source = True

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(_cosine(self.video(pair.source, pair), self.video(pair.edit, pair)))


def phrase_of(case: Case, field: str) -> str:
    """The text to match. A case with no target phrase falls back on its edit prompt, so none is left out."""
    return getattr(case, field) or case.edit_prompt


def only_removes(case: Case) -> bool:
    """Whether the case only removes things, so that its prompts name what should no longer be there."""
    return all(instruction.subcategory == "remove existing subject" for instruction in case.instructions)


def _cosine(first: np.ndarray, second: np.ndarray) -> float:
    return float(np.clip(first @ second, 0, 1))
