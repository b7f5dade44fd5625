"""One pass over an edit and one over its source, which feed every metric. This runs in workers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ..core.errors import IvekitError, UnreadableVideo
from ..core.media import Frame, Size, VideoInfo, VideoReader, count_frames, fit_within, spread
from ..core.media.discovery import frame_files
from ..core.records import Box
from .alignment import center_crop, matching_frames
from .rows import Shape

MIN_FRAMES = 8
_MOST_BELIEVED_FRAMES = 1_000_000


class InvalidEdit(IvekitError):
    """The edit can't be scored, through no fault of ours."""


@dataclass(frozen=True)
class Picture:
    """A frame at the edit's size and shape."""

    frame: Frame
    size: Size
    crop: Box | None

    def rgb(self, longest_side: int | None = None) -> np.ndarray:
        return self.frame.rgb(fit_within(self.size, longest_side or max(self.size)), self.crop)

    def gray(self, longest_side: int) -> np.ndarray:
        return self.frame.gray(fit_within(self.size, longest_side), self.crop)


class Meter(ABC):
    """Sees every frame in turn, and holds on to only a few."""

    @abstractmethod
    def feed(self, picture: Picture) -> None: ...

    @abstractmethod
    def reading(self) -> Any: ...


@dataclass(frozen=True)
class Sampling:
    count: int
    longest_side: int


@dataclass(frozen=True)
class Needs:
    meters: frozenset[type[Meter]]
    samplings: frozenset[Sampling]


@dataclass(frozen=True)
class View:
    """`shape` is the video's own. Readings and samples are taken after alignment."""

    shape: Shape
    crop: Box | None
    readings: dict[type[Meter], Any]
    samples: dict[Sampling, list[np.ndarray]]


@dataclass(frozen=True)
class Pair:
    edit: View
    source: View


@dataclass(frozen=True)
class ViewTask:
    case_id: str
    edit: Path
    source: Path
    of_edit: Needs
    of_source: Needs


def view_pair(task: ViewTask) -> Pair:
    """Raises `InvalidEdit` for a bad edit, and `UnreadableVideo` for a bad source."""
    try:
        edit = _view(task.edit, task.of_edit, None)
    except UnreadableVideo as error:
        raise InvalidEdit(f"the edit can't be read: {error}") from None
    try:
        source = _view(task.source, task.of_source, edit.shape)
    except UnreadableVideo as error:
        raise UnreadableVideo(f"the source {task.source.name} can't be read: {error}") from None
    if edit.shape.frames < (needed := min(MIN_FRAMES, source.shape.frames)):
        raise InvalidEdit(f"the edit is cut to {edit.shape.frames} of the {needed} frames it needs at least")
    return Pair(edit, source)


def expected_frames(reader: VideoReader) -> int:
    claimed = len(frame_files(reader.path)) if reader.path.is_dir() else reader.info.claimed_frames
    return claimed if claimed and claimed <= _MOST_BELIEVED_FRAMES else count_frames(reader.path)


def _view(path: Path, needs: Needs, align_to: Shape | None) -> View:
    """Sampling needs the number of frames, so a header that lacks it or lies costs a second decode."""
    with VideoReader(path) as reader:
        expected = expected_frames(reader)
        view = _Pass(needs, expected, align_to).run(reader)
    if view.shape.frames == expected:
        return view
    with VideoReader(path) as reader:
        return _Pass(needs, view.shape.frames, align_to).run(reader)


class _Pass:
    def __init__(self, needs: Needs, frames: int, align_to: Shape | None) -> None:
        kept = matching_frames(frames, align_to.frames if align_to else frames)
        self._kept = set(kept)
        self._picks = {it: {kept[at] for at in spread(0, len(kept), it.count)} for it in needs.samplings}
        self._meters = {kind: kind() for kind in needs.meters}
        self._size = align_to and (align_to.width, align_to.height)

    def run(self, reader: VideoReader) -> View:
        info = reader.info
        crop = center_crop(info, self._size) if self._size else None
        samples: dict[Sampling, list[np.ndarray]] = {sampling: [] for sampling in self._picks}
        frames = 0
        for frame in reader:
            frames += 1
            if frame.index not in self._kept:
                continue
            picture = Picture(frame, self._size or info.size, crop)
            for meter in self._meters.values():
                meter.feed(picture)
            for sampling, picks in self._picks.items():
                if frame.index in picks:
                    samples[sampling].append(picture.rgb(sampling.longest_side))
        readings = {kind: meter.reading() for kind, meter in self._meters.items()}
        return View(_shape(info, frames), crop, readings, samples)


def _shape(info: VideoInfo, frames: int) -> Shape:
    return Shape(width=info.size[0], height=info.size[1], frames=frames, fps=round(float(info.fps), 3))
