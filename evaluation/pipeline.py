"""Scoring edits: workers decode, this process runs the networks, and the judge comes last.

Cases stream through all three, so memory doesn't grow with their number. Each score and answer is cached as
it comes, and a case with nothing left to compute is never decoded.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from ..core.cache import Cache, fingerprint
from ..core.executor import Executor
from ..core.html import image_url
from ..core.layouts import Entry
from ..core.models.requests import RequestFailed, Video
from ..core.progress import track
from ..core.records import Question
from ..core.taxonomy import slug
from ..core.worker import Failure
from . import checklist
from .checklist import Answer, answer_questions, as_asked
from .grading import questions_of
from .metrics import Metric, Score, Tools
from .metrics.base import ToolName
from .rows import EditRow, Status, status_of
from .scorecard import Scorecard
from .viewing import InvalidEdit, Needs, Pair, Sampling, ViewTask, view_pair

_VERSION = 1
_PREVIEW = Sampling(count=3, longest_side=256)
_READ_BY_METRICS = {"instructions", "source_prompt", "target_prompt", "target_phrase", "target_span"}

_Viewed = tuple[Scorecard, Pair | None]


class Evaluation:
    """Construction finds every model that the cases need, so one that is absent stops the run before work."""

    def __init__(
        self,
        entries: Sequence[Entry],
        edits: Mapping[str, Path],
        metrics: Sequence[Metric],
        asked: Sequence[str],
        tools: Tools,
        cache: Cache,
    ) -> None:
        self._tools, self._cache = tools, cache
        self.cards = [_blank_card(entry, edits.get(entry.case.id), metrics, asked) for entry in entries]
        self.metrics = [it for it in metrics if any(it.name not in card.scores for card in self.cards)]
        needed: list[ToolName] = [name for metric in self.metrics for name in metric.uses]
        if any(card.questions for card in self.cards):
            needed.append("judge")
        self.models = {name: tools.identity(name) for name in needed}

    def run(self, executor: Executor) -> None:
        unfinished = [card for card in self.cards if not self._recall(card)]
        viewed = map(self._measure, self._view(unfinished, executor))
        judged = self._tools.judge.chat.map(self._judge, viewed) if "judge" in self.models else viewed
        for _ in track(judged, len(unfinished), "Scoring"):
            pass

    def problems(self, status: Status) -> list[str]:
        """The first reason of each case that has a row with this status."""
        reasons = ([row.detail for row in card.rows if row.status == status] for card in self.cards)
        return [f"{card.entry.case.id}: {it[0]}" for card, it in zip(self.cards, reasons, strict=True) if it]

    def warnings(self) -> list[str]:
        shapes = [(card.facts.edit, card.facts.source) for card in self.cards]
        shorter = sum(edit.frames < source.frames for edit, source in shapes if edit and source)
        length = f"{shorter} of {len(shapes)} edits are shorter than their source, which flatters consistency"
        return [length] * bool(shorter) + self.problems("invalid") + self.problems("missing")

    def previews(self, card: Scorecard) -> dict[str, str] | None:
        """A strip of frames from the aligned source and one from the edit, as image URLs."""
        return self._cache.get("previews", card.key) if card.facts.edit else None

    def describe(self, metric: Metric) -> dict[str, Any]:
        """All that decides a metric's score besides the case and its videos."""
        return {
            "method": metric.method,
            "version": metric.version,
            "models": [self.models[name] for name in metric.uses],
            "sampling": metric.sampling and asdict(metric.sampling),
        }

    def _recall(self, card: Scorecard) -> bool:
        """Fill in what is already known, and say whether that is everything."""
        if card.edit is None:
            card.give_up("missing", "no edit was handed in")
            return True
        try:
            digest = self._cache.content_hash(card.edit)
        except OSError as error:
            card.give_up("invalid", f"the edit can't be read: {str(error.strerror).lower()}")
            return True
        card.key = fingerprint(_VERSION, self._cache.content_hash(card.entry.video), digest)
        card.facts.sha256 = digest
        if (shapes := self._cache.get("shapes", card.key)) is None:
            return False
        card.facts = EditRow.model_validate(card.facts.model_dump() | shapes)
        for metric in card.open_metrics:
            if stored := self._cache.get("scores", self._score_key(card, metric)):
                card.score(metric, Score(**stored))
        for position, question in card.open_questions.items():
            if stored := self._cache.get("answers", self._answer_key(card, question)):
                card.answer(position, self._tools.judge.name, Answer(**stored))
        return not (card.open_metrics or card.open_questions)

    def _view(self, cards: list[Scorecard], executor: Executor) -> Iterator[_Viewed]:
        by_id = {card.entry.case.id: card for card in cards}
        yield from ((card, None) for card in cards if card.facts.edit and not card.open_metrics)
        tasks = [
            _task(card, card.edit)
            for card in cards
            if card.edit and (card.open_metrics or not card.facts.edit)
        ]
        for task, pair in executor.map(view_pair, tasks):
            card = by_id[task.case_id]
            if isinstance(pair, Failure):
                card.give_up("invalid" if isinstance(pair.error, InvalidEdit) else "failed", pair.detail)
                yield card, None
            else:
                self._note_shapes(card, pair)
                yield card, pair

    def _note_shapes(self, card: Scorecard, pair: Pair) -> None:
        shapes = {"edit": pair.edit.shape, "source": pair.source.shape, "source_crop": pair.source.crop}
        card.facts = card.facts.model_copy(update=shapes)
        views = {"source": pair.source, "edit": pair.edit}
        strips = {name: image_url(np.hstack(view.samples[_PREVIEW])) for name, view in views.items()}
        self._cache.put("previews", card.key, strips)
        self._cache.put("shapes", card.key, shapes)

    def _measure(self, viewed: _Viewed) -> _Viewed:
        card, pair = viewed
        if pair:
            self._apply([metric for metric in card.open_metrics if "judge" not in metric.uses], card, pair)
        return viewed

    def _judge(self, viewed: _Viewed) -> None:
        card, pair = viewed
        if pair:
            self._apply(card.open_metrics, card, pair)
        if not (card.edit and (asked := card.open_questions)):
            return
        judge = self._tools.judge
        answers = answer_questions(judge, list(asked.values()), Video(card.entry.video), Video(card.edit))
        for (position, question), answer in zip(asked.items(), answers, strict=True):
            if isinstance(answer, RequestFailed):
                card.leave_unanswered(position, status_of(answer), str(answer))
            else:
                self._cache.put("answers", self._answer_key(card, question), answer)
                card.answer(position, judge.name, answer)

    def _apply(self, metrics: list[Metric], card: Scorecard, pair: Pair) -> None:
        for metric in metrics:
            try:
                score = metric.score(card.entry.case, pair)
            except RequestFailed as failure:
                card.leave_unscored(metric, status_of(failure), str(failure))
            else:
                self._cache.put("scores", self._score_key(card, metric), score)
                card.score(metric, score)

    def _score_key(self, card: Scorecard, metric: Metric) -> str:
        texts = card.entry.case.model_dump(include=_READ_BY_METRICS) if metric.uses else None
        return fingerprint(card.key, metric.name, self.describe(metric), texts)

    def _answer_key(self, card: Scorecard, question: Question) -> str:
        return fingerprint(
            card.key, checklist.VERSION, self.models["judge"], question.type, as_asked(question)
        )


def _blank_card(
    entry: Entry, edit: Path | None, metrics: Sequence[Metric], asked: Sequence[str]
) -> Scorecard:
    case = entry.case
    questions = [
        (group, question) for group, question in questions_of(case) if slug(question.metric) in asked
    ]
    facts = EditRow(case_id=case.id, split=case.split, file=edit.name if edit else None)
    card = Scorecard(entry, edit, list(metrics), questions, facts)
    for metric in metrics:
        if reason := metric.skips(case):
            card.leave_unscored(metric, "not_applicable", reason)
    return card


def _task(card: Scorecard, edit: Path) -> ViewTask:
    def needs(metrics: list[Metric]) -> Needs:
        samplings = [_PREVIEW, *(metric.sampling for metric in metrics if metric.sampling)]
        return Needs(frozenset(metric.meter for metric in metrics if metric.meter), frozenset(samplings))

    of_source = needs([metric for metric in card.open_metrics if metric.reads_source])
    return ViewTask(card.entry.case.id, edit, card.entry.video, needs(card.open_metrics), of_source)
