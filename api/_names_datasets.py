from ..publishing.case_checks import Problem
from ..publishing.statistics import SplitCounts
from ..publishing.versions import DiffResult
from ._datasets import ImportResult, StatsResult, ValidateResult, diff, import_dataset, stats, validate
from ._publish import PublishResult, publish

__all__ = [
    "DiffResult",
    "ImportResult",
    "Problem",
    "PublishResult",
    "SplitCounts",
    "StatsResult",
    "ValidateResult",
    "diff",
    "import_dataset",
    "publish",
    "stats",
    "validate",
]
