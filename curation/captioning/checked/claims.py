"""Reading what a small model says of a frame as separate claims, so that each can be checked."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, takewhile

from ....core.vocabulary.noun_phrases import COLOR, SIZE, NounPhrase, is_a_plain_verb, noun_phrases
from ....core.vocabulary.things import COLORS, singular, thing_named

UNDER_A_THING = "under a thing"
"""The link of the table in "a man holds a cup on a table", where it is the cup that is on it."""

_PREAMBLE = re.compile(r"^(?:in )?(?:the|this) (?:image|picture|photo)(?:,| \w+s\b)\s*", re.IGNORECASE)
_GUESS = re.compile(r",? (?:possibly|likely|probably|perhaps|suggesting|as if|that says)\b.*")
_NEXT_PART = re.compile(r"(?:,| with| and)(?= |$)")
_AT_A_PLACE = re.compile(
    r"\b(in front of|next to|in|inside|on|at|through|down|along|across|near|under|over)(?: the \w+ of)? $"
)
_ACTION = re.compile(r",? (?:(?:is|are) )?(?:seen )?(?!wearing)(\w+ing)\b")
_FURTHER_ACTION = re.compile(r", (?!wearing)(\w+ing)(?= (?:an?|the) )")
_ATTRIBUTE_LINKS = (" in ", " with ", " wearing ", ", wearing ", " and ")
_VAGUE = re.compile(
    rf"{COLOR}|{SIZE}|and|cartoon|animated|multiple|young|various|colou?rful|lush|distant|vast"
)
_WHOLE_VIEW = re.compile(r"\w+scape|panorama|scenery|game")  # No edit can move or replace these.
_A_COLOR = re.compile(rf"\b(?:{COLOR})\b")


@dataclass(frozen=True)
class Mention:
    """A thing as one reply names it. `link` is the verb or preposition that leads to it, if that matters."""

    noun: str
    modifiers: tuple[str, ...] = ()
    is_plural: bool = False
    determiner: str = "a"
    link: str = ""

    @property
    def color(self) -> str | None:
        """Its colour, if it is given exactly one."""
        colors = [word.replace("grey", "gray") for word in self.modifiers if _A_COLOR.fullmatch(word)]
        return colors[0] if len(colors) == 1 and colors[0] in COLORS else None

    @property
    def qualifier(self) -> str | None:
        """The words just before the noun, as in "dirt path", less a colour, a size or the medium."""
        words = takewhile(lambda word: not _VAGUE.fullmatch(word), reversed(self.modifiers[-2:]))
        return " ".join(reversed(list(words))) or None


@dataclass
class Claims:
    """All that was said of one frame.

    `actors` open a sentence, `objects` are what their `verbs` are done to, and `things` has every mention.
    `furnishings` are what a place is said to have, as in "a room with a fireplace".
    """

    actors: list[Mention] = field(default_factory=list)
    verbs: list[str] = field(default_factory=list)
    objects: list[Mention] = field(default_factory=list)
    places: list[Mention] = field(default_factory=list)
    furnishings: list[Mention] = field(default_factory=list)
    clothes: list[Mention] = field(default_factory=list)
    behind: list[Mention] = field(default_factory=list)
    things: list[Mention] = field(default_factory=list)

    def names(self, noun: str) -> bool:
        return any(noun == thing.noun or noun in thing.modifiers for thing in self.things)

    def read_sentence(self, reply: str) -> None:
        text = _statement(reply)
        phrases = list(_things_in(text))
        if not phrases:
            return
        if next(iter(noun_phrases(text))).is_a_body_part:  # "A hand points at a car" is not about the car.
            for phrase in phrases:
                self._note(phrase)
            return
        actor, *later = phrases
        self.things.append(_mention(actor))
        self.actors.append(_mention(actor))
        end = actor.end
        owns_the_verb = True
        while later and text[end : later[0].start] in _ATTRIBUTE_LINKS and not _ACTION.match(text, end):
            phrase = later.pop(0)
            self._note(phrase)
            end = phrase.end
            owns_the_verb = phrase.is_worn or phrase.is_a_body_part or text.startswith((" is ", " are "), end)
        if owns_the_verb and (action := _ACTION.match(text, end)):
            self._read_action(action, later)
        for action in _FURTHER_ACTION.finditer(text, end + 1):
            self._read_action(action, [phrase for phrase in later if phrase.start > action.end()])
        for phrase in later:
            self._note(phrase)
        self._read_furnishings(later)

    def read_action(self, reply: str) -> None:
        """For an answer such as "Riding a bicycle." or "He is talking."."""
        text = f" {_statement(reply).lower()}"
        if action := _ACTION.search(text):
            later = [phrase for phrase in noun_phrases(text) if phrase.start > action.end()]
            self._read_action(action, [phrase for phrase in later if phrase.is_a_thing])

    def read_clothes(self, reply: str) -> None:
        text = re.sub(r"^.*\bwearing ", "", _statement(reply).lower())
        self.clothes += [_mention(phrase) for phrase in _things_in(text)]

    def read_background(self, reply: str) -> None:
        """Asked what is behind, a model names anything. So it must be scenery, or be in a sentence too."""
        for phrase in list(_things_in(_statement(reply)))[:1]:
            mention = _mention(phrase)
            known = thing_named(mention.noun)
            is_in_a_sentence = any(thing.noun == mention.noun for thing in self.things)
            if not (is_in_a_sentence or (known and known.role == "scenery")):
                continue
            if not (mention.determiner or mention.is_plural):  # "Wall." and "Snow." both take "the".
                mention = replace(mention, determiner="the")
            self.behind.append(mention)
            self.things.append(mention)

    def _read_action(self, action: re.Match[str], later: Sequence[NounPhrase]) -> None:
        verb = action[1].lower()
        self.verbs.append(verb)
        between = action.string[action.end() : later[0].start] if later else None
        if between in (" ", " to ", " with ", " from "):
            self.objects.append(_mention(later[0], f"{verb}{between}".strip()))
            self.things.append(_mention(later[0]))

    def _read_furnishings(self, phrases: Sequence[NounPhrase]) -> None:
        is_listing = False
        for earlier, phrase in pairwise(phrases):
            link = phrase.text[earlier.end : phrase.start]
            follows_a_place = link == " with " and earlier.text[: earlier.start].endswith(" in ")
            is_listing = (follows_a_place and not earlier.is_worn) or (is_listing and link == " and ")
            if is_listing and not phrase.is_a_body_part:
                self.furnishings.append(_mention(phrase))

    def _note(self, phrase: NounPhrase) -> None:
        if phrase.is_a_body_part or phrase.determiner in ("its", "his", "her", "their"):
            return
        if phrase.is_worn:
            self.clothes.append(_mention(phrase))
            return
        before, after = phrase.text[: phrase.start], phrase.text[phrase.end :]
        self.things.append(_mention(phrase))
        is_looked_at = re.search(r"\blooking (?:\w+ )?\w+ $", before)
        if before.endswith("surrounded by ") or re.match(r" in the (?:background|distance)", after):
            self.behind.append(_mention(phrase))
        elif (link := _AT_A_PLACE.search(before)) and not is_looked_at:
            earlier = [other for other in _things_in(phrase.text) if other.end == link.start() - 1]
            is_under_a_thing = link[1] == "on" and any(other.start and not other.is_worn for other in earlier)
            self.places.append(_mention(phrase, UNDER_A_THING if is_under_a_thing else link[1]))


def _statement(reply: str) -> str:
    """The reply's first sentence, without its guesses, and without a last word that may be cut short."""
    text = _PREAMBLE.sub("", re.split(r"(?<=[.!?])\s", " ".join(reply.split()), maxsplit=1)[0])
    if not text.endswith((".", "!", "?")) and len(text.split()) > 8:
        text = _without_its_last_part(text.rstrip(","))
    return _GUESS.sub("", text).rstrip(".!? ") + "."


def _without_its_last_part(text: str) -> str:
    """No part ends inside a noun phrase, such as "a large, wooden shed" or "a black and white dog"."""
    inside = {position for phrase in noun_phrases(text) for position in range(phrase.start, phrase.end)}
    ends = [link.start() for link in _NEXT_PART.finditer(text) if link.start() not in inside]
    return text[: ends[-1]].rstrip(",") if ends else text


def _things_in(text: str) -> Iterator[NounPhrase]:
    things = (phrase for phrase in noun_phrases(text) if phrase.is_a_thing)
    return (phrase for phrase in things if not _WHOLE_VIEW.fullmatch(phrase.head))


def _mention(phrase: NounPhrase, link: str = "") -> Mention:
    words = re.split(r"['’]", phrase.words.lower())[0].replace(",", "").split()  # "a dog's face" is the dog.
    if len(words) > 1 and words[-1].endswith("s") and phrase.determiner.lower() in ("a", "an"):
        words.pop()  # "a skater performs": after "a", that is a verb.
    elif len(words) > 1 and is_a_plain_verb(words[-1]) and words[-1].endswith("s"):
        words.pop()
    length = 2 if thing_named(singular(" ".join(words[-2:]))) else 1
    written = " ".join(words[-length:])
    noun = singular(written)
    known = thing_named(noun)
    is_acronym = written.upper() in phrase.words.split() and len(written) < 4 and not known
    determiner = phrase.determiner.lower()
    if determiner.endswith(" of") and noun == written:  # "a piece of paper" is "paper", not "a paper".
        determiner = ""
    return Mention(
        noun=known.name if known else noun.upper() if is_acronym else noun,
        modifiers=tuple(words[:-length]),
        is_plural=noun != written,
        determiner=determiner if determiner in ("the", "") else "a",
        link=link,
    )
