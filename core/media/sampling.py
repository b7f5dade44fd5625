"""A few evenly spaced frames of a video, for networks and chat models."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ..io.files import sha256_of, visible_entries
from .frame import fit_within
from .reader import VideoReader


@dataclass(frozen=True)
class Sample:
    index: int
    time: float
    image: np.ndarray


def spread(start: int, end: int, count: int) -> list[int]:
    """The middles of `count` equal parts of a half-open span, or all of it when it is shorter."""
    count = min(count, end - start)
    return [start + (2 * part + 1) * (end - start) // (2 * count) for part in range(count)]


def count_frames(path: Path) -> int:
    with VideoReader(path) as reader:
        return sum(1 for _ in reader)


def read_through(path: Path) -> None:
    """Read a video's bytes without decoding them, to see whether its disk answers."""
    for file in visible_entries(path) if path.is_dir() else [path]:
        sha256_of(file)


def sample_frames(path: Path, count: int, longest_side: int) -> list[Sample]:
    """Evenly spaced frames. It decodes twice where the file has another number of frames than it claims."""
    samples, total, expected = _sample(path, count, longest_side, None)
    if total != expected:
        samples, _, _ = _sample(path, count, longest_side, total)
    return samples


def _sample(path: Path, count: int, longest_side: int, known: int | None) -> tuple[list[Sample], int, int]:
    with VideoReader(path) as reader:
        expected = known or reader.info.claimed_frames
        wanted = set(spread(0, expected, count))
        size = fit_within(reader.info.size, longest_side)
        samples = []
        total = 0
        for frame in reader:
            total += 1
            if frame.index in wanted:
                samples.append(Sample(frame.index, frame.time, frame.rgb(size)))
    return samples, total, expected
