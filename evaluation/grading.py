"""Marking a checklist answer, in any of the spellings that judges and files use."""

import math
import re

from ..core.records import Case, Question
from ..core.taxonomy import slug
from .protocols import PERCENT
from .rows import ScoreRow, Status

TOP_SCORE = 10
BOTH = "A and B"

_YES = ("yes", "true", "1", "correct")
_NO = ("no", "false", "0", "incorrect")
_BOTH = re.compile(r"both|a( and |, ?|&)b|b( and |, ?|&)a")


def grade(question: Question, answer: object) -> float | None:
    """100 or 0 for a right or wrong answer, and ten times a score. None if it is no answer at all."""
    if answer is None:
        return None
    if question.type != "Score-MCQ":
        return PERCENT * (_plain(question, answer) == _plain(question, question.expected_answer))
    try:
        score = float(answer if isinstance(answer, int | float) else str(answer))
    except ValueError:
        return None
    return None if math.isnan(score) else min(max(score, 0), TOP_SCORE) * PERCENT / TOP_SCORE


def questions_of(case: Case) -> list[tuple[int, Question]]:
    """Each question with the number of its group."""
    return [(number, question) for number, group in enumerate(case.checklist) for question in group.questions]


def question_row(
    case: Case, group: int, question: Question, status: Status, value: float | None, detail: str | None
) -> ScoreRow:
    return ScoreRow(
        case_id=case.id,
        split=case.split,
        metric=slug(question.metric),
        status=status,
        value=value,
        detail=detail,
        group=group,
        question_id=question.id,
    )


def _plain(question: Question, answer: object) -> str:
    text = " ".join(str(answer).casefold().split())
    if question.type == "AB-MCQ":
        return "both" if _BOTH.fullmatch(text) else text
    return "yes" if text in _YES else "no" if text in _NO else text
