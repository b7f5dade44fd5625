"""Bringing a corrected case's stale texts up to date. What a person wrote stays word for word."""

from dataclasses import dataclass, field

from ...core.records import Case, Clip, Instruction
from ...core.vocabulary.things import find_noun
from ...core.workfolder import WorkFolder
from ...core.workfolder.basis import SUBJECT, Stale, changed_fields_of
from ..checklists.template_questions import value_of
from ..kinds.catalog import Catalog, kind_of
from ..kinds.wording import sentence, slots_for
from ..writing.validator import edited_subject, instruction_faults
from .filling import as_given, is_supplied
from .merging import merged
from .sentences import read_instruction
from .writer import SuppliedWriter

_TARGET_TEXTS = ("target_prompt", "target_phrase", "target_span")
_DISAGREEING = (
    "The instruction's words don't match its fields or the caption. Correct them, or say that it still "
    "fits, or press G for another case of this subcategory."
)


class CannotRefresh(Exception):
    """The instruction's words and its fields disagree, and only a person can say which is right."""


@dataclass(frozen=True)
class History:
    """`own_words` are the instructions that a person has reworded, and `own_parts` the other texts.

    `old_source` is the source prompt that the target prompt was written from, if nothing else has changed.
    """

    own_words: set[int]
    own_parts: set[str]
    old_source: str | None


@dataclass
class Refreshed:
    """The case, the parts that were `written`, and a sentence for each that couldn't be."""

    case: Case
    written: list[str] = field(default_factory=list)
    left: list[str] = field(default_factory=list)


class Refresher:
    def __init__(self, writer: SuppliedWriter, catalog: Catalog) -> None:
        self._writer = writer
        self._catalog = catalog

    def refresh(self, work: WorkFolder, case: Case, clip: Clip, stale: Stale, history: History) -> Refreshed:
        """Everything stale but the questions."""
        result = Refreshed(case.model_copy(deep=True))
        if not stale.keys() - {"checklist"}:
            return result
        new = result.case
        if stale.keys() <= {"target_prompt", "checklist"} and (text := _following_source(case, history)):
            new.target_prompt = text
            result.written.append("target_prompt")
            return result
        for index, instruction in enumerate(case.instructions):
            if _has_stale_words(instruction, index, stale) and not is_supplied(case):
                can_reword = index not in history.own_words and _is_by_templates(case)
                new.instructions[index] = self._reworded(instruction, clip, stale, index, can_reword)
            else:
                self._check_agreement(instruction, changed_fields_of(stale, index))
        if new.instructions != case.instructions:
            self._check_validity(new, clip)
        given = as_given(new, stale)
        if "source_prompt" in stale:
            given.source_prompt = None
        filled = self._writer.fill(work, given, clip)
        if "instructions" in stale:
            pairs = zip(new.instructions, filled.instructions, strict=True)
            new.instructions = [self._with_fields(old, found) for old, found in pairs]
            new.doubts = filled.doubts
            result.written.append("instructions")
        elif "instructions" in stale.get("target_prompt", []):  # A new target has another old state.
            for instruction, found in zip(new.instructions, filled.instructions, strict=True):
                instruction.before = found.before or instruction.before
        if "source_prompt" in stale:
            self._take_source_prompt(result, filled, clip)
        has_new_inputs = new.source_prompt != case.source_prompt or new.instructions != case.instructions
        if "target_prompt" in stale or has_new_inputs:
            _take_target_texts(result, filled, is_own="target_prompt" in history.own_parts)
        return result

    def _reworded(
        self, instruction: Instruction, clip: Clip, stale: Stale, index: int, allowed: bool
    ) -> Instruction:
        """The template's sentence for the corrected fields."""
        kind = kind_of(instruction, self._catalog)
        subject = kind and edited_subject(kind, instruction.target, clip)
        changed = changed_fields_of(stale, index)
        new = instruction.model_copy()
        if "subcategory" in changed:
            new.before = None
            new.after = new.after if "after" in changed else None
        if kind and kind.before and subject:
            new.before = getattr(subject, kind.before)
        value = value_of(new, kind, clip) if kind and allowed else None
        has_lost_its_target = kind and kind.target and instruction.target and not subject
        if kind is None or value is None or has_lost_its_target:
            raise CannotRefresh(_DISAGREEING)
        new.text = sentence(kind.edits[0], slots_for(clip, subject, value, new.count))
        return new

    def _check_agreement(self, instruction: Instruction, corrected: set[str]) -> None:
        """Where the words can be read, they must say what the corrected fields do."""
        reading = read_instruction(instruction.text, self._catalog)
        kind = kind_of(instruction, self._catalog)

        def is_named(words: str | None) -> bool:
            return (
                not words
                or bool(find_noun(words, instruction.text))
                or words.casefold() in instruction.text.casefold()
            )

        is_other_kind = (
            reading.kind and reading.kind is not kind and reading.category != "subject_motion_editing"
        )
        disagrees = {
            "subcategory": is_other_kind,
            "target": reading.target and not is_named(instruction.target),
            "after": reading.after and not is_named(instruction.after),
            "count": reading.count and reading.count != instruction.count,
        }
        if any(disagrees[name] for name in corrected - {"text"}):
            raise CannotRefresh(_DISAGREEING)

    def _check_validity(self, new: Case, clip: Clip) -> None:
        """A corrected caption may have left nothing to edit, as when the dog is green already."""
        if faults := instruction_faults(new, clip, self._catalog):
            raise CannotRefresh(f"{faults[0]} Correct the case, or press G for another.")

    def _with_fields(self, old: Instruction, found: Instruction) -> Instruction:
        old_kind, kind = kind_of(old, self._catalog), kind_of(found, self._catalog)
        if old_kind and not kind:
            raise CannotRefresh(
                "It wasn't understood which kind of edit the instruction asks for now. "
                "Choose its subcategory, or say that its fields still fit."
            )
        is_same_region = (old_kind, old.target) == (kind, found.target)
        mask = old.model_dump(include={"region", "region_source"}) if is_same_region else {}
        return found.model_copy(update=(old.model_extra or {}) | mask)

    def _take_source_prompt(self, result: Refreshed, filled: Case, clip: Clip) -> None:
        if clip.caption and filled.source_prompt != clip.caption.summary:
            result.case.source_prompt = filled.source_prompt
            result.written.append("source_prompt")
        else:
            result.left.append("Only a capable model can translate the caption. Correct the source prompt.")


def _following_source(case: Case, history: History) -> str | None:
    """The target prompt with the source prompt's correction, which keeps more of it than a new one would."""
    if not (history.old_source and case.source_prompt and case.target_prompt):
        return None
    text = merged(history.old_source, case.source_prompt, case.target_prompt)
    phrase = (case.target_phrase or "").casefold()
    keeps_the_phrase = text and (phrase in text.casefold()) == (phrase in case.target_prompt.casefold())
    return text if keeps_the_phrase else None


def _take_target_texts(result: Refreshed, filled: Case, is_own: bool) -> None:
    """An old target prompt stays, as stale, if it is a person's or there is no new one."""
    if is_own:
        result.left.append("You wrote the target prompt, so it stays. Correct it, or say that it still fits.")
        return
    if filled.target_prompt or not result.case.target_prompt:
        for name in _TARGET_TEXTS:
            setattr(result.case, name, getattr(filled, name))
        result.written.append("target_prompt")
        return
    if filled.target_phrase:  # The questions may quote it.
        result.case.target_phrase, result.case.target_span = filled.target_phrase, filled.target_span
    result.left.append("No target prompt could be made from the source prompt. Correct it yourself.")


def _has_stale_words(instruction: Instruction, index: int, stale: Stale) -> bool:
    """Whether a field, or the caption's entry for its target, was corrected while its words stayed."""
    changed = changed_fields_of(stale, index)
    is_described_anew = f"{SUBJECT}{instruction.target}" in stale.get("instructions", [])
    return "text" not in changed and bool(changed or is_described_anew)


def _is_by_templates(case: Case) -> bool:
    return case.written_by.get("instructions", "").startswith("templates")
