"""A table's rows as the fields of cases, whichever program saved it."""

import json
import math
import unicodedata
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from ...errors import InputError, first_line
from ...io.documents import placed_json_records
from ...io.tables import table_rows
from ...io.text import one_line, slug, valid_unicode
from ...records import CREDITS, Case, Instruction, QuestionGroup, other_language
from ..entries import DatasetFolder
from ..questions import read_groups

Cells = dict[str, Any]

SUFFIXES = (".csv", ".tsv", ".tab", ".txt", ".jsonl", ".ndjson", ".json", ".parquet")
SPREADSHEET_SUFFIXES = (".xlsx", ".xls", ".ods", ".numbers")

# Of several columns that could mean one thing, the first here does, and the others are further columns.
_SPELLINGS = {
    "video": ("video", "path", "file", "file_name", "filename", "source_name", "src_video", "src_video_name"),
    "clip": ("clip", "clip_id"),
    "instruction": ("instruction", "instructions", "edit_prompt", "prompt"),
}
_OF_THE_INSTRUCTION = [name for name in Instruction.model_fields if name != "text"]
_STRUCTURED = ("instruction", "checklist", "written_by", "doubts")


def read_cells(path: Path) -> list[tuple[str, Cells]]:
    """The filled cells of each row that has any, with its place. Known columns get ivekit's spelling."""
    if path.suffix.lower() in SPREADSHEET_SUFFIXES:
        raise InputError(f"Save {path} as CSV, TSV or JSON Lines, and name that.")
    records = list(_records(path))
    names = _known_columns([column for _, record in records for column in record])
    rows = [(place, _filled(record, names)) for place, record in records]
    return [(place, cells) for place, cells in rows if cells]


def case_from(cells: Cells) -> Case:
    """The case that a row's cells give, with an empty id, clip and split where they give none."""
    fields = dict(cells)
    for name in _STRUCTURED:
        if name in fields:
            fields[name] = _from_json(fields[name])
    shared = {name: fields.pop(name) for name in _OF_THE_INSTRUCTION if name in fields}
    given = fields.pop("instruction", [])
    entries = given if isinstance(given, list) else [given]
    if not entries:
        raise InputError("Its instruction is empty.")
    # A row's own labels are those of its first instruction, as in an exported table.
    instructions = [_instruction(entry, {} if index else shared) for index, entry in enumerate(entries)]
    if isinstance(fields.get("doubts"), str):
        fields["doubts"] = [fields["doubts"]]
    if "confidence" in fields:
        fields["confidence"] = _as_a_number(fields["confidence"])
    fields["checklist"] = _checklist(fields.get("checklist", []))
    known = {"id": _id(fields.get("id", "")), "clip_id": "", "split": str(fields.get("split", ""))}
    case = Case.model_validate(fields | known | {"instructions": instructions})
    case.language = other_language(case.language)
    return case


def _records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    suffix = path.suffix.lower()
    if suffix == ".parquet":
        yield from _parquet_records(path)
    elif suffix.endswith(("json", "jsonl")):
        for place, record in placed_json_records(path):
            if not isinstance(record, dict):
                raise InputError(f"{place} must be an object with `video` and `instruction`.")
            yield place, record
    else:
        yield from table_rows(path, ["video", *_SPELLINGS["instruction"]])


def _parquet_records(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    import pyarrow as pa  # It is slow to import.
    import pyarrow.parquet as pq

    try:
        records = pq.ParquetFile(path).read().to_pylist()
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path} can't be read as Parquet: {first_line(error)}") from error
    for number, record in enumerate(records, 1):
        yield f"{path}, row {number}", to_jsonable_python(record, bytes_mode="base64")


def _known_columns(columns: list[str]) -> dict[str, str]:
    """Ivekit's name for each column that it knows."""
    spelled = {column: slug(column) for column in dict.fromkeys(columns)}
    present = set(spelled.values())
    names = {name: name for name in (*Case.model_fields, *_OF_THE_INSTRUCTION, *CREDITS)}
    for name, spellings in _SPELLINGS.items():
        names[next((spelling for spelling in spellings if spelling in present), name)] = name
    return {column: names[spelling] for column, spelling in spelled.items() if spelling in names}


def _filled(record: Mapping[str, Any], names: Mapping[str, str]) -> Cells:
    cells = {}
    for column, cell in record.items():
        name = names.get(column, column.strip())
        value = _value(cell)
        if name and value not in (None, "", []):
            cells.setdefault(name, value)
    return cells


def _value(cell: Any) -> Any:
    """A data frame writes an empty cell as NaN, and the whole numbers of such a column as 7.0."""
    if isinstance(cell, str):
        return valid_unicode(cell).replace("\0", "").strip()
    if isinstance(cell, float) and not math.isfinite(cell):
        return None
    return int(cell) if isinstance(cell, float) and cell.is_integer() else cell


def _checklist(groups: Any) -> list[QuestionGroup]:
    if not isinstance(groups, list):
        raise InputError("A checklist is a JSON list of groups, each with its `questions`.")
    problems = DatasetFolder(Path())
    checklist = read_groups(groups, "The checklist", problems)
    problems.raise_errors()
    return checklist


def _instruction(entry: Any, shared: Cells) -> Instruction:
    instruction = Instruction.model_validate(shared | (entry if isinstance(entry, dict) else {"text": entry}))
    instruction.text = one_line(instruction.text)
    if not instruction.text:
        raise InputError("An instruction is empty.")
    for name in ("target", "before", "after"):
        setattr(instruction, name, (getattr(instruction, name) or "").strip() or None)
    return instruction


def _id(value: Any) -> str:
    name = str(value)
    if name.startswith(".") or set('/\\:*?"<>|') & set(name) or not name.isprintable() or len(name) > 100:
        raise InputError(f"The id '{name}' can't be a file name.")
    return name


def _as_a_number(cell: Any) -> Any:
    """With a decimal point or comma. A word such as `high` stays, to become `original_confidence`."""
    try:
        number = float(unicodedata.normalize("NFKC", cell).replace(",", "."))
    except (TypeError, ValueError):
        return cell
    return number if math.isfinite(number) else cell


def _from_json(cell: Any) -> Any:
    """A table's cell holds a list or an object as JSON. A sentence may open with a bracket too."""
    if isinstance(cell, str) and cell.startswith(("[", "{")):
        try:
            return json.loads(cell)
        except (ValueError, RecursionError):
            return cell
    return cell
