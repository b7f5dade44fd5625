"""`score`: saved rows to score tables."""

from dataclasses import dataclass
from pathlib import Path

from ..core.errors import InputError
from ..evaluation.aggregation import Result, aggregate
from ..evaluation.imported import checklist_rows, csv_rows
from ..evaluation.runfolder import RunFolder

_READERS = {".csv": csv_rows, ".tsv": csv_rows, ".json": checklist_rows, ".jsonl": checklist_rows}
_RUN_FILES = ("scores.jsonl", "summary.json")


@dataclass(frozen=True)
class ScoreResult:
    """One result for each split and protocol. `profile` is None for a file that ivekit didn't write."""

    results: list[Result]
    profile: str | None


def score(path: str | Path) -> ScoreResult:
    """Aggregate a run folder, a result CSV of IVEBench's evaluator, or an evaluated CoinVE checklist."""
    path = Path(path)
    if not path.exists():
        raise InputError(f"{path} doesn't exist. Name a run folder, a result CSV or an evaluated checklist.")
    if path.is_dir() or path.name in _RUN_FILES:
        run = RunFolder(path if path.is_dir() else path.parent)
        profile = run.summary().get("profile")
        return ScoreResult(aggregate(run.scores()), profile)
    if (read := _READERS.get(path.suffix.lower())) is None:
        raise InputError(
            f"{path} is not a run folder, a result CSV (.csv) or an evaluated checklist (.json)."
        )
    return ScoreResult(aggregate(read(path)), None)
