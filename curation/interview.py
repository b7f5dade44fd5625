"""A caption from a small model. It is asked only short questions, and a detector checks what it says."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import median_low

import numpy as np

from ..core.instructions import Instructions
from ..core.models.chat import Chat
from ..core.models.detector import Detection, Detector
from ..core.models.requests import Image, Reply, Request
from ..core.records import Subject
from ..core.things import COLORS, THINGS, Thing, find_noun, plural, thing_named, with_article

_MAX_SUBJECTS = 6
_MAX_COUNT = 6
_MIN_AREA = 0.004
_MIN_TRAVEL = 0.15
_SURE_ALONE, _SURE_WITH_DETECTOR = 0.75, 0.35
_NOT_ACTIONS = {
    "wearing",
    "building",
    "clothing",
    "ceiling",
    "railing",
    "during",
    "featuring",
    "including",
    "showing",
}
_ACTION = re.compile(r"(?:'s)?(?: (?:in|with) (?:\w+ ){0,4}?\w+)?,? (?:is |are )?(\w+ing)\b")
_COLOR = re.compile(rf"\b(?<!and )({'|'.join(COLORS)}|grey)(?: (?!and\b)[\w-]+)? $")


@dataclass
class _Sighting:
    """The evidence for one kind of thing."""

    thing: Thing
    boxes: list[list[Detection]]
    mention: re.Match[str] | None

    @property
    def counts(self) -> list[int]:
        return [len(in_frame) for in_frame in self.boxes]

    @property
    def area(self) -> float:
        return float(np.mean([sum(found.area for found in in_frame) for in_frame in self.boxes]))

    @property
    def detected(self) -> bool:
        return median_low(self.counts) > 0

    @property
    def mentioned_as_several(self) -> bool:
        said = self.mention[0].lower() if self.mention else ""
        return bool(said) and thing_named(said) is None


class Interviewer:
    def __init__(self, chat: Chat, detector: Detector, instructions: Instructions) -> None:
        self._chat, self._detector, self._instructions = chat, detector, instructions

    def describe(self, frames: Sequence[np.ndarray], colorful: bool) -> tuple[str, list[Subject]]:
        """A sentence, and the subjects with the most prominent first."""
        detections = [_distinct(self._detector.detect(frame, min_score=0.85)) for frame in frames]
        # The middle frame, unless the action is elsewhere.
        richness = [min(sum(found.area for found in each), 0.02) for each in detections]
        shown = max(range(len(frames)), key=lambda at: (richness[at], -abs(at - len(frames) // 2)))
        image = Image(frames[shown])
        sentence, main = self._chat.ask_all(
            [self._request(image, "sentence"), self._request(image, "main_subject")]
        )
        summary = _first_sentence(sentence.text)
        sightings = _sightings(detections, summary, main.text)[: _MAX_SUBJECTS + 2]

        asked = [
            self._request(image, "present", ("Yes", "No"), thing=with_article(it.thing.name))
            for it in sightings
        ]
        real = [
            it for it, reply in zip(sightings, self._chat.ask_all(asked), strict=True) if _is_real(it, reply)
        ]
        subjects = [_subject(sighting, summary) for sighting in real[:_MAX_SUBJECTS]]
        self._add_colors(image, subjects if colorful else [], summary)
        return summary, subjects

    def _add_colors(self, image: Image, subjects: list[Subject], summary: str) -> None:
        """A colour stands only if the model picks it clearly, and its sentence doesn't say another."""
        colored = [
            it for it in subjects if it.kind != "person" and it.role != "scenery" and it.count is not None
        ]
        names = [it.name if it.count == 1 else plural(it.name) for it in colored]
        choices = tuple(color.title() for color in COLORS)
        replies = self._chat.ask_all([self._request(image, "color", choices, thing=name) for name in names])
        for subject, reply in zip(colored, replies, strict=True):
            mention = find_noun(subject.name, summary)
            said = mention and _COLOR.search(summary[: mention.start()])
            picked = reply.text.lower()
            if (said[1].replace("grey", "gray") == picked) if said else reply.probability(reply.text) > 0.7:
                subject.color = picked

    def _request(
        self, image: Image, topic: str, choices: tuple[str, ...] | None = None, **values: str
    ) -> Request:
        question = self._instructions.render("caption_questions.txt", topic=topic, **values)
        return Request((image, question), choices=choices, max_tokens=160)


def _distinct(detections: list[Detection]) -> list[Detection]:
    """Without specks, and without a second box on one object."""
    distinct: list[Detection] = []
    for found in detections:
        if found.area >= _MIN_AREA and not any(_same_object(found, other) for other in distinct):
            distinct.append(found)
    return distinct


def _same_object(first: Detection, second: Detection) -> bool:
    (left, top), (right, bottom) = (
        np.maximum(first.box, second.box)[:2],
        np.minimum(first.box, second.box)[2:],
    )
    return max(0, right - left) * max(0, bottom - top) > 0.7 * max(first.area, second.area)


def _sightings(detections: list[list[Detection]], summary: str, main_subject: str) -> list[_Sighting]:
    boxes: dict[str, list[list[Detection]]] = defaultdict(lambda: [[] for _ in detections])
    for position, in_frame in enumerate(detections):
        for found in in_frame:
            if thing := thing_named(found.label):
                boxes[thing.name][position].append(found)

    def sighting(thing: Thing, label: str, mention: re.Match[str] | None) -> _Sighting:
        return _Sighting(thing, boxes.get(label, [[] for _ in detections]), mention)

    mentioned = [sighting(thing, thing.detector_label, match) for thing, match in _mentions(summary)]
    people = [it for it in mentioned if it.thing.kind == "person"]
    if len(people) > 1 or (people and max(people[0].counts) > 1 and not people[0].mentioned_as_several):
        # Among several people "the man" may be any of them, so they are one subject.
        mentioned = [it for it in mentioned if it not in people]
        mentioned.insert(0, sighting(THINGS["person"], "person", people[0].mention))
    explained = {it.thing.detector_label for it in mentioned}
    # The detector calls any animal that it doesn't know by the nearest one that it does.
    has_animal = any(it.thing.kind == "animal" for it in mentioned)
    others = [sighting(THINGS[label], label, None) for label in boxes if label not in explained]
    others = [it for it in others if it.detected and not (has_animal and _could_be_the_animal(it, mentioned))]

    def prominence(it: _Sighting) -> tuple[bool, bool, bool, float]:
        named = find_noun(it.thing.name, main_subject) is not None
        return it.thing.role == "figure", named, it.mention is not None, it.area

    return sorted([*mentioned, *others], key=prominence, reverse=True)


def _could_be_the_animal(other: _Sighting, mentioned: list[_Sighting]) -> bool:
    unplaced = any(it.thing.kind == "animal" and not it.detected for it in mentioned)
    return (
        other.thing.kind == "animal"
        or other.thing.name == "teddy bear"
        or (unplaced and other.thing.kind == "person")
    )


def _mentions(text: str) -> list[tuple[Thing, re.Match[str]]]:
    """The things in a sentence, in order, without those inside a longer name such as "teddy bear"."""
    found = [(thing, match) for thing in THINGS.values() if (match := find_noun(thing.name, text))]

    def is_part(match: re.Match[str]) -> bool:
        compound = re.match(
            r" (park|lot|stop|station|lane|trunk|branch|stump|track|bud|print)", text[match.end() :]
        )
        inside = any(
            o is not match and o.start() <= match.start() and match.end() <= o.end() for _, o in found
        )
        modifies_next = any(other.start() == match.end() + 1 for _, other in found)
        return (
            bool(compound and compound[1] != "bud" and not compound.string.startswith(" parked"))
            or inside
            or modifies_next
        )

    return sorted(
        ((thing, match) for thing, match in found if not is_part(match)), key=lambda pair: pair[1].start()
    )


def _is_real(sighting: _Sighting, reply: Reply) -> bool:
    if sighting.mention and sighting.detected:
        return True
    if sighting.detected:
        return reply.probability("Yes") >= (_SURE_WITH_DETECTOR if sighting.area > 0.03 else _SURE_ALONE)
    return reply.probability("Yes") >= _SURE_ALONE


def _subject(sighting: _Sighting, summary: str) -> Subject:
    thing, counts, mention = sighting.thing, sighting.counts, sighting.mention
    count: int | None = None
    if sighting.detected:
        seen = [each for each in counts if each]
        steady = max(seen) == min(seen) <= _MAX_COUNT
        count = seen[0] if steady and not (seen[0] == 1 and sighting.mentioned_as_several) else None
    elif not sighting.mentioned_as_several:
        count = 1
    action = mention and thing.role == "figure" and _ACTION.match(summary[mention.end() :])
    verb = action[1] if action and action[1] not in _NOT_ACTIONS else None
    subject = Subject(name=thing.name, kind=thing.kind, role=thing.role, count=count, action=verb)
    subject.area = round(sighting.area, 3) if sighting.detected else None
    if sighting.detected and count == 1:
        centers = np.array(
            [np.reshape(found.box, (2, 2)).mean(axis=0) for each in sighting.boxes for found in each]
        )
        thirds = {min(2, int(3 * across)) for across in centers[:, 0]}
        subject.position = ("left", "middle", "right")[thirds.pop()] if len(thirds) == 1 else None
        subject.travels = bool(np.ptp(centers, axis=0).max() > _MIN_TRAVEL)
    return subject


def _first_sentence(text: str) -> str:
    sentence = re.split(r"(?<=[.!?])\s", " ".join(text.split()), maxsplit=1)[0]
    sentence = re.sub(
        r"^(?:in )?(?:the|this) (?:image|picture|photo)(?:,| \w+s\b)\s*", "", sentence, flags=re.IGNORECASE
    )
    return sentence[:1].upper() + sentence[1:].rstrip(".!? ") + "."
