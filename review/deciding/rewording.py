"""Carrying a corrected field into the texts that name it: from "blue flames" to "green smoke", say."""

import re
from typing import Any

from ...core.records import Case, Instruction
from ...core.vocabulary.scripts import is_unspaced
from ...core.vocabulary.things import plural, with_article
from ...prompting.kinds.wording import capitalized


def mention(words: str) -> re.Pattern[str]:
    """Finds the words, with an indefinite article before them (group 1) or in the plural (group 2)."""
    if is_unspaced(words):  # Nothing marks a word's ends, and there is no article or plural to find.
        return re.compile(re.escape(words), re.I)
    return re.compile(rf"(?<![\w-])(?:(an? )?{re.escape(words)}|({re.escape(plural(words))}))(?![\w-])", re.I)


def replaced(text: str, old: str, new: str) -> str:
    def replacement(found: re.Match[str]) -> str:
        if found.lastindex == 1:
            words = with_article(new)
        elif found.lastindex == 2:
            words = plural(new)
        else:
            words = new
        opens_sentence = found.start() == 0 and found[0][0].isupper() and old != found[0]
        return capitalized(words) if opens_sentence else words

    return mention(old).sub(replacement, text)


def retargeted(instruction: Instruction, new: str) -> dict[str, str]:
    """The instruction's words for another target, where only the bare noun has to change.

    "The red bicycle" says more of the old target, and is left to the writer.
    """
    old = instruction.target
    if not old or mention(new).search(instruction.text):
        return {}
    is_bare = re.search(rf"\b(the|an?) {re.escape(old)}(?![\w-])", instruction.text, re.I)
    return {"text": replaced(instruction.text, old, new)} if is_bare else {}


def carried_through(case: Case, index: int, new: str) -> dict[str, Any]:
    """A new "Becomes": the changes to the instruction, its questions, and its part of the target prompt."""
    instruction = case.instructions[index]
    before = instruction.after
    if not before:
        return {}
    old = mention(before)

    def reworded(text: str) -> str:
        return replaced(text, before, new)

    changes: dict[str, Any] = {f"instructions.{index}.text": reworded(instruction.text)}
    if instruction.target == before:  # What is added is the target too.
        changes[f"instructions.{index}.target"] = new
    for name in ("target_phrase", "target_span"):
        if text := getattr(case, name):
            changes[name] = reworded(text)
    if prompt := case.target_prompt:
        # Where the source has the words too, only the target phrase is about the edit.
        if not old.search(case.source_prompt or ""):
            changes["target_prompt"] = reworded(prompt)
        elif case.target_phrase:
            changes["target_prompt"] = mention(case.target_phrase).sub(
                lambda match: reworded(match[0]), prompt
            )
    if index < len(case.checklist):
        checklist = [group.model_dump() for group in case.checklist]
        for question in checklist[index]["questions"]:
            question["question"] = reworded(question["question"])
            for letter, option in (question["options"] or {}).items():
                question["options"][letter] = reworded(option)
        changes["checklist"] = checklist
    return changes
