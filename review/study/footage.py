"""Choosing the videos of a case, and copying them for a browser with nothing that names their maker."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from ...core.media import VideoReader, VideoWriter, fit_within, remux
from ...core.media.frame import resize
from ...core.records import Box
from ...evaluation.reports.cases.footage import Footage, placement_of
from ...evaluation.reports.leaderboard.runs import ComparedRun
from .plan import StudyCase

MOVED_SOURCES = (
    "The dataset has moved or changed, so {} cases show small copies of their source, each cut and scaled "
    "like its edit. For the true sources, run evaluate again where the dataset is now, and start a new study."
)
# An 8K source would stall the page, and nobody is asked to judge it.
_SOURCE_SIDE = 1920


@dataclass(frozen=True)
class Originals:
    """`source` is None where only the runs' small copies of it are left."""

    source: Path | None
    edits: dict[str, Path]
    full_size: bool


@dataclass(frozen=True)
class Copy:
    """It keeps only the first `frames` of the original, and its `crop`, if these are given."""

    original: Path
    path: Path
    longest_side: int | None = None
    frames: int | None = None
    crop: Box | None = None


def find_originals(footage: Footage, runs: Sequence[ComparedRun], case_id: str) -> Originals | None:
    """The edits as handed in, or else the runs' small copies: for all editors alike, to be fair."""
    handed_in = {run.name: path for run in runs if (path := footage.edit(run, case_id))}
    small = {run.name: path for run in runs if (path := run.folder.media(case_id, "edit"))}
    edits = next((paths for paths in (handed_in, small) if len(paths) == len(runs)), None)
    source = footage.source(case_id)
    has_source = source or all(run.folder.media(case_id, "source") for run in runs)
    return Originals(source, edits, edits is handed_in) if has_source and edits else None


def copies_for(case: StudyCase, runs: Sequence[ComparedRun], originals: Originals, media: Path) -> list[Copy]:
    copies = {}
    for run in runs:
        edit = case.edits[run.name]
        copies[edit.video] = Copy(originals.edits[run.name], media / edit.video, frames=edit.frames)
        name = edit.source or case.source
        placement = placement_of(run, case.id)
        if originals.source is None:
            small = run.folder.media(case.id, "source")
            assert small
            copies[name] = Copy(small, media / name)
        elif edit.source and placement:
            copies[name] = Copy(originals.source, media / name, _SOURCE_SIDE, placement.end, placement.crop)
        else:
            copies[name] = Copy(originals.source, media / name, _SOURCE_SIDE)
    return list(copies.values())


def copy_for_browser(task: Copy) -> None:
    """Copies the stream if a browser can play it, and otherwise encodes it without visible loss."""
    with VideoReader(task.original) as reader:
        whole = reader.info.size
        crop = task.crop or Box.between(0, 0, *whole)
        size = fit_within((crop.width, crop.height), task.longest_side or max(whole))
        is_untouched = size == whole and task.frames is None
        can_remux = is_untouched and reader.browser_ready and all(reader.browser_ready for _ in reader)
    if can_remux:
        remux(task.original, task.path)
        return
    with VideoReader(task.original) as reader, VideoWriter(task.path, reader.info.fps) as writer:
        for frame in islice(reader, task.frames):
            writer.write(resize(frame.rgb(whole)[crop.y : crop.bottom, crop.x : crop.right], size))
