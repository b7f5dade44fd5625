"""Turning what a person typed into a decision's changes, or saying why it can't be saved."""

import re
from functools import reduce
from typing import Any

from pydantic import ValidationError

from ...core.errors import InputError, suggest
from ...core.io.text import one_line, valid_unicode
from ...core.layouts.answers import ANSWERS, standard_answer
from ...core.records import Case, Clip, Question
from ...core.vocabulary.taxonomy import CHECKLIST_METRICS, TAG_DIMENSIONS, checklist_metric
from ...core.workfolder.basis import PARTS, Basis, basis_of
from ...core.workfolder.reviewed import Outcome, with_changes
from ...prompting.kinds.catalog import Catalog, kind_of
from ...prompting.writing.validator import instruction_faults
from .rewording import carried_through, retargeted

MASK_REMOVED = "removed in review"

_CLIP_PATHS = re.compile(
    r"tags\.\w+|caption\.(summary|background|actions|atmosphere|style|camera)"
    r"|caption\.subjects(\.[0-9]+\.(name|kind|role|count|color|action|position))?"
)
_CASE_PATHS = re.compile(
    r"source_prompt|target_(prompt|phrase|span)|instructions\.[0-9]+\.(text|subcategory|target|after|count)"
    r"|checklist\.[0-9]+\.questions(\.[0-9]+\.(question|type|metric|expected_answer|options\.\w+))?"
)
# A rerun may reorder these lists, so a change to one item is saved as the whole list.
_SAVED_WHOLE = ("checklist", "caption.subjects")


def correction(row: Clip | Case, path: str, value: Any, was: Any, catalog: Catalog) -> dict[str, Any]:
    """The changes that set `path` to `value`: none if it has that value. `was` is what the page showed."""
    correctable = _CLIP_PATHS if isinstance(row, Clip) else _CASE_PATHS
    if not correctable.fullmatch(path):
        raise InputError(f"'{path}' can't be corrected here.")
    value = _tidy(value)
    now = _value_at(row, path)
    if (value or None) == (now or None) and value != 0:
        return {}
    if (was or None) != (now or None):
        raise InputError(f"Another tab or command has changed this. It is now: {now}")
    if isinstance(row, Clip):
        changes = {path: _clip_value(row, path, value)}
        corrected = _applied(row, changes)
        _check_subjects(corrected)
    else:
        changes = _case_changes(row, path, value, catalog)
        corrected = _applied(row, changes)
        if path.startswith("checklist"):
            _check_questions(corrected, row)
    whole = next((prefix for prefix in _SAVED_WHOLE if path.startswith(prefix)), None)
    return {whole: _value_at(corrected, whole)} if whole else changes


def basis_after(
    outcome: Outcome[Case], clip: Clip | None, path: str, changes: dict[str, Any], catalog: Catalog
) -> Basis:
    """The basis of the texts that a correction settles: the one that was typed, and those that followed.

    One corrected question doesn't vouch for the others, nor new words for an instruction's fields.
    """
    followed = {"instructions" if name.endswith(".text") else name for name in changes if name != path}
    settled = {path} & {"source_prompt", "target_prompt"}
    corrected = with_changes(outcome.row, changes)
    if (
        followed
        and path.startswith("instructions")
        and _is_sound(outcome.row, corrected, path, clip, catalog)
    ):
        settled |= followed.intersection(PARTS) - outcome.stale.keys()
    unnoted = [part for part in PARTS if not outcome.basis.get(part)]
    return basis_of(outcome.row, clip, unnoted) | basis_of(corrected, clip, settled)


def _is_sound(old: Case, new: Case, path: str, clip: Clip | None, catalog: Catalog) -> bool:
    """Whether swapping some words has left an edit of the same kind, which can still be made."""
    kind = kind_of(new.instructions[int(path.split(".")[1])], catalog)
    if kind and path.endswith(".after") and len(kind.values) == 1:  # The subcategory says what it becomes.
        return False
    return clip is None or len(instruction_faults(new, clip, catalog)) <= len(
        instruction_faults(old, clip, catalog)
    )


def _clip_value(clip: Clip, path: str, value: Any) -> Any:
    section, name, *rest = path.split(".")
    topics = TAG_DIMENSIONS.get(name, [])
    if section == "tags" and value not in topics:
        raise InputError(f"'{value}' is no {name} tag. {suggest(str(value), topics)}")
    if path == "caption.summary" and not value:
        raise InputError("A caption needs its summary.")
    if rest[1:] == ["count"] and not _is_a_count(value):
        raise InputError(
            "A count is a whole number, such as 2. Leave it empty for several that can't be counted."
        )
    if section == "caption" and clip.caption is None and name != "summary":
        raise InputError("Write the caption's summary first.")
    return None if rest and value == "" else value


def _case_changes(case: Case, path: str, value: Any, catalog: Catalog) -> dict[str, Any]:
    place, _, name = path.rpartition(".")
    if place.startswith("checklist"):
        return {path: value}
    if name == "text" and not value:
        raise InputError("An instruction can't be empty. To leave the case out, reject it.")
    if name == "count" and not _is_a_count(value):
        raise InputError("A count is a whole number, such as 2.")
    if name == "subcategory":
        if not isinstance(value, str) or value not in catalog:
            raise InputError(f"'{value}' is no subcategory. {suggest(str(value), catalog)}")
        kind = catalog[value]
        subcategory = kind.name if kind.category else None
        fields = {"subcategory": subcategory, "category": kind.category, "operation": kind.operation}
    else:
        fields = {name: None if value == "" else value}
    if name == "after" and value and isinstance(value, str) and _value_at(case, place):
        carried = carried_through(case, int(place.partition(".")[2]), value)
        return {path: value} | {key: new for key, new in carried.items() if new != _value_at(case, key)}
    if name == "target" and value and isinstance(value, str) and _value_at(case, place):
        fields |= retargeted(case.instructions[int(place.partition(".")[2])], value)
    if name in ("subcategory", "target") and _value_at(case, f"{place}.region_source"):
        # The mask was drawn for the old one.
        fields |= {"region": None, "region_source": MASK_REMOVED}
    return {f"{place}.{field}".lstrip("."): new for field, new in fields.items()}


def _applied(row: Any, changes: dict[str, Any]) -> Any:
    try:
        return with_changes(row, changes)
    except ValidationError as error:
        raise InputError(_in_plain_words(error)) from error
    except (LookupError, TypeError) as error:
        raise InputError("Another tab or command has removed that part.") from error


def _in_plain_words(error: ValidationError) -> str:
    problem = error.errors()[0]
    name = next(str(step) for step in reversed(problem["loc"]) if isinstance(step, str)).replace("_", " ")
    if problem["type"] == "missing" or problem["input"] in (None, ""):
        return f"The {name} can't be empty."
    if problem["type"] == "literal_error":
        return f"The {name} is one of {problem.get('ctx', {})['expected']}."
    return f"'{problem['input']}' can't be the {name}."


def _is_a_count(value: Any) -> bool:
    return value in (None, "") or str(value).isdecimal()


def _check_subjects(clip: Clip) -> None:
    for subject in clip.caption.subjects if clip.caption else ():
        if subject.count is not None and subject.count < 1:
            raise InputError("A count is at least 1. Leave it empty for several that can't be counted.")


def _check_questions(case: Case, before: Case) -> None:
    """Checks only the questions that changed: a published checklist may have quirks of its own."""
    for group, old in zip(case.checklist, before.checklist, strict=True):
        if group == old:
            continue
        if not group.questions:
            raise InputError("A group needs at least one question. Add another before removing this one.")
        if len({question.id for question in group.questions}) < len(group.questions):
            raise InputError("Two questions of a group have the same id.")
        for question in group.questions:
            if question not in old.questions:
                _check_question(question)


def _check_question(question: Question) -> None:
    if not question.question:
        raise InputError("A question can't be empty. Remove it instead.")
    if checklist_metric(question.metric) is None:
        raise InputError(f"'{question.metric}' is no metric. {suggest(question.metric, CHECKLIST_METRICS)}")
    answers = ANSWERS.get(question.type)
    if answers and not standard_answer(question.type, question.expected_answer):
        raise InputError(f"A {question.type} question expects {' or '.join(answers)}.")
    if question.type == "AB-MCQ" and not all((question.options or {}).get(letter) for letter in "AB"):
        raise InputError("A choice needs both of its options.")


def _tidy(value: Any) -> Any:
    """Text on one line, and without the halves of characters that a browser lets through."""
    if isinstance(value, str):
        return one_line(valid_unicode(value))
    if isinstance(value, list):
        return [_tidy(member) for member in value]
    if isinstance(value, dict):
        return {key: _tidy(member) for key, member in value.items()}
    return value


def _value_at(row: Clip | Case, path: str) -> Any:
    def step(holder: Any, key: str) -> Any:
        return holder[int(key)] if isinstance(holder, list) else holder[key]

    try:
        return reduce(step, path.split("."), row.model_dump())
    except (LookupError, TypeError):
        return None
