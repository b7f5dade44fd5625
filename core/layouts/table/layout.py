"""A table as a `Layout`: each row is a case, and names its video relative to the table."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError

from ...cache import fingerprint
from ...errors import InputError, explain
from ...media import is_frame_folder, is_video_file
from ...records import CREDITS
from ...vocabulary.taxonomy import canonical_label
from ..base import Layout
from ..entries import LABELS, DatasetFolder, Entry
from .cells import Cells, case_from, read_cells

DEFAULT_SPLIT = "test"
_LONGEST_NAME = 90


class TableLayout(Layout):
    """It is named by its file, so no folder is ever in this layout."""

    name = "plain-table"  # No plug-in can have a name with a hyphen.

    def __init__(self, path: Path) -> None:
        self.path = path

    def recognizes(self, root: Path) -> bool:
        return False

    def read(self, folder: DatasetFolder) -> Iterable[Entry]:
        rows = read_cells(self.path)
        self._check_columns(rows)
        entries = []
        for place, cells in rows:
            with folder.noting_errors():
                entries.append(table_entry(cells, folder.root, place))
        return with_ids(entries, folder.root)

    def _check_columns(self, rows: Sequence[tuple[str, Cells]]) -> None:
        if not rows:
            raise InputError(
                f"{self.path} has no rows below a header with the columns `video` and `instruction`."
            )
        columns = list(dict.fromkeys(column for _, cells in rows for column in cells))
        for needed in ("video", "instruction"):
            if needed not in columns:
                raise InputError(
                    f"{rows[0][0]} has no `{needed}`, nor has any other row. "
                    f"Name a column so; those with anything in them are: {', '.join(columns)}."
                )


def table_entry(cells: Cells, root: Path, place: str) -> Entry:
    """A row's case with its files. Its id is empty if the row gives none."""
    fields = dict(cells)
    try:
        video = _video(root, fields.pop("video", None), "video")
        clip_id = str(fields.pop("clip", video.stem))
        credits = {name: str(fields[name]) for name in CREDITS if name in fields}
        case = case_from(fields)
        regions = [instruction.region for instruction in case.instructions if instruction.region]
        masks = {region: _video(root, region, "region") for region in regions}
    except InputError as error:
        raise InputError(f"{place}: {error}") from error
    except ValidationError as error:
        raise InputError(f"{place}: {explain(error)}.") from error
    case.clip_id = clip_id
    case.split = case.split or DEFAULT_SPLIT
    for instruction in case.instructions:
        for name in LABELS:
            if label := getattr(instruction, name):
                setattr(instruction, name, canonical_label(label))
    return Entry(case, video, masks, details=credits | {"source_name": video.name}, place=place)


def with_ids(entries: Sequence[Entry], root: Path) -> list[Entry]:
    """A row without an id is named after its video. Rows that would share a name add a hash of their own."""
    names = [entry.case.id or _name_of(entry.video) for entry in entries]
    uses = Counter(name.casefold() for name in names)
    named = []
    for entry, name in zip(entries, names, strict=True):
        case_id = name
        if not entry.case.id and uses[name.casefold()] > 1:
            video = entry.video.relative_to(root) if entry.video.is_relative_to(root) else entry.video
            case_id += f"-{fingerprint(video.as_posix(), entry.case.edit_prompt)[:6]}"
        named.append(replace(entry, case=entry.case.model_copy(update={"id": case_id})))
    return named


def _name_of(video: Path) -> str:
    name = video.name if video.is_dir() else video.stem
    return re.sub(r'^\.|[\\:*?"<>|\x00-\x1f]', "_", name)[:_LONGEST_NAME]


def _video(root: Path, cell: object, column: str) -> Path:
    if isinstance(cell, dict):  # As `datasets` stores a video.
        cell = cell.get("path")
    if cell is None:
        raise InputError(f"Its `{column}` is empty.")
    written = str(cell)
    if "://" in written:
        raise InputError(f"Its {column} {written} is an address. Download it, and name the file.")
    path = root / written.replace("\\", "/")
    if not path.exists():
        raise InputError(f"Its {column} {path} isn't there. Paths are relative to the table.")
    if not (is_video_file(path) or is_frame_folder(path)):
        raise InputError(f"Its {column} {path} is no video, nor a folder of frames.")
    return path
