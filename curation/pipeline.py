"""Curation from end to end, cheap stages first, into a work folder that may already hold clips."""

from collections.abc import Sequence
from pathlib import Path

from ..core.cache import Cache
from ..core.executor import LocalExecutor
from ..core.files import read_rows, write_rows
from ..core.models.chat import Chat
from ..core.models.siglip import Siglip
from ..core.recipe import Recipe
from ..core.records import Clip
from ..core.workfolder import WorkFolder
from .captions import Captioner
from .growth import current_sources, rows_beside, settled_rows
from .ocr import detector_identity
from .page import write_curation_page
from .sources import Source
from .stages import Stages, kept
from .tags import Tagger

PAGE = "curation.html"
_SOURCES = "sources.jsonl"


class Curation:
    """Finds its models on construction, so that one that can't be had stops the run before work starts."""

    def __init__(self, recipe: Recipe, cache: Cache, chat: Chat | None) -> None:
        self._recipe, self._cache = recipe, cache
        self._detector = detector_identity(recipe.overlays, cache) if recipe.overlays.enabled else None
        needs_siglip = recipe.needs_embeddings or (chat is not None and not chat.capable)
        self._tagger = Tagger(Siglip(cache)) if needs_siglip else None
        self._captioner = chat and Captioner(chat, recipe, cache, self._tagger)

    def run(
        self,
        work: WorkFolder,
        new: Sequence[Source],
        executor: LocalExecutor,
        *,
        reselect: bool,
        dry_run: bool,
    ) -> list[Clip]:
        """Every row of the folder. Old footage is decided again under this recipe, except what is settled."""
        recipe, stages = self._recipe, Stages(self._recipe, self._cache, executor)
        sources = current_sources(read_rows(work.root / _SOURCES, Source), new)
        previous = work.clips()
        once_read = {clip.source for clip in previous if clip.source_hash}
        clips = stages.split_into_shots(
            [it for it in sources if it.path not in once_read or Path(it.path).exists()]
        )
        settled = settled_rows(
            previous, clips, set() if reselect else {case.clip_id for case in work.cases()}
        )
        if self._detector:
            clips = stages.remove_overlays(clips, self._detector)
        clips = rows_beside(settled, clips)
        if self._tagger:
            stages.embed(clips, settled, self._tagger)
            stages.judge_and_tag(clips, self._tagger)
        if recipe.duplicates.enabled:
            stages.drop_duplicates(clips, settled)
        stages.select(clips, settled)
        if not dry_run:
            stages.write(
                [*clips, *(clip for clip in settled if _can_be_written_again(clip, self._cache))], work.root
            )
        executor.release()
        if self._captioner:
            self._captioner.caption_all(kept([*settled, *clips]), work, stages.embeddings)

        order = {source.path: position for position, source in enumerate(sources)}
        rows = sorted([*settled, *clips], key=lambda clip: (order.get(clip.source, -1), clip.start_frame))
        if not dry_run:
            named = {clip.source for clip in rows}
            write_rows(work.root / _SOURCES, [source for source in sources if source.path in named])
            work.save_clips(rows)
            _remove_unused_videos(work, previous, rows)
            write_curation_page(work.root / PAGE, rows, recipe, self._cache)
        return rows


def _can_be_written_again(clip: Clip, cache: Cache) -> bool:
    source = Path(clip.source)
    return source.exists() and cache.content_hash(source) == clip.source_hash


def _remove_unused_videos(work: WorkFolder, previous: Sequence[Clip], rows: Sequence[Clip]) -> None:
    for path in {clip.path for clip in previous} - {clip.path for clip in rows}:
        if path and (video := work.root / path).parent == work.root / "clips":
            video.unlink(missing_ok=True)
