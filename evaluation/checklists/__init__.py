"""Putting a checklist to its judges."""

from .examiner import Examiner
from .published import JUDGE as OFFICIAL_JUDGE
from .votes import Agreement, Verdict, agreement

__all__ = ["OFFICIAL_JUDGE", "Agreement", "Examiner", "Verdict", "agreement"]
