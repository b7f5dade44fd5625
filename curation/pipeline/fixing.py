"""A clip with the frames, the crop and the removals that a person has chosen. Nothing here decodes."""

from collections.abc import Sequence
from dataclasses import dataclass

from ...core.config.recipe import Recipe
from ...core.errors import InputError
from ...core.records import Box, Clip, Overlay
from ...core.workfolder.extent import Extent
from ..analysis.scan import Scan
from .candidates import place
from .overlay_plan import shows
from .tasks import clip_path

SMALLEST_SIDE = 16
FIXED_FIELDS = (
    *("start_frame", "end_frame", "crop", "width", "height", "frames", "split", "path", "measures"),
    *("camera_motion", "overlays", "possible_overlays", "overlay_check", "inpainted", "fixed_in_review"),
)


@dataclass(frozen=True)
class Fix:
    """`marks` are the places to paint out."""

    extent: Extent
    marks: Sequence[Overlay] = ()


def fixed_clip(clip: Clip, fix: Fix, scan: Scan, recipe: Recipe) -> Clip:
    """It is measured again, but no threshold applies to it. Raises InputError where it can't be made."""
    start, end, crop = fix.extent.start, fix.extent.end, fix.extent.crop
    _check(fix.extent, scan)
    new = place(clip, scan, (start, end), crop, recipe)
    if new.split is None:
        ranges = (
            f"{split.min_frames} to {split.max_frames or 'any number'}" for split in recipe.splits.values()
        )
        raise InputError(f"No split holds {new.frames} frames. The recipe takes {', or '.join(ranges)}.")
    new.keep()
    new.id = clip.id
    new.fixed_in_review = True
    new.measures = clip.measures | new.measures  # Those of the networks are still the best guess.
    new.overlays = [mark for mark in (_within(mark, fix.extent) for mark in fix.marks) if mark]
    new.inpainted = bool(new.overlays)
    _carry_findings(clip, new)
    new.path = clip_path(new)
    return new


def _check(extent: Extent, scan: Scan) -> None:
    crop = extent.crop
    if extent.start >= extent.end:
        raise InputError("The first frame must come before the last.")
    if extent.start < 0 or extent.end > scan.frames:
        raise InputError(f"The source has the frames 0 to {scan.frames - 1}.")
    if min(crop.width, crop.height) < SMALLEST_SIDE:
        raise InputError(f"The crop must be at least {SMALLEST_SIDE} pixels wide and high.")
    if crop.overlap(scan.whole_frame) != crop:
        raise InputError(f"The crop reaches outside the source, which is {scan.size[0]}×{scan.size[1]}.")
    if crop != crop.even():
        raise InputError("The crop's four numbers must be even, as H.264 video needs.")


def _within(mark: Overlay, extent: Extent) -> Overlay | None:
    band: Box = mark.band.overlap(extent.crop)
    start, end = max(mark.start_frame, extent.start), min(mark.end_frame, extent.end)
    if min(band.width, band.height) < 2 or start >= end:
        return None
    return mark.model_copy(
        update={"band": band, "start_frame": start, "end_frame": end, "action": "inpainted"}
    )


def _carry_findings(old: Clip, new: Clip) -> None:
    """What curation found stays on record. It vouches only for pixels that it has read."""
    found = [*old.overlays, *old.possible_overlays]
    showing = [overlay for overlay in found if shows(overlay, new)]
    new.possible_overlays = [overlay.model_copy(update={"action": None}) for overlay in showing]
    cut_away = [overlay for overlay in old.overlays if overlay.action in ("in_border", "cropped", "trimmed")]
    new.overlays = [*(overlay for overlay in cut_away if overlay not in showing), *new.overlays]
    before, after = Extent.of(old), Extent.of(new)
    was_read = before and after and before.shared_with(after) == after.volume and not new.inpainted
    if showing:
        new.overlay_check = "unsure"
    elif not was_read or old.overlay_check == "unsure":
        new.overlay_check = None
