"""Choosing part of a dataset, in the same way for `edit` and `evaluate`."""

import re
import shlex
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import InputError, suggest
from ...core.io.documents import read_text
from ...core.io.files import natural_key
from ...core.io.text import slug
from ...core.layouts import Dataset, Entry
from ..results.labels import as_text, find_label, values_of

Shard = str | tuple[int, int]
CaseIds = str | Sequence[str]
Where = str | Sequence[str] | Mapping[str, object]

_MOST_SHOWN = 20


@dataclass(frozen=True)
class Subset:
    """The flags that choose cases. They apply in this order, so shards divide what the others leave."""

    split: str | None = None
    cases: tuple[str, ...] | None = None
    where: tuple[tuple[str, tuple[str, ...]], ...] = ()
    limit: int | None = None
    shard: tuple[int, int] | None = None

    @classmethod
    def parse(
        cls,
        split: str | None = None,
        cases: CaseIds | None = None,
        where: Where | None = None,
        limit: int | None = None,
        shard: Shard | None = None,
    ) -> "Subset":
        if limit is not None and limit < 1:
            raise InputError(f"The limit must be at least 1, not {limit}.")
        return cls(split, _case_ids(cases), _conditions(where), limit, _shard(shard))

    def choose(self, dataset: Dataset) -> list[Entry]:
        """The chosen cases, in the dataset's order. There is at least one."""
        entries = dataset.only(self.split).entries
        if self.cases is not None:
            entries = _named(entries, self.cases, dataset)
        for label, wanted in self.where:
            entries = _matching(entries, label, wanted, dataset)
        if not entries:
            raise InputError(f"No case of {dataset.name} meets all of {self}.")
        if self.limit:
            entries = _first_of_each_split(entries, self.limit)
        if self.shard:
            entries = _dealt(entries, *self.shard)
        return entries

    def __str__(self) -> str:
        """As flags, with a long list of cases cut short."""
        flags = ["--split", self.split] if self.split else []
        if self.cases is not None:
            more = ["..."] if len(self.cases) > _MOST_SHOWN else []
            flags += ["--cases", ",".join([*self.cases[:_MOST_SHOWN], *more])]
        for label, wanted in self.where:
            flags += ["--where", f"{label}={','.join(wanted)}"]
        if self.limit:
            flags += ["--limit", str(self.limit)]
        if self.shard:
            flags += ["--shard", f"{self.shard[0]}/{self.shard[1]}"]
        return shlex.join(flags)


def _case_ids(cases: CaseIds | None) -> tuple[str, ...] | None:
    if cases is None:
        return None
    if isinstance(cases, str):
        text = read_text(Path(cases[1:])) if cases.startswith("@") else cases
        cases = re.split(r"[,\n]", text)
    ids = tuple(dict.fromkeys(filter(None, (str(name).strip() for name in cases))))
    if not ids:
        raise InputError("--cases names no case. Write A,B or @FILE, with one id on each line of the file.")
    return ids


def _conditions(where: Where | None) -> tuple[tuple[str, tuple[str, ...]], ...]:
    if isinstance(where, Mapping):
        listed = {
            name: [value] if not isinstance(value, list | tuple | set) else value
            for name, value in where.items()
        }
        return tuple((name, tuple(sorted(map(as_text, values)))) for name, values in listed.items())
    conditions = []
    for condition in [where] if isinstance(where, str) else where or ():
        label, equals, values = condition.partition("=")
        if not (equals and label.strip()):
            raise InputError(f"--where takes FIELD=A,B, as in category=style_editing, not '{condition}'.")
        conditions.append((label.strip(), tuple(values.split(","))))
    return tuple(conditions)


def _shard(shard: Shard | None) -> tuple[int, int] | None:
    if shard is None:
        return None
    written = shard if isinstance(shard, str) else "/".join(map(str, shard))
    found = re.fullmatch(r"\s*([0-9]+)\s*/\s*([0-9]+)\s*", written)
    if not found or int(found[1]) >= int(found[2]):
        raise InputError(f"--shard takes I/N with I from 0 to N - 1, as in 0/4 to 3/4, not '{written}'.")
    return int(found[1]), int(found[2])


def _named(entries: Sequence[Entry], ids: Sequence[str], dataset: Dataset) -> list[Entry]:
    known = [entry.case.id for entry in dataset.entries]
    wanted = set(ids)
    if unknown := sorted(wanted - set(known)):
        advice = suggest(unknown[0], known) if len(known) <= _MOST_SHOWN else f"Its first is {known[0]}."
        raise InputError(f"{dataset.name} has no case '{unknown[0]}'. {advice}")
    return [entry for entry in entries if entry.case.id in wanted]


def _matching(entries: Sequence[Entry], label: str, wanted: Sequence[str], dataset: Dataset) -> list[Entry]:
    """Those with one of the values. A value that no case has is a slip, and would quietly choose fewer."""
    cases = [entry.case for entry in dataset.entries]
    label = find_label(label, cases, "--where can't choose by")
    known = {value or "" for case in cases for value in values_of(case, label)}
    chosen = set()
    # A value may itself hold a comma.
    for value in [",".join(wanted)] if ",".join(wanted) in known else map(str.strip, wanted):
        alike = {value} & known or {other for other in known if _spelling(other) == _spelling(value)}
        if not alike:
            offered = sorted(filter(None, known))[:_MOST_SHOWN]
            advice = suggest(value, offered) if offered else "That field is empty in all."
            raise InputError(f"No case of {dataset.name} has the {label} '{value}'. {advice}")
        chosen |= alike
    return [entry for entry in entries if {value or "" for value in values_of(entry.case, label)} & chosen]


def _spelling(value: str) -> str:
    return slug(value) if value[:1].isalpha() else value


def _first_of_each_split(entries: Sequence[Entry], limit: int) -> list[Entry]:
    seen: Counter[str] = Counter()
    first = []
    for entry in entries:
        seen[entry.case.split] += 1
        if seen[entry.case.split] <= limit:
            first.append(entry)
    return first


def _dealt(entries: Sequence[Entry], index: int, count: int) -> list[Entry]:
    """Ids are dealt out in turn, so shards are even, and don't depend on the order of the rows."""
    ids = sorted((entry.case.id for entry in entries), key=lambda name: (natural_key(name), name))
    if index >= len(ids):
        raise InputError(f"Shard {index}/{count} is empty, as there are {len(ids)} cases. Use fewer shards.")
    hand = set(ids[index::count])
    return [entry for entry in entries if entry.case.id in hand]
