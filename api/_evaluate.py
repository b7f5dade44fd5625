"""`evaluate`: edited videos to a run, with its scores and report."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from ..core.cache import Cache
from ..core.errors import InputError
from ..core.executor import open_executor
from ..core.layouts import read_dataset
from ..core.models.chat import Chat
from ..core.models.ledger import Ledger, Usage
from ..core.recipe import Recipe
from ..core.recipe_loader import Overrides, load_recipe, override_pairs
from ..evaluation.aggregation import Result, aggregate
from ..evaluation.edits import find_edits, require_sources
from ..evaluation.judge import Judge
from ..evaluation.metrics import METRICS, Tools
from ..evaluation.pipeline import Evaluation
from ..evaluation.profiles import find_profile
from ..evaluation.report import write_report
from ..evaluation.runfolder import RunFolder
from ..evaluation.selection import choose_metrics, first_cases
from ..evaluation.summary import summarize


@dataclass(frozen=True)
class EvaluateResult:
    """`failures` names what our side failed to score, which a rerun retries. `warnings` are about the edits.

    A dry run writes nothing: it has no results, and `usage` says what the judge would be asked.
    """

    run: Path
    report: Path
    profile: str
    results: list[Result]
    failures: list[str]
    warnings: list[str]
    usage: list[Usage]


def evaluate(
    dataset: str | Path,
    edited: str | Path,
    output: str | Path,
    *,
    split: str | None = None,
    metrics: str | Sequence[str] | None = None,
    profile: str | None = None,
    judge: str | None = None,
    base_url: str | None = None,
    limit: int | None = None,
    recipe: str | Path | None = None,
    overrides: Overrides = (),
    workers: int | None = None,
    executor: str = "local",
    dry_run: bool = False,
    max_requests: int | None = None,
) -> EvaluateResult:
    """Score the videos in `edited`, each named by its case id, and write the run folder `output`."""
    chosen, settings = find_profile(profile), _recipe(recipe, overrides, judge, base_url)
    whole = read_dataset(Path(dataset))
    data = whole.only(split)
    names, entries = choose_metrics(data, chosen, metrics), first_cases(data, limit)
    edits, strays = find_edits(Path(edited), whole)
    if not any(entry.case.id in edits for entry in data.entries):
        raise InputError(f"{edited} holds no edit for the split '{split}'. Choose another --split.")
    require_sources([entry for entry in entries if entry.case.id in edits])
    run, cache, ledger = RunFolder(Path(output)), Cache(), Ledger(max_requests=max_requests, dry_run=dry_run)
    run.check_writable()
    with ExitStack() as resources:

        def open_judge() -> Judge:
            transcripts = None if settings.models.judge.provider == "local" else run.transcripts
            chat = resources.enter_context(Chat(settings.models.judge, cache, ledger, transcripts))
            return Judge(chat, settings.templates_dir)

        pool, tools = resources.enter_context(open_executor(executor, workers)), Tools(cache, open_judge)
        kinds = [
            it for it in METRICS[chosen.name] if it.name in names and (not dry_run or "judge" in it.uses)
        ]
        evaluation = Evaluation(entries, edits, [kind(tools) for kind in kinds], names, tools, cache)
        if not dry_run:
            if not any(card.metrics or card.questions for card in evaluation.cards):
                raise InputError(
                    f"The chosen cases have no question on {', '.join(names)}. Change --metrics."
                )
            run.claim()
        evaluation.run(pool)
    warnings = [f"{len(strays)} of the videos match no case, such as {it.name}" for it in strays[:1]]
    warnings += evaluation.warnings()
    if dry_run:
        return EvaluateResult(run.root, run.report, chosen.name, [], [], warnings, ledger.usage())
    results = aggregate(row for card in evaluation.cards for row in card.rows)
    summary = summarize(evaluation, results, data, Path(edited), run.root, chosen, cache)
    run.save(evaluation.cards, summary)
    write_report(run.report, evaluation, results, summary, chosen)
    failures = evaluation.problems("failed")
    return EvaluateResult(run.root, run.report, chosen.name, results, failures, warnings, ledger.usage())


def _recipe(
    recipe: str | Path | None, overrides: Overrides, judge: str | None, base_url: str | None
) -> Recipe:
    flags = {"models.judge.name": judge, "models.judge.base_url": base_url}
    changes = {key: value for key, value in flags.items() if value} | dict(override_pairs(overrides))
    loaded = load_recipe(recipe or "default", changes)
    if base_url and loaded.models.judge.provider == "local":
        raise InputError("--base-url needs a hosted judge. Add --judge openai/<name> or gemini/<name>.")
    return loaded
