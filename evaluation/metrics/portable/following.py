"""How far an edit follows its instruction, by SigLIP: does the picture change the way the words do?"""

from collections.abc import Sequence

import cv2
import numpy as np

from ....core.models.vision.siglip import Siglip
from ....core.vocabulary.instructions.intents import Intent

_TEMPLATES = ("{}", "a photo of {}.")
_ANYTHING = "something"
_CLOSE_UP = 0.6
"""Of the frame's shorter side."""
_REAL_CHANGE = 0.1
"""Generating a video again moves it this far in SigLIP's space. A smaller move counts for less."""
_HALFWAY = 0.055
"""The progress between that of real edits which failed, about 0.03, and of those which followed."""


def picture_change(
    siglip: Siglip, source: Sequence[np.ndarray], edit: Sequence[np.ndarray], likeness: np.ndarray
) -> np.ndarray:
    """The move in SigLIP's space from the source to the edit, with a close-up of where it changed most.

    A small edit barely moves a whole frame. `likeness` is frames × rows × columns.
    """
    places = {moment: _most_changed(likeness[moment], edit[moment]) for moment in range(1, len(edit), 2)}

    def views(frames: Sequence[np.ndarray]) -> np.ndarray:
        close_ups = [frames[moment][place] for moment, place in places.items()]
        return np.stack(
            [siglip.embed_images(images).mean(axis=0) for images in (frames, close_ups or frames)]
        )

    before, after = views(source), views(edit)
    moved = float(np.linalg.norm((after - before).mean(axis=0)))
    # From the whole source, so that all edits of a case start at one point, wherever each has changed it.
    return (after.mean(axis=0) - before[0]) * min(1, moved / _REAL_CHANGE)


def progress(siglip: Siglip, change: np.ndarray, intent: Intent, fallback: str) -> float:
    """How far the picture moves the way that the words do. `fallback` serves where no new state is named."""
    anything = _meaning(siglip, _ANYTHING)
    before = _meaning(siglip, intent.before) if intent.before else anything
    if intent.scope == "removal":
        wanted = anything - before
    else:
        # Half of the old state, since its words often name what stays too, such as the wearer of a shirt.
        wanted = _meaning(siglip, intent.after or fallback) - (before + anything) / 2
    return float(change @ wanted / max(float(np.linalg.norm(wanted)), 1e-6))


def merit_of(distance: float) -> float:
    """From 0 to 1. It keeps rising, so that two good edits don't tie."""
    odds = (max(0.0, distance) / _HALFWAY) ** 3
    return odds / (1 + odds)


def _meaning(siglip: Siglip, text: str) -> np.ndarray:
    mean = siglip.embed_texts([template.format(text) for template in _TEMPLATES]).mean(axis=0)
    return mean / np.linalg.norm(mean)


def _most_changed(likeness: np.ndarray, frame: np.ndarray) -> tuple[slice, slice]:
    changed = cv2.blur(1 - likeness, (5, 5), borderType=cv2.BORDER_CONSTANT)
    peak = np.unravel_index(changed.argmax(), changed.shape)
    side = max(1, int(_CLOSE_UP * min(frame.shape[:2])))
    top, left = (
        int(np.clip((cell + 0.5) / cells * pixels - side / 2, 0, pixels - side))
        for cell, cells, pixels in zip(peak, changed.shape, frame.shape, strict=False)
    )
    return slice(top, top + side), slice(left, left + side)
