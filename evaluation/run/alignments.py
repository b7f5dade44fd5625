"""A run's alignments in sum, for its summary."""

from collections import Counter
from collections.abc import Sequence
from statistics import fmean
from typing import Any

from ..frames.alignment import AXES, Alignment
from ..results.rows import Aligned, EditRow

_DEPARTURES = {
    "stretch": "Sources are stretched to the edit's size, not cropped.",
    "first": "Sources keep their first frames, not evenly spaced ones.",
    "spread": "Sources that are shorter than their edit are slowed down to its length.",
    "rate": "Sources are resampled to the edit's frame rate, not evenly.",
    "every2": "Sources keep every second frame, not evenly spaced ones.",
    "every3": "Sources keep every third frame, not evenly spaced ones.",
}


def describe_alignments(rows: Sequence[EditRow]) -> dict[str, Any]:
    """The commonest way on each axis, what the pixels showed, and where they contradict the flags."""
    aligned = _aligned(rows)
    commonest, found = {}, {}
    for axis in AXES:
        telling = [case for case in aligned if axis in case.confidence]
        ways = Counter(getattr(case, axis) for case in telling or aligned)
        commonest[axis] = max(sorted(ways), key=lambda way: ways[way], default=getattr(Alignment, axis))
        if telling:
            found[axis] = {
                "cases": dict(sorted(ways.items())),
                "unsure": sum(axis in case.unsure for case in telling),
                "confidence": round(fmean(case.confidence[axis] for case in telling), 2),
            }
    return {"alignment": commonest, "alignment_found": found, "alignment_warnings": alignment_warnings(rows)}


def alignment_warnings(rows: Sequence[EditRow]) -> list[str]:
    contradictions = Counter(
        (axis, getattr(case, axis), way) for case in _aligned(rows) for axis, way in case.contradicted.items()
    )
    return [
        f"The pixels of {count} of the edits contradict --align-{axis} {used}: they fit '{way}'. Scores that "
        f"compare them with their sources are too low. --align-{axis} auto follows the pixels."
        for (axis, used, way), count in sorted(contradictions.items())
    ]


def alignment_departures(rows: Sequence[EditRow]) -> list[str]:
    used = {getattr(case, axis) for case in _aligned(rows) for axis in AXES}
    return [sentence for way, sentence in _DEPARTURES.items() if way in used]


def _aligned(rows: Sequence[EditRow]) -> list[Aligned]:
    return [row.aligned for row in rows if row.aligned]
