"""Wording a checklist's questions from the subcategories' templates."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from random import Random
from typing import Any, NamedTuple

from ...core.io.documents import read_yaml
from ...core.records import Case, Clip, Instruction
from ..kinds.catalog import Catalog, Kind, Value, kind_of, traits_of
from ..kinds.wording import Slots, fill, sentence, slots_for
from ..planning.edits import Edit
from ..planning.kept import kept_things
from ..writing.validator import edited_subject
from .blueprint import QuestionPlan


class QuestionWording(NamedTuple):
    """The words of one question, with its options if it is a choice."""

    text: str
    option_a: str | None = None
    option_b: str | None = None


@cache
def general_questions() -> dict[str, Any]:
    return read_yaml(Path(__file__).with_name("questions.yaml"))


def can_word(case: Case, clip: Clip, catalog: Catalog) -> bool:
    """Whether the instructions have every field that their templates need."""
    for instruction in case.instructions:
        kind = kind_of(instruction, catalog)
        if kind is None or value_of(instruction, kind, clip) is None:
            return False
    return True


def word_questions(
    case: Case, clip: Clip, plans: Sequence[QuestionPlan], catalog: Catalog, random: Random
) -> list[QuestionWording]:
    edits = []
    slots_of_edits = []
    for instruction in case.instructions:
        kind = kind_of(instruction, catalog)
        assert kind
        subject = edited_subject(kind, instruction.target, clip)
        edits.append(Edit(kind, subject))
        slots_of_edits.append(
            slots_for(clip, subject, value_of(instruction, kind, clip) or {}, instruction.count)
        )
    background_goes = any(edit.kind.changes in ("background", "timeline") for edit in edits)
    unnamed = "the camera's viewpoint" if background_goes else "the background scenery"
    untouched = kept_things(clip, edits) or [unnamed]
    everywhere = any(not edit.kind.is_local for edit in edits)
    wordings: list[QuestionWording] = []
    for plan in plans:
        index = min(plan.group, len(edits) - 1)
        kind, slots = edits[index].kind, slots_of_edits[index]
        if plan.metric in ("semantic_accuracy", "edit_persistence"):
            wordings.append(_about_the_change(plan, kind, slots))
            continue
        is_about_the_rest = plan.metric in ("scope_accuracy", "content_preservation")
        # What is taken away leaves nothing to point at, and an effect is meant to look unreal.
        is_gone = kind.removes or kind.recounts == "down"
        unfocused = not kind.is_local or is_gone or kind.category == "effect_editing"
        is_global = everywhere if is_about_the_rest else unfocused
        templates = general_questions()["global" if is_global else "local"][plan.metric]
        options = [
            QuestionWording(sentence(template, {"focus": fill(kind.focus or "{the}", slots), "kept": kept}))
            for template in (templates[plan.answer] if plan.answer else templates)
            for kept in untouched
        ]
        wordings.append(random.choice([option for option in options if option not in wordings] or options))
    return wordings


def _about_the_change(plan: QuestionPlan, kind: Kind, slots: Slots) -> QuestionWording:
    if plan.type == "AB-MCQ" and kind.which:
        question, new, old = (sentence(template, slots) for template in kind.which)
        options = (new, old) if plan.answer == "A" else (old, new)
        return QuestionWording(question, *options)
    yes, no = (kind.new, kind.old) if plan.metric == "semantic_accuracy" else (kind.lasts, kind.lapses)
    return QuestionWording(sentence(yes if plan.answer == "Yes" else no, slots))


def value_of(instruction: Instruction, kind: Kind, clip: Clip) -> Value | None:
    """The entry of the kind's values that the instruction was made from, or what its own fields give."""
    subject = edited_subject(kind, instruction.target, clip)
    lacks_subject = kind.target and not kind.target.optional and not subject
    lacks_count = kind.recounts and not (instruction.count and subject and subject.count)
    if lacks_subject or lacks_count:
        return None
    pool = kind.pool(subject, traits_of(clip))
    fields = {"before": instruction.before, "after": instruction.after}
    given = {key: text for key, text in fields.items() if text}
    if kind.before and not instruction.before:
        return None
    if matching := [value for value in pool if len(pool) == 1 or value.get("after") == instruction.after]:
        return given | matching[0]
    needed = {key for value in pool for key in value} if pool else {"after"}
    return given if needed <= set(given) else None
