"""Choosing each case's alignment: as the flags say, or by its pixels, with the folder to settle doubts."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from ...frames.alignment import AUTO, AXES, Alignment, AlignmentChoice, Axis, possible_times
from ...results.rows import Aligned
from .record import Inspection

# The confidence is full where the best way leads by this much, and the edges match this well at all.
_CLEAR_LEAD = 0.05
_CLEAR_FIT = 0.3
_SURE = 0.3
_FOLDER_AGREES = 0.75
_ALIKE = {"sample": "spread", "spread": "sample"}


@dataclass(frozen=True)
class _Evidence:
    """What one case's pixels say on one axis. `best` has every way that gives the best result."""

    ways: list[str]
    best: list[str]
    confidence: float | None
    """None where all ways come to the same."""

    @property
    def is_sure(self) -> bool:
        return self.confidence is not None and self.confidence >= _SURE


def choose_alignments(inspections: Mapping[str, Inspection], choice: AlignmentChoice) -> dict[str, Aligned]:
    aligned = {case_id: Aligned() for case_id in inspections}
    for axis in AXES:
        evidence = {case_id: _evidence(inspection, axis) for case_id, inspection in inspections.items()}
        asked = getattr(choice, axis)
        usual = getattr(choice.usual, axis)
        agreed = _agreed(list(evidence.values()))
        for case_id, own in evidence.items():
            result = aligned[case_id]
            setattr(result, axis, _chosen(own, agreed, usual) if asked == AUTO else asked)
            if own.confidence is not None:
                result.confidence[axis] = own.confidence
            if asked == AUTO and own.confidence is not None and not own.is_sure:
                result.unsure.append(axis)
            if asked != AUTO and own.is_sure and not _comes_to(asked, own, inspections[case_id], axis):
                result.contradicted[axis] = own.best[0]
    return aligned


def _evidence(inspection: Inspection, axis: Axis) -> _Evidence:
    fits = inspection.fits
    if axis == "size":
        by_way = {size: max(by_time.values()) for size, by_time in fits.items()}
        results = {size: size for size in by_way}
    else:
        results = possible_times(inspection.source, inspection.edit)
        by_way = {time: max(by_time[time] for by_time in fits.values()) for time in results}
    winner = max(by_way, key=lambda way: by_way[way])
    best = [way for way in by_way if results[way] == results[winner]]
    others = [fit for way, fit in by_way.items() if way not in best]
    # A longer edit must be aligned in some way, since the published one matches no frames at all.
    if not others and (axis == "size" or inspection.edit.frames <= inspection.source.frames):
        return _Evidence(list(by_way), best, None)
    lead = by_way[winner] - max(others, default=0)
    confidence = min(1, lead / _CLEAR_LEAD) * min(1, max(0, by_way[winner]) / _CLEAR_FIT)
    return _Evidence(list(by_way), best, round(confidence, 2))


def _agreed(evidence: list[_Evidence]) -> str | None:
    sure = [own for own in evidence if own.is_sure]
    votes = Counter("sample" if way == "spread" else way for own in sure for way in own.best)
    return next((way for way, count in votes.most_common(1) if count >= _FOLDER_AGREES * len(sure)), None)


def _chosen(own: _Evidence, agreed: str | None, usual: str) -> str:
    if own.confidence is None:
        return usual
    preferred = [way for name in (agreed, usual) if name for way in (name, _ALIKE.get(name))]
    allowed = own.best if own.is_sure or (own.confidence and not agreed) else own.ways
    return next(way for way in (*preferred, *own.best) if way and way in allowed)


def _comes_to(asked: str, own: _Evidence, inspection: Inspection, axis: Axis) -> bool:
    if axis == "size":
        return asked in own.best
    given, found = (
        Alignment(time=way).matched(inspection.source, inspection.edit) for way in (asked, own.best[0])
    )
    return given == found and Alignment(time=asked).used_frames(inspection.source, inspection.edit) == len(
        found
    )
