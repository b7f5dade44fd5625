"""Bringing a source to its edit's size and length, as IVEBench has its users do before scoring."""

from dataclasses import dataclass, field
from typing import Literal

import cv2
import numpy as np

from ...core.errors import InputError, suggest
from ...core.media import Size
from ...core.records import Box
from ..results.rows import Shape

Axis = Literal["size", "time"]

AUTO = "auto"
AXES: tuple[Axis, ...] = ("size", "time")
_CHOICES = {"size": ("crop", "stretch"), "time": ("sample", "first", "spread", "rate", "every2", "every3")}
_STRIDES = {"first": 1, "every2": 2, "every3": 3}
_SAME_SHAPE = 0.002
_SAME_RATE = 0.01
_MOST_PADDING = 0.1


@dataclass(frozen=True)
class Fit:
    """Scale a frame to `scaled`, and cut `size` from its middle."""

    scaled: Size
    size: Size

    def apply(self, image: np.ndarray) -> np.ndarray:
        if image.shape[1::-1] != self.scaled:
            image = cv2.resize(image, self.scaled, interpolation=cv2.INTER_LANCZOS4)
        return self.cut(image)

    def cut(self, scaled: np.ndarray) -> np.ndarray:
        width, height = self.size
        full_width, full_height = self.scaled
        left, top = (full_width - width) // 2, (full_height - height) // 2
        return np.ascontiguousarray(scaled[top : top + height, left : left + width])

    def kept_of(self, source: Size) -> Box:
        """What is left of a frame of this size, in its own pixels."""
        width, height = (
            max(1, round(side * kept / full))
            for side, kept, full in zip(source, self.size, self.scaled, strict=True)
        )
        return Box(x=(source[0] - width) // 2, y=(source[1] - height) // 2, width=width, height=height)


@dataclass(frozen=True)
class Alignment:
    """What the editor did to the source. The defaults are the published protocol's."""

    size: str = "crop"
    time: str = "sample"

    def __post_init__(self) -> None:
        for name, choices in _CHOICES.items():
            chosen = getattr(self, name)
            if chosen not in choices:
                raise InputError(f"Unknown --align-{name} '{chosen}'. {suggest(chosen, choices)}")

    def fit(self, source: Size, edit: Size) -> Fit:
        if self.size == "stretch":
            return Fit(edit, edit)
        scale = max(edit[0] / source[0], edit[1] / source[1])
        return Fit((round(source[0] * scale), round(source[1] * scale)), edit)

    def visible_part(self, source: np.ndarray, edit: Size) -> np.ndarray:
        """What an edit of this shape shows of a source's frame, at the source's scale."""
        size = source.shape[1], source.shape[0]
        kept = self.fit(size, edit).kept_of(size)
        return source[kept.y : kept.bottom, kept.x : kept.right]

    def frames(self, source: int, edit: int, rate: float = 1) -> list[int]:
        """The source's frame for each of the edit's, while it lasts. `rate` is its fps over the edit's.

        As published, `sample` leaves a source that is shorter than its edit as it is.
        """
        if self.time in ("sample", "spread"):
            if source <= edit and self.time == "sample":
                return [*range(source)]
            evenly = np.linspace(0, source - 1, edit)
            return (evenly if edit <= source else evenly.round()).astype(int).tolist()
        step = _STRIDES.get(self.time, rate)
        return [index for position in range(edit) if (index := round(position * step)) < source]

    def matched(self, source: Shape, edit: Shape) -> list[int]:
        return self.frames(source.frames, edit.frames, source.fps / edit.fps if edit.fps else 1)

    def used_frames(self, source: Shape, edit: Shape) -> int:
        """How many of the edit's frames are scored. Those that come after the source's end are padding."""
        return edit.frames if self.time == "sample" else len(self.matched(source, edit))


@dataclass(frozen=True)
class AlignmentChoice:
    """The flags. Under `auto`, the `usual` way serves where neither a case nor its folder tells."""

    size: str = AUTO
    time: str = AUTO
    usual: Alignment = field(default_factory=Alignment)

    def __post_init__(self) -> None:
        for axis in AXES:
            known = (AUTO, *_CHOICES[axis])
            if (chosen := getattr(self, axis)) not in known:
                raise InputError(f"Unknown --align-{axis} '{chosen}'. {suggest(chosen, known)}")

    @classmethod
    def of(
        cls, size: str | None, time: str | None, usual: Alignment, as_published: bool
    ) -> "AlignmentChoice":
        if as_published:
            return cls(size or usual.size, time or usual.time, usual)
        return cls(size or AUTO, time or AUTO, usual)

    @property
    def without_pixels(self) -> Alignment:
        return Alignment(
            *(getattr(self.usual if getattr(self, axis) == AUTO else self, axis) for axis in AXES)
        )


def possible_sizes(source: Shape, edit: Shape) -> list[str]:
    reshaping = edit.width * source.height / (edit.height * source.width)
    return ["crop"] if abs(reshaping - 1) < _SAME_SHAPE else ["crop", "stretch"]


def possible_times(source: Shape, edit: Shape) -> dict[str, list[int]]:
    """The ways in which an editor could have come to this length, each with the source's frames."""
    names = ["sample" if edit.frames <= source.frames else "spread", "first"]
    matched = {name: Alignment(time=name).matched(source, edit) for name in names}
    is_resampled = abs(source.fps - edit.fps) > _SAME_RATE * source.fps
    for name in ("rate", "every2", "every3") if is_resampled else ("every2", "every3"):
        frames = Alignment(time=name).matched(source, edit)
        if len(frames) >= (1 - _MOST_PADDING) * edit.frames:
            matched[name] = frames
    return matched
