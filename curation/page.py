"""`curation.html`: the funnel, each measure against its threshold, and what became of each clip."""

import base64
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, zip_longest
from pathlib import Path
from typing import Any

import numpy as np

from ..core.cache import Cache
from ..core.config.recipe import Recipe
from ..core.records import Box, Clip
from ..core.render.html import write_page
from .analysis.posters import poster
from .analysis.scan import Scan, cached_scan
from .quality.filters import THRESHOLDS, Threshold
from .quality.plugin_filters import plugin_filters
from .quality.reasons import AFTER_PLUGINS, BEFORE_PLUGINS

_MAX_CARDS = 600
_BINS = 24


@dataclass(frozen=True)
class _Card:
    clip: Clip
    image: str | None = None
    frame: Box | None = None
    span: tuple[int, int] = (0, 0)
    """As a list would give it."""


def funnel(clips: Sequence[Clip]) -> list[tuple[str, int]]:
    """How many clips each reason took, in the order of the stages."""
    counts = Counter(clip.reason or clip.status for clip in clips if clip.status != "kept")
    plugins = [plugin.name for plugin in plugin_filters()]
    ordered = dict.fromkeys([*BEFORE_PLUGINS, *plugins, *AFTER_PLUGINS, *counts])
    return [(reason, counts[reason]) for reason in ordered if counts[reason]]


def write_curation_page(path: Path, clips: Sequence[Clip], recipe: Recipe, cache: Cache) -> None:
    histograms = [_histogram(threshold, clips, recipe) for threshold in THRESHOLDS]
    write_page(
        path,
        Path(__file__).with_name("templates") / "curation.html",
        clips=clips,
        files=len({clip.source for clip in clips}),
        funnel=funnel(clips),
        splits=Counter(clip.split for clip in clips if clip.status == "kept"),
        histograms=[chart for chart in histograms if chart],
        cards=_cards(_examples(clips), cache),
        removals=_removals,
        file_name=lambda clip: Path(clip.source).name,
    )


def _removals(clip: Clip) -> str:
    done = (f"{overlay.kind} {overlay.action}".replace("_", " ") for overlay in clip.overlays)
    return ", ".join(dict.fromkeys(done))


def _histogram(threshold: Threshold, clips: Sequence[Clip], recipe: Recipe) -> dict[str, Any] | None:
    values = [clip.measures[threshold.measure] for clip in clips if threshold.measure in clip.measures]
    limit = threshold.limit(recipe.quality)
    if not values or (limit is None and threshold.measure == "seconds" and not threshold.is_minimum):
        return None
    shown = values if limit is None else [*values, limit]
    low = min(shown)
    high = max(*shown, low + 1e-3)
    counts, _ = np.histogram(values, _BINS, (low, high))
    return {
        "threshold": threshold,
        "limit": limit,
        "position": None if limit is None else (limit - low) / (high - low),
        "low": low,
        "high": high,
        "heights": (counts / counts.max()).tolist(),
        "outside": sum(
            bool(threshold.complaint({threshold.measure: value}, recipe.quality)) for value in values
        ),
    }


def _examples(clips: Sequence[Clip]) -> list[Clip]:
    """All clips, or in a large folder some of each outcome."""
    by_outcome: dict[str | None, list[int]] = defaultdict(list)
    for position, clip in enumerate(clips):
        by_outcome[clip.reason].append(position)
    in_turn = [
        position for row in zip_longest(*by_outcome.values()) for position in row if position is not None
    ]
    return [clips[position] for position in sorted(in_turn[:_MAX_CARDS])]


def _cards(clips: Sequence[Clip], cache: Cache) -> list[_Card]:
    cards = []
    for content_hash, of_file in groupby(clips, lambda clip: clip.source_hash):
        scan = cached_scan(content_hash, cache) if content_hash else None
        cards += [
            _card(clip, scan) if scan else _Card(clip, span=(clip.start_frame, clip.end_frame))
            for clip in of_file
        ]
    return cards


def _card(clip: Clip, scan: Scan) -> _Card:
    overlays = (*clip.overlays, *clip.possible_overlays)
    shown = next((overlay for overlay in overlays if overlay.action != "trimmed"), clip)
    middle = (shown.start_frame + shown.end_frame) // 2
    jpeg = poster(scan.series, clip.start_frame, clip.end_frame, middle)
    image = f"data:image/jpeg;base64,{base64.b64encode(jpeg).decode()}" if jpeg else None
    return _Card(
        clip,
        image,
        scan.whole_frame,
        (scan.stored_frame(clip.start_frame), scan.stored_frame(clip.end_frame)),
    )
