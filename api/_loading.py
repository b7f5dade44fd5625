"""`load`: a dataset's cases, for a program of the user's own."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

from ..core.layouts import Dataset, Entry, download, open_dataset
from ..core.layouts.entries import CASE_TEXTS
from ..core.records import Case, unknown_fields
from ..evaluation.inputs.subsets import CaseIds, Shard, Subset, Where
from ..evaluation.run.selection import require_sources

if TYPE_CHECKING:
    import datasets


@dataclass(frozen=True, eq=False)
class LoadedCase:
    """A case of a dataset. Its videos are downloaded when they are first asked for."""

    case: Case
    _entry: Entry = field(repr=False)
    _dataset: Dataset = field(repr=False)

    @property
    def id(self) -> str:
        return self.case.id

    @property
    def instruction(self) -> str:
        return self.case.edit_prompt

    @property
    def video(self) -> Path:
        download(self._dataset, [self._entry.video])
        require_sources([self._entry])
        return self._entry.video

    @property
    def masks(self) -> list[Path | None]:
        """For each instruction, its mask video."""
        download(self._dataset, list(self._entry.masks.values()))
        return self._entry.regions


class Cases(Sequence[LoadedCase]):
    """The chosen cases of a dataset, in its order. Index it by position, or by case id."""

    def __init__(self, dataset: Dataset, entries: Sequence[Entry]) -> None:
        self._dataset = dataset
        self._entries = list(entries)
        self._cases = [LoadedCase(entry.case, entry, dataset) for entry in entries]
        self._by_id = {case.id: case for case in self._cases}

    def __len__(self) -> int:
        return len(self._cases)

    def __iter__(self) -> Iterator[LoadedCase]:
        return iter(self._cases)

    def __repr__(self) -> str:
        return f"<{len(self)} cases of {self._dataset.name}>"

    @overload
    def __getitem__(self, key: int | str) -> LoadedCase: ...

    @overload
    def __getitem__(self, key: slice) -> "Cases": ...

    def __getitem__(self, key: int | str | slice) -> "LoadedCase | Cases":  # pyright: ignore[reportIncompatibleMethodOverride]
        if isinstance(key, slice):
            return Cases(self._dataset, self._entries[key])
        return self._by_id[key] if isinstance(key, str) else self._cases[key]

    @property
    def rows(self) -> list[dict[str, Any]]:
        """A row for each case, as a data frame takes it. `video` is where its source is, or will be."""
        rows = [_row(entry) for entry in self._entries]
        columns = dict.fromkeys(name for row in rows for name in row)
        return [columns | row for row in rows]

    def to_dataset(self) -> "datasets.Dataset":
        """The rows as a Hugging Face dataset. It downloads the videos, and leaves them undecoded."""
        import datasets  # It is slow to import.

        download(self._dataset, [entry.video for entry in self._entries])
        rows = self.rows
        columns = {
            name: _of_one_type([row[name] for row in rows]) for name in (rows[0] if rows else ["video"])
        }
        return datasets.Dataset.from_dict(columns).cast_column("video", datasets.Video(decode=False))


def load(
    dataset: str | Path,
    *,
    split: str | None = None,
    limit: int | None = None,
    cases: CaseIds | None = None,
    where: Where | None = None,
    shard: Shard | None = None,
) -> Cases:
    """The cases of a folder, a table, a Hub id or a benchmark. No video is downloaded yet."""
    subset = Subset.parse(split, cases, where, limit, shard)
    data = open_dataset(dataset)
    data = replace(data, entries=[*map(_anchored, data.entries)])
    return Cases(data, subset.choose(data))


def _anchored(entry: Entry) -> Entry:
    """With paths that still hold after the program has changed its folder."""
    masks = {region: path.absolute() for region, path in entry.masks.items()}
    return replace(entry, video=entry.video.absolute(), masks=masks)


def _row(entry: Entry) -> dict[str, Any]:
    case = entry.case
    first = case.instructions[0]
    row = {
        "id": case.id,
        "split": case.split,
        "video": str(entry.video),
        "instruction": case.edit_prompt,
        "instructions": [instruction.text for instruction in case.instructions],
        "category": first.category,
        "subcategory": first.subcategory,
        **{name: getattr(case, name) for name in CASE_TEXTS},
    }
    return row | {name: value for name, value in unknown_fields(case).items() if name not in row}


def _of_one_type(values: list[Any]) -> list[Any]:
    """Arrow has no column for both numbers and texts, so there all become text."""
    import pyarrow as pa

    try:
        pa.array(values)
    except (pa.ArrowException, OverflowError):
        return [value if isinstance(value, str | None) else json.dumps(value) for value in values]
    return values
