"""The videos of a figure, each with its frames' places on the source's timeline."""

from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from ....core.errors import InputError, UnreadableVideo, suggest
from ....core.io.text import first_few
from ....core.media import Frame, Size, VideoReader
from ...results.rows import Shape
from ..leaderboard.runs import ComparedRun
from .footage import Footage, fullest_source, placement_of


@dataclass(frozen=True)
class Track:
    """`source_frames` has the source's frame for each of the video's, and `end` the first that it lacks."""

    name: str
    path: Path
    source_frames: Sequence[int]
    end: int
    aspect: float

    def images(self, moments: Sequence[int], room: Size) -> Iterator[np.ndarray | None]:
        """For each of the source's frames, in order, the nearest of its own. None once it has ended."""
        scale = min(room[0] / self.aspect, room[1])
        size = max(1, round(scale * self.aspect)), max(1, round(scale))
        try:
            with VideoReader(self.path) as reader:
                frames = iter(reader)
                frame: Frame = next(frames)
                for moment in moments:
                    while frame.index < self._nearest(moment) and (later := next(frames, None)):
                        frame = later
                    yield frame.rgb(size) if moment < self.end else None
        except UnreadableVideo as error:
            raise InputError(
                f"{self.path} can't be read: {error}. Run its evaluate command again."
            ) from error

    def _nearest(self, moment: int) -> int:
        after = min(bisect_left(self.source_frames, moment), len(self.source_frames) - 1)
        return min(after, max(0, after - 1), key=lambda position: abs(self.source_frames[position] - moment))


@dataclass(frozen=True)
class CaseTracks:
    """The source's track comes first. `notes` say what a reader of the figure wouldn't know."""

    instruction: str
    source: Shape
    tracks: list[Track]
    notes: list[str]

    @property
    def shared_end(self) -> int:
        return min(track.end for track in self.tracks)


def case_tracks(runs: Sequence[ComparedRun], case_id: str) -> CaseTracks:
    footage = Footage(runs)
    known = dict.fromkeys(name for run in runs for name in run.edits)
    if case_id not in known:
        advice = suggest(case_id, known) if len(known) < 20 else f"They have {first_few(list(known))}."
        raise InputError(f"The runs have no case '{case_id}'. {advice}")
    if len({run.cases[case_id].edit_prompt for run in runs if case_id in run.cases}) > 1:
        raise InputError(
            f"The runs' cases '{case_id}' have different instructions. Name runs of one dataset."
        )
    tracks, small, absent = [], [], []
    source = None
    for run in runs:
        placement = placement_of(run, case_id)
        original = footage.edit(run, case_id)
        path = original or run.folder.media(case_id, "edit")
        if not (placement and path):
            absent.append(run.name)
            continue
        source = placement.source
        aspect = placement.edit.width / placement.edit.height
        tracks.append(Track(run.name, path, placement.source_frames, placement.end, aspect))
        small += [] if original else [run.name]
    if source is None:
        raise InputError(f"No run has a video for the case '{case_id}'. Run their evaluate commands again.")
    notes = [f"Left out, with no edit of this case: {', '.join(absent)}."] if absent else []
    if small:
        notes.append(f"Drawn from small copies, since the edits have moved or changed: {', '.join(small)}.")
    case = footage.case(case_id)
    first = _source_track(runs, footage, case_id, source, notes)
    return CaseTracks(case.edit_prompt if case else "", source, [first, *tracks], notes)


def _source_track(
    runs: Sequence[ComparedRun], footage: Footage, case_id: str, shape: Shape, notes: list[str]
) -> Track:
    if path := footage.source(case_id):
        return Track("Source", path, range(shape.frames), shape.frames, shape.width / shape.height)
    fullest = fullest_source(runs, case_id)
    if fullest is None:
        raise InputError("The source can't be found: the dataset has moved or changed. Run evaluate again.")
    run, placement = fullest
    cut = "" if placement.is_whole else f", cut to what {run.name} shows"
    notes.append(f"The source is a small copy{cut}, since the dataset has moved or changed.")
    path = run.folder.media(case_id, "source")
    assert path
    frames = placement.alignment.matched(placement.source, placement.edit)
    return Track("Source", path, frames, placement.end, placement.crop.width / placement.crop.height)
