"""The one pass over a video, which feeds every meter. Decoding runs ahead in a thread of its own."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...core.errors import UnreachableVideo, UnreadableVideo
from ...core.execution.prefetch import prefetched
from ...core.execution.worker import computing
from ...core.media import Size, VideoReader, count_frames
from ..results.rows import Shape
from .alignment import Alignment, Fit
from .probes import InvalidEdit, Meter, Picture, Probe, Readings, Stream, metric_error

MIN_FRAMES = 8
MIN_SIDE = 16
_MOST_RESHAPING = 16
_MOST_BELIEVED_FRAMES = 1_000_000
_FRAMES_AHEAD = 4


@dataclass(frozen=True)
class AlignmentTarget:
    """The edit that a source is aligned to."""

    edit: Shape
    alignment: Alignment

    def fit(self, source: Size) -> Fit:
        return self.alignment.fit(source, (self.edit.width, self.edit.height))


def read_video(
    path: Path,
    probes: Collection[Probe[Any]],
    target: AlignmentTarget | None = None,
    check: Callable[[Shape], None] = lambda _: None,
    frames: int | None = None,
    used_frames: int | None = None,
    repeats: Collection[int] = (),
) -> Readings:
    """Decode a video, aligned to `target` if there is one, and return each probe's reading.

    Meters are told the number of frames, so a file that claims a wrong one costs a second decode.
    `check` may turn the video down before any meter sees it. `frames` is their number, if known.
    Of an edit, meters see only the first `used_frames`, and are told of its `repeats`.
    """
    for _ in range(2):
        with VideoReader(path) as reader:
            shape = shape_of(reader, frames or expected_frames(reader))
            check(shape)
            outcome = _Pass(reader, shape, probes, target, used_frames, repeats).run()
        if isinstance(outcome, Readings):
            return outcome
        frames = outcome
    raise UnreachableVideo("it changed while it was being read")


def check_scorable(edit: Shape, source: Shape) -> None:
    """Raises `InvalidEdit` for an edit that is too short, too small or a sliver."""
    needed = min(MIN_FRAMES, source.frames)
    if edit.frames < needed:
        raise InvalidEdit(f"the edit is cut to {edit.frames} of the {needed} frames it needs at least")
    if min(edit.width, edit.height) < min(MIN_SIDE, source.width, source.height):
        raise InvalidEdit(f"the edit is only {edit.width} × {edit.height} pixels")
    aspect_change = edit.width * source.height / (edit.height * source.width)
    if not 1 / _MOST_RESHAPING < aspect_change < _MOST_RESHAPING:
        raise InvalidEdit(f"the edit, at {edit.width} × {edit.height}, is a sliver of the source's shape")


def expected_frames(reader: VideoReader) -> int:
    claimed = reader.info.claimed_frames
    if MIN_FRAMES <= claimed <= _MOST_BELIEVED_FRAMES:
        return claimed
    return count_frames(reader.path)


def shape_of(reader: VideoReader, frames: int) -> Shape:
    width, height = reader.info.size
    return Shape(width=width, height=height, frames=frames, fps=round(float(reader.info.fps), 3))


class _Pass:
    def __init__(
        self,
        reader: VideoReader,
        shape: Shape,
        probes: Collection[Probe[Any]],
        target: AlignmentTarget | None,
        used_frames: int | None,
        repeats: Collection[int],
    ) -> None:
        self._reader = reader
        self._probes = probes
        self._shape = shape
        target = target or AlignmentTarget(self._shape, Alignment())
        self._fit = target.fit(reader.info.size)
        kept = target.alignment.matched(shape, target.edit)[:used_frames]
        self._positions = defaultdict(list)
        for position, index in enumerate(kept):
            self._positions[index].append(position)
        fps = target.edit.fps * len(kept) / (used_frames or target.alignment.used_frames(shape, target.edit))
        self._stream = Stream(len(kept), self._fit.size, fps, frozenset(repeats))
        self._decoded = 0

    def run(self) -> Readings | int:
        """The readings, or the true number of frames if that is not the expected one."""
        meters: list[_GuardedMeter] = []
        try:
            meters += (_GuardedMeter(probe, self._stream) for probe in self._probes)
            with closing(prefetched(self._pictures(meters), _FRAMES_AHEAD)) as pictures:
                for picture, wanting in pictures:
                    for meter in wanting:
                        meter.feed(picture)
            if self._decoded != self._shape.frames:
                return self._decoded
            readings = {probe: meter.reading() for probe, meter in zip(self._probes, meters, strict=True)}
            return Readings(self._shape, readings)
        finally:
            for meter in meters:
                meter.abandon()

    def _pictures(self, meters: list["_GuardedMeter"]) -> Iterator[tuple[Picture, list["_GuardedMeter"]]]:
        for frame in self._reader:
            self._decoded += 1
            for position in self._positions.get(frame.index, ()):
                picture = Picture(position, frame, self._fit)
                wanting = [meter for meter in meters if meter.wants(position)]
                if any(meter.reads_rgb for meter in wanting):
                    picture.rgb()  # Here, so that conversion overlaps with the meters too.
                yield picture, wanting


class _GuardedMeter:
    """A meter whose error, such as running out of memory, leaves the others running."""

    def __init__(self, probe: Probe[Any], stream: Stream) -> None:
        self._meter: Meter[Any] | None = None
        self._outcome: Any = None
        self._shipped = probe.is_shipped
        with self._guard():
            self._meter = probe.meter(stream)
        self.reads_rgb = bool(self._meter and self._meter.reads_rgb)

    def wants(self, position: int) -> bool:
        meter = self._meter
        try:
            return meter is not None and meter.wants(position)
        except Exception as error:
            self._outcome = metric_error(error, self._shipped)
            self._meter = None
            return False

    def feed(self, picture: Picture) -> None:
        with self._guard():
            if self._meter:
                # Should a plug-in paint on its picture, the other meters must not see that.
                self._meter.feed(picture if self._shipped else picture.copy())

    def reading(self) -> Any:
        with self._guard():
            if self._meter:
                self._outcome = self._meter.reading()
                self._meter = None
        return self._outcome

    def abandon(self) -> None:
        meter = self._meter
        self._meter = None
        if meter:
            meter.abandon()

    @contextmanager
    def _guard(self) -> Iterator[None]:
        try:
            with computing():
                yield
        except Exception as error:
            self._outcome = metric_error(error, self._shipped)
            self.abandon()


@contextmanager
def blaming_the_edit() -> Iterator[None]:
    """A damaged edit is the editor's fault, and one that this machine can't reach is not."""
    try:
        yield
    except UnreadableVideo as error:
        raise InvalidEdit(f"the edit can't be read: {error}") from None
    except UnreachableVideo as error:
        raise UnreachableVideo(f"the edit can't be read just now: {error}") from error


@contextmanager
def blaming_input(role: str, path: Path) -> Iterator[None]:
    """Names the source or the mask that can't be read."""
    try:
        yield
    except (UnreadableVideo, UnreachableVideo) as error:
        raise type(error)(f"the {role} {path.name} can't be read: {error}") from None
