from ..evaluation.comparison.intervals import Estimate
from ..evaluation.comparison.records import Correlation, Leaderboard, PairedTest, Standing
from ..review.study.tally import MetricAgreement, RaterAgreement, WinRate
from ._compare import CompareResult, compare
from ._study import StudyResult, study

__all__ = [
    "CompareResult",
    "Correlation",
    "Estimate",
    "Leaderboard",
    "MetricAgreement",
    "PairedTest",
    "RaterAgreement",
    "Standing",
    "StudyResult",
    "WinRate",
    "compare",
    "study",
]
