"""The work folder as the page sees it: held in memory, and read again when any process changes it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from pathlib import Path
from threading import RLock
from typing import Any, Self

from ..core.errors import InputError
from ..core.records import Case, Clip
from ..core.workfolder import WorkFolder
from ..core.workfolder.basis import BasisFile
from ..core.workfolder.decisions import Action, Decision, Kind, new_id, not_undone
from ..core.workfolder.extent import Extent
from ..core.workfolder.reviewed import (
    PICTURE,
    Decisions,
    Outcome,
    Reviewed,
    case_parts,
    clip_parts,
    with_changes,
)
from ..prompting.kinds.catalog import load_catalog
from .names import ClipNames

Stamp = tuple[int, int, int] | None

_WATCHED = ("clips.jsonl", "cases.jsonl", "recipe.yaml", BasisFile.NAME)


@dataclass(frozen=True)
class Step:
    """What one key press saved. `id` is None if it changed nothing, and `refused` says what wasn't done."""

    id: str | None
    refused: list[str] = field(default_factory=list)


class ReviewState:
    """A work folder's clips, cases and decisions, shared by every tab.

    `epoch` changes when everything is read anew. Within one, the log's length tells how far a tab has got.
    """

    def __init__(self, work: WorkFolder) -> None:
        self.work = work
        self._lock = RLock()
        self._stamps: list[Stamp] = []
        self._log_stamp: Stamp = None
        self._refresh()

    @contextmanager
    def current(self) -> Iterator[Self]:
        with self._lock:
            self._refresh()
            yield self

    def snapshot(self) -> Self:
        """A copy for slow reading, which mustn't hold up decisions."""
        with self.current():
            return copy(self)

    def outcome(self, kind: Kind, target: str) -> Outcome[Any]:
        rows = self.reviewed.clips if kind == "clip" else self.reviewed.cases
        if target not in rows:
            raise InputError(f"The folder has no {kind} {target} any more.")
        return rows[target]

    def clip(self, clip_id: str) -> Clip:
        with self.current():
            return self.outcome("clip", clip_id).row

    def clip_of(self, case: Case) -> Clip | None:
        outcome = self.reviewed.clips.get(case.clip_id)
        return outcome.row if outcome else None

    def name(self, kind: Kind, target: str) -> str:
        return self.names.whole(self.outcome(kind, target).row) if kind == "clip" else target

    def check_undecided(self, kind: Kind, target: str, since: int) -> None:
        """Slow work gives way to whatever a person has decided since the log had this length."""
        if any((decision.kind, decision.target) == (kind, target) for decision in self.log[since:]):
            raise InputError(
                f"{self.name(kind, target)} was decided in the meantime, and stays as it is now."
            )

    def as_written(self, case_id: str) -> Case:
        """The case as the writer last left it, without a person's corrections."""
        rewrites = [
            decision for decision in self.decisions.on("case", case_id) if decision.action == "regenerate"
        ]
        return Decisions(rewrites).case(self.stored_cases[case_id], None).row

    def other_wordings(self, case: Case) -> list[Case]:
        """Every other case, rejected ones too, and each earlier form of this one."""
        stored = self.stored_cases[case.id]
        rewrites = [
            decision.changes
            for decision in self.log
            if decision.target == case.id and "instructions" in decision.changes
        ]
        others = [outcome.row for outcome in self.reviewed.cases.values() if outcome.row.id != case.id]
        return [*others, stored, *(with_changes(stored, changes) for changes in rewrites)]

    def touched_by(self, decisions: Sequence[Decision]) -> tuple[set[str], set[str]]:
        """The ids of the clips and cases that these decisions bear on."""
        clips = {decision.target for decision in decisions if decision.kind == "clip"}
        cases = {decision.target for decision in decisions if decision.kind == "case"}
        for clip_id in clips:
            cases.update(self.cases_of[clip_id])
        return clips & self.stored_clips.keys(), cases & self.stored_cases.keys()

    def decision(self, kind: Kind, target: str, action: Action, **fields: Any) -> Decision:
        self.outcome(kind, target)
        if kind == "clip":
            seen = clip_parts(self.stored_clips[target])
        else:
            case = self.stored_cases[target]
            seen = case_parts(case, self.stored_clips.get(case.clip_id))
            if extent := Extent.of(self.clip_of(case)):
                seen[PICTURE] = extent.name
        return Decision(kind=kind, target=target, action=action, seen=seen, **fields)

    def record(self, decisions: Sequence[Decision]) -> str | None:
        """Saves them as one step, which one undo takes back. Returns its id."""
        if not decisions:
            return None
        step = new_id()
        self.work.decision_log.append([decision.model_copy(update={"id": step}) for decision in decisions])
        self._refresh()
        return step

    def step(self, step_id: str) -> list[Decision]:
        """Those of its decisions that still stand."""
        return [decision for decision in not_undone(self.log) if decision.id == step_id]

    def last_step(self, only: tuple[Kind, str] | None = None) -> list[Decision]:
        """What an undo takes back: the latest decisions of all, or the latest on one clip or case."""
        if only:
            last = self.decisions.on(*only)[-1:]
            # The two parts of a split clip go back together.
            return self.step(last[0].id) if last and last[0].action in ("fix", "split") else last
        standing = [decision for decision in not_undone(self.log) if decision.action != "undo"]
        return [decision for decision in standing if decision.id == standing[-1].id]

    def last_undo(self) -> list[Decision]:
        """What a redo takes back. Any decision made since closes that way."""
        undos = {decision.id for decision in self.log if decision.action == "undo"}
        standing = not_undone(self.log)
        last = next((decision for decision in reversed(standing) if decision.undoes not in undos), None)
        if last is None:
            return []
        return [decision for decision in standing if decision.id == last.id and decision.action == "undo"]

    def take_back(self, step: Sequence[Decision]) -> None:
        self.record(
            [
                Decision(kind=decision.kind, target=decision.target, action="undo", undoes=decision.id)
                for decision in step
            ]
        )

    def _refresh(self) -> None:
        # Stamps are taken first, so a file that is replaced while it is read gets read again.
        stamps = [stamp(self.work.root / name) for name in _WATCHED]
        log_stamp = stamp(self.work.decision_log.path)
        if stamps != self._stamps:
            self._read_everything()
        elif log_stamp != self._log_stamp:
            log = self.work.decision_log.read()
            if log[: len(self.log)] == self.log and not _changes_the_rows(log, len(self.log)):
                self._apply_new_decisions(log)
            else:
                self._read_everything()
        self._stamps, self._log_stamp = stamps, log_stamp

    def _read_everything(self) -> None:
        # All is read before any is kept, so that a file that can't be read leaves the state whole.
        recipe = self.work.recipe()
        clips = self.work.clips()
        cases = self.work.cases()
        log = self.work.decision_log.read()
        self._bases = self.work.bases.read()
        self.catalog = load_catalog(recipe.prompts.subcategories)
        self.recipe = recipe
        self.stored_clips: dict[str, Clip] = {clip.id: clip for clip in clips}
        self.stored_cases: dict[str, Case] = {case.id: case for case in cases}
        self.cases_of: dict[str, list[str]] = defaultdict(list)
        for case in cases:
            self.cases_of[case.clip_id].append(case.id)
        self.log = log
        self.decisions = Decisions(log, self._bases)
        self.names = ClipNames(clips)
        self.epoch = new_id()
        self.reviewed = Reviewed.of(clips, cases, self.decisions)

    def _apply_new_decisions(self, log: list[Decision]) -> None:
        clips, cases = self.touched_by(log[len(self.log) :])
        self.log = log
        self.decisions = Decisions(log, self._bases)
        for clip_id in clips:
            self.reviewed.clips[clip_id] = self.decisions.clip(self.stored_clips[clip_id])
        for case_id in cases:
            case = self.stored_cases[case_id]
            self.reviewed.cases[case.id] = self.decisions.case(case, self.stored_clips.get(case.clip_id))


def _changes_the_rows(log: Sequence[Decision], known: int) -> bool:
    """Whether a clip has been split in two, or such a split undone or redone, after the `known` decisions."""
    splits = {decision.target for decision in log if decision.action == "split"}
    return any(decision.target in splits and decision.action in ("split", "undo") for decision in log[known:])


def stamp(path: Path) -> Stamp:
    """What changes whenever the file does."""
    try:
        status = path.stat()
    except FileNotFoundError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns
