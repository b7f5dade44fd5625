"""`figure`: one case across editors, for a paper or a talk."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import InputError
from ...evaluation.reports.cases.figure import COLUMN_INCHES, DEFAULT_MOMENTS, FORMATS, write_figure
from ...evaluation.reports.cases.tracks import case_tracks
from ...evaluation.reports.leaderboard.runs import read_runs

_NARROWEST, _WIDEST = 1, 20
_MOST_MOMENTS = 16


@dataclass(frozen=True)
class FigureResult:
    """`editors` are the rows under the source. `notes` say who was left out, and what isn't shown in full."""

    output: Path
    editors: list[str]
    notes: list[str]


def figure(
    runs: Sequence[str | Path],
    output: str | Path,
    *,
    case: str,
    names: Sequence[str] = (),
    moments: int | None = None,
    at: Sequence[float] = (),
    width: float | None = None,
) -> FigureResult:
    """Draw a case's source and each run's edit: a row of frames each as PNG or PDF, or a grid as MP4.

    A picture is `width` inches wide, by default a paper's column. It shows a number of evenly spread
    `moments`, 4 by default, or those `at` these seconds of the source.
    """
    path = Path(output)
    if path.suffix.lower() not in FORMATS or path.is_dir():
        raise InputError(f"{path} must be a file whose name ends in .png, .pdf or .mp4.")
    if path.suffix.lower() == ".mp4" and (moments or at or width):
        raise InputError("--moments, --at and --width are for PNG and PDF. Leave them out for a video.")
    if moments is not None and at:
        raise InputError("Give --moments or --at, not both.")
    count = len(at) or (DEFAULT_MOMENTS if moments is None else moments)
    if not 1 <= count <= _MOST_MOMENTS:
        raise InputError(f"A figure shows 1 to {_MOST_MOMENTS} moments, not {count}.")
    if width is not None and not _NARROWEST <= width <= _WIDEST:
        raise InputError(f"--width is in inches, from {_NARROWEST} to {_WIDEST}. A paper's page is about 7.")
    tracks = case_tracks(read_runs(runs, names), str(case))
    if any(path.resolve() == track.path.resolve() for track in tracks.tracks):
        raise InputError(f"{path} is one of the videos that the figure shows. Name another file.")
    notes = write_figure(tracks, path, count, at, width or COLUMN_INCHES)
    return FigureResult(path, [track.name for track in tracks.tracks[1:]], notes)
