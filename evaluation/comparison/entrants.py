"""The runs to set side by side: reading them, naming them, and telling whether they measured alike."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.records import Case
from ...core.text import valid_unicode
from ..protocols import SLOTS, Protocol
from ..rows import EditRow, ScoreRow
from ..runfolder import RunFolder
from .sheet import Sheet, sheets_of

# What decides a judge's answers, of all that a summary says about it.
_JUDGE_FACTS = ("model", "revision", "prompts", "frames", "frame_side", "fps")


@dataclass(frozen=True)
class Entrant:
    name: str
    folder: RunFolder
    summary: dict[str, Any]
    rows: list[ScoreRow]

    @cached_property
    def sheets(self) -> dict[tuple[str, Protocol], Sheet]:
        return sheets_of(self.rows, self.folder.weights())

    @cached_property
    def cases(self) -> dict[str, Case]:
        return {case.id: case for case in self.folder.cases()}

    @cached_property
    def edits(self) -> dict[str, EditRow]:
        return {row.case_id: row for row in self.folder.edits()}

    @cached_property
    def incomplete(self) -> bool:
        """Some scoring failed, or rows have been lost since, which could raise the means just as well."""
        return any(row.status == "failed" for row in self.rows) or self._lacks_rows()

    def _lacks_rows(self) -> bool:
        had = {
            (it["split"], it["protocol"]): it["coverage"]["cases"] for it in self.summary.get("results", [])
        }
        if any(key not in self.sheets or len(self.sheets[key].cases) < cases for key, cases in had.items()):
            return True
        # Each of IVEBench's metrics gives every case a row, even where it doesn't apply.
        cells = Counter(
            (row.split, row.metric) for row in self.rows if SLOTS[row.metric].protocol == "ivebench"
        )
        if any(count < len(self.sheets[split, "ivebench"].cases) for (split, _), count in cells.items()):
            return True
        answered = {(it.case_id, it.group, it.question_id) for it in self.folder.answers()}
        return not answered <= {(row.case_id, row.group, row.question_id) for row in self.rows}

    @property
    def judges(self) -> list[dict[str, Any]]:
        found = [it for role, it in self.summary.get("models", {}).items() if role.startswith("judge")]
        return sorted(found, key=lambda judge: str(judge.get("model")))


@dataclass(frozen=True)
class Mismatch:
    first: str
    second: str
    aspect: str
    detail: str

    def __str__(self) -> str:
        return f"{self.first} and {self.second} have different {self.aspect}s ({self.detail})"


def read_entrants(runs: Sequence[str | Path], names: Sequence[str] = ()) -> list[Entrant]:
    paths = [Path(run) for run in ([runs] if isinstance(runs, str | Path) else runs)]
    if not paths:
        raise InputError("Name the runs. Make one with: ivekit evaluate DATASET EDITED -o RUN")
    for first, second in combinations(paths, 2):
        if first.resolve() == second.resolve():
            raise InputError(f"The run {second} is named twice. Name each run once.")
    folders = [RunFolder(path) for path in paths]
    summaries, rows = [it.summary() for it in folders], [it.scores() for it in folders]
    for path, summary in zip(paths, summaries, strict=True):
        if not isinstance(summary.get("dataset"), dict) or "profile" not in summary:
            raise InputError(f"The run {path} was interrupted. Run its evaluate command again to finish it.")
    chosen = _checked(names, len(paths)) if names else _default_names(paths, summaries)
    return [Entrant(*parts) for parts in zip(chosen, folders, summaries, rows, strict=True)]


def mismatches(entrants: Sequence[Entrant], force: bool) -> list[Mismatch]:
    """Raises unless `force` is set. The earlier runs are the standard that later ones differ from."""
    found: dict[tuple[str, str], Mismatch] = {}
    for first, second in combinations(entrants, 2):
        for aspect, differ in _ASPECTS.items():
            if (first.name, aspect) not in found and (detail := differ(first, second)):
                found.setdefault((second.name, aspect), Mismatch(first.name, second.name, aspect, detail))
    if found and not force:
        raise InputError(
            f"These runs can't be compared: {'; '.join(map(str, list(found.values())[:3]))}. "
            "Evaluate them alike, or add --force to go on with the results marked."
        )
    return list(found.values())


def shared_cases(first: Entrant, second: Entrant) -> set[str]:
    """Two datasets use the same ids for different cases, so there the cases themselves must be equal."""
    if datasets_differ(first, second):
        return {case_id for case_id, case in first.cases.items() if second.cases.get(case_id) == case}
    return {row.case_id for row in first.rows} & {row.case_id for row in second.rows}


def datasets_differ(first: Entrant, second: Entrant) -> str | None:
    ours, theirs = first.summary["dataset"], second.summary["dataset"]
    our_splits, their_splits = ours.get("splits") or {}, theirs.get("splits") or {}
    if shared := our_splits.keys() & their_splits.keys():
        alike = all(our_splits[split] == their_splits[split] for split in shared)
    elif our_splits and their_splits:  # They meet in no table.
        alike = ours.get("name") == theirs.get("name")
    else:
        alike = ours.get("fingerprint") == theirs.get("fingerprint")
    if alike:
        return None
    if ours.get("name") != theirs.get("name"):
        return f"{ours.get('name')} and {theirs.get('name')}"
    if ours.get("cases") != theirs.get("cases"):
        return f"{ours.get('cases')} and {theirs.get('cases')} cases of {ours.get('name')}"
    return f"both are called {ours.get('name')}, but their cases or videos differ"


def _profiles_differ(first: Entrant, second: Entrant) -> str | None:
    ours, theirs = first.summary["profile"], second.summary["profile"]
    if ours != theirs:
        return f"{ours} and {theirs}"
    # A metric's method is prose, and its models are compared on their own.
    changed = [
        name
        for part in ("models", "metrics")
        for name, own in first.summary.get(part, {}).items()
        if not name.startswith("judge")
        and _changed(own, second.summary.get(part, {}).get(name, {}), own.keys() - {"method", "models"})
    ]
    return f"both {ours}, but not the same {changed[0]}" if changed else None


def _changed(ours: dict[str, Any], theirs: dict[str, Any], facts: Iterable[str]) -> list[str]:
    """A fact that only one summary has was added by a later version."""
    return [fact for fact in facts if fact in ours and fact in theirs and ours[fact] != theirs[fact]]


def _judges_differ(first: Entrant, second: Entrant) -> str | None:
    ours, theirs = (" + ".join(str(judge.get("model")) for judge in it.judges) for it in (first, second))
    if not (ours and theirs):
        return None
    if ours != theirs:
        return f"{ours} and {theirs}"
    changed = [
        it for pair in zip(first.judges, second.judges, strict=False) for it in _changed(*pair, _JUDGE_FACTS)
    ]
    if len({it.summary.get("repeats", 1) for it in (first, second)} - {None}) > 1:
        changed.append("repeats")
    return f"{ours}, but not the same {', '.join(dict.fromkeys(changed))}" if changed else None


def _weights_differ(first: Entrant, second: Entrant) -> str | None:
    ours, theirs = (
        ", ".join(f"{name}={weight:g}" for name, weight in sorted(it.folder.weights().items()))
        or "as published"
        for it in (first, second)
    )
    return f"{ours} and {theirs}" if ours != theirs else None


_ASPECTS: dict[str, Callable[[Entrant, Entrant], str | None]] = {
    "dataset": datasets_differ,
    "profile": _profiles_differ,
    "judge": _judges_differ,
    "weighting": _weights_differ,
}


def _checked(names: Sequence[str], count: int) -> list[str]:
    tidy = [" ".join(name.split()) for name in names]
    if len(tidy) != count or len(set(tidy)) != count or not all(tidy):
        raise InputError(f"Give --name once for each of the {count} runs, in their order, and no name twice.")
    return tidy


def _default_names(paths: Sequence[Path], summaries: Sequence[dict[str, Any]]) -> list[str]:
    """The editor's name, and where two share one, as much of the run's path as tells them apart."""
    names = [str(summary.get("editor") or "") for summary in summaries]
    parts = [path.resolve().parts for path in paths]
    for depth in range(1, max(map(len, parts)) + 1):
        uses = Counter(names)
        names = [
            name if name and uses[name] == 1 else Path(*own[-depth:]).as_posix()
            for name, own in zip(names, parts, strict=True)
        ]
    return [valid_unicode(name) for name in names]
