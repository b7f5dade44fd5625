"""`prompt` and `checklist`: clips to cases, and cases to questions."""

from dataclasses import dataclass, field
from pathlib import Path

from ..core.errors import InputError
from ..core.models.ledger import Ledger, Usage
from ..core.records import Case, Clip
from ..core.workfolder import WorkFolder, live_cases
from ..prompting.assignment import Shortfall
from ..prompting.cases import CaseWriter
from ..prompting.checklists import ChecklistWriter
from ..prompting.regions import RegionWriter
from ._session import Overrides, PathLike, Session, open_session


@dataclass(frozen=True)
class PromptResult:
    """`cases` is every case of a kept clip, and `added` how many of them are new.

    The validator refused `turned_down` of the `first_drafts`. `without_region` names the local
    instructions for which no mask could be found, as `<case id>_<index>`.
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


@dataclass(frozen=True)
class ChecklistResult:
    """`cases` is every case of a kept clip."""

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
) -> PromptResult:
    """Write edit cases for the clips that lack them. Existing cases stay as they are."""
    ledger = Ledger(max_requests=max_requests, dry_run=dry_run)
    with open_session(
        WorkFolder(Path(work)), recipe, overrides, model, base_url, ledger, curates=False
    ) as session:
        step = PromptStep(session)
        session.begin()
        clips = session.work.clips()
        if not any(clip.status == "kept" for clip in clips):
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
    """Write a checklist for each case that has none."""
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
    """Construction checks the models and the recipe's files, before any work."""

    def __init__(self, session: Session) -> None:
        recipe, self._session = session.recipe, session
        self._writer = CaseWriter(recipe, session.chat(recipe.models.writer))
        self._regions = RegionWriter(recipe.prompts, self._writer.catalog, session.cache)

    def open_cases(self, clips: list[Clip]) -> int:
        kept = [clip for clip in clips if clip.status == "kept"]
        return self._writer.open_cases(kept, live_cases(self._session.work.cases(), kept)).total()

    def run(self, clips: list[Clip]) -> PromptResult:
        work, ledger = self._session.work, self._session.ledger
        kept, cases = {clip.id: clip for clip in clips if clip.status == "kept"}, work.cases()
        if ledger.dry_run:
            self._writer.plan_spending(self.open_cases(clips))
            return PromptResult(work.root, live_cases(cases, clips), ledger.usage())
        if any(clip.caption is None for clip in kept.values()):
            raise InputError(
                f"Clips in {work.root} have no captions. Curate again with --set captions.enabled=true."
            )
        written = self._writer.write(work, list(kept.values()), live_cases(cases, clips))
        ids = work.claim_case_ids(case.split for case in written.cases)
        for case, case_id in zip(written.cases, ids, strict=True):
            case.id = case_id
        cases += written.cases
        work.save_cases(cases)
        without_region = self._regions.write(work, live := live_cases(cases, clips), kept)
        work.save_cases(cases)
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
        )


class ChecklistStep:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._writer = ChecklistWriter(session.recipe, session.chat(session.recipe.models.writer))

    def run(self, cases_to_come: int = 0) -> ChecklistResult:
        work, ledger = self._session.work, self._session.ledger
        kept, cases = {clip.id: clip for clip in work.clips() if clip.status == "kept"}, work.cases()
        live = live_cases(cases, kept.values())
        if ledger.dry_run:
            self._writer.plan_spending(cases_to_come + sum(not case.checklist for case in live))
            return ChecklistResult(work.root, live, ledger.usage())
        failures = self._writer.write(work, live, kept)
        work.save_cases(cases)
        return ChecklistResult(work.root, live, ledger.usage(), failures)
