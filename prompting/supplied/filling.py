"""What a filler has worked out about a case, and how that joins what the user gave."""

from dataclasses import dataclass, field

from ...core.records import Case, Instruction
from ...core.workfolder.basis import Stale, changed_fields_of
from ..kinds.catalog import Catalog, Kind

BY_THE_USER = "user"
"""The `written_by` of what came in a list, or was typed in review."""

_LABELS = ("category", "subcategory", "operation")
_PARTS = ("target", "after", "count")
_TEXTS = ("source_prompt", "target_prompt", "target_phrase", "target_span")


@dataclass
class Filling:
    """The fields that were worked out. Each that couldn't be is None, and has a doubt to say so."""

    instructions: list[Instruction]
    source_prompt: str | None = None
    target_prompt: str | None = None
    target_phrase: str | None = None
    target_span: str | None = None
    doubts: list[str] = field(default_factory=list)
    confidence: float | None = None
    language: str | None = None


def is_supplied(case: Case) -> bool:
    return case.written_by.get("instructions", "").partition("+")[0] == BY_THE_USER


def stand_in_for(category: str | None, catalog: Catalog) -> Kind | None:
    """A kind whose sentences suit a style, or a view, that is in none of the subcategories.

    Other categories have none: their kinds differ too much, as an addition does from a removal.
    """
    for kind in catalog.values():
        needs_a_target = kind.target and not kind.target.optional
        if (
            category
            and kind.category == category
            and kind.changes in ("look", "camera")
            and not needs_a_target
        ):
            return kind
    return None


def doubt_without_a_kind(category: str | None) -> str:
    if category is None:
        return "It wasn't understood which kind of edit this asks for. Give its subcategory."
    return f"It is {category.replace('_', ' ')}, but of none of the subcategories."


def labels_of(kind: Kind) -> dict[str, str | None]:
    return {
        "category": kind.category,
        "subcategory": kind.name if kind.category else None,
        "operation": kind.operation,
    }


def filled(given: Case, filling: Filling) -> Case:
    """The case with its gaps filled. Whatever the user gave stays."""
    case = given.model_copy(deep=True)
    case.instructions = [
        found.model_copy(update=own.model_dump(exclude_none=True))
        for own, found in zip(given.instructions, filling.instructions, strict=True)
    ]
    for name in (*_TEXTS, "confidence", "language"):
        if getattr(case, name) is None:
            setattr(case, name, getattr(filling, name))
    case.doubts = list(dict.fromkeys([*given.doubts, *filling.doubts]))
    return case


def as_given(case: Case, stale: Stale) -> Case:
    """What stays when a corrected case is filled in again: its words, and the fields that still fit."""
    instructions = [
        _still_fitting(instruction, changed_fields_of(stale, index))
        for index, instruction in enumerate(case.instructions)
    ]
    credits = {"instructions": BY_THE_USER, "source_prompt": case.written_by.get("source_prompt", "")}
    fields = case.model_dump(include={"id", "clip_id", "split", "source_prompt", "language"})
    return Case(**fields, instructions=instructions, written_by=credits)


def _still_fitting(instruction: Instruction, corrected: set[str]) -> Instruction:
    """Corrected fields stay. New words unsettle all the others, and a new subcategory all but the labels."""
    if "subcategory" in corrected:
        kept = {*corrected, *_LABELS}
    elif "text" in corrected:
        kept = corrected
    else:
        kept = {*_LABELS, *_PARTS}
    return Instruction(**instruction.model_dump(include={"text", *kept}))
