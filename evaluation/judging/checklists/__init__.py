"""Putting a checklist to its judges."""

from .panel import JudgePanel
from .trust import uninformative_metrics
from .votes import Agreement, Verdict, agreement

__all__ = ["Agreement", "JudgePanel", "Verdict", "agreement", "uninformative_metrics"]
