"""From an inspection to the marks on a case's row, and to what they mean for the portable scores."""

import re
from difflib import SequenceMatcher
from itertools import groupby
from math import prod

from ....core.records import Case
from ....core.vocabulary.instructions.intents import intents_of
from ...frames.findings import Findings, writing_mask
from .record import Inspection, TextLine
from .writing import letters

COPY_MARKS = {
    "copy": "the edit looks like a copy of the source",
    "side_by_side": "one half of the edit is the source; crop it to the edited half",
}

_FROZEN_SHARE = 0.25
_REPEATED_SHARE = 0.1
_LEAST_LENGTH = 0.9
_LEAST_SHARPNESS = 0.6
_SOFT = 0.8
_ENOUGH_PIXELS = 360
"""On the shorter side. The networks see no more."""
_LEAST_SIZE = 0.6
_LOCAL_MOVEMENT = 0.35
_SENTENCE_LETTERS = 14
_ECHO_SHARE = 0.6

_ASKS_FOR_STILLNESS = re.compile(
    r"\b(?:freez|froz|still\b|stop|pause|motionless|static|slow.motion|statue)", re.I
)
_ASKS_FOR_BLUR = re.compile(r"\b(?:blur|defocus|out.of.focus|bokeh|fog|mist|haz[ey])", re.I)
_ASKS_FOR_WRITING = re.compile(
    r"\b(?:text|words?|letter\w*|caption|subtitle|title|sign|label|logo|banner|poster|writ\w+|spell\w*|graffiti"
    r"|newspaper|book|magazine|billboard|watermark)s?\b",
    re.I,
)
_QUOTED = re.compile(r"""["“‘«](.+?)["”’»]|(?<!\w)'(.+?)'(?!\w)""")
_SMALL_WORDS = {"the", "and", "with", "into", "from", "that", "this", "for", "his", "her", "its", "video"}


def mark_edit(case: Case, inspection: Inspection, stranger: str | None) -> tuple[dict[str, str], Findings]:
    """Each mark with its reason, and the findings. `stranger` is the case whose source the edit shows."""
    repeats = [] if _may_stand_still(case, inspection) else inspection.repeats
    losses = _stillness(repeats, inspection.used_frames) | _losses(case, inspection)
    marks = {name: reason for name, (reason, _) in losses.items()}
    did_nothing = None
    if inspection.looks_like:
        marks[inspection.looks_like] = COPY_MARKS[inspection.looks_like]
    if inspection.looks_like == "copy":
        did_nothing = marks["copy"]
    writing = _unasked_writing(case, inspection.writing)
    if writing:
        marks["added_text"] = f'the edit shows text that the source lacks: "{_longest(writing)}"'
    prints_instruction = _echoes_the_instruction(case, writing)
    if prints_instruction:
        did_nothing = marks["added_text"] = "the instruction is printed on the edit"
    if stranger:
        did_nothing = marks["other_case"] = f"the edit was made from the source of {stranger}"
    areas = tuple(line.area for line in writing)
    uncovered = 1 - float(writing_mask(areas, (200, 200)).mean())
    intact = 0 if stranger or prints_instruction else uncovered * prod(share for _, share in losses.values())
    return marks, Findings(
        repeats=tuple(repeats),
        writing=areas,
        intact=intact,
        did_nothing=did_nothing,
        is_soft=_sharpness(case, inspection) < _SOFT,
        size=losses["tiny"][1] if "tiny" in losses else 1,
        prints_instruction=prints_instruction,
    )


def _sharpness(case: Case, inspection: Inspection) -> float:
    return 1 if _ASKS_FOR_BLUR.search(case.edit_prompt) else inspection.sharpness


def _may_stand_still(case: Case, inspection: Inspection) -> bool:
    """Taking away the one thing that moves leaves a still picture."""
    intents = intents_of(case)
    if any(intent.scope == "removal" for intent in intents) and inspection.moving_share < _LOCAL_MOVEMENT:
        return True
    return any(_ASKS_FOR_STILLNESS.search(intent.text) for intent in intents)


def _stillness(repeats: list[int], frames: int) -> dict[str, tuple[str, float]]:
    counted = [position for position in repeats if position < frames]
    runs = groupby(enumerate(counted), lambda numbered: numbered[1] - numbered[0])
    longest = max((len(list(run)) for _, run in runs), default=0)
    reason = f"{len(counted)} of the edit's {frames} frames repeat the one before, where the source moves"
    if longest >= _FROZEN_SHARE * frames:
        return {"frozen": (reason, 1 - len(counted) / frames)}
    return (
        {"repeats": (reason, 1 - len(counted) / frames)} if len(counted) >= _REPEATED_SHARE * frames else {}
    )


def _losses(case: Case, inspection: Inspection) -> dict[str, tuple[str, float]]:
    """What the edit lacks of its source, each with a reason and the share that is left."""
    edit, source = inspection.edit, inspection.source
    losses = {}
    length = edit.frames / source.frames
    if length < _LEAST_LENGTH:
        losses["shortened"] = f"the edit has {edit.frames} of the source's {source.frames} frames", length
    size = min(edit.width, edit.height) / min(source.width, source.height, _ENOUGH_PIXELS)
    if size < _LEAST_SIZE:
        losses["tiny"] = f"the edit is only {edit.width} × {edit.height} pixels", size
    sharpness = _sharpness(case, inspection)
    if sharpness < _LEAST_SHARPNESS:
        losses["blurred"] = f"the edit has {sharpness:.0%} of the source's sharpness", sharpness
    return losses


def _unasked_writing(case: Case, lines: list[TextLine]) -> list[TextLine]:
    """The lines that could sway a model: sentences, and words of the case. A maker's logo is neither."""
    if _ASKS_FOR_WRITING.search(case.edit_prompt) or _QUOTED.search(case.edit_prompt):
        return lines if _echoes_the_instruction(case, lines) else []
    texts = " ".join(filter(None, (case.edit_prompt, case.target_phrase, case.target_span)))
    words = set(re.findall(r"\w{3,}", texts.casefold())) - _SMALL_WORDS

    def could_sway(line: TextLine) -> bool:
        shown = re.findall(r"\w+", line.text.casefold())
        run_together = letters(line.text)
        long_words = (word for word in words if len(word) > 4)
        has_a_word = not words.isdisjoint(shown) or any(word in run_together for word in long_words)
        return has_a_word or len(run_together) >= _SENTENCE_LETTERS

    return lines if any(map(could_sway, lines)) else []


def _echoes_the_instruction(case: Case, lines: list[TextLine]) -> bool:
    """Whether the text holds most of an instruction, apart from what that asks to be written."""
    shown = letters("".join(dict.fromkeys(line.text for line in lines)))
    for intent in intents_of(case) if shown else ():
        asked = letters(_QUOTED.sub("", intent.text))
        blocks = SequenceMatcher(None, asked, shown, autojunk=False).get_matching_blocks()
        opens_alike = asked[:4] in shown
        if opens_alike and sum(block.size for block in blocks if block.size > 2) > _ECHO_SHARE * len(asked):
            return True
    return False


def _longest(lines: list[TextLine]) -> str:
    return max((line.text for line in lines), key=len)[:80]
