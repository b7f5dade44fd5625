"""The two ratings from 1 to 5. A capable judge gives them, and without one they are measured."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from math import sqrt
from statistics import fmean
from typing import Any, Literal

import cv2
import numpy as np
from pydantic import BaseModel

from ....core.models.chat.requests import Image, Request
from ....core.models.vision.dino import Dino
from ....core.records import Case
from ....core.vocabulary.instructions.intents import Intent, intents_of
from ...frames.findings import Findings
from ...frames.probes import Pair, Probe, Sampling
from ...frames.sharpness import softened_like
from ...judging.judge import side_by_side
from ..base import Score
from ..tools import ToolName, Tools
from . import following, keeping, moves
from .sampled import SampledMetric

# The share of the picture that an edit without a mask is expected to leave alone.
_KEPT_BY_AN_EDIT = 0.8
_KEPT_BY_EACH_FURTHER_EDIT = 0.85
_KEPT_BY_A_NEW_BACKGROUND = 0.3
# From what two unrelated videos have, to what the least faithful real edits of one do.
_UNRELATED, _RELATED = 0.3, 0.45
_CHANCE_LIKENESS = 0.2
_CHANCE_STRUCTURE = 0.5


class Rating(BaseModel):
    reasoning: str
    rating: Literal[1, 2, 3, 4, 5]


@dataclass
class _Frames:
    """The same moments of both videos, and their patches."""

    source: Sequence[np.ndarray]
    edit: Sequence[np.ndarray]
    dino: Dino

    @cached_property
    def patches(self) -> tuple[np.ndarray, np.ndarray]:
        return self.dino.embed_patches(self.source), self.dino.embed_patches(self.edit)


class _Rated(SampledMetric):
    version = 2
    floor = 1
    ceiling = 5
    uses = ("judge",)
    reads_source = True
    networks: tuple[ToolName, ...]
    measured_by: str

    def __init__(self, tools: Tools) -> None:
        super().__init__(tools)
        self._asks_the_judge = tools.has_capable_judge

    @property
    def judged(self) -> bool:
        return self._asks_the_judge

    @property
    def sampling(self) -> Sampling:
        return self.tools.judge.sampling if self.judged else super().sampling

    @property
    def method(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        means = "the run's judge with ivekit's wording" if self.judged else self.measured_by
        return f"{means}, in place of Qwen2.5-VL-72B with the authors' prompt"

    def models(self) -> dict[str, dict[str, Any]]:
        return (
            super().models() if self.judged else {name: self.tools.identity(name) for name in self.networks}
        )

    def departures(self) -> list[str]:
        if not self.judged:
            return ["No judge gives the ratings: they are measured with small networks."]
        name = self.tools.judge.chat.settings.public_name
        return [f"The ratings' judge is {name}, asked in ivekit's own words."]

    @abstractmethod
    def merit(self, case: Case, pair: Pair, frames: _Frames) -> tuple[float, str]:
        """From 0 to 1, with its reason."""

    def score(self, case: Case, pair: Pair) -> Score:
        source, edit = (self.frames_of(readings, pair) for readings in (pair.source, pair.edit))
        if self.judged:
            judge = self.tools.judge
            videos = side_by_side([*map(Image, source)], [*map(Image, edit)])
            parts = (*videos, judge.wording(self.name, instruction=case.edit_prompt))
            rated = judge.chat.ask(Request(parts, schema=Rating, max_tokens=400)).parsed(Rating)
            return Score(rated.rating, rated.reasoning)
        count = min(len(source), len(edit))
        merit, reason = self.merit(case, pair, _Frames(source[:count], edit[:count], self.tools.dino))
        return Score(1 + 4 * float(np.clip(merit, 0, 1)), reason)


class InstructionSatisfaction(_Rated):
    name = "instruction_satisfaction"
    version = 3
    dimension = "compliance"
    networks = ("dino", "siglip")
    measured_by = "the move towards the instruction in SigLIP's space, or measured motion"
    reads_words = True

    @property
    def english_only(self) -> str:  # pyright: ignore[reportIncompatibleVariableOverride]
        return "" if self.judged else "SigLIP's text encoder"

    def probes(self, case: Case) -> tuple[Probe[Any], ...]:
        is_about_motion = any(intent.scope in ("camera", "action") for intent in intents_of(case))
        return (
            (self.sampling, moves.MeasuredMotion())
            if is_about_motion and not self.judged
            else (self.sampling,)
        )

    def adjusted(self, score: Score, findings: Findings) -> Score:
        if findings.did_nothing:
            return Score(self.floor, findings.did_nothing)
        if findings.size >= 1:
            return score
        # In so few pixels one thing passes for another.
        value = self.floor + (score.value - self.floor) * findings.size
        return Score(value, f"{score.detail}; of that, {findings.size:.0%} counts for so tiny an edit")

    def merit(self, case: Case, pair: Pair, frames: _Frames) -> tuple[float, str]:
        intents = intents_of(case)
        # The phrase is that of the whole case.
        phrase = case.target_phrase if len(intents) == 1 else None
        merits, reasons = zip(
            *(self._merit_of(intent, phrase, pair, frames) for intent in intents), strict=True
        )
        # Any video of a cat would pass for "add a cat".
        related = keeping.best_share(keeping.likeness_anywhere(*frames.patches), 0.5)
        share = float(np.clip((related - _UNRELATED) / (_RELATED - _UNRELATED), 0, 1))
        if share < 1:
            reasons = (*reasons, "little of the source can be recognised")
        return share * fmean(merits), "; ".join(reasons)

    def _merit_of(self, intent: Intent, phrase: str | None, pair: Pair, frames: _Frames) -> tuple[float, str]:
        motion = moves.MeasuredMotion()
        if intent.scope == "camera":
            return moves.camera_merit(intent, pair.source[motion], pair.edit[motion])
        siglip = self.tools.siglip
        likeness = keeping.likeness_in_place(*frames.patches)
        # Blur hides whatever was to go, and must not pass for removing it.
        source = softened_like(frames.source, frames.edit) if pair.findings.is_soft else frames.source
        change = following.picture_change(siglip, source, frames.edit, likeness)
        distance = following.progress(siglip, change, intent, phrase or intent.text)
        goal = (
            f'away from "{intent.before}"'
            if intent.scope == "removal"
            else f'towards "{intent.after or phrase or intent.text}"'
        )
        merit = following.merit_of(distance)
        reason = f"the picture moves {distance:.3f} {goal}"
        if intent.scope != "action":
            return merit, reason
        changed = moves.action_change(pair.source[motion], pair.edit[motion])
        return changed * (1 + merit) / 2, f"{changed:.0%} of the movement is new, and {reason}"


class ContentFidelity(_Rated):
    name = "content_fidelity"
    dimension = "fidelity"
    networks = ("dino",)
    measured_by = "the likeness of DINOv2's patches outside the edit"

    @property
    def takes_masks(self) -> bool:
        return not self.judged

    def merit(self, case: Case, pair: Pair, frames: _Frames) -> tuple[float, str]:
        intents = intents_of(case)
        scopes = {intent.scope for intent in intents}
        source, edit = frames.patches
        in_place = keeping.likeness_in_place(source, edit)
        if scopes & {"camera", "angle"}:
            kept = keeping.best_share(keeping.likeness_anywhere(source, edit), _KEPT_BY_AN_EDIT)
            return _beyond(
                kept, _CHANCE_LIKENESS
            ), f"its patches have a likeness of {kept:.2f} to any of the source's"
        if "look" in scopes:
            kept = float(keeping.likeness_of_structure(source, edit).mean())
            merit = fmean([_beyond(kept, _CHANCE_STRUCTURE), _beyond(float(in_place.mean()), 0)])
            # A good restyling changes every patch, and so lies lower than a good local edit.
            return sqrt(max(0, merit)), f"its structure has a likeness of {kept:.2f} to the source's"
        likeness = in_place * keeping.likeness_of_colour(frames.source, frames.edit, source.shape[1])
        if (outside := self._outside_the_masks(pair, likeness.shape)) is not None:
            kept, where = float(likeness[outside].mean()), "outside the masks"
        else:
            share = _KEPT_BY_A_NEW_BACKGROUND if "background" in scopes else _KEPT_BY_AN_EDIT
            share *= _KEPT_BY_EACH_FURTHER_EDIT ** (len(intents) - 1)
            kept, where = keeping.best_share(likeness, share), f"in the best-kept {share:.0%} of the picture"
        return _beyond(kept, _CHANCE_LIKENESS), f"the likeness to the source is {kept:.2f} {where}"

    def _outside_the_masks(self, pair: Pair, shape: tuple[int, ...]) -> np.ndarray | None:
        """The patches that no mask touches, if every instruction has one and they leave any."""
        if not pair.masks or None in pair.masks:
            return None
        marked = np.zeros(shape, bool)
        for readings in filter(None, pair.masks):
            for moment, frame in enumerate(readings[self.sampling][: len(marked)]):
                marked[moment] |= (
                    cv2.resize(frame.max(axis=2), shape[:0:-1], interpolation=cv2.INTER_AREA) > 12
                )
        return None if marked.all() else ~marked


def _beyond(likeness: float, chance: float) -> float:
    return (likeness - chance) / (1 - chance)
