"""Checking a whole dataset."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Literal

from ...core.cache import Cache
from ...core.config.loader import load_recipe
from ...core.config.recipe import Split
from ...core.errors import InputError
from ...core.execution.executor import Executor
from ...core.io.documents import parse
from ...core.layouts import CARD, Dataset, Entry, download
from ...core.layouts.entries import DatasetFolder
from ..cards.card_text import card_header, read_card
from ..cards.licenses import license_of
from ..cards.statistics import clips_of
from ..files import escaping_links, named_files, present_files
from ..versions.snapshot import imported_snapshot, take_snapshot
from .cases import Problem, case_problems, label_faults, place_of
from .shared_frames import find_overlapping, find_shared
from .video_facts import VideoFacts, video_facts


def find_problems(dataset: Dataset, folder: DatasetFolder, executor: Executor, cache: Cache) -> list[Problem]:
    """All that is wrong, errors first. `folder` has what was wrong with the cases that `dataset` lacks."""
    problems = [Problem("error", "schema", text) for text in (*folder.errors, *folder.skipped)]
    problems += [Problem("warning", "quirk", text) for text in folder.quirks]
    try:
        escapes = list(escaping_links(dataset))
    except InputError as error:
        escapes = [str(error)]
    if escapes:  # Nothing outside the folder is opened.
        return [*(Problem("error", "path", text) for text in escapes), *problems]
    download(dataset, named_files(dataset))
    facts = video_facts((path for entry in dataset.entries for path in entry.files), executor, cache)
    checks = _Checks(dataset, facts, cache, whole=not folder.errors)
    for check in (checks.manifest, checks.cases, checks.videos, checks.splits, checks.sources):
        problems += check()
    return sorted(dict.fromkeys(problems), key=lambda problem: problem.severity)


class _Checks:
    def __init__(
        self, dataset: Dataset, facts: dict[Path, VideoFacts | str], cache: Cache, whole: bool
    ) -> None:
        self._dataset = dataset
        self._facts = facts
        self._cache = cache
        self._whole = whole
        self._manifest = dataset.root / dataset.layout.manifest_name
        self._clips = [entry for split in dataset.splits for entry in clips_of(dataset.only(split).entries)]
        self._inherited = self._find_inherited()

    def manifest(self) -> Iterator[Problem]:
        dataset = self._dataset
        listed = dataset.manifest.files
        present = present_files(dataset)
        media = {dataset.relative(path) for entry in dataset.entries for path in entry.files}
        names = listed | present if listed else {}
        for name in names:
            if name in (CARD, self._manifest.name):
                continue
            if name not in listed:
                yield Problem(
                    "error", "hash", f"{dataset.root / name} is not listed in {self._manifest.name}."
                )
            elif name in present and self._cache.content_hash(present[name]) != listed[name]:
                yield Problem("error", "hash", f"{present[name]} has changed since it was exported.")
            elif name not in present and name not in media:
                yield Problem("error", "missing", f"{dataset.root / name} is listed, and isn't there.")
        counts = Counter(entry.case.split for entry in dataset.entries)
        for split, facts in dataset.manifest.splits.items():
            if self._whole and facts.cases not in (None, counts[split]):
                text = f"{self._manifest} counts {facts.cases} cases in {split}, which has {counts[split]}."
                yield Problem("error", "schema", text)
        try:
            card_header(read_card(dataset) or "")
        except InputError as error:
            yield Problem("error", "card", f"{dataset.root / CARD}: {error}")

    def cases(self) -> Iterator[Problem]:
        prompts = (self._dataset.manifest.recipe or {}).get("prompts")
        has_own_labels = self._dataset.is_table or (
            isinstance(prompts, dict) and prompts.get("subcategories")
        )
        first: dict[str, Entry] = {}
        for entry in self._dataset.entries:
            yield from case_problems(entry, self._dataset.layout)
            faults = (
                label_faults(instruction, self._dataset.layout) for instruction in entry.case.instructions
            )
            for fault in chain.from_iterable(faults):
                severity = "warning" if has_own_labels else self._severity(entry)
                yield Problem(severity, "taxonomy", f"{place_of(entry)}: {fault}")
            if stale := self._dataset.manifest.review.stale.get(entry.case.id):
                text = (
                    f"{place_of(entry)} was corrected, and these weren't written again: {', '.join(stale)}."
                )
                yield Problem("warning", "stale", text)
            if (other := first.setdefault(entry.case.id.casefold(), entry)) is not entry:
                text = f"{place_of(entry)} and case {other.case.id} would be one file on macOS and Windows."
                yield Problem("error", "id", text)

    def videos(self) -> Iterator[Problem]:
        for entry in self._clips:
            yield from self._unreadable(entry.video, entry)
            facts = self._facts.get(entry.video)
            if not isinstance(facts, VideoFacts):
                continue
            for name in ("width", "height", "frames"):
                said = entry.details.get(name)
                found = getattr(facts, name)
                if said and said != found:
                    yield Problem(
                        "error", "video", f"{place_of(entry)} says {name} {said}; its video has {found}."
                    )
        for entry in self._dataset.entries:
            for path in entry.masks.values():
                yield from self._unreadable(path, entry)
                mask, video = self._facts.get(path), self._facts.get(entry.video)
                if (
                    isinstance(mask, VideoFacts)
                    and isinstance(video, VideoFacts)
                    and _shape(mask) != _shape(video)
                ):
                    text = f"{path} is {_shape(mask)}, and the video of case {entry.case.id} {_shape(video)}."
                    yield Problem("error", "mask", text)

    def splits(self) -> Iterator[Problem]:
        try:
            ranges = self._ranges()
        except InputError as error:
            yield Problem("error", "schema", str(error))
            ranges = {}
        decoded: dict[int, VideoFacts] = {}
        for index, entry in enumerate(self._clips):
            facts = self._facts.get(entry.video)
            if not isinstance(facts, VideoFacts):
                continue
            decoded[index] = facts
            split = ranges.get(entry.case.split)
            if split and not split.holds(facts.frames):
                span = f"{split.min_frames} to {split.max_frames or 'any number'}"
                text = f"{entry.video} has {facts.frames} frames, and {entry.case.split} takes {span}."
                yield Problem(self._severity(entry), "split", text)
        if self._dataset.layout.splits_share_sources:
            return
        splits = {index: self._clips[index].case.split for index in decoded}
        seen = find_shared(splits, lambda index: decoded[index].thumbnails(self._cache))
        shared = {(one, other): count for one, other, count in (*seen, *find_overlapping(self._clips))}
        for pair, count in shared.items():
            one, other = (self._clips[index] for index in pair)
            text = f"{one.video} and {other.video} are in different splits, and share about {count} frames."
            yield Problem(self._severity(one, other), "shared_frames", text)

    def sources(self) -> Iterator[Problem]:
        feeds: dict[str, dict[str, Entry]] = defaultdict(dict)
        for entry in self._clips:
            if license_of(entry) is None:
                yield Problem("warning", "licence", f"{entry.video} has no known licence.")
            details = entry.details
            if source := details.get("url") or details.get("source_id") or details.get("source_name"):
                feeds[str(source)].setdefault(entry.case.split, entry)
        for source, by_split in feeds.items():
            one, *others = by_split.values()
            for other in others:
                text = f"{place_of(one)} and case {other.case.id}, of another split, both come from {source}."
                yield Problem("warning", "shared_source", text)

    def _unreadable(self, path: Path, entry: Entry) -> Iterable[Problem]:
        if (facts := self._facts.get(path)) is None:
            yield Problem("error", "missing", f"{path}, of case {entry.case.id}, isn't there.")
        elif isinstance(facts, str):
            yield Problem("error", "video", f"{path}, of case {entry.case.id}, can't be decoded: {facts}.")

    def _ranges(self) -> dict[str, Split]:
        stored = (self._dataset.manifest.recipe or {}).get("splits")
        if isinstance(stored, dict):
            return {
                name: parse(Split, split, f"{self._manifest}, split {name}") for name, split in stored.items()
            }
        layout = self._dataset.layout
        return load_recipe(layout.recipe).splits if layout.recipe and layout.keeps_splits else {}

    def _severity(self, *entries: Entry) -> Literal["error", "warning"]:
        """A fault that was published so can't be mended without changing an old case."""
        return "warning" if all(entry.case.id in self._inherited for entry in entries) else "error"

    def _find_inherited(self) -> set[str]:
        if self._dataset.benchmark:
            return {entry.case.id for entry in self._dataset.entries}
        if (parent := imported_snapshot(self._dataset)) is None:
            return set()
        return {
            name
            for name, parts in take_snapshot(self._dataset, self._cache).cases.items()
            if all(
                parent.cases.get(name, {}).get(part) == parts.get(part)
                for part in ("split", "video", "instructions")
            )
        }


def _shape(facts: VideoFacts) -> str:
    return f"{facts.frames} frames of {facts.width}×{facts.height}"
