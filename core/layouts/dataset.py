"""A dataset in memory, whichever layout it came from."""

from collections import Counter
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Literal

from ..errors import InputError, suggest
from ..records import Case

Layout = Literal["hub", "ivebench", "coinve"]


@dataclass(frozen=True)
class Entry:
    case: Case
    video: Path


@dataclass(frozen=True)
class Dataset:
    root: Path
    layout: Layout
    entries: list[Entry]

    def __post_init__(self) -> None:
        if not self.entries:
            raise InputError(f"The dataset {self.root} has no cases.")
        for case_id, count in Counter(entry.case.id for entry in self.entries).items():
            if count > 1:
                raise InputError(f"The dataset {self.root} has {count} cases with the id '{case_id}'.")
            if not case_id or case_id.startswith(".") or {"/", "\\"} & set(case_id):
                raise InputError(f"The case id '{case_id}' in {self.root} can't be a file name.")

    @property
    def splits(self) -> list[str]:
        return list(dict.fromkeys(entry.case.split for entry in self.entries))

    def only(self, split: str | None) -> "Dataset":
        if split is None:
            return self
        if split not in self.splits:
            raise InputError(f"The dataset {self.root} has no split '{split}'. {suggest(split, self.splits)}")
        return Dataset(self.root, self.layout, [entry for entry in self.entries if entry.case.split == split])


def inside(folder: Path, name: str, place: str) -> Path:
    """The file that a dataset names. Links aren't resolved, since a Hub snapshot is made of them."""
    relative = PurePosixPath(name.strip().replace("\\", "/"))
    if relative.is_absolute() or ".." in relative.parts or ":" in relative.as_posix()[:2]:
        raise InputError(f"{place}: the path '{name}' leads outside the dataset.")
    return folder / relative
