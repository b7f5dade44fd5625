"""What a metric asks of the one pass over a video, and what it gets back."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, ClassVar, Generic, TypeVar

import cv2
import numpy as np

from ...core.errors import NO_ROOM, InputError, IvekitError
from ...core.media import Frame, Size, fit_within, spread
from ...core.media.frame import resize
from ...core.plugins import cause_of, is_shipped
from ..results.rows import Shape
from .alignment import Fit
from .findings import Findings

Reading = TypeVar("Reading")


class InvalidEdit(IvekitError):
    """The edit can't be scored, through no fault of ours."""


@dataclass
class Picture:
    """A frame as it is scored: the edit's own, or the source's brought to the edit's size.

    `position` counts from 0 over the frames that alignment keeps.
    """

    position: int
    frame: Frame
    fit: Fit

    def rgb(self, longest_side: int | None = None) -> np.ndarray:
        image = self._aligned
        return image if longest_side is None else resize(image, fit_within(self.fit.size, longest_side))

    def gray(self, longest_side: int) -> np.ndarray:
        whole = cv2.cvtColor(self._aligned, cv2.COLOR_RGB2GRAY)
        return resize(whole, fit_within(self.fit.size, longest_side))

    def copy(self) -> "Picture":
        """The same picture with pixels of its own."""
        twin = Picture(self.position, self.frame, self.fit)
        twin._aligned = self._aligned.copy()
        return twin

    @cached_property
    def _aligned(self) -> np.ndarray:
        return self.fit.apply(self.frame.rgb())


@dataclass(frozen=True)
class Stream:
    """What a meter is about to be fed. `fps` gives an aligned source the duration of its edit.

    `repeats` are the positions that must not count as steadiness.
    """

    frames: int
    size: Size
    fps: float
    repeats: frozenset[int] = frozenset()


class Meter(ABC, Generic[Reading]):
    """Makes one reading of a video. It is fed frames in order, and keeps few at full size."""

    reads_rgb: ClassVar[bool] = True

    def wants(self, position: int) -> bool:
        """A frame that no meter wants is never converted."""
        return True

    @abstractmethod
    def feed(self, picture: Picture) -> None: ...

    @abstractmethod
    def reading(self) -> Reading:
        """Called once, and only after all the frames of the stream."""

    def abandon(self) -> None:
        """Called instead of `reading` when the pass ends early."""


class Probe(ABC, Generic[Reading]):
    """A frozen dataclass that names a meter and its settings. Equal probes share one meter.

    A `cached` probe reads a dict of arrays. That of a source is kept for the next editor's run, so raise
    `version` with any change to its meter.
    """

    cached: ClassVar[bool] = False
    version: ClassVar[int] = 1

    @abstractmethod
    def meter(self, stream: Stream) -> Meter[Reading]: ...

    @property
    def is_shipped(self) -> bool:
        """Whether all the code that reads it is ivekit's."""
        return is_shipped(type(self))

    def identity(self) -> Any:
        """All that decides the reading, besides the frames."""
        return type(self).__qualname__, self.version, self


@dataclass(frozen=True)
class Watch(Probe[Reading]):
    """The probe for a meter that has no settings."""

    kind: type[Meter[Reading]]

    def meter(self, stream: Stream) -> Meter[Reading]:
        return self.kind()

    @property
    def is_shipped(self) -> bool:
        return is_shipped(self.kind)


@dataclass(frozen=True)
class Sampling(Probe[list[np.ndarray]]):
    """Evenly spaced frames, shrunk."""

    count: int
    longest_side: int

    def meter(self, stream: Stream) -> Meter[list[np.ndarray]]:
        return _Sampler(set(spread(0, stream.frames, self.count)), self.longest_side)


class _Sampler(Meter[list[np.ndarray]]):
    def __init__(self, positions: set[int], longest_side: int) -> None:
        self._positions = positions
        self._longest_side = longest_side
        self._images: list[np.ndarray] = []

    def wants(self, position: int) -> bool:
        return position in self._positions

    def feed(self, picture: Picture) -> None:
        self._images.append(picture.rgb(self._longest_side))

    def reading(self) -> list[np.ndarray]:
        return self._images


@dataclass(frozen=True)
class Readings:
    """What a pass found: `readings[probe]` is that probe's. `shape` is the video's own, unaligned.

    The reading of a meter that raised is its error, which reaches only the metrics that ask for it.
    """

    shape: Shape
    readings: dict[Probe[Any], Any]

    def __getitem__(self, probe: Probe[Reading]) -> Reading:
        if probe not in self.readings:
            raise IvekitError(f"it reads {probe}, which its `probes` doesn't name")
        reading = self.readings[probe]
        if isinstance(reading, IvekitError):
            raise reading
        return reading


@dataclass(frozen=True)
class Pair:
    """The readings of an edit and of its source, from which a metric makes its score.

    `masks` has readings for each instruction that has a region, aligned as the source is.
    """

    edit: Readings
    source: Readings
    masks: tuple[Readings | None, ...] = ()
    findings: Findings = field(default_factory=Findings)


def metric_error(error: Exception, shipped: bool = True) -> IvekitError:
    """An error that spoils one metric of one case, in a form that pickles. Any that spoils more is raised.

    A file that a plug-in can't open is the plug-in's trouble alone, unless the disk is full.
    """
    is_machines_fault = isinstance(error, OSError) and (shipped or error.errno in NO_ROOM)
    if is_machines_fault or isinstance(error, InputError):
        raise error
    if isinstance(error, IvekitError):
        return error
    return IvekitError(f"{type(error).__name__}: {error}" if shipped else cause_of(error))
