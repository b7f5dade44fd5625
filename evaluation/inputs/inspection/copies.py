"""Whether an edit is its source, or has the source as one half."""

from collections.abc import Sequence

import numpy as np

from ....core.media import Size, fit_within
from ....core.media.frame import resize
from ...frames.alignment import Alignment
from ...frames.changes import VISIBLE_CHANGE, change

_SIDE = 96
# Above what heavy re-encoding does to a thumbnail, and below a small local edit.
_COPY_MOST_CHANGE = 48
_COPY_MOST_CHANGED_SHARE = 0.005

_HALF_CORRELATION = 0.95
_HALF_MARGIN = 0.15


def is_copy(edited: Sequence[np.ndarray], originals: Sequence[np.ndarray], alignment: Alignment) -> bool:
    return all(_same(*_thumbnails(*pair, alignment)) for pair in zip(edited, originals, strict=True))


def is_side_by_side(edited: np.ndarray, original: np.ndarray) -> bool:
    """Goes by the first frames, which show the same moment under any alignment."""
    halves = [half for axis in (0, 1) for half in np.array_split(edited, 2, axis) if half.size]
    ways = [Alignment(size) for size in ("crop", "stretch")]
    whole, *parts = (
        max(_correlation(*_thumbnails(image, original, way)) for way in ways) for image in (edited, *halves)
    )
    return max(parts) > max(_HALF_CORRELATION, whole + _HALF_MARGIN)


def _thumbnails(edited: np.ndarray, original: np.ndarray, alignment: Alignment) -> tuple[np.ndarray, ...]:
    size = edited.shape[1], edited.shape[0]
    return tuple(_thumbnail(image, size) for image in (edited, alignment.visible_part(original, size)))


def _thumbnail(image: np.ndarray, size: Size) -> np.ndarray:
    """At most half the edit's size, which is all the colour that a codec keeps."""
    return resize(np.ascontiguousarray(image), fit_within(size, min(_SIDE, max(size) // 2)))


def _same(first: np.ndarray, second: np.ndarray) -> bool:
    moved = change(first, second)
    return bool(
        moved.max() <= _COPY_MOST_CHANGE and (moved > VISIBLE_CHANGE).mean() <= _COPY_MOST_CHANGED_SHARE
    )


def _correlation(first: np.ndarray, second: np.ndarray) -> float:
    one, other = (image - image.mean(axis=(0, 1)) for image in (first, second))
    return float((one * other).sum() / max(np.linalg.norm(one) * np.linalg.norm(other), 1e-6))
