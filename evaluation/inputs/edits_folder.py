"""The folder that `edit` writes, and its record of what made each video.

Each finished edit has a small record of its own, so that machines can share the folder with no lock between
them. The manifest names the editor, and gathers the records when a command ends.
"""

import shutil
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout
from pydantic import ConfigDict, NonNegativeFloat

from ...core.cache import Cache, fingerprint
from ...core.errors import InputError
from ...core.io.documents import parse, read_json
from ...core.io.files import write_json
from ...core.io.folders import check_format_version, check_output_folder
from ...core.records import Record
from ..frames.alignment import Alignment
from .edits import videos_by_name

MANIFEST = "ivekit-edits.json"
FORMAT_VERSION = 1
_RECORDS = ".ivekit/records"
_DRAFTS = ".ivekit/drafts"
_LOCKS = ".ivekit/locks"


class Cost(Record):
    """What making one edit took. It holds only while the edit has this hash.

    `load_seconds` is set for the first edit after a model was loaded, and is no part of `seconds`.
    """

    model_config = ConfigDict(allow_inf_nan=False)

    sha256: str
    seconds: NonNegativeFloat
    peak_gpu_mb: NonNegativeFloat | None = None
    load_seconds: NonNegativeFloat | None = None


class EditRecord(Record):
    """What made one edit: fingerprints of its case, of the editor's settings and of its code."""

    case: str
    settings: str | None = None
    code: str | None = None
    cost: Cost | None = None

    def save(self, folder: Path, case_id: str) -> None:
        write_json(folder / _RECORDS / f"{case_id}.json", self.model_dump())


class EditsManifest(Record):
    """The record of what made the edits in a folder.

    `editor` is a Python editor's name, or `command`. `cases`, `commands`, `code` and `costs` hold the fields
    of each edit's `EditRecord`. `alignment` tells how the sources were resized.
    """

    format_version: int = FORMAT_VERSION
    editor: str
    cases: dict[str, str] = {}
    commands: dict[str, str] = {}
    code: dict[str, str] = {}
    alignment: Alignment = Alignment()
    costs: dict[str, Cost] = {}
    plugin: dict[str, Any] | None = None

    def save(self, folder: Path) -> None:
        write_json(folder / MANIFEST, self.model_dump())

    def add(self, case_id: str, record: EditRecord) -> None:
        self.cases[case_id] = record.case
        parts: list[tuple[dict[str, Any], Any]] = [
            (self.commands, record.settings),
            (self.code, record.code),
            (self.costs, record.cost),
        ]
        for by_case, value in parts:
            if value is None:
                by_case.pop(case_id, None)
            else:
                by_case[case_id] = value

    @property
    def made_by(self) -> str:
        """Stands for the editor, and for the settings and the code with which most of its edits were made."""
        ways = Counter((self.commands.get(case_id), self.code.get(case_id)) for case_id in self.cases)
        return fingerprint(self.editor, [way for way, _ in ways.most_common(1)])[:16]

    def mixture(self, case_ids: Iterable[str]) -> list[str]:
        """A warning if these edits weren't all made alike."""
        ways = {self.commands.get(case_id) for case_id in case_ids if case_id in self.cases}
        if len(ways) < 2:
            return []
        return [f"The edits were made with {len(ways)} different commands, sizes, seeds or arguments."]

    def costs_of(self, edits: dict[str, Path], cache: Cache) -> dict[str, Cost]:
        present = {name: cost for name, cost in self.costs.items() if name in edits and edits[name].exists()}
        return {
            name: cost for name, cost in present.items() if cost.sha256 == cache.content_hash(edits[name])
        }


def read_edits_manifest(folder: Path) -> EditsManifest | None:
    """The manifest, with the records that it hasn't gathered yet."""
    path = folder / MANIFEST
    if not path.is_file():
        return None
    stored: Any = read_json(path)
    check_format_version(stored, path, FORMAT_VERSION)
    manifest = parse(EditsManifest, stored, str(path))
    for record in sorted((folder / _RECORDS).glob("*.json")):
        manifest.add(record.stem, parse(EditRecord, read_json(record), str(record)))
    return manifest


def claim_folder(folder: Path, editor: str) -> EditsManifest:
    """Only a folder that this editor wrote may be written again, so nobody's edits are overwritten."""
    check_output_folder(folder, MANIFEST, "edits")
    manifest = read_edits_manifest(folder)
    if manifest is None:
        return EditsManifest(editor=editor)
    if not manifest.cases and not videos_by_name(folder):  # Such as after a slip in the editor's name.
        manifest.editor = editor
    if manifest.editor != editor:
        raise InputError(
            f"{folder} holds the edits of '{manifest.editor}'. Name another folder for '{editor}'."
        )
    return manifest


def gather_records(folder: Path) -> None:
    if manifest := read_edits_manifest(folder):
        manifest.save(folder)


@contextmanager
def drafts_for(folder: Path, part: str) -> Iterator[Path]:
    """An empty place for unfinished edits. Only one command at a time may work on the same `part`."""
    drafts = folder.absolute() / _DRAFTS / part
    lock = FileLock(folder / _LOCKS / part, timeout=0)
    try:
        (folder / _LOCKS).mkdir(parents=True, exist_ok=True)
        lock.acquire()
        shutil.rmtree(drafts, ignore_errors=True)
        drafts.mkdir(parents=True, exist_ok=True)
    except Timeout as error:
        raise InputError(
            f"Another ivekit command is working on these cases in {folder}. Wait for it to end."
        ) from error
    except OSError as error:
        raise InputError(f"Can't write to {folder}: {error.strerror}.") from error
    try:
        yield drafts
    finally:
        shutil.rmtree(drafts, ignore_errors=True)
        lock.release()
