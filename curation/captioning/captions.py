"""Structured captions: written whole by a capable model, or pieced together from a small one's answers."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal

import numpy as np
from pydantic import BaseModel, Field

from ...core.cache import Cache, fingerprint
from ...core.config.recipe import Recipe
from ...core.errors import InputError, ModelError
from ...core.io.progress import track
from ...core.media import sample_frames
from ...core.models.chat.client import Chat
from ...core.models.chat.requests import Request, RequestFailed, Video
from ...core.models.chat.templates import PromptTemplates
from ...core.models.vision.detector import Detector
from ...core.records import Caption, Clip, SubjectKind, SubjectRole
from ...core.vocabulary import things
from ...core.workfolder import WorkFolder
from ..pipeline.tasks import KEY_FRAMES, picture_key
from .checked.captioner import CheckedCaptioner
from .checked.interview import QUESTIONS_EACH
from .tags import Tagger, follow_caption

_VERSION = 5


class _SubjectReply(BaseModel):
    name: str = Field(min_length=1)
    kind: SubjectKind
    role: SubjectRole
    count: int | None
    color: str | None
    action: str | None
    position: Literal["left", "middle", "right"] | None
    travels: bool


class _CaptionReply(BaseModel):
    summary: str = Field(min_length=1)
    subjects: list[_SubjectReply]
    background: str
    actions: list[str]
    atmosphere: str
    style: str
    camera: str


class _TranslatedSubjectReply(_SubjectReply):
    english_name: str | None = None


class _TranslatedCaptionReply(_CaptionReply):
    subjects: list[_TranslatedSubjectReply]  # pyright: ignore[reportIncompatibleVariableOverride]


class Captioner:
    def __init__(self, chat: Chat, recipe: Recipe, cache: Cache, tagger: Tagger | None) -> None:
        if not chat.settings.vision:
            raise ModelError(
                f"The captioner {chat.settings.name} has vision: false. Name a model that can see."
            )
        self._language = recipe.prompts.other_language
        if self._language and not chat.capable:
            raise InputError(
                f"prompts.language is {self._language}, but the captions of a small model such as "
                f"{chat.settings.name} are made from English templates. Name a capable model with --model, "
                "or set prompts.language=English."
            )
        self._chat = chat
        self._cache = cache
        self._templates = PromptTemplates(Path(__file__).with_name("templates"), recipe.templates_dir)
        self._checked = None
        self._signature = [_VERSION, chat.identity, self._templates.fingerprint()]
        if self._language:
            self._signature.append(self._language)
        if tagger and not chat.capable:
            detector = Detector(cache)
            self._checked = CheckedCaptioner(chat, detector, tagger, self._templates)
            self._signature += [detector.weights.revision, tagger.siglip.identity, list(things.THINGS)]

    def caption_all(
        self, clips: Sequence[Clip], work: WorkFolder, embeddings: Mapping[str, np.ndarray]
    ) -> None:
        def caption(clip: Clip) -> Caption:
            written = self._caption(clip, work.video(clip), embeddings.get(clip.id))
            self._cache.put("captions", self._key(clip), written)
            return written

        for clip in clips:
            if clip.caption is None and (stored := self._cache.get("captions", self._key(clip))):
                clip.caption = Caption.model_validate(stored)
                follow_caption(clip)
        waiting = [clip for clip in clips if clip.caption is None]
        if self._chat.ledger.dry_run:
            if self._chat.capable:
                self._chat.ledger.plan(self._chat.settings, len(waiting), 450, 1, 350)
            else:
                self._chat.ledger.plan(self._chat.settings, len(waiting) * QUESTIONS_EACH, 20, 0, 12)
            return
        for clip, result in track(self._chat.map(caption, waiting), len(waiting), "Captioning"):
            if isinstance(result, RequestFailed):
                clip.fail("held_back" if result.reason == "max_requests" else "caption_failed", str(result))
            else:
                clip.caption = result
                follow_caption(clip)

    def _key(self, clip: Clip) -> str:
        return fingerprint(picture_key(clip), clip.camera_motion, self._signature)

    def _caption(self, clip: Clip, video: Path, embeddings: np.ndarray | None) -> Caption:
        if self._checked is None:
            return self._write_whole(clip, video)
        frames = [sample.image for sample in sample_frames(video, KEY_FRAMES, 640)]
        return self._checked.caption(clip, frames, embeddings)

    def _write_whole(self, clip: Clip, video: Path) -> Caption:
        instruction = self._templates.render("caption.txt", camera_motion=clip.camera_motion)
        schema = _CaptionReply
        if self._language:
            instruction += "\n\n" + self._templates.render("caption_language.txt", language=self._language)
            schema = _TranslatedCaptionReply
        reply = self._chat.ask(Request((Video(video), instruction), schema=schema, max_tokens=4096))
        written = reply.parsed(schema)
        for subject in written.subjects:
            subject.name = subject.name.strip().lower()
            subject.count = subject.count if subject.count and subject.count > 0 else None
        origin = {"written_by": self._chat.settings.public_name, "language": self._language}
        return Caption.model_validate(written.model_dump() | origin)
