"""The commands that run an editor and score it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from . import options
from .printing import finish, say, show_table
from .results import show_results
from .spending import show_usage

_Dataset = Annotated[
    Path, Argument(metavar="DATASET", help="A folder in ivekit's, IVEBench's or CoinVE-Bench's layout.")
]
_Split = Annotated[str | None, Option("--split", metavar="NAME", help="Only this split.")]
_MOST_WARNINGS = 6


def edit(
    dataset: _Dataset,
    output: Annotated[Path, Option("--output", "-o", metavar="EDITED", help="The folder for the edits.")],
    baseline: Annotated[
        str,
        Option(
            "--baseline", metavar="NAME", help="copy changes nothing; filter does what pixel operations can."
        ),
    ],
    split: _Split = None,
    workers: options.Workers = None,
    executor: options.Executor = "local",
) -> None:
    """Run a baseline editor on every case."""
    from .. import api

    result = api.edit(dataset, output, baseline=baseline, split=split, workers=workers, executor=executor)
    counts = [len(result.videos) - len(result.unchanged), len(result.unchanged), len(result.failures)]
    show_table(["Baseline", "Changed", "Copied", "Failed"], [[baseline, *counts]])
    only = ["--split", split] if split else []
    finish(result.failures, "evaluate", dataset, output, "-o", f"{output}-run", *only)


def evaluate(
    dataset: _Dataset,
    edited: Annotated[Path, Argument(metavar="EDITED", help="A folder of videos named by case id.")],
    output: Annotated[
        Path, Option("--output", "-o", metavar="RUN", help="The folder for scores and report.")
    ],
    split: _Split = None,
    metrics: Annotated[
        str | None,
        Option("--metrics", metavar="A,B", help="Only these metrics, or all of ivebench or coinve."),
    ] = None,
    limit: Annotated[
        int | None, Option("--limit", min=1, metavar="N", help="Only the first N cases of each split.")
    ] = None,
    profile: Annotated[
        str | None, Option("--profile", metavar="NAME", help="portable: small networks that run on any CPU.")
    ] = None,
    judge: Annotated[
        str | None,
        Option(
            "--judge",
            metavar="NAME",
            help="local/<hub id or folder>, openai/<name> or gemini/<name>.",
            rich_help_panel="Models",
        ),
    ] = None,
    base_url: options.BaseUrl = None,
    recipe: options.Recipe = None,
    overrides: options.Overrides = None,
    dry_run: options.DryRun = False,
    max_requests: options.MaxRequests = None,
    workers: options.Workers = None,
    executor: options.Executor = "local",
) -> None:
    """Score edited videos, and write a report."""
    from .. import api

    result = api.evaluate(
        dataset,
        edited,
        output,
        split=split,
        metrics=metrics,
        profile=profile,
        judge=judge,
        base_url=base_url,
        limit=limit,
        recipe=recipe,
        overrides=overrides or (),
        workers=workers,
        executor=executor,
        dry_run=dry_run,
        max_requests=max_requests,
    )
    if not dry_run:
        show_results({"": result.results}, result.profile)
    for warning in result.warnings[:_MOST_WARNINGS]:
        say(f"Warning: {warning}")
    if len(result.warnings) > _MOST_WARNINGS:
        say(f"{len(result.warnings)} warnings in all.")
    show_usage(result.usage, dry_run)
    if not dry_run:
        say(f"Report: {result.report}")
        finish(result.failures, "score", output, "--json")
    elif not result.usage:
        say("Dry run: the judge would be asked nothing new.")


def score(
    path: Annotated[
        Path, Argument(metavar="PATH", help="A run, an IVEBench result CSV or an evaluated checklist.")
    ],
    as_json: Annotated[bool, Option("--json", help="Print JSON instead of tables.")] = False,
) -> None:
    """Aggregate saved scores."""
    from .. import api

    result = api.score(path)
    if as_json:
        print(json.dumps(asdict(result), indent=2))
    else:
        show_results({"": result.results}, result.profile)
