"""Mask videos in a work folder, and how they follow a clip that a person has cropped or trimmed.

A mask directly in `regions/` was drawn for the clip as curation cut it. One that was drawn for a fixed clip
lies in a folder named after that extent. Either stays as it is, and a fitted copy is made when it is needed.
"""

from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

import cv2
import numpy as np

from ..cache import fingerprint
from ..errors import InputError, UnreadableVideo
from ..media import VideoReader, VideoWriter
from ..records import Box, Case, Clip
from .extent import Extent


def region_path(name: str, clip: Clip) -> str:
    """Where a mask that is drawn for this clip goes."""
    extent = Extent.of(clip)
    return f"regions/{extent.name}/{name}.mp4" if clip.fixed_in_review and extent else f"regions/{name}.mp4"


def drawn_for(region: str, stored: Clip) -> Extent | None:
    return Extent.named(PurePosixPath(region).parent.name) or Extent.of(stored)


def write_masks(path: Path, masks: Iterable[np.ndarray], fps: float) -> None:
    with VideoWriter(path, fps) as writer:
        for mask in masks:
            writer.write_mask(mask)


def with_fitted_masks(work: Path, case: Case, stored: Clip, clip: Clip) -> Case:
    """The case, with masks that have the frames and the crop of its clip as people left it."""
    instructions = [
        instruction.model_copy(update={"region": fitted_mask(work, instruction.region, stored, clip)})
        if instruction.region
        else instruction
        for instruction in case.instructions
    ]
    return case.model_copy(update={"instructions": instructions})


def fitted_mask(work: Path, region: str, stored: Clip, clip: Clip) -> str:
    """The path of a mask that fits `clip`. Where the clip has grown, the mask's edge and ends carry on."""
    old, new = drawn_for(region, stored), Extent.of(clip)
    original = work / region
    if old is None or new is None or old == new or not original.is_file():
        return region
    status = original.stat()
    origin = fingerprint(region, old.name, status.st_size, status.st_mtime_ns)[:12]
    fitted = f"regions/{new.name}/from_{origin}/{original.stem}.mp4"
    if not (work / fitted).exists():
        size = clip.width, clip.height
        masks = (_recropped(mask, old.crop, new.crop, size) for mask in _retimed(original, old, new))
        write_masks(work / fitted, masks, clip.fps)
    return fitted


def share_left(mask: Path, old: Extent, new: Extent) -> float:
    """How much of a mask's white, in the frames that `new` keeps, lies inside its crop."""
    inside = old.crop.overlap(new.crop).moved(-old.crop.x, -old.crop.y)
    white = left = 0
    for frame in _retimed(mask, old, new):
        white += np.count_nonzero(frame > 127)
        left += np.count_nonzero(frame[inside.y : inside.bottom, inside.x : inside.right] > 127)
    return left / white if white else 0.0


def _retimed(path: Path, old: Extent, new: Extent) -> Iterator[np.ndarray]:
    """A mask for each frame of `new`, on the source's pixel grid."""
    wanted = new.start
    mask = None
    try:
        with VideoReader(path) as reader:
            for frame in reader:
                mask = frame.gray((old.crop.width, old.crop.height))
                while wanted <= min(old.start + frame.index, new.end - 1):
                    yield mask
                    wanted += 1
    except UnreadableVideo as error:
        raise InputError(
            f"The mask {path} can't be read: {error}. Delete it, and run `ivekit prompt`."
        ) from error
    assert mask is not None
    for _ in range(wanted, new.end):
        yield mask


def _recropped(mask: np.ndarray, old: Box, new: Box, size: tuple[int, int]) -> np.ndarray:
    rows = np.clip(np.arange(new.y, new.bottom) - old.y, 0, old.height - 1)
    columns = np.clip(np.arange(new.x, new.right) - old.x, 0, old.width - 1)
    return cv2.resize(mask[rows][:, columns], size) > 127
