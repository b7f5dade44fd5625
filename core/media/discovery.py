"""Telling videos and folders of frames from other files."""

from collections.abc import Collection, Iterator
from pathlib import Path

from ..errors import InputError
from ..io.files import visible_entries
from ..io.limits import beyond, limit
from .images import is_animation, still_images

VIDEO_SUFFIXES = (
    *(".mp4", ".mov", ".mkv", ".webm", ".avi", ".m4v", ".gif", ".ts", ".mts", ".m2ts"),
    *(".mpg", ".mpeg", ".flv", ".wmv", ".ogv", ".3gp", ".mxf", ".y4m", ".apng"),
)
_OUTPUT_MARKERS = ("work.json", ".ivekit-files.json")  # Work folders and exports are not footage.


def is_video_file(path: Path) -> bool:
    return path.suffix.lower() in VIDEO_SUFFIXES or is_animation(path)


def video_named(folder: Path, name: str) -> Path | None:
    """The video file that has this name, with any suffix."""
    paths = (folder / f"{name}{suffix}" for suffix in sorted((*VIDEO_SUFFIXES, ".webp")))
    return next(
        (path for path in paths if (path.is_file() and is_video_file(path)) or is_dangling(path)), None
    )


def is_dangling(path: Path) -> bool:
    """Whether it is a link to something that is gone, as when a mount has dropped. That is not absence."""
    return path.is_symlink() and not path.exists()


def is_frame_folder(path: Path) -> bool:
    """Whether a folder holds several images and no video at any depth. Beside videos they are thumbnails."""
    if not path.is_dir():
        return False
    return len(still_images(path)) > 1 and not any(map(is_video_file, path.rglob("[!.]*")))


def find_videos(folder: Path, skip: Collection[Path] = ()) -> Iterator[Path]:
    """Every video and folder of frames below `folder`, in natural order, except in the `skip` folders."""
    visited = {path.resolve() for path in skip}

    def walk(current: Path) -> Iterator[Path]:
        if current.resolve() in visited:
            return
        visited.add(current.resolve())
        if len(current.parts) - len(folder.parts) > limit("depth"):
            raise InputError(f"The nesting of the folders in {folder} is {beyond('depth')}.")
        if is_frame_folder(current):
            yield current
        for entry in visible_entries(current):
            if entry.is_dir():
                if not any((entry / name).exists() for name in _OUTPUT_MARKERS):
                    yield from walk(entry)
            elif is_video_file(entry):
                yield entry

    return walk(folder)
