"""Asking a small model about a clip. It sees the first and the last key frame, each on its own."""

from collections.abc import Sequence

import numpy as np

from ....core.models.chat.client import Chat
from ....core.models.chat.requests import Image, Outcome, Reply, Request
from ....core.models.chat.templates import PromptTemplates
from .claims import Claims

_MAX_TOKENS = 24  # Later words are mostly invented, and every token costs a step of the model.
_READERS = {
    "sentence": Claims.read_sentence,
    "event": Claims.read_sentence,
    "background": Claims.read_background,
    "clothes": Claims.read_clothes,
    "action": Claims.read_action,
}
_ABOUT_PEOPLE = ("clothes", "action")
QUESTIONS_EACH = 2 * len(_READERS)


def interview(
    chat: Chat, templates: PromptTemplates, frames: Sequence[np.ndarray], shows_people: bool
) -> list[Claims]:
    """What the model claims of each of two frames."""
    topics = [topic for topic in _READERS if shows_people or topic not in _ABOUT_PEOPLE]
    questions = {topic: templates.render("caption_questions.txt", topic=topic) for topic in topics}
    # A user's own template may not know every topic.
    questions = {topic: question for topic, question in questions.items() if question.strip()}
    requests = [
        Request((image, text), max_tokens=_MAX_TOKENS, accepts=bool)
        for image in (Image(frames[0]), Image(frames[-1]))
        for text in questions.values()
    ]
    replies = chat.try_all(requests)
    halves = replies[: len(questions)], replies[len(questions) :]
    return [_claims(dict(zip(questions, half, strict=True))) for half in halves]


def _claims(replies: dict[str, Outcome]) -> Claims:
    claims = Claims()
    for topic, reply in replies.items():
        if isinstance(reply, Reply):
            _READERS[topic](claims, reply.text)
        elif reply.reason != "empty":
            raise reply
    return claims
