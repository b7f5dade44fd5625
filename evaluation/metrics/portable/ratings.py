"""The two ratings from 1 to 5 that a judge gives."""

from abc import abstractmethod
from statistics import fmean
from typing import Literal

from pydantic import BaseModel

from ....core.layouts import Entry
from ....core.models.chat.requests import Image, Request
from ....core.records import Case
from ...frames.probes import Pair, Readings, Sampling
from ...judging.judge import beliefs_in_words, share_kept, side_by_side
from ..base import Score
from .sampled import SampledMetric
from .semantic import only_removes


class Rating(BaseModel):
    reasoning: str
    rating: Literal[1, 2, 3, 4, 5]


class _Rated(SampledMetric):
    """A capable judge gives the rating. For a small one it follows from closed questions on each video."""

    floor = 1
    ceiling = 5
    uses = ("judge",)
    reads_source = True

    @property
    def sampling(self) -> Sampling:
        return self.tools.judge.sampling

    def departures(self) -> list[str]:
        judge = self.tools.judge
        small = "That judge is small, so a rating compares its beliefs about each video alone."
        named = f"The ratings' judge is {judge.chat.settings.public_name}, asked in ivekit's own words."
        return [named] if judge.capable else [named, small]

    @abstractmethod
    def questions(self, case: Case) -> list[str]: ...

    @abstractmethod
    def merit(self, case: Case, before: float, after: float) -> float:
        """From 0 to 1, given the probability of Yes for the source and for the edit."""

    def score(self, case: Case, pair: Pair) -> Score:
        judge = self.tools.judge
        source, edit = self._images(pair.source), self._images(pair.edit)
        if judge.capable:
            parts = (*side_by_side(source, edit), judge.wording(self.name, instruction=case.edit_prompt))
            rated = judge.chat.ask(Request(parts, schema=Rating, max_tokens=400)).parsed(Rating)
            return Score(rated.rating, rated.reasoning)
        questions = self.questions(case)
        replies = judge.chat.ask_all(
            [judge.closed(video, question) for video in (source, edit) for question in questions]
        )
        beliefs = [reply.probability("Yes") for reply in replies]
        before, after = fmean(beliefs[: len(questions)]), fmean(beliefs[len(questions) :])
        detail = beliefs_in_words(" ".join(questions), before, after)
        return Score(1 + 4 * self.merit(case, before, after), detail)

    def _images(self, readings: Readings) -> list[Image]:
        return [Image(pixels) for pixels in readings[self.sampling]]

    def _closed(self, topic: str, text: str) -> str:
        return self.tools.judge.wording("closed", topic=topic, text=text)


class InstructionSatisfaction(_Rated):
    name = "instruction_satisfaction"
    dimension = "compliance"
    method = "the run's judge with ivekit's wording, in place of Qwen2.5-VL-72B with the authors'"

    def questions(self, case: Case) -> list[str]:
        if phrases := self._phrases(case):
            return [self._closed("shows", phrase.rstrip(".")) for phrase in phrases]
        if case.target_prompt:
            return [self._closed("describes", case.target_prompt)]
        return [self._closed("edited", case.edit_prompt)]

    def merit(self, case: Case, before: float, after: float) -> float:
        """The share of the judge's doubt that the edit took away, so an unchanged video earns nothing."""
        if only_removes(case) and self._phrases(case):
            return 1 - share_kept(before, after)
        return 1 - share_kept(1 - before, 1 - after)

    def _phrases(self, case: Case) -> list[str]:
        return [phrase for phrase in dict.fromkeys([case.target_phrase, case.target_span]) if phrase]


class ContentFidelity(_Rated):
    name = "content_fidelity"
    needs = "a `source_prompt`"
    dimension = "fidelity"
    method = InstructionSatisfaction.method

    def skips(self, entry: Entry) -> str | None:
        if entry.case.source_prompt or self.tools.judge.capable:
            return None
        return "a small judge needs a source prompt"

    def questions(self, case: Case) -> list[str]:
        return [self._closed("describes", case.source_prompt or "")]

    def merit(self, case: Case, before: float, after: float) -> float:
        return share_kept(before, after)
