"""What ivekit records about a dataset that it wrote."""

from pathlib import Path
from typing import Any

from pydantic import ConfigDict, Field, field_validator

from ..errors import InputError
from ..io.documents import parse, read_json
from ..io.folders import check_format_version
from ..records import Record

FORMAT_VERSION = 1
MANIFEST = "ivekit.json"
SIDE_MANIFEST = "ivekit_manifest.json"
"""Its name in a benchmark's layout, since `ivekit.json` marks ivekit's own."""
PARENT_CASES = "ivekit_parent.json"
"""What the imported dataset's cases were, so that a diff from it needs no download."""
WITHOUT_CASE = "without_case"
"""The fate of a clip that curation kept, and that has no case in the dataset."""


class _Part(Record):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Parent(_Part):
    """The version that this one follows, or the dataset that was imported."""

    name: str
    repo: str | None = None
    commit: str | None = None
    version: str | None = None
    license: str | None = None
    cases: int | None = None


class Review(_Part):
    """The ids of the clips and cases that a person kept or corrected, and how many others they rejected.

    `stale` has, by case, the texts that were written from something that has been corrected since.
    """

    clips: list[str] = []
    cases: list[str] = []
    stale: dict[str, list[str]] = Field(default={}, exclude_if=lambda stale: not stale)
    rejected_clips: int = 0
    rejected_cases: int = 0


class SplitFacts(_Part):
    cases: int | None = None


class MadeWith(_Part):
    """The part of a recipe that made `count` of the dataset's `rows`, which are `clips` or `cases`.

    `recipe` is None for rows of a work folder that didn't record it.
    """

    rows: str
    count: int
    recipe: dict[str, Any] | None


class Manifest(_Part):
    """How a dataset was made, and what it holds.

    `lineage` is the imported datasets, oldest first, and `funnel` how many candidates met each fate.
    `recipe` is the one that an import goes on with, and `made_with` has those that made the rows.
    `files` has the SHA-256 of each file, and `footage`, by video, the facts that a layout can't hold.
    """

    format_version: int = FORMAT_VERSION
    ivekit_version: str | None = None
    version: str | None = None
    license: str | None = None
    parent: Parent | None = None
    lineage: list[Parent] = []
    description: str | None = None
    splits: dict[str, SplitFacts] = {}
    last_case_numbers: dict[str, int] = {}
    recipe: dict[str, Any] | None = None
    made_with: list[MadeWith] = []
    funnel: dict[str, int] = {}
    review: Review = Review()
    footage: dict[str, dict[str, Any]] = {}
    files: dict[str, str] = {}

    @field_validator("splits", mode="before")
    @classmethod
    def _by_name(cls, splits: Any) -> Any:
        if isinstance(splits, dict):
            return {str(name): facts or {} for name, facts in splits.items()}
        if isinstance(splits, list):
            return {str(name): {} for name in splits}
        return {}


def read_manifest(path: Path) -> Manifest:
    """The manifest at `path`, or an empty one for a dataset that ivekit didn't write."""
    if not path.is_file():
        return Manifest()
    stored = read_json(path)
    if not isinstance(stored, dict):
        raise InputError(f"{path} must hold one JSON object. Export or download the dataset again.")
    check_format_version(stored, path, FORMAT_VERSION)
    return parse(Manifest, stored, str(path))
