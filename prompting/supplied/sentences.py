"""What an English instruction asks for, read from its wording alone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache

from ...core.vocabulary.instructions.wordings import clauses, matches
from ...core.vocabulary.things import number_word
from ..kinds.catalog import Catalog, Kind, load_catalog


@dataclass(frozen=True)
class Reading:
    """An instruction's parts, in the user's words. A `category` without a `kind` is not in the catalog."""

    kind: Kind | None = None
    category: str | None = None
    target: str | None = None
    after: str | None = None
    verb: str | None = None
    effect: str | None = None
    count: int | None = None
    asks_for_more: bool = False


def read_instruction(text: str, catalog: Catalog, known: Kind | None = None) -> Reading:
    """The first edit that the text asks for. Where its kind is `known`, only its parts are looked for."""
    first, *others = clauses(text, lambda clause: any(_readings(clause, catalog)))
    readings = list(_readings(first, catalog))
    known = known or _own_kind(first, catalog)
    if known:
        alike = [reading for reading in readings if reading.kind is known] or readings
        reading = replace(alike[0] if alike else Reading(), kind=known, category=known.category)
    else:
        reading = readings[0] if readings else Reading()
    return replace(reading, asks_for_more=bool(others))


def _readings(sentence: str, catalog: Catalog) -> Iterator[Reading]:
    for pattern, parts in matches(sentence):
        if pattern.kind and pattern.kind not in catalog:
            continue
        kind = catalog[pattern.kind] if pattern.kind else None
        if pattern.by_words:
            kind = _named_in(parts["after"], pattern.category, catalog)
        yield Reading(
            kind,
            kind.category if kind else pattern.category,
            target=parts.get("target"),
            after=parts.get("after"),
            verb=parts.get("verb"),
            effect=parts.get("effect"),
            count=_number(parts.get("count")),
        )


def _named_in(words: str, category: str | None, catalog: Catalog) -> Kind | None:
    """The one look that the words name."""
    looks = [kind for kind in catalog.values() if kind.category == category and kind.changes == "look"]
    named = [kind for kind in looks if kind.words.search(words)]
    return named[0] if len(named) == 1 else None


def _own_kind(sentence: str, catalog: Catalog) -> Kind | None:
    """A kind that the user added has no pattern, and is known by its `words`."""
    own = [kind for kind in catalog.values() if kind.name not in _shipped() and kind.words.search(sentence)]
    return own[0] if len(own) == 1 else None


def _number(word: str | None) -> int | None:
    if word is None or word.isdecimal():
        return int(word) if word else None
    return next(count for count in range(11) if number_word(count) == word.lower())


@cache
def _shipped() -> frozenset[str]:
    return frozenset(load_catalog())
