"""Reading what the two reference evaluators write, as our own rows."""

import csv
import io
import math
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from ..core.errors import InputError
from ..core.files import read_text
from ..core.layouts.coinve import read_checklist
from ..core.records import Instruction, unknown_fields
from ..core.taxonomy import canonical_label, slug
from .grading import grade, question_row, questions_of
from .protocols import SLOTS, exemption, published_metrics
from .rows import ScoreRow

_NO_SCORE = -1
_PUBLISHED_SPLITS = ("short", "long")


def checklist_rows(path: Path) -> list[ScoreRow]:
    asked = [(case, *pair) for case, _ in read_checklist(path) for pair in questions_of(case)]
    if not any("model_answer" in unknown_fields(question) for *_, question in asked):
        raise InputError(
            f"{path} has no model_answer, so it hasn't been evaluated. "
            "Score edits with: ivekit evaluate DATASET EDITED -o RUN"
        )
    rows = []
    for case, group, question in asked:
        value = grade(question, unknown_fields(question).get("model_answer"))
        rows.append(
            question_row(case, group, question, "missing" if value is None else "scored", value, None)
        )
    return rows


def csv_rows(path: Path) -> list[ScoreRow]:
    rows, lines = [], {}
    for line, record in _records(path):
        if not record["category"]:  # As the reference does.
            continue
        if not (name := record["video_name"]):
            raise InputError(f"{path}, line {line} has no video_name. If it is a row of totals, remove it.")
        if (earlier := lines.setdefault(name, line)) != line:
            raise InputError(f"{path}, line {line} repeats the video '{name}' of line {earlier}.")
        rows += _case_rows(record, f"{path}, line {line}")
    if not rows:
        raise InputError(f"{path} has no row with a category, so there is nothing to score.")
    return rows


def _records(path: Path) -> Iterator[tuple[int, dict[str, str]]]:
    lines = read_text(path).split("\n")
    above = next((number for number, line in enumerate(lines) if "video_name" in slug(line)), 0)
    reader = csv.reader(io.StringIO("\n".join(lines[above:])), delimiter=max(",;\t|", key=lines[above].count))
    try:
        filled = [(above + reader.line_num, cells) for cells in reader if any(map(str.strip, cells))]
    except csv.Error as error:
        raise InputError(f"{path}, line {above + reader.line_num} is not valid CSV: {error}.") from error
    header = [slug(cell) for cell in filled[0][1]] if filled else []
    scores = {f"{metric}_score" for metric in published_metrics("ivebench")}
    if not ({"category", "video_name"} <= set(header) and scores & set(header)):
        raise InputError(
            f"{path} is not a result file of IVEBench's evaluator: its header must name the columns "
            "category, video_name and at least one <metric>_score."
        )
    if repeated := next((name for name in header if name and header.count(name) > 1), None):
        raise InputError(f"{path} has two columns named {repeated}. Remove one.")
    for line, cells in filled[1:]:
        if len(cells) < len(header) or any(map(str.strip, cells[len(header) :])):
            raise InputError(f"{path}, line {line} has {len(cells)} cells, and the header {len(header)}.")
        yield line, dict(zip(header, map(str.strip, cells), strict=False))


def _case_rows(record: dict[str, str], place: str) -> Iterator[ScoreRow]:
    name = record["video_name"]
    prefix = PurePosixPath(name).name.partition("_")[0].casefold()
    split = prefix if prefix in _PUBLISHED_SPLITS else "all"
    labels = {key: canonical_label(record.get(key, "")) for key in ("category", "subcategory")}
    instruction = Instruction.model_validate(labels | {"text": ""})
    for metric in published_metrics("ivebench"):
        if (cell := record.get(f"{metric}_score")) is None:
            continue
        error = record.get(f"{metric}_error") or None
        value = None if error else _score(cell, metric, place)
        unscored = "not_applicable" if exemption(metric, [instruction]) else "missing"
        status = unscored if value is None else "scored"
        yield ScoreRow(case_id=name, split=split, metric=metric, status=status, value=value, detail=error)


def _score(cell: str, metric: str, place: str) -> float | None:
    try:
        # No score reaches a thousand, so a comma can only be a decimal one.
        value = float(cell.replace(",", ".") or "nan")
    except ValueError:
        raise InputError(
            f"{place}: the {metric}_score '{cell}' is not a number. Leave it empty or write -1 for no score."
        ) from None
    if math.isnan(value) or value <= _NO_SCORE:
        return None
    if value > max(SLOTS[metric].ceiling, 1) + 1e-3:
        raise InputError(f"{place}: the {metric}_score '{cell}' is above what the metric can give.")
    return value
