"""Fixing a clip by hand: its crop, its first and last frame, text to paint out, and a split in two."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from pydantic_core import to_jsonable_python

from ...core.cache import fingerprint
from ...core.errors import InputError
from ...core.records import Clip
from ...core.workfolder.decisions import Decision, new_id
from ...core.workfolder.extent import Extent
from ...core.workfolder.masks import drawn_for, fitted_mask, share_left
from ...core.workfolder.reviewed import clip_parts
from ...curation.pipeline.fixing import FIXED_FIELDS, Fix, fixed_clip
from ..previews import Previews
from ..state import ReviewState, Step
from .clip_videos import write_video

_MOST_OF_A_MASK = 0.5


def fix_clip(
    state: ReviewState, previews: Previews, clip_id: str, fix: Fix, split_at: int | None, since: int | None
) -> Step:
    """Writes the video and fits the masks, and then saves the decision. Holds no lock while it encodes."""
    snapshot = state.snapshot()
    clip = snapshot.outcome("clip", clip_id).row
    scan = previews.scan(clip)
    if split_at is not None and not fix.extent.start < split_at < fix.extent.end:
        raise InputError("The split must lie between the first frame and the last.")
    first = fixed_clip(
        clip, _between(fix, fix.extent.start, split_at or fix.extent.end), scan, snapshot.recipe
    )
    second = None
    if split_at is not None:
        second = fixed_clip(_new_part(clip), _between(fix, split_at, fix.extent.end), scan, snapshot.recipe)
    elif clip.status == "kept" and _picture(first) == _picture(clip):
        return Step(None)
    for part in filter(None, (first, second)):
        write_video(state.work, previews, part)
    cut_into = _fit_masks(snapshot, first)
    changes = {name: to_jsonable_python(getattr(first, name)) for name in FIXED_FIELDS}
    with state.current():
        state.check_undecided("clip", clip_id, len(snapshot.log) if since is None else since)
        decisions = [state.decision("clip", clip_id, "fix", changes=changes, cuts_into=cut_into)]
        if second:
            row = second.model_dump(mode="json")
            decisions.append(
                Decision(kind="clip", target=second.id, action="split", changes=row, seen=clip_parts(second))
            )
        return Step(state.record(decisions))


def check_undoable(state: ReviewState, step: Sequence[Decision]) -> None:
    """A later fix of a split clip still has the split's end, so the second part's frames would be lost."""
    for decision in (decision for decision in step if decision.action == "fix"):
        fixes = [other for other in state.decisions.on("clip", decision.target) if other.action == "fix"]
        if fixes[-1].id != decision.id:
            raise InputError(f"{state.name('clip', decision.target)} was fixed again since. Undo that first.")


def _between(fix: Fix, start: int, end: int) -> Fix:
    return replace(fix, extent=replace(fix.extent, start=start, end=end))


def _new_part(clip: Clip) -> Clip:
    """A split is mostly at a missed cut, so what was said of the clip doesn't pass to its second part."""
    fields = {"id": fingerprint(clip.id, new_id())[:16], "caption": None, "tags": {}, "tag_confidence": {}}
    return clip.model_copy(update=fields)


def _picture(clip: Clip) -> tuple[Any, ...]:
    painted = [(mark.band, mark.start_frame, mark.end_frame, mark.solid) for mark in clip.painted_overlays]
    return Extent.of(clip), painted


def _fit_masks(state: ReviewState, clip: Clip) -> list[str]:
    """Returns the cases that lose most of a mask, since their target may be out of the picture."""
    stored, extent = state.stored_clips[clip.id], Extent.of(clip)
    cut_into = []
    for case_id in state.cases_of.get(clip.id, []):
        instructions = state.outcome("case", case_id).row.instructions
        for region in (instruction.region for instruction in instructions if instruction.region):
            old, mask = drawn_for(region, stored), state.work.root / region
            if fitted_mask(state.work.root, region, stored, clip) == region or not (old and extent):
                continue
            if share_left(mask, old, extent) < _MOST_OF_A_MASK:
                cut_into.append(case_id)
    return list(dict.fromkeys(cut_into))
