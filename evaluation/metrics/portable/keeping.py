"""How much of the source an edit keeps, by DINOv2's patches. Each measure is frames × rows × columns."""

from collections.abc import Sequence

import cv2
import numpy as np

_HALVING_COLOUR_GAP = 60
"""In CIELAB. DINOv2 all but ignores a tint, which a viewer doesn't."""


def likeness_in_place(source: np.ndarray, edit: np.ndarray) -> np.ndarray:
    return (source * edit).sum(axis=-1)


def likeness_anywhere(source: np.ndarray, edit: np.ndarray) -> np.ndarray:
    """For each of the edit's patches, that of the nearest in the source's frame, wherever it lies."""
    return _affinities(edit, source).max(axis=2).reshape(edit.shape[:3])


def likeness_of_structure(source: np.ndarray, edit: np.ndarray) -> np.ndarray:
    """Whether each patch belongs with the same other patches as before, whatever they now look like."""
    ours, theirs = (_affinities(patches, patches) for patches in (edit, source))
    ours, theirs = (rows - rows.mean(axis=2, keepdims=True) for rows in (ours, theirs))
    lengths = np.linalg.norm(ours, axis=2) * np.linalg.norm(theirs, axis=2)
    return ((ours * theirs).sum(axis=2) / np.maximum(lengths, 1e-6)).reshape(edit.shape[:3])


def likeness_of_colour(source: Sequence[np.ndarray], edit: Sequence[np.ndarray], grid: int) -> np.ndarray:
    gaps = np.linalg.norm(_colours(source, grid) - _colours(edit, grid), axis=-1)
    return 0.5 ** (gaps / _HALVING_COLOUR_GAP)


def best_share(likeness: np.ndarray, share: float) -> float:
    """The mean over the part of each frame that is kept best. The rest is taken to be the edit."""
    ordered = np.sort(likeness.reshape(len(likeness), -1), axis=1)
    return float(ordered[:, -max(1, round(share * ordered.shape[1])) :].mean())


def _affinities(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    ours, theirs = (patches.reshape(len(patches), -1, patches.shape[-1]) for patches in (first, second))
    return ours @ theirs.transpose(0, 2, 1)


def _colours(frames: Sequence[np.ndarray], grid: int) -> np.ndarray:
    small = (cv2.resize(frame, (grid, grid), interpolation=cv2.INTER_AREA) for frame in frames)
    return np.stack([cv2.cvtColor(image.astype(np.float32) / 255, cv2.COLOR_RGB2Lab) for image in small])
