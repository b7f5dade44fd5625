"""`compare`: runs to a leaderboard with intervals and paired tests."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from ...evaluation.benchmarks.result_files import read_result_files
from ...evaluation.reports.cases import browser
from ...evaluation.reports.leaderboard.comparability import mismatches
from ...evaluation.reports.leaderboard.folder import ComparisonFolder
from ...evaluation.reports.leaderboard.grouping import grouped_runs
from ...evaluation.reports.leaderboard.ranking import leaderboards
from ...evaluation.reports.leaderboard.records import Leaderboard
from ...evaluation.reports.leaderboard.runs import read_unnamed, run_paths
from ...evaluation.run.conversion import save_as_run
from ...evaluation.runfolder import RunFolder
from .score import is_result_file


@dataclass(frozen=True)
class CompareResult:
    """A leaderboard for each split and protocol. `mismatches` says what `force` let through.

    Where there are several, `headlines` are the files with one row a model and a column for each.
    `notes` say where files that had been edited by hand went.
    """

    output: Path
    page: Path
    leaderboards: list[Leaderboard]
    mismatches: list[str]
    headlines: tuple[Path, ...] = ()
    notes: tuple[str, ...] = ()

    @property
    def case_browser(self) -> Path:
        """The page that plays each case across the editors."""
        return self.output / browser.PAGE


def compare(
    runs: Sequence[str | Path], output: str | Path, *, names: Sequence[str] = (), force: bool = False
) -> CompareResult:
    """Rank the runs, and write a page, tables and charts to the folder `output`.

    Runs may be of several benchmarks, and an evaluator's result file serves as one. Within a benchmark, runs
    of different datasets, variants, profiles, judges or weights are refused unless `force` is set.
    """
    folder = ComparisonFolder(Path(output))
    paths = run_paths(runs)
    with TemporaryDirectory(prefix="ivekit-") as scratch:
        folders = [_as_run(path, Path(scratch, str(number))) for number, path in enumerate(paths)]
        groups = grouped_runs(read_unnamed(folders), paths, names)
        forced = [mismatches(group, force) for group in groups]
        boards = leaderboards(groups, forced)
        all_forced = [mismatch for found in forced for mismatch in found]
        headlines = folder.write(groups, all_forced, boards)
    let_through = [*map(str, all_forced)]
    return CompareResult(folder.root, folder.page, boards, let_through, headlines, tuple(folder.notes))


def _as_run(path: Path, scratch: Path) -> Path:
    if not is_result_file(path):
        return path
    save_as_run(read_result_files(path), path, None, {}, RunFolder(scratch))
    return scratch
