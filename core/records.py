"""The records that flow between stages, exactly as they are stored."""

import re
from math import ceil, floor
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, model_validator

QuestionType = Literal["Single-TF", "AB-MCQ", "Dual-TF", "Score-MCQ"]
SubjectKind = Literal["person", "animal", "vehicle", "object", "plant"]
Facing = Literal["front", "side", "back"]
SubjectRole = Literal["figure", "clothing", "scenery"]
OverlayKind = Literal["subtitle", "corner", "title", "ticker"]
OverlayCheck = Literal["none_found", "clean", "unsure"]
FramePart = Literal["left", "right", "foreground", "sky"]

CREDITS = ("source_id", "url", "license", "attribution")
_GRAY_LIMIT = 0.8
_SENTENCE_ENDS = tuple(".!?\u3002\uff01\uff1f\u061f\u0964")  # With those of Chinese, Arabic and Hindi.


def _optional(empty: Any = None) -> Any:
    """A field that is stored only when it is filled, so that records without it keep their fingerprints."""
    return Field(default=empty, exclude_if=lambda value: value == empty)


class Record(BaseModel):
    """Keeps fields that it doesn't know, so that other people's data survives a round trip."""

    model_config = ConfigDict(extra="allow")


class Box(BaseModel):
    """A rectangle in pixels."""

    model_config = ConfigDict(frozen=True)

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def between(cls, left: int, top: int, right: int, bottom: int) -> "Box":
        return cls(x=left, y=top, width=max(0, right - left), height=max(0, bottom - top))

    @property
    def right(self) -> int:
        return self.x + self.width

    @property
    def bottom(self) -> int:
        return self.y + self.height

    @property
    def area(self) -> int:
        return self.width * self.height

    def overlap(self, other: "Box") -> "Box":
        left, top = max(self.x, other.x), max(self.y, other.y)
        return Box.between(left, top, min(self.right, other.right), min(self.bottom, other.bottom))

    def union(self, other: "Box") -> "Box":
        left, top = min(self.x, other.x), min(self.y, other.y)
        return Box.between(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def grown(self, margin: int) -> "Box":
        return Box.between(self.x - margin, self.y - margin, self.right + margin, self.bottom + margin)

    def moved(self, across: int, down: int) -> "Box":
        return Box(x=self.x + across, y=self.y + down, width=self.width, height=self.height)

    def scaled(self, factor: float) -> "Box":
        """The box in a resized picture, rounded outwards."""
        left, top = floor(self.x * factor), floor(self.y * factor)
        return Box.between(left, top, ceil(self.right * factor), ceil(self.bottom * factor))

    def even(self) -> "Box":
        """The largest box inside this one with even corners, as 4:2:0 video needs."""
        return Box.between(self.x + self.x % 2, self.y + self.y % 2, self.right & ~1, self.bottom & ~1)


class Overlay(Record):
    """Burned-in text or a logo: where and when it shows in the source, and what was done about it.

    One that is `solid` fills its band, with a plate or a picture.
    """

    kind: OverlayKind
    band: Box
    start_frame: int
    end_frame: int
    action: Literal["in_border", "cropped", "trimmed", "inpainted", "rejected"] | None = None
    solid: bool = _optional(False)


class Subject(Record):
    """A thing in a clip. `name` is a singular noun. `count` is None for several that can't be counted.

    `position` is the third of the frame that it stays in, `area` its share of the frame, and `travels`
    whether it crosses the frame. `which` singles it out among others of its kind, as "on the left" does.
    `owner` is the label of the subject that wears or handles it. `box` is where it is in the middle frame:
    left, top, right and bottom, as shares of the frame. `facing` is the side that it shows the camera.
    `english_name` is for detectors, where `name` is in another language.
    """

    name: str
    kind: SubjectKind
    role: SubjectRole = "figure"
    count: int | None = None
    color: str | None = None
    action: str | None = None
    position: Literal["left", "middle", "right"] | None = None
    area: float | None = None
    travels: bool = False
    which: str | None = _optional()
    owner: str | None = _optional()
    box: tuple[float, float, float, float] | None = _optional()
    facing: Facing | None = _optional()
    confidence: float | None = _optional()
    english_name: str | None = _optional()

    @property
    def label(self) -> str:
        """What an instruction's `target` calls it."""
        return f"{self.name} {self.which}" if self.which else self.name

    @property
    def is_cut_off_below(self) -> bool:
        """Whether its box reaches the frame's lower edge, so that a person's legs may not show."""
        return self.box is not None and self.box[3] > 0.97


class Caption(Record):
    summary: str
    subjects: list[Subject] = []
    background: str = ""
    actions: list[str] = []
    atmosphere: str = ""
    style: str = ""
    camera: str = ""
    written_by: str = ""
    confidence: float | None = _optional()
    language: str | None = _optional()


class Clip(Record):
    """A candidate clip, or a file that couldn't be read: one row of `clips.jsonl`.

    An imported clip has no source file: `source` and its span only tell where it once came from. `notes`
    say what the reader changed. `overlay_check` is `clean` once the result of a removal was read for text,
    and `unsure` if the clip shows `possible_overlays`. `fixed_in_review` marks a person's own cut.
    """

    id: str
    source: str
    source_hash: str | None = None
    start_frame: int = 0
    end_frame: int = 0
    crop: Box | None = None
    status: Literal["kept", "rejected", "failed"] = "kept"
    reason: str | None = None
    detail: str | None = None
    split: str | None = None
    path: str | None = None
    width: int = 0
    height: int = 0
    frames: int = 0
    fps: float = 0.0
    measures: dict[str, float] = {}
    notes: list[str] = _optional([])
    overlays: list[Overlay] = []
    possible_overlays: list[Overlay] = _optional([])
    overlay_check: OverlayCheck | None = _optional()
    inpainted: bool = _optional(False)
    fixed_in_review: bool = _optional(False)
    camera_motion: str | None = None
    tags: dict[str, str] = {}
    tag_confidence: dict[str, float] = _optional({})
    caption: Caption | None = None
    source_id: str | None = None
    license: str | None = None
    url: str | None = None
    attribution: str | None = None
    imported_from: str | None = None

    @property
    def painted_overlays(self) -> list[Overlay]:
        return [overlay for overlay in self.overlays if overlay.action == "inpainted"]

    @property
    def is_colorful(self) -> bool:
        return self.measures.get("colorfulness", _GRAY_LIMIT) >= _GRAY_LIMIT

    def keep(self) -> None:
        self.status, self.reason, self.detail = "kept", None, None

    def reject(self, reason: str, detail: str) -> None:
        self.status, self.reason, self.detail = "rejected", reason, detail

    def fail(self, reason: str, detail: str) -> None:
        """Our side failed, so a rerun tries again."""
        self.status, self.reason, self.detail = "failed", reason, detail


class Instruction(Record):
    """One edit. `frame_part` is the part of the frame that it names, where `text` isn't in English."""

    text: str
    category: str | None = None
    subcategory: str | None = None
    operation: str | None = None
    target: str | None = None
    count: int | None = None
    region: str | None = None
    region_source: str | None = None
    before: str | None = None
    after: str | None = None
    frame_part: FramePart | None = _optional()


class Question(Record):
    """A question in CoinVE-Bench's schema. `metric` is spelled as in its files: `Semantic Accuracy`."""

    id: str
    type: QuestionType
    metric: str
    question: str
    options: dict[str, str] | None = None
    expected_answer: str | None = None


class QuestionGroup(Record):
    questions: list[Question]


class Case(Record):
    """An edit to make on a clip: one row of `cases.jsonl`.

    `confidence` runs from 0 to 1, and is None for a case that wasn't checked. `doubts` are the reasons why
    it may not be fit to publish. `language` is None for English.
    """

    id: str
    clip_id: str
    split: str
    instructions: list[Instruction] = Field(min_length=1)
    source_prompt: str | None = None
    target_prompt: str | None = None
    target_phrase: str | None = None
    target_span: str | None = None
    checklist: list[QuestionGroup] = []
    written_by: dict[str, str] = {}
    confidence: float | None = _optional()
    doubts: list[str] = _optional([])
    language: str | None = _optional()

    @model_validator(mode="before")
    @classmethod
    def _keep_namesakes(cls, data: Any) -> Any:
        """Other people's data may use these names for something else, as in `confidence: high`."""
        if not isinstance(data, dict):
            return data
        confidence, doubts, language = data.get("confidence"), data.get("doubts", []), data.get("language")
        is_a_number = isinstance(confidence, float | int) and not isinstance(confidence, bool)
        is_ours = {
            "confidence": confidence is None or (is_a_number and 0 <= confidence <= 1),
            "doubts": isinstance(doubts, list | tuple) and all(isinstance(doubt, str) for doubt in doubts),
            "language": isinstance(language, str | None),
        }
        fields = dict(data)
        namesakes = [name for name in is_ours if not is_ours[name]]
        for name in namesakes:
            new_name = f"original_{name}"
            while new_name in fields:
                new_name = f"original_{new_name}"
            fields[new_name] = fields.pop(name)
        return fields

    @property
    def edit_prompt(self) -> str:
        """All instructions as one prompt."""
        texts = [instruction.text.strip() for instruction in self.instructions]
        if len(texts) == 1:
            return texts[0]
        ends = _SENTENCE_ENDS if self.language else (".", "!", "?")
        return " ".join(text if text.endswith(ends) else f"{text}." for text in texts)


def other_language(name: str | None) -> str | None:
    """A language as records store it: None for English, however that is written."""
    name = (name or "").strip()
    return None if re.fullmatch(r"|english|en([-_]\w+)?", name, re.IGNORECASE) else name


def picture_of(clip: Clip) -> tuple[Any, ...]:
    """Identifies a clip's pixels without decoding them."""
    return clip.source_hash, clip.start_frame, clip.end_frame, clip.crop, *clip.painted_overlays


def unknown_fields(record: Record) -> dict[str, Any]:
    return dict(record.model_extra or {})


def case_number(case_id: str) -> int | None:
    """The number that ends a case's id: 12 for `short_0012`."""
    found = re.fullmatch(r"(?:.*_)?([0-9]{1,15})", case_id)
    return int(found[1]) if found else None
