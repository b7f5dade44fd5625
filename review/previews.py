"""Posters, and source spans that a browser can play whatever their codec. Both are kept in the cache."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from threading import Event, Semaphore
from typing import Literal

import cv2
import numpy as np

from ..core.cache import Cache, fingerprint
from ..core.errors import InputError, UnreadableVideo
from ..core.io.files import atomic_path
from ..core.media import Frame, Size, VideoReader, VideoWriter, fit_within
from ..core.records import Box, Clip
from ..curation.analysis.posters import poster
from ..curation.analysis.scan import Scan, cached_scan, scan_of
from ..curation.pipeline.tasks import picture_key

Framing = Literal["after", "before", "outlined"]
"""The part that a clip keeps, the whole frame, or the whole frame with that part outlined."""

_POSTER_SIDE = 400
_VIDEO_SIDE = 960
_VIDEO_CRF = 21
_OUTLINE = (60, 200, 255)
_VERSION = 1


class Previews:
    def __init__(self, cache: Cache) -> None:
        self.cache = cache
        self._scan = lru_cache(maxsize=4)(lambda digest: cached_scan(digest, cache))
        self._posters = Semaphore(2)
        self._encoders = Semaphore(1)

    def source(self, clip: Clip) -> Path:
        """The clip's source file, if it still holds the very bytes that were curated. No other is read."""
        path = Path(clip.source)
        if clip.imported_from:
            raise InputError("An imported clip has no source here.")
        if clip.crop is None or clip.source_hash is None:
            raise InputError("Curation read no picture from this source.")
        try:
            if (path.is_file() or path.is_dir()) and self.cache.content_hash(path) == clip.source_hash:
                return path
        except OSError as error:
            raise InputError(f"Can't read the source {path}: {error.strerror}.") from error
        raise InputError(f"The source {path} is gone or has changed. Curate it again from where it is now.")

    def scan(self, clip: Clip) -> Scan:
        """The source is analysed again if the cache has lost it."""
        source = self.source(clip)
        return self._scan(clip.source_hash) or scan_of(source, clip.source_hash or "", self.cache)

    def listed_span(self, clip: Clip) -> tuple[int, int]:
        """The `start_frame` and `end_frame` that a list must give for this clip."""
        scan = self._scan(clip.source_hash) if clip.source_hash else None
        if scan is None:
            return clip.start_frame, clip.end_frame
        return scan.stored_frame(clip.start_frame), scan.stored_frame(clip.end_frame)

    def frame_size(self, clip: Clip) -> Size:
        """The source's pixel grid, which the crop refers to."""
        source = self.source(clip)
        key = fingerprint(clip.source_hash)
        size = self.cache.get("source_sizes", key)
        if size is None:
            with VideoReader(source) as reader:
                size = reader.info.source_size
            self.cache.put("source_sizes", key, size)
        return size[0], size[1]

    def poster_of(self, video: Path) -> Path:
        status = video.stat()
        path = self._path(".jpg", str(video), status.st_size, status.st_mtime_ns)
        if not path.exists():
            with self._posters, VideoReader(video) as reader:
                _write_jpeg(path, _picture(next(iter(reader)), reader))
        return path

    def source_poster(self, clip: Clip, framing: Framing) -> Path:
        path = self._path(".jpg", picture_key(clip), framing)
        if not path.exists():
            with self._posters:
                image, size = self._source_picture(clip)
            assert clip.crop
            box = _scaled(clip.crop, size, (image.shape[1], image.shape[0]))
            if framing == "after" and box.area:
                image = image[box.y : box.bottom, box.x : box.right]
            elif framing == "outlined" and clip.crop.area < size[0] * size[1]:
                cv2.rectangle(image, (box.x, box.y), (box.right - 1, box.bottom - 1), _OUTLINE, 2)
            _write_jpeg(path, image)
        return path

    def source_span(self, clip: Clip, abandoned: Event) -> Path:
        """The clip's frames, uncropped. Encoding stops when nobody waits for it any more."""
        path = self._path(".mp4", clip.source_hash, clip.start_frame, clip.end_frame)
        if path.exists():
            return path
        with self._encoders:
            if not path.exists():
                self._encode(clip, path, abandoned)
        return path

    def _encode(self, clip: Clip, path: Path, abandoned: Event) -> None:
        def stop_if_abandoned() -> None:
            if abandoned.is_set():
                raise InputError("The page has moved on.")

        stop_if_abandoned()
        with (
            self._frames(clip, clip.end_frame) as (frames, reader),
            VideoWriter(path, clip.fps, _VIDEO_CRF) as writer,
        ):
            width, height = fit_within(reader.info.size, _VIDEO_SIDE)
            for frame in frames:
                stop_if_abandoned()
                _write_scaled(writer, frame, max(2, width & ~1), max(2, height & ~1))
            if not writer.frames:
                raise UnreadableVideo("the source has none of this clip's frames")

    def _source_picture(self, clip: Clip) -> tuple[np.ndarray, Size]:
        if clip.crop and (scan := self._scan(clip.source_hash or "")):
            start = clip.overlays[0].start_frame if clip.overlays else clip.start_frame
            if jpeg := poster(scan.series, clip.start_frame, clip.end_frame, start):
                image = cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_COLOR)
                assert image is not None
                return image, scan.size
        with self._frames(clip, clip.start_frame + 1) as (frames, reader):
            for frame in frames:
                return _picture(frame, reader), reader.info.source_size
        raise UnreadableVideo("the source has none of this clip's frames")

    @contextmanager
    def _frames(self, clip: Clip, end: int) -> Iterator[tuple[Iterator[Frame], VideoReader]]:
        with VideoReader(self.source(clip)) as reader:
            scan = self._scan(clip.source_hash)
            yield reader.select(range(clip.start_frame, end), scan.seek_times if scan else None), reader

    def _path(self, suffix: str, *key: object) -> Path:
        return self.cache.path("previews", fingerprint(*key, _VERSION), suffix)


def _write_scaled(writer: VideoWriter, frame: Frame, width: int, height: int) -> None:
    if frame.raw.format.name != "yuv420p" or frame.full_range:
        writer.write(frame.rgb((width, height)))
        return
    # Several times faster than a trip through RGB.
    small = replace(frame, raw=frame.raw.reformat(width, height, threads=1), pixel_aspect=1)
    writer.write_frame(small, Box.between(0, 0, width, height))


def _picture(frame: Frame, reader: VideoReader) -> np.ndarray:
    return cv2.cvtColor(frame.rgb(fit_within(reader.info.size, _POSTER_SIDE)), cv2.COLOR_RGB2BGR)


def _scaled(box: Box, old: Size, new: Size) -> Box:
    across, down = new[0] / old[0], new[1] / old[1]
    corners = (box.x * across, box.y * down, box.right * across, box.bottom * down)
    return Box.between(*map(round, corners))


def _write_jpeg(path: Path, image: np.ndarray) -> None:
    with atomic_path(path) as draft:
        draft.write_bytes(cv2.imencode(".jpg", image, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes())
