"""The copies of the runs' reports and videos that a leaderboard's folder holds, so that it can be moved."""

from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ....core.io.files import has_copy, link_or_copy
from ...runfolder import RunFolder
from ..leaderboard.runs import ComparedRun

_FOLDER = "reports"


def report_places(runs: Sequence[ComparedRun]) -> dict[Path, str]:
    """By each run's folder, the place of its copy in the board."""
    return {run.folder.root: f"{_FOLDER}/{number}" for number, run in enumerate(runs, 1)}


def copy_reports(root: Path, runs: Sequence[ComparedRun]) -> None:
    """They are hard links where the file system allows, and then take no room."""
    places = report_places(runs)
    for run in runs:
        copy = RunFolder(root / places[run.folder.root])
        sides = ("source", "edit")
        copy.save_media(
            {
                name: {side: path for side in sides if (path := run.folder.media(name, side))}
                for name in run.edits
            }
        )
        if not run.folder.report.exists():
            copy.report.unlink(missing_ok=True)
        elif not has_copy(run.folder.report, copy.report):
            link_or_copy(run.folder.report, copy.report)
    for folder in (root / _FOLDER).glob("[0-9]*"):
        if folder.name.isdecimal() and int(folder.name) > len(runs):
            _remove(RunFolder(folder))


def _remove(copy: RunFolder) -> None:
    """Whatever else a person has put there stays."""
    copy.save_media({})
    copy.report.unlink(missing_ok=True)
    for folder in (copy.root / "media", copy.root):
        with suppress(OSError):
            folder.rmdir()
