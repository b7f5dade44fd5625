"""What a metric is."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, ClassVar

from ...core.io.text import slug
from ...core.layouts import Entry
from ...core.plugins import Plugin, registered
from ...core.records import Case
from ..frames.findings import Findings
from ..frames.probes import Pair, Probe
from ..results.profiles import PROFILES, Profile
from ..results.protocols import MetricSpec
from .tools import ToolName, Tools


@dataclass(frozen=True)
class Score:
    """A metric's number for one case. `detail` is shown beside it in the report."""

    value: float
    detail: str | None = None


class Metric(Plugin, ABC):
    """Names the probes that it needs from the pass over the videos, and turns their readings into a number.

    One that uses the judge is scored in the main process, and any other in a worker, to which it is pickled.
    Scores are cached, so raise `version` with any change to how one is computed.
    """

    kind = "metric"

    floor: ClassVar[float] = 0
    """A missing edit gets the floor. Set it to the worst score, so that leaving an edit out never helps."""
    ceiling: ClassVar[float] = 1
    """The best score. Where lower is better, it lies below the floor."""
    dimension: ClassVar[str] = ""
    """Outside a benchmark, metrics of one dimension share a table. Without one, a metric has its own."""
    method: ClassVar[str] = ""
    """How it measures, in a few words for the report."""
    needs_gpu: ClassVar[bool] = False

    profiles: ClassVar[tuple[str, ...]] = tuple(PROFILES)
    replaces: ClassVar[str | None] = None
    uses: ClassVar[tuple[ToolName, ...]] = ()
    reads_source: ClassVar[bool] = True
    reads_masks: ClassVar[bool] = False
    reads_words: ClassVar[bool] = False
    """Whether text in the picture could sway it."""

    def __init__(self, tools: Tools) -> None:
        self.tools = tools

    @abstractmethod
    def probes(self, case: Case) -> tuple[Probe[Any], ...]:
        """What to read from the edit, and from the source and the masks too if the metric reads those."""

    @abstractmethod
    def score(self, case: Case, pair: Pair) -> Score:
        """The case's score, from `pair.edit[probe]` and `pair.source[probe]`."""

    def skips(self, entry: Entry) -> str | None:
        """Why the metric doesn't apply to a case, or None if it does."""
        return None

    def models(self) -> dict[str, dict[str, Any]]:
        """The identity of each model, by a short name. Finds or downloads them, and loads none."""
        return {name: self.tools.identity(name) for name in self.uses}

    def settings(self) -> dict[str, Any]:
        """What else decides the score, such as sampling and prompt hashes. It is recorded with the run."""
        return {}

    def departures(self) -> list[str]:
        """A sentence for each way in which this metric leaves the published protocol."""
        return []

    def case_key(self, case: Case, has_models: bool) -> dict[str, Any] | None:
        """The part of a case that may change the score, for its cache key."""
        return case.model_dump()

    def adjusted(self, score: Score, findings: Findings) -> Score:
        """The score as it counts, given what the inspection of the edit found."""
        return score

    @property
    def takes_masks(self) -> bool:
        """Whether it is given the masks of a case that has any. With `reads_masks` it needs them."""
        return self.reads_masks

    @property
    def judged(self) -> bool:
        return "judge" in self.uses

    @classmethod
    def table(cls) -> str:
        """The name of the table that it is shown in when it is part of no benchmark."""
        return cls.dimension or cls.name

    @classmethod
    def spec(cls, weight: float = 1, default_dimension: str = "") -> MetricSpec:
        return MetricSpec(cls.dimension or default_dimension, cls.floor, cls.ceiling, weight, cls.replaces)

    @classmethod
    def declaration_problem(cls) -> str | None:
        ends = (cls.floor, cls.ceiling)
        if not all(isinstance(end, int | float) and math.isfinite(end) for end in ends) or len(set(ends)) < 2:
            return "needs two different finite numbers as its `floor` and `ceiling`"
        if not isinstance(cls.dimension, str) or slug(cls.dimension) != cls.dimension:
            return "needs a `dimension` of small letters, digits and underscores"
        return None

    @classmethod
    def clashes_with(cls, other: type[Plugin]) -> bool:
        """A metric may have a class for each profile."""
        if not issubclass(other, Metric):
            return False
        return cls.name == other.name and bool(set(cls.profiles) & set(other.profiles))


def metrics_of(profile: Profile) -> dict[str, type[Metric]]:
    """The registered metrics that a profile scores with, by name."""
    return {metric.name: metric for metric in registered(Metric) if profile.name in metric.profiles}
