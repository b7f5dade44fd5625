"""What a study shows, and in which order each rater sees it."""

from dataclasses import dataclass
from itertools import combinations
from operator import itemgetter
from typing import Literal

from pydantic import Field

from ...core.cache import fingerprint
from ...core.records import Record

FORMAT_VERSION = 1
QUESTIONS = {
    "compliance": "Which follows the instruction better?",
    "quality": "Which is the better video: sharp, steady and free of glitches?",
    "fidelity": "Which better keeps what the instruction doesn't ask to change?",
}
Choice = Literal["left", "right", "tie"]


class Candidate(Record):
    """One editor's edit. `video` is a random name in `media/`, and `sha256` is the original's.

    An edit that shows only a part of the source has that part as its own `source`, which `covers` so much of
    the whole one's length. One that goes on after the source's end is cut to `frames`.
    """

    video: str
    source: str | None = None
    covers: float = 1
    frames: int | None = None
    sha256: str | None = None
    scores: dict[str, float] = {}


class StudyCase(Record):
    id: str
    instructions: list[str]
    source: str
    edits: dict[str, Candidate] = Field(min_length=2)
    full_size: bool = True
    true_source: bool = True

    @property
    def videos(self) -> set[str]:
        return {name for edit in self.edits.values() for name in (edit.video, edit.source or self.source)}


@dataclass(frozen=True)
class Trial:
    case: StudyCase
    left: str
    right: str


class Plan(Record):
    """What a study shows, as `study.json` stores it.

    `caveats` are about the metrics, and `left_out` counts cases that some run lacks.
    """

    format_version: int = FORMAT_VERSION
    dataset: str
    editors: list[str]
    dimensions: list[Literal["compliance", "quality", "fidelity"]] = Field(min_length=1)
    seed: int
    cases_asked: int
    cases: list[StudyCase] = Field(min_length=1)
    left_out: int = 0
    caveats: list[str] = []

    @property
    def pairs(self) -> int:
        return sum(len(case.edits) * (len(case.edits) - 1) // 2 for case in self.cases)

    def trials(self, rater: str) -> list[Trial]:
        """Every pair, in an order and on sides that are random but the same whenever this rater returns."""
        drawn = []
        for case in self.cases:
            for pair in combinations(sorted(case.edits), 2):
                digest = fingerprint(self.seed, rater_key(rater), case.id, case.source, pair)
                left, right = pair if int(digest, 16) % 2 else pair[::-1]
                drawn.append((digest, Trial(case, left, right)))
        return [trial for _, trial in sorted(drawn, key=itemgetter(0))]


class RaterVote(Record):
    """A row of `votes.jsonl`. A rater's later vote on the same pair and dimension replaces the earlier."""

    time: str
    rater: str
    case_id: str
    dimension: str
    left: str
    right: str
    choice: Choice

    @property
    def pair(self) -> frozenset[str]:
        return frozenset((self.left, self.right))

    @property
    def winner(self) -> str | None:
        return {"left": self.left, "right": self.right}.get(self.choice)


def rater_key(name: str) -> str:
    """What tells raters apart: someone who comes back as `ana ` is still Ana."""
    return " ".join(name.split()).casefold()
