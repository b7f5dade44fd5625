"""Clips and cases with the decisions laid over them. The stored rows themselves never change."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, TypeVar

from ..cache import fingerprint
from ..records import Case, Clip, picture_of
from .basis import PARTS, Basis, Stale, stale_parts, stored_basis
from .decisions import Decision, Kind, not_undone
from .extent import Extent

Row = TypeVar("Row", Clip, Case)
Verdict = Literal["keep", "reject"]

REJECTED_IN_REVIEW = "review"
"""The `reason` of a clip that a person rejected."""
REJECTED_BY_HAND = "by_hand"
"""That of one whose `status` they set to `rejected` in the file, without giving a reason."""

PICTURE = "picture"
"""The part of a case's basis, and of what a decision saw, that names the extent of a fixed clip."""

_VERDICTS: dict[str, Verdict] = dict.fromkeys(("keep", "restore", "fix", "split"), "keep")
_VERDICTS["reject"] = "reject"
_MARK = "+review"


@dataclass(frozen=True)
class Outcome(Generic[Row]):
    """A row after review. `changed` names the parts that are no longer what the last decision saw.

    A case also has the `basis` of its texts, and those that are `stale` against it.
    """

    row: Row
    verdict: Verdict | None = None
    note: str = ""
    corrected: frozenset[str] = frozenset()
    changed: tuple[str, ...] = ()
    basis: Basis = field(default_factory=dict)
    stale: Stale = field(default_factory=dict)

    @property
    def is_reviewed(self) -> bool:
        return self.verdict is not None or bool(self.corrected)


class Decisions:
    """`bases` has what the stored cases were written from, by their ids."""

    def __init__(self, log: Sequence[Decision], bases: Mapping[str, Basis] | None = None) -> None:
        self._bases = bases or {}
        self._live_clips: dict[str, Clip] = {}
        self._standing: dict[tuple[Kind, str], list[Decision]] = defaultdict(list)
        for decision in not_undone(log):
            if decision.action != "undo":
                self._standing[decision.kind, decision.target].append(decision)
        self._summaries: dict[str, list[str]] = defaultdict(list)
        for decision in log:
            if "caption.summary" in decision.changes:
                self._summaries[decision.target].append(decision.changes["caption.summary"])

    def targets(self, kind: Kind) -> set[str]:
        return {target for of_kind, target in self._standing if of_kind == kind}

    def on(self, kind: Kind, target: str) -> list[Decision]:
        return self._standing.get((kind, target), [])

    def fixed(self, stored: Clip) -> Clip:
        """The clip with a person's frames and crop, and none of their other decisions."""
        fixes = [decision for decision in self.on("clip", stored.id) if decision.action == "fix"]
        if not fixes:
            return stored
        clip = with_changes(stored, fixes[-1].changes)
        clip.keep()
        return clip

    def clip(self, stored: Clip) -> Outcome[Clip]:
        decisions = self.on("clip", stored.id)
        if not decisions:
            return Outcome(stored)
        # Once curation keeps a restored clip itself, its own video and split count.
        in_the_row = ("split", "restore") if stored.status == "kept" else ("split",)
        needed = [decision for decision in decisions if decision.action not in in_the_row]
        clip, corrected, changed = _overlay(stored, needed)
        changed += _changed_parts(decisions[-1], clip_parts(stored))
        verdict, note = _verdict(decisions)
        if verdict == "reject":
            clip.reject(REJECTED_IN_REVIEW, note or "it was rejected in review")
        elif verdict == "keep" and clip.path and clip.split:
            clip.keep()
        elif verdict == "keep":
            changed.append("video")
        if clip.caption and "caption" in corrected:
            clip.caption.written_by = _marked(clip.caption.written_by)
            clip.caption.confidence = None
        clip.tag_confidence = {
            name: confidence
            for name, confidence in clip.tag_confidence.items()
            if clip.tags.get(name) == stored.tags.get(name)
        }
        return Outcome(clip, verdict, note, corrected, tuple(dict.fromkeys(changed)))

    def case(self, stored: Case, stored_clip: Clip | None) -> Outcome[Case]:
        decisions = self.on("case", stored.id)
        clip = stored_clip and self._live_clip(stored_clip)
        basis = self._basis(stored)
        case = self._following_caption(stored, stored_clip, clip)
        corrected: frozenset[str] = frozenset()
        changed = []
        if decisions:
            case, corrected, changed = _overlay(case, decisions)
            changed += _changed_parts(decisions[-1], case_parts(stored, stored_clip))
            credit_corrections(case, corrected)
            if _is_vouched_for(decisions, stored):
                case.confidence, case.doubts = None, []
        if stored_clip and clip and (clip.fixed_in_review or PICTURE in basis):
            # Another length may have moved the clip to another split.
            case = case.model_copy(update={"split": clip.split or case.split})
            if self._shows_much_else(case, basis, stored_clip, clip):
                changed.append(PICTURE)
        stale = stale_parts(case, clip, basis)
        return Outcome(case, *_verdict(decisions), corrected, tuple(dict.fromkeys(changed)), basis, stale)

    def _live_clip(self, stored: Clip) -> Clip:
        if stored.id not in self._live_clips:
            self._live_clips[stored.id] = self.clip(stored).row
        return self._live_clips[stored.id]

    def _basis(self, stored: Case) -> Basis:
        basis = stored_basis(stored, self._bases.get(stored.id, {}))
        for decision in self.on("case", stored.id):
            basis |= _written_by_old(decision) if decision.written_from is None else decision.written_from
        return basis

    def _shows_much_else(self, case: Case, basis: Basis, stored_clip: Clip, clip: Clip) -> bool:
        """Whether the clip is far from what the case was written for, or was last reviewed with."""
        decisions = self.on("case", case.id)
        name = decisions[-1].seen.get(PICTURE) if decisions else None
        then = Extent.named(name or basis.get(PICTURE, {}).get("extent", "")) or Extent.of(stored_clip)
        now = Extent.of(clip)
        if then is None or now is None or then == now:
            return False
        fixes = [decision for decision in self.on("clip", clip.id) if decision.action == "fix"]
        return not then.is_like(now) or any(case.id in fix.cuts_into for fix in fixes[-1:])

    def _following_caption(self, case: Case, stored_clip: Clip | None, clip: Clip | None) -> Case:
        """A source prompt that is a copy of its clip's summary follows the corrections of that summary."""
        if stored_clip is None or clip is None or stored_clip.id not in self._summaries:
            return case
        summaries = self._summaries[stored_clip.id]
        first = stored_clip.caption
        now = clip.caption
        if now is None or case.source_prompt not in [*summaries, (first or now).summary]:
            return case
        credits = case.written_by | {"source_prompt": now.written_by}
        return case.model_copy(update={"source_prompt": now.summary, "written_by": credits})


@dataclass(frozen=True)
class ReviewCounts:
    """Of `total` clips or cases, a person kept, rejected or corrected `reviewed`.

    `flagged` have changed since their last decision.
    """

    total: int
    reviewed: int
    rejected: int
    corrected: int
    flagged: int


def _counts(outcomes: Sequence[Outcome[Any]]) -> ReviewCounts:
    return ReviewCounts(
        total=len(outcomes),
        reviewed=sum(outcome.is_reviewed for outcome in outcomes),
        rejected=sum(outcome.verdict == "reject" for outcome in outcomes),
        corrected=sum(bool(outcome.corrected) for outcome in outcomes),
        flagged=sum(bool(outcome.changed) for outcome in outcomes),
    )


@dataclass(frozen=True)
class Reviewed:
    """Every row of a work folder, by id and in the stored order. Never save these over the stored ones."""

    clips: dict[str, Outcome[Clip]]
    cases: dict[str, Outcome[Case]]

    @classmethod
    def of(cls, clips: Sequence[Clip], cases: Sequence[Case], decisions: Decisions) -> "Reviewed":
        stored = {clip.id: clip for clip in clips}
        return cls(
            {clip.id: decisions.clip(clip) for clip in clips},
            {case.id: decisions.case(case, stored.get(case.clip_id)) for case in cases},
        )

    def kept_clips(self) -> list[Clip]:
        return [clip.row for clip in self.clips.values() if clip.row.status == "kept"]

    def live_cases(self) -> list[Case]:
        """What an export holds."""
        return [
            case.row for case in self.cases.values() if case.verdict != "reject" and self.has_clip(case.row)
        ]

    def tallies(self) -> tuple[ReviewCounts, ReviewCounts]:
        """The counts of clips and of cases. What curation left out counts only once it has been reviewed."""
        clips = [clip for clip in self.clips.values() if clip.row.status == "kept" or clip.is_reviewed]
        cases = [case for case in self.cases.values() if self.has_clip(case.row)]
        return _counts(clips), _counts(cases)

    def has_clip(self, case: Case) -> bool:
        """Whether its clip is kept, and still in the same split."""
        clip = self.clips.get(case.clip_id)
        return clip is not None and clip.row.status == "kept" and clip.row.split == case.split


def with_split_parts(stored: Sequence[Clip], log: Sequence[Decision]) -> list[Clip]:
    """The stored clips, with each that a person split off after its other part, and none that was undone."""
    splits = {decision.target for decision in log if decision.action == "split"}
    if not splits:
        return list(stored)
    standing = {decision.target: decision for decision in not_undone(log) if decision.action == "split"}
    clips = [clip for clip in stored if clip.id not in splits or clip.id in standing]
    ids = {clip.id for clip in clips}
    for part in (Clip.model_validate(split.changes) for name, split in standing.items() if name not in ids):
        earlier = [
            position
            for position, clip in enumerate(clips)
            if clip.source_hash == part.source_hash and clip.start_frame < part.start_frame
        ]
        clips.insert(earlier[-1] + 1 if earlier else len(clips), part)
    return clips


def picture_basis(clip: Clip) -> Basis:
    """What to note of the clip that a case is written for."""
    extent = Extent.of(clip)
    return {PICTURE: {"extent": extent.name}} if extent and clip.fixed_in_review else {}


def credit_corrections(case: Case, parts: Iterable[str]) -> None:
    """Notes in `written_by` that a person corrected these fields."""
    for part in sorted(parts):
        credit = part if part in ("source_prompt", "checklist") else "instructions"
        case.written_by[credit] = _marked(case.written_by.get(credit, ""))


def is_corrected(case: Case, part: str) -> bool:
    return case.written_by.get(part, "").endswith(_MARK.lstrip("+"))


def clip_parts(clip: Clip) -> dict[str, str]:
    return _fingerprints(video=picture_of(clip), caption=clip.caption, tags=clip.tags)


def case_parts(case: Case, clip: Clip | None) -> dict[str, str]:
    return _fingerprints(
        video=clip and picture_of(clip),
        instructions=[
            (instruction.text, instruction.subcategory, instruction.target, instruction.count)
            for instruction in case.instructions
        ],
        prompts=[case.source_prompt, case.target_prompt, case.target_phrase, case.target_span],
        checklist=[
            [(question.question, question.options, question.expected_answer) for question in group.questions]
            for group in case.checklist
        ],
        doubts=case.doubts,
    )


def with_changes(row: Row, changes: dict[str, Any]) -> Row:
    """A changed copy. Raises LookupError, TypeError or ValueError where the changes don't fit the row."""
    data = row.model_dump()
    for path, value in changes.items():
        *steps, last = path.split(".")
        holder: Any = data
        for step in steps:
            key: Any = int(step) if isinstance(holder, list) else step
            holder[key] = holder[key] or {}  # A clip may have no caption yet.
            holder = holder[key]
        holder[int(last) if isinstance(holder, list) else last] = deepcopy(value)
    return type(row).model_validate(data)


def _overlay(stored: Row, decisions: Sequence[Decision]) -> tuple[Row, frozenset[str], list[str]]:
    """The changed copy, the fields that a person corrected, and the fields where a change no longer fits."""
    row = stored
    corrected = set()
    misfits = []
    for decision in decisions:
        if not decision.changes:  # A verdict that came later has seen the row without the misfits.
            misfits = []
            continue
        fields = {path.partition(".")[0] for path in decision.changes}
        try:
            row = with_changes(row, decision.changes)
        except (LookupError, TypeError, ValueError):
            misfits += sorted(fields)
        else:
            if decision.action == "correct":
                corrected |= fields
            else:  # What a writer has replaced whole is no longer a person's work.
                corrected -= decision.changes.keys()
    return stored.model_copy() if row is stored else row, frozenset(corrected), misfits


def _written_by_old(decision: Decision) -> Basis:
    """Release 0.2.0 didn't note what a decision's texts were written from, so none of them can be stale."""
    follows_becomes = len(decision.changes) > 1 and any(path.endswith(".after") for path in decision.changes)
    if follows_becomes or "instructions" in decision.changes:
        return {part: {} for part in PARTS}
    written = {"target_prompt", "checklist"} if decision.action == "regenerate" else {"target_prompt"}
    return {part: {} for part in written & decision.changes.keys()}


def _verdict(decisions: Sequence[Decision]) -> tuple[Verdict | None, str]:
    """The last verdict with its note. A case with regenerated instructions is new, and has none yet."""
    judging = [
        decision
        for decision in decisions
        if decision.action in _VERDICTS or "instructions" in decision.changes
    ]
    if not judging:
        return None, ""
    return _VERDICTS.get(judging[-1].action), judging[-1].note


def _is_vouched_for(decisions: Sequence[Decision], stored: Case) -> bool:
    """Whether a person kept or corrected the case after its last doubt arose."""
    doubts = _fingerprints(doubts=stored.doubts)["doubts"]
    for decision in reversed(decisions):
        if decision.action in ("keep", "correct"):
            return decision.seen.get("doubts", doubts) == doubts
        if "instructions" in decision.changes or decision.changes.get("doubts"):
            return False
    return False


def _changed_parts(decision: Decision, now: dict[str, str]) -> list[str]:
    return [part for part, then in decision.seen.items() if now.get(part, then) != then]


def _fingerprints(**parts: Any) -> dict[str, str]:
    return {name: fingerprint(value)[:8] for name, value in parts.items()}


def _marked(writer: str) -> str:
    return (writer.removesuffix(_MARK) + _MARK).lstrip("+")
