"""Writing a case, or some of its texts, again for the review page, with the folder's own writer."""

from threading import Lock
from typing import Any

from ...core.errors import InputError
from ...core.models.chat.ledger import Ledger
from ...core.models.chat.requests import RequestFailed
from ...core.records import Case, Clip
from ...core.workfolder import WorkFolder
from ...core.workfolder.basis import basis_of, stale_parts
from ...core.workfolder.decisions import new_id
from ...prompting.checklists.writer import ChecklistWriter
from ...prompting.kinds.catalog import load_catalog
from ...prompting.regions import RegionWriter
from ...prompting.supplied.filling import as_given, is_supplied
from ...prompting.supplied.refresh import CannotRefresh, Refresher
from ...prompting.supplied.writer import SuppliedWriter
from ...prompting.writing.cases import CaseWriter
from ...review.deciding.corrections import MASK_REMOVED
from ...review.deciding.regenerating import Rewrite, RewriteJob
from .session import Session, open_session

_TEXTS = ("source_prompt", "target_prompt", "target_phrase", "target_span")
_CHECKS = ("confidence", "doubts", "language")


class Regenerator:
    """Writes a case or some of its texts again. The result becomes a decision, so that it can be undone."""

    def __init__(self, work: WorkFolder) -> None:
        self._work = work
        self._lock = Lock()

    def __call__(self, job: RewriteJob) -> Rewrite:
        with self._lock, open_session(self._work, None, (), None, None, Ledger(), curates=False) as session:
            try:
                return _whole_case(session, job) if job.part == "case" else _some_texts(session, job)
            except RequestFailed as error:
                raise InputError(f"The writer failed: {error}.") from error
            except CannotRefresh as error:
                raise InputError(str(error)) from error


def _whole_case(session: Session, job: RewriteJob) -> Rewrite:
    case, clip = job.outcome.row, job.clip
    if is_supplied(case):  # A person's instructions keep their words, and the rest is worked out again.
        new = _filler(session).fill(session.work, as_given(case, job.outcome.stale), clip)
    else:
        new = _another_case(session, case, clip, job.others)
    new.id = _working_name(case)
    _write_questions(session, new, job)
    _write_masks(session, new, clip)
    fields = {"instructions", "checklist", "written_by", *_TEXTS}
    # Where the case isn't in its caption's language, the writer has translated the source prompt.
    if not (new.language or case.language or (clip.caption and clip.caption.language)):
        fields.remove("source_prompt")
        new.source_prompt = case.source_prompt
    # A dump leaves the checks out where they are empty, and the old case's would then stay.
    changes = new.model_dump(include=fields) | {name: getattr(new, name) for name in _CHECKS}
    return Rewrite(changes, basis_of(new, clip))


def _some_texts(session: Session, job: RewriteJob) -> Rewrite:
    """The stale texts, those that become stale by them, and the questions if they are asked for."""
    case, clip = job.outcome.row, job.clip
    refresher = Refresher(_filler(session), load_catalog(session.recipe.prompts.subcategories))
    refreshed = refresher.refresh(session.work, case, clip, job.outcome.stale, job.history)
    new, written = refreshed.case, refreshed.written
    new.id = _working_name(case)
    has_stale_questions = "checklist" in stale_parts(new, clip, job.outcome.basis)
    if job.part == "stale" and has_stale_questions and "checklist" in job.history.own_parts:
        refreshed.left.append(
            "You have worked on the questions, so they stay. Write again, above them, replaces them."
        )
    elif job.part == "questions" or has_stale_questions:
        _write_questions(session, new, job)
        if new.checklist:
            written.append("checklist")
        else:
            refreshed.left.append(new.doubts[-1])
            new.checklist = case.checklist
    if not written:
        raise InputError(" ".join(refreshed.left) or "Nothing in this case is stale.")
    _write_masks(session, new, clip)
    changes = _changes(case, new)
    if "checklist" in written:
        changes |= new.model_dump(include={"checklist"}) | {
            "written_by.checklist": new.written_by["checklist"]
        }
    return Rewrite(changes, basis_of(new, clip, written), refreshed.left)


def _changes(old: Case, new: Case) -> dict[str, Any]:
    """Field by field, so that the person's own corrections and their verdict stand."""
    names = (*_TEXTS, *_CHECKS)
    changes = {name: getattr(new, name) for name in names if getattr(new, name) != getattr(old, name)}
    for index, (before, after) in enumerate(zip(old.instructions, new.instructions, strict=True)):
        then = dict(before)
        changes |= {f"instructions.{index}.{name}": value for name, value in after if value != then.get(name)}
    return changes


def _working_name(case: Case) -> str:
    """A name of its own gives other random choices, and masks that don't replace the old ones."""
    return f"{case.id}-{new_id()[:6]}"


def _filler(session: Session) -> SuppliedWriter:
    return SuppliedWriter(session.recipe, session.chat(session.recipe.models.writer))


def _another_case(session: Session, case: Case, clip: Clip, others: list[Case]) -> Case:
    if clip.caption is None:
        raise InputError("Its clip has no caption. Write one, or curate again.")
    writer = CaseWriter(session.recipe, session.chat(session.recipe.models.writer))
    earlier_forms = sum(other.id == case.id for other in others)
    new = writer.rewrite(session.work, clip, case, others, earlier_forms)
    if new is None:
        raise InputError(
            "The writer has no other valid case of this subcategory for the clip. "
            "Choose another subcategory, and regenerate again."
        )
    return new


def _write_questions(session: Session, new: Case, job: RewriteJob) -> None:
    new.checklist = []
    finished = [other for other in job.others if other.checklist]  # They balance the expected answers.
    writer = ChecklistWriter(session.recipe, session.chat(session.recipe.models.writer))
    if failures := writer.write(session.work, [*finished, new], {job.clip.id: job.clip}):
        raise InputError(f"No questions could be written: {failures[0].partition(': ')[2]}.")


def _write_masks(session: Session, new: Case, clip: Clip) -> None:
    for instruction in new.instructions:
        if instruction.region_source == MASK_REMOVED:
            instruction.region_source = None
    prompts = session.recipe.prompts
    regions = RegionWriter(prompts, load_catalog(prompts.subcategories), session.cache)
    regions.write(session.work, [new], {clip.id: clip})
