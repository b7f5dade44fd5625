"""Carrying a correction of the source prompt into the target prompt, as a three-way merge of their words."""

import re
from difflib import SequenceMatcher
from itertools import pairwise

_Change = tuple[int, int, list[str]]
"""The words from one place to another of the old source prompt, and what stands in their place."""


def merged(old_source: str, new_source: str, target: str) -> str | None:
    """The target prompt with the same correction, or None where the edit and the correction meet."""
    words = _words(old_source)
    changes = sorted([*_changes(words, _words(new_source)), *_changes(words, _words(target))])
    if any(first[1] >= second[0] for first, second in pairwise(changes)):
        return None
    for start, end, new in reversed(changes):
        words[start:end] = new
    return "".join(words).strip()


def _words(text: str) -> list[str]:
    """Words and punctuation, each with the space before it."""
    return re.findall(r"\s*(?:[\w'’-]+|\S)", f" {text}")


def _changes(old: list[str], new: list[str]) -> list[_Change]:
    steps = SequenceMatcher(None, old, new, autojunk=False).get_opcodes()
    return [(start, end, new[first:last]) for step, start, end, first, last in steps if step != "equal"]
