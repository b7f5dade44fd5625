"""A run's page. It is made from the run's folder alone, and plays the videos in it."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter

from ....core.render.html import write_page
from ...results.aggregation import Result, figures_of, is_plugin_table
from ...results.profiles import PROFILES
from ...results.protocols import Protocol
from ...results.statistics.intervals import Estimate, estimates, few_cases_note
from ...results.statistics.matrix import ScoreMatrix, matrices_of
from ...runfolder import RunFolder
from ..leaderboard.tables import heading, interval_text, title_of
from ..table import Cell, Row, Table, number, words
from ..terminal import qualifier, remarks
from .cases import case_data

_TEMPLATE = Path(__file__).parent / "templates" / "report.html"
_BREAKDOWNS = TypeAdapter(dict[str, dict[str, list[Result]]])


def write_report(run: RunFolder) -> None:
    summary = run.summary()
    rows = run.scores()
    protocols = run.protocols()
    order = list(protocols)
    matrices = list(matrices_of(rows, protocols, run.weights(), run.left_out()).values())
    matrices.sort(key=lambda matrix: order.index(matrix.protocol.name))
    profile = PROFILES.get(summary["profile"])
    caveats = [profile.caveat] if profile else []
    caveats += summary.get("caveats", []) + summary.get("alignment_warnings", [])
    if subset := summary.get("subset"):
        caveats.insert(0, subset["departure"])
    headlines = [next(iter(matrix.figures)) for matrix in matrices if matrix.figures]
    failed = [matrix for matrix in matrices if matrix.result.coverage.failed]
    write_page(
        run.report,
        _TEMPLATE,
        summary=summary,
        caveats=caveats,
        incomplete=len({row.case_id for row in rows if row.status == "failed"}),
        only_plugins_failed=all(is_plugin_table(matrix.protocol) for matrix in failed),
        tables=[_table(matrix) for matrix in matrices],
        breakdowns=_breakdowns(summary, matrices, caveats),
        figures=figure_names(matrices),
        headlines=list(dict.fromkeys(headlines)),
        qualifiers=qualifiers_of(matrices),
        cases=case_data(run, rows, matrices),
    )


def figure_names(matrices: Sequence[ScoreMatrix]) -> list[str]:
    names = (name for matrix in matrices for name in _in_reading_order(matrix.figures, matrix.protocol))
    return list(dict.fromkeys(names))


def qualifiers_of(matrices: Sequence[ScoreMatrix]) -> dict[str, str]:
    """What follows each figure's name on the cards of the cases."""
    return {
        name: qualifier(
            matrix.protocol.level_of(name) == "headline"
            and bool(matrix.protocol.absent_metrics(matrix.figures)),
            name in matrix.result.uninformative,
        )
        for matrix in matrices
        for name in matrix.figures
    }


def _in_reading_order(figures: Iterable[str], protocol: Protocol) -> list[str]:
    """The headlines, then each dimension above its metrics."""
    names = list(figures)
    ordered = [name for name in names if protocol.level_of(name) == "headline"]
    for name in names:
        if protocol.level_of(name) == "metric":
            ordered += [protocol.metrics[name].dimension, name]
    return [name for name in dict.fromkeys(ordered) if name in names]


def _table(matrix: ScoreMatrix) -> dict[str, Any]:
    result, protocol = matrix.result, matrix.protocol
    strict = estimates(matrix)
    reference = figures_of(result.reference) if result.reference != result.strict else None
    lines = []
    for name in _in_reading_order(strict, protocol):
        is_partial = result.strict.partial and protocol.level_of(name) == "headline"
        label = heading(name, protocol) + qualifier(is_partial, name in result.uninformative)
        lines.append(
            {
                "name": label,
                "level": protocol.level_of(name),
                "value": protocol.shown(strict[name].value),
                "interval": interval_text(strict[name], protocol),
                "reference": None if reference is None else protocol.shown(reference.get(name)),
                "gauge": _gauge(strict[name], *protocol.scale_of(name)),
            }
        )
    return {
        "title": title_of(result.split, protocol),
        "coverage": result.coverage,
        "method": result.method,
        "lines": lines,
        "has_reference": reference is not None,
        "remarks": [*map(words, remarks(result, protocol)), *few_cases_note(len(matrix.cases))],
    }


def _gauge(estimate: Estimate, least: float, most: float) -> list[float]:
    """Where the interval's start, the value and the interval's end lie, in percent of the scale."""
    low = estimate.value if estimate.low is None else estimate.low
    high = estimate.value if estimate.high is None else estimate.high
    shares = [(point - least) / (most - least) for point in (low, estimate.value, high)]
    return [round(100 * min(max(share, 0), 1), 1) for share in shares]


def _breakdowns(
    summary: dict[str, Any], matrices: Sequence[ScoreMatrix], caveats: list[str]
) -> dict[str, list[Table]]:
    """For each grouping, a table for each split and protocol whose cases it parts."""
    breakdowns = {}
    for grouping, groups in _BREAKDOWNS.validate_python(summary.get("breakdowns", {})).items():
        tables = []
        for matrix in matrices:
            key = matrix.result.split, matrix.result.protocol
            results_by_label = {
                label: result
                for label, results in groups.items()
                for result in results
                if (result.split, result.protocol) == key
            }
            if len(results_by_label) > 1:
                tables.append(_breakdown(matrix, grouping, results_by_label, caveats))
        if tables:
            breakdowns[grouping] = tables
    return breakdowns


def _breakdown(matrix: ScoreMatrix, grouping: str, results: dict[str, Result], caveats: list[str]) -> Table:
    protocol = matrix.protocol
    names = protocol.main_figures(matrix.figures)
    if len(names) == 1:  # There is room for its parts.
        names = list(matrix.figures)
    if grouping != "instructions":
        # A case is all correct as a whole, and the other groupings may part its instructions.
        of_whole_cases = [rate.name for rate in protocol.pass_rates if rate.unit == "case"]
        names = [name for name in names if name not in of_whole_cases]

    def cell(name: str, value: float | None) -> Cell:
        if value is None:
            return Cell("-")
        if name in matrix.result.uninformative:
            return Cell(protocol.shown(value), order=value)
        least, most = protocol.scale_of(name)
        lead = protocol.direction_of(name) * (value - matrix.figures[name]) / (most - least)
        return Cell(protocol.shown(value), order=value, heat=max(-0.7, min(0.7, 2.5 * lead)))

    rows = []
    for label, result in results.items():
        figures = figures_of(result.strict)
        cells = [cell(name, figures.get(name)) for name in names]
        rows.append(Row([Cell(words(label)), number(result.coverage.cases, "d"), *cells]))
    qualifiers = qualifiers_of([matrix])
    columns = [grouping, "cases", *(heading(name, protocol) + qualifiers[name] for name in names)]
    notes = ["Strict scores. Blue is better than the whole split, and red worse."]
    notes += filter(None, [matrix.result.method, *caveats])
    return Table(title_of(matrix.result.split, protocol), columns, rows, 1, notes)
