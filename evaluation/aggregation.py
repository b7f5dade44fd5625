"""From rows to score tables. Pure functions, so any table can be rebuilt from `scores.jsonl`."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import fmean

from .protocols import PERCENT, SLOTS, Protocol, published_metrics
from .rows import ScoreRow


@dataclass(frozen=True)
class Coverage:
    """The number of cases, and how many of them have at least one row with each status."""

    cases: int
    missing: int
    invalid: int
    failed: int


@dataclass(frozen=True)
class Scores:
    """`total` is IVEBench's and `case_all_correct` is CoinVE's. `partial` says that some metric is absent."""

    total: float | None
    dimensions: dict[str, float]
    metrics: dict[str, float]
    partial: bool
    case_all_correct: float | None = None


@dataclass(frozen=True)
class Result:
    """`strict` gives a missing or invalid edit the lowest score, and `reference` leaves it out."""

    split: str
    protocol: Protocol
    coverage: Coverage
    strict: Scores
    reference: Scores


def aggregate(rows: Iterable[ScoreRow]) -> list[Result]:
    tables: dict[tuple[str, Protocol], list[ScoreRow]] = defaultdict(list)
    for row in rows:
        tables[row.split, SLOTS[row.metric].protocol].append(row)
    return [
        Result(
            split, protocol, _coverage(table), _scores(table, protocol, True), _scores(table, protocol, False)
        )
        for (split, protocol), table in tables.items()
    ]


def absent_metrics(protocol: Protocol, present: Iterable[str]) -> list[str]:
    filled = {SLOTS[name].replaces or name for name in present}
    return [name for name in published_metrics(protocol) if name not in filled]


def _coverage(rows: Sequence[ScoreRow]) -> Coverage:
    def cases(status: str) -> int:
        return len({row.case_id for row in rows if row.status == status})

    return Coverage(len({row.case_id for row in rows}), cases("missing"), cases("invalid"), cases("failed"))


def _value(row: ScoreRow, strict: bool) -> float | None:
    return SLOTS[row.metric].floor if strict and row.status in ("missing", "invalid") else row.value


def _scores(rows: Sequence[ScoreRow], protocol: Protocol, strict: bool) -> Scores:
    values: dict[str, list[float]] = defaultdict(list)
    for row in rows:
        if (value := _value(row, strict)) is not None:
            values[row.metric].append(value)
    metrics = {name: fmean(values[name]) for name in SLOTS if name in values}
    shares = {name: SLOTS[name].share(value) for name, value in metrics.items()}
    dimensions = _dimensions(shares if protocol == "ivebench" else metrics)
    partial = bool(absent_metrics(protocol, metrics))
    if protocol == "ivebench":
        return Scores(fmean(dimensions.values()) if dimensions else None, dimensions, metrics, partial)
    return Scores(None, dimensions, metrics, partial, _all_correct(rows, strict))


def _dimensions(metrics: dict[str, float]) -> dict[str, float]:
    members: dict[str, list[str]] = defaultdict(list)
    for name in metrics:
        members[SLOTS[name].dimension].append(name)
    return {
        dimension: fmean([metrics[it] for it in names], [SLOTS[it].weight for it in names])
        for dimension, names in members.items()
    }


def _all_correct(rows: Sequence[ScoreRow], strict: bool) -> float:
    """The percentage of cases with an answer outside preservation, and none of those wrong."""
    marks: dict[str, set[float]] = {row.case_id: set() for row in rows}
    for row in rows:
        if row.metric != "content_preservation" and (value := _value(row, strict)) is not None:
            marks[row.case_id].add(value)
    return PERCENT * fmean(values == {PERCENT} for values in marks.values())
