"""The rows that the two benchmarks' authors published."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from ...core.documents import read_yaml
from ..aggregation import ALL_CORRECT, aggregate
from ..protocols import Protocol
from ..rows import ScoreRow
from ..weights import Weights
from .intervals import Estimate
from .records import Standing
from .sheet import figures_of


@dataclass(frozen=True)
class Published:
    rows: list[Standing]
    cases: int
    note: str


def published(protocol: Protocol, split: str, weights: Weights) -> Published | None:
    """Dimensions and totals are made from the published metrics, so that they follow the runs' weights."""
    benchmark = _benchmarks().get(protocol)
    if not benchmark or not (table := benchmark["splits"].get(split)):
        return None
    rows = []
    for name, values in table["rows"].items():
        scores = [
            ScoreRow(case_id=name, split=split, metric=metric, status="scored", value=value)
            for metric, value in zip(benchmark["metrics"], values, strict=True)
        ]
        figures = figures_of(aggregate(scores, weights)[0].strict)
        known = {it: Estimate(value) for it, value in figures.items() if it not in ALL_CORRECT}
        rows.append(Standing(name, None, "published", known, ["published"]))
    note = f"Published rows are from {benchmark['credit']}. They were not rerun, ranked or tested here."
    return Published(rows, table["cases"], " ".join([note, *benchmark.get("remarks", [])]))


@cache
def _benchmarks() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_suffix(".yaml"))
