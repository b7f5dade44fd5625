"""The streaming reader that every stage decodes through."""

import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain
from pathlib import Path
from typing import Self

import av
import numpy as np
from av.container import InputContainer
from av.error import FFmpegError
from av.video.reformatter import VideoReformatter

from ..errors import UnreadableVideo
from ..execution.worker import heartbeat
from .blame import placing_blame, require_memory
from .bounds import check_duration, check_file, check_size
from .container import decode, main_stream, open_container
from .frame import PLANAR_FORMATS, Frame, Size, square_pixel_size
from .images import frame_files, is_animation, read_animation, read_frame_files, still_images
from .normalize import Normalizer
from .survey import Survey, nominal_rate, survey
from .timeline import DEFAULT_FPS, Timeline
from .truncation import is_truncated

READER_VERSION = 2
"""Goes into the key of what is measured from frames, and changes when a file may give other frames."""

_MIN_SEEK_FRAMES = 60
_SAME_TIME = 1e-5


@dataclass(frozen=True)
class VideoInfo:
    """A video's size, rate and codec.

    `source_size` is the upright pixel grid that crops refer to; `size` has square pixels.
    `claimed_frames` is what the file's packets come to. A damaged or oddly cut one may decode to another.
    """

    source_size: Size
    pixel_aspect: float
    fps: Fraction
    claimed_frames: int
    codec: str

    @property
    def size(self) -> Size:
        return square_pixel_size(*self.source_size, self.pixel_aspect)


class VideoReader:
    """Upright, progressive, opaque, 8-bit frames at a constant rate. Iterate over it once.

    It reads a video file, an animated WebP or a folder of images. Raises `UnreadableVideo`, on opening or
    midway, for anything that can't be decoded to its end, and `UnreachableVideo` if the fault is this
    machine's: a permission, its memory or a disk.
    """

    def __init__(self, path: Path, *, quantizers: bool = False) -> None:
        self.path = path
        self._quantizers = quantizers
        self._resources = ExitStack()
        self._converter = VideoReformatter()
        self._threads = int(os.environ.get("IVEKIT_THREADS", 0))
        self._stream: av.VideoStream | None = None
        self._strays: list[str] = []
        try:
            with placing_blame(self.path):
                self._start()
        except BaseException:
            self._resources.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._resources.close()

    def __iter__(self) -> Iterator[Frame]:
        previous, time, index = None, -1.0, 0
        with placing_blame(self.path):
            for index, raw in enumerate(self.timeline.resample(self._normalize(self._decoded))):
                if raw is not previous:
                    if raw.time is None or raw.time - self.origin <= time:
                        self._timestamps_trusted = False  # Absent, out of order, or starting again.
                    time = raw.time - self.origin if self._timestamps_trusted else index / self.info.fps
                previous = raw
                check_duration(index / self.info.fps)
                yield self._frame(index, float(time), raw)
        if index + 1 < self.info.claimed_frames:
            require_memory()

    def select(self, indices: Sequence[int], times: np.ndarray | None = None) -> Iterator[Frame]:
        """The frames at ascending `indices`.

        With `times`, every frame's time from a pass that ended `seekable`, long gaps are skipped by
        seeking. The frames are the same either way.
        """
        done = 0
        # Filters carry state from frame to frame, and tone mapping takes seconds to start again.
        if times is not None and self._stream is not None and not self._normalize.changed_frames:
            for frame in self._seeking(self._stream, indices, times):
                yield frame
                done += 1
            if done == len(indices):
                return
            self._resources.close()
            self._start()
        wanted = set(indices[done:])
        if not wanted:
            return
        for frame in self:
            if frame.index in wanted:
                yield frame
            if frame.index >= indices[-1]:
                return

    @property
    def seekable(self) -> bool:
        """Whether a seek, as far as the stream has been read, gives the frames that reading through does."""
        return self._timestamps_trusted and not self._normalize.found_combing

    @property
    def browser_ready(self) -> bool:
        """Whether the stream, as far as it has been read, plays everywhere just as it is stored."""
        stream = self._stream
        info = self.info
        is_retimed = self.timeline.slots is not None
        if stream is None or self._normalize.changed_frames or is_retimed or not self._timestamps_trusted:
            return False
        plain = info.codec == "h264" and stream.pix_fmt in ("yuv420p", "yuvj420p") and info.pixel_aspect == 1
        return plain and stream.container.format.name.startswith(("mov", "matroska"))

    @property
    def notes(self) -> list[str]:
        """How the frames read so far differ from what is stored, where a user may not expect it."""
        notes = []
        if self.timeline.slots is not None:
            notes.append(f"frames were repeated or dropped to keep {float(self.info.fps):.4g} fps")
        if self._normalize.found_combing:
            notes.append("combing was removed")
        if self._normalize.found_transparency:
            notes.append("transparent parts are black")
        if self._strays:
            more = f" and {len(self._strays) - 1} more" if len(self._strays) > 1 else ""
            notes.append(f"left out as no frames: {self._strays[0]}{more}")
        return notes

    @property
    def stored_size(self) -> Size:
        """The size that the latest frame has in the file."""
        return self._normalize.latest_size

    def _start(self) -> None:
        decoded, surveyed = self._open_folder() if self.path.is_dir() else self._open_file()
        self.timeline = surveyed.timeline
        check_duration(self.timeline.frames / self.timeline.fps)
        first = next(decoded, None)
        if first is None:
            raise UnreadableVideo("it holds no frame that can be decoded")
        self._decoded = chain([first], decoded)
        self.origin = first.time or 0.0
        self._normalize = Normalizer(first, surveyed.later_sizes, self._threads)
        self._timestamps_trusted = True
        stream = self._stream
        aspect = float(stream.sample_aspect_ratio or 1) if stream else 1.0
        if abs(aspect - 1) < 0.005:
            aspect = 1.0
        elif self._normalize.transposed:
            aspect **= -1
        self.info = VideoInfo(
            source_size=self._normalize.size,
            pixel_aspect=aspect,
            fps=self.timeline.fps,
            claimed_frames=self.timeline.frames,
            codec=stream.codec_context.codec.canonical_name if stream else "images",
        )
        check_size(*self.info.size)

    def _open_folder(self) -> tuple[Iterator[av.VideoFrame], Survey]:
        paths = frame_files(self.path)
        self._strays = sorted(path.name for path in set(still_images(self.path)) - set(paths))
        return read_frame_files(paths), Survey(Timeline(DEFAULT_FPS, len(paths)))

    def _open_file(self) -> tuple[Iterator[av.VideoFrame], Survey]:
        if self.path.stat().st_size == 0:
            raise UnreadableVideo("the file is empty")
        check_file(self.path)
        if is_animation(self.path):
            return read_animation(self.path), survey(self.path)
        container = self._resources.enter_context(open_container(self.path))
        if is_truncated(self.path, container.format.name):
            raise UnreadableVideo("the file is cut short")
        self._stream = main_stream(container)
        check_size(self._stream.width, self._stream.height)
        # A count of frames is safer than a duration, which one stray timestamp can stretch.
        check_duration(self._stream.frames / nominal_rate(self._stream) or _claimed_seconds(container))
        self._stream.thread_type = "AUTO"
        self._stream.thread_count = self._threads
        # At more than 8 bits the scale of quantisers is another.
        if self._quantizers and self._stream.name == "h264" and self._stream.pix_fmt in PLANAR_FORMATS:
            self._stream.codec_context.options = {"export_side_data": "venc_params"}
        return decode(container, self._stream), survey(self.path)

    def _seeking(self, stream: av.VideoStream, indices: Sequence[int], times: np.ndarray) -> Iterator[Frame]:
        """The frames at `indices`, by seeking. It stops early if a seek doesn't land where it should."""
        container = stream.container
        frames = self._normalize(self._decoded)
        raw, position = None, -1
        assert isinstance(container, InputContainer) and stream.time_base
        for index in indices:
            wanted = times[index] + self.origin
            try:
                target = round(wanted / stream.time_base)
                is_far = index - position > _MIN_SEEK_FRAMES
                if is_far and _has_keyframe(stream, times[position + 1] + self.origin, target):
                    container.seek(target, stream=stream)
                    frames = self._normalize(decode(container, stream))
                while raw is None or raw.time < wanted - _SAME_TIME:
                    heartbeat()
                    raw = next(frames)
            except (FFmpegError, StopIteration, TypeError):
                return
            if raw.time > wanted + _SAME_TIME:
                return
            position = index
            yield self._frame(index, float(times[index]), raw)

    def _frame(self, index: int, time: float, raw: av.VideoFrame) -> Frame:
        heartbeat()
        return Frame(index, time, raw, self.info.pixel_aspect, self._converter)


def _has_keyframe(stream: av.VideoStream, after_seconds: float, until: int) -> bool:
    """Whether a seek would skip anything. A file with no index is read straight through."""
    entries = stream.index_entries
    found = entries.search_timestamp(until, backward=True)
    return found >= 0 and entries[found].timestamp * (stream.time_base or 0) > after_seconds


def _claimed_seconds(container: InputContainer) -> float:
    """The header's duration, or 0 for a transport stream, whose timestamps may restart."""
    return 0 if container.format.name.startswith("mpeg") else (container.duration or 0) / av.time_base
