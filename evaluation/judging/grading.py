"""Marking a checklist answer, in any of the spellings that judges and files use."""

import math

from ...core.io.text import slug
from ...core.layouts.answers import standard_answer
from ...core.records import Case, Question
from ..results.protocols import PERCENT
from ..results.rows import ScoreRow, Status

TOP_SCORE = 10
ABOUT_THE_CHANGE = ("semantic_accuracy", "edit_persistence")


def grade(question: Question, answer: object) -> float | None:
    """100 or 0 for a right or wrong answer, and ten times a score. None if it is no answer at all."""
    if answer is None:
        return None
    if question.type != "Score-MCQ":
        given = standard_answer(question.type, answer)
        is_right = given is not None and given == standard_answer(question.type, question.expected_answer)
        return PERCENT * is_right
    try:
        score = float(answer if isinstance(answer, int | float) else str(answer))
    except (ValueError, OverflowError):
        return None
    return None if math.isnan(score) else clamped_score(score) * PERCENT / TOP_SCORE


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


def clamped_score(score: str | float) -> float:
    return min(max(float(score), 0), TOP_SCORE)
