"""Questions that measure nothing, because an editor that does nothing gets them right."""

from collections.abc import Iterator, Sequence

from ...core.io.text import slug
from ...core.records import Case, Question
from ...core.workfolder.findings import Finding
from ..judging.grading import ABOUT_THE_CHANGE, grade, questions_of
from ..results.protocols import PERCENT
from .scorecard import Scorecard

"""Doing nothing is rightly natural, in scope and well preserved, so the other metrics aren't checked."""

_QuestionKey = tuple[str, int, str, str]


def checked_questions(cards: Sequence[Scorecard]) -> Iterator[tuple[Scorecard, int]]:
    """The position of each answered question that the source ought to fail."""
    for card in cards:
        for position, (_, question) in enumerate(card.questions):
            if position in card.answers and slug(question.metric) in ABOUT_THE_CHANGE:
                yield card, position


def passed_by_source(cards: Sequence[Scorecard]) -> list[Finding]:
    """What doing nothing gets right. `cards` are those of a run whose edits are the sources."""
    return [
        _finding(card, position)
        for card, position in checked_questions(cards)
        if card.grades[position].value == PERCENT
    ]


def update_findings(
    earlier: Sequence[Finding], cards: Sequence[Scorecard], cases: Sequence[Case]
) -> list[Finding]:
    """This audit's findings, and the earlier ones that it didn't settle and that `cases` still ask."""
    asked = {_question_key(case, group, question) for case in cases for group, question in questions_of(case)}
    settled = {
        _question_key(card.entry.case, *card.questions[position])
        for card, position in checked_questions(cards)
    }
    unsettled = asked - settled
    standing = [
        finding
        for finding in earlier
        if (finding.case_id, finding.group, finding.question_id, finding.question) in unsettled
    ]
    order = {case.id: number for number, case in enumerate(cases)}
    findings = [*standing, *passed_by_source(cards)]
    return sorted(findings, key=lambda finding: (order[finding.case_id], finding.group))


def _question_key(case: Case, group: int, question: Question) -> _QuestionKey:
    return case.id, group, question.id, question.question


def _finding(card: Scorecard, position: int) -> Finding:
    group, question = card.questions[position]
    passing = [vote for vote in card.answers[position] if grade(question, vote.answer) == PERCENT]
    return Finding(
        case_id=card.entry.case.id,
        group=group,
        question_id=question.id,
        question=question.question,
        judge=", ".join(dict.fromkeys(vote.judge for vote in passing)),
        reasoning=passing[0].reasoning,
        metric=question.metric,
        answer=str(passing[0].answer),
    )
