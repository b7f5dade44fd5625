"""A work folder as a dataset folder."""

from collections import Counter
from importlib.metadata import version
from pathlib import Path

from ...core.cache import Cache
from ...core.errors import InputError, suggest
from ...core.io.documents import read_json, read_text
from ...core.io.folders import exclusive
from ...core.io.text import first_few
from ...core.layouts import layouts
from ...core.layouts.contents import Contents, ExportedCase, Splits, as_json, sha256
from ...core.layouts.entries import inside
from ...core.layouts.manifest import PARENT_CASES, WITHOUT_CASE, MadeWith, Manifest, Review, SplitFacts
from ...core.layouts.provenance import Provenance, read_provenance
from ...core.records import CREDITS, Case, Clip
from ...core.workfolder import WorkFolder
from ...core.workfolder.masks import with_fitted_masks
from ...core.workfolder.recipe_log import shareable
from ...core.workfolder.reviewed import REJECTED_BY_HAND, Reviewed
from ..cards.card import DESCRIPTION, card_files
from ..versions.snapshot import Snapshot
from .folder import check_destination, write_folder
from .screen import Screen

_WITHOUT_REASON = {"kept": "kept", "rejected": REJECTED_BY_HAND, "failed": "failed"}


def export_dataset(
    work: WorkFolder, folder: Path, layout_name: str, cache: Cache, screen: Screen
) -> tuple[Contents, list[str]]:
    """Writes the dataset. Returns what it holds, and the ids of the cases that the screen left out."""
    layout = layouts().get(layout_name)
    if layout is None:
        raise InputError(f"Unknown format '{layout_name}'. {suggest(layout_name, layouts())}")
    check_destination(folder)
    reviewed = work.reviewed()
    imported = read_provenance(work.root)
    live = reviewed.live_cases()
    cases = [case for case in live if screen.passes(case)]
    notes = [*_notes(reviewed), *screen.notes(live)]
    if not cases:
        advice = " ".join(notes) if reviewed.cases else f"Write some with: ivekit prompt {work.root}"
        raise InputError(f"{work.root} has no cases to export. {advice}")
    contents = layout.write(_cases_by_split(work, reviewed, cases), imported)
    contents.notes += notes
    if stale := [case.id for case in cases if reviewed.cases[case.id].stale]:
        contents.notes.append(
            f"{len(stale)} cases have stale texts, written before a correction: {first_few(stale)}. "
            "`ivekit review` lists them under Stale, and Shift+G writes them again."
        )
    manifest = _manifest(work, reviewed, cases, contents, imported)
    if not layout.is_own:
        for entry in contents.entries:
            facts = {name: entry.details.get(name) for name in (*CREDITS, "inpainted")}
            if given := {name: value for name, value in facts.items() if value}:
                manifest.footage[entry.video.as_posix()] = given
    if imported:
        contents.files[PARENT_CASES] = Snapshot(imported.parent, imported.digests).as_json()
    contents.files |= card_files(layout, contents.entries, manifest, list(contents.files))
    manifest.files = {name: sha256(content, cache) for name, content in sorted(contents.files.items())}
    contents.files[layout.manifest_name] = as_json(manifest.model_dump())
    with exclusive(folder):
        write_folder(folder, contents, work.root, cache)
    return contents, [case.id for case in live if not screen.passes(case)]


def _cases_by_split(work: WorkFolder, reviewed: Reviewed, cases: list[Case]) -> Splits:
    splits: dict[str, list[ExportedCase]] = {name: [] for name in work.recipe().splits}
    stored = {clip.id: clip for clip in work.clips()}
    for case in cases:
        clip = reviewed.clips[case.clip_id].row
        if clip.imported_from and not (work.root / str(clip.path)).is_file():
            raise InputError(f"The video of clip {clip.id} is gone. Import {clip.imported_from} again.")
        work.video(clip)
        for region in (instruction.region for instruction in case.instructions if instruction.region):
            mask = inside(work.root, region, f"Case {case.id}")
            if not mask.is_file():
                raise InputError(f"The mask {mask} is gone. Write it again with: ivekit prompt {work.root}")
        fitted = with_fitted_masks(work.root, case, stored[clip.id], clip)
        splits.setdefault(case.split, []).append(ExportedCase(fitted, clip, work.root))
    return {name: members for name, members in splits.items() if members}


def _notes(reviewed: Reviewed) -> list[str]:
    live = reviewed.live_cases()
    rejected = sum(outcome.verdict == "reject" for outcome in reviewed.cases.values())
    without_clip = len(reviewed.cases) - len(live) - rejected
    changed = sum(
        bool(reviewed.cases[case.id].changed or reviewed.clips[case.clip_id].changed) for case in live
    )
    counts = {
        "stay out: they were rejected in review.": rejected,
        "stay out: their clips were rejected or are absent, or changed split.": without_clip,
        "have changed since their review, or their clips have. `ivekit review` flags them.": changed,
    }
    return [f"{count} cases {what}" for what, count in counts.items() if count]


def _manifest(
    work: WorkFolder, reviewed: Reviewed, cases: list[Case], contents: Contents, imported: Provenance | None
) -> Manifest:
    last = read_json(work.root / work.MANIFEST).get("last_case_numbers", {})
    counts = Counter(entry.case.split for entry in contents.entries)
    clip_ids = {case.clip_id for case in cases}
    clips = [outcome.row for name, outcome in reviewed.clips.items() if name in clip_ids]
    return Manifest(
        ivekit_version=version("ivekit"),
        parent=imported.parent if imported else None,
        lineage=[*imported.ancestors, imported.parent] if imported else [],
        description=read_text(work.root / DESCRIPTION) if (work.root / DESCRIPTION).exists() else None,
        splits={name: SplitFacts(cases=count) for name, count in counts.items()},
        last_case_numbers=last,
        recipe=shareable(work.recipe()),
        made_with=_made_with(work, clips, cases, imported),
        funnel=_funnel(reviewed, clips, imported),
        review=_review(reviewed, cases, contents, imported.review if imported else Review()),
    )


def _funnel(reviewed: Reviewed, exported: list[Clip], imported: Provenance | None) -> dict[str, int]:
    """The fate of every candidate. Only those that the dataset has count as kept."""
    fates = Counter(imported.funnel if imported else {})
    inherited = min(fates["kept"], sum(bool(clip.imported_from) for clip in exported))
    candidates = (outcome.row for outcome in reviewed.clips.values())
    fates.update(clip.reason or _WITHOUT_REASON[clip.status] for clip in candidates if not clip.imported_from)
    kept = inherited + sum(not clip.imported_from for clip in exported)
    fates[WITHOUT_CASE] += fates["kept"] - kept
    fates["kept"] = kept
    return dict((+fates).most_common())


def _made_with(
    work: WorkFolder, clips: list[Clip], cases: list[Case], imported: Provenance | None
) -> list[MadeWith]:
    """The recipes behind the exported rows. No recipe of this folder made an imported one."""
    own_ids = {
        "clips": [clip.id for clip in clips if not clip.imported_from],
        "cases": [case.id for case in cases if not (imported and case.id in imported.digests)],
    }
    return [
        MadeWith(rows=rows, count=count, recipe=recipe)
        for rows, ids in own_ids.items()
        for recipe, count in work.recipes.behind(rows, ids)
    ]


def _review(reviewed: Reviewed, cases: list[Case], contents: Contents, earlier: Review) -> Review:
    clips = {case.clip_id for case in cases}
    earlier_clips, earlier_cases = set(earlier.clips), set(earlier.cases)
    rejected_clips = sum(outcome.verdict == "reject" for outcome in reviewed.clips.values())
    rejected_cases = sum(outcome.verdict == "reject" for outcome in reviewed.cases.values())
    return Review(
        clips=sorted(name for name in clips if reviewed.clips[name].is_reviewed or name in earlier_clips),
        cases=[case.id for case in cases if reviewed.cases[case.id].is_reviewed or case.id in earlier_cases],
        stale=_stale_texts(reviewed, contents),
        rejected_clips=earlier.rejected_clips + rejected_clips,
        rejected_cases=earlier.rejected_cases + rejected_cases,
    )


def _stale_texts(reviewed: Reviewed, contents: Contents) -> dict[str, list[str]]:
    """By the id that a case has in the dataset. A text that the layout can't hold isn't among them."""
    stale = {}
    for entry, case_id in zip(contents.entries, contents.work_ids, strict=True):
        if parts := [part for part in reviewed.cases[case_id].stale if getattr(entry.case, part)]:
            stale[entry.case.id] = parts
    return stale
