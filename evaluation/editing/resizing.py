"""A source at the size and length that an editor can take, made just as scoring will align it."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from ...core.errors import InputError
from ...core.media import Size, VideoReader, VideoWriter, count_frames
from ..frames.alignment import Alignment
from ..frames.decode import expected_frames, shape_of
from ..results.rows import Shape

NEAR_LOSSLESS_CRF = 8


@dataclass(frozen=True)
class Resizing:
    size: Size | None = None
    max_frames: int | None = None
    alignment: Alignment = field(default_factory=Alignment)

    def __post_init__(self) -> None:
        if self.size and any(side < 2 or side % 2 for side in self.size):
            raise InputError(f"--resize needs an even width and height, not {self.size[0]}x{self.size[1]}.")
        if self.alignment.time not in ("sample", "first"):
            raise InputError(
                f"To shorten sources, --align-time is sample or first, not '{self.alignment.time}'."
            )
        if self.max_frames is not None and self.max_frames < 1:
            raise InputError(f"--max-frames must be at least 1, not {self.max_frames}.")

    def apply(self, source: Path, resized: Path) -> tuple[Path, Shape]:
        """The source itself if nothing is asked for, or else `resized`. The frame rate stays."""
        if self.size or self.max_frames:
            self._write(source, resized)
            source = resized
        with VideoReader(source) as reader:
            shape = shape_of(reader, expected_frames(reader))
            return source, shape.model_copy(update={"fps": float(reader.info.fps)})

    def _write(self, source: Path, resized: Path) -> None:
        frames = count_frames(source)
        kept = self.alignment.frames(frames, self.max_frames or frames)
        with (
            VideoReader(source) as reader,
            VideoWriter(resized, reader.info.fps, NEAR_LOSSLESS_CRF) as writer,
        ):
            fit = self.alignment.fit(reader.info.size, self.size or reader.info.size)
            for frame in reader.select(kept):
                writer.write(fit.apply(frame.rgb()))


def parse_size(size: str | Size | None) -> Size | None:
    if not isinstance(size, str):
        return (size[0], size[1]) if size else None
    found = re.fullmatch(r"\s*(\d+)\s*[xX×]\s*(\d+)\s*", size)
    if not found:
        raise InputError(f"--resize takes WIDTHxHEIGHT, as in 832x480, not '{size}'.")
    return int(found[1]), int(found[2])
