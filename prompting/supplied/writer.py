"""Turning rows into cases: each finds its clip, is told from what the folder has, and is filled in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from ...core.config.recipe import Recipe
from ...core.io.progress import track
from ...core.io.text import one_line
from ...core.models.chat.client import Chat
from ...core.models.chat.requests import RequestFailed
from ...core.models.chat.templates import PromptTemplates
from ...core.records import Caption, Case, Clip
from ...core.workfolder import WorkFolder
from ..kinds.catalog import load_catalog
from ..writing.cases import TEMPLATES, writes_freely
from .filling import filled
from .matching import ClipFinder, Unusable
from .model_filler import ModelFiller
from .rows import Row
from .rule_filler import RuleFiller

_NO_CAPTION = "Its clip has no caption, so it has no source prompt. Write one."


@dataclass(frozen=True)
class InstructionOutcome:
    """What became of one row of a list of instructions.

    It was `added` as a case, is `present` as one already, or is `left_out`, or has `failed` and is tried
    again by a rerun. The last two have a `reason`, which is a code, and a sentence as `detail`.
    """

    place: str
    status: Literal["added", "present", "left_out", "failed"]
    case_id: str | None = None
    reason: str | None = None
    detail: str = ""


@dataclass(frozen=True)
class _Job:
    number: int
    case: Case
    clip: Clip


@dataclass
class _Plan:
    """By row number: the rows to fill in, those that are settled, and those that repeat an earlier row."""

    jobs: list[_Job]
    outcomes: dict[int, InstructionOutcome]
    repeats: dict[int, int]


class SuppliedWriter:
    def __init__(self, recipe: Recipe, chat: Chat) -> None:
        self._chat = chat
        self._recipe = recipe
        catalog = load_catalog(recipe.prompts.subcategories)
        self._filler = RuleFiller(catalog)
        if writes_freely(recipe, chat):
            self._filler = ModelFiller(catalog, chat, PromptTemplates(TEMPLATES, recipe.templates_dir))

    def plan_spending(self, cases: int) -> None:
        """Count the requests for a dry run. Rules ask nothing."""
        if isinstance(self._filler, ModelFiller):
            self._chat.ledger.plan(self._chat.settings, cases, 1800, 1, 250)

    def open_rows(self, work: WorkFolder, rows: Sequence[Row], finder: ClipFinder) -> int:
        return len(_plan(work, rows, finder).jobs)

    def write(self, work: WorkFolder, rows: Sequence[Row], finder: ClipFinder) -> list[InstructionOutcome]:
        """Adds the new cases to the folder, without masks and questions. Returns an outcome for each row."""
        plan = _plan(work, rows, finder)
        outcomes = plan.outcomes
        cases: dict[int, Case] = {}
        results = self._chat.map(lambda job: self.fill(work, job.case, job.clip), plan.jobs)
        for job, result in track(results, len(plan.jobs), "Reading instructions"):
            if isinstance(result, RequestFailed):
                place = rows[job.number].place
                outcomes[job.number] = InstructionOutcome(place, "failed", None, result.reason, result.detail)
            else:
                cases[job.number] = result
        new = [cases[number] for number in sorted(cases)]
        unnamed = [case for case in new if not case.id]
        ids = work.claim_case_ids((case.split for case in unnamed), taken=[job.case for job in plan.jobs])
        for case, case_id in zip(unnamed, ids, strict=True):
            case.id = case_id
        work.add_cases(new, [job.clip for job in plan.jobs], self._recipe)
        for number, case in cases.items():
            outcomes[number] = InstructionOutcome(rows[number].place, "added", case.id)
        for number, first in plan.repeats.items():
            detail = f"It repeats {rows[first].place}."
            outcomes[number] = InstructionOutcome(
                rows[number].place, "left_out", outcomes[first].case_id, "repeated", detail
            )
        return [outcomes[number] for number in range(len(rows))]

    def fill(self, work: WorkFolder, given: Case, clip: Clip) -> Case:
        """The case with whatever it lacks, but for masks and questions. Raises `RequestFailed`."""
        caption = clip.caption
        if given.source_prompt and not (caption and caption.summary == given.source_prompt):
            known = caption or Caption(summary="")
            own = known.model_copy(update={"summary": given.source_prompt, "language": given.language})
            clip = clip.model_copy(update={"caption": own})
        filling = self._filler.fill(given, clip, work.video(clip))
        credits = {"source_prompt": self._filler.name} if filling.source_prompt else {}
        if not filling.source_prompt and clip.caption:
            filling.source_prompt = clip.caption.summary
            credits["source_prompt"] = clip.caption.written_by
        if filling.target_prompt:
            credits["target_prompt"] = self._filler.name
        if not filling.source_prompt:
            filling.doubts.append(_NO_CAPTION)
        case = filled(given, filling)
        case.written_by = credits | given.written_by
        return case


def _plan(work: WorkFolder, rows: Sequence[Row], finder: ClipFinder) -> _Plan:
    reviewed = work.reviewed()
    # A row is known by its words as they were stored, and as a person has corrected them since.
    stored = work.cases()
    present = {
        _wording(case): case.id for case in (*stored, *(outcome.row for outcome in reviewed.cases.values()))
    }
    ids = {case.id.casefold() for case in stored}
    first_rows: dict[tuple[str, ...], int] = {}
    plan = _Plan([], {}, {})
    for number, row in enumerate(rows):
        try:
            if row.case is None:
                raise Unusable("invalid", row.fault)
            clip = finder.find(row)
            case = row.case.model_copy(update={"clip_id": clip.id, "split": clip.split or ""})
            if case_id := present.get(_wording(case)):
                is_rejected = reviewed.cases[case_id].verdict == "reject"
                detail = "It was rejected in review." if is_rejected else ""
                plan.outcomes[number] = InstructionOutcome(row.place, "present", case_id, detail=detail)
            elif _wording(case) in first_rows:
                plan.repeats[number] = first_rows[_wording(case)]
            else:
                _check_place(row.case, clip, ids)
                ids.add(case.id.casefold())
                first_rows[_wording(case)] = number
                plan.jobs.append(_Job(number, case, clip))
        except Unusable as why:
            plan.outcomes[number] = InstructionOutcome(row.place, "left_out", None, why.reason, str(why))
    return plan


def _check_place(given: Case, clip: Clip, ids: set[str]) -> None:
    if given.split and given.split != clip.split:
        raise Unusable("other_split", f"Its clip is in the split {clip.split}, not {given.split}.")
    if given.id and given.id.casefold() in ids:
        raise Unusable(
            "id_taken", f"Another case has the id {given.id}. To reword that one, use `ivekit review`."
        )


def _wording(case: Case) -> tuple[str, ...]:
    return case.clip_id, *(one_line(part.text).casefold().rstrip(".!。") for part in case.instructions)
