"""A paper's qualitative figure: one case across editors, as a picture or as a video."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ....core.errors import InputError
from ....core.io.files import atomic_path
from ....core.media import VideoWriter
from ....core.render.charts import for_print, save_for_print
from ....core.render.lettering import unprintable
from .sheet import Cell, Sheet, grid_of_videos, rows_of_moments
from .tracks import CaseTracks

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".pdf", ".mp4")
COLUMN_INCHES = 3.25
DEFAULT_MOMENTS = 4
_POINTS = 7
_PRINT_DPI = 600
_VIDEO_INCHES, _VIDEO_DPI = 6.4, 300
_VIDEO_CRF = 18
_BLANK = 235


def write_figure(
    case: CaseTracks, path: Path, moments: int, seconds: Sequence[float], width: float
) -> list[str]:
    """Returns notes. Without `seconds`, the moments are spread over the time that every edit reaches."""
    notes = list(case.notes)
    shortest = min(case.tracks, key=lambda track: track.end)
    if shortest.end < case.source.frames and not seconds:
        whole, shown = (frames / case.source.fps for frames in (case.source.frames, shortest.end))
        notes.append(f"It shows the first {shown:.1f} s of {whole:.1f} s, since {shortest.name} ends there.")
    if letters := unprintable(case.instruction, *(track.name for track in case.tracks)):
        notes.append(
            f"No installed font has these letters, which show as boxes: {letters}. Install Noto Sans."
        )
    if path.suffix.lower() == ".mp4":
        _write_video(case, path)
    else:
        _write_picture(case, path, _frames_at(case, seconds) if seconds else _spread(case, moments), width)
    return notes


def _spread(case: CaseTracks, count: int) -> list[int]:
    """Frames that the sparsest edit has, so that no column shows one editor a little earlier."""
    shared = ([frame for frame in track.source_frames if frame < case.shared_end] for track in case.tracks)
    frames = min(shared, key=len)
    places = np.linspace(0, len(frames) - 1, count) if count > 1 else [len(frames) // 2]
    return sorted({frames[round(place)] for place in places})


def _frames_at(case: CaseTracks, seconds: Sequence[float]) -> list[int]:
    length = case.source.frames / case.source.fps
    if outside := [time for time in seconds if not 0 <= time <= length]:
        raise InputError(f"--at {outside[0]:g} is outside the source, which lasts {length:.2f} s.")
    return sorted({min(round(time * case.source.fps), case.source.frames - 1) for time in seconds})


def _write_picture(case: CaseTracks, path: Path, frames: list[int], width: float) -> None:
    seconds = [frame / case.source.fps for frame in frames]
    places = 1 if len({f"{time:.1f}" for time in seconds}) == len(seconds) else 2
    times = [f"{time:.{places}f} s" for time in seconds]
    names = [track.name for track in case.tracks]
    sheet = rows_of_moments(case.instruction, names, times, case.tracks[0].aspect, width, _POINTS)
    with for_print(), atomic_path(path) as draft:
        figure = _lettered(sheet)
        for track, cells in zip(case.tracks, sheet.cells, strict=True):
            room = round(cells[0].width * _PRINT_DPI), round(cells[0].height * _PRINT_DPI)
            for cell, image in zip(cells, track.images(frames, room), strict=True):
                _place(figure, sheet, cell, _framed(image, room), is_over=image is None)
        save_for_print(figure, draft, path.suffix.lower()[1:], _PRINT_DPI)


def _write_video(case: CaseTracks, path: Path) -> None:
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    names = [track.name for track in case.tracks]
    sheet = grid_of_videos(case.instruction, names, case.tracks[0].aspect, _VIDEO_INCHES, _POINTS)
    with for_print():
        figure = _lettered(sheet)
        figure.set_dpi(_VIDEO_DPI)
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
    page = np.array(canvas.buffer_rgba())[..., :3]
    cells = [cell for (cell,) in sheet.cells]
    room = int(cells[0].width * _VIDEO_DPI), int(cells[0].height * _VIDEO_DPI)
    streams = [track.images(range(case.shared_end), room) for track in case.tracks]
    with VideoWriter(path, case.source.fps, _VIDEO_CRF) as writer:
        for images in zip(*streams, strict=True):
            for cell, image in zip(cells, images, strict=True):
                left, top = int(cell.x * _VIDEO_DPI), int(cell.y * _VIDEO_DPI)
                page[top : top + room[1], left : left + room[0]] = _framed(image, room)
            writer.write(page)


def _lettered(sheet: Sheet) -> "Figure":
    from matplotlib.figure import Figure

    figure = Figure(figsize=(sheet.width, sheet.height))
    for words in sheet.words:
        baseline = words.y + 0.74 * sheet.line
        place = words.x / sheet.width, 1 - baseline / sheet.height
        figure.text(*place, words.text, size=sheet.points, style=words.style, ha=words.align, va="baseline")
    return figure


def _framed(image: np.ndarray | None, room: tuple[int, int]) -> np.ndarray:
    """An edit of another shape than its source is shown whole, in the middle of its cell."""
    cell = np.full((room[1], room[0], 3), _BLANK, np.uint8)
    if image is not None:
        height, width = image.shape[:2]
        top, left = (room[1] - height) // 2, (room[0] - width) // 2
        cell[top : top + height, left : left + width] = image
    return cell


def _place(figure: "Figure", sheet: Sheet, cell: Cell, image: np.ndarray, is_over: bool) -> None:
    bottom = 1 - (cell.y + cell.height) / sheet.height
    axes = figure.add_axes(
        (cell.x / sheet.width, bottom, cell.width / sheet.width, cell.height / sheet.height)
    )
    axes.imshow(image, aspect="auto", interpolation="none")
    axes.set_axis_off()
    if is_over:
        axes.text(0.5, 0.5, "ended", size=sheet.points, ha="center", va="center", transform=axes.transAxes)
