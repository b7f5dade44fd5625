"""Editors that need no model: they show what a benchmark gives for doing nothing, or next to nothing."""

import shutil
from dataclasses import dataclass

from ...core.errors import InputError, suggest
from ...core.layouts import Entry
from ...core.media import VideoReader, VideoWriter, is_video_file
from ...core.plugins import is_shipped, plugin_record, registered
from ...core.records import Case
from ..frames.decode import expected_frames
from .base import EditJob, Editor, Maker, Workplace
from .pixel_edits import PIXEL_EDITS, pixel_edit_for


class _Baseline(Editor):
    """Applies the pixel edits that `case_key` names."""

    is_baseline = True

    def __call__(self, job: EditJob) -> None:
        with VideoReader(job.source) as reader:
            if self.leaves_alone(job.case) and job.source.is_file() and is_video_file(job.source):
                shutil.copyfile(job.source, job.output.with_suffix(job.source.suffix.lower()))
                return
            pixel_edits = [PIXEL_EDITS[name] for name in self.case_key(job.case)]
            last = max(1, expected_frames(reader) - 1)
            with VideoWriter(job.output, reader.info.fps) as writer:
                for frame in reader:
                    image = frame.rgb()
                    for pixel_edit in pixel_edits:
                        image = pixel_edit.apply(image, min(1, frame.index / last))
                    writer.write(image)

    @classmethod
    def leaves_alone(cls, case: Case) -> bool:
        return not cls.case_key(case)


class CopyBaseline(_Baseline):
    name = "copy"

    @classmethod
    def case_key(cls, case: Case) -> list[str]:
        return []


class FilterBaseline(_Baseline):
    name = "filter"

    @classmethod
    def case_key(cls, case: Case) -> list[str]:
        return [name for name in dict.fromkeys(map(pixel_edit_for, case.instructions)) if name]


@dataclass(frozen=True, kw_only=True)
class BaselineMaker(Maker):
    """A baseline needs no process of its own, and its time is not recorded."""

    is_baseline = True

    editor: type[Editor]

    @classmethod
    def of(cls, editor: type[Editor]) -> "BaselineMaker":
        plugin = None if is_shipped(editor) else plugin_record(editor)
        return cls(name=editor.name, plugin=plugin, editor=editor)

    def make(self, job: EditJob, place: Workplace) -> None:
        self.editor()(job)

    def case_key(self, entry: Entry, source_hash: str, edit_hash: str) -> str:
        return self.editor.edit_key(entry.case, source_hash, edit_hash)


def baselines() -> dict[str, type[Editor]]:
    return {editor.name: editor for editor in registered(Editor) if editor.is_baseline}


def find_baseline(name: str) -> type[Editor]:
    known = baselines()
    if name not in known:
        raise InputError(f"Unknown baseline '{name}'. {suggest(name, known)}")
    return known[name]
