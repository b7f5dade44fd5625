"""IVEBench's metrics. To add one, write a `Metric`, list it here, and give it a slot in `protocols.py`."""

from .base import Metric, Score, Tools
from .consistency import BackgroundConsistency, SubjectConsistency
from .motion import MotionFidelity
from .pixels import MotionSmoothness, TemporalFlickering
from .quantity import QuantityAccuracy
from .ratings import ContentFidelity, InstructionSatisfaction
from .semantic import (
    OverallSemanticConsistency,
    PhraseSemanticConsistency,
    SemanticFidelity,
    TechnicalQuality,
)

__all__ = ["METRICS", "Metric", "Score", "Tools"]

METRICS: dict[str, tuple[type[Metric], ...]] = {
    "portable": (
        SubjectConsistency,
        BackgroundConsistency,
        TemporalFlickering,
        MotionSmoothness,
        TechnicalQuality,
        OverallSemanticConsistency,
        PhraseSemanticConsistency,
        InstructionSatisfaction,
        QuantityAccuracy,
        SemanticFidelity,
        MotionFidelity,
        ContentFidelity,
    ),
}
"""The metrics of each profile."""
