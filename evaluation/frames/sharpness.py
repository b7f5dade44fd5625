"""How sharp one video is beside another, and making it as soft."""

from collections.abc import Sequence

import cv2
import numpy as np

_TILES = 4
_LEAST_SHARPNESS = 0.05
"""A tile with less has no edges to lose."""
_BLURS = (0.5, 0.7, 1, 1.4, 2, 2.8, 4, 5.6, 8)
"""Widths of a Gaussian, in pixels."""


def relative_sharpness(images: Sequence[np.ndarray], originals: Sequence[np.ndarray]) -> float:
    """The median over tiles, since a sound edit may take away the sharpest thing, such as a subtitle."""
    ours, theirs = (np.mean([*map(_sharpness, video)], axis=0) for video in (images, originals))
    has_edges = theirs > _LEAST_SHARPNESS
    return float(np.median(ours[has_edges] / theirs[has_edges])) if has_edges.any() else 1


def softened_like(images: Sequence[np.ndarray], models: Sequence[np.ndarray]) -> list[np.ndarray]:
    choices = ([cv2.GaussianBlur(image, (0, 0), blur) for image in images] for blur in _BLURS)
    return min(choices, key=lambda softened: abs(relative_sharpness(softened, models) - 1))


def _sharpness(image: np.ndarray) -> np.ndarray:
    """In each tile, the finest detail of the edges against their coarser one, so contrast doesn't count."""
    gray = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    soft, softer = (cv2.GaussianBlur(gray, (0, 0), sigma) for sigma in (1, 3))
    return _strongest(gray - soft) / np.maximum(_strongest(soft - softer), 1)


def _strongest(detail: np.ndarray) -> np.ndarray:
    rows = np.array_split(np.abs(detail), _TILES)
    return np.array([np.quantile(tile, 0.99) for row in rows for tile in np.array_split(row, _TILES, axis=1)])
