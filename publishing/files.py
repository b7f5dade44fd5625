"""The files that a dataset consists of."""

from collections.abc import Iterator
from pathlib import Path

from ..core.errors import InputError
from ..core.io.files import visible_entries
from ..core.layouts import Dataset, metadata_files
from ..core.layouts.entries import inside


def named_files(dataset: Dataset) -> list[Path]:
    """What the cases and the manifest name, whether it is there or not."""
    place = str(dataset.root / dataset.layout.manifest_name)
    listed = [inside(dataset.root, name, place) for name in dataset.manifest.files]
    media = [path for entry in dataset.entries for path in entry.files]
    return list(dict.fromkeys([*media, *listed, *metadata_files(dataset)]))


def present_files(dataset: Dataset) -> dict[str, Path]:
    """The dataset's files that are there, by name, with each folder of frames spelled out."""
    paths: list[Path] = []
    for path in named_files(dataset):
        paths += visible_entries(path) if path.is_dir() else [path]
    return {dataset.relative(path): path for path in paths if path.is_file()}


def escaping_links(dataset: Dataset) -> Iterator[str]:
    """A message for each link that leaves the dataset, and so could publish any file of this machine."""
    if dataset.is_table:  # It names its videos wherever they lie, and is never published.
        return
    root = dataset.root.resolve()
    # A snapshot in the Hub's cache is made of links to that cache's blobs.
    is_snapshot = root.parent.name == "snapshots" and (root.parents[1] / "blobs").is_dir()
    for path in present_files(dataset).values():
        if not path.resolve().is_relative_to(root.parents[2] if is_snapshot else root):
            yield f"{path} is a link that leads outside the dataset. Put the file itself there."


def refuse_escaping_links(dataset: Dataset) -> None:
    if problem := next(escaping_links(dataset), None):
        raise InputError(problem)
