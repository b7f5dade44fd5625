"""The one interface to chat models."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, Self, TypeVar

from ..cache import Cache, fingerprint
from .ledger import Ledger
from .local import LocalProvider
from .provider import Provider
from .requests import Image, Outcome, Part, Reply, Request, RequestFailed, Video
from .settings import ModelSettings

Item = TypeVar("Item")
Result = TypeVar("Result")

PROVIDERS: dict[str, Callable[[ModelSettings, Cache], Provider]] = {"local": LocalProvider}


class Chat:
    """Asks one model, and remembers every good reply. Raises `ModelError` if the model can't be used."""

    def __init__(
        self,
        settings: ModelSettings,
        cache: Cache,
        ledger: Ledger | None = None,
        transcripts: Path | None = None,
    ) -> None:
        self.settings = settings
        self.ledger = ledger or Ledger()
        self._cache = cache
        self._provider = PROVIDERS[settings.provider](settings, cache)
        self.identity = self._provider.identity()
        self.capable = self._provider.capable if settings.capable is None else settings.capable

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._provider.close()

    def ask(self, request: Request) -> Reply:
        """Raises `RequestFailed`."""
        return self.ask_all([request])[0]

    def ask_all(self, requests: Sequence[Request]) -> list[Reply]:
        """Raises the first `RequestFailed`, after the other replies have been saved."""
        replies = []
        for outcome in self.try_all(requests):
            if isinstance(outcome, RequestFailed):
                raise outcome
            replies.append(outcome)
        return replies

    def try_all(self, requests: Sequence[Request]) -> list[Outcome]:
        """An outcome for each request, in order. Questions about the same media are cheaper together."""
        keys = [self._key(request) for request in requests]
        outcomes: dict[str, Outcome] = {}
        unsent: dict[str, Request] = {}
        for key, request in zip(keys, requests, strict=True):
            if (stored := self._cache.get("replies", key)) is not None:
                outcomes[key] = Reply.model_validate(stored)
            else:
                unsent[key] = request
        unsent_keys = list(unsent)
        for position, outcome in self._provider.complete(list(unsent.values())) if unsent else ():
            outcomes[unsent_keys[position]] = outcome
            if isinstance(outcome, Reply):
                self._cache.put("replies", unsent_keys[position], outcome)
        return [outcomes[key] for key in keys]

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | RequestFailed]]:
        """Run a function that asks this model on each item, as many at once as the model allows.

        Results come in the order they finish. `function` may run in other threads.
        """
        for item in items:
            try:
                yield item, function(item)
            except RequestFailed as failure:
                yield item, failure

    def _key(self, request: Request) -> str:
        schema = request.schema and request.schema.model_json_schema()
        asked = [
            request.system,
            request.choices,
            schema,
            request.max_tokens,
            request.temperature,
            request.seed,
        ]
        return fingerprint(self.identity, [self._content(part) for part in request.parts], asked)

    def _content(self, part: Part) -> Any:
        if isinstance(part, Video):
            return ["video", self._cache.content_hash(part.path), part.frames]
        if isinstance(part, Image):
            return ["image", part.pixels.shape, hashlib.sha256(part.pixels.tobytes()).hexdigest()]
        return part
