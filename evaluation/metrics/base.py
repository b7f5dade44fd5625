"""What a metric is, and the models that metrics share."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar, Literal

from ...core.cache import Cache
from ...core.models.detector import Detector
from ...core.models.siglip import Siglip
from ...core.records import Case
from ..judge import Judge
from ..protocols import exemption
from ..viewing import Meter, Pair, Sampling
from .dino import Dino

ToolName = Literal["dino", "siglip", "detector", "judge"]

NETWORK_FRAMES = Sampling(count=6, longest_side=448)


class Tools:
    """Each model is looked for when first named, so a run needs only those that its cases use."""

    def __init__(self, cache: Cache, open_judge: Callable[[], Judge]) -> None:
        self._cache = cache
        self._open_judge = open_judge

    @cached_property
    def dino(self) -> Dino:
        return Dino(self._cache)

    @cached_property
    def siglip(self) -> Siglip:
        return Siglip(self._cache)

    @cached_property
    def detector(self) -> Detector:
        return Detector(self._cache)

    @cached_property
    def judge(self) -> Judge:
        return self._open_judge()

    def identity(self, name: ToolName) -> dict[str, Any]:
        if name == "judge":
            return self.judge.identity
        weights = getattr(self, name).weights
        return {"model": weights.name, "revision": weights.revision}


@dataclass(frozen=True)
class Score:
    value: float
    detail: str | None = None


class Metric(ABC):
    """Says what it needs from the pass over the videos, and turns that into a number.

    Scores are cached, so raise `version` with any change to how one is computed.
    """

    name: ClassVar[str]
    method: ClassVar[str]
    version: ClassVar[int] = 1
    uses: ClassVar[tuple[ToolName, ...]] = ()
    meter: ClassVar[type[Meter] | None] = None
    reads_source: ClassVar[bool] = False

    def __init__(self, tools: Tools) -> None:
        self.tools = tools

    @property
    def sampling(self) -> Sampling | None:
        return NETWORK_FRAMES if self.uses else None

    def skips(self, case: Case) -> str | None:
        """Why the metric doesn't apply to a case, or None if it does."""
        return exemption(self.name, case.instructions)

    @abstractmethod
    def score(self, case: Case, pair: Pair) -> Score:
        """Never below the metric's floor, or withholding an edit could pay. May raise `RequestFailed`."""
