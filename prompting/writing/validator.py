"""The checks that every draft must pass, whoever wrote it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

from ...core.records import Case, Clip, Instruction, Subject
from ...core.vocabulary.things import find_noun, number_word
from ..kinds.catalog import Catalog, Kind, kind_of, subjects_of
from ..kinds.clauses import things_apart_from
from ..planning.edits import Edit, conflict
from . import any_language
from .confidence import CAPTION_DOUBT

_FILLERS = frozenset(("a", "an", "the", "of", "to", "in", "on", "please", "video", "scene", "clip", "frame"))
_PLACE = re.compile(r"\b(left|right|foreground)\b")
_MAX_WORDS = 30
COPY_COMPLAINT = "Another case already says nearly the same. Choose a different change."
DOUBT_COMPLAINT = "A reader who saw the clip has the doubts below. Write a case that raises none of them."
UNCHECKED_DOUBT = "The critic gave no usable answer, so it wasn't checked against the frames."


@dataclass(frozen=True)
class Draft:
    """A case before it is accepted, with fields as in `Case`.

    `source_prompt` is set only where it isn't the caption's summary, but a translation of it.
    """

    instructions: list[Instruction]
    target_prompt: str
    target_phrase: str
    target_span: str
    confidence: float | None = None
    doubts: tuple[str, ...] = ()
    language: str | None = None
    source_prompt: str | None = None

    @property
    def is_doubtful(self) -> bool:
        """Whether another draft may be surer. It would have the same caption, and the same failing critic."""
        return any(doubt not in (UNCHECKED_DOUBT, CAPTION_DOUBT) for doubt in self.doubts)


class Validator:
    """Checks drafts. It knows the cases so far, so that it can turn down copies of them."""

    def __init__(self, catalog: Catalog, cases: Iterable[Case] = ()) -> None:
        self._catalog = catalog
        self._wordings: set[tuple[str | None, frozenset[str]]] = set()
        for case in cases:
            self.remember(case.instructions, case.clip_id)

    def remember(self, instructions: Sequence[Instruction], clip_id: str) -> None:
        words = _content_words(instructions)
        self._wordings |= {(None, words), (clip_id, words)}

    def is_copy(self, instructions: Sequence[Instruction], clip_id: str) -> bool:
        """Whether another case has these words: of any clip where the kind has variety, else of this one."""
        kinds = [kind_of(instruction, self._catalog) for instruction in instructions]
        varied = any(kind.varied for kind in kinds if kind)
        return (None if varied else clip_id, _content_words(instructions)) in self._wordings

    def complaints(self, draft: Draft, clip: Clip) -> list[str]:
        """What is wrong with the draft, in sentences that a model, or a person, can act on."""
        found = []
        edits = []
        for number, instruction in enumerate(draft.instructions, 1):
            if kind := kind_of(instruction, self._catalog):
                edits.append(Edit(kind, edited_subject(kind, instruction.target, clip)))
                faults = _faults(instruction, edits[-1], draft, clip)
                found += [f"Instruction {number} {fault}." for fault in faults]
        for first, second in combinations(edits, 2):
            if why := conflict(first, second):
                found.append(f"The instructions conflict: {why}.")
        if not found:
            found += _repeats(draft.instructions)
        found += _description_faults(draft, edits, clip)
        if self.is_copy(draft.instructions, clip.id):
            found.append(COPY_COMPLAINT)
        return found


def edited_subject(kind: Kind, target: str | None, clip: Clip) -> Subject | None:
    """The subject that an edit is about. What an edit adds is not in the clip yet, whatever its name."""
    if kind.adds:
        return None
    return subject_named(target, clip) or any_language.subject_ending(target or "", subjects_of(clip))


def subject_named(target: str | None, clip: Clip) -> Subject | None:
    """The subject that a phrase such as "the red cars" is about."""
    phrase = target or ""
    for subject in subjects_of(clip):
        if subject.which and phrase.rstrip().endswith(subject.label):
            return subject
    matches = [(subject, find_noun(subject.name, phrase)) for subject in subjects_of(clip)]
    exact = [subject for subject, match in matches if match and match.end() == len(phrase.rstrip())]
    return max(exact, key=lambda subject: len(subject.name), default=None)


def _faults(instruction: Instruction, edit: Edit, draft: Draft, clip: Clip) -> Iterator[str]:
    kind, subject = edit.kind, edit.subject
    text, target = instruction.text, instruction.target
    if draft.language:
        yield from any_language.length_faults(text, _MAX_WORDS)
    else:
        yield from _english_faults(instruction, kind)
    if kind.adds and (not target or _is_in_view(target, clip)):
        yield "must name, as its target, a new thing that isn't in the clip yet"
    elif kind.target and not kind.target.optional and not target:
        yield "names no target"
    elif kind.target and target and not (subject or _is_in_view(target, clip)):
        yield f"is about '{target}', which the clip's caption doesn't have"
    elif kind.target and subject and not kind.target.admits(subject):
        yield f"is about the {subject.name}, which doesn't suit '{kind.name}'"
    if target and (kind.target or kind.adds):
        name = subject.name if subject else target
        if _is_all_english(draft, clip):
            is_named = bool(find_noun(name, text))
        else:
            is_named = any_language.names(text, name, _naming_text(draft, clip), is_new=kind.adds)
        if not is_named:
            yield f"must name its target, '{target}'"
    current = [instruction.before]
    if subject:
        current += [subject.action, subject.name]
    if subject and kind.before:
        current.append(getattr(subject, kind.before))
    if instruction.after and instruction.after.casefold() in {state.casefold() for state in current if state}:
        yield f"changes nothing: '{instruction.after}' is how it is now"
    elif kind.operation == "replace_object" and subject_named(instruction.after, clip):
        yield f"brings in '{instruction.after}', which the clip has already"
    if kind.recounts:
        yield from _count_faults(instruction, kind, subject, draft.language)


def _english_faults(instruction: Instruction, kind: Kind) -> Iterator[str]:
    text = instruction.text
    if not 2 <= len(text.split()) <= _MAX_WORDS or "\n" in text:
        yield f"must be one sentence of 2 to {_MAX_WORDS} words"
    names_the_weather = kind.changes == "weather" and instruction.after and instruction.after in text
    if not kind.words.search(text) and not names_the_weather:
        yield f"doesn't read as '{kind.name}': {kind.definition.rstrip('.')}"


def _repeats(instructions: Sequence[Instruction]) -> Iterator[str]:
    """Complaints about instructions whose results a judge couldn't tell apart."""
    additions = [instruction.text for instruction in instructions if instruction.operation == "add_object"]
    places = [place for text in additions for place in _PLACE.findall(text)]
    places = places or [row.frame_part for row in instructions if row.operation == "add_object"]
    said = {
        "have the same target": [instruction.target for instruction in instructions],
        "change something to the same thing": [instruction.after for instruction in instructions],
        "add something in the same place": places,
    }
    for fault, words in said.items():
        named = [word.casefold() for word in words if word]
        if len(named) > len(set(named)):
            yield f"Two instructions {fault}."


def _count_faults(
    instruction: Instruction, kind: Kind, subject: Subject | None, language: str | None
) -> Iterator[str]:
    count = instruction.count or 0
    # Only English number words are known here.
    is_said = language or re.search(rf"\b({count}|{number_word(count)})\b", instruction.text)
    if count < 1 or not is_said:
        yield "must give the new number, at least 1, in its text and as its count"
    elif subject is None or subject.count is None:
        yield "must be about a subject that the caption counts"
    elif count == subject.count or (count > subject.count) != (kind.recounts == "up"):
        yield f"must go {kind.recounts} from {subject.count}, and asks for {count}"


def _description_faults(draft: Draft, edits: Sequence[Edit], clip: Clip) -> Iterator[str]:
    prompt, phrase, span = (
        text.casefold().strip() for text in (draft.target_prompt, draft.target_phrase, draft.target_span)
    )
    if not span or span not in phrase:
        yield "target_span must be a word-for-word part of target_phrase."
    if not (edits and edits[0].kind.removes) and phrase not in prompt:
        yield "target_phrase must be a word-for-word part of target_prompt."
    source = draft.source_prompt or (clip.caption.summary if clip.caption else "")
    if not prompt or prompt == source.casefold().strip():
        yield "target_prompt must describe the clip after the edit, and it hasn't changed."
    removed = [edit.subject for edit in edits if edit.kind.removes and edit.subject]
    if _is_all_english(draft, clip):
        left = [subject.name for subject in removed if find_noun(subject.name, prompt)]
        lost = _lost_things(source, prompt, edits, clip)
    else:
        naming = _naming_text(draft, clip)
        left = any_language.still_named(removed, naming, prompt)
        lost = any_language.lost_subjects(naming, prompt, edits, subjects_of(clip))
    for name in left:
        yield f"target_prompt still mentions the {name}, which is removed."
    if lost:
        yield f"target_prompt must keep what the edit leaves alone, and has lost: {', '.join(lost)}."


def translates_caption(language: str | None, clip: Clip) -> bool:
    """Whether a case in this language is in another than its clip's caption."""
    return bool(clip.caption and (clip.caption.language or "").casefold() != (language or "").casefold())


def _naming_text(draft: Draft, clip: Clip) -> str:
    """The summary, if the draft can be expected to call its subjects by the same names."""
    return clip.caption.summary if clip.caption and not translates_caption(draft.language, clip) else ""


def _is_all_english(draft: Draft, clip: Clip) -> bool:
    return not (draft.language or (clip.caption and clip.caption.language))


def _lost_things(source: str, target: str, edits: Sequence[Edit], clip: Clip) -> list[str]:
    """The things of the source prompt that no edit is about, and that the target prompt doesn't name."""
    things = things_apart_from([edit.subject for edit in edits if edit.subject], source)
    if any(edit.kind.changes == "background" for edit in edits):
        figures = [subject for subject in subjects_of(clip) if subject.role != "scenery"]
        things = [thing for thing in things if any(map(thing.names, figures))]
    heads = dict.fromkeys(thing.head for thing in things)
    return [
        head
        for head in heads
        if not find_noun(head, target) and not find_noun(head.removesuffix("s"), target)
    ]


def _is_in_view(target: str, clip: Clip) -> bool:
    caption = clip.caption
    described = " ".join([caption.summary, caption.background, *caption.actions]) if caption else ""
    return (
        subject_named(target, clip) is not None
        or find_noun(target.split()[-1].lower(), described) is not None
    )


def _content_words(instructions: Sequence[Instruction]) -> frozenset[str]:
    text = " ".join(instruction.text for instruction in instructions)
    return frozenset(re.findall(r"\w+", text.casefold())) - _FILLERS


def instruction_faults(case: Case, clip: Clip, catalog: Catalog) -> list[str]:
    """What is wrong with a case's instructions, whatever its target prompt says."""
    if clip.caption is None:
        return []
    prompt, phrase, span = (text or "" for text in (case.target_prompt, case.target_phrase, case.target_span))
    draft = Draft(case.instructions, prompt, phrase, span, language=case.language)
    return [fault for fault in Validator(catalog).complaints(draft, clip) if not fault.startswith("target_")]
