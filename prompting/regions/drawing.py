"""Painting outlines and boxes as the frames of a mask video."""

from collections.abc import Iterable, Iterator, Sequence

import cv2
import numpy as np

from ...core.records import Clip
from .footage import Footage
from .outlines import Outline
from .shapes import Rectangle, grow, pixels_of

_BOX_PADDING = 0.02
_OUTLINE_PADDING = 0.75  # In the flow's pixels: about 0.3% of the picture's longer side.


def draw_outlines(outlines: Sequence[Outline], footage: Footage, room: float) -> Iterator[np.ndarray]:
    """Each frame's mask. `room` widens an outline by that share of its thing's size."""
    size = footage.clip.width, footage.clip.height
    for depths in zip(*map(footage.flow.depths, outlines), strict=True):
        depth = np.maximum.reduce([_widened(depth, room) for depth in depths])
        yield cv2.resize(depth, size) > -_OUTLINE_PADDING


def draw_boxes(tracks: Sequence[list[list[Rectangle]]], clip: Clip, room: float) -> Iterator[np.ndarray]:
    for in_frame in zip(*tracks, strict=True):
        yield filled([grow(box, room, _BOX_PADDING) for boxes in in_frame for box in boxes], clip)


def filled(boxes: Iterable[Rectangle], clip: Clip) -> np.ndarray:
    mask = np.zeros((clip.height, clip.width), bool)
    for box in boxes:
        mask[pixels_of(box, mask.shape)] = True
    return mask


def _widened(depth: np.ndarray, room: float) -> np.ndarray:
    outside = depth <= 0
    if not room or outside.all():
        return depth
    size = np.sqrt(np.count_nonzero(~outside))
    return (room * size - cv2.distanceTransform(outside.astype(np.uint8), cv2.DIST_L2, 5)).astype(np.float32)
