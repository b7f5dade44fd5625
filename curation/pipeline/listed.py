"""Spans and crops that a list gives, and what they take the place of."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import inf
from pathlib import Path

from ...core.records import Clip
from ..shots.transitions import Span
from ..sources import Source, merge_sources

_CREDITS = ("url", "license", "attribution")


@dataclass(frozen=True)
class ListedSpan:
    """The frames, at the constant rate, for which a list has given a span or a crop."""

    source: Source
    frames: Span

    def holds(self, clip: Clip) -> bool:
        start, end = self.frames
        return clip.source == self.source.path and start <= clip.start_frame and clip.end_frame <= end

    def replaces(self, clip: Clip) -> bool:
        return clip.source == self.source.path and are_one_clip(self.frames, frames_of(clip))


def frames_of(span: Source | Clip) -> tuple[float, float]:
    return span.start_frame or 0, inf if span.end_frame is None else span.end_frame


def are_one_clip(first: tuple[float, float], second: tuple[float, float]) -> bool:
    """Whether two spans are two cuts of one clip, rather than neighbours that share a few frames."""
    shared = min(first[1], second[1]) - max(first[0], second[0])
    return shared >= min(first[1] - first[0], second[1] - second[0]) / 2


def current_sources(old: Sequence[Source], new: Sequence[Source]) -> list[Source]:
    """The folder's sources, with the new ones added.

    A listed span replaces an earlier span of the same clip. A file that came as spans keeps to them, and one
    that came whole keeps its other shots.
    """
    listed = {(source.id, source.url, source.key[1:]) for source in new if source.id or source.url}
    spans: dict[str, list[Source]] = {}
    for source in new:
        if source.has_span:
            spans.setdefault(source.path, []).append(source)

    def gives_way(source: Source) -> bool:
        was_absent = (source.id, source.url, source.key[1:]) in listed and not Path(source.path).exists()
        others = spans.get(source.path, []) if source.has_span else []
        is_listed_again = any(other.key == source.key for other in others)
        is_recut = any(are_one_clip(frames_of(source), frames_of(other)) for other in others)
        return was_absent or (is_recut and not is_listed_again)

    staying = [source for source in old if not gives_way(source)]
    whole = {source.path: source for source in staying if not source.has_span}
    divided = {source.path for source in staying if source.has_span} - whole.keys()
    added = [source for source in new if source.has_span or source.id or source.path not in divided]
    return [_with_details_of(whole.get(source.path), source) for source in merge_sources(staying, added)]


def displaced_clips(previous: Sequence[Clip], spans: Sequence[ListedSpan], fresh: Sequence[Clip]) -> set[str]:
    """The ids of the rows whose frames or crop these spans have just changed."""
    pictures = {(clip.id, clip.crop) for clip in fresh}
    changed = (clip for clip in previous if (clip.id, clip.crop) not in pictures)
    return {clip.id for clip in changed if any(span.replaces(clip) for span in spans)}


def _with_details_of(whole: Source | None, source: Source) -> Source:
    """A span of a file that is listed whole as well has that file's licence, unless it gives its own."""
    if whole is None or not source.has_span:
        return source
    return source.model_copy(
        update={name: getattr(source, name) or getattr(whole, name) for name in _CREDITS}
    )
