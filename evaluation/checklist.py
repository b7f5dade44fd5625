"""Putting a case's questions to the judge.

The judge never sees the instruction or the expected answer, nor the source for a single-video question.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Literal

from pydantic import BaseModel, create_model

from ..core.layouts.answers import ANSWERS
from ..core.models.requests import Reply, Request, RequestFailed, Video
from ..core.records import Question, QuestionType
from .grading import TOP_SCORE
from .judge import YES_OR_NO, Judge, share_kept, side_by_side

VERSION = 1

_SCORES = tuple(str(score) for score in range(TOP_SCORE + 1))
_TOKENS_PER_ANSWER = 256
_THING_KEPT = re.compile(
    r"\bVideo B (?:keep|preserve|retain|maintain)s? (.+?)"
    r"(?:,? (?:as seen in|as in|compared (?:to|with)|from|in|of) Video A|\?)"
    r"|\bHow well (?:is|are|was|were) (.+?)(?: (?:from|in|of) Video A)? "
    r"(?:kept|preserved|retained|maintained)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Answer:
    answer: str | float
    reasoning: str


@dataclass(frozen=True)
class _Exchange:
    """The requests that settle some questions, and how to read their replies."""

    positions: list[int]
    requests: list[Request]
    read: Callable[..., list[Answer]]


def answer_questions(
    judge: Judge, questions: Sequence[Question], source: Video, edit: Video
) -> list[Answer | RequestFailed]:
    exchanges = (_in_batches if judge.capable else _one_by_one)(judge, questions, source, edit)
    outcomes = iter(judge.chat.try_all([request for each in exchanges for request in each.requests]))
    answers: dict[int, Answer | RequestFailed] = {}
    for exchange in exchanges:
        replies = [next(outcomes) for _ in exchange.requests]
        if failure := next((reply for reply in replies if isinstance(reply, RequestFailed)), None):
            answers |= dict.fromkeys(exchange.positions, failure)
        else:
            answers |= zip(exchange.positions, exchange.read(*replies), strict=True)
    return [answers[position] for position in range(len(questions))]


def as_asked(question: Question) -> dict[str, Any]:
    """All that the judge may know of a question."""
    return question.model_dump(include={"question", "options"}, exclude_none=True)


def _in_batches(judge: Judge, questions: Sequence[Question], source: Video, edit: Video) -> list[_Exchange]:
    """One request for each type of question."""
    batches: dict[QuestionType, list[int]] = defaultdict(list)
    for position, question in enumerate(questions):
        batches[question.type].append(position)
    exchanges = []
    for kind, positions in batches.items():
        schema = _answer_sheet(kind, len(positions))
        asked = dict(zip(schema.model_fields, (as_asked(questions[at]) for at in positions), strict=True))
        videos = side_by_side([source], [edit]) if kind in ("Dual-TF", "Score-MCQ") else ("Video B:", edit)
        parts = (*videos, judge.wording("checklist", type=kind, questions=asked))
        request = Request(parts, schema=schema, max_tokens=_TOKENS_PER_ANSWER * (len(positions) + 1))
        exchanges.append(_Exchange(positions, [request], partial(_read_sheet, schema)))
    return exchanges


@cache
def _answer_sheet(kind: QuestionType, count: int) -> type[BaseModel]:
    """Every question is a required key, so a reply that skips one is corrected and never cached."""
    allowed: Any = Literal[ANSWERS.get(kind, tuple(range(TOP_SCORE + 1)))]  # pyright: ignore[reportInvalidTypeForm]
    entry = create_model("Answer", reasoning=str, answer=allowed)
    fields: dict[str, Any] = {f"q{number}": entry for number in range(1, count + 1)}
    return create_model("Answers", **fields)


def _read_sheet(schema: type[BaseModel], reply: Reply) -> list[Answer]:
    return [Answer(**entry) for entry in reply.parsed(schema).model_dump().values()]


def _one_by_one(judge: Judge, questions: Sequence[Question], source: Video, edit: Video) -> list[_Exchange]:
    exchanges = []
    for position, question in enumerate(questions):
        text, read = question.question, _read_choice
        if question.type == "Single-TF":
            requests = [judge.closed([edit], text)]
        elif question.type == "AB-MCQ":
            options = {
                letter: " ".join(it.split()) for letter, it in sorted((question.options or {}).items())
            }
            text = judge.wording("closed", topic="options", text=text, options=options)
            requests = [judge.closed([edit], text, tuple(options) or ("A", "B"))]
        elif question.type == "Dual-TF":
            requests = [Request((*side_by_side([source], [edit]), text), choices=YES_OR_NO)]
        elif found := _THING_KEPT.search(text):
            text = judge.wording("closed", topic="shows", text=found[1] or found[2])
            requests, read = (
                [judge.closed([video], text) for video in (source, edit)],
                partial(_read_kept, text),
            )
        else:
            text = judge.wording("closed", topic="score", text=text)
            requests, read = [Request((*side_by_side([source], [edit]), text), choices=_SCORES)], _read_score
        exchanges.append(_Exchange([position], requests, read))
    return exchanges


def _read_choice(reply: Reply) -> list[Answer]:
    return [Answer(reply.text, f"Probability {reply.probability(reply.text):.2f}.")]


def _read_kept(question: str, of_source: Reply, of_edit: Reply) -> list[Answer]:
    before, after = of_source.probability("Yes"), of_edit.probability("Yes")
    reasoning = f"{question} Probability {before:.2f} for the source and {after:.2f} for the edit."
    return [Answer(round(TOP_SCORE * share_kept(before, after), 1), reasoning)]


def _read_score(reply: Reply) -> list[Answer]:
    mean = sum(int(score) * reply.probability(score) for score in _SCORES)
    return [Answer(round(mean, 1), "The mean of the scores, weighted by their probabilities.")]
