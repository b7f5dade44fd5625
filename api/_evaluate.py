"""`evaluate`: edited videos to a run, with its scores and report."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ..core.cache import Cache
from ..core.errors import InputError
from ..core.layouts import open_dataset
from ..core.models.ledger import Ledger, Usage
from ..core.recipe_loader import Overrides
from ..evaluation.aggregation import Result, aggregate, split_off_regions
from ..evaluation.alignment import Alignment
from ..evaluation.baselines import BASELINES
from ..evaluation.checklists import Agreement, agreement
from ..evaluation.edits import find_edits
from ..evaluation.edits_folder import read_manifest
from ..evaluation.judges import JudgeChoice
from ..evaluation.metrics.tools import MetricOptions
from ..evaluation.official.checkpoints import Checkpoints
from ..evaluation.precheck import Notice
from ..evaluation.profiles import find_profile
from ..evaluation.running import Run, RunSettings
from ..evaluation.scorecard import problems
from ..evaluation.summary import Editor, compare_shapes
from ..evaluation.weights import Weights, checked_weights


@dataclass(frozen=True)
class EvaluateResult:
    """`failures` names what our side failed to score, which a rerun retries. `warnings` are about the edits.

    `regions` has the results of the region metrics, where cases have masks, and `notices` what the check of
    the edits found. A dry run writes nothing: it has no results, and `usage` says what the judge would be
    asked.
    """

    run: Path
    report: Path
    profile: str
    results: list[Result]
    failures: list[str]
    warnings: list[str]
    usage: list[Usage]
    regions: list[Result] = field(default_factory=list)
    notices: list[Notice] = field(default_factory=list)
    agreement: Agreement | None = None


def evaluate(
    dataset: str | Path,
    edited: str | Path,
    output: str | Path,
    *,
    split: str | None = None,
    metrics: str | Sequence[str] | None = None,
    profile: str | None = None,
    judge: str | Sequence[str] | None = None,
    base_url: str | Sequence[str] | None = None,
    repeats: int = 1,
    prompt_dir: str | Path | None = None,
    checkpoints: str | Path | None = None,
    accept_noncommercial: bool = False,
    align_size: str | None = None,
    align_time: str | None = None,
    weights: str | Weights | None = None,
    phrase: str = "edit_prompt",
    media: bool = True,
    limit: int | None = None,
    recipe: str | Path | None = None,
    overrides: Overrides = (),
    workers: int | None = None,
    executor: str = "local",
    dry_run: bool = False,
    max_requests: int | None = None,
) -> EvaluateResult:
    """Score the videos in `edited`, each named by its case id, and write the run folder `output`.

    Of several judges, all answer the checklist and the first gives the ratings. Sources are aligned as
    `edit` resized them, or else as published.
    """
    # The cases come first and alone, so that no mistake costs a download of the videos.
    whole, folder = open_dataset(dataset, split=split, videos=False), Path(edited)
    published = Checkpoints(
        Path(checkpoints) if checkpoints else None, accept_noncommercial=accept_noncommercial
    )
    manifest = read_manifest(folder)
    used = manifest.alignment if manifest else Alignment()
    settings = RunSettings(
        profile=find_profile(profile, whole.benchmark),
        metrics=metrics,
        limit=limit,
        judges=JudgeChoice(listed(judge), listed(base_url), recipe, overrides),
        repeats=repeats,
        options=MetricOptions(published, Path(prompt_dir) if prompt_dir else None, phrase),
        alignment=Alignment(align_size or used.size, align_time or used.time),
        weights=checked_weights(weights),
        media=media,
        workers=workers,
        executor=executor,
    )
    data, edits = whole.only(split), find_edits(folder, whole)
    if not any(entry.case.id in edits.by_case for entry in data.entries):
        raise InputError(f"{edited} holds no edit for the split '{split}'. Choose another --split.")
    baseline = manifest.editor if manifest and manifest.editor in BASELINES else None
    run = Run(
        data,
        edits,
        Editor(folder.resolve().name, folder, baseline),
        Path(output),
        settings,
        Ledger(max_requests=max_requests, dry_run=dry_run),
        manifest and manifest.costs_of(edits.by_case, Cache()),
    )
    return finish_run(run)


def finish_run(run: Run) -> EvaluateResult:
    run.finish()
    cards = [] if run.ledger.dry_run else run.cards
    results, regions = split_off_regions(
        aggregate((row for it in cards for row in it.rows), run.settings.weights)
    )
    return EvaluateResult(
        run=run.folder.root,
        report=run.folder.report,
        profile=run.settings.profile.name,
        results=results,
        failures=problems(cards, "failed"),
        warnings=_warnings(run),
        usage=run.ledger.usage(),
        regions=regions,
        notices=run.notices,
        agreement=agreement(row for card in cards for row in card.answer_rows),
    )


def listed(value: str | Sequence[str] | None) -> list[str]:
    return [value] if isinstance(value, str) and value else list(value or ())


def _warnings(run: Run) -> list[str]:
    told_by_rows = ("missing", "unreadable")
    warnings = [f"{it.name}: {it.detail}" for it in run.notices if it.kind not in told_by_rows]
    if shorter := compare_shapes([card.facts for card in run.cards])["shorter"]:
        warnings.append(
            f"{shorter} of {len(run.cards)} edits are shorter than their source, which flatters consistency"
        )
    return warnings + problems(run.cards, "invalid") + problems(run.cards, "missing")
