"""The inspection of one edit, in a worker: one light pass over it, and one over its source."""

from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import numpy as np

from ....core.errors import UnreachableVideo
from ....core.execution.worker import computing
from ....core.media import VideoReader, fit_within, spread
from ....core.media.frame import resize
from ...frames.alignment import Alignment, possible_sizes, possible_times
from ...frames.decode import (
    blaming_input,
    blaming_the_edit,
    check_scorable,
    expected_frames,
    read_video,
    shape_of,
)
from ...frames.probes import Meter, Picture, Probe, Readings, Stream
from ...frames.sharpness import relative_sharpness
from ...results.rows import Shape
from .copies import is_copy, is_side_by_side
from .edges import edge_field
from .record import Inspection
from .stillness import Movements, find_repeats
from .writing import new_writing

VERSION = 2
_MOMENTS = 6
_KEPT_SIDE = 640
_MATCHED_SIDE = 256
_SHARPNESS_SIDE = 448


@dataclass(frozen=True)
class InspectionTask:
    edit: Path
    source: Path
    reads_text: bool


@dataclass(frozen=True)
class _Frames(Probe[dict[int, np.ndarray]]):
    positions: frozenset[int]

    def meter(self, stream: Stream) -> Meter[dict[int, np.ndarray]]:
        return _Keeper(self.positions)


class _Keeper(Meter[dict[int, np.ndarray]]):
    def __init__(self, positions: frozenset[int]) -> None:
        self._positions = positions
        self._images: dict[int, np.ndarray] = {}

    def wants(self, position: int) -> bool:
        return position in self._positions

    def feed(self, picture: Picture) -> None:
        self._images[picture.position] = picture.rgb(_KEPT_SIDE)

    def reading(self) -> dict[int, np.ndarray]:
        return self._images


class _Plan:
    """The moments at which the two videos are compared, and the source's frames that each could show."""

    def __init__(self, source: Shape, edit: Shape) -> None:
        self.source = source
        self.edit = edit
        self.matched = possible_times(source, edit)
        self.moments = spread(0, min(map(len, self.matched.values())), _MOMENTS)
        self.throughout = spread(0, edit.frames, _MOMENTS)
        self.edit_frames = _Frames(frozenset([0, *self.moments, *self.throughout]))
        candidates = [frames[moment] for frames in self.matched.values() for moment in self.moments]
        self.source_frames = _Frames(frozenset([0, *candidates]))
        self.movements = Movements(edit.width / edit.height)


def inspect_edit(task: InspectionTask) -> Inspection:
    """Raises `InvalidEdit` for a bad edit, and `UnreadableVideo` for a bad source."""
    with blaming_input("source", task.source):
        source_shape = _claimed_shape(task.source)
    with blaming_the_edit():
        edit_shape = _claimed_shape(task.edit)
    for _ in range(2):  # A file may claim a wrong number of frames.
        check_scorable(edit_shape, source_shape)
        plan = _Plan(source_shape, edit_shape)
        with blaming_the_edit():
            edit = read_video(task.edit, [plan.edit_frames, plan.movements], frames=edit_shape.frames)
        with blaming_input("source", task.source):
            source = read_video(task.source, [plan.source_frames, plan.movements], frames=source_shape.frames)
        if (edit.shape, source.shape) == (edit_shape, source_shape):
            with computing():
                return _compare(plan, edit, source, task.reads_text)
        edit_shape, source_shape = edit.shape, source.shape
    raise UnreachableVideo("it changed while it was being read")


def _claimed_shape(video: Path) -> Shape:
    with VideoReader(video) as reader:
        return shape_of(reader, expected_frames(reader))


def _compare(plan: _Plan, edit: Readings, source: Readings, reads_text: bool) -> Inspection:
    edit_frames, source_frames = edit[plan.edit_frames], source[plan.source_frames]
    size = plan.edit.width, plan.edit.height
    edited = [edit_frames[moment] for moment in plan.moments]

    def originals(alignment: Alignment) -> list[np.ndarray]:
        frames = (source_frames[plan.matched[alignment.time][moment]] for moment in plan.moments)
        return [alignment.visible_part(frame, size) for frame in frames]

    small = fit_within(size, _MATCHED_SIDE)
    fields = [edge_field(image, small) for image in edited]

    def fit(alignment: Alignment) -> float:
        pairs = zip(fields, originals(alignment), strict=True)
        return round(fmean(float(field @ edge_field(image, small)) for field, image in pairs), 4)

    ways = [Alignment(how, time) for how in possible_sizes(plan.source, plan.edit) for time in plan.matched]
    fits = {way: fit(way) for way in ways}
    best = max(ways, key=lambda way: fits[way])
    looks_like = None
    if any(is_copy(edited, originals(way), Alignment("stretch")) for way in ways):
        looks_like = "copy"
    elif is_side_by_side(edit_frames[0], source_frames[0]):
        looks_like = "side_by_side"
    throughout = [edit_frames[moment] for moment in plan.throughout]
    matched = plan.matched[best.time]
    return Inspection(
        edit=plan.edit,
        source=plan.source,
        fits={way.size: {time: fits[Alignment(way.size, time)] for time in plan.matched} for way in ways},
        used_frames=len(matched),
        looks_like=looks_like,
        repeats=find_repeats(edit[plan.movements], source[plan.movements], matched),
        moving_share=round(source[plan.movements].moving_share, 3),
        sharpness=_relative_sharpness(edited, originals(best), plan),
        writing=new_writing(throughout, originals(best)) if reads_text else [],
    )


def _relative_sharpness(edited: list[np.ndarray], originals: list[np.ndarray], plan: _Plan) -> float:
    size = fit_within((plan.edit.width, plan.edit.height), _SHARPNESS_SIDE)
    ours, theirs = (
        [resize(np.ascontiguousarray(image), size) for image in video] for video in (edited, originals)
    )
    return round(relative_sharpness(ours, theirs), 3)
