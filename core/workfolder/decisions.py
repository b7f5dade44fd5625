"""`decisions.jsonl`: what people decided on the review page. Lines are only ever added."""

import uuid
from collections.abc import Sequence
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import Field

from ..records import Record
from .basis import Basis

Kind = Literal["clip", "case"]
Action = Literal["keep", "reject", "restore", "fix", "split", "correct", "regenerate", "confirm", "undo"]


def new_id() -> str:
    return uuid.uuid4().hex[:12]


class Decision(Record):
    """What a person did to one clip or case. Decisions made with one key press share their `id`.

    `changes` maps a path such as `instructions.0.text` to its new value. `seen` has a fingerprint for each
    part of the stored clip or case, as it was at the time. `written_from` is the basis of the texts that it
    wrote or confirmed. A `split` makes a new clip, whose whole row is in `changes`. A `fix` names the cases
    whose masks it `cuts_into`.
    """

    id: str = Field(default_factory=new_id)
    time: str = Field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"))
    kind: Kind
    target: str
    action: Action
    changes: dict[str, Any] = {}
    note: str = ""
    undoes: str | None = None
    seen: dict[str, str] = {}
    written_from: Basis | None = None
    cuts_into: list[str] = []


def not_undone(decisions: Sequence[Decision]) -> list[Decision]:
    """The decisions that stand. An undo can be undone in its turn, and then what it undid counts again."""
    undone = set()
    standing = []
    for decision in reversed(decisions):
        if (decision.id, decision.target) not in undone:
            standing.append(decision)
            if decision.undoes:
                undone.add((decision.undoes, decision.target))
    return standing[::-1]
