"""`audit`: what a benchmark gives for doing nothing, and the questions that are to blame."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.config.loader import Overrides
from ...core.errors import InputError
from ...core.layouts import Dataset, Entry, open_dataset
from ...core.layouts.entries import DatasetFolder
from ...core.layouts.hub.layout import HubLayout
from ...core.layouts.questions import read_groups
from ...core.models.chat.ledger import Ledger
from ...core.workfolder import WorkFolder
from ...core.workfolder.findings import FINDINGS, Finding, read_findings, write_findings
from ...core.workfolder.masks import with_fitted_masks
from ...evaluation.inputs.edits import FoundEdits
from ...evaluation.inputs.subsets import Subset
from ...evaluation.judging.connections import JudgeChoice
from ...evaluation.metrics.checkpoints import Checkpoints
from ...evaluation.metrics.tools import MetricOptions
from ...evaluation.results.profiles import PORTABLE, find_profile
from ...evaluation.run.audit import checked_questions, passed_by_source, update_findings
from ...evaluation.run.run import Run
from ...evaluation.run.scoring import RunSettings
from ...evaluation.run.summary import EditorInfo
from .running import EvaluateResult, finish_run, listed

_DO_NOTHING = EditorInfo("copy", None, "copy")


@dataclass(frozen=True)
class AuditResult:
    """What an audit found. `findings` are those of the `checked` questions that the unedited source passes.

    `listing` is the file that holds them, and `baseline` the run with the do-nothing scores. `work` is the
    work folder in which they were marked for review, if one was audited. A dry run writes nothing.
    """

    findings: list[Finding]
    checked: int
    listing: Path
    baseline: EvaluateResult
    work: Path | None


def audit(
    source: str | Path,
    output: str | Path | None = None,
    *,
    split: str | None = None,
    metrics: str | Sequence[str] | None = None,
    limit: int | None = None,
    profile: str | None = None,
    judge: str | Sequence[str] | None = None,
    base_url: str | Sequence[str] | None = None,
    repeats: int = 1,
    prompt_dir: str | Path | None = None,
    checkpoints: str | Path | None = None,
    accept_noncommercial: bool = False,
    media: bool = True,
    recipe: str | Path | None = None,
    overrides: Overrides = (),
    workers: int | None = None,
    executor: str = "local",
    dry_run: bool = False,
    max_requests: int | None = None,
) -> AuditResult:
    """Score a work folder or a dataset with each source as its own edit. No question is changed or dropped.

    The run goes to `output`: by default `WORK/audit`, or `<dataset's name>-audit` in the current folder.
    """
    work = WorkFolder(Path(source)) if (Path(source) / WorkFolder.MANIFEST).is_file() else None
    whole = _as_dataset(work) if work else open_dataset(source)
    chosen_profile = find_profile(profile, whole.benchmark)
    data = whole.only(split)
    if work and not recipe and chosen_profile is PORTABLE:
        remembered = work.root / "recipe.yaml"
        if remembered.exists():
            recipe = remembered
    local_checkpoints = Checkpoints.in_folder(checkpoints, accept_noncommercial)
    settings = RunSettings(
        profile=chosen_profile,
        metrics=metrics,
        subset=Subset.parse(split, limit=limit),
        judges=JudgeChoice(listed(judge), listed(base_url), recipe, overrides),
        repeats=repeats,
        options=MetricOptions(local_checkpoints, Path(prompt_dir) if prompt_dir else None),
        media=media,
        workers=workers,
        executor=executor,
    )
    default_output = work.root / "audit" if work else f"{whole.name.replace('/', '-')}-audit"
    folder = Path(output or default_output)
    sources = FoundEdits({entry.case.id: entry.video for entry in data.entries}, {})
    ledger = Ledger(max_requests=max_requests, dry_run=dry_run)
    run = Run(whole, sources, _DO_NOTHING, folder, settings, ledger)
    earlier = read_findings(work.root) if work else []
    baseline = finish_run(run)
    findings = passed_by_source(run.cards)
    if not dry_run:
        write_findings(folder, findings)
    if work and not dry_run:
        cases = [entry.case for entry in whole.entries]
        write_findings(work.root, update_findings(earlier, run.cards, cases))
    count = sum(1 for _ in checked_questions(run.cards))
    return AuditResult(findings, count, folder / FINDINGS, baseline, work.root if work else None)


def _as_dataset(work: WorkFolder) -> Dataset:
    """What an export would hold, people's corrections included, read where it lies."""
    reviewed = work.reviewed()
    folder = DatasetFolder(work.root)
    entries = []
    stored = {clip.id: clip for clip in work.clips()}
    for live in reviewed.live_cases():
        case = with_fitted_masks(work.root, live, stored[live.clip_id], reviewed.clips[live.clip_id].row)
        place = f"{work.root / 'cases.jsonl'}, case {case.id}"
        checklist = read_groups([group.model_dump() for group in case.checklist], place, folder)
        regions = [instruction.region for instruction in case.instructions if instruction.region]
        masks = {region: work.root / region for region in regions}
        video = work.video(reviewed.clips[case.clip_id].row)
        entries.append(Entry(case.model_copy(update={"checklist": checklist}), video, masks, place=place))
    entries = folder.distinct(entries)
    folder.raise_errors()
    if not entries:
        raise InputError(f"{work.root} has no cases to audit. Write them with: ivekit prompt {work.root}")
    return Dataset(work.root, HubLayout(), entries)
