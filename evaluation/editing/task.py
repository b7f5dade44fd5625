"""One case in a worker. The editor writes a draft, which becomes the edit only once it is whole."""

import shutil
import tempfile
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from ...core.cache import Cache, fingerprint
from ...core.errors import UnreachableVideo, UnreadableVideo
from ...core.execution.worker import computing
from ...core.layouts import Entry
from ...core.media import count_frames
from ...core.records import unknown_fields
from ..inputs.edits import videos_by_name
from ..inputs.edits_folder import Cost, EditRecord
from .base import EditJob, Effort, Maker, NoEdit, Workplace, job_texts
from .resizing import Resizing

_SEEDS = 2**31


@dataclass(frozen=True)
class EditSetup:
    """What all cases of one `edit` share. `settings` is the fingerprint that each edit's record gets."""

    maker: Maker
    resizing: Resizing
    seed: int
    settings: str | None
    folder: Path
    drafts: Path
    place: Workplace
    cache: Cache
    columns: tuple[str, ...]


@dataclass(frozen=True)
class Outcome:
    """`failure` says why there is no edit. `load_seconds` is set if the editor was loaded for this case."""

    failure: str | None = None
    load_seconds: float | None = None


def make_edit(setup: EditSetup, entry: Entry) -> Outcome:
    with tempfile.TemporaryDirectory(dir=setup.drafts, ignore_cleanup_errors=True) as draft:
        try:
            job = _job(setup, entry, Path(draft))
        except (UnreadableVideo, UnreachableVideo) as error:
            return Outcome(f"the source {entry.video.name} can't be read: {error}")
        try:
            made, effort = _attempt(setup, job)
        except NoEdit as error:
            log = setup.place.logs / f"{entry.case.id}.log"
            failure = f"{setup.maker.failure_text(str(error))}. Its output is in {log}"
            return Outcome(failure, error.load_seconds)
        _keep(setup, entry, made, effort)
    return Outcome(load_seconds=effort.load_seconds if effort else None)


def seed_of(case_id: str, seed: int) -> int:
    return int(fingerprint(case_id, seed)[:12], 16) % _SEEDS


def _job(setup: EditSetup, entry: Entry, draft: Path) -> EditJob:
    case = entry.case
    (draft / "edit").mkdir()
    details: dict[str, Any] = job_texts(case)
    job = EditJob(
        source=entry.video.absolute(),
        output=draft / "edit" / f"{case.id}.mp4",
        output_frames=draft / "edit" / case.id,
        case=case.model_copy(update=dict.fromkeys(setup.columns) | unknown_fields(case)),
        instructions=[instruction.text for instruction in case.instructions],
        seed=seed_of(case.id, setup.seed),
        **details,
    )
    if setup.maker.is_baseline:
        return job
    source, shape = setup.resizing.apply(job.source, draft / f"{case.id}.mp4")
    return replace(job, source=source, **shape.model_dump())


def _attempt(setup: EditSetup, job: EditJob) -> tuple[Path, Effort | None]:
    if setup.maker.is_baseline:
        setup.maker.make(job, setup.place)
        return videos_by_name(job.output.parent)[job.case_id], None
    with computing():
        effort = setup.maker.make(job, setup.place)
    load_seconds = effort.load_seconds if effort else None
    made = videos_by_name(job.output.parent).get(job.case_id)
    if made is None:
        raise NoEdit("it wrote no video", load_seconds)
    try:
        count_frames(made)
    except (UnreadableVideo, UnreachableVideo) as error:
        raise NoEdit(f"it wrote a video that can't be read: {error}", load_seconds) from None
    return made, effort


def _keep(setup: EditSetup, entry: Entry, made: Path, effort: Effort | None) -> None:
    """The record goes first, since an edit without one is taken for the user's own."""
    edit_hash = setup.cache.content_hash(made)
    record = EditRecord(
        case=setup.maker.case_key(entry, setup.cache.content_hash(entry.video), edit_hash),
        settings=setup.settings,
        code=setup.maker.code,
        cost=Cost(sha256=edit_hash, **asdict(effort)) if effort else None,
    )
    record.save(setup.folder, entry.case.id)
    edit = setup.folder / made.name
    if edit.is_dir():  # A command on other, overlapping cases has just made it too.
        shutil.rmtree(edit)
    made.replace(edit)
