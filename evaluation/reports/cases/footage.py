"""Finding a case's videos again after they were scored, and how each edit lies on its source's timeline."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ....core.cache import Cache
from ....core.errors import InputError
from ....core.layouts import Entry, open_dataset
from ....core.records import Box, Case
from ...frames.alignment import Alignment
from ...results.rows import Shape
from ..leaderboard.runs import ComparedRun


@dataclass(frozen=True)
class Placement:
    """What an edit shows of its source, as it was aligned for scoring."""

    source: Shape
    edit: Shape
    alignment: Alignment

    @cached_property
    def source_frames(self) -> list[int]:
        """The source's frame for each of the edit's. Padding after the source's end has none."""
        is_stretched = self.alignment.time == "sample" and self.edit.frames > self.source.frames
        return (Alignment(time="spread") if is_stretched else self.alignment).matched(self.source, self.edit)

    @property
    def end(self) -> int:
        """The source's first frame that the edit doesn't reach."""
        frames = self.source_frames
        step = frames[-1] / (len(frames) - 1) if len(frames) > 1 else 1
        return min(self.source.frames, frames[-1] + max(1, round(step)))

    @property
    def covers(self) -> float:
        """The share of the source's length that the edit reaches."""
        return self.end / self.source.frames

    @property
    def crop(self) -> Box:
        size = self.source.width, self.source.height
        return self.alignment.fit(size, (self.edit.width, self.edit.height)).kept_of(size)

    @property
    def shown(self) -> float:
        """The share of the source, in space and time, that the edit shows."""
        return self.covers * self.crop.area / (self.source.width * self.source.height)

    @property
    def is_whole(self) -> bool:
        """A few pixels go wherever an editor rounds its size, and nobody would see them."""
        return self.covers == 1 and self.shown > 0.95


def placement_of(run: ComparedRun, case_id: str) -> Placement | None:
    """None where the run has no readable edit."""
    row = run.edits.get(case_id)
    if not (row and row.edit and row.source):
        return None
    # A run of 0.2.0 has one alignment for all its cases.
    ways = row.aligned.model_dump() if row.aligned else run.summary.get("alignment") or {}
    alignment = Alignment(**{axis: ways[axis] for axis in ("size", "time") if axis in ways})
    return Placement(row.source, row.edit, alignment)


def fullest_source(runs: Sequence[ComparedRun], case_id: str) -> tuple[ComparedRun, Placement] | None:
    """The run whose small copy of the source shows the most of it."""
    placed = ((run, placement_of(run, case_id)) for run in runs if run.folder.media(case_id, "source"))
    copies = [(run, placement) for run, placement in placed if placement]
    return max(copies, key=lambda copy: (copy[1].shown, len(copy[1].source_frames)), default=None)


class Footage:
    """The full-size videos, where they are still the files that were scored."""

    def __init__(self, runs: Sequence[ComparedRun]) -> None:
        self._runs = runs
        self._cache = Cache()

    def case(self, case_id: str) -> Case | None:
        """The case as a run stored it, or else from the dataset, for runs from before `cases.jsonl`."""
        for run in self._runs:
            if case_id in run.cases:
                return run.cases[case_id]
        return next((entries[case_id].case for entries in self._datasets if case_id in entries), None)

    def source(self, case_id: str) -> Path | None:
        case = self.case(case_id)
        for entry in (entries[case_id] for entries in self._datasets if case_id in entries):
            if case and entry.video.exists() and entry.case.clip_id == case.clip_id:
                scored = self._source_hashes.get(case_id)
                if scored is None or self._cache.content_hash(entry.video) == scored:
                    return entry.video
        return None

    def edit(self, run: ComparedRun, case_id: str) -> Path | None:
        edit_row = run.edits.get(case_id)
        folder = run.summary.get("edited")
        if edit_row and edit_row.file and folder:
            path = run.folder.root.resolve() / folder / edit_row.file
            with suppress(OSError):
                return path if self._cache.content_hash(path) == edit_row.sha256 else None
        return None

    @cached_property
    def _source_hashes(self) -> dict[str, str | None]:
        inputs = (run.folder.inputs() for run in reversed(self._runs))
        return {name: digest for found in inputs if found for name, digest in found.sources.items()}

    @cached_property
    def _datasets(self) -> list[dict[str, Entry]]:
        """The entries of each place that a run names, since only some may have been run after a move."""
        names = []
        for run in self._runs:
            about = run.summary["dataset"]
            folder = (run.folder.root / (about.get("path") or "")).resolve()
            names.append(f"{about['repo']}@{about['commit']}" if about.get("repo") else str(folder))
        datasets = []
        for name in dict.fromkeys(names):
            with suppress(InputError):
                datasets.append({entry.case.id: entry for entry in open_dataset(name).entries})
        return datasets
