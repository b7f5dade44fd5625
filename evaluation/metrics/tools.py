"""The models and settings that a run's metrics share."""

import pickle
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from ...core.cache import Cache
from ...core.errors import InputError, suggest
from ...core.models.vision.detector import Detector
from ...core.models.vision.dino import Dino
from ...core.models.vision.siglip import Siglip
from ..judging.judge import Judge
from .checkpoints import Checkpoints

ToolName = Literal["dino", "siglip", "detector", "judge"]
PHRASES = ("edit_prompt", "target_phrase")


@dataclass(frozen=True)
class MetricOptions:
    """The flags that metrics read.

    `phrase` is the text of `phrase_semantic_consistency`: the published code's, or the paper's.
    """

    checkpoints: Checkpoints = field(default_factory=Checkpoints)
    prompt_dir: Path | None = None
    phrase: str = PHRASES[0]

    def __post_init__(self) -> None:
        if self.phrase not in PHRASES:
            raise InputError(f"Unknown --phrase '{self.phrase}'. {suggest(self.phrase, PHRASES)}")


class Tools:
    """The models that metrics share. Each is looked for when first named, so an unused one isn't needed."""

    def __init__(
        self,
        cache: Cache,
        options: MetricOptions,
        open_judge: Callable[[], Judge] | None,
        is_default_judge: bool = False,
    ) -> None:
        self.cache, self.options = cache, options
        self._open_judge = open_judge
        self._is_default_judge = is_default_judge

    def __reduce__(self) -> tuple[Any, ...]:
        """A worker has no judge, and keeps one set of tools for all its cases."""
        return _tools_of_this_process, (pickle.dumps((self.cache, self.options)),)

    @cached_property
    def dino(self) -> Dino:
        return Dino(self.cache)

    @cached_property
    def siglip(self) -> Siglip:
        return Siglip(self.cache)

    @cached_property
    def detector(self) -> Detector:
        return Detector(self.cache)

    @cached_property
    def judge(self) -> Judge:
        assert self._open_judge, "a metric that asks the judge must list it in `uses`"
        return self._open_judge()

    @property
    def has_capable_judge(self) -> bool:
        """The default one is known to be small, so it isn't downloaded to find that out."""
        return bool(self._open_judge) and not self._is_default_judge and self.judge.capable

    def identity(self, name: ToolName) -> dict[str, Any]:
        if name in ("judge", "siglip"):
            return getattr(self, name).identity
        weights = getattr(self, name).weights
        return {"model": weights.name, "revision": weights.revision}


@cache
def _tools_of_this_process(settings: bytes) -> Tools:
    cache, options = pickle.loads(settings)
    return Tools(cache, options, None)
