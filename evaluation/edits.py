"""Finding each case's edited video in a folder."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

from ..core.errors import InputError
from ..core.files import visible_entries
from ..core.layouts import Dataset, Entry
from ..core.media import VIDEO_SUFFIXES


def find_edits(folder: Path, dataset: Dataset) -> tuple[dict[str, Path], list[Path]]:
    """The video or folder of frames named after each case that has one, and the videos named after none."""
    if not folder.is_dir():
        problem = "is a file" if folder.exists() else "doesn't exist"
        raise InputError(f"{folder} {problem}. Name the folder that holds the edited videos.")
    named: dict[str, list[Path]] = defaultdict(list)
    for path in visible_entries(folder):
        if path.is_dir() or path.suffix.lower() in VIDEO_SUFFIXES:
            named[path.name if path.is_dir() else path.stem].append(path)
    edits = {}
    for case_id in (entry.case.id for entry in dataset.entries if entry.case.id in named):
        edits[case_id], *others = named[case_id]
        if others:
            raise InputError(
                f"{folder} holds both {edits[case_id].name} and {others[0].name} for the case {case_id}. "
                "Move one of them away."
            )
    if not edits:
        found = f"it holds {next(iter(named.values()))[0].name}" if named else "it holds no video"
        raise InputError(
            f"No edit in {folder} is named after a case: {found}. "
            f"Name each by its case id, as in {dataset.entries[0].case.id}.mp4."
        )
    return edits, [
        path for name, paths in named.items() for path in paths if name not in edits and path.is_file()
    ]


def require_sources(entries: Sequence[Entry]) -> None:
    if absent := [entry.video for entry in entries if not entry.video.exists()]:
        others = f", and {len(absent) - 1} more" if len(absent) > 1 else ""
        raise InputError(
            f"The dataset lacks the source video {absent[0]}{others}. "
            "Download or export it again, or choose another --split."
        )
