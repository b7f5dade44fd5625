"""One case on its way through a run: what is still to be scored, and the rows so far."""

from dataclasses import dataclass, field
from pathlib import Path

from ..core.layouts import Entry
from ..core.records import Question
from .checklist import Answer
from .grading import grade, question_row
from .metrics import Metric, Score
from .rows import AnswerRow, EditRow, ScoreRow, Status


@dataclass
class Scorecard:
    """`questions` pairs each with its group. `key` stands for the content of both videos."""

    entry: Entry
    edit: Path | None
    metrics: list[Metric]
    questions: list[tuple[int, Question]]
    facts: EditRow
    key: str = ""
    scores: dict[str, ScoreRow] = field(default_factory=dict)
    marks: dict[int, ScoreRow] = field(default_factory=dict)
    answers: dict[int, AnswerRow] = field(default_factory=dict)

    @property
    def open_metrics(self) -> list[Metric]:
        return [metric for metric in self.metrics if metric.name not in self.scores]

    @property
    def open_questions(self) -> dict[int, Question]:
        return {at: question for at, (_, question) in enumerate(self.questions) if at not in self.marks}

    @property
    def rows(self) -> list[ScoreRow]:
        scored = [self.scores[metric.name] for metric in self.metrics if metric.name in self.scores]
        return scored + [self.marks[position] for position in sorted(self.marks)]

    def score(self, metric: Metric, score: Score) -> None:
        self._set(metric, "scored", score.value, score.detail)

    def leave_unscored(self, metric: Metric, status: Status, detail: str) -> None:
        self._set(metric, status, None, detail)

    def answer(self, position: int, judge: str, answer: Answer) -> None:
        case, (group, question) = self.entry.case, self.questions[position]
        self.marks[position] = question_row(
            case, group, question, "scored", grade(question, answer.answer), None
        )
        self.answers[position] = AnswerRow(
            case_id=case.id,
            group=group,
            question_id=question.id,
            judge=judge,
            answer=answer.answer,
            reasoning=answer.reasoning,
        )

    def leave_unanswered(self, position: int, status: Status, detail: str) -> None:
        self.marks[position] = question_row(self.entry.case, *self.questions[position], status, None, detail)

    def give_up(self, status: Status, detail: str) -> None:
        """Everything that is still open gets one status."""
        for metric in self.open_metrics:
            self.leave_unscored(metric, status, detail)
        for position in self.open_questions:
            self.leave_unanswered(position, status, detail)

    def _set(self, metric: Metric, status: Status, value: float | None, detail: str | None) -> None:
        case = self.entry.case
        self.scores[metric.name] = ScoreRow(
            case_id=case.id, split=case.split, metric=metric.name, status=status, value=value, detail=detail
        )
