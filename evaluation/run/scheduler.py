"""Scoring edits: workers decode and run most networks, and this process asks the judges.

Cases stream through both, so memory doesn't grow with their number. Each score and answer is cached as it
comes, and a case with nothing left to compute is never decoded.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ...core.cache import Cache, fingerprint
from ...core.errors import InputError, IvekitError
from ...core.execution.executor import Executor
from ...core.execution.local_executor import LocalExecutor
from ...core.execution.worker import Failure, is_the_videos_fault
from ...core.io.progress import track
from ...core.media import READER_VERSION, count_frames, read_through
from ...core.models.chat.client import Chat
from ...core.models.chat.requests import RequestFailed
from ...core.plugins import plugin_identity
from ..frames.decode import AlignmentTarget
from ..frames.probes import InvalidEdit, Pair
from ..inputs.inspection.writing import Covering, write_covered
from ..judging.checklists import JudgePanel
from ..judging.rubrics import Subject
from ..metrics import Metric, Score
from ..metrics.guard import PluginFailed, failure_text, probes_of, score_case
from ..metrics.portable.sampled import SampledMetric
from ..results.rows import EditRow, status_of
from . import worker
from .hardware import HardwareUse, UsedHardware
from .scorecard import Scorecard
from .worker import Task, TaskResult, edit_proxy, measure, score_or_error, source_proxy

_PAIR_VERSION = 1
_CASES_PER_TURN = 32

_Decoded = tuple[Scorecard, Pair | None]
"""A case that is ready for its judges, with the frames that they need, if any."""


class Scheduler:
    """Fills in scorecards: from the cache, then from the workers, then from the judges.

    Construction finds every model that the cases need, so one that is absent stops the run before work.
    """

    def __init__(
        self,
        cards: Sequence[Scorecard],
        panel: JudgePanel | None,
        cache: Cache,
        *,
        proxies: bool,
    ) -> None:
        self.cards = cards
        self.panel = panel
        self.rubric_panel = cards[0].sheet.panel if cards[0].sheet else None
        self.hardware = UsedHardware(cache)
        self._cache = cache
        self._makes_proxies = proxies
        self._suspects: list[tuple[Scorecard, Failure]] = []
        needed = {metric for card in cards for metric in card.open_metrics}
        self.metrics = [metric for metric in cards[0].metrics if metric in needed]
        self._models = {metric.name: metric.models() for metric in self.metrics}
        self.models = {name: model for models in self._models.values() for name, model in models.items()}
        self._methods = {
            metric.name: fingerprint(worker.VERSION, READER_VERSION, self.describe(metric))
            for metric in self.metrics
        }

    def run(
        self, executor: Executor, chats: Sequence[Chat], keep_workers: bool = False
    ) -> Iterator[Scorecard]:
        """Yields each case that needed work, once it is done. `keep_workers` is for when more will come."""
        unfinished = [card for card in self.cards if not self._recall(card)]
        self._settle_suspects(executor)
        self._cover_writing(unfinished, executor)
        return track(self._finish(unfinished, executor, chats, keep_workers), len(unfinished), "Scoring")

    @property
    def rubric_judges(self) -> list[dict[str, Any]]:
        return self.rubric_panel.identity["judges"] if self.rubric_panel else []

    def describe(self, metric: Metric) -> dict[str, Any]:
        """All that decides a metric's score besides the case and its videos."""
        models = list(self._models[metric.name].values())
        description = {"method": metric.method, "version": metric.version, "models": models}
        if identity := plugin_identity(type(metric)):
            description |= identity | {"range": [metric.floor, metric.ceiling]}
        return description | metric.settings()

    def proxies(self, card: Scorecard) -> dict[str, Path]:
        """Where the cache keeps the small copies of a readable edit and its source."""
        if not (self._makes_proxies and card.edit and card.facts.edit):
            return {}
        source = source_proxy(self._cache, card.entry.video, AlignmentTarget(card.facts.edit, card.alignment))
        return {"source": source, "edit": edit_proxy(self._cache, card.edit, card.checked.used_frames)}

    def _recall(self, card: Scorecard) -> bool:
        """Fill in what is already known, and say whether that is everything."""
        if card.edit is None:
            card.give_up("missing", "no edit was handed in")
            return True
        if failure := card.checked.failure:
            return self._settle_unchecked(card, failure)
        digest = self._cache.content_hash(card.edit)
        card.key = fingerprint(_PAIR_VERSION, self._cache.content_hash(card.entry.video), digest)
        card.facts.sha256 = digest
        shapes = self._cache.get("shapes", self._shapes_key(card))
        if shapes is None:
            return False
        card.facts = EditRow.model_validate(card.facts.model_dump() | shapes)
        for metric in card.open_metrics:
            key = self._score_key(card, metric)
            if stored := self._cache.get("scores", key):
                card.score(metric, Score(**stored))
                self.hardware.recall(key)
        if self.panel and card.questions:
            self.hardware.recall(fingerprint(card.key, self.panel.identity))
            verdicts = self.panel.recall(self._judged_key(card), card.asked, card.entry.case.edit_prompt)
            for position, verdict in enumerate(verdicts):
                if verdict:
                    card.answer(position, verdict)
        if card.sheet:
            self.hardware.recall(fingerprint(card.key, card.sheet.panel.identity))
            ratings = card.sheet.panel.recall(self._judged_key(card), self._subject(card))
            if ratings is not None:
                card.sheet.rate(ratings)
        return not (card.open_questions or card.awaits_rating or self._needs_decoding(card))

    def _settle_unchecked(self, card: Scorecard, failure: Failure) -> bool:
        """An edit that couldn't be inspected is never scored, since a trick would go unseen."""
        if failure.reason in ("crashed", "timeout"):
            self._suspects.append((card, failure))
        else:
            card.give_up("invalid" if isinstance(failure.error, InvalidEdit) else "failed", failure.detail)
        return True

    def _settle_suspects(self, executor: Executor) -> list[Scorecard]:
        """An edit that hangs or crashes the decoder all by itself must not drop out of the scores."""
        suspects, self._suspects = self._suspects, []
        edits = {card.edit for card, _ in suspects if card.edit}
        counts = dict(executor.map(count_frames, edits))
        faults = {
            edit: it for edit, it in counts.items() if isinstance(it, Failure) and is_the_videos_fault(it)
        }
        # A disk that has stopped answering hangs a decoder too.
        plainly_read = dict(executor.map(read_through, faults))
        for card, failure in suspects:
            if card.edit in faults and plainly_read[card.edit] is None:
                card.give_up("invalid", f"the edit can't be decoded: {faults[card.edit].detail}")
            else:
                card.give_up("failed", failure.detail)
        return [card for card, _ in suspects]

    def _needs_decoding(self, card: Scorecard) -> bool:
        lacks_proxy = any(not path.exists() for path in self.proxies(card).values())
        return bool(card.open_metrics or not card.facts.edit or lacks_proxy)

    def _finish(
        self, cards: list[Scorecard], executor: Executor, chats: Sequence[Chat], keep_workers: bool
    ) -> Iterator[Scorecard]:
        hosted = [chat for chat in chats if chat.settings.provider != "local"]
        local = [chat for chat in chats if chat not in hosted]
        has_local_judge = bool(local)
        # A local judge and the networks would fight over the processor, so they take turns.
        turn_size = _CASES_PER_TURN if has_local_judge else max(1, len(cards))
        for start in range(0, len(cards), turn_size):
            decoded = self._decode(cards[start : start + turn_size], executor, has_local_judge)
            if has_local_judge:
                decoded = list(decoded)
                is_last_turn = start + turn_size >= len(cards)
                # A large judge needs all that the workers' networks would hold on the cards.
                is_crowded = bool(self.hardware.gpus) and any(chat.capable for chat in local)
                if (is_last_turn or is_crowded) and not keep_workers:
                    executor.release()
            judge = partial(self._judge, locally=has_local_judge)
            if chats:
                pacing_chat = hosted[0] if hosted else chats[0]
                yield from (card for (card, _), _ in pacing_chat.map(judge, decoded))
                continue
            for card, pair in decoded:
                judge((card, pair))  # A rubric's stand-ins need no judge.
                yield card

    def _decode(
        self, cards: list[Scorecard], executor: Executor, has_local_judge: bool
    ) -> Iterator[_Decoded]:
        waiting = {card.entry.case.id: card for card in cards if self._needs_decoding(card)}
        yield from ((card, None) for card in cards if card.entry.case.id not in waiting)
        deferred = self._deferred(executor, has_local_judge)
        tasks = [self._task(card, card.edit, deferred) for card in waiting.values() if card.edit]
        in_workers = {metric for task in tasks for metric in task.metrics if metric.name not in deferred}
        networks = any(map(self._runs_a_network, in_workers))
        for task, outcome in executor.map(measure, tasks, networks=networks):
            card = waiting[task.entry.case.id]
            if isinstance(outcome, Failure) and outcome.reason in ("crashed", "timeout"):
                self._suspects.append((card, outcome))
            elif isinstance(outcome, Failure):
                status = "invalid" if isinstance(outcome.error, InvalidEdit) else "failed"
                card.give_up(status, outcome.detail)
                yield card, None
            else:
                self._record_result(card, outcome)
                yield card, outcome.pair
        yield from ((card, None) for card in self._settle_suspects(executor))

    def _deferred(self, executor: Executor, has_local_judge: bool) -> frozenset[str]:
        """The metrics that this process scores.

        A local judge starts torch here. A lone worker on the same CPU would gain nothing by starting it too.
        """
        deferred = [metric for metric in self.metrics if metric.judged]
        if has_local_judge and isinstance(executor, LocalExecutor) and executor.has_one_network_worker_on_cpu:
            deferred += [metric for metric in self.metrics if isinstance(metric, SampledMetric)]
        return frozenset(metric.name for metric in deferred)

    def _cover_writing(self, cards: Sequence[Scorecard], executor: Executor) -> None:
        """A panel of judges reads the edit's file, so it gets a copy without the added text."""
        waiting = defaultdict(list)
        for card in cards:
            writing = card.checked.findings.writing
            is_judged = card.open_questions or (card.awaits_rating and self.rubric_judges)
            if card.edit and writing and is_judged and not self._judged_edit(card).exists():
                waiting[Covering(card.edit, writing, self._judged_edit(card))].append(card)
        for covering, outcome in executor.map(write_covered, waiting):
            if not isinstance(outcome, Failure):
                continue
            for card in waiting[covering]:
                card.give_up("failed", f"the edit's text can't be covered: {outcome.detail}")

    def _judged_edit(self, card: Scorecard) -> Path:
        assert card.edit
        is_covered = card.checked.findings.writing
        return self._cache.path("covered", self._judged_key(card), ".mp4") if is_covered else card.edit

    def _subject(self, card: Scorecard) -> Subject:
        case, facts = card.entry.case, card.facts
        assert card.sheet and facts.source and facts.edit
        category = card.sheet.panel.rubric.category_of(case)
        videos = card.entry.video, self._judged_edit(card)
        return Subject(case, category, *videos, facts.source, facts.edit, card.alignment)

    def _judged_key(self, card: Scorecard) -> str:
        writing = card.checked.findings.writing
        return fingerprint(card.key, writing) if writing else card.key

    def _runs_a_network(self, metric: Metric) -> bool:
        return (metric.needs_gpu or bool(self._models[metric.name])) and not metric.judged

    def _task(self, card: Scorecard, edit: Path, deferred: frozenset[str]) -> Task:
        metrics = {}
        for metric in card.open_metrics:
            try:
                metrics[metric] = probes_of(metric, card.entry.case)
            except PluginFailed as failure:
                self._record_score(card, metric, failure, HardwareUse())
        return Task(
            card.entry,
            edit,
            metrics,
            card.alignment,
            self._makes_proxies,
            self._cache,
            card.checked.findings,
            card.checked.used_frames,
            deferred,
        )

    def _record_result(self, card: Scorecard, result: TaskResult) -> None:
        pair = result.pair
        shapes = {"edit": pair.edit.shape, "source": pair.source.shape, "source_crop": result.source_crop}
        card.facts = card.facts.model_copy(update=shapes)
        self._cache.put("shapes", self._shapes_key(card), shapes)
        for metric in card.open_metrics:
            if metric.name in result.scores:
                use = result.hardware if self._runs_a_network(metric) else HardwareUse()
                self._record_score(card, metric, result.scores[metric.name], use)

    def _judge(self, decoded: _Decoded, locally: bool) -> None:
        def use() -> HardwareUse:
            return HardwareUse.of_this_process() if locally else HardwareUse()

        card, pair = decoded
        for metric in card.open_metrics:
            assert pair
            if not metric.judged:
                self._record_score(card, metric, score_or_error(metric, card.entry.case, pair), use())
                continue
            try:
                score = score_case(metric, card.entry.case, pair)
                self._record_score(card, metric, score, use())
            except RequestFailed as failure:
                card.leave_unscored(metric, status_of(failure), str(failure))
            except InputError:
                raise
            except IvekitError as error:
                self._record_score(card, metric, error, HardwareUse())
        if self.panel and card.edit and card.open_questions:
            videos = card.entry.video, self._judged_edit(card)
            verdicts = self.panel.ask(
                self._judged_key(card), card.asked, *videos, card.entry.case.edit_prompt
            )
            self.hardware.record(
                fingerprint(card.key, self.panel.identity), use().by(self.panel.identity["judges"])
            )
            for position, verdict in enumerate(verdicts):
                if isinstance(verdict, RequestFailed):
                    card.leave_unanswered(position, status_of(verdict), str(verdict))
                else:
                    card.answer(position, verdict)
        if card.sheet and card.sheet.is_open:
            ratings = card.sheet.panel.ask(self._judged_key(card), self._subject(card))
            self.hardware.record(
                fingerprint(card.key, card.sheet.panel.identity), use().by(self.rubric_judges)
            )
            if isinstance(ratings, RequestFailed):
                card.sheet.unscored = status_of(ratings), str(ratings)
            else:
                card.sheet.rate(ratings)

    def _record_score(
        self, card: Scorecard, metric: Metric, score: Score | IvekitError, use: HardwareUse
    ) -> None:
        if isinstance(score, IvekitError):
            status = "invalid" if isinstance(score, InvalidEdit) else "failed"
            card.leave_unscored(metric, status, failure_text(metric, score))
        elif not math.isfinite(score.value):
            card.leave_unscored(metric, "failed", f"{metric.name} came out as {score.value}")
        else:
            key = self._score_key(card, metric)
            self.hardware.record(key, use.by(self._models[metric.name].values()))
            self._cache.put("scores", key, score)
            card.score(metric, score)

    def _shapes_key(self, card: Scorecard) -> str:
        return fingerprint(worker.VERSION, READER_VERSION, card.key, card.alignment)

    def _score_key(self, card: Scorecard, metric: Metric) -> str:
        entry = card.entry
        texts = metric.case_key(entry.case, has_models=bool(self._models[metric.name]))
        masks = None
        if metric.reads_masks or (metric.takes_masks and any(entry.regions)):
            masks = [self._cache.content_hash(mask) if mask else None for mask in entry.regions]
        alignment = card.alignment if metric.reads_source else None
        findings = card.checked.findings
        seen = card.checked.used_frames, findings.repeats, findings.writing
        amiss = [seen] if any(seen) else []
        return fingerprint(card.key, metric.name, self._methods[metric.name], texts, masks, alignment, *amiss)
