"""The public Python API: one function a command. Nothing outside this package is promised to stay."""

from ..core.errors import InputError, IvekitError, ModelError
from ..core.models.ledger import Usage
from ..core.progress import show_progress
from ..core.records import Case, Clip
from ..prompting.assignment import Shortfall
from ._build import BuildResult, build
from ._curate import CurateResult, curate
from ._export import ExportResult, export
from ._models import ModelStatus, models
from ._prompt import ChecklistResult, PromptResult, checklist, prompt

__all__ = [
    "BuildResult",
    "Case",
    "ChecklistResult",
    "Clip",
    "CurateResult",
    "ExportResult",
    "InputError",
    "IvekitError",
    "ModelError",
    "ModelStatus",
    "PromptResult",
    "Shortfall",
    "Usage",
    "build",
    "checklist",
    "curate",
    "export",
    "models",
    "prompt",
    "show_progress",
]
