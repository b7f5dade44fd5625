"""Curation from end to end, cheap stages first, into a work folder that may already hold clips."""

from collections.abc import Sequence
from pathlib import Path

from ...core.cache import Cache
from ...core.config.recipe import Recipe
from ...core.execution.executor import Executor
from ...core.io.documents import read_rows
from ...core.io.files import write_rows
from ...core.io.text import first_few
from ...core.models.chat.client import Chat
from ...core.models.vision import vtss
from ...core.models.vision.ocr import detector_identity
from ...core.models.vision.siglip import Siglip
from ...core.records import Clip
from ...core.workfolder import WorkFolder
from ..captioning.captions import Captioner
from ..captioning.tags import Tagger
from ..page import write_curation_page
from ..quality.plugin_filters import build_filter, plugin_filters, warn_of_missing_filters
from ..sources import Source
from .growth import Verdicts, rows_beside, settled_rows, why_it_stays
from .hand_edits import HandEdits
from .imported import adopt, make_stand_ins, reject_repeats
from .listed import current_sources, displaced_clips
from .overlay_stage import OverlayStage
from .stages import Stages, kept

PAGE = "curation.html"
_SOURCES = "sources.jsonl"


class Curation:
    """Curates footage under one recipe.

    It finds its models and filters on construction, so that one that can't be had stops the run at once.
    """

    def __init__(self, recipe: Recipe, cache: Cache, chat: Chat | None) -> None:
        self._recipe = recipe
        self._cache = cache
        self.notes: list[str] = []
        self._filters = [build_filter(plugin) for plugin in plugin_filters()]
        self._detector = detector_identity(recipe.overlays, cache) if recipe.overlays.enabled else None
        needs_siglip = recipe.needs_embeddings or (chat is not None and not chat.capable)
        self._tagger = Tagger(Siglip(cache)) if needs_siglip else None
        self._vtss = None
        if recipe.needs_vtss:
            self._vtss = vtss.PUBLISHED.find(cache) or vtss.PUBLISHED.download(cache)
        self._captioner = Captioner(chat, recipe, cache, self._tagger) if chat else None

    def run(
        self,
        work: WorkFolder,
        new: Sequence[Source],
        executor: Executor,
        *,
        reselect: bool,
        dry_run: bool,
        describe_imported: bool = False,
    ) -> list[Clip]:
        """Every row of the folder. Old footage is decided again under this recipe, except what is settled."""
        recipe = self._recipe
        stages = Stages(recipe, self._cache, executor)
        old_sources = read_rows(work.root / _SOURCES, Source)
        known = {(source.key, source.crop) for source in old_sources}
        paths = {source.path for source in old_sources}
        recut = (source for source in new if source.path in paths and (source.has_span or source.crop))
        stages.check_listed([source for source in recut if (source.key, source.crop) not in known])
        sources = current_sources(old_sources, new)
        edits = HandEdits(work, old_sources, sources)
        previous = work.clips()
        refused = edits.rejected(previous)
        imported = [clip for clip in previous if clip.imported_from]
        verdicts = Verdicts(previous, work.decisions())
        fresh = self._fresh_rows(stages, sources, previous)
        prompted = set() if reselect else {case.clip_id for case in work.cases()}
        newly_listed = [span for span in stages.listed if (span.source.key, span.source.crop) not in known]
        displaced = displaced_clips(previous, newly_listed, fresh)
        staying = verdicts.staying(fresh, reselect)
        giving_way = {name for name in displaced & staying - prompted if not verdicts.is_fixed(name)}
        curated = [clip for clip in previous if not clip.imported_from]
        stored = settled_rows(curated, fresh, prompted, staying - giving_way, refused)
        for clip in stored:
            verdicts.restore(clip)
        clips = rows_beside([*imported, *stored], fresh, verdicts, stages.listed)
        settled = [verdicts.pictured(clip) for clip in stored]
        self.notes = _listing_notes(giving_way, [clip for clip in stored if clip.id in displaced], verdicts)

        looked_at = reselect or describe_imported or recipe.duplicates.enabled
        stand_ins = (
            make_stand_ins(imported, work, stages) if looked_at else [clip.model_copy() for clip in imported]
        )
        unjudged = [clip for clip in stand_ins if verdicts.of(clip) is None and clip.id not in refused]
        reopened = unjudged if reselect else []
        fixed = _as_stored(stand_ins, imported, {stand_in.id for stand_in in reopened})
        undecided = {clip.id for clip in (*reopened, *clips)}
        warn_of_missing_filters(clip for clip in previous if clip.id in undecided)
        self._decide(stages, [*reopened, *clips], [*fixed, *settled])
        approved = [clip for clip in clips if verdicts.restore(clip)]
        stages.select(
            [clip for clip in (*reopened, *clips) if verdicts.of(clip) != "keep"],
            [clip for clip in (*fixed, *settled, *approved) if verdicts.of(clip) != "reject"],
        )
        to_describe = [*settled, *clips, *(stand_ins if describe_imported else ())]
        to_describe = [clip for clip in kept(to_describe) if verdicts.of(clip) != "reject"]
        if self._tagger and recipe.tags.enabled:
            late = [clip for clip in to_describe if clip.imported_from or verdicts.of(clip) == "keep"]
            stages.tag(
                [clip for clip in late if not clip.tags and _has_source(clip, self._cache)], self._tagger
            )
        if not dry_run:
            unfixed = [clip for clip, shown in zip(stored, settled, strict=True) if clip is not shown]
            again = [clip for clip in (*settled, *unfixed) if _has_source(clip, self._cache)]
            stages.write([*clips, *again], work.root)
        executor.release()
        if self._captioner:
            self._captioner.caption_all(kept(to_describe), work, stages.embeddings)
        for clip, stand_in in zip(imported, stand_ins, strict=True):
            adopt(clip, stand_in, description=describe_imported or reselect, verdict=reselect)
        for clip, shown in zip(stored, settled, strict=True):
            clip.tags, clip.tag_confidence, clip.caption = shown.tags, shown.tag_confidence, shown.caption

        order = {source.path: position for position, source in enumerate(sources)}
        rows = sorted([*stored, *clips], key=lambda clip: (order.get(clip.source, -1), clip.start_frame))
        edits.carry_over(rows)
        fixes = {clip.id: clip for clip in settled if clip.fixed_in_review}
        pictured = [fixes.get(clip.id, clip) for clip in rows]
        if not dry_run:
            work.recipes.note("clips", [clip.id for clip in kept(clips)], recipe)
            named = {clip.source for clip in rows}
            write_rows(work.root / _SOURCES, [source for source in sources if source.path in named])
            self.notes += [*edits.save([*imported, *rows]), *_lost_videos(work, pictured)]
            _remove_unused_videos(work, previous, [*imported, *rows])
            write_curation_page(work.root / PAGE, [*stand_ins, *pictured], recipe, self._cache)
        return [*imported, *pictured]

    def _fresh_rows(self, stages: Stages, sources: Sequence[Source], previous: Sequence[Clip]) -> list[Clip]:
        """What this recipe makes of the footage, up to the stages that need a network."""
        imported = [clip for clip in previous if clip.imported_from]
        once_read = {clip.source for clip in previous if clip.source_hash}
        clips = stages.split_into_shots(
            [source for source in sources if source.path not in once_read or Path(source.path).exists()]
        )
        reject_repeats(clips, imported)
        if self._detector:
            clips = OverlayStage(stages, self._detector).run(clips)
            reject_repeats(clips, imported)
        return clips

    def _decide(self, stages: Stages, clips: list[Clip], settled: list[Clip]) -> None:
        for clip_filter in self._filters:
            stages.judge_by_plugin(clips, clip_filter)
        if self._tagger:
            stages.embed(clips, settled, self._tagger)
            stages.judge_and_tag(clips, self._tagger)
        if self._vtss:
            stages.judge_by_vtss(clips, self._vtss)
        if self._recipe.duplicates.enabled:
            stages.drop_duplicates(clips, settled)


def _as_stored(stand_ins: Sequence[Clip], imported: Sequence[Clip], reopened: set[str]) -> list[Clip]:
    """The stand-ins of the imported clips that aren't decided again, with their clips' own verdicts."""
    fixed = []
    for stand_in, clip in zip(stand_ins, imported, strict=True):
        if stand_in.id not in reopened and stand_in.status != "failed":
            if clip.status == "kept":
                stand_in.keep()
            else:
                stand_in.status, stand_in.reason, stand_in.detail = clip.status, clip.reason, clip.detail
            fixed.append(stand_in)
    return fixed


def _listing_notes(giving_way: set[str], staying: Sequence[Clip], verdicts: Verdicts) -> list[str]:
    """What a new list did to the clips that a person has worked on."""
    replaced = (
        f"The list gives other frames or another crop for reviewed clips: {first_few(sorted(giving_way))}."
    )
    notes = [f"{replaced} Review them again."] if giving_way else []
    return notes + [
        f"The list isn't followed where {why_it_stays(clip, verdicts)}." for clip in kept(staying)
    ]


def _has_source(clip: Clip, cache: Cache) -> bool:
    source = Path(clip.source)
    return source.exists() and cache.content_hash(source) == clip.source_hash


def _lost_videos(work: WorkFolder, rows: Sequence[Clip]) -> list[str]:
    return [
        f"Clip {clip.id} has lost its video, and its footage {clip.source} is gone or changed. Put that back "
        "and curate again, or set the clip's status to rejected in clips.jsonl."
        for clip in kept(rows)
        if not (work.root / str(clip.path)).is_file()
    ]


def _remove_unused_videos(work: WorkFolder, previous: Sequence[Clip], rows: Sequence[Clip]) -> None:
    unused = {clip.path for clip in previous} - {clip.path for clip in rows}
    for video in (work.root / path for path in unused if path):
        if video.parent == work.root / "clips":
            video.unlink(missing_ok=True)
