"""Spotting an edit that was made from another case's source."""

from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np

from ....core.cache import Cache, fingerprint
from ....core.execution.executor import Executor
from ....core.execution.worker import Failure
from ....core.media import READER_VERSION, Size, VideoReader, fit_within
from ...frames.alignment import Alignment
from .edges import edge_field

_SIDE = 96
_MATCHED_SIZE = (64, 48)
_LEAST_FIT = 0.35
_LEAD = 0.25


def find_strangers(
    suspects: Mapping[str, tuple[Path, Path]], sources: Mapping[Path, str], executor: Executor, store: Cache
) -> dict[str, str]:
    """For each suspect that is another's edit, that other case.

    A suspect is an edit with its own source. `sources` names a case for each source that is at hand.
    """
    if not suspects or len(sources) < 2:
        return {}
    firsts = _first_frames({*sources, *(edit for edit, _ in suspects.values())}, executor, store)
    readable = [source for source in sources if source in firsts]

    @cache
    def source_fields(size: Size, how: str) -> np.ndarray:
        parts = (Alignment(how).visible_part(firsts[source], size) for source in readable)
        return np.stack([edge_field(part, _MATCHED_SIZE) for part in parts])

    strangers = {}
    for case_id, (edit, own) in suspects.items():
        if edit not in firsts or own not in readable:
            continue
        height, width = firsts[edit].shape[:2]
        field = edge_field(firsts[edit], _MATCHED_SIZE)
        fits = np.maximum(*(source_fields((width, height), how) @ field for how in ("crop", "stretch")))
        if fits.max() >= max(_LEAST_FIT, fits[readable.index(own)] + _LEAD):
            strangers[case_id] = sources[readable[int(fits.argmax())]]
    return strangers


def first_frame(video: Path) -> np.ndarray:
    with VideoReader(video) as reader:
        return next(iter(reader)).rgb(fit_within(reader.info.size, _SIDE))


def _first_frames(videos: set[Path], executor: Executor, store: Cache) -> dict[Path, np.ndarray]:
    """A video that can't be read is left out, and is reported where its own case is scored."""
    keys = {video: fingerprint(READER_VERSION, _SIDE, store.content_hash(video)) for video in videos}
    stored = {video: store.get_arrays("first_frames", key) for video, key in keys.items()}
    frames = {video: arrays["frame"] for video, arrays in stored.items() if arrays}
    for video, frame in executor.map(first_frame, videos - frames.keys()):
        if not isinstance(frame, Failure):
            store.put_arrays("first_frames", keys[video], {"frame": frame})
            frames[video] = frame
    return frames
