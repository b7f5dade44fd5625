"""What a person changed in `clips.jsonl`, carried through a curation that makes the rows again."""

from collections import defaultdict
from collections.abc import Sequence

from ...core.errors import InputError
from ...core.io.backups import back_up
from ...core.io.text import first_few
from ...core.records import CREDITS, Clip, unknown_fields
from ...core.workfolder import WorkFolder
from ...core.workfolder.reviewed import REJECTED_BY_HAND
from ...core.workfolder.rows_file import Edits, changed_fields
from ..quality.reasons import RESERVED_REASONS
from ..sources import Source
from .growth import overlap


class HandEdits:
    """Credits, added fields and rejections stay. Any other edit that curation undoes is backed up.

    A folder of an earlier release has no record of what ivekit wrote, and there only the first three show.
    """

    def __init__(self, work: WorkFolder, old_sources: Sequence[Source], sources: Sequence[Source]) -> None:
        self._work = work
        self._rows = {clip.id: clip for clip in work.clips_file.read()}
        self._old_credits, self._credits = _credits_by_path(old_sources), _credits_by_path(sources)
        originals = work.clips_file.before_edits()
        self._deleted = originals.keys() - self._rows.keys()
        self._edits: Edits = {}
        for clip in self._rows.values():
            if clip.status == "kept" and clip.path is None:
                raise InputError(
                    f"{work.clips_file.path}: clip {clip.id} is set to kept, but has no video. Set its "
                    "status back to rejected, and then restore it in `ivekit review`."
                )
            original = originals.get(clip.id, Clip(id=clip.id, source="")) if originals else clip
            self._edits[clip.id] = self._evident(clip) | changed_fields(
                original.model_dump(), clip.model_dump()
            )

    def rejected(self, clips: Sequence[Clip]) -> set[str]:
        """The ids of the rows that a person set to `rejected`. Each is given a reason, if it has none."""
        chosen = [clip for clip in clips if clip.status == "rejected" and "status" in self._edits[clip.id]]
        for clip in chosen:
            clip.reject(clip.reason or REJECTED_BY_HAND, clip.detail or "it was rejected in clips.jsonl")
        return {clip.id for clip in chosen}

    def carry_over(self, rows: Sequence[Clip]) -> None:
        """Credits and added fields go to the row of the same id, or else to those of the same frames."""
        by_id = {clip.id: clip for clip in rows}
        for old in (self._rows[name] for name, edits in self._edits.items() if edits):
            same_footage = (clip for clip in rows if clip.source == old.source and overlap(old, clip))
            heirs = [by_id[old.id]] if old.id in by_id else list(same_footage)
            credits = {name: getattr(old, name) for name in CREDITS if self._credit_stands(old, name)}
            for heir in heirs:
                for name, value in (credits | unknown_fields(old)).items():
                    setattr(heir, name, value)

    def save(self, rows: Sequence[Clip]) -> list[str]:
        """Write the rows, and return a note if that undoes an edit."""
        by_id = {clip.id: clip for clip in rows}
        undone = [f"the deletion of {name}" for name in sorted(self._deleted & by_id.keys())]
        standing: Edits = {}
        for name, edits in self._edits.items():
            if edits and name not in by_id:
                undone.append(f"the row {name}")
            elif edits:
                changed = changed_fields(self._rows[name].model_dump(), by_id[name].model_dump())
                undone += [f"the {field} of {name}" for field in edits if field in changed]
                standing[name] = {field: value for field, value in edits.items() if field not in changed}
        notes = []
        if undone:
            backup = back_up(self._work.root, [self._work.clips_file.path])
            notes.append(
                f"Curation undid edits in clips.jsonl: {first_few(undone)}. The edited file is in {backup}. "
                "Corrections last if you make them in `ivekit review`."
            )
        self._work.clips_file.write(rows, standing)
        return notes

    def _evident(self, clip: Clip) -> dict[str, object]:
        """The edits that show in the row itself."""
        edits: dict[str, object] = {}
        # A plug-in's filter has reasons of its own too, but rejects a clip before its video is written.
        has_own_reason = clip.path and not clip.imported_from and clip.reason not in RESERVED_REASONS
        if clip.status == "rejected" and (clip.reason in (None, REJECTED_BY_HAND) or has_own_reason):
            edits["status"] = "kept"
        if clip.imported_from:  # Its credits and further fields are the dataset's, and stay anyway.
            return edits
        listed = self._old_credits[clip.source]
        credits = [
            name for name in CREDITS if getattr(clip, name) and (name, getattr(clip, name)) not in listed
        ]
        return edits | dict.fromkeys([*credits, *unknown_fields(clip)])

    def _credit_stands(self, clip: Clip, name: str) -> bool:
        """An edited credit gives way only to a list that says something new."""
        newly_listed = self._credits[clip.source] - self._old_credits[clip.source]
        return name in self._edits[clip.id] and all(credit != name for credit, _ in newly_listed)


def _credits_by_path(sources: Sequence[Source]) -> dict[str, set[tuple[str, str]]]:
    credits: dict[str, set[tuple[str, str]]] = defaultdict(set)
    for source in sources:
        values = source.id, source.url, source.license, source.attribution
        credits[source.path] |= {(name, value) for name, value in zip(CREDITS, values, strict=True) if value}
    return credits
