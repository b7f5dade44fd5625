"""What the page is sent: a light row for each card of the grid, and everything about the open one."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any, get_args

from ..core.errors import IvekitError
from ..core.layouts.answers import ANSWERS
from ..core.records import Clip, SubjectKind, SubjectRole
from ..core.vocabulary.taxonomy import CHECKLIST_METRICS, TAG_DIMENSIONS, title
from ..core.workfolder.decisions import Decision, Kind
from ..core.workfolder.findings import FINDINGS
from ..core.workfolder.reviewed import Outcome
from ..curation.pipeline.fixing import SMALLEST_SIDE
from ..curation.quality.filters import THRESHOLDS
from ..curation.sources import crop_text
from .deciding.verdicts import split_for
from .names import causes
from .previews import Previews
from .progress_tab import leading_kind
from .remarks import Remark
from .state import ReviewState, stamp

Json = dict[str, Any]


def rows(state: ReviewState, epoch: str, position: int) -> Json:
    """The rows that have changed since a tab last asked, or all if the folder was read anew."""
    answer = {}
    if epoch == state.epoch:
        clips, cases = state.touched_by(state.log[position:])
    else:
        clips, cases = state.reviewed.clips, state.reviewed.cases
        answer["folder"] = _folder(state)
    return answer | {
        "epoch": state.epoch,
        "position": len(state.log),
        "audit": str(stamp(state.work.root / FINDINGS)),
        "clip": [_clip_row(state, clip_id) for clip_id in clips],
        "case": [_case_row(state, case_id) for case_id in cases],
    }


def clip_detail(state: ReviewState, previews: Previews, clip_id: str) -> Json:
    outcome = state.outcome("clip", clip_id)
    stored = state.stored_clips[clip_id]
    detail = _detail(state, "clip", outcome) | {"cases": state.cases_of.get(clip_id, [])}
    detail["curation"] = stored.model_dump(include={"status", "reason", "detail"})
    detail["measures"] = _measures(outcome.row, state)
    detail["listed_span"] = previews.listed_span(outcome.row)
    detail["listed_crop"] = outcome.row.crop and crop_text(outcome.row.crop)
    try:
        detail["frame"] = previews.frame_size(stored)
    except IvekitError as error:
        detail["no_source"] = str(error)
    try:
        if not outcome.row.path:
            split_for(stored, state.recipe)
    except IvekitError as error:
        detail["no_restoring"] = str(error)
    return detail


def fixing_limits(state: ReviewState, previews: Previews, clip_id: str) -> Json:
    """What the source and the recipe allow a fix."""
    scan = previews.scan(state.outcome("clip", clip_id).row)
    splits = {name: [split.min_frames, split.max_frames] for name, split in state.recipe.splits.items()}
    shape = {"size": scan.size, "pixel_aspect": scan.pixel_aspect, "frames": scan.frames}
    return shape | {"splits": splits, "smallest_side": SMALLEST_SIDE}


def case_detail(state: ReviewState, case_id: str, remarks: Sequence[Remark]) -> Json:
    outcome = state.outcome("case", case_id)
    clip = state.reviewed.clips.get(outcome.row.clip_id)
    shown = {"id", "path", "width", "height", "fps", "caption"}
    return _detail(state, "case", outcome) | {
        "clip": clip.row.model_dump(include=shown) if clip else None,
        "stale": {part: causes(inputs) for part, inputs in state.outcome("case", case_id).stale.items()},
        "remarks": [asdict(remark) for remark in remarks],
    }


def undone_step(decisions: Sequence[Decision]) -> Json:
    """What an undo or a redo took back, so that the page can go there."""
    first = decisions[0]
    count = sum(decision.action == first.action for decision in decisions)
    return {
        "kind": first.kind,
        "target": first.target,
        "action": first.action,
        "count": count,
        "id": first.undoes,
    }


def _detail(state: ReviewState, kind: Kind, outcome: Outcome[Any]) -> Json:
    written = state.stored_clips[outcome.row.id] if kind == "clip" else state.as_written(outcome.row.id)
    return {
        "kind": kind,
        "id": outcome.row.id,
        "row": outcome.row.model_dump(),
        "written": written.model_dump(),
        "changed": outcome.changed,
        "history": [
            {
                "time": decision.time,
                "action": decision.action,
                "paths": list(decision.changes or decision.written_from or {}),
                "note": decision.note,
            }
            for decision in state.decisions.on(kind, outcome.row.id)
        ],
    }


def _common_fields(outcome: Outcome[Any]) -> Json:
    return {
        "id": outcome.row.id,
        "split": outcome.row.split,
        "verdict": outcome.verdict,
        "corrected": bool(outcome.corrected),
        "flagged": bool(outcome.changed),
        "note": outcome.note,
    }


def _clip_row(state: ReviewState, clip_id: str) -> Json:
    outcome = state.reviewed.clips[clip_id]
    clip = outcome.row
    return _common_fields(outcome) | {
        "name": state.names.whole(clip),
        "file": state.names.file(clip),
        "place": state.names.place(clip),
        "fixed": clip.fixed_in_review,
        "video": clip.path,
        "text": clip.caption.summary if clip.caption else (clip.detail or ""),
        "included": clip.status == "kept",
        "reason": clip.reason,
        "written": clip.path is not None,
        "pictured": clip.crop is not None or clip.path is not None,
        "size": [clip.width, clip.height],
        "seconds": round(clip.frames / clip.fps, 1) if clip.fps else 0,
        "doubts": 0 if outcome.verdict else len(clip.possible_overlays),
        "tags": clip.tags,
        "measures": clip.measures,
    }


def _case_row(state: ReviewState, case_id: str) -> Json:
    outcome = state.reviewed.cases[case_id]
    case = outcome.row
    has_clip = state.reviewed.has_clip(case)
    return _common_fields(outcome) | {
        "clip": case.clip_id,
        "text": case.edit_prompt,
        "included": has_clip and outcome.verdict != "reject",
        "reason": None if has_clip else "clip_left_out",
        "category": case.instructions[0].category,
        "subcategory": leading_kind(case, state),
        "confidence": case.confidence,
        "doubts": len(case.doubts),
        "stale": bool(outcome.stale),
    }


def _measures(clip: Clip, state: ReviewState) -> list[Json]:
    quality = state.recipe.quality
    measures = []
    for name, value in clip.measures.items():
        checks = [check for check in THRESHOLDS if check.measure == name and check.limit(quality) is not None]
        limits = {"min" if check.is_minimum else "max": check.limit(quality) for check in checks}
        fails = any(check.complaint(clip.measures, quality) for check in checks)
        measures.append({"name": name, "value": value, "fails": fails} | limits)
    return measures


def _folder(state: ReviewState) -> Json:
    return {
        "name": state.work.root.resolve().name,
        "path": str(state.work.root),
        "writer": state.recipe.models.writer.public_name,
        "tags": TAG_DIMENSIONS,
        "subcategories": list(state.catalog),
        "metrics": [title(metric) for metric in CHECKLIST_METRICS],
        "answers": ANSWERS,
        "kinds": get_args(SubjectKind),
        "roles": get_args(SubjectRole),
    }
