"""IVEBench's twelve metrics as published, in the protocol's order."""

from ..metrics import Metric
from ..metrics.pixels import TemporalFlickering
from . import judged, measured

METRICS: tuple[type[Metric], ...] = (
    measured.SubjectConsistency,
    measured.BackgroundConsistency,
    TemporalFlickering,
    measured.MotionSmoothness,
    measured.Vtss,
    measured.OverallSemanticConsistency,
    measured.PhraseSemanticConsistency,
    judged.InstructionSatisfaction,
    measured.QuantityAccuracy,
    measured.SemanticFidelity,
    measured.MotionFidelity,
    judged.ContentFidelity,
)
