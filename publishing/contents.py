"""What an export consists of, before it is written."""

from dataclasses import dataclass, field
from pathlib import Path

from ..core.records import Case, Clip


@dataclass(frozen=True)
class Item:
    """A case with its clip, and the work folder that their paths are relative to."""

    case: Case
    clip: Clip
    work: Path

    @property
    def video(self) -> Path:
        return self.work / (self.clip.path or "")


@dataclass
class Contents:
    """Files by their path in the dataset: the bytes, or a file to copy. `notes` say what was left out."""

    files: dict[str, bytes | Path] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    cases: int = 0
