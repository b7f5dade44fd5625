"""Keeping and rejecting. Keeping a clip that curation turned down restores it, and writes its video."""

from collections.abc import Sequence
from typing import Any

from ...core.config.recipe import Recipe
from ...core.errors import InputError
from ...core.records import Clip
from ...core.workfolder.decisions import Kind
from ...core.workfolder.reviewed import Verdict
from ..previews import Previews
from ..state import ReviewState, Step
from .clip_videos import write_video


def record_verdicts(
    state: ReviewState,
    previews: Previews,
    kind: Kind,
    targets: Sequence[str],
    verdict: Verdict,
    note: str,
    since: int | None = None,
) -> Step:
    """Saves a verdict on the targets, as one step. Restoring is slow, and gives way to later decisions."""
    since = len(state.snapshot().log) if since is None else since
    restored, refused = {}, {}
    if kind == "clip" and verdict == "keep":
        for target in targets:
            try:
                restored[target] = _restore(state, previews, target)
            except InputError as error:
                refused[target] = str(error)
    with state.current():
        for target in restored if any(restored.values()) else ():
            try:
                state.check_undecided(kind, target, since)
            except InputError as error:
                refused[target] = str(error)
        if refused.keys() == set(targets):
            raise InputError(refused[targets[0]])
        decisions = []
        for target in dict.fromkeys(targets):
            if target in refused:
                continue
            outcome = state.outcome(kind, target)
            changes = restored.get(target, {})
            if outcome.verdict != verdict or outcome.changed or note not in ("", outcome.note):
                earlier_note = outcome.note if outcome.verdict == verdict else ""
                action = "restore" if changes else verdict
                decisions.append(
                    state.decision(kind, target, action, changes=changes, note=note or earlier_note)
                )
        return Step(state.record(decisions), list(refused.values()))


def split_for(clip: Clip, recipe: Recipe) -> str:
    """The split that a restored clip would join. Raises InputError where it can't be restored."""
    if clip.crop is None:
        raise InputError("There is no picture to restore.")
    if min(clip.width, clip.height) < 2:
        raise InputError("The picture is under 2 pixels across.")
    for name, split in recipe.splits.items():
        if split.holds(clip.frames):
            return name
    raise InputError(
        f"No split holds {clip.frames} frames. Fix its first and last frame, or curate again with a wider "
        "range, as in --set splits.NAME.min_frames=N."
    )


def _restore(state: ReviewState, previews: Previews, clip_id: str) -> dict[str, Any]:
    """Writes a left-out clip's video, and returns the changes to its row. Holds no lock while it encodes."""
    with state.current():
        clip = state.clip(clip_id)
        stored = state.stored_clips[clip_id]
        recipe = state.recipe
    if stored.status == "kept" or (stored.path and stored.split) or clip.fixed_in_review:
        return {}
    split = split_for(clip, recipe)
    return {"path": write_video(state.work, previews, clip), "split": split}
