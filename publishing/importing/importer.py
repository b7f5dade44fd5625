"""A dataset as a work folder."""

import re
import shutil
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.cache import Cache
from ...core.config.recipe import Recipe
from ...core.errors import InputError
from ...core.execution.executor import Executor
from ...core.io.documents import parse, read_json
from ...core.io.files import atomic_path, write_json, write_text
from ...core.io.folders import exclusive
from ...core.io.progress import track
from ...core.layouts import Dataset, Entry, download
from ...core.layouts.provenance import PROVENANCE, Provenance, read_provenance
from ...core.records import Case, Clip, case_number
from ...core.workfolder import WorkFolder
from ...core.workfolder.basis import UNKNOWN_CHANGE
from ..cards.card import DESCRIPTION
from ..checks.cases import label_faults, place_of
from ..checks.video_facts import VideoFacts, video_facts
from ..files import refuse_escaping_links
from ..versions.diff import compare
from ..versions.snapshot import Snapshot, take_snapshot, whole_case, with_standard_labels

_SHOWN = 5


@dataclass(frozen=True)
class _Plan:
    clips: list[Clip]
    cases: list[Case]
    copies: dict[str, Path]


def import_dataset(
    dataset: Dataset, work: WorkFolder, recipe: Recipe, executor: Executor, cache: Cache
) -> list[str]:
    """Copies a dataset into a work folder, and returns notes. Doing it again only adds what is missing."""
    _check_folder(work, None)
    media = [path for entry in dataset.entries for path in entry.files]
    download(dataset, media)
    refuse_escaping_links(dataset)
    if folder := next((path for path in media if path.is_dir()), None):
        raise InputError(f"{folder} is a folder of frames. Encode it as a video to import the dataset.")
    snapshot = take_snapshot(dataset, cache)
    _check_folder(work, snapshot)
    facts = video_facts((entry.video for entry in dataset.entries), executor, cache)
    plan = _plan(dataset, snapshot, facts)
    unusable = {clip.id for clip in plan.clips if clip.path is None}
    for case in (case for case in plan.cases if case.clip_id in unusable):
        snapshot.cases[case.id].pop("video", None)  # The mended video is no change.
    with exclusive(work.root):
        _check_folder(work, snapshot)
        work.remember(recipe)
        write_json(work.root / PROVENANCE, _provenance(dataset, snapshot).model_dump())
        _continue_numbering(work, dataset)
        waiting = [
            (work.root / name, path) for name, path in plan.copies.items() if not (work.root / name).exists()
        ]
        for copy, original in track(waiting, len(waiting), "Copying"):
            with atomic_path(copy) as draft:
                shutil.copyfile(original, draft)
        if dataset.manifest.description and not (work.root / DESCRIPTION).exists():
            write_text(work.root / DESCRIPTION, dataset.manifest.description)
        clips = {clip.id: clip for clip in plan.clips}
        clips |= {clip.id: clip for clip in work.clips() if clip.path or clip.id not in clips}
        work.save_clips(clips.values())
        _note_stale_texts(work, dataset)
        cases = {case.id: case for case in [*plan.cases, *work.cases()]}
        work.save_cases(cases.values())
    return list(_notes(dataset, plan, cache))


def _note_stale_texts(work: WorkFolder, dataset: Dataset) -> None:
    known = work.bases.read()
    stale = dataset.manifest.review.stale
    work.bases.note({name: dict.fromkeys(stale[name], UNKNOWN_CHANGE) for name in stale.keys() - known})


def _check_folder(work: WorkFolder, snapshot: Snapshot | None) -> None:
    """Refuses a work folder with other clips or cases, since their ids could collide."""
    if (earlier := read_provenance(work.root)) is None:
        if work.clips() or work.cases():
            raise InputError(
                f"{work.root} already has clips. Import into a new folder, then curate into that."
            )
    elif snapshot and compare(Snapshot(earlier.parent, earlier.digests), snapshot).step in ("minor", "major"):
        raise InputError(
            f"{work.root} began as {earlier.parent.name}, whose cases were others. Name a new folder."
        )


def _plan(dataset: Dataset, snapshot: Snapshot, facts: dict[Path, VideoFacts | str]) -> _Plan:
    clips: dict[tuple[str, Path], Clip] = {}
    cases: list[Case] = []
    copies: dict[str, Path] = {}
    ids: set[str] = set()
    for entry in dataset.entries:
        key = (entry.case.split, entry.video)
        if key not in clips:
            name = re.sub(r"^\.|[\\/:*?\"<>|\x00-\x1f]", "_", entry.case.clip_id)[:100] or "clip"
            while name.casefold() in ids:
                name += "_"
            ids.add(name.casefold())
            clips[key] = _clip(entry, name, snapshot.dataset.name, facts.get(entry.video))
        clip = clips[key]
        if clip.path:
            copies[clip.path] = entry.video
        case = whole_case(entry).model_copy(update={"clip_id": clip.id})
        case.instructions = [with_standard_labels(instruction) for instruction in case.instructions]
        for index, (instruction, mask) in enumerate(zip(case.instructions, entry.regions, strict=True)):
            if mask and clip.path and not mask.exists():
                raise InputError(
                    f"{place_of(entry)}: its mask {mask} isn't there. Download the dataset again."
                )
            if mask:
                instruction.region = f"regions/{case.id}_{index}{mask.suffix}"
                if mask.exists():
                    copies[instruction.region] = mask
        cases.append(case)
    return _Plan(list(clips.values()), cases, copies)


def _clip(entry: Entry, name: str, origin: str, facts: VideoFacts | str | None) -> Clip:
    details = {
        key: value for key, value in entry.details.items() if key not in ("path", "crop", "source_hash")
    }
    identity = {
        "id": name,
        "source": details.pop("source_name", ""),
        "split": entry.case.split,
        "imported_from": origin,
    }
    clip = parse(Clip, details | identity | {"status": "kept", "reason": None}, entry.place)
    if isinstance(facts, VideoFacts):
        clip.width, clip.height, clip.frames = facts.width, facts.height, facts.frames
        clip.fps = clip.fps or facts.fps
        clip.path = f"clips/{name}{entry.video.suffix}"
    elif facts is None:
        clip.reject("absent", f"the dataset has no {entry.video.name}")
    else:
        clip.reject("unreadable", facts)
    return clip


def _provenance(dataset: Dataset, snapshot: Snapshot) -> Provenance:
    manifest = dataset.manifest
    return Provenance(
        parent=snapshot.dataset,
        ancestors=manifest.lineage,
        layout=dataset.layout.name,
        funnel=manifest.funnel,
        review=manifest.review,
        digests=snapshot.cases,
        records={entry.case.id: dict(entry.record) for entry in dataset.entries if entry.record},
        **dataset.layout.import_facts(dataset.root),
    )


def _continue_numbering(work: WorkFolder, dataset: Dataset) -> None:
    """Records each split's last case number, so that no id of an earlier version comes back."""
    stored = read_json(work.root / work.MANIFEST)
    last = Counter(stored.get("last_case_numbers", {}))
    last |= Counter(dataset.manifest.last_case_numbers)
    for case in (entry.case for entry in dataset.entries):
        # A case keeps its id when it changes split.
        for split in {case.split, case.id.rpartition("_")[0] or case.split}:
            last[split] = max(last[split], case_number(case.id) or 0)
    write_json(work.root / work.MANIFEST, stored | {"last_case_numbers": dict(last)})


def _notes(dataset: Dataset, plan: _Plan, cache: Cache) -> Iterator[str]:
    mapped = [
        f"{place_of(entry)}: its labels are now the taxonomy's."
        for entry, case in zip(dataset.entries, plan.cases, strict=True)
        if _labels(entry.case) != _labels(case)
    ]
    unknown = [
        f"{place_of(entry)}: {fault} It is kept as it is."
        for entry in dataset.entries
        for instruction in entry.case.instructions
        for fault in label_faults(instruction, dataset.layout)
    ]
    altered = [
        f"{path} has changed since the dataset was exported."
        for path in plan.copies.values()
        if dataset.manifest.files.get(dataset.relative(path)) not in (None, cache.content_hash(path))
    ]
    unusable = [
        f"Clip {clip.id} is {clip.reason}: {clip.detail}." for clip in plan.clips if clip.path is None
    ]
    yield from dataset.skipped_notes
    for notes in (dataset.quirks, mapped, unknown, altered, unusable):
        yield from _first(notes)
    if unusable:
        yield "The cases of those clips stay out of exports. Once their videos are there, import again."


def _labels(case: Case) -> list[tuple[str | None, str | None]]:
    return [(instruction.category, instruction.subcategory) for instruction in case.instructions]


def _first(notes: Sequence[str]) -> Iterator[str]:
    yield from notes[:_SHOWN]
    if len(notes) > _SHOWN:
        yield f"There are {len(notes) - _SHOWN} more like these; `ivekit validate --all` lists them."
