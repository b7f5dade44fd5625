"""FFmpeg's filter graphs. One that tone-maps takes seconds to start, so it is kept for the next video."""

from collections import deque
from dataclasses import dataclass
from fractions import Fraction
from threading import RLock

import av
from av.filter import Graph
from av.video.reformatter import ColorRange

Filters = list[tuple[str, str | None]]

TONE_MAP = (
    "scale",
    "out_transfer=bt709:out_primaries=bt709:out_color_matrix=bt709:out_range=tv:intent=perceptual",
)
_WITH_MEMORY = ("bwdif", "fieldmatch")
_MOST_KEPT = 2

_idle: deque["FilterChain"] = deque(maxlen=_MOST_KEPT)
_idle_lock = RLock()  # The garbage collector may close a reader at any point.


@dataclass(eq=False)
class FilterChain:
    """Without a graph, frames pass as they are. It has a `key` if another video may use it afterwards."""

    graph: Graph | None = None
    key: object = None
    _is_between_frames: bool = True

    @classmethod
    def for_frames_like(cls, frame: av.VideoFrame, filters: Filters, threads: int) -> "FilterChain":
        if not filters:
            return cls()
        form = {
            "video_size": f"{frame.width}x{frame.height}",
            "pix_fmt": frame.format.name,
            "time_base": str(frame.time_base or Fraction(1, 1000)),
            "pixel_aspect": "1/1",
            "colorspace": str(frame.colorspace),
            "range": str(int(ColorRange(frame.color_range))),
        }
        is_reusable = TONE_MAP in filters and not any(name in _WITH_MEMORY for name, _ in filters)
        key = (form, frame.color_trc, frame.color_primaries, filters, threads) if is_reusable else None
        with _idle_lock:
            if kept := next((chain for chain in list(_idle) if chain.key == key), None):
                _idle.remove(kept)
                return cls(kept.graph, key)
        graph = Graph()
        graph.threads = threads
        steps = (graph.add(name, arguments) for name, arguments in filters)
        graph.link_nodes(graph.add("buffer", **form), *steps, graph.add("buffersink"))
        graph.configure()
        return cls(graph, key)

    def filtered(self, frame: av.VideoFrame) -> list[av.VideoFrame]:
        """Whatever is ready once this frame has gone in."""
        return self._after(frame) if self.graph else [frame]

    def flushed(self) -> list[av.VideoFrame]:
        """The frames that were held back. A reusable graph holds none, and a flush would end it for good."""
        return self._after(None) if self.graph and self.key is None else []

    def close(self) -> None:
        if self.key and self._is_between_frames:
            with _idle_lock:
                _idle.append(FilterChain(self.graph, self.key))
        self.graph = self.key = None

    def _after(self, frame: av.VideoFrame | None) -> list[av.VideoFrame]:
        assert self.graph
        self._is_between_frames = False
        self.graph.vpush(frame)
        ready = []
        while True:
            try:
                ready.append(self.graph.vpull())
            except (BlockingIOError, EOFError):
                self._is_between_frames = True
                return ready
