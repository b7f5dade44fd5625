"""The analysis pass: one decode of a file feeds every meter. Its result holds no recipe threshold."""

from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from ...core.cache import Cache, fingerprint
from ...core.media import Size, VideoReader
from ...core.records import Box
from ..borders.picture import measure_borders
from ..meters import ScanFrame, ScanMeter, thumbnail
from ..quality.duplicates import SignatureMeter
from ..quality.motion import MotionMeter
from ..quality.picture import PictureMeter
from ..shots.cuts import CutMeter
from ..shots.transitions import TransitionMeter
from .posters import PosterMeter

METERS: list[type[ScanMeter]] = [
    CutMeter,
    TransitionMeter,
    PictureMeter,
    MotionMeter,
    SignatureMeter,
    PosterMeter,
]
_VERSION = 3
_SAMPLE_STEP = 8
_SUDDEN_DIFFERENCE = 20


@dataclass(frozen=True)
class Scan:
    """The meters' series, by name. `times` has an entry for each frame, `samples` for each sampled one."""

    series: dict[str, np.ndarray]

    @property
    def frames(self) -> int:
        return len(self.series["times"])

    @property
    def size(self) -> Size:
        width, height = self.series["size"].tolist()
        return width, height

    @property
    def whole_frame(self) -> Box:
        return Box.between(0, 0, *self.size)

    @property
    def pixel_aspect(self) -> float:
        return float(self.series["pixel_aspect"])

    @property
    def seek_times(self) -> np.ndarray | None:
        return self.series["times"] if self.series["seekable"] else None

    @property
    def fps(self) -> float:
        return float(self.series["fps"])

    @property
    def size_changes(self) -> list[int]:
        """The frames at which the stored size changes."""
        return self.series["stored_sizes"][1:, 0].tolist()

    def enlargement(self, frame: int) -> float:
        """By how much the reader has enlarged a frame that is stored smaller than the others."""
        changes = self.series["stored_sizes"]
        _, *stored = changes[changes[:, 0] <= frame][-1]
        return max(1.0, float(min(np.divide(sorted(self.size), sorted(stored)))))

    def frame_of_stored(self, stored: int) -> int:
        """Where a frame that is counted as the file stores them comes at the constant rate."""
        slots = self.series["slots"]
        return int(slots[stored]) if stored < len(slots) else stored + self._added_frames

    def stored_frame(self, frame: int) -> int:
        """The number that a list must give for a span to start or end at this frame, or just after it."""
        slots = self.series["slots"]
        return int(np.searchsorted(slots, frame)) if len(slots) else frame

    @property
    def _added_frames(self) -> int:
        slots = self.series["slots"]
        return int(slots[-1]) - (len(slots) - 1) if len(slots) else 0

    def needs_no_encoding(self, start: int, end: int, crop: Box) -> bool:
        whole = (start, end, crop) == (0, self.frames, self.whole_frame)
        return whole and bool(self.series["browser_ready"])

    def sampled(self, name: str, start: int, end: int) -> np.ndarray:
        """A sampled series within a span. A span between two samples gets the one before it."""
        first, last = np.searchsorted(self.series["samples"], [start, end])
        return self.series[name][first:last] if last > first else self.series[name][first - 1 : first]


def cached_scan(content_hash: str, cache: Cache) -> Scan | None:
    series = cache.get_arrays("scans", _key(content_hash))
    return None if series is None else Scan(series)


def has_scan(content_hash: str, cache: Cache) -> bool:
    return cache.path("scans", _key(content_hash), ".npz").exists()


def scan_of(path: Path, content_hash: str, cache: Cache) -> Scan:
    if (scan := cached_scan(content_hash, cache)) is None:
        scan = scan_video(path)
        cache.put_arrays("scans", _key(content_hash), scan.series)
    return scan


def scan_video(path: Path) -> Scan:
    recorder = ScanMeter()
    meters = [meter() for meter in METERS]
    with VideoReader(path, quantizers=True) as reader:
        info = reader.info
        picture = Box.between(0, 0, *info.source_size)
        previous = stored_size = None
        last_sample = -_SAMPLE_STEP
        for frame in reader:
            planes = frame.planes()
            thumb = thumbnail(frame, planes[0])
            # A cut may change the bars, so a sudden change is sampled at once.
            sudden = (
                previous is not None
                and cv2.norm(thumb, previous, cv2.NORM_L1) > _SUDDEN_DIFFERENCE * thumb.size
            )
            sampled = frame.index - last_sample >= (2 if sudden else _SAMPLE_STEP)
            if sampled:
                borders = measure_borders(frame, planes[0])
                picture = borders.picture(info.source_size)
                last_sample = frame.index
                recorder.record("samples", frame.index, np.int64)
                recorder.record("sides", borders.sides, np.int32)
                recorder.record("blur", borders.blur, np.int32)
            if reader.stored_size != stored_size:
                stored_size = reader.stored_size
                recorder.record("stored_sizes", (frame.index, *stored_size), np.int64)
            recorder.record("times", frame.time, np.float64)
            scanned = ScanFrame(frame, planes, thumb, picture, sampled)
            previous = thumb
            for meter in meters:
                meter.look(scanned)
        facts = {
            "size": info.source_size,
            "pixel_aspect": info.pixel_aspect,
            "fps": float(info.fps),
            "seekable": reader.seekable,
            "browser_ready": reader.browser_ready,
            "notes": np.array(reader.notes, str),
            "slots": np.zeros(0, np.int64) if reader.timeline.slots is None else reader.timeline.slots,
        }
    series = {name: np.asarray(value) for name, value in facts.items()}
    for meter in (recorder, *meters):
        series |= meter.finish()
    return Scan(series)


def _key(content_hash: str) -> str:
    return fingerprint(content_hash, _VERSION, [meter.__name__ for meter in METERS])
