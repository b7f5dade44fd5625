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
_LEAST_CHANGE = 0.1
"""Added to the length of the change, so that the direction of mere noise earns little."""
_HALF_AGREEMENT = 0.08
_CHANCE_AGREEMENT = 0.01


def picture_change(
    siglip: Siglip, source: Sequence[np.ndarray], edit: Sequence[np.ndarray], likeness: np.ndarray
) -> np.ndarray:
    """The move in SigLIP's space, of whole frames and of a close-up of where they changed most.

    A small edit barely moves a whole frame. `likeness` is frames × rows × columns.
    """
    places = {moment: _most_changed(likeness[moment], edit[moment]) for moment in range(1, len(edit), 2)}
    moves = []
    for frames in (source, edit):
        whole = siglip.embed_images(frames).mean(axis=0)
        close_ups = [frames[moment][place] for moment, place in places.items()]
        moves.append((whole + siglip.embed_images(close_ups or frames).mean(axis=0)) / 2)
    return moves[1] - moves[0]


def agreement(siglip: Siglip, change: np.ndarray, intent: Intent, fallback: str) -> float:
    """The cosine of the picture's change and the words'. `fallback` serves where no new state is named."""
    anything = _meaning(siglip, _ANYTHING)
    before = _meaning(siglip, intent.before) if intent.before else anything
    if intent.scope == "removal":
        wanted = anything - before
    else:
        # Half of the old state, since its words often name what stays too, such as the wearer of a shirt.
        wanted = _meaning(siglip, intent.after or fallback) - (before + anything) / 2
    length = max(float(np.linalg.norm(wanted)), 1e-6) * (np.linalg.norm(change) + _LEAST_CHANGE)
    return float(change @ wanted / length)


def merit_of(cosine: float) -> float:
    """From 0 to 1. It keeps rising, so that two good edits don't tie."""
    return max(0.0, 1 - 0.5 ** ((cosine - _CHANCE_AGREEMENT) / (_HALF_AGREEMENT - _CHANCE_AGREEMENT)))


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
