"""The public Python API: one function a command. Nothing outside this package is promised to stay."""

from ..core.errors import InputError, IvekitError, ModelError
from ..core.io.progress import show_progress
from ..core.layouts.entries import DatasetFolder, Entry
from ..core.models.chat.ledger import Usage
from ..core.models.chat.provider import Provider
from ..core.plugins import load_plugin, register
from ..core.records import Case, Clip, Instruction, Overlay
from ..core.workfolder.findings import Finding
from ..core.workfolder.reviewed import ReviewCounts
from ..curation.quality.base import Filter
from ..evaluation.benchmarks import Benchmark
from ..evaluation.editing.base import EditJob, Editor
from ..evaluation.frames.probes import Meter, Pair, Picture, Sampling, Watch
from ..evaluation.inputs.checks import Notice
from ..evaluation.judging.checklists import Agreement
from ..evaluation.metrics import Metric, Score
from ..evaluation.reports.leaderboard.records import Leaderboard, PairedTest, Standing
from ..evaluation.results.aggregation import Coverage, Result, Scores
from ..evaluation.results.statistics.correlations import Correlation
from ..evaluation.results.statistics.intervals import Estimate
from ..prompting.planning.assignment import Shortfall
from ..prompting.supplied.writer import InstructionOutcome
from ..publishing.cards.statistics import SplitCounts
from ..publishing.checks.cases import Problem
from ..publishing.versions.diff import DiffResult
from ..review.study.tally import MetricAgreement, RaterAgreement, WinRate
from ._building.build import BuildResult, build
from ._building.clean import CleanResult, clean
from ._building.curate import CurateResult, curate
from ._building.export import ExportResult, export
from ._building.prompt import ChecklistResult, PromptResult, checklist, prompt
from ._building.review import ReviewResult, review
from ._cache import CacheKind, CacheResult, cache
from ._compat.coinve import CompatCoinveResult, compat_coinve
from ._compat.ivebench import CompatIvebenchResult, compat_ivebench, compat_ivebench_average
from ._datasets import ImportResult, StatsResult, ValidateResult, diff, import_dataset, stats, validate
from ._demo import DemoResult, demo
from ._loading import Cases, LoadedCase, load
from ._plugins import ListResult, Registered, list_registered
from ._publish import PublishResult, publish
from ._scoring.audit import AuditResult, audit
from ._scoring.compare import CompareResult, compare
from ._scoring.edit import EditResult, edit
from ._scoring.evaluate import evaluate
from ._scoring.evaluator import Evaluator
from ._scoring.figure import FigureResult, figure
from ._scoring.merge import MergeResult, merge
from ._scoring.running import EvaluateResult
from ._scoring.score import ScoreResult, score
from ._scoring.study import StudyResult, study
from ._setup.checks import Check
from ._setup.doctor import DoctorResult, doctor, fetch
from ._setup.models import ModelStatus, models

__all__ = [
    "Agreement",
    "AuditResult",
    "Benchmark",
    "BuildResult",
    "CacheKind",
    "CacheResult",
    "Case",
    "Cases",
    "Check",
    "ChecklistResult",
    "CleanResult",
    "Clip",
    "CompareResult",
    "CompatCoinveResult",
    "CompatIvebenchResult",
    "Correlation",
    "Coverage",
    "CurateResult",
    "DatasetFolder",
    "DemoResult",
    "DiffResult",
    "DoctorResult",
    "EditJob",
    "EditResult",
    "Editor",
    "Entry",
    "Estimate",
    "EvaluateResult",
    "Evaluator",
    "ExportResult",
    "FigureResult",
    "Filter",
    "Finding",
    "ImportResult",
    "InputError",
    "Instruction",
    "InstructionOutcome",
    "IvekitError",
    "Leaderboard",
    "ListResult",
    "LoadedCase",
    "MergeResult",
    "Meter",
    "Metric",
    "MetricAgreement",
    "ModelError",
    "ModelStatus",
    "Notice",
    "Overlay",
    "Pair",
    "PairedTest",
    "Picture",
    "Problem",
    "PromptResult",
    "Provider",
    "PublishResult",
    "RaterAgreement",
    "Registered",
    "Result",
    "ReviewCounts",
    "ReviewResult",
    "Sampling",
    "Score",
    "ScoreResult",
    "Scores",
    "Shortfall",
    "SplitCounts",
    "Standing",
    "StatsResult",
    "StudyResult",
    "Usage",
    "ValidateResult",
    "Watch",
    "WinRate",
    "audit",
    "build",
    "cache",
    "checklist",
    "clean",
    "compare",
    "compat_coinve",
    "compat_ivebench",
    "compat_ivebench_average",
    "curate",
    "demo",
    "diff",
    "doctor",
    "edit",
    "evaluate",
    "export",
    "fetch",
    "figure",
    "import_dataset",
    "list_registered",
    "load",
    "load_plugin",
    "merge",
    "models",
    "prompt",
    "publish",
    "register",
    "review",
    "score",
    "show_progress",
    "stats",
    "study",
    "validate",
]
