"""Reading a user's list of instructions."""

from dataclasses import dataclass
from pathlib import Path

from pydantic import ValidationError

from ...core.errors import InputError, explain, suggest
from ...core.io.text import slug
from ...core.layouts.table.cells import Cells, case_from, read_cells
from ...core.records import Case, Instruction
from ...core.vocabulary.taxonomy import CATEGORIES, canonical_label
from ..kinds.catalog import Catalog
from .filling import BY_THE_USER, labels_of

_MOST_INSTRUCTIONS = 5


@dataclass(frozen=True)
class Row:
    """One row of the list. `case` has what the row gives, and is None where `fault` says what is wrong."""

    place: str
    video: str | None = None
    clip: str | None = None
    case: Case | None = None
    fault: str = ""


def read_list(path: Path, catalog: Catalog) -> list[Row]:
    """Every row that isn't empty. Raises InputError only if the file as a whole is of no use."""
    records = read_cells(path)
    columns = {name for _, cells in records for name in cells}
    if "instruction" not in columns or columns.isdisjoint(("video", "clip")):
        raise InputError(
            f"{path} lists no instructions. It needs the columns `instruction`, and `video` or `clip`."
        )
    return [read_row(place, cells, catalog) for place, cells in records]


def read_row(place: str, cells: Cells, catalog: Catalog) -> Row:
    fields = dict(cells)
    video, clip = (str(fields.pop(name)) if name in fields else None for name in ("video", "clip"))
    try:
        if not (video or clip):
            raise InputError("It names no video or clip.")
        return Row(place, video, clip, _case(fields, catalog))
    except InputError as error:
        return Row(place, video, clip, fault=str(error))
    except ValidationError as error:
        return Row(place, video, clip, fault=f"{explain(error)}.")


def _case(fields: Cells, catalog: Catalog) -> Case:
    case = case_from(fields)
    if len(case.instructions) > _MOST_INSTRUCTIONS:
        raise InputError(
            f"A case has at most {_MOST_INSTRUCTIONS} instructions, and this has {len(case.instructions)}."
        )
    if any(instruction.region or instruction.region_source for instruction in case.instructions):
        raise InputError(
            "A list can't give a region. Put masks in the folder that prompts.regions_dir names."
        )
    case.instructions = [_with_known_labels(instruction, catalog) for instruction in case.instructions]
    authored = [name for name in ("source_prompt", "target_prompt", "checklist") if getattr(case, name)]
    case.written_by |= dict.fromkeys(["instructions", *authored], BY_THE_USER)
    return case


def _with_known_labels(instruction: Instruction, catalog: Catalog) -> Instruction:
    """With its labels as the catalog spells them. A subcategory or an operation gives all three."""
    kinds = {slug(name): kind for name, kind in catalog.items()}
    operations = {slug(kind.operation): kind for kind in reversed(list(catalog.values())) if kind.operation}
    category = instruction.category and canonical_label(instruction.category)
    categories = {*CATEGORIES, *(kind.category for kind in catalog.values() if kind.category)}
    if category and category not in categories:
        raise InputError(f"'{category}' is no category. {suggest(category, categories)}")
    label = instruction.subcategory or instruction.operation
    if not label:
        return instruction.model_copy(update={"category": category})
    kind = (operations | kinds).get(slug(canonical_label(label)))
    if kind is None:
        raise InputError(f"'{label}' is no subcategory or operation. {suggest(label, catalog)}")
    if category and category != kind.category:
        raise InputError(f"'{kind.name}' is not a subcategory of {category}.")
    return instruction.model_copy(update=labels_of(kind))
