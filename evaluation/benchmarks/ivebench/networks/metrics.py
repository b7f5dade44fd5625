"""The nine official metrics that come from a network rather than from the judge."""

from statistics import fmean
from typing import Any

import numpy as np

from .....core.layouts import Entry
from .....core.records import Case
from ....frames.probes import Pair, Readings
from ....metrics import Score
from ....metrics.portable.consistency import consistency
from ....metrics.portable.quantity import count_score
from ....metrics.portable.semantic import only_removes, phrase_of
from ....metrics.portable.tracks import Tracks, track_similarity
from .. import downloads
from .base import OfficialMetric
from .counting import Counts, published_quantity
from .embeddings import ClipEmbeddings, DinoEmbeddings
from .interpolation import InterpolationError
from .suitability import SEED, Suitability
from .tracking import CoTrackerTracks
from .videoclip import VideoEmbedding, embed_text


class OfficialSubjectConsistency(OfficialMetric):
    name = "subject_consistency"
    dimension = "quality"

    def probes(self, case: Case) -> tuple[DinoEmbeddings]:
        return (DinoEmbeddings(self.weights(downloads.DINO)),)

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(consistency(pair.edit[self.probes(case)[0]]["vectors"]))


class OfficialBackgroundConsistency(OfficialMetric):
    name = "background_consistency"
    dimension = "quality"

    def probes(self, case: Case) -> tuple[ClipEmbeddings]:
        return (ClipEmbeddings(self.weights(downloads.CLIP)),)

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(consistency(pair.edit[self.probes(case)[0]]["vectors"]))


class OfficialMotionSmoothness(OfficialMetric):
    name = "motion_smoothness"
    dimension = "quality"

    def probes(self, case: Case) -> tuple[InterpolationError]:
        return (InterpolationError(self.code(downloads.AMT_CODE), self.weights(downloads.AMT)),)

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(1 - pair.edit[self.probes(case)[0]] / 255)


class OfficialVtss(OfficialMetric):
    name = "vtss"
    dimension = "quality"
    floor = -0.05
    ceiling = 0.1

    def settings(self) -> dict[str, Any]:
        return {"seed": SEED}

    def probes(self, case: Case) -> tuple[Suitability]:
        return (Suitability(self.weights(downloads.VTSS)),)

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(pair.edit[self.probes(case)[0]])


class _VideoClipMetric(OfficialMetric):
    def probes(self, case: Case) -> tuple[VideoEmbedding]:
        return (VideoEmbedding(self.weights(downloads.VIDEOCLIP)),)

    def video(self, case: Case, readings: Readings) -> np.ndarray:
        return readings[self.probes(case)[0]]["vector"]

    def match(self, case: Case, readings: Readings, text: str) -> float:
        clip = self.code(downloads.CLIP_VOCABULARY)
        words = embed_text(self.weights(downloads.VIDEOCLIP), clip.folder / clip.files[0], text)
        return float(self.video(case, readings) @ words)


class OfficialOverallSemanticConsistency(_VideoClipMetric):
    name = "overall_semantic_consistency"
    reads_words = True
    needs = "a `target_prompt`"
    dimension = "compliance"
    english_only = "VideoCLIP-XL's text encoder"

    def skips(self, entry: Entry) -> str | None:
        return None if entry.case.target_prompt else "the case has no target prompt"

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(self.match(case, pair.edit, case.target_prompt or ""))


class OfficialPhraseSemanticConsistency(_VideoClipMetric):
    name = "phrase_semantic_consistency"
    reads_words = True
    dimension = "compliance"
    english_only = "VideoCLIP-XL's text encoder"

    def settings(self) -> dict[str, Any]:
        return {"phrase": self.tools.options.phrase}

    def score(self, case: Case, pair: Pair) -> Score:
        match = self.match(case, pair.edit, phrase_of(case, self.tools.options.phrase))
        return Score(1 - match if only_removes(case) else match)


class OfficialSemanticFidelity(_VideoClipMetric):
    name = "semantic_fidelity"
    dimension = "fidelity"
    reads_source = True

    def score(self, case: Case, pair: Pair) -> Score:
        return Score(float(self.video(case, pair.source) @ self.video(case, pair.edit)))


class OfficialQuantityAccuracy(OfficialMetric):
    name = "quantity_accuracy"
    needs = "the `category` quantity_modification, where they ask for a number of things"
    dimension = "compliance"
    english_only = "the published rule that feeds Grounding DINO"

    def probes(self, case: Case) -> tuple[Counts, ...]:
        asked = published_quantity(case.edit_prompt)
        return (Counts(self.weights(downloads.GROUNDING_DINO), asked[0]),) if asked else ()

    def score(self, case: Case, pair: Pair) -> Score:
        if not (asked := published_quantity(case.edit_prompt)):
            return Score(0.0, "the published rule finds no thing and number in this prompt")
        return count_score([(*asked, fmean(pair.edit[self.probes(case)[0]]))])


class OfficialMotionFidelity(OfficialMetric):
    name = "motion_fidelity"
    dimension = "fidelity"
    reads_source = True

    def probes(self, case: Case) -> tuple[CoTrackerTracks]:
        return (CoTrackerTracks(self.weights(downloads.COTRACKER), self.code(downloads.COTRACKER_CODE)),)

    def score(self, case: Case, pair: Pair) -> Score:
        [probe] = self.probes(case)
        return Score(track_similarity(Tracks(**pair.source[probe]), Tracks(**pair.edit[probe])))
