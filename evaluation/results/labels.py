"""What a case is called under a label, such as its category or a column of its table."""

import json
import re
from collections.abc import Callable, Iterable
from typing import Any

from ...core.errors import InputError, suggest
from ...core.io.text import slug
from ...core.records import Case, Instruction, unknown_fields
from ...core.vocabulary.taxonomy import CATEGORY_OF

_BACKGROUND = r"(?:\w+ )?(?:the )?(?:entire |whole )?(?:background|backdrop)\b"
_OPERATIONS = {
    "add_object": r"(?:add|insert|place|put)\b",
    "remove_object": r"(?:remove|delete|erase)\b",
    "replace_background": rf"(?=replace|swap|change){_BACKGROUND}",
    "replace_object": r"(?:replace|swap)\b",
    "restyle_background": rf"(?=restyle|stylize|render|convert|transform){_BACKGROUND}",
    "restyle_object": r"(?:restyle|stylize|render)\b",
}
_OF_A_CASE = ("id", "split", "clip_id", "language")


def labels_of(instruction: Instruction) -> set[str | None]:
    """Its category and subcategory, and the category that the subcategory implies."""
    return {instruction.category, instruction.subcategory, CATEGORY_OF.get(instruction.subcategory or "")}


def operation_of(instruction: Instruction) -> str | None:
    """What an instruction does. A published checklist doesn't say, so there its first words decide."""
    if instruction.operation:
        return instruction.operation
    text = instruction.text.strip().casefold()
    return next((operation for operation, start in _OPERATIONS.items() if re.match(start, text)), None)


OF_AN_INSTRUCTION: dict[str, Callable[[Instruction], str | None]] = {
    "category": lambda instruction: instruction.category or CATEGORY_OF.get(instruction.subcategory or ""),
    "subcategory": lambda instruction: instruction.subcategory,
    "operation": operation_of,
    "target": lambda instruction: instruction.target,
}


def find_label(written: str, cases: Iterable[Case], refusal: str) -> str:
    """The label that is meant, however it is capitalised. `refusal` starts the error for an unknown one."""
    further = [name for case in cases for name in unknown_fields(case)]
    known = list(dict.fromkeys([*OF_AN_INSTRUCTION, "instructions", *_OF_A_CASE, *further]))
    if written in known:
        return written
    if name := next((name for name in known if slug(name) == slug(written)), None):
        return name
    raise InputError(f"{refusal} '{written}'. {suggest(written, known)}")


def values_of(case: Case, label: str) -> set[str | None]:
    """A case's value under a label, or one for each instruction. None stands for an empty one."""
    if label in OF_AN_INSTRUCTION:
        return set(map(OF_AN_INSTRUCTION[label], case.instructions))
    if label == "instructions":
        return {str(len(case.instructions))}
    value = getattr(case, label) if label in _OF_A_CASE else unknown_fields(case).get(label)
    return {None if value is None else as_text(value)}


def as_text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
