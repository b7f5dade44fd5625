"""How sharp a picture is, and making one video as soft as another."""

from collections.abc import Sequence
from statistics import fmean

import cv2
import numpy as np

_BLURS = (0.5, 0.7, 1, 1.4, 2, 2.8, 4, 5.6, 8)
"""Widths of a Gaussian, in pixels."""


def sharpness(images: Sequence[np.ndarray]) -> float:
    """The finest detail of the strongest edges against their coarser one, so contrast doesn't count."""
    return fmean(map(_sharpness, images))


def softened_like(images: Sequence[np.ndarray], models: Sequence[np.ndarray]) -> list[np.ndarray]:
    wanted = sharpness(models)
    choices = ([cv2.GaussianBlur(image, (0, 0), blur) for image in images] for blur in _BLURS)
    return min(choices, key=lambda softened: abs(sharpness(softened) - wanted))


def _sharpness(image: np.ndarray) -> float:
    gray = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY).astype(np.float32)
    soft, softer = (cv2.GaussianBlur(gray, (0, 0), sigma) for sigma in (1, 3))
    fine, coarse = (float(np.quantile(np.abs(detail), 0.99)) for detail in (gray - soft, soft - softer))
    return fine / max(coarse, 1)
