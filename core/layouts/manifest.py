"""What ivekit records about a dataset that it wrote."""

from pathlib import Path
from typing import Any

from pydantic import ConfigDict, field_validator

from ..errors import InputError
from ..files import parse, read_json
from ..records import Record
from ..workfolder import check_format_version

FORMAT_VERSION = 1
MANIFEST = "ivekit.json"
SIDE_MANIFEST = "ivekit_manifest.json"
"""Its name in the two published layouts, since `ivekit.json` marks ivekit's own."""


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


class Manifest(_Part):
    """`files` has the SHA-256 of each file. `footage` has, by video, the credits that a layout can't hold."""

    format_version: int = FORMAT_VERSION
    ivekit_version: str | None = None
    version: str | None = None
    license: str | None = None
    parent: Parent | None = None
    imported: Parent | None = None
    description: str | None = None
    splits: dict[str, Any] = {}
    recipe: dict[str, Any] | None = None
    funnel: dict[str, int] = {}
    reviewed: dict[str, int] = {}
    footage: dict[str, dict[str, Any]] = {}
    files: dict[str, str] = {}

    @field_validator("splits", mode="before")
    @classmethod
    def _by_name(cls, splits: Any) -> Any:
        return {str(name): {} for name in splits} if isinstance(splits, list) else splits or {}


def manifest_name(layout: str) -> str:
    return MANIFEST if layout == "hub" else SIDE_MANIFEST


def read_manifest(path: Path) -> Manifest:
    """An empty one for a dataset that ivekit didn't write."""
    if not path.is_file():
        return Manifest()
    if not isinstance(stored := read_json(path), dict):
        raise InputError(f"{path} must hold one JSON object. Export or download the dataset again.")
    check_format_version(stored, path, FORMAT_VERSION)
    return parse(Manifest, stored, str(path))
