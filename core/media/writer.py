"""Writing H.264 MP4 files that browsers play. No metadata or audio of the source comes along."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from fractions import Fraction
from pathlib import Path
from typing import Any, Self

import av
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace, VideoReformatter

from ..execution.worker import heartbeat
from ..io.files import atomic_path
from ..records import Box
from .container import main_stream, open_container
from .frame import Frame

VISUALLY_LOSSLESS_CRF = 16
# Readers that ignore colour tags assume BT.601, so it is the one matrix that all of them get right.
_BT601 = 6
_BLACK, _WHITE, _NO_COLOR = 16, 235, 128


class VideoWriter:
    """Encodes frames at a constant rate. The file appears only when the block ends without an error."""

    def __init__(self, path: Path, fps: Fraction | float, crf: int = VISUALLY_LOSSLESS_CRF) -> None:
        self._resources = ExitStack()
        draft = self._resources.enter_context(atomic_path(path))
        self._container = self._resources.enter_context(open_mp4(draft))
        self._rate = Fraction(fps).limit_denominator(1001)
        self._stream = self._container.add_stream("libx264", rate=self._rate)
        self._stream.options = {"crf": str(crf), "preset": "superfast"}
        self._stream.thread_count = int(os.environ.get("IVEKIT_THREADS", 0))
        self._converter = VideoReformatter()
        self.frames = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *failure: Any) -> None:
        if failure[0] is not None:
            self._resources.__exit__(*failure)
            return
        with self._resources:
            self._container.mux(self._stream.encode(None))

    def write(self, image: np.ndarray) -> None:
        """Add an RGB array. An odd last row or column is dropped."""
        even = np.ascontiguousarray(image[: image.shape[0] & ~1, : image.shape[1] & ~1])
        frame = self._converter.reformat(
            av.VideoFrame.from_ndarray(even, format="rgb24"),
            format="yuv420p",
            dst_colorspace=Colorspace.ITU601,
            dst_color_range=ColorRange.MPEG,
            threads=1,
        )
        frame.colorspace = _BT601
        self._encode(frame)

    def write_mask(self, mask: np.ndarray) -> None:
        """Add a boolean array as white on black. It gives what `write` would, without a conversion."""
        height, width = mask.shape[0] & ~1, mask.shape[1] & ~1
        planes = np.full((height * 3 // 2, width), _NO_COLOR, np.uint8)
        planes[:height] = mask[:height, :width] * np.uint8(_WHITE - _BLACK) + np.uint8(_BLACK)
        frame = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")
        frame.colorspace, frame.color_range = _BT601, ColorRange.MPEG
        self._encode(frame)

    def write_frame(self, frame: Frame, crop: Box) -> None:
        """Add part of a decoded frame, without a trip through RGB where the source allows it."""
        if frame.raw.format.name != "yuv420p" or frame.full_range or frame.pixel_aspect != 1:
            self.write(frame.rgb(crop=crop))
            return
        luma, blue, red = frame.planes()
        half = np.s_[crop.y // 2 : crop.bottom // 2, crop.x // 2 : crop.right // 2]
        planes = [luma[crop.y : crop.bottom, crop.x : crop.right], blue[half], red[half]]
        packed = np.concatenate(planes, axis=None).reshape(-1, crop.width)
        cut = av.VideoFrame.from_numpy_buffer(packed, format="yuv420p")
        for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
            setattr(cut, tag, getattr(frame.raw, tag))
        self._encode(cut)

    def _encode(self, frame: av.VideoFrame) -> None:
        if self.frames == 0:
            self._stream.width, self._stream.height = frame.width, frame.height
            for tag in ("colorspace", "color_range", "color_primaries", "color_trc"):
                setattr(self._stream.codec_context, tag, getattr(frame, tag))
        frame.pts = self.frames
        frame.time_base = 1 / self._rate
        self._container.mux(self._stream.encode(frame))
        self.frames += 1


def write_lossless(path: Path, images: Iterable[np.ndarray], fps: Fraction | float) -> None:
    """An MP4 that decodes to exactly these RGB arrays. It is for scoring, and browsers don't play it."""
    with atomic_path(path) as draft, open_mp4(draft) as container:
        stream = container.add_stream("libx264rgb", rate=Fraction(fps).limit_denominator(1001))
        assert isinstance(stream, av.VideoStream)
        stream.options = {"qp": "0", "preset": "ultrafast"}
        stream.pix_fmt = "rgb24"
        for position, image in enumerate(images):
            if position == 0:
                stream.height, stream.width = image.shape[:2]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, format="rgb24")))
        container.mux(stream.encode(None))


def count_stored_frames(source: Path) -> int:
    """How many frames a file holds. One that was trimmed without re-encoding holds more than it shows."""
    with open_container(source) as stored:
        stream = main_stream(stored)
        return max(stream.frames, sum(packet.size > 0 for packet in stored.demux(stream)))


def remux(source: Path, path: Path) -> None:
    """Copy the video stream into an MP4 without re-encoding it."""
    with open_container(source) as stored, atomic_path(path) as draft, open_mp4(draft) as container:
        original = main_stream(stored)
        stream = container.add_stream_from_template(original)
        start = original.start_time or 0
        for packet in stored.demux(original):
            heartbeat()
            if packet.size:
                if packet.pts is not None:
                    packet.pts -= start
                if packet.dts is not None:
                    packet.dts -= start
                packet.stream = stream
                container.mux(packet)


def open_mp4(path: Path) -> OutputContainer:
    return av.open(f"file:{path}", "w", format="mp4", container_options={"movflags": "+faststart"})
