"""One judge going through checklists once, and the answers that it has given so far."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock

from ...core.cache import Cache, fingerprint
from ...core.models.chat import Chat
from ...core.models.requests import Request, RequestFailed, Video
from ...core.records import Question
from .forms import Answer, Exchange, Form, as_asked

_VERSION = 1
_KIND = "answer_sheets"
_PROVOKABLE = ("malformed", "truncated", "empty", "rejected")
"""Failures that a broken judge can cause, and so can an edit: by its size, or by what is written in it."""

_Outcomes = dict[int, Answer | RequestFailed]


class Sitting:
    """`key` stands for the content of both videos. Thread-safe."""

    def __init__(self, chat: Chat, form: Form, cache: Cache, repeat: int = 0) -> None:
        self.judge = chat.settings.name
        self.repeat = repeat
        self._chat, self._form, self._cache = chat, form, cache
        self._identity = fingerprint(_VERSION, form.identity, repeat)
        self._writing = Lock()

    def recall(self, key: str, questions: Sequence[Question]) -> list[Answer | None]:
        sheet = self._cache.get(_KIND, fingerprint(key, self._identity)) or {}
        return [Answer(**sheet[name]) if name in sheet else None for name in _names(questions)]

    def answer(
        self, key: str, questions: Sequence[Question], source: Path, edit: Path
    ) -> list[Answer | RequestFailed]:
        """Asks only what has no answer yet."""
        outcomes: _Outcomes = {at: it for at, it in enumerate(self.recall(key, questions)) if it}
        names = _names(questions)

        def settle(wanted: dict[int, Question]) -> None:
            for found in self._rounds(wanted, Video(source), Video(edit)):
                answers = {names[at]: it for at, it in found.items() if isinstance(it, Answer)}
                kept = self._keep(key, answers) if answers else {}
                outcomes.update({at: kept.get(names[at], it) for at, it in found.items()})

        settle({at: question for at, question in enumerate(questions) if at not in outcomes})
        doubtful = {at: questions[at] for at in sorted(outcomes) if _is_provokable(outcomes[at])}
        # A failure of ours is left out of the scores, so an edit that causes one must not get that benefit.
        if answerable := self._answerable(doubtful, Video(source)):
            settle(answerable)
            for at in filter(lambda at: _is_provokable(outcomes[at]), answerable):
                detail = f"the judge answers this of the source, but not of the edit ({outcomes[at]})"
                outcomes[at] = RequestFailed("refused", detail)
        return [outcomes[at] for at in range(len(questions))]

    def _rounds(self, wanted: dict[int, Question], source: Video, edit: Video) -> Iterator[_Outcomes]:
        """Each round asks what the last one's replies left out. A reply that answers nothing is a failure."""
        while wanted:
            found = self._ask(self._exchanges(wanted, source, edit))
            yield found
            wanted = {at: question for at, question in wanted.items() if at not in found}

    def _answerable(self, questions: dict[int, Question], source: Video) -> dict[int, Question]:
        """Those that the judge can answer just now with the source as the edit. The answers are not used."""
        exchanges = self._exchanges(questions, source, source)
        for request in _requests(exchanges):
            self._chat.forget(request)
        return {
            at: questions[at] for at, it in sorted(self._ask(exchanges).items()) if isinstance(it, Answer)
        }

    def _exchanges(self, questions: dict[int, Question], source: Video, edit: Video) -> list[Exchange]:
        return [
            replace(it, requests=[replace(request, seed=self.repeat) for request in it.requests])
            for it in self._form.exchanges(questions, source, edit)
        ]

    def _ask(self, exchanges: list[Exchange]) -> _Outcomes:
        replies = iter(self._chat.try_all(_requests(exchanges)))
        found: _Outcomes = {}
        for exchange in exchanges:
            own = [next(replies) for _ in exchange.requests]
            if failure := next((it for it in own if isinstance(it, RequestFailed)), None):
                found |= dict.fromkeys(exchange.positions, failure)
            else:
                found |= {
                    at: it for at, it in zip(exchange.positions, exchange.read(*own), strict=True) if it
                }
        return found

    def _keep(self, key: str, answers: dict[str, Answer]) -> dict[str, Answer]:
        """A round's answers are saved as one file, so a kill can't leave half of a reply to be asked again.

        Two cases may share their videos and a question. The first answer then stands for both.
        """
        with self._writing:
            stored = self._cache.get(_KIND, entry := fingerprint(key, self._identity)) or {}
            sheet = answers | {name: Answer(**it) for name, it in stored.items()}
            self._cache.put(_KIND, entry, sheet)
        return sheet


def _names(questions: Sequence[Question]) -> list[str]:
    """By content. A question that a case has twice is asked twice, as in the reference."""
    seen: Counter[str] = Counter()
    names = []
    for question in questions:
        content = fingerprint(question.type, as_asked(question))
        names.append(f"{content}-{seen[content]}")
        seen[content] += 1
    return names


def _requests(exchanges: list[Exchange]) -> list[Request]:
    return [request for exchange in exchanges for request in exchange.requests]


def _is_provokable(outcome: Answer | RequestFailed) -> bool:
    return isinstance(outcome, RequestFailed) and outcome.reason in _PROVOKABLE
