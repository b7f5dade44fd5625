"""`score`: saved rows to score tables."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.records import Case
from ...evaluation.benchmarks import benchmarks, known_protocols
from ...evaluation.results.aggregation import Result, aggregate, split_off_regions
from ...evaluation.results.breakdown import break_down
from ...evaluation.results.case_rows import case_rows
from ...evaluation.results.protocols import Protocol
from ...evaluation.results.rows import ScoreRow
from ...evaluation.results.weights import Weights, checked_weights
from ...evaluation.runfolder import RunFolder

_RUN_FILES = ("scores.jsonl", "summary.json")


@dataclass(frozen=True)
class ScoreResult:
    """One result for each split and protocol. `profile` is None where the file doesn't tell.

    `regions` has the results of the region metrics, and `groups` all results under each label of `by`.
    `protocols` has the rules of each result's table, and `rows` each case's labels and figures.
    """

    results: list[Result]
    profile: str | None
    regions: list[Result] = field(default_factory=list)
    groups: dict[str, list[Result]] = field(default_factory=dict)
    protocols: dict[str, Protocol] = field(default_factory=dict, compare=False, repr=False)
    rows: list[dict[str, Any]] = field(default_factory=list, compare=False, repr=False)


def score(path: str | Path, *, weights: str | Weights | None = None, by: str | None = None) -> ScoreResult:
    """Aggregate a run folder, or a result file of a benchmark's own evaluator.

    `weights` replace those that a run was made with. `by` is `category`, `subcategory`, `operation`,
    `instructions` for their number, or a further column of the dataset.
    """
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} doesn't exist. Name a run folder, a result CSV or an evaluated checklist.")
    if path.is_dir() or path.name in _RUN_FILES:
        run = RunFolder(path if path.is_dir() else path.parent)
        profile = run.summary().get("profile")
        protocols = run.protocols()
        rows = run.scores()
        cases = run.cases()
        left_out = run.left_out()
        weights = run.weights() if weights is None else weights
        if by and {row.case_id for row in rows} - {case.id for case in cases}:
            raise InputError(f"{run.root} doesn't hold its cases' labels. Run its evaluate command again.")
    else:
        protocol, cases, rows = _read_result_file(path)
        left_out = {}
        protocols = known_protocols({protocol.name: protocol})
        profile = "portable" if any(protocol.metrics[row.metric].replaces for row in rows) else None
    chosen = checked_weights(weights, protocols)
    tables = aggregate(rows, protocols, chosen, left_out)
    results, regions = split_off_regions(tables, protocols)
    groups = break_down(rows, cases, by, protocols, chosen, left_out) if by else {}
    used = {result.protocol: protocols[result.protocol] for result in tables}
    return ScoreResult(results, profile, regions, groups, used, case_rows(rows, cases, protocols, chosen))


def _read_result_file(path: Path) -> tuple[Protocol, list[Case], list[ScoreRow]]:
    """Read by the first benchmark that can. If none can, the first one's complaint stands."""
    complaints = []
    for benchmark in benchmarks().values():
        if path.suffix.lower() in benchmark.result_suffixes:
            try:
                return benchmark.protocol(), *benchmark.read_results(path)
            except InputError as complaint:
                complaints.append(complaint)
    if complaints:
        raise complaints[0]
    raise InputError(f"{path} is not a run folder, a result CSV (.csv) or an evaluated checklist (.json).")
