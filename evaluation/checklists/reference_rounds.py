"""Filling in an evaluated checklist, in rounds, as CoinVE-Bench's evaluator does."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...core.cache import Cache, fingerprint
from ...core.errors import InputError, UnreadableVideo
from ...core.layouts.coinve import VIDEOS
from ...core.media import VideoReader
from ...core.models.chat import Chat
from ...core.models.requests import RequestFailed
from ...core.progress import announce, track
from ..judge import Judge
from ..measuring import check_scorable
from ..probes import InvalidEdit
from ..rows import ScoreRow, Shape, Status, status_of
from ..viewing import expected_frames, shape_of
from .batches import PublishedBatches
from .evaluated import Sheet, Slot
from .forms import Answer
from .published import PublishedWording
from .reference_files import now
from .sitting import Sitting

_QUOTED_LETTERS = 400


@dataclass(frozen=True)
class Gap:
    """Why a question has no answer. `said` is the judge's last reply, or the server's last error."""

    status: Status
    detail: str
    said: str = ""

    @classmethod
    def of(cls, failure: RequestFailed) -> "Gap":
        return cls(status_of(failure), str(failure), failure.exchanges[-1].text if failure.exchanges else "")


@dataclass
class Job:
    """`gaps` is keyed by each unanswered question's group and index."""

    number: int
    sheet: Sheet
    source: Path
    edit: Path
    gaps: dict[tuple[int, int], Gap] = field(default_factory=dict)

    @property
    def pending(self) -> list[Slot]:
        """Another round can't mend a missing, damaged or refused edit."""
        return [slot for slot in self.sheet.open_slots if self._status(slot) == "failed"]

    @property
    def rows(self) -> list[ScoreRow]:
        return [self.sheet.row(slot, self._status(slot)) for slot in self.sheet.slots]

    def problem(self, status: Status) -> str | None:
        details = (gap.detail for gap in self.gaps.values() if gap.status == status)
        return next((f"{self.sheet.case.id}: {detail}" for detail in details), None)

    def _status(self, slot: Slot) -> Status:
        gap = self.gaps.get((slot.group, slot.index))
        return gap.status if gap else "failed"


def plan_jobs(sheets: list[Sheet], checklist: Path, edits: Path, extension: str) -> list[Job]:
    """Notes its edit in each sheet. Raises `InputError` if there is no edit at all, or a source is absent."""
    jobs = [
        Job(
            number,
            sheet,
            _source(sheet.record["src_video"], checklist),
            edits / f"{sheet.case.id}{extension}",
        )
        for number, sheet in enumerate(sheets)
    ]
    if not any(job.edit.exists() or len(job.pending) < len(job.sheet.slots) for job in jobs):
        raise InputError(
            f"No edit in {edits} is named after a case, as in {jobs[0].edit.name}. "
            "Check --gen-video-dir and --gen-video-ext."
        )
    if absent := [job for job in jobs if job.pending and job.edit.exists() and not job.source.exists()]:
        raise InputError(
            f"The source {absent[0].source} of case {absent[0].sheet.case.id} is not in the current folder "
            f"or beside the checklist ({len(absent)} are absent). Run this in the folder that holds {VIDEOS}."
        )
    for job in jobs:
        job.sheet.name_edit(job.edit)
    return jobs


@dataclass(frozen=True)
class Schedule:
    most_rounds: int
    pause: float
    flush_every: int


class Rounds:
    """`errors` gains the reference's entry for each question that a round leaves unanswered."""

    def __init__(self, chat: Chat, wording: PublishedWording, cache: Cache, errors: list[Any]) -> None:
        self._chat, self._cache, self._errors = chat, cache, errors
        self._sitting = Sitting(chat, PublishedBatches(Judge(chat, None), wording), cache)

    def run(self, jobs: list[Job], schedule: Schedule, flush: Callable[[], None]) -> None:
        for number in range(1, schedule.most_rounds + 1):
            if not (waiting := [job for job in jobs if job.pending]):
                return
            if number > 1:
                announce(f"{len(waiting)} cases are unfinished. Round {number} is in {schedule.pause:g} s.")
                time.sleep(schedule.pause)
            unsaved = 0
            try:
                for job, outcomes in track(self._chat.map(self._ask, waiting), len(waiting), "Judging"):
                    assert not isinstance(outcomes, RequestFailed)
                    unsaved += self._note(job, outcomes, number)
                    if unsaved >= max(1, schedule.flush_every):
                        flush()
                        unsaved = 0
            finally:
                # With --overwrite, a run that a wrong key stops must leave the old answers.
                if unsaved:
                    flush()

    def _ask(self, job: Job) -> list[Answer | Gap]:
        questions = [slot.question for slot in job.pending]
        if gap := _unfit(job):
            return [gap] * len(questions)
        key = fingerprint(self._cache.content_hash(job.source), self._cache.content_hash(job.edit))
        outcomes = self._sitting.answer(key, questions, job.source, job.edit)
        return [it if isinstance(it, Answer) else Gap.of(it) for it in outcomes]

    def _note(self, job: Job, outcomes: list[Answer | Gap], round_number: int) -> int:
        for slot, outcome in zip(job.pending, outcomes, strict=True):
            if isinstance(outcome, Answer):
                slot.fill(outcome)
                job.gaps.pop((slot.group, slot.index), None)
            else:
                job.gaps[slot.group, slot.index] = outcome
                self._errors.append(_error_entry(job, slot, outcome, round_number))
        return sum(isinstance(outcome, Answer) for outcome in outcomes)


def _source(name: str, checklist: Path) -> Path:
    """The reference looks only in the current folder."""
    named = Path(name.strip().replace("\\", "/"))
    folders = (Path(), checklist.parent.parent, checklist.parent)
    places = (folder / path for path in (named, Path(VIDEOS, named.name)) for folder in folders)
    return next((place for place in places if place.exists()), named)


def _unfit(job: Job) -> Gap | None:
    if not job.edit.exists():
        return Gap("missing", f"video B missing: {job.edit}")
    try:
        source = _shape(job.source, expected_frames)
    except UnreadableVideo as error:
        return Gap("failed", f"the source {job.source.name} can't be read: {error}")
    try:
        check_scorable(_shape(job.edit, lambda reader: sum(1 for _ in reader)), source)
    except UnreadableVideo as error:
        return Gap("invalid", f"the edit can't be read: {error}")
    except InvalidEdit as error:
        return Gap("invalid", str(error))
    return None


def _shape(video: Path, count: Callable[[VideoReader], int]) -> Shape:
    with VideoReader(video) as reader:
        return shape_of(reader, count(reader))


def _error_entry(job: Job, slot: Slot, gap: Gap, round_number: int) -> dict[str, Any]:
    return {
        "round": round_number,
        "case_idx": job.number,
        "case_id": job.sheet.record["id"],
        "group_idx": slot.group,
        "q_idx": slot.index,
        "q_id": slot.record.get("id"),
        "q_type": slot.question.type,
        "video_a": job.sheet.record["src_video"],
        "video_b": str(job.edit),
        "error": gap.detail,
        "raw_head": gap.said[:_QUOTED_LETTERS],
        "time": now(),
    }
