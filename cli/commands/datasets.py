"""The commands that import, check and publish datasets."""

import json
from collections import Counter
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from .. import options
from ..output.datasets import show_diff, show_problems, show_publication
from ..output.printing import finish, say, show_table
from .building import WorkOutput

_NAMES = "A folder in any layout, owner/name[@revision], ivebench or coinve."

Everything = Annotated[bool, Option("--all", help="List every one, not the first few of each kind.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def import_dataset(
    dataset: options.Dataset,
    output: WorkOutput,
    recipe: options.Recipe = None,
    overrides: options.Overrides = None,
    workers: options.Workers = None,
    executor: options.Executor = "local",
) -> None:
    """Start a work folder from a dataset, to extend it."""
    from ... import api

    result = api.import_dataset(
        dataset, output, recipe=recipe, overrides=overrides or (), workers=workers, executor=executor
    )
    for note in result.notes:
        say(note)
    kept = [clip for clip in result.clips if clip.status == "kept"]
    clips = Counter(clip.split for clip in kept)
    cases = Counter(case.split for case in result.cases)
    show_table(["Split", "Clips", "Cases"], [(split, clips[split], count) for split, count in cases.items()])
    at_commit = f" at {result.commit[:12]}" if result.commit else ""
    say(f"Imported {result.dataset}{at_commit} into {output}.")
    if any(clip.caption is None for clip in kept):
        say("To give its clips tags and captions, add --describe-imported to `ivekit curate`.")
    finish([], "curate", "VIDEOS", "-o", output)


def validate(
    dataset: options.Dataset,
    everything: Everything = False,
    as_json: Json = False,
    workers: options.Workers = None,
    executor: options.Executor = "local",
) -> None:
    """Check a dataset's records, hashes, videos and splits."""
    from ... import api

    result = api.validate(dataset, workers=workers, executor=executor)
    if as_json:
        print(json.dumps(asdict(result), indent=2))
    else:
        show_problems(result.problems, None if everything else 5)
        found = f"{len(result.errors)} errors, {len(result.warnings)} warnings"
        say(f"{result.dataset}: {result.cases} cases, {found}.")
    if result.errors:
        raise Exit(1)
    if not as_json:
        say(f"Fingerprint: {result.fingerprint}")
        if Path(dataset).is_file():
            finish([], "edit", dataset, "-o", "EDITED", "--editor", "FILE.py:NAME")
            return
        finish([], "publish", dataset, "OWNER/NAME", "--version", "X.Y.Z", "--license", "ID", "--dry-run")


def stats(
    dataset: options.Dataset,
    output: Annotated[Path, Option("-o", "--output", metavar="PAGE", help="The page, or its folder.")] = Path(
        "stats.html"
    ),
    download: Annotated[
        bool, Option(help="Fetch the videos whose size and length the dataset doesn't give.")
    ] = True,
) -> None:
    """Chart a dataset's edits, topics, videos and checklists."""
    from ... import api

    result = api.stats(dataset, output, download=download)
    rows = [(name, *asdict(counts).values()) for name, counts in result.splits.items()]
    show_table(["Split", "Clips", "Cases", "Instructions", "Questions"], rows)
    for note in result.notes:
        say(note)
    say(f"Charts: {result.page}")


def diff(
    old: Annotated[str, Argument(metavar="OLD", help=_NAMES, show_default=False)],
    new: Annotated[str, Argument(metavar="NEW", help="Likewise.", show_default=False)],
    everything: Everything = False,
    as_json: Json = False,
) -> None:
    """Show the cases added, removed and changed, and the version step."""
    from ... import api

    result = api.diff(old, new)
    if as_json:
        print(
            json.dumps({"step": result.step, "next_version": result.next_version} | asdict(result), indent=2)
        )
    else:
        show_diff(result, everything)


def publish(
    dataset: options.Dataset,
    repo: Annotated[str, Argument(metavar="REPO", help="owner/name on the Hub.", show_default=False)],
    version: Annotated[str, Option(metavar="X.Y.Z", help="The version, and its tag.", show_default=False)],
    license: Annotated[
        str, Option(metavar="ID", help="The Hub's id, such as cc-by-4.0.", show_default=False)
    ],
    public: Annotated[bool, Option("--public", help="Open the repo to everyone.")] = False,
    allow_unlicensed: Annotated[
        bool, Option("--allow-unlicensed", help="Let footage of unknown licence become public.")
    ] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Make every check, and send nothing.")] = False,
    workers: options.Workers = None,
    executor: options.Executor = "local",
) -> None:
    """Validate a dataset, upload what changed to the Hugging Face Hub, and tag it."""
    from ... import api

    result = api.publish(
        dataset,
        repo,
        version=version,
        license=license,
        public=public,
        allow_unlicensed=allow_unlicensed,
        dry_run=dry_run,
        workers=workers,
        executor=executor,
    )
    show_publication(result)
    if result.commit:
        finish([], "edit", f"{repo}@{result.version}", "-o", "EDITED", "--baseline", "filter")
