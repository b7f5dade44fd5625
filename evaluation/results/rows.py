"""The rows of a run, exactly as they are stored."""

from typing import Literal, Self

from pydantic import Field, FiniteFloat, model_validator

from ...core.models.chat.requests import RequestFailed
from ...core.records import Box, Record

Status = Literal["scored", "not_applicable", "missing", "invalid", "failed"]


class ScoreRow(Record):
    """One metric of one case, or one checklist question: a row of `scores.jsonl`. `marks` are its edit's."""

    case_id: str
    split: str
    metric: str
    status: Status
    value: FiniteFloat | None = None
    detail: str | None = None
    group: int | None = None
    question_id: str | None = None
    marks: list[str] = Field(default=[], exclude_if=lambda marks: not marks)

    @model_validator(mode="after")
    def _has_a_value_if_scored(self) -> Self:
        if (self.status == "scored") != (self.value is not None):
            raise ValueError("a row has a value when its status is 'scored', and only then")
        return self


class AnswerRow(Record):
    """What a judge said to one question: a row of `answers.jsonl`."""

    case_id: str
    group: int
    question_id: str
    judge: str
    repeat: int = 0
    answer: str | float
    reasoning: str


class Shape(Record):
    width: int
    height: int
    frames: int
    fps: float


class Aligned(Record):
    """How a source was aligned to its edit.

    On each axis where it matters, `confidence` says from 0 to 1 how clearly the pixels favour one way.
    `unsure` lists the axes that they left open, and `contradicted` has their way where a flag named another.
    """

    size: str = "crop"
    time: str = "sample"
    confidence: dict[str, float] = {}
    unsure: list[str] = []
    contradicted: dict[str, str] = {}


class EditRow(Record):
    """What was handed in for a case, and how it compares with the source: a row of `edits.jsonl`."""

    case_id: str
    split: str
    file: str | None = None
    sha256: str | None = None
    edit: Shape | None = None
    source: Shape | None = None
    source_crop: Box | None = None
    looks_like: str | None = None
    marks: dict[str, str] = {}
    aligned: Aligned | None = None
    seconds: float | None = None
    peak_gpu_mb: float | None = None


def status_of(failure: RequestFailed) -> Status:
    """The status of a row whose request failed.

    A refusal is about the edit, and would otherwise be a way to drop a bad one. The rest is our side.
    """
    return "invalid" if failure.reason in ("refused", "blocked") else "failed"
