"""A work folder as a dataset folder."""

import hashlib
import shutil
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..core.cache import Cache
from ..core.errors import InputError, suggest
from ..core.files import atomic_path, read_json, write_json
from ..core.layouts import hub
from ..core.layouts.dataset import inside
from ..core.recipe import Recipe
from ..core.recipe_loader import PATH_KEYS
from ..core.workfolder import WorkFolder, check_output_folder, live_cases
from .card import render_card
from .contents import Contents, Item
from .hub_layout import hub_contents
from .published_layouts import as_json, coinve_contents, ivebench_contents

_LAYOUTS = {"hub": hub_contents, "ivebench": ivebench_contents, "coinve": coinve_contents}
_WRITTEN = ".ivekit-files.json"
"""Lists what exports wrote in a folder: all that a later one may replace or remove."""


def check_destination(folder: Path) -> None:
    check_output_folder(folder, _WRITTEN, "dataset")


def export_dataset(work: WorkFolder, folder: Path, layout: str, cache: Cache) -> Contents:
    if layout not in _LAYOUTS:
        raise InputError(f"Unknown format '{layout}'. {suggest(layout, _LAYOUTS)}")
    check_destination(folder)
    recipe = work.recipe()
    splits = _items(work, list(recipe.splits))
    contents = _LAYOUTS[layout](splits)
    if left_out := len(work.cases()) - contents.cases:
        contents.notes.append(f"{left_out} cases stay out: their clips were rejected, or changed split.")
    if layout == "hub":
        contents.files["README.md"] = render_card(splits)
        contents.files[hub.MANIFEST] = as_json(_manifest(splits, contents, recipe, cache))
    _write(folder, contents, cache)
    return contents


def _items(work: WorkFolder, order: list[str]) -> dict[str, Sequence[Item]]:
    clips = {clip.id: clip for clip in work.clips() if clip.status == "kept"}
    splits: dict[str, list[Item]] = {name: [] for name in order}
    for case in live_cases(work.cases(), clips.values()):
        work.video(clips[case.clip_id])
        splits.setdefault(case.split, []).append(Item(case, clips[case.clip_id], work.root))
    if not any(splits.values()):
        raise InputError(f"{work.root} has no cases to export. Write some with: ivekit prompt {work.root}")
    return {name: items for name, items in splits.items() if items}


def _manifest(
    splits: dict[str, Sequence[Item]], contents: Contents, recipe: Recipe, cache: Cache
) -> dict[str, Any]:
    return {
        "format_version": 1,
        "ivekit_version": version("ivekit"),
        "version": None,
        "parent": None,
        "splits": {name: {"cases": len(items)} for name, items in splits.items()},
        "recipe": _shareable(recipe),
        "files": {name: _hash(content, cache) for name, content in sorted(contents.files.items())},
    }


def _shareable(recipe: Recipe) -> dict[str, Any]:
    """Without the builder's own paths, servers and key variables."""
    data = recipe.model_dump(mode="json")
    data["models"] = {role: {"name": settings.public_name} for role, settings in recipe.models}
    for key in PATH_KEYS:
        section, _, name = key.rpartition(".")
        holder = data[section] if section else data
        holder[name] = holder[name] and Path(holder[name]).name
    return data


def _hash(content: bytes | Path, cache: Cache) -> str:
    return cache.content_hash(content) if isinstance(content, Path) else hashlib.sha256(content).hexdigest()


def _write(folder: Path, contents: Contents, cache: Cache) -> None:
    listing = folder / _WRITTEN
    earlier = set(read_json(listing)) if listing.exists() else set()
    paths = {name: inside(folder, name, "The export") for name in earlier | set(contents.files)}
    if foreign := [path for name, path in paths.items() if name not in earlier and path.exists()]:
        raise InputError(
            f"{foreign[0]} is in the way, and no export wrote it. Move it, or name another folder."
        )
    write_json(listing, sorted(paths))
    for name, content in contents.files.items():
        if not (paths[name].is_file() and cache.content_hash(paths[name]) == _hash(content, cache)):
            with atomic_path(paths[name]) as draft:
                shutil.copyfile(content, draft) if isinstance(content, Path) else draft.write_bytes(content)
    for name in earlier - set(contents.files):
        paths[name].unlink(missing_ok=True)
        for parent in paths[name].parents[: name.count("/")]:
            if parent.is_dir() and not any(parent.iterdir()):
                parent.rmdir()
    write_json(listing, sorted(contents.files))
