"""Bringing a source to its edit's shape and length, as IVEBench has its users do before scoring."""

import numpy as np

from ..core.media import Size, VideoInfo
from ..core.records import Box


def center_crop(source: VideoInfo, edit: Size) -> Box:
    """What is left of the source, in its own pixels, after scaling it to cover the edit and cropping."""
    (width, height), (shown_width, shown_height) = source.source_size, source.size
    scale = max(edit[0] / shown_width, edit[1] / shown_height)
    kept_width = max(1, round(width * edit[0] / (shown_width * scale)))
    kept_height = max(1, round(height * edit[1] / (shown_height * scale)))
    return Box(
        x=(width - kept_width) // 2, y=(height - kept_height) // 2, width=kept_width, height=kept_height
    )


def matching_frames(source: int, edit: int) -> list[int]:
    """Evenly spaced frames of a source that is longer than its edit, and otherwise all of them."""
    return (
        np.linspace(0, source - 1, min(source, edit), dtype=int).tolist()
        if source > edit
        else [*range(source)]
    )
