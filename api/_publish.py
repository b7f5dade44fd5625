"""`publish`: a dataset to a tagged version on the Hugging Face Hub."""

from dataclasses import dataclass

from ..core.cache import Cache
from ..core.errors import InputError, IvekitError
from ..core.execution.executor import open_executor
from ..core.io.progress import announce
from ..core.layouts import examine_dataset
from ..publishing.checks.cases import Problem
from ..publishing.checks.validation import find_problems
from ..publishing.files import refuse_escaping_links
from ..publishing.versions.diff import DiffResult, parse_version
from ._building.session import PathLike

_SHOWN = 10


@dataclass(frozen=True)
class PublishResult:
    """What was published.

    A dry run has no `commit`, and tells what would be `uploaded` and `removed`.
    `diff` is from the last version or, in a new repo, from the dataset that was imported.
    """

    repo: str
    version: str
    url: str
    commit: str | None
    public: bool
    diff: DiffResult | None
    uploaded: list[str]
    uploaded_bytes: int
    unchanged_files: int
    removed: list[str]
    warnings: list[Problem]
    notes: list[str]


def publish(
    dataset: PathLike,
    repo: str,
    *,
    version: str,
    license: str,
    public: bool = False,
    allow_unlicensed: bool = False,
    dry_run: bool = False,
    workers: int | None = None,
    executor: str = "local",
) -> PublishResult:
    """Validate, upload what changed, and tag. The dataset's own folder is left as it is."""
    from ..publishing.hub.release import Release, license_id  # The Hub's client is slow to import.
    from ..publishing.hub.repository import HubRepository, size_of
    from ..publishing.hub.upload import upload

    cache = Cache()
    number = parse_version(version)
    license = license_id(license)
    repository = HubRepository(repo, cache)
    data, folder = examine_dataset(dataset)
    if data.is_table:
        raise InputError(
            f"A table can't be published as it is. Make a dataset of it with: "
            f"ivekit import {dataset} -o WORK, and then ivekit export WORK -o DATASET"
        )
    refuse_escaping_links(data)
    notes = repository.check_token(dry_run)
    release = Release(data, repository, number, cache)
    if release.state and not notes:
        repository.check_permission()
    release.check_visibility(public, allow_unlicensed)
    with open_executor(executor, workers) as pool:
        problems = find_problems(data, folder, pool, cache)
    if errors := [problem.text for problem in problems if problem.severity == "error"]:
        closing = (
            f"{dataset} has {len(errors)} errors, so nothing was published. `ivekit validate` lists them."
        )
        raise IvekitError("\n".join([*errors[:_SHOWN], closing]))
    changes = release.diff()
    if public and not allow_unlicensed:
        release.check_history()
    transfer = release.plan(license, changes)
    size = sum(size_of(transfer.files[name]) for name in transfer.sent)
    commit = None
    if not dry_run:
        for note in transfer.notes:
            announce(note)
        if changes:
            announce(f"Cases since {changes.old}: {changes.summary}")
        announce(f"Sending {len(transfer.sent):,} files, {size / 1e6:,.1f} MB")
        commit = upload(repository, release.state, transfer, number, public, cache)
    return PublishResult(
        repo=repo,
        version=str(number),
        url=f"{repository.url}/tree/{number}",
        commit=commit,
        public=public,
        diff=changes,
        uploaded=transfer.sent,
        uploaded_bytes=size,
        unchanged_files=len(transfer.files) - len(transfer.sent),
        removed=transfer.removed,
        warnings=problems,
        notes=notes + transfer.notes,
    )
