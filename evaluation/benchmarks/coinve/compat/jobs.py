"""The cases of an evaluated checklist, each with its videos, checked before the judge is asked."""

from dataclasses import dataclass, field
from pathlib import Path

from .....core.errors import InputError, IvekitError
from .....core.execution.executor import open_executor
from .....core.execution.worker import Failure, is_the_videos_fault
from .....core.io.files import visible_entries
from .....core.io.progress import track
from .....core.media import VideoReader
from .....core.models.chat.requests import RequestFailed
from ....frames.decode import check_scorable, expected_frames, shape_of
from ....results.rows import ScoreRow, Shape, Status, status_of
from ..evaluated import EvaluatedCase, EvaluatedQuestion
from ..reading import VIDEOS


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
    """One case to judge. `gaps` is keyed by group and index, and `unfit` says why its edit is unusable."""

    number: int
    evaluated: EvaluatedCase
    source: Path
    edit: Path
    gaps: dict[tuple[int, int], Gap] = field(default_factory=dict)
    unfit: Gap | None = None

    @property
    def pending(self) -> list[EvaluatedQuestion]:
        """The questions to ask next. Another round can't mend a missing, damaged or refused edit."""
        return [question for question in self.evaluated.open_questions if self._status(question) == "failed"]

    @property
    def rows(self) -> list[ScoreRow]:
        rows = [self.evaluated.row(question, self._status(question)) for question in self.evaluated.questions]
        if self.unfit:  # Answers from before the edit was lost earn nothing.
            return [row.model_copy(update={"status": self.unfit.status, "value": None}) for row in rows]
        return rows

    def problem(self, status: Status) -> str | None:
        details = (gap.detail for gap in (self.unfit, *self.gaps.values()) if gap and gap.status == status)
        return next((f"{self.evaluated.case.id}: {detail}" for detail in details), None)

    def _status(self, question: EvaluatedQuestion) -> Status:
        gap = self.gaps.get((question.group, question.index))
        return gap.status if gap else "failed"


def plan_jobs(cases: list[EvaluatedCase], checklist: Path, edits: Path, extension: str) -> list[Job]:
    """A job for each case. Raises `InputError` if there is no edit at all, or a source is unreadable."""
    present = {path.stem + path.suffix.lower(): path for path in visible_entries(edits)}
    jobs = []
    for number, evaluated in enumerate(cases):
        edit = edits / f"{evaluated.case.id}{extension}"
        if not edit.exists():
            edit = present.get(edit.stem + edit.suffix.lower(), edit)
        evaluated.name_edit(edit)
        absent = None if edit.exists() else Gap("missing", f"video B missing: {edit}")
        jobs.append(
            Job(number, evaluated, _source(evaluated.record["src_video"], checklist), edit, unfit=absent)
        )
    if all(job.unfit and not job.evaluated.has_answers for job in jobs):
        raise InputError(
            f"No edit in {edits} is named after a case, as in {jobs[0].edit.name}. "
            "Check --gen-video-dir and --gen-video-ext."
        )
    if unchecked := [job for job in jobs if job.pending and not job.unfit]:
        _check_videos(unchecked)
    return jobs


def _check_videos(jobs: list[Job]) -> None:
    """Marks the edits that can't be judged. Workers decode them, since a file can crash a decoder."""
    if absent := [job for job in jobs if not job.source.exists()]:
        first = absent[0]
        raise InputError(
            f"The source {first.source} of case {first.evaluated.case.id} is not in the current folder "
            f"or beside the checklist ({len(absent)} are absent). Run this in the folder that holds {VIDEOS}."
        )
    with open_executor("local", None) as executor:
        sources: dict[Path, Shape] = {}
        for path, shape in executor.map(claimed_shape, list({job.source for job in jobs})):
            if isinstance(shape, Failure):
                raise InputError(f"The source {path} can't be read: {shape.detail}. Download it again.")
            sources[path] = shape
        by_edit = {job.edit: job for job in jobs}
        for path, shape in track(executor.map(decoded_shape, list(by_edit)), len(by_edit), "Checking edits"):
            by_edit[path].unfit = _unfit(shape, sources[by_edit[path].source])


def claimed_shape(video: Path) -> Shape:
    with VideoReader(video) as reader:
        return shape_of(reader, expected_frames(reader))


def decoded_shape(video: Path) -> Shape:
    with VideoReader(video) as reader:
        return shape_of(reader, sum(1 for _ in reader))


def _unfit(edit: Shape | Failure, source: Shape) -> Gap | None:
    if isinstance(edit, Failure):
        return Gap(
            "invalid" if is_the_videos_fault(edit) else "failed", f"the edit can't be read: {edit.detail}"
        )
    try:
        check_scorable(edit, source)
    except IvekitError as error:
        return Gap("invalid", str(error))
    return None


def _source(name: str, checklist: Path) -> Path:
    """Where a case's source video is. The reference looks only in the current folder."""
    named = Path(name.strip().replace("\\", "/"))
    folders = (Path(), checklist.parent.parent, checklist.parent)
    places = (folder / path for path in (named, Path(VIDEOS, named.name)) for folder in folders)
    return next((place for place in places if place.exists()), named)
