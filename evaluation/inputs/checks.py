"""What is wrong with a folder of edits, found before any model loads."""

import shlex
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ...core.cache import Cache, fingerprint
from ...core.execution.executor import Executor
from ...core.execution.worker import Failure
from ...core.io.progress import track
from ...core.layouts import Entry
from ...core.media import READER_VERSION
from ..frames.alignment import Alignment
from . import copies
from .edits import FoundEdits

NoticeKind = Literal["misnamed", "side_by_side", "copy", "unreadable", "missing", "extra"]

_HEADINGS: dict[NoticeKind, str] = {
    "misnamed": "Nearly named after a case",
    "side_by_side": "Source and edit side by side",
    "copy": "Copies of the source",
    "unreadable": "Unreadable",
    "missing": "Missing",
    "extra": "Named after no case",
}
_COPY_DETAILS = {
    "copy": "the edit looks like a copy of the source",
    "side_by_side": "one half of the edit is the source; crop it to the edited half",
}
_MOST_NAMED = 12
_CACHE_KIND = "likeness"


@dataclass(frozen=True)
class Notice:
    """Something amiss with an edit. `name` is a case id, or for a `misnamed` or `extra` video its file's."""

    kind: NoticeKind
    name: str
    detail: str


def check_edits(
    entries: Sequence[Entry], found: FoundEdits, alignment: Alignment, executor: Executor, cache: Cache
) -> list[Notice]:
    wanted = {entry.case.id for entry in entries}
    notices = [
        _stray_notice(path, meant) for path, meant in found.strays.items() if meant is None or meant in wanted
    ]
    edited = [entry for entry in entries if entry.case.id in found.by_case]
    notices += _compare_with_sources(edited, found.by_case, alignment, executor, cache)
    absent = (entry.case.id for entry in entries if entry.case.id not in found.by_case)
    notices += [Notice("missing", case_id, "no edit was handed in") for case_id in absent]
    return sorted(notices, key=lambda notice: (list(_HEADINGS).index(notice.kind), notice.name))


def summarize_notices(notices: Sequence[Notice], better_pattern: str | None = None) -> list[str]:
    """A line for each kind of notice."""
    lines = []
    for kind, heading in _HEADINGS.items():
        if names := [notice.name for notice in notices if notice.kind == kind]:
            more = ", …" if len(names) > _MOST_NAMED else ""
            lines.append(f"{heading} ({len(names)}): {', '.join(names[:_MOST_NAMED])}{more}")
    if better_pattern:
        lines.append(pattern_advice(better_pattern))
    return lines


def pattern_advice(pattern: str) -> str:
    return f"More edits would be found with --pattern {shlex.quote(pattern)}"


def _stray_notice(path: Path, meant: str | None) -> Notice:
    if not meant:
        return Notice("extra", path.name, "it matches no case")
    advice = f"if it is the edit of {meant}, hand it in as {meant}{path.suffix}"
    return Notice("misnamed", path.name, f"it matches no case; {advice}")


def _compare_with_sources(
    entries: Sequence[Entry],
    edits: Mapping[str, Path],
    alignment: Alignment,
    executor: Executor,
    cache: Cache,
) -> list[Notice]:
    """Notices for the edits that can't be read, or that hold a copy of their source."""
    notices = []
    unchecked = defaultdict(list)

    def report(case_id: str, kind: copies.CopyKind | None) -> None:
        if kind:
            notices.append(Notice(kind, case_id, _COPY_DETAILS[kind]))

    for entry in entries:
        case_id = entry.case.id
        edit = edits[case_id]
        if edit == entry.video:  # An audit hands in the sources themselves.
            continue
        source_hash = cache.content_hash(entry.video)
        try:
            edit_hash = cache.content_hash(edit)
        except OSError as error:
            notices.append(Notice("unreadable", case_id, str(error.strerror).lower()))
            continue
        key = fingerprint(copies.VERSION, READER_VERSION, source_hash, edit_hash, alignment)
        if edit_hash == source_hash:
            report(case_id, "copy")
        elif stored := cache.get(_CACHE_KIND, key):
            report(case_id, stored["looks"])
        else:
            unchecked[edit, entry.video, alignment].append((case_id, key))
    outcomes = executor.map(copies.detect_copy, unchecked)
    for videos, outcome in track(outcomes, len(unchecked), "Checking edits"):
        for case_id, key in unchecked[videos]:
            if isinstance(outcome, Failure):
                notices.append(Notice("unreadable", case_id, outcome.detail))
            else:
                cache.put(_CACHE_KIND, key, {"looks": outcome})
                report(case_id, outcome)
    return notices
