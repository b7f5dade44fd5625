"""Which instructions need a mask, and storing the one that is found or supplied."""

from collections.abc import Collection, Sequence
from pathlib import Path

from ...core.cache import Cache
from ...core.config.recipe import Prompts
from ...core.errors import InputError, UnreachableVideo, UnreadableVideo
from ...core.io.progress import track
from ...core.media import VideoReader, count_frames, video_named
from ...core.records import Case, Clip, Instruction
from ...core.workfolder import WorkFolder
from ...core.workfolder.extent import Extent
from ...core.workfolder.masks import drawn_for, region_path, write_masks
from ..kinds.catalog import Catalog, Kind, kind_of
from .finder import RegionFinder

_NOT_FOUND = "not found"
_SUPPLIED = "supplied:"


class RegionWriter:
    def __init__(self, settings: Prompts, catalog: Catalog, cache: Cache) -> None:
        self._catalog = catalog
        self._supplied_dir = Path(settings.regions_dir) if settings.regions_dir else None
        if self._supplied_dir and not self._supplied_dir.is_dir():
            raise InputError(f"prompts.regions_dir names {self._supplied_dir}, which is not a folder.")
        self._cache = cache
        self._finder = (
            RegionFinder(cache, outlines=settings.masks == "outlines") if settings.regions else None
        )

    def write(
        self, work: WorkFolder, cases: Sequence[Case], clips: dict[str, Clip], imported: Collection[str] = ()
    ) -> list[str]:
        """Set `region` where a mask can be had. Returns the local instructions that are left without one.

        The `imported` cases change only where the user supplies a mask.
        """
        waiting: dict[str, list[tuple[Case, int, Kind]]] = {}
        stored = {clip.id: clip for clip in work.clips()}
        for case in cases:
            clip = clips[case.clip_id]
            written_here = case.id not in imported
            for index, instruction in enumerate(case.instructions):
                kind = kind_of(instruction, self._catalog) if written_here else None
                if written_here and not _serves(work, instruction, stored.get(clip.id, clip), clip):
                    instruction.region = instruction.region_source = None
                if supplied := self._supplied(case, index):
                    self._copy(supplied, work, case, index, clip)
                elif kind and kind.is_local and self._finder and instruction.region_source is None:
                    waiting.setdefault(case.clip_id, []).append((case, index, kind))
        for clip_id in track(waiting, len(waiting), "Finding regions"):
            self._find(work, clips[clip_id], waiting[clip_id])
        return [
            _name(case, index)
            for case in cases
            for index, instruction in enumerate(case.instructions)
            if instruction.region_source == _NOT_FOUND
        ]

    def _find(self, work: WorkFolder, clip: Clip, wanted: list[tuple[Case, int, Kind]]) -> None:
        assert self._finder
        edits = [(case.instructions[index], kind) for case, index, kind in wanted]
        regions = self._finder.find(work.video(clip), clip, edits)
        for (case, index, _), region in zip(wanted, regions, strict=True):
            instruction = case.instructions[index]
            instruction.region_source = region.source if region else _NOT_FOUND
            if region:
                instruction.region = region_path(_name(case, index), clip)
                write_masks(work.root / instruction.region, region.masks, clip.fps)

    def _supplied(self, case: Case, index: int) -> Path | None:
        if self._supplied_dir is None:
            return None
        frames = self._supplied_dir / _name(case, index)
        return frames if frames.exists() else video_named(self._supplied_dir, frames.name)

    def _copy(self, mask: Path, work: WorkFolder, case: Case, index: int, clip: Clip) -> None:
        instruction = case.instructions[index]
        origin = f"{_SUPPLIED}{self._cache.content_hash(mask)[:16]}"
        region = region_path(_name(case, index), clip)
        if instruction.region_source == origin:
            return
        try:
            frames = count_frames(mask)
            if frames != clip.frames:
                raise InputError(f"The mask {mask} has {frames} frames, and its clip has {clip.frames}.")
            with VideoReader(mask) as reader:
                masks = (frame.gray((clip.width, clip.height)) > 127 for frame in reader)
                write_masks(work.root / region, masks, clip.fps)
        except (UnreadableVideo, UnreachableVideo) as error:
            raise InputError(f"The mask {mask} can't be read: {error}.") from error
        instruction.region = region
        instruction.region_source = origin


def _serves(work: WorkFolder, instruction: Instruction, stored: Clip, clip: Clip) -> bool:
    """False if its mask is gone, or curation has cropped the clip anew, or a fix has left the mask behind."""
    if instruction.region is None:
        return True
    mask = work.root / instruction.region
    if not mask.exists():
        return False
    old, new = drawn_for(instruction.region, stored), Extent.of(clip)
    if old and new and old != new:
        return old.covers_most_of(new) or (instruction.region_source or "").startswith(_SUPPLIED)
    try:
        with VideoReader(mask) as reader:
            return reader.info.size == (clip.width, clip.height)
    except UnreadableVideo:
        return False


def _name(case: Case, index: int) -> str:
    return f"{case.id}_{index}"
