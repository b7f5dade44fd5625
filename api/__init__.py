"""The public Python API: one function a command. Nothing outside this package is promised to stay."""

from ..core.audit import Finding
from ..core.errors import InputError, IvekitError, ModelError
from ..core.models.ledger import Usage
from ..core.progress import show_progress
from ..core.records import Case, Clip
from ..core.reviewed import ReviewCounts
from ..evaluation.aggregation import Coverage, Result, Scores
from ..evaluation.checklists import Agreement
from ..evaluation.comparison.intervals import Estimate
from ..evaluation.comparison.records import Correlation, Leaderboard, PairedTest, Standing
from ..evaluation.precheck import Notice
from ..prompting.assignment import Shortfall
from ..publishing.case_checks import Problem
from ..publishing.statistics import SplitCounts
from ..publishing.versions import DiffResult
from ..review.study.tally import MetricAgreement, RaterAgreement, WinRate
from ._audit import AuditResult, audit
from ._build import BuildResult, build
from ._cache import CacheKind, CacheResult, cache
from ._compare import CompareResult, compare
from ._compat_coinve import CompatCoinveResult, compat_coinve
from ._compat_ivebench import CompatIvebenchResult, compat_ivebench, compat_ivebench_average
from ._curate import CurateResult, curate
from ._datasets import ImportResult, StatsResult, ValidateResult, diff, import_dataset, stats, validate
from ._demo import DemoResult, demo
from ._edit import EditResult, edit
from ._evaluate import evaluate
from ._export import ExportResult, export
from ._models import ModelStatus, models
from ._prompt import ChecklistResult, PromptResult, checklist, prompt
from ._publish import PublishResult, publish
from ._review import ReviewResult, review
from ._running import EvaluateResult
from ._score import ScoreResult, score
from ._study import StudyResult, study

__all__ = [
    "Agreement",
    "AuditResult",
    "BuildResult",
    "CacheKind",
    "CacheResult",
    "Case",
    "ChecklistResult",
    "Clip",
    "CompareResult",
    "CompatCoinveResult",
    "CompatIvebenchResult",
    "Correlation",
    "Coverage",
    "CurateResult",
    "DemoResult",
    "DiffResult",
    "EditResult",
    "Estimate",
    "EvaluateResult",
    "ExportResult",
    "Finding",
    "ImportResult",
    "InputError",
    "IvekitError",
    "Leaderboard",
    "MetricAgreement",
    "ModelError",
    "ModelStatus",
    "Notice",
    "PairedTest",
    "Problem",
    "PromptResult",
    "PublishResult",
    "RaterAgreement",
    "Result",
    "ReviewCounts",
    "ReviewResult",
    "ScoreResult",
    "Scores",
    "Shortfall",
    "SplitCounts",
    "Standing",
    "StatsResult",
    "StudyResult",
    "Usage",
    "ValidateResult",
    "WinRate",
    "audit",
    "build",
    "cache",
    "checklist",
    "compare",
    "compat_coinve",
    "compat_ivebench",
    "compat_ivebench_average",
    "curate",
    "demo",
    "diff",
    "edit",
    "evaluate",
    "export",
    "import_dataset",
    "models",
    "prompt",
    "publish",
    "review",
    "score",
    "show_progress",
    "stats",
    "study",
    "validate",
]
