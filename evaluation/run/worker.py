"""One case in a worker: each video is decoded once, and every metric that isn't deferred is scored."""

import sys
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

from ...core.cache import Cache, fingerprint
from ...core.errors import IvekitError
from ...core.execution.worker import computing
from ...core.layouts import Entry
from ...core.media import READER_VERSION, VideoReader
from ...core.records import Box, Case
from ..frames.alignment import Alignment
from ..frames.decode import (
    AlignmentTarget,
    blaming_input,
    blaming_the_edit,
    check_scorable,
    expected_frames,
    read_video,
    shape_of,
)
from ..frames.findings import Findings
from ..frames.previews import Proxy
from ..frames.probes import Pair, Probe, Readings, metric_error
from ..metrics import Metric, Score
from ..metrics.guard import score_case
from ..results.rows import Shape
from .hardware import HardwareUse

VERSION = 2


@dataclass(frozen=True)
class Task:
    """One case for a worker to score.

    The probes of each metric are named beforehand, since a worker has no judge to ask what it wants.
    For the `deferred` metrics it only takes the readings, and the main process makes the scores.
    """

    entry: Entry
    edit: Path
    metrics: dict[Metric, tuple[Probe[Any], ...]]
    alignment: Alignment
    proxies: bool
    cache: Cache
    findings: Findings = field(default_factory=Findings)
    used_frames: int | None = None
    deferred: frozenset[str] = frozenset()


@dataclass(frozen=True)
class TaskResult:
    """What a worker sends back. `pair` holds only the readings that the deferred metrics still need."""

    scores: dict[str, Score | IvekitError]
    pair: Pair
    source_crop: Box
    hardware: HardwareUse


def measure(task: Task) -> TaskResult:
    """Decode a case's videos, and score every metric that isn't deferred.

    Raises `InvalidEdit` for a bad edit, and `UnreadableVideo` for a bad source or mask.
    """
    source = task.entry.video

    def probes_for(metrics: Iterable[Metric]) -> list[Probe[Any]]:
        return list(dict.fromkeys(probe for metric in metrics for probe in task.metrics[metric]))

    source_probes = probes_for(metric for metric in task.metrics if metric.reads_source)
    mask_probes = probes_for(metric for metric in task.metrics if metric.takes_masks)
    deferred_probes = probes_for(metric for metric in task.metrics if metric.name in task.deferred)

    with blaming_input("source", source), VideoReader(source) as reader:
        frames = task.cache.get("lengths", _length_key(task)) or expected_frames(reader)
        claimed = shape_of(reader, frames)
        stored_size = reader.info.source_size
    edit_readings = _read_edit(task, probes_for(task.metrics), claimed)
    target = AlignmentTarget(edit_readings.shape, task.alignment)
    with blaming_input("source", source):
        source_readings = _read_source(task, source_probes, target, claimed)
    mask_readings = []
    if mask_probes:
        mask_readings = [
            _read_mask(mask, mask_probes, target) if mask else None for mask in task.entry.regions
        ]

    pair = Pair(edit_readings, source_readings, tuple(mask_readings), task.findings)
    due = [metric for metric in task.metrics if metric.name not in task.deferred]
    scores = {metric.name: score_or_error(metric, task.entry.case, pair) for metric in due}
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()  # A local judge needs that memory on its turn.
    for_later = Pair(
        _only(edit_readings, deferred_probes),
        _only(source_readings, deferred_probes),
        tuple(mask and _only(mask, deferred_probes) for mask in mask_readings),
        task.findings,
    )
    source_crop = target.fit((claimed.width, claimed.height)).kept_of(stored_size)
    return TaskResult(scores, for_later, source_crop, HardwareUse.of_this_process())


def edit_proxy(cache: Cache, edit: Path, used_frames: int | None) -> Path:
    trimmed = [used_frames] if used_frames else []
    return cache.path("proxies", fingerprint(VERSION, cache.content_hash(edit), *trimmed), ".mp4")


def source_proxy(cache: Cache, source: Path, target: AlignmentTarget) -> Path:
    return cache.path("proxies", fingerprint(VERSION, cache.content_hash(source), target), ".mp4")


def _length_key(task: Task) -> str:
    return fingerprint(READER_VERSION, task.cache.content_hash(task.entry.video))


def score_or_error(metric: Metric, case: Case, pair: Pair) -> Score | IvekitError:
    try:
        with computing():
            return score_case(metric, case, pair)
    except Exception as error:
        return metric_error(error)


def _read_edit(task: Task, probes: list[Probe[Any]], source: Shape) -> Readings:
    proxy = _absent_proxy(task, edit_proxy(task.cache, task.edit, task.used_frames))
    with blaming_the_edit():
        return read_video(
            task.edit,
            [*probes, *proxy],
            check=partial(check_scorable, source=source),
            used_frames=task.used_frames,
            repeats=task.findings.repeats,
        )


def _read_source(task: Task, probes: list[Probe[Any]], target: AlignmentTarget, claimed: Shape) -> Readings:
    """The aligned source's readings. Editors that write one size and length share them in the cache."""
    cache = task.cache
    source = task.entry.video
    digest = cache.content_hash(source)
    edit = target.edit
    aligned = VERSION, READER_VERSION, digest, edit.width, edit.height, edit.frames, target.alignment
    if target.alignment.time == "rate":
        aligned += (edit.fps,)
    keys = {probe: fingerprint(aligned, probe.identity()) for probe in probes if probe.cached}
    known = {}
    for probe, key in keys.items():
        if stored := cache.get_arrays("readings", key):
            known[probe] = stored
    needed = [probe for probe in probes if probe not in known]
    needed += _absent_proxy(task, source_proxy(cache, source, target))
    if not needed:
        return Readings(claimed, known)
    fresh = read_video(source, needed, target, frames=claimed.frames)
    cache.put("lengths", _length_key(task), fresh.shape.frames)
    for probe in keys.keys() - known.keys():
        reading = fresh.readings[probe]
        if not isinstance(reading, IvekitError):
            cache.put_arrays("readings", keys[probe], reading)
    return Readings(fresh.shape, known | fresh.readings)


def _read_mask(mask: Path, probes: list[Probe[Any]], target: AlignmentTarget) -> Readings:
    with blaming_input("mask", mask):
        return read_video(mask, probes, target)


def _absent_proxy(task: Task, path: Path) -> list[Proxy]:
    return [Proxy(path)] if task.proxies and not path.exists() else []


def _only(video: Readings, probes: list[Probe[Any]]) -> Readings:
    kept = {probe: reading for probe, reading in video.readings.items() if probe in probes}
    return Readings(video.shape, kept)
