"""Matching a sentence against the wordings of `patterns.yaml`."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from ...io.documents import read_yaml
from ...io.text import one_line
from .actions import as_an_order, split_action

_LONGEST = 600  # Characters. Patterns with several open ends are slow on more.
_SENTENCE_END = re.compile(r"(?<!\b[A-Z][a-z])(?<!\b[A-Z])[.!?;]+(?: |$)")
_OPENING = re.compile(
    r"^(?:given the video[^,]*, )?"
    r"(?:(?:please|can you|could you|now|then|also|(?!apply|multiply|supply)[a-z]{3,}ly),? )*",
    re.I,
)
_CLOSING = re.compile(
    r",? (?:please|instead)$|,? (?:(?:and|but|while) (?:keep|leav|preserv|maintain)|keeping|ensuring).*", re.I
)
_NEXT_CLAUSE = re.compile(r",? (?:and then|and|then) |, ")


@dataclass(frozen=True)
class Wording:
    expression: re.Pattern[str]
    kind: str | None
    category: str | None
    by_words: bool
    after: str | None


def matches(sentence: str) -> Iterator[tuple[Wording, dict[str, str]]]:
    """Each wording that fits the whole sentence, the likeliest first, with the words of its parts."""
    if len(sentence) > _LONGEST:
        return
    for wording in _wordings():
        if not (found := wording.expression.fullmatch(sentence)):
            continue
        parts = {name: words for name, words in found.groupdict().items() if words}
        if "acting" in parts:
            if (action := split_action(parts["acting"])) is None:
                continue
            parts["target"], parts["verb"] = action
        if "told" in parts:
            parts["verb"] = as_an_order(parts["told"])
        if wording.after:
            parts["after"] = wording.after
        yield wording, parts


def clauses(text: str, is_known: Callable[[str], bool]) -> list[str]:
    """The parts that each ask for an edit. Further sentences mostly say what must stay, and are left out."""

    def is_an_edit(clause: str) -> bool:
        return is_known(_bare(clause))

    found = []
    for sentence in _SENTENCE_END.split(one_line(text).replace("’", "'")):
        if not is_an_edit(sentence):
            continue
        start = 0
        for link in _NEXT_CLAUSE.finditer(sentence):
            if is_an_edit(sentence[start : link.start()]) and is_an_edit(sentence[link.end() :]):
                found.append(_bare(sentence[start : link.start()]))
                start = link.end()
        found.append(_bare(sentence[start:]))
    return found or [_bare(text)]


def _bare(sentence: str) -> str:
    return _CLOSING.sub("", _OPENING.sub("", sentence.strip(' ."')))


@cache
def _wordings() -> list[Wording]:
    data = read_yaml(Path(__file__).with_name("patterns.yaml"))

    def spelled_out(expression: str) -> str:
        return re.sub(r"\{([a-z]+)\}", lambda term: spelled_out(data["terms"][term[1]]), expression)

    return [
        Wording(
            re.compile(spelled_out(entry["is"]), re.I),
            entry.get("kind"),
            entry.get("category"),
            entry.get("by_words", False),
            entry.get("after"),
        )
        for entry in data["patterns"]
    ]
