"""One `edit`: find the cases that still need an edit, and hand them to workers."""

import os
import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ...core.cache import Cache, fingerprint
from ...core.errors import InputError
from ...core.execution.devices import visible_gpus
from ...core.execution.executor import open_executor
from ...core.execution.worker import Failure
from ...core.execution.worker_process import WORKER_VARIABLES
from ...core.io.progress import announce, track
from ...core.layouts import Entry
from ..inputs.edits import videos_by_name
from ..inputs.edits_folder import EditsManifest, claim_folder, drafts_for, gather_records
from .base import Maker, Workplace
from .resizing import Resizing
from .task import EditSetup, Outcome, make_edit

_OUTDATED = ".outdated"


@dataclass(frozen=True)
class EditSettings:
    """How to run an editor.

    `existing` is `keep`, `redo`, or None to keep the edits of these settings and refuse those of others.
    """

    resizing: Resizing = field(default_factory=Resizing)
    seed: int = 0
    timeout: float | None = None
    existing: str | None = None
    workers: int | None = None
    executor: str = "local"

    def __post_init__(self) -> None:
        if self.existing not in (None, "keep", "redo"):
            raise InputError(f"--existing is keep or redo, not '{self.existing}'.")
        if any(number is not None and not number > 0 for number in (self.workers, self.timeout)):
            raise InputError("--workers and --timeout must be above 0.")


class EditRun:
    """Makes the edits of some cases. Other commands may work on other cases in the folder meanwhile."""

    def __init__(self, maker: Maker, entries: Sequence[Entry], folder: Path, settings: EditSettings) -> None:
        self.failures: dict[str, str] = {}
        self.load_seconds: list[float] = []
        self.warnings: list[str] = []
        self._maker = maker
        self._entries = entries
        self._folder = folder
        self._settings = settings
        self._cache = Cache()
        self._workers = settings.workers or self._usual_workers()
        self._executor = open_executor(settings.executor, self._workers)
        self._settings_hash = self._hash_settings()

    def finish(self, is_shard: bool, columns: Sequence[str]) -> None:
        """`columns` are the dataset's further fields, which every job's case has, if only as None."""
        manifest = claim_folder(self._folder, self._maker.name)
        part = fingerprint([entry.case.id for entry in self._entries])[:16]
        with drafts_for(self._folder, part) as drafts:
            waiting = self._waiting(manifest, is_shard)
            manifest.alignment = self._settings.resizing.alignment
            manifest.plugin = self._maker.plugin
            manifest.save(self._folder)
            try:
                self._edit(waiting, drafts, columns)
            finally:
                gather_records(self._folder)

    def _usual_workers(self) -> int | None:
        """None leaves it to the executor. A command may need every GPU, and a Python editor gets one."""
        if self._maker.is_baseline or self._settings.executor != "local":
            return None
        return 1 if self._maker.name == "command" else len(visible_gpus()) or 1

    def _hash_settings(self) -> str | None:
        """Only a hash is stored, since a command may hold a key."""
        settings = self._settings
        if not (self._maker.settings or settings.seed or settings.resizing != Resizing()):
            return None
        seed = [settings.seed] if settings.seed else []
        return fingerprint(*self._maker.settings, settings.resizing, *seed)

    def _waiting(self, manifest: EditsManifest, is_shard: bool) -> list[Entry]:
        """The cases to edit. Outdated edits are moved aside, so none is scored if its replacement fails."""
        existing = self._settings.existing
        present = videos_by_name(self._folder)
        # An edit that the manifest doesn't know was put there by the user, and stays.
        made = present.keys() & manifest.cases.keys()
        foreign = {name for name in made if manifest.commands.get(name) != self._settings_hash}
        self._check_foreign(foreign, manifest)
        chosen = [entry for entry in self._entries if entry.case.id in made]
        outdated = {
            entry.case.id
            for entry in chosen
            if existing == "redo" or manifest.cases[entry.case.id] != self._key(entry, present)
        }
        kept = {entry.case.id for entry in chosen} - outdated
        older = [name for name in kept if manifest.code.get(name) != self._maker.code]
        if older and existing is None:
            self.warnings.append(
                f"{len(older)} edits were made before the editor last changed, and are kept. "
                "Add --existing redo to make them again."
            )
        if existing == "redo" and not is_shard and foreign - outdated:  # Each other shard sees to its own.
            self.warnings.append(
                f"{len(foreign - outdated)} edits of other cases were made with other settings, and have "
                f"moved to {self._folder / _OUTDATED}."
            )
            outdated |= foreign
        for name in outdated:
            _move_aside(present.pop(name))
        return [entry for entry in self._entries if entry.case.id not in present]

    def _check_foreign(self, foreign: set[str], manifest: EditsManifest) -> None:
        settings = self._settings
        if foreign and settings.existing is None:
            raise InputError(
                f"{self._folder} holds {len(foreign)} edits made with another command or size, or other "
                "arguments. Add --existing keep to make only the rest, or --existing redo to make all again."
            )
        if foreign and settings.existing == "keep" and manifest.alignment != settings.resizing.alignment:
            raise InputError(
                f"The edits in {self._folder} were made with another --align-*, so they can't be kept."
            )

    def _key(self, entry: Entry, edits: dict[str, Path]) -> str:
        hashes = map(self._cache.content_hash, (entry.video, edits[entry.case.id]))
        return self._maker.case_key(entry, *hashes)

    def _edit(self, waiting: Sequence[Entry], drafts: Path, columns: Sequence[str]) -> None:
        settings = self._settings
        is_alone = self._workers == 1 and settings.executor == "local"
        # Several editors share the cores as their workers do.
        restored = {name: os.environ.get(name) for name in (WORKER_VARIABLES if is_alone else ["PYTHONPATH"])}
        place = Workplace(self._folder.absolute() / "logs", settings.timeout, is_alone, restored)
        setup = EditSetup(
            self._maker.for_workers(drafts),
            settings.resizing,
            settings.seed,
            self._settings_hash,
            self._folder.absolute(),
            drafts,
            place,
            self._cache,
            tuple(columns),
        )
        # One editor alone sees every GPU, and several get one each.
        share_gpus = not (self._maker.is_baseline or is_alone)
        with self._executor as executor:
            outcomes = executor.map(partial(make_edit, setup), waiting, networks=share_gpus)
            for entry, outcome in track(outcomes, len(waiting), "Editing"):
                if isinstance(outcome, Failure):
                    outcome = Outcome(f"{entry.video.name}: {outcome.detail}")
                self._record(entry.case.id, outcome)

    def _record(self, case_id: str, outcome: Outcome) -> None:
        if outcome.load_seconds is not None:
            self.load_seconds.append(outcome.load_seconds)
        if outcome.failure:
            self.failures[case_id] = outcome.failure
            announce(f"{case_id}: {outcome.failure}")


def _move_aside(edit: Path) -> None:
    aside = edit.parent / _OUTDATED / edit.name
    aside.parent.mkdir(exist_ok=True)
    shutil.rmtree(aside, ignore_errors=True)
    edit.replace(aside)
