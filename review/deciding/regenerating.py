"""Writing a case again, and saying that a stale text still fits."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from ...core.errors import InputError
from ...core.records import Case, Clip
from ...core.workfolder.basis import Basis, basis_of
from ...core.workfolder.reviewed import Outcome, is_corrected
from ...prompting.supplied.filling import is_supplied
from ...prompting.supplied.refresh import History
from ..state import ReviewState, Step

Part = Literal["case", "questions", "stale"]
"""A new case; its stale texts and its questions; or only its stale texts."""


@dataclass(frozen=True)
class RewriteJob:
    """What to write again. It mustn't repeat the `others`."""

    outcome: Outcome[Case]
    clip: Clip
    others: list[Case]
    part: Part
    history: History


@dataclass(frozen=True)
class Rewrite:
    """A decision's changes and basis. `left` has a sentence for each text that couldn't be written."""

    changes: dict[str, Any]
    basis: Basis
    left: list[str] = field(default_factory=list)


Regenerate = Callable[[RewriteJob], Rewrite]


def rewrite_case(
    state: ReviewState, regenerate: Regenerate, case_id: str, part: Part, since: int | None
) -> Step:
    """Holds no lock while the writer works."""
    snapshot = state.snapshot()
    outcome = snapshot.outcome("case", case_id)
    case = outcome.row
    if not snapshot.reviewed.has_clip(case):
        raise InputError("Its clip is left out. Keep the clip first.")
    clip = snapshot.outcome("clip", case.clip_id).row
    others = snapshot.other_wordings(case)
    rewrite = regenerate(RewriteJob(outcome, clip, others, part, _history(snapshot, outcome)))
    with state.current():
        state.check_undecided("case", case_id, len(snapshot.log) if since is None else since)
        if state.outcome("case", case_id).row != case:
            raise InputError(f"{case_id} was changed in the meantime, and stays as it is now.")
        fields = {"changes": rewrite.changes, "written_from": rewrite.basis}
        return Step(state.record([state.decision("case", case_id, "regenerate", **fields)]), rewrite.left)


def confirm_texts(state: ReviewState, case_id: str, parts: Sequence[str]) -> Step:
    """The person says that these stale texts fit the case as it is now."""
    with state.current():
        outcome = state.outcome("case", case_id)
        stale = [part for part in parts if part in outcome.stale]
        if not stale:
            return Step(None)
        basis = basis_of(outcome.row, state.clip_of(outcome.row), stale)
        return Step(state.record([state.decision("case", case_id, "confirm", written_from=basis)]))


def _history(state: ReviewState, outcome: Outcome[Case]) -> History:
    case = outcome.row
    own_words: set[int] = set()
    stored = state.stored_cases[case.id]
    own_parts = {"checklist"} if is_corrected(stored, "checklist") else set()
    if is_supplied(stored) and stored.target_prompt and "target_prompt" not in stored.written_by:
        own_parts.add("target_prompt")
    for decision in state.decisions.on("case", case.id):
        paths = list(decision.changes)
        if decision.action == "regenerate":
            own_parts -= {*paths}
        elif len(paths) == 1:  # With more, a new Becomes was carried through them.
            own_parts |= {*paths}
        if "instructions" in paths:
            own_words.clear()
        elif decision.action == "correct" and len(paths) == 1 and paths[0].endswith(".text"):
            own_words.add(int(paths[0].split(".")[1]))

    def was_written_from(text: str | None) -> bool:
        earlier = case.model_copy(update={"source_prompt": text})
        return basis_of(earlier, None)["target_prompt"] == outcome.basis["target_prompt"]

    caption = state.stored_clips[case.clip_id].caption
    texts = [stored.source_prompt, caption and caption.summary]
    for decision in state.log:
        if decision.target in (case.id, case.clip_id):
            texts += [decision.changes.get(path) for path in ("source_prompt", "caption.summary")]
    earlier = (text for text in texts if text and text != case.source_prompt and was_written_from(text))
    return History(own_words, own_parts, next(earlier, None))
