"""The public Python API: one function a command. Nothing outside this package is promised to stay."""

from ..core.errors import InputError, IvekitError, ModelError
from ..core.models.ledger import Usage
from ..core.progress import show_progress

__all__ = [
    "InputError",
    "IvekitError",
    "ModelError",
    "Usage",
    "show_progress",
]
