"""Results as lines for the terminal, and the remarks that pages share."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..results.aggregation import Result, Scores, figures_of
from ..results.protocols import TOTAL, Level, Protocol


@dataclass(frozen=True)
class Line:
    name: str
    level: Level
    cells: list[str]


def table_lines(protocol: Protocol, columns: Sequence[Scores]) -> list[Line]:
    """The headlines, then each dimension above its metrics."""
    figures = [figures_of(scores) for scores in columns]

    def line(name: str, label: str | None = None) -> Line:
        cells = [protocol.shown(column.get(name)) for column in figures]
        return Line(label or name, protocol.level_of(name), cells)

    metrics = [name for name in protocol.metrics if any(name in scores.metrics for scores in columns)]
    lines = [line(name) for name in protocol.pass_rate_names]
    if protocol.sums_to == "nothing":
        return lines + [line(name) for name in metrics]
    if protocol.sums_to == "total":
        partial = any(scores.partial for scores in columns)
        lines.insert(0, line(TOTAL, "total (partial)" if partial else None))
    for dimension in dict.fromkeys(protocol.metrics[name].dimension for name in metrics):
        lines.append(line(dimension))
        lines += [line(name) for name in metrics if protocol.metrics[name].dimension == dimension]
    return lines


def remarks(result: Result, protocol: Protocol) -> list[str]:
    """What a reader must know before quoting the table."""
    coverage = result.coverage
    notes = []
    if coverage.missing or coverage.invalid:
        notes.append(
            f"Cases with something missing: {coverage.missing}; invalid: {coverage.invalid}. "
            "Strict gives those the worst score, and reference leaves them out."
        )
    if coverage.failed:
        notes.append(f"Incomplete: scoring failed for {coverage.failed} of {coverage.cases} cases.")
    if result.left_out:
        notes.append(f"Partial: only {coverage.cases} cases, and {result.left_out} others were left out.")
    if absent := protocol.absent_metrics(result.strict.metrics):
        notes.append(f"Partial: no score for {', '.join(absent)}.")
    return notes
