"""`curate`: raw footage to clips."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.config.loader import Overrides
from ...core.errors import InputError
from ...core.execution.executor import Executor, open_executor
from ...core.models.chat.ledger import Ledger, Usage
from ...core.records import Clip
from ...core.workfolder import WorkFolder
from ...curation.page import funnel
from ...curation.pipeline.run import PAGE, Curation
from ...curation.sources import Source, list_sources
from .session import PathLike, Session, open_session


@dataclass(frozen=True)
class CurateResult:
    """What `curate` made. `clips` is every row of the work folder, not only those that this call added.

    `notes` say which edits of `clips.jsonl` were undone, what a list did to reviewed clips, and which lost
    videos can't be written again.
    """

    work: Path
    clips: list[Clip]
    usage: list[Usage]
    notes: tuple[str, ...] = ()

    @property
    def page(self) -> Path:
        return self.work / PAGE

    @property
    def kept(self) -> dict[str, int]:
        """The number of clips in each split."""
        return dict(Counter(clip.split or "" for clip in self.clips if clip.status == "kept"))

    @property
    def dropped(self) -> dict[str, int]:
        """The number of other rows for each reason, in the order of the stages."""
        return dict(funnel(self.clips))

    @property
    def failures(self) -> list[str]:
        return [f"{clip.source}: {clip.detail}" for clip in self.clips if _is_unfinished(clip)]


def curate(
    videos: PathLike | Sequence[PathLike],
    output: PathLike,
    *,
    recipe: PathLike | None = None,
    overrides: Overrides = (),
    model: str | None = None,
    base_url: str | None = None,
    reselect: bool = False,
    workers: int | None = None,
    executor: str = "local",
    dry_run: bool = False,
    max_requests: int | None = None,
    describe_imported: bool = False,
) -> CurateResult:
    """Add files, folders or lists of videos to the work folder `output`, as clean, captioned clips.

    `describe_imported` also gives imported clips the tags and captions that they lack. With no `videos`,
    the folder's own footage is curated again.
    """
    work = WorkFolder(Path(output), must_exist=False)
    ledger = Ledger(max_requests=max_requests, dry_run=dry_run)
    with open_session(work, recipe, overrides, model, base_url, ledger) as session:
        sources = find_sources(videos, work, optional=reselect or describe_imported)
        return curate_in(session, sources, open_executor(executor, workers), reselect, describe_imported)


def find_sources(videos: PathLike | Sequence[PathLike], work: WorkFolder, optional: bool) -> list[Source]:
    paths = [Path(videos)] if isinstance(videos, str | Path) else [Path(video) for video in videos]
    if not paths and not any(optional or not clip.imported_from for clip in work.clips()):
        other = ", or pass --describe-imported" if work.clips() else ""
        raise InputError(f"Name at least one video, folder or list{other}.")
    return list_sources(paths, skip=[work.root])


def curate_in(
    session: Session, sources: list[Source], executor: Executor, reselect: bool, describe_imported: bool
) -> CurateResult:
    recipe = session.recipe
    captioner = session.chat(recipe.models.captioner) if recipe.captions.enabled else None
    curation = Curation(recipe, session.cache, captioner)
    session.refuse_retired_models()
    session.begin()
    with executor:
        clips = curation.run(
            session.work,
            sources,
            executor,
            reselect=reselect,
            dry_run=session.ledger.dry_run,
            describe_imported=describe_imported,
        )
    return CurateResult(session.work.root, clips, session.ledger.usage(), tuple(curation.notes))


def _is_unfinished(clip: Clip) -> bool:
    """Whether some work on the clip failed. An imported clip stays kept even then, with a reason."""
    return clip.status == "failed" or (clip.status == "kept" and clip.reason is not None)
