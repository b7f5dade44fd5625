"""The user's words as the values that a kind's templates, and the target prompt, are filled with."""

import re
from dataclasses import dataclass, field

from ...core.records import Clip, Subject
from ...core.vocabulary.instructions.actions import under_way
from ...core.vocabulary.noun_phrases import NounPhrase
from ...core.vocabulary.things import with_article
from ..kinds.catalog import Kind, Value, traits_of
from ..kinds.clauses import attributes_end
from ..kinds.wording import Slots
from .phrases import Named
from .sentences import Reading

_THE_VIDEO = re.compile(r",? (?:to|in|into|of) the (?:video|clip|scene|frame|shot)\b", re.I)
_SIDE = re.compile(r"(?:to|towards?|on|at) the (?:far )?(left|right)(?: side)?(?: of the \w+)?", re.I)
_FAIR = re.compile(r"\b(?:sun|clear|fair|bright|calm)", re.I)
_DRAWN = re.compile(r"style|paint|draw|sketch|art\b|cartoon|anime|comic|watercolou?r", re.I)
_SOMEONE = Subject(name="person", kind="person")


@dataclass(frozen=True)
class NewState:
    """What an edit changes something to.

    `slots` replace those made from `value`, and `templates` the kind's own. `after` is for the instruction's
    field, and is None where the kind's questions would be wrong with it.
    """

    value: Value
    after: str | None = None
    slots: Slots = field(default_factory=dict)
    templates: dict[str, str] = field(default_factory=dict)
    is_plural: bool | None = None


def new_state(reading: Reading, kind: Kind, subject: Subject | None, clip: Clip) -> NewState | None:
    """None if the instruction doesn't say."""
    pool = kind.pool(subject, traits_of(clip))
    after = under_way(reading.verb) if reading.verb else reading.after
    if reading.kind is None:
        return _outside_the_catalog(after, kind) if after else None
    if kind.removes or kind.recounts:
        return NewState({}) if kind.removes or reading.count else None
    if kind.changes in ("look", "camera") and len(pool) == 1:
        return NewState(pool[0], pool[0].get("after"))
    if kind.changes == "timeline":
        return _transition(reading)
    if after is None:
        return None
    if kind.adds:
        return _addition(Named.read(_THE_VIDEO.sub("", after)))
    if kind.before == "position":
        return _place(after)
    if known := next((value for value in pool if value.get("after") == after.lower()), None):
        return NewState(known, known["after"])
    if kind.operation == "replace_object":
        return _replacement(Named.read(after))
    if kind.changes == "weather":
        return _weather(after)
    if kind.changes == "background":
        after = re.split(r",? (?:where|while|that|which) |[,:] ", after)[0]
    if kind.operation == "restyle_object" and _DRAWN.search(after):
        # Without its operation the phrase is used as it is, and nothing is said to be made of a style.
        return NewState({"after": after}, templates={"operation": "", "phrase": "{things} drawn as {after}"})
    return NewState({"after": after, "verb": reading.verb or after}, after)


def _outside_the_catalog(after: str, kind: Kind) -> NewState:
    if kind.changes == "look":
        look = re.sub(r"[ -](?:style|look|aesthetic|filter)$", "", after, flags=re.I)
        return NewState({"after": look}, look)
    move = re.sub(r" the camera| to the", "", after.lower())
    if kind.category == "camera_motion_editing":
        return NewState(
            {"after": under_way(move)}, under_way(move), templates={"phrase": "the camera {after}"}
        )
    return NewState({"after": move}, move)


def _addition(new: Named) -> NewState:
    where = re.sub(r"^(of \w+ )?(?:on)?to (?!the (?:left|right))", r"\1on ", new.rest.strip(" ,"))
    phrase = f"{new.phrase} {where}".strip()
    value = {"after": new.words, "where": where}
    templates = {"phrase": "{addition}"}
    is_several = new.is_plural or new.head.endswith("glasses")
    if is_several and not new.determiner.endswith(" of"):
        templates["ending"] = "There are also {phrase}."
    return NewState(value, new.words, {"addition": phrase}, templates)


def _replacement(new: Named) -> NewState:
    """The new thing with what it wears or holds. What it does is the old thing's, which the prompt has."""
    if group := re.fullmatch(r"an? (.+ of)", new.determiner):  # "A stack of books" is one thing.
        after = f"{group[1]} {new.words}"
        return NewState({"after": after}, after, is_plural=False)
    if new.is_plural or not new.rest:
        return NewState({"after": new.singular}, new.singular, is_plural=new.is_plural)
    text = new.phrase + new.rest
    first = NounPhrase(text, 0, len(new.phrase) - len(new.words), len(new.phrase))
    if new.rest.startswith(" of "):
        after = f"{new.words} of {Named.read(new.rest.removeprefix(' of')).phrase}"
    else:
        after = text[first.words_start : attributes_end(first, _SOMEONE)]
    return NewState({"after": after}, after, is_plural=False)


def _place(words: str) -> NewState:
    if side := _SIDE.fullmatch(words):
        return NewState({"after": side[1].lower()}, side[1].lower())
    place = re.sub(r"^(?:(?:in)?to|towards?) ", "at ", re.sub(r"^onto ", "on ", words))
    return NewState({"after": place}, templates={"phrase": "{the} {after}", "span": "{after}"})


def _weather(words: str) -> NewState:
    weather = re.sub(r"^an? (.+) day$", r"\1", words)
    if weather.endswith(("y", "clear", "overcast")):
        weather += " weather"
    # The kind's questions take the old weather to be fair.
    return NewState({"after": weather}, None if _FAIR.search(weather) else weather)


def _transition(reading: Reading) -> NewState:
    phrase = "{a_transition} to {after}" if reading.after else "{a_transition}"
    name = f"{reading.effect.lower()} transition" if reading.effect else "transition"
    slots = {"transition": name, "a_transition": with_article(name)}
    value = {"after": reading.after} if reading.after else {}
    return NewState(value, reading.after, slots, {"phrase": phrase, "span": "{transition}"})
