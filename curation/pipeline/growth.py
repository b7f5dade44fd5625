"""How new footage and new decisions join what a work folder already holds."""

from collections import defaultdict
from collections.abc import Collection, Sequence

from ...core.cache import fingerprint
from ...core.records import CREDITS, Clip
from ...core.workfolder.reviewed import Decisions, Verdict
from ..sources import Source
from .listed import ListedSpan, are_one_clip, frames_of


class Verdicts:
    """What people have decided about the rows that a work folder holds."""

    def __init__(self, previous: Sequence[Clip], decisions: Decisions) -> None:
        self._decisions = decisions
        decided = decisions.targets("clip")
        self._outcomes = {clip.id: decisions.clip(clip) for clip in previous if clip.id in decided}
        self._places = {
            clip_id: (outcome.row.split, outcome.row.path) for clip_id, outcome in self._outcomes.items()
        }

    def of(self, clip: Clip) -> Verdict | None:
        outcome = self._outcomes.get(clip.id)
        return outcome.verdict if outcome else None

    def is_fixed(self, clip_id: str) -> bool:
        return clip_id in self._outcomes and self._outcomes[clip_id].row.fixed_in_review

    def pictured(self, clip: Clip) -> Clip:
        """The row itself, or a copy with the frames and the crop that a person gave it."""
        return self._decisions.fixed(clip)

    def staying(self, fresh: Sequence[Clip], reselect: bool) -> set[str]:
        """The ids of the reviewed clips that aren't decided again.

        With `reselect`, those are what a person rejected or fixed, and what they kept and the recipe
        wouldn't offer.
        """
        offered = {clip.id for clip in fresh if clip.status == "kept"}
        return {
            clip_id
            for clip_id, outcome in self._outcomes.items()
            if not reselect
            or outcome.verdict == "reject"
            or outcome.row.fixed_in_review
            or (outcome.verdict and clip_id not in offered)
        }

    def restore(self, clip: Clip) -> bool:
        """Keep the clip if a person did."""
        split, path = self._places.get(clip.id, (None, None))
        if self.of(clip) != "keep" or not split:
            return False
        if clip.status != "kept" and not self.is_fixed(clip.id):  # An undo must find the row as it was.
            clip.keep()
            clip.split, clip.path = split, path
        return True


def settled_rows(
    previous: Sequence[Clip], fresh: Sequence[Clip], prompted: set[str], reviewed: set[str], refused: set[str]
) -> list[Clip]:
    """The rows that stay as they are: prompted, reviewed and `refused` ones, and those with no footage."""
    paths = {clip.source for clip in fresh}
    unusable = {clip.source for clip in fresh if clip.crop is None and clip.reason != "span_outside_video"}
    moved_to = {clip.source_hash: clip.source for clip in reversed(fresh) if clip.source_hash}
    settled = []
    for clip in previous:
        if clip.source not in paths:
            clip.source = moved_to.get(clip.source_hash or "", clip.source)
        gone = clip.source_hash is not None and clip.source not in paths
        if clip.id in refused:
            settled.append(clip)
        elif clip.path and (gone or clip.source in unusable or clip.id in prompted or clip.id in reviewed):
            clip.keep()  # Only its caption can have failed.
            settled.append(clip)
        elif clip.id in reviewed and clip.status == "rejected":
            settled.append(clip)
        elif gone:
            if clip.status == "failed":
                clip.reject("absent", "the file went away before it could be curated")
            settled.append(clip)
    return settled


def rows_beside(
    settled: Sequence[Clip], fresh: Sequence[Clip], verdicts: Verdicts, listed: Collection[ListedSpan]
) -> list[Clip]:
    """The fresh rows that aren't settled ones over again, each with an id of its own."""
    by_file: dict[tuple[str, str | None], list[Clip]] = defaultdict(list)
    for clip in settled:
        by_file[clip.source, clip.source_hash].append(clip)
    ids = {clip.id for clip in settled}
    rows = []
    for clip in fresh:
        of_file = by_file[clip.source, clip.source_hash]
        covered = [old for old in of_file if overlap(old, clip)]
        same = [
            old for old in covered if (old.start_frame, old.end_frame) == (clip.start_frame, clip.end_frame)
        ]
        for old in same or covered:
            for credit in CREDITS:  # A licence can be added or corrected.
                setattr(old, credit, getattr(clip, credit) or getattr(old, credit))
        if same and clip.crop:  # Without a crop, the row says what is wrong with a list.
            continue
        if clip.status == "kept" and (holder := _holder(clip, of_file, verdicts, listed)):
            clip.reject("overlaps_prompted", why_it_stays(holder, verdicts))
        while clip.id in ids:  # The same bytes under another name.
            clip.id = fingerprint(clip.id)[:16]
        ids.add(clip.id)
        rows.append(clip)
    return rows


def why_it_stays(clip: Clip, verdicts: Verdicts) -> str:
    """Why a clip doesn't give way to another cut of its frames, and what would make it."""
    if verdicts.is_fixed(clip.id):
        return f"clip {clip.id} was fixed in review; change it there, or undo that"
    if verdicts.of(clip):
        return f"clip {clip.id} was reviewed; fix it in review, or undo your verdict and pass --reselect"
    return f"clip {clip.id} has cases or corrections; fix it in review to keep them, or pass --reselect"


def _holder(
    clip: Clip, settled: Sequence[Clip], verdicts: Verdicts, listed: Collection[ListedSpan]
) -> Clip | None:
    """The settled clip that has this one's frames. What a person cut may share a few with its neighbours."""
    is_listed = any(span.holds(clip) for span in listed)
    for stored in settled:
        old = verdicts.pictured(stored)
        is_given_up = old.fixed_in_review and verdicts.of(old) == "reject"
        if old.status != "kept" or is_given_up or not (overlap(old, clip) and overlap(stored, clip)):
            continue
        if are_one_clip(frames_of(old), frames_of(clip)) or not (is_listed or old.fixed_in_review):
            return old
    return None


def overlap(first: Source | Clip, second: Source | Clip) -> bool:
    starts, ends = zip(frames_of(first), frames_of(second), strict=True)
    return max(starts) < min(ends)
