"""`decisions.jsonl`: what people decided on the review page. Lines are only ever added."""

import json
import os
import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Literal

from filelock import FileLock
from pydantic import Field

from .errors import InputError
from .files import parse, read_text, write_text
from .records import Record

Kind = Literal["clip", "case"]
Action = Literal["keep", "reject", "restore", "correct", "regenerate", "undo"]


class Decision(Record):
    """`changes` maps a path such as `instructions.0.text` to its new value.

    `seen` has a fingerprint for each part of the stored clip or case, as it was at the time.
    """

    id: str = Field(default_factory=lambda: uuid.uuid4().hex[:12])
    time: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    kind: Kind
    target: str
    action: Action
    changes: dict[str, Any] = {}
    note: str = ""
    undoes: str | None = None
    seen: dict[str, str] = {}


def in_force(decisions: Sequence[Decision]) -> list[Decision]:
    """Without the undos and what they undid. An undo can be undone in its turn."""
    undone, standing = set(), []
    for decision in reversed(decisions):
        if decision.id in undone:
            continue
        if decision.action == "undo":
            undone.add(decision.undoes)
        else:
            standing.append(decision)
    return standing[::-1]


class DecisionLog:
    """Has a lock of its own, so that a person can go on deciding while a command works in the folder."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def read(self) -> list[Decision]:
        lines = read_text(self.path).split("\n") if self.path.exists() else []
        decisions = []
        for number, line in enumerate(lines, 1):
            if not line.strip():
                continue
            place = f"{self.path}, line {number}"
            try:
                data = json.loads(line)
            except json.JSONDecodeError as error:
                if number == len(lines):  # Still being written, or cut off before anyone was told "saved".
                    break
                raise InputError(f"{place} is not valid JSON: {error.msg}. Mend or delete it.") from error
            decisions.append(parse(Decision, data, place))
        return decisions

    def append(self, decisions: Sequence[Decision]) -> None:
        """Returns once the decisions are on disk."""
        try:
            with FileLock(self.path.with_name(".decisions.lock")):
                if not self._can_be_continued():
                    write_text(self.path, _lines(self.read()))
                with self.path.open("ab") as file:
                    file.write(_lines(decisions).encode())
                    file.flush()
                    os.fsync(file.fileno())
        except OSError as error:
            raise InputError(f"Can't write to {self.path}: {error.strerror}.") from error

    def _can_be_continued(self) -> bool:
        """Not after a torn line, nor once an editor has saved the file in another encoding."""
        if not self.path.exists() or not self.path.stat().st_size:
            return True
        with self.path.open("rb") as file:
            first = file.read(1)
            file.seek(-1, os.SEEK_END)
            return first == b"{" and file.read(1) == b"\n"


def _lines(decisions: Sequence[Decision]) -> str:
    # ASCII only, so that no tear falls inside a character.
    rows = ({key: value for key, value in it.model_dump(mode="json").items() if value} for it in decisions)
    return "".join(json.dumps(row) + "\n" for row in rows)
