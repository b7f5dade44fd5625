"""From a file's scan to its candidate clips. Nothing here decodes."""

from collections.abc import Sequence
from itertools import pairwise
from math import ceil

import numpy as np

from ...core.cache import fingerprint
from ...core.config.recipe import Recipe
from ...core.media.frame import square_pixel_size
from ...core.records import Box, Clip
from ..analysis.scan import Scan
from ..borders.bars import shot_bars
from ..borders.picture import with_blur, without_borders
from ..quality.filters import apply_thresholds
from ..quality.motion import camera_motion, motion_measures
from ..quality.picture import PICTURE_MEASURES
from ..shots.cuts import find_cuts
from ..shots.transitions import Span, Transition, find_transitions, runs
from ..sources import Source, crop_text
from .listed import are_one_clip, frames_of

_MIN_REMNANT = 6


def row_for(source: Source, content_hash: str | None = None) -> Clip:
    """A row that stands for the whole source, until `place` gives it a span."""
    return Clip(
        id=fingerprint(content_hash, source.key)[:16],
        source=source.path,
        source_hash=content_hash,
        source_id=source.id,
        license=source.license,
        url=source.url,
        attribution=source.attribution,
    )


def find_shots(scan: Scan, recipe: Recipe) -> list[Span]:
    """The stretches between cuts and changes of size, less their transitions."""
    return _shots_and_transitions(scan, recipe)[0]


def find_pictures(scan: Scan, shots: Sequence[Span], recipe: Recipe) -> list[Box]:
    """Each shot's part of the frame, inside its borders."""
    if not recipe.borders.enabled:
        return [scan.whole_frame.even()] * len(shots)
    sides = [scan.sampled("sides", *shot) for shot in shots]
    seen_in_file = sorted({tuple(shot_bars(shot_sides, scan.size)) for shot_sides in sides})
    pictures = []
    for shot, shot_sides in zip(shots, sides, strict=True):
        depths = with_blur(shot_bars(shot_sides, scan.size, seen_in_file), scan.sampled("blur", *shot))
        pictures.append(without_borders(scan.size, depths, recipe.borders.min_pixels).even())
    return pictures


def span_in(source: Source, scan: Scan) -> Span:
    """The source's frames at the constant rate. They may lie outside the video."""
    start = scan.frame_of_stored(source.start_frame or 0)
    return start, scan.frame_of_stored(source.end_frame) if source.end_frame else scan.frames


def objection(source: Source, scan: Scan) -> tuple[str, str] | None:
    """The reason and the detail, if a list asks for what the video doesn't have."""
    start, end = span_in(source, scan)
    if start >= end or end > scan.frames:
        return "span_outside_video", f"frames {start} to {end} are asked for, and it has {scan.frames}"
    if source.crop and source.crop.overlap(scan.whole_frame) != source.crop:
        size = "×".join(map(str, scan.size))
        return "crop_outside_video", f"the crop {crop_text(source.crop)} is asked for, and it is {size}"
    return None


def candidates(
    source: Source, content_hash: str, scan: Scan, recipe: Recipe, taken: Sequence[Span] = ()
) -> list[Clip]:
    """Rows for all of the source's frames, but for the spans that a list has `taken` out of it."""
    row = row_for(source, content_hash)
    start, end = span_in(source, scan)
    if refusal := objection(source, scan):
        row.start_frame, row.end_frame = start, max(start, end)
        row.reject(*refusal)
        return [row]
    shots, transitions = ([(start, end)], []) if source.has_span else _shots_and_transitions(scan, recipe)
    crops = [source.crop.even()] * len(shots) if source.crop else find_pictures(scan, shots, recipe)
    clips = [
        place(row, scan, span, crop, recipe)
        for shot, crop in zip(shots, crops, strict=True)
        for span in _divide(shot, scan.fps, recipe)
    ]
    for gap in transitions:
        crop = min(clips, key=lambda clip: abs(clip.start_frame - gap.end)).crop or scan.whole_frame
        clips.append(place(row, scan, (gap.start, gap.end), crop, recipe))
        clips[-1].reject("transition", gap.kind)
    rows = [left for clip in clips for left in _left_beside(clip, taken, scan, recipe)]
    return sorted(rows, key=lambda clip: clip.start_frame)


def _left_beside(clip: Clip, taken: Sequence[Span], scan: Scan, recipe: Recipe) -> list[Clip]:
    """The clip, or where a listed span takes its place, a row for each stretch that is left of it."""
    if not any(are_one_clip(span, frames_of(clip)) for span in taken):
        return [clip]
    is_left = np.zeros(scan.frames, bool)
    is_left[clip.start_frame : clip.end_frame] = True
    for start, end in taken:
        is_left[start:end] = False
    rows = [place(clip, scan, span, clip.crop or scan.whole_frame, recipe) for span in runs(is_left)]
    for row in rows:
        row.reject("outside_span", "a list gives other frames of this shot")
    return rows


def place(row: Clip, scan: Scan, span: Span, crop: Box, recipe: Recipe) -> Clip:
    """A copy of the row with this span and crop, measured and filtered."""
    start, end = span
    width, height = square_pixel_size(crop.width, crop.height, scan.pixel_aspect)
    fps = scan.fps
    pictures = np.median(scan.sampled("picture", start, end), axis=0)
    short_side = min(width, height) / scan.enlargement((start + end) // 2)
    measures = {
        "short_side": short_side,
        "seconds": (end - start) / fps,
    }
    if quantizer := np.median(scan.sampled("quantizer", start, end)):
        measures["quantizer"] = quantizer
    measures |= dict(zip(PICTURE_MEASURES, pictures, strict=True))
    measures |= motion_measures(scan.series, start, end, fps)
    clip = row.model_copy(
        update={
            "id": fingerprint(row.source_hash, start, end)[:16],
            "start_frame": start,
            "end_frame": end,
            "crop": crop,
            "width": width,
            "height": height,
            "frames": end - start,
            "fps": fps,
            "measures": {name: round(float(value), 4) for name, value in measures.items()},
            "camera_motion": camera_motion(measures),
            "notes": scan.series["notes"].tolist(),
        }
    )
    apply_thresholds(clip, recipe)
    return clip


def _shots_and_transitions(scan: Scan, recipe: Recipe) -> tuple[list[Span], list[Transition]]:
    """Together they cover every frame once. A few frames beside a transition count as part of it."""
    if not recipe.shots.enabled:
        return [(0, scan.frames)], []
    cuts = {*find_cuts(scan.series["cuts"], recipe.shots.min_change), *scan.size_changes}
    shots = list(pairwise([0, *sorted(cuts), scan.frames]))
    transitions = find_transitions(scan.series, shots) if recipe.shots.transitions else []
    steady = np.ones(scan.frames, bool)
    for transition in transitions:
        steady[transition.start : transition.end] = False
    parts = [
        (start + first, start + last)
        for start, end in shots
        for first, last in runs(steady[start:end])
        if last - first >= min(_MIN_REMNANT, end - start)
    ]
    if not parts:
        return shots, []
    gaps = []
    for (_, start), (end, _) in pairwise([(0, 0), *parts, (scan.frames, scan.frames)]):
        if start < end:
            kinds = (found.kind for found in transitions if found.start < end and start < found.end)
            gaps.append(Transition(start, end, ", ".join(dict.fromkeys(kinds))))
    return parts, gaps


def _divide(shot: Span, fps: float, recipe: Recipe) -> list[Span]:
    """Equal parts that the longest split holds, or full ones and a rest where equal ones fit no split."""
    start, end = shot
    longest = max(split.max_frames or end - start for split in recipe.splits.values())
    if recipe.quality.enabled and recipe.quality.max_seconds:
        longest = min(longest, max(1, int(recipe.quality.max_seconds * fps)))
    parts = ceil((end - start) / longest)
    if any(split.holds((end - start) // parts) for split in recipe.splits.values()):
        return list(pairwise(start + (end - start) * part // parts for part in range(parts + 1)))
    return list(pairwise([*range(start, end, longest), end]))
