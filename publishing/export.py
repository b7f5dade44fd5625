"""A work folder as a dataset folder."""

import shutil
from collections import Counter
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ..core.cache import Cache
from ..core.errors import InputError, suggest
from ..core.files import atomic_path, read_json, read_text, write_json
from ..core.layouts import CARD
from ..core.layouts.dataset import inside
from ..core.layouts.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    PARENT_CASES,
    SIDE_MANIFEST,
    Manifest,
    Review,
    SplitFacts,
    manifest_name,
    read_manifest,
)
from ..core.layouts.provenance import Provenance, read_provenance
from ..core.recipe import Recipe
from ..core.recipe_loader import PATH_KEYS
from ..core.reviewed import Reviewed
from ..core.workfolder import WorkFolder, check_format_version, check_output_folder, exclusive
from .card import DESCRIPTION, card_files
from .contents import CREDITS, Contents, Item, Splits, as_json, sha256
from .hub_layout import hub_contents
from .published_layouts import coinve_contents, ivebench_contents
from .snapshot import Snapshot

_LAYOUTS = {
    "hub": lambda splits, _: hub_contents(splits),
    "ivebench": ivebench_contents,
    "coinve": coinve_contents,
}
_WRITTEN = ".ivekit-files.json"
"""Lists what exports wrote in a folder: all that a later one may replace or remove."""


def export_dataset(work: WorkFolder, folder: Path, layout: str, cache: Cache) -> Contents:
    if layout not in _LAYOUTS:
        raise InputError(f"Unknown format '{layout}'. {suggest(layout, _LAYOUTS)}")
    check_output_folder(folder, _WRITTEN, "dataset")
    reviewed, imported = work.reviewed(), read_provenance(work.root)
    splits = _items(work, reviewed)
    contents: Contents = _LAYOUTS[layout](splits, imported)
    contents.notes += _notes(reviewed)
    manifest = _manifest(work, reviewed, contents, imported)
    if layout != "hub":
        for entry in contents.entries:
            if credits := {name: entry.details[name] for name in CREDITS if entry.details[name]}:
                manifest.footage[entry.video.as_posix()] = credits
    if imported:
        contents.files[PARENT_CASES] = Snapshot(imported.parent, imported.digests).as_json()
    contents.files |= card_files(layout, contents.entries, manifest, list(contents.files))
    manifest.files = {name: sha256(content, cache) for name, content in sorted(contents.files.items())}
    contents.files[manifest_name(layout)] = as_json(manifest.model_dump())
    with exclusive(folder):
        _write(folder, contents, cache)
    return contents


def _items(work: WorkFolder, reviewed: Reviewed) -> Splits:
    splits: dict[str, list[Item]] = {name: [] for name in work.recipe().splits}
    for case in reviewed.live_cases():
        clip = reviewed.clips[case.clip_id].row
        if clip.imported_from and not (work.root / str(clip.path)).is_file():
            raise InputError(f"The video of clip {clip.id} is gone. Import {clip.imported_from} again.")
        work.video(clip)
        for mask in (
            inside(work.root, it.region, f"Case {case.id}") for it in case.instructions if it.region
        ):
            if not mask.is_file():
                raise InputError(f"The mask {mask} is gone. Write it again with: ivekit prompt {work.root}")
        splits.setdefault(case.split, []).append(Item(case, clip, work.root))
    if not any(splits.values()):
        if reviewed.cases:
            raise InputError(f"{work.root} has no cases to export. {' '.join(_notes(reviewed))}")
        raise InputError(f"{work.root} has no cases to export. Write some with: ivekit prompt {work.root}")
    return {name: items for name, items in splits.items() if items}


def _notes(reviewed: Reviewed) -> list[str]:
    live, outcomes = reviewed.live_cases(), reviewed.cases.values()
    rejected = sum(it.verdict == "reject" for it in outcomes)
    counts = {
        "stay out: they were rejected in review.": rejected,
        "stay out: their clips were rejected or are absent, or changed split.": len(outcomes)
        - len(live)
        - rejected,
        "have changed since their review, or their clips have. `ivekit review` flags them.": sum(
            bool(reviewed.cases[case.id].changed or reviewed.clips[case.clip_id].changed) for case in live
        ),
    }
    return [f"{count} cases {what}" for what, count in counts.items() if count]


def _manifest(
    work: WorkFolder, reviewed: Reviewed, contents: Contents, imported: Provenance | None
) -> Manifest:
    last = read_json(work.root / work.MANIFEST).get("last_case_numbers", {})
    counts = Counter(entry.case.split for entry in contents.entries)
    fates = Counter(imported.funnel if imported else {})
    fates.update(it.row.reason or it.row.status for it in reviewed.clips.values() if not it.row.imported_from)
    return Manifest(
        ivekit_version=version("ivekit"),
        parent=imported.parent if imported else None,
        lineage=[*imported.ancestors, imported.parent] if imported else [],
        description=read_text(work.root / DESCRIPTION) if (work.root / DESCRIPTION).exists() else None,
        splits={
            name: SplitFacts(cases=count, last_case_number=last.get(name)) for name, count in counts.items()
        },
        recipe=_shareable(work.recipe()),
        funnel=dict(fates.most_common()),
        review=_review(reviewed, imported.review if imported else Review()),
    )


def _review(reviewed: Reviewed, earlier: Review) -> Review:
    live, clips, cases = reviewed.live_cases(), set(earlier.clips), set(earlier.cases)
    return Review(
        clips=sorted(
            {it.clip_id for it in live if reviewed.clips[it.clip_id].is_reviewed or it.clip_id in clips}
        ),
        cases=[it.id for it in live if reviewed.cases[it.id].is_reviewed or it.id in cases],
        rejected_clips=earlier.rejected_clips + sum(it.verdict == "reject" for it in reviewed.clips.values()),
        rejected_cases=earlier.rejected_cases + sum(it.verdict == "reject" for it in reviewed.cases.values()),
    )


def _shareable(recipe: Recipe) -> dict[str, Any]:
    """Without the builder's own paths, servers and key variables."""
    data = recipe.model_dump(mode="json")
    data["models"] = {role: {"name": settings.public_name} for role, settings in recipe.models}
    for key in PATH_KEYS:
        section, _, name = key.rpartition(".")
        holder = data[section] if section else data
        holder[name] = holder[name] and Path(holder[name]).name
    return data


def _write(folder: Path, contents: Contents, cache: Cache) -> None:
    listing = folder / _WRITTEN
    earlier = set(read_json(listing)) if listing.exists() else set()
    paths = {name: inside(folder, name, "The export") for name in earlier | set(contents.files)}
    if foreign := [path for name, path in paths.items() if name not in earlier and path.exists()]:
        raise InputError(
            f"{foreign[0]} is in the way, and no export wrote it. Move it, or name another folder."
        )
    _save_edited_card(folder, contents, _earlier_cards(folder), cache)
    write_json(listing, sorted(paths))
    for name, content in contents.files.items():
        if not (paths[name].is_file() and cache.content_hash(paths[name]) == sha256(content, cache)):
            with atomic_path(paths[name]) as draft:
                shutil.copyfile(content, draft) if isinstance(content, Path) else draft.write_bytes(content)
    for name in earlier - set(contents.files):
        paths[name].unlink(missing_ok=True)
        for parent in paths[name].parents[: name.count("/")]:
            if parent.is_dir() and not any(parent.iterdir()):
                parent.rmdir()
    write_json(listing, sorted(contents.files))


def _earlier_cards(folder: Path) -> set[str | None]:
    """The hashes that earlier exports gave the card. Refuses a dataset that a newer ivekit wrote."""
    hashes = set()
    for path in (folder / MANIFEST, folder / SIDE_MANIFEST):
        stored = None
        with suppress(InputError):  # Exporting again is how a damaged manifest is mended.
            stored = read_json(path)
            hashes.add(read_manifest(path).files.get(CARD))
        if isinstance(stored, dict) and "format_version" in stored:
            check_format_version(stored, path, FORMAT_VERSION)
    return hashes


def _save_edited_card(folder: Path, contents: Contents, earlier: set[str | None], cache: Cache) -> None:
    if not (card := folder / CARD).is_file():
        return
    ours = earlier | {sha256(contents.files[CARD], cache)}
    if (digest := cache.content_hash(card)) not in ours:
        card.replace(saved := folder / f"README.{digest[:8]}.md")
        contents.notes.append(
            f"The card had been edited, and is now {saved}. Words in the work folder's {DESCRIPTION} stay."
        )
