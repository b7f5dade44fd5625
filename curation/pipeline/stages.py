"""The stages of curation. Each takes the clips still kept, and asks workers only for what isn't cached."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from ...core.cache import Cache, fingerprint
from ...core.config.recipe import Recipe
from ...core.errors import InputError, OverLimit, UnreadableVideo, unreachable_reason
from ...core.execution.devices import available_cores
from ...core.execution.executor import Executor
from ...core.execution.worker import Failure
from ...core.io.progress import track
from ...core.models.vision.siglip import Siglip
from ...core.models.weights.checkpoint import Checkpoint
from ...core.plugins import plugin_identity
from ...core.records import Clip
from ..analysis.scan import Scan, has_scan, scan_of
from ..captioning.tags import Tagger
from ..quality.base import Filter
from ..quality.duplicates import SignedClip, find_duplicates
from ..quality.filters import apply_thresholds
from ..quality.plugin_filters import apply_plugin_filter, needs_frames
from ..shots.transitions import Span
from ..sources import Source
from . import tasks
from .candidates import candidates, objection, row_for, span_in
from .listed import ListedSpan
from .selection import select

Result = TypeVar("Result")

_MOST_EMBEDDED_HERE = 64

_MOST_READERS = 8


@dataclass
class Stages:
    recipe: Recipe
    cache: Cache
    executor: Executor
    embeddings: dict[str, np.ndarray] = field(default_factory=dict)
    listed: list[ListedSpan] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._scan = lru_cache(maxsize=2)(lambda source, digest: scan_of(Path(source), digest, self.cache))

    def scan(self, clip: Clip) -> Scan:
        return self._scan(clip.source, clip.source_hash)

    def split_into_shots(self, sources: Sequence[Source]) -> list[Clip]:
        rows = self._identify_all(sources)
        self.analyze(rows, "Analysing videos")
        crops = {source.path: source.crop for source in sources if not source.has_span}
        spans: dict[str, list[Span]] = defaultdict(list)
        for source, row in zip(sources, rows, strict=True):
            if (
                row.status == "kept"
                and (source.has_span or source.crop)
                and not objection(source, self.scan(row))
            ):
                self.listed.append(ListedSpan(source, span_in(source, self.scan(row))))
                spans[source.path] += [self.listed[-1].frames] if source.has_span else []
        clips = []
        for source, row in zip(sources, rows, strict=True):
            if row.status == "kept":
                cropped = source.model_copy(update={"crop": source.crop or crops.get(source.path)})
                taken = [] if source.has_span else spans[source.path]
                clips += candidates(cropped, row.source_hash or "", self.scan(row), self.recipe, taken)
            else:
                clips.append(row)
        return clips

    def check_listed(self, sources: Sequence[Source]) -> None:
        """Refuses a span or a crop that its video doesn't have, before it takes the place of a good one."""
        rows = self._identify_all(sources)
        self.analyze(rows, "Analysing videos")
        for source, row in zip(sources, rows, strict=True):
            if row.status == "kept" and (refusal := objection(source, self.scan(row))):
                raise InputError(f"The list doesn't fit {source.path}: {refusal[1]}. No clip was changed.")

    def analyze(self, rows: Sequence[Clip], label: str) -> None:
        """Scan each file once, and mark the rows of those that can't be."""
        unscanned = {
            row.source_hash: row for row in kept(rows) if not has_scan(row.source_hash or "", self.cache)
        }
        for _ in self._run(tasks.analyze, list(unscanned.values()), label):
            pass
        for row in kept(rows):
            verdict = unscanned.get(row.source_hash, row)
            row.status, row.reason, row.detail = verdict.status, verdict.reason, verdict.detail

    def judge_by_plugin(self, clips: list[Clip], clip_filter: Filter) -> None:
        plugin = type(clip_filter)
        identity = plugin_identity(plugin)

        def key(clip: Clip) -> str:
            return fingerprint(tasks.picture_key(clip), plugin.name, identity, tasks.FILTER_FRAMES)

        offered = kept(clips)
        numbers = {}
        if needs_frames(plugin):
            task = partial(tasks.measure_for_filter, plugin)
            numbers = self.measured("filter_measures", key, task, offered, f"Measuring for {plugin.name}")
        for clip in kept(offered):
            apply_plugin_filter(clip_filter, clip, numbers.get(key(clip), {}))
        for clip in offered:
            if clip.status == "failed":
                clip.detail = f"the filter '{plugin.name}' failed: {clip.detail}"

    def embed(self, clips: list[Clip], settled: Sequence[Clip], tagger: Tagger) -> None:
        def key(clip: Clip) -> str:
            return fingerprint(tasks.picture_key(clip), tagger.siglip.identity, tasks.KEY_FRAMES)

        for clip in kept([*settled, *clips]):
            if stored := self.cache.get_arrays("clip_embeddings", key(clip)):
                self.embeddings[clip.id] = stored["frames"]
        unseen = [clip for clip in kept(clips) if clip.id not in self.embeddings]
        for batch, embedded in self._embedded(unseen, tagger.siglip):
            for clip, frames in zip(batch.clips, embedded, strict=True):
                self.embeddings[clip.id] = frames
                self.cache.put_arrays("clip_embeddings", key(clip), {"frames": frames})

    def _embedded(self, clips: list[Clip], siglip: Siglip) -> Iterator[tuple[tasks.Batch, list[np.ndarray]]]:
        """This process loads SigLIP for the tags anyway. For a few clips, a second copy costs more time."""
        label = "Looking at clips"
        if len(clips) > _MOST_EMBEDDED_HERE:
            yield from self._run(tasks.embed_key_frames, clips, label, networks=True)
            return
        for batch, pictures in self._run(tasks.key_frames, clips, label):
            yield batch, [siglip.embed_images(frames) for frames in pictures]

    def judge_and_tag(self, clips: list[Clip], tagger: Tagger) -> None:
        for clip in kept(clips):
            frames = self.embeddings[clip.id]
            clip.measures["technical_quality"] = round(tagger.siglip.technical_quality(frames), 4)
            clip.measures["editability"] = round(tagger.editability(frames), 4)
            self._filter_again(clip)
            if self.recipe.tags.enabled:
                tagger.tag(clip, frames)

    def judge_by_vtss(self, clips: list[Clip], checkpoint: Checkpoint) -> None:
        def key(clip: Clip) -> str:
            return fingerprint(tasks.picture_key(clip), checkpoint.revision, self.recipe.seed)

        task = partial(tasks.measure_vtss, checkpoint, self.recipe.seed)
        scores = self.measured("vtss", key, task, clips, "Measuring VTSS", networks=True)
        for clip in kept(clips):
            clip.measures["vtss"] = round(scores[key(clip)], 4)
            self._filter_again(clip)

    def tag(self, clips: list[Clip], tagger: Tagger) -> None:
        """Tag clips that are kept whatever their measures."""
        self.embed(clips, (), tagger)
        for clip in kept(clips):
            tagger.tag(clip, self.embeddings[clip.id])

    def drop_duplicates(self, clips: list[Clip], settled: Sequence[Clip]) -> None:
        by_id = {clip.id: clip for clip in (*kept(settled), *kept(clips))}
        signatures = {
            clip.id: self.scan(clip).sampled("signature", clip.start_frame, clip.end_frame).copy()
            for clip in by_id.values()
            if has_scan(clip.source_hash or "", self.cache)
        }
        ranked = [*kept(settled), *sorted(kept(clips), key=_merit, reverse=True)]
        offered = [
            SignedClip(clip.id, clip.source, signatures[clip.id]) for clip in ranked if clip.id in signatures
        ]
        found = find_duplicates(offered, self.recipe.duplicates.min_similarity)
        for clip in kept(clips):
            if clip.id in found:
                original, similarity = found[clip.id]
                name = Path(by_id[original].source).name
                clip.reject(
                    "duplicate", f"it repeats clip {original} of {name} (similarity {similarity:.2f})"
                )

    def select(self, clips: list[Clip], settled: Sequence[Clip]) -> None:
        means = {clip_id: frames.mean(axis=0) for clip_id, frames in self.embeddings.items()}
        unit_means = {clip_id: mean / np.linalg.norm(mean) for clip_id, mean in means.items()}
        for name, split in self.recipe.splits.items():
            if split.clips is not None:
                offered = [clip for clip in kept(clips) if clip.split == name]
                taken = [clip for clip in kept(settled) if clip.split == name]
                chosen = select(offered, split.clips, unit_means, self.recipe.seed, taken)
                for clip in offered:
                    if clip.id not in chosen:
                        clip.reject("not_selected", f"splits.{name}.clips is {split.clips}")

    def write(self, clips: list[Clip], work: Path) -> None:
        unwritten = [clip for clip in kept(clips) if not (work / tasks.clip_path(clip)).exists()]
        for _ in self._run(partial(tasks.write_clips, work), unwritten, "Writing clips"):
            pass
        for clip in kept(clips):
            clip.path = tasks.clip_path(clip)

    def _filter_again(self, clip: Clip) -> None:
        split = clip.split
        apply_thresholds(clip, self.recipe)
        if clip.imported_from:
            clip.split = split

    def _identify_all(self, sources: Sequence[Source]) -> list[Clip]:
        """Hashing reads whole files, and lets other threads run meanwhile."""
        with ThreadPoolExecutor(min(_MOST_READERS, available_cores())) as threads:
            return list(threads.map(self._identify, sources))

    def _identify(self, source: Source) -> Clip:
        try:
            return row_for(source, self.cache.content_hash(Path(source.path)))
        except OSError as error:
            row = row_for(source)
            if isinstance(error, FileNotFoundError | NotADirectoryError) and not Path(source.path).exists():
                row.reject("absent", "no such file" + (f"; it comes from {source.url}" if source.url else ""))
            else:
                row.fail("error", unreachable_reason(error))
            return row

    def measured(
        self,
        kind: str,
        key: Callable[[Clip], str],
        task: Callable[[tasks.Batch], Sequence[Any]],
        clips: Sequence[Clip],
        label: str,
        networks: bool = False,
    ) -> dict[str, Any]:
        """A value for each clip that stays kept. The cache is read once, as it may be pruned meanwhile."""
        values = {key(clip): self.cache.get(kind, key(clip)) for clip in kept(clips)}
        waiting = [clip for clip in kept(clips) if values[key(clip)] is None]
        for batch, results in self._run(task, waiting, label, networks):
            for clip, value in zip(batch.clips, results, strict=True):
                if isinstance(value, Failure):
                    clip.fail(value.reason, value.detail)
                else:
                    values[key(clip)] = value
                    self.cache.put(kind, key(clip), value)
        return values

    def _run(
        self, task: Callable[[tasks.Batch], Result], clips: Sequence[Clip], label: str, networks: bool = False
    ) -> Iterator[tuple[tasks.Batch, Result]]:
        """Yields what succeeded, and marks the clips of what didn't."""
        # The largest go first, so that no worker is left with one while the others are idle.
        batches = sorted(tasks.batches(clips, self.cache), key=lambda batch: -batch.pixels)
        for batch, result in track(self.executor.map(task, batches, networks=networks), len(batches), label):
            if not isinstance(result, Failure):
                yield batch, result
                continue
            for clip in batch.clips:
                if isinstance(result.error, UnreadableVideo):
                    reason = "over_limit" if isinstance(result.error, OverLimit) else "unreadable"
                    clip.reject(reason, result.detail)
                else:
                    clip.fail(result.reason, result.detail)


def kept(clips: Sequence[Clip]) -> list[Clip]:
    return [clip for clip in clips if clip.status == "kept"]


def _merit(clip: Clip) -> float:
    """Ranks copies of a clip. Enlarging one adds pixels but not sharpness, so it gains nothing."""
    detail = clip.measures["sharpness"] / clip.measures["blockiness"]
    return (clip.width * clip.height) ** 0.5 * detail * clip.frames**0.5 * (0.9 if clip.overlays else 1)
