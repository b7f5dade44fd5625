"""The public Python API: one function a command. Nothing outside this package is promised to stay."""

from ..core.errors import InputError, IvekitError, ModelError
from ..core.models.ledger import Usage
from ..core.progress import show_progress
from ..core.records import Case, Clip
from ..evaluation.aggregation import Coverage, Result, Scores
from ..evaluation.checklists import Agreement
from ..evaluation.precheck import Notice
from ..prompting.assignment import Shortfall
from ._build import BuildResult, build
from ._cache import CacheKind, CacheResult, cache
from ._compat_ivebench import CompatIvebenchResult, compat_ivebench, compat_ivebench_average
from ._curate import CurateResult, curate
from ._demo import DemoResult, demo
from ._edit import EditResult, edit
from ._evaluate import EvaluateResult, evaluate
from ._export import ExportResult, export
from ._models import ModelStatus, models
from ._names_checklists import *  # noqa: F403
from ._names_compare import *  # noqa: F403
from ._names_datasets import *  # noqa: F403
from ._names_review import *  # noqa: F403
from ._prompt import ChecklistResult, PromptResult, checklist, prompt
from ._score import ScoreResult, score

__all__ = [
    "Agreement",
    "BuildResult",
    "CacheKind",
    "CacheResult",
    "Case",
    "ChecklistResult",
    "Clip",
    "CompatIvebenchResult",
    "Coverage",
    "CurateResult",
    "DemoResult",
    "EditResult",
    "EvaluateResult",
    "ExportResult",
    "InputError",
    "IvekitError",
    "ModelError",
    "ModelStatus",
    "Notice",
    "PromptResult",
    "Result",
    "ScoreResult",
    "Scores",
    "Shortfall",
    "Usage",
    "build",
    "cache",
    "checklist",
    "compat_ivebench",
    "compat_ivebench_average",
    "curate",
    "demo",
    "edit",
    "evaluate",
    "export",
    "models",
    "prompt",
    "score",
    "show_progress",
]
