"""One source and one edit, as a table of one row with its folder of edits."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from ...core.errors import InputError
from ...core.layouts import Dataset
from ...core.layouts.table.layout import TableLayout, table_entry, with_ids
from ...core.media import is_frame_folder, is_video_file
from .edits import FoundEdits


def pair_dataset(source: Path, instruction: str | None, fields: Mapping[str, Any]) -> Dataset:
    if not (instruction and str(instruction).strip()):
        raise InputError("To score one pair, say what the edit was to do with --instruction TEXT.")
    _require_video(source, "source")
    filled = {name: value for name, value in fields.items() if value not in (None, "")}
    entry = table_entry(filled | {"video": str(source), "instruction": instruction}, Path.cwd(), "The pair")
    return Dataset(source.parent, TableLayout(source), with_ids([entry], Path()))


def edit_of_pair(case_id: str, edit: Path) -> FoundEdits:
    _require_video(edit, "edit")
    return FoundEdits({case_id: edit}, {})


def _require_video(path: Path, role: str) -> None:
    if not path.exists():
        raise InputError(f"The {role} {path} doesn't exist.")
    if not (is_video_file(path) or is_frame_folder(path)):
        raise InputError(
            f"The {role} {path} is no video, nor a folder of frames. --instruction is for one pair of videos."
        )
