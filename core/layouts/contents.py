"""What an export consists of, before it is written."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..cache import Cache
from ..io.files import json_text
from ..io.text import valid_unicode
from ..records import Case, Clip, unknown_fields
from .entries import CLIP_COLUMNS, Entry

Content = bytes | Path
"""A file's bytes, or a file to copy."""


@dataclass(frozen=True)
class ExportedCase:
    """A case with its clip, and the work folder that their paths are relative to."""

    case: Case
    clip: Clip
    work: Path

    @property
    def video(self) -> Path:
        return self.work / (self.clip.path or "")

    @property
    def details(self) -> dict[str, Any]:
        """What others may know of the clip."""
        clip = self.clip
        source_name = valid_unicode(Path(clip.source).name)
        columns = clip.model_dump(include=set(CLIP_COLUMNS)) | {"source_name": source_name or None}
        if not clip.end_frame:  # An imported clip whose span in its source is unknown.
            columns |= {"start_frame": None, "end_frame": None}
        return columns | unknown_fields(clip)


Splits = Mapping[str, Sequence[ExportedCase]]


@dataclass
class Contents:
    """What an export writes.

    `files` are named by their paths in the dataset, and `entries` are the cases as they will be read.
    `work_ids` are the ids that these have in the work folder, and `notes` say what was left out.
    """

    files: dict[str, Content] = field(default_factory=dict)
    entries: list[Entry] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    work_ids: list[str] = field(default_factory=list)

    def add(self, case: Case, video: str, exported: ExportedCase) -> None:
        self.files[video] = exported.video
        self.entries.append(Entry(case, Path(video), details=exported.details))
        self.work_ids.append(exported.case.id)

    def note(self, affected: Iterable[object], what: str) -> None:
        if count := sum(map(bool, affected)):
            self.notes.append(f"In this layout {count} of the cases {what}.")


def as_json(value: Any) -> bytes:
    return json_text(value).encode(errors="backslashreplace")


def sha256(content: Content, cache: Cache) -> str:
    return cache.content_hash(content) if isinstance(content, Path) else hashlib.sha256(content).hexdigest()
