"""`merge`: shards, or runs of other metrics, to one run."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...evaluation.results.aggregation import Result
from ...evaluation.results.protocols import Protocol
from ...evaluation.run.merging.merge import Merge
from .score import score


@dataclass(frozen=True)
class MergeResult:
    """The joined run, with its scores as `evaluate` gives them.

    `uncovered` has the ids of the cases that no run had. `failures` names the cases that lack a score,
    because scoring failed or because no run had that metric for them.
    """

    run: Path
    report: Path
    profile: str | None
    results: list[Result]
    regions: list[Result]
    uncovered: list[str]
    failures: list[str]
    rows: list[dict[str, Any]] = field(repr=False)
    protocols: dict[str, Protocol] = field(compare=False, repr=False)


def merge(runs: Sequence[str | Path], output: str | Path) -> MergeResult:
    """Join runs of one editor on one dataset. Runs that differ in those, or in a setting, are refused."""
    paths = [Path(runs)] if isinstance(runs, str | Path) else [Path(run) for run in runs]
    joined = Merge(paths, Path(output))
    joined.write()
    scored = score(joined.folder.root)
    failures = {}
    for row in joined.rows.scores:
        if row.status == "failed":
            failures.setdefault(row.case_id, f"{row.case_id}, {row.metric}: {row.detail}")
    return MergeResult(
        run=joined.folder.root,
        report=joined.folder.report,
        profile=scored.profile,
        results=scored.results,
        regions=scored.regions,
        uncovered=joined.uncovered,
        failures=list(failures.values()),
        rows=scored.rows,
        protocols=scored.protocols,
    )
