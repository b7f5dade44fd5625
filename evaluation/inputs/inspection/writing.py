"""Finding text in an edit that its source lacks, and making a copy of the edit without it."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from pathlib import Path

import numpy as np

from ....core.media import VideoReader, VideoWriter, fit_within
from ....core.media.frame import resize
from ....core.models.vision.ocr import TextReader
from ...frames.findings import Area, without_writing
from .record import TextLine

_SIDE = 640
_MOST_ENLARGED = 4
_MARGIN = 0.15
"""Around a line, as a share of its height."""
_SAME_TEXT = 0.6
_CRF = 8


@dataclass(frozen=True)
class Covering:
    edit: Path
    writing: tuple[Area, ...]
    copy: Path


def new_writing(edited: Sequence[np.ndarray], originals: Sequence[np.ndarray]) -> list[TextLine]:
    """The source is read only if the edit has any text."""
    lines = [line for image in edited for line in _lines(image)]
    known = [line.text for image in originals for line in _lines(image)] if lines else []
    new = {(line.text, line.area): line for line in lines if not any(_is_in(line.text, old) for old in known)}
    return list(new.values())


def write_covered(covering: Covering) -> None:
    with VideoReader(covering.edit) as reader, VideoWriter(covering.copy, reader.info.fps, _CRF) as writer:
        for frame in reader:
            writer.write(without_writing(frame.rgb(), covering.writing))


def letters(text: str) -> str:
    """Text as it is compared. The recogniser often loses spaces and signs."""
    return "".join(filter(str.isalnum, text.casefold()))


def _lines(image: np.ndarray) -> list[TextLine]:
    reader = TextReader()
    height, width = image.shape[:2]
    # The detector misses small letters, which a judge that enlarges the frame could read.
    width, height = fit_within((width * _MOST_ENLARGED, height * _MOST_ENLARGED), _SIDE)
    image = resize(np.ascontiguousarray(image), (width, height))
    lines = []
    for box in reader.lines(image, slanted_too=True):
        if text := reader.read(image[box.y : box.bottom, box.x : box.right]):
            grown = box.grown(round(_MARGIN * box.height))
            sides = np.array([grown.x, grown.y, grown.right, grown.bottom]) / [width, height, width, height]
            left, top, right, bottom = sides.clip(0, 1).round(3).tolist()
            lines.append(TextLine(text=text, area=(left, top, right, bottom)))
    return lines


def _is_in(text: str, known: str) -> bool:
    """An editor that draws a sign again rarely gets every letter right."""
    ours, theirs = letters(text), letters(known)
    return ours in theirs or SequenceMatcher(None, ours, theirs, autojunk=False).ratio() >= _SAME_TEXT
