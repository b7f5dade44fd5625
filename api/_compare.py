"""`compare`: runs to a leaderboard with intervals and paired tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..evaluation.comparison.comparability import mismatches
from ..evaluation.comparison.entrants import read_entrants
from ..evaluation.comparison.folder import ComparisonFolder
from ..evaluation.comparison.leaderboard import leaderboards
from ..evaluation.comparison.records import Leaderboard


@dataclass(frozen=True)
class CompareResult:
    """A leaderboard for each split and protocol. `mismatches` says what `force` let through."""

    output: Path
    page: Path
    leaderboards: list[Leaderboard]
    mismatches: list[str]


def compare(
    runs: Sequence[str | Path], output: str | Path, *, names: Sequence[str] = (), force: bool = False
) -> CompareResult:
    """Rank the runs, and write a page, tables and charts to the folder `output`.

    Runs of different datasets, profiles, judges or weights are refused unless `force` is set.
    """
    folder = ComparisonFolder(Path(output))
    entrants = read_entrants(runs, names)
    forced = mismatches(entrants, force)
    boards = leaderboards(entrants, forced)
    folder.write(entrants, forced, boards)
    return CompareResult(folder.root, folder.page, boards, [str(it) for it in forced])
