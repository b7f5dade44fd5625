"""What the inspection of an edit found, as far as it bears on the portable scores."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np

Area = tuple[float, float, float, float]
"""Left, top, right and bottom, as shares of the frame."""


@dataclass(frozen=True)
class Findings:
    """The defaults are those of a sound edit, and of any edit in the official profile.

    `repeats` are the positions of frames that only repeat the one before, and `writing` is where the edit
    has text that must not count. `intact` is the share of the source's length, motion, detail and area that
    it delivers. `did_nothing` names the reason why it can't have followed its instruction. `is_soft`
    says that it is less sharp than its source, unasked. `size` is below 1 for a tiny edit.
    """

    repeats: tuple[int, ...] = ()
    writing: tuple[Area, ...] = ()
    intact: float = 1
    did_nothing: str | None = None
    is_soft: bool = False
    size: float = 1
    prints_instruction: bool = False


def without_writing(image: np.ndarray, writing: Sequence[Area]) -> np.ndarray:
    """The image with these areas filled from their surroundings."""
    if not writing:
        return image
    return cv2.inpaint(image, writing_mask(writing, image.shape), 3, cv2.INPAINT_TELEA)


def writing_mask(writing: Sequence[Area], shape: tuple[int, ...]) -> np.ndarray:
    height, width = shape[:2]
    mask = np.zeros((height, width), np.uint8)
    for left, top, right, bottom in writing:
        mask[round(top * height) : round(bottom * height), round(left * width) : round(right * width)] = 1
    return mask
