"""Whether the edit holds as many of a thing as were asked for."""

import re
from statistics import fmean
from threading import Lock

import numpy as np

from ....core.layouts import Entry
from ....core.models.chat.requests import Image
from ....core.records import Case, Instruction
from ....core.vocabulary.things import THINGS, spellings, thing_named
from ...frames.probes import Pair, Sampling
from ...results.labels import labels_of
from ..base import Score
from .sampled import SampledMetric

_FRAMES = Sampling(count=5, longest_side=640)
_TOLERANCE = 0.5
_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_NUMBERS = {word: number for number, word in enumerate(_WORDS.split())}
_NUMBER = rf"(?:just |only |exactly )?(?P<count>\d{{1,2}}|{'|'.join(_NUMBERS)})\b"
_WORDINGS = (
    rf"\b(?:number|count|quantity|amount) of (?P<thing>.+?) (?:from \w+ )?to {_NUMBER}",
    rf"\b(?:add|remove|increase|decrease|reduce) (?P<thing>.+?) (?:from \w+ )?"
    rf"(?:to|until there (?:is|are)) {_NUMBER}",
)
_TRAILING_PHRASE = r" (?:in|on|at|of|by|near|behind|under|around|beside|with|that|who|which)\b.*"

# Cases are judged in threads, and the detector should load once.
_DETECTING = Lock()


def asked_quantity(instruction: Instruction) -> tuple[str, int] | None:
    """What to count and how many there should be, from the instruction's fields or else its words."""
    if instruction.target and instruction.count is not None:
        return instruction.target, instruction.count
    for wording in _WORDINGS:
        if found := re.search(wording, instruction.text.casefold()):
            thing = re.sub(r"^(?:the|more|some) ", "", re.sub(_TRAILING_PHRASE, "", found["thing"]))
            return thing, int(_NUMBERS.get(found["count"], found["count"]))
    return None


class QuantityAccuracy(SampledMetric):
    name = "quantity_accuracy"
    needs = "the `category` quantity_modification, where they ask for a number of things"
    dimension = "compliance"
    method = "DETR's count, or the judge's for things that DETR doesn't know, in place of Grounding DINO's"
    uses = ("detector", "judge")

    @property
    def sampling(self) -> Sampling:
        return _FRAMES

    def skips(self, entry: Entry) -> str | None:
        return None if _quantities(entry.case) else "the instruction gives no number"

    def score(self, case: Case, pair: Pair) -> Score:
        frames = pair.edit[_FRAMES]
        counts = [(thing, asked, self._count(thing, asked, frames)) for thing, asked in _quantities(case)]
        return count_score(counts)

    def _count(self, thing: str, asked: int, frames: list[np.ndarray]) -> float:
        detector = self.tools.detector
        judge = self.tools.judge
        if label := detector_label(thing, detector.labels):
            with _DETECTING:
                return fmean(
                    sum(found.label == label for found in detector.detect(frame)) for frame in frames
                )
        question = judge.wording("closed", topic="count", text=thing)
        choices = tuple(str(number) for number in range(max(10, asked + 4)))
        return int(judge.chat.ask(judge.closed([Image(frames[len(frames) // 2])], question, choices)).text)


def count_score(counts: list[tuple[str, int, float]]) -> Score:
    """The share of counts that are right, from each thing with the number asked for and the number found."""
    return Score(
        fmean(abs(found - asked) <= _TOLERANCE for _, asked, found in counts),
        "; ".join(f"{thing}: {found:g} counted, {asked} asked for" for thing, asked, found in counts),
    )


def detector_label(thing: str, labels: list[str]) -> str | None:
    """The label under which the detector finds a noun phrase, going by its last words."""

    def kind(name: str) -> str:
        known = thing_named(name)
        return known.detector_label if known else name

    by_kind = {kind(label): label for label in labels}
    forms = [(form, name) for name in (*labels, *THINGS) for form in spellings(name)]
    endings = [(len(form), name) for form, name in forms if f" {thing.casefold()}".endswith(f" {form}")]
    return by_kind.get(kind(max(endings)[1])) if endings else None


def _quantities(case: Case) -> list[tuple[str, int]]:
    counted = (
        instruction for instruction in case.instructions if "quantity_modification" in labels_of(instruction)
    )
    return [quantity for instruction in counted if (quantity := asked_quantity(instruction))]
