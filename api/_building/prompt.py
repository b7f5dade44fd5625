"""`prompt` and `checklist`: clips to cases, and cases to questions."""

from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from ...core.config.loader import Overrides
from ...core.errors import InputError
from ...core.layouts.provenance import read_provenance
from ...core.models.chat.ledger import Ledger, Usage
from ...core.records import Case, Clip
from ...core.workfolder import WorkFolder
from ...core.workfolder.basis import basis_to_store
from ...core.workfolder.reviewed import Reviewed, is_corrected
from ...prompting.checklists.writer import ChecklistWriter
from ...prompting.planning.assignment import Shortfall
from ...prompting.regions import RegionWriter
from ...prompting.supplied.writer import InstructionOutcome
from ...prompting.writing.cases import CaseWriter
from .instructions import InstructionList
from .session import PathLike, Session, open_session


@dataclass(frozen=True)
class PromptResult:
    """What `prompt` wrote. `cases` is every case of a kept clip, and `added` how many of them are new.

    The validator refused `turned_down` of the `first_drafts`. `without_region` names the local
    instructions for which no mask could be found, as `<case id>_<index>`. `without_caption` names the
    imported and restored clips that lack cases and can't be given any yet. `instructions` says what became
    of each row of the user's list.
    """

    work: Path
    cases: list[Case]
    usage: list[Usage]
    added: int = 0
    first_drafts: int = 0
    turned_down: int = 0
    shortfalls: list[Shortfall] = field(default_factory=list)
    without_region: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)
    without_caption: list[str] = field(default_factory=list)
    instructions: list[InstructionOutcome] = field(default_factory=list)

    @property
    def doubtful(self) -> list[Case]:
        return [case for case in self.cases if case.doubts]


@dataclass(frozen=True)
class ChecklistResult:
    """What `checklist` wrote. `cases` is every case of a kept clip."""

    work: Path
    cases: list[Case]
    usage: list[Usage]
    failures: list[str] = field(default_factory=list)


def prompt(
    work: PathLike,
    *,
    recipe: PathLike | None = None,
    overrides: Overrides = (),
    model: str | None = None,
    base_url: str | None = None,
    dry_run: bool = False,
    max_requests: int | None = None,
    instructions: PathLike | None = None,
) -> PromptResult:
    """Write edit cases for the clips that lack them. Existing cases stay as they are.

    With a list of `instructions`, in CSV, TSV or JSON Lines, it makes cases of those and writes no others.
    """
    ledger = Ledger(max_requests=max_requests, dry_run=dry_run)
    with open_session(
        WorkFolder(Path(work)), recipe, overrides, model, base_url, ledger, curates=False
    ) as session:
        own = InstructionList.read(Path(instructions), session) if instructions else None
        step = PromptStep(session, own)
        session.begin()
        clips = session.work.clips()
        if not session.work.reviewed().kept_clips():
            raise InputError(f"{work} has no kept clips. {work}/curation.html says why.")
        return step.run(clips)


def checklist(
    work: PathLike,
    *,
    recipe: PathLike | None = None,
    overrides: Overrides = (),
    model: str | None = None,
    base_url: str | None = None,
    dry_run: bool = False,
    max_requests: int | None = None,
) -> ChecklistResult:
    """Write a checklist for each case that has none, or a stale one that no person has worked on."""
    ledger = Ledger(max_requests=max_requests, dry_run=dry_run)
    with open_session(
        WorkFolder(Path(work)), recipe, overrides, model, base_url, ledger, curates=False
    ) as session:
        step = ChecklistStep(session)
        if not session.work.cases():
            raise InputError(f"{work} has no cases. Write some with: ivekit prompt {work}")
        session.begin()
        return step.run()


class PromptStep:
    """Writes cases and masks. Construction checks the models and the recipe's files, before any work."""

    def __init__(self, session: Session, own: InstructionList | None = None) -> None:
        self._session = session
        self._own = own
        recipe = session.recipe
        self._writer = CaseWriter(recipe, session.chat(recipe.models.writer))
        self._regions = RegionWriter(recipe.prompts, self._writer.catalog, session.cache)

    def open_cases(self, clips: list[Clip]) -> int:
        reviewed = self._reviewed(clips)
        if self._own:
            return self._own.open_rows(reviewed)
        kept = [clip for clip in reviewed.kept_clips() if clip.caption or not clip.imported_from]
        return self._writer.open_cases(kept, reviewed.live_cases()).total()

    def run(self, clips: list[Clip]) -> PromptResult:
        work, ledger = self._session.work, self._session.ledger
        reviewed = self._reviewed(clips)
        if ledger.dry_run:
            writer = self._own.writer if self._own else self._writer
            writer.plan_spending(self.open_cases(clips))
            return PromptResult(work.root, reviewed.live_cases(), ledger.usage())
        if self._own:
            return self._run_on_own(self._own, clips)
        uncaptioned = [clip for clip in reviewed.kept_clips() if clip.caption is None]
        if any(not (clip.imported_from or reviewed.clips[clip.id].verdict) for clip in uncaptioned):
            raise InputError(
                f"Clips in {work.root} have no captions. Curate again with --set captions.enabled=true."
            )
        rejected = [outcome.row for outcome in reviewed.cases.values() if outcome.verdict == "reject"]
        captioned = [clip for clip in reviewed.kept_clips() if clip.caption]
        written = self._writer.write(work, captioned, reviewed.live_cases(), rejected)
        ids = work.claim_case_ids(case.split for case in written.cases)
        for case, case_id in zip(written.cases, ids, strict=True):
            case.id = case_id
        work.add_cases(written.cases, captioned, self._session.recipe)
        without_region = self._write_regions(clips)
        live = self._reviewed(clips).live_cases()
        return PromptResult(
            work.root,
            live,
            ledger.usage(),
            added=len(written.cases),
            first_drafts=written.first_drafts,
            turned_down=written.turned_down,
            shortfalls=written.shortfalls,
            without_region=without_region,
            failures=written.failures,
            without_caption=list(self._writer.open_cases(uncaptioned, live)),
        )

    def _run_on_own(self, own: InstructionList, clips: list[Clip]) -> PromptResult:
        outcomes = own.add_cases(self._reviewed(clips))
        listed = {outcome.case_id for outcome in outcomes if outcome.case_id}
        without_region = self._write_regions(clips, only=listed)
        failed = [outcome for outcome in outcomes if outcome.status == "failed"]
        return PromptResult(
            self._session.work.root,
            self._reviewed(clips).live_cases(),
            self._session.ledger.usage(),
            added=sum(outcome.status == "added" for outcome in outcomes),
            without_region=without_region,
            failures=[f"{outcome.place}: {outcome.reason}: {outcome.detail}" for outcome in failed],
            instructions=outcomes,
        )

    def _reviewed(self, clips: list[Clip]) -> Reviewed:
        return Reviewed.of(clips, self._session.work.cases(), self._session.work.decisions())

    def _write_regions(self, clips: list[Clip], only: Collection[str] | None = None) -> list[str]:
        """Finds masks for the corrected cases, and notes them on the stored ones. Returns what has none."""
        work = self._session.work
        reviewed = self._reviewed(clips)
        decisions = work.decisions()
        provenance = read_provenance(work.root)
        # A regenerated case has its masks in its decision.
        before = {
            case.id: case
            for case in reviewed.live_cases()
            if all(decision.action != "regenerate" for decision in decisions.on("case", case.id))
            and (only is None or case.id in only)
        }
        after = {name: case.model_copy(deep=True) for name, case in before.items()}
        kept = {clip.id: clip for clip in reviewed.kept_clips()}
        stored = work.cases()
        missing = self._regions.write(work, [*after.values()], kept, provenance.digests if provenance else ())
        for case in stored:
            if case.id not in after:
                continue
            versions = (case.instructions, before[case.id].instructions, after[case.id].instructions)
            for instruction, old, new in zip(*versions, strict=False):
                if new != old:
                    instruction.region, instruction.region_source = new.region, new.region_source
        work.save_cases(stored)
        return missing


class ChecklistStep:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._writer = ChecklistWriter(session.recipe, session.chat(session.recipe.models.writer))

    def run(self, cases_to_come: int = 0, only: Collection[str] | None = None) -> ChecklistResult:
        work, ledger = self._session.work, self._session.ledger
        reviewed = work.reviewed()
        live = [case.model_copy(deep=True) for case in reviewed.live_cases()]
        outdated = _outdated(work, reviewed)
        for case in live:
            if case.id in outdated:
                case.checklist = []
        if only is not None:  # The finished ones stay, to balance the expected answers.
            live = [case for case in live if case.checklist or case.id in only]
        waiting = {case.id: case for case in live if not case.checklist}
        if ledger.dry_run:
            self._writer.plan_spending(cases_to_come + len(waiting))
            return ChecklistResult(work.root, live, ledger.usage())
        clips = {clip.id: clip for clip in reviewed.kept_clips()}
        failures = self._writer.write(work, live, clips)
        stored = work.cases()
        written = {case.id: case for case in waiting.values() if case.checklist}
        pairs = [(case, written[case.id]) for case in stored if case.id in written]
        for case, corrected in pairs:
            case.checklist = corrected.checklist
            case.written_by["checklist"] = corrected.written_by["checklist"]
        for case in stored:
            if case.id in waiting:
                _carry_doubts(case, reviewed.cases[case.id].row, waiting[case.id])
        work.save_cases(stored)
        work.bases.note(
            {case.id: basis_to_store(case, clips[case.clip_id], ["checklist"]) for case in written.values()}
        )
        return ChecklistResult(work.root, work.reviewed().live_cases(), ledger.usage(), failures)


def _outdated(work: WorkFolder, reviewed: Reviewed) -> set[str]:
    """The cases whose stale questions may be replaced, since no person has worked on them."""
    decisions = work.decisions()

    def is_untouched(case: Case) -> bool:
        touched = (
            "checklist" in decision.changes or "checklist" in (decision.written_from or {})
            for decision in decisions.on("case", case.id)
        )
        return not (is_corrected(case, "checklist") or any(touched))

    stale = (outcome.row for outcome in reviewed.cases.values() if "checklist" in outcome.stale)
    return {case.id for case in stale if is_untouched(case)}


def _carry_doubts(stored: Case, before: Case, after: Case) -> None:
    """Notes on the stored case what writing its questions did to the doubts and the confidence."""
    lifted = set(before.doubts) - set(after.doubts)
    raised = [doubt for doubt in after.doubts if doubt not in (*before.doubts, *stored.doubts)]
    stored.doubts = [doubt for doubt in stored.doubts if doubt not in lifted] + raised
    if after.confidence != before.confidence:
        stored.confidence = after.confidence
