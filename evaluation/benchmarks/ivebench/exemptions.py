"""The kinds of edit to which IVEBench doesn't apply a metric."""

from collections.abc import Sequence

from ....core.records import Instruction
from ...results.labels import labels_of

_MOVING = {"subject_motion_editing", "camera_motion_editing", "event effect"}


def exemption(metric: str, instructions: Sequence[Instruction]) -> str | None:
    """Why the metric doesn't apply to this kind of edit, or None if it does."""
    labels = {label for instruction in instructions for label in labels_of(instruction)}
    if metric == "motion_fidelity" and labels & _MOVING:
        return "the edit is meant to change the motion"
    if metric == "quantity_accuracy" and "quantity_modification" not in labels:
        return "the edit doesn't change a quantity"
    return None
