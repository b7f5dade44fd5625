"""Comparing two pictures by their edges, which outlast a change of colour or of style."""

import cv2
import numpy as np

from ....core.media import Size
from ....core.media.frame import resize

_FAINT_EDGE = 24


def edge_field(image: np.ndarray, size: Size) -> np.ndarray:
    """A unit vector, whose product with another's is how far their edges lie and run alike."""
    small = resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), size).astype(np.float32)
    gray = cv2.GaussianBlur(small, (0, 0), 0.8)
    slope = cv2.Sobel(gray, cv2.CV_32F, 1, 0) + 1j * cv2.Sobel(gray, cv2.CV_32F, 0, 1)
    # Squaring makes dark on light the same edge as light on dark. All clear edges weigh alike.
    field = slope**2 / (np.abs(slope) ** 2 + _FAINT_EDGE**2)
    vector = np.concatenate([field.real, field.imag], axis=None)
    return vector / max(float(np.linalg.norm(vector)), 1e-3)
