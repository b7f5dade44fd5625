"""The overlay stage: look for text, plan its removal, and read what would be saved until that is clean."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial

from ...core.cache import fingerprint
from ...core.media import READER_VERSION
from ...core.models.vision.ocr import TextReader
from ...core.records import Clip, Overlay
from ..inpainting import painter
from ..overlays import search
from ..overlays.bands import as_bands
from ..overlays.kinds import Findings, classify
from ..overlays.tracks import Track
from . import tasks
from .candidates import place
from .overlay_plan import plan, rejected, shows
from .stages import Stages, kept

_MAX_CHECKS = 4
_NEARBY = 8


@dataclass
class _Case:
    """A clip as it came, all that has been seen in it, and what is to become of it."""

    clip: Clip
    tracks: list[Track]
    result: Clip
    elsewhere: list[Overlay] = field(default_factory=list)
    expected: list[Overlay] = field(default_factory=list)
    """The logos of most shots nearby, which may be too faint to find in this one."""


class OverlayStage:
    """`detector` is the identity of the text detector."""

    def __init__(self, stages: Stages, detector: list[str]) -> None:
        self._stages = stages
        self._recipe = stages.recipe
        self._reader = TextReader(stages.recipe.overlays.backend, stages.recipe.overlays.model_dir)
        self._identity = [detector, search.VERSION, READER_VERSION]

    def run(self, clips: list[Clip]) -> list[Clip]:
        """The clips without their overlays, and a row for each stretch that was trimmed off."""
        found = self._find_text(clips, "Looking for overlays")
        cases = [_Case(clip, found.get(id(clip), []), clip) for clip in clips]
        searched = [case for case in cases if case.clip.status == "kept"]
        self._compare_shots(searched)
        for case in searched:
            self._plan(case)
        self._check_plans([case for case in searched if case.result.overlays])
        self._check_inpainting(searched)
        for case in searched:
            self._conclude(case)
        return [row for case in cases for row in self._rows(case)]

    def _compare_shots(self, cases: Sequence[_Case]) -> None:
        """What is an overlay in one shot is most likely one in the same place of another."""
        by_file: dict[str, list[_Case]] = defaultdict(list)
        for case in cases:
            by_file[case.clip.source].append(case)
        for shots in by_file.values():
            bands = [as_bands(self._findings(case).overlays) for case in shots]
            logos = [_logos_among(of_shot, case.clip) for of_shot, case in zip(bands, shots, strict=True)]
            for position, case in enumerate(shots):
                case.elsewhere = [band for of_shot in _nearby(bands, position) for band in of_shot]
                case.expected = _usual(_nearby(logos, position), case.clip)

    def _plan(self, case: _Case) -> None:
        if lines := self._findings(case).overlays:
            case.result = plan(case.clip, lines, self._stages.scan(case.clip), self._recipe)

    def _check_plans(self, cases: list[_Case]) -> None:
        for _ in range(_MAX_CHECKS):
            found = self._find_text([case.result for case in cases], "Reading the cleaned clips")
            cases = [case for case in cases if case.result.status == "kept"]
            for case in cases:
                case.tracks += found[id(case.result)]
            cases = [
                case
                for case in cases
                if any(shows(line, case.result) for line in self._findings(case).overlays)
            ]
            for case in cases:
                self._plan(case)
        for case in cases:
            if case.result.status == "kept":
                self._give_up(case, f"text was still found after {_MAX_CHECKS} tries to remove it")

    def _check_inpainting(self, cases: Sequence[_Case]) -> None:
        """Where text is left, its whole band is filled. If some is left even then, the clip is lost."""

        def key(clip: Clip) -> str:
            return fingerprint(tasks.picture_key(clip), painter.VERSION, self._identity)

        task = partial(tasks.check_painted, self._reader)
        while cases := [
            case for case in cases if case.result.status == "kept" and case.result.painted_overlays
        ]:
            left = self._stages.measured(
                "inpainted_text", key, task, [case.result for case in cases], "Inpainting"
            )
            cases = [case for case in cases if case.result.status == "kept" and left[key(case.result)]]
            for case in cases:
                showing = [case.result.painted_overlays[position] for position in left[key(case.result)]]
                if all(overlay.solid for overlay in showing):
                    self._give_up(case, "text could still be read after inpainting")
                for overlay in showing:
                    overlay.solid = True

    def _give_up(self, case: _Case, detail: str) -> None:
        case.result = rejected(case.clip, self._findings(case).overlays, detail)

    def _conclude(self, case: _Case) -> None:
        clip = case.result
        if clip.status == "kept":
            unfound = [
                logo for logo in case.expected if not any(_is_at(logo, other) for other in clip.overlays)
            ]
            doubtful = [*self._findings(case).possible, *unfound]
            clip.possible_overlays = as_bands(line for line in doubtful if shows(line, clip))
            clip.overlay_check = "clean" if clip.overlays else "none_found"
            if clip.possible_overlays:
                clip.overlay_check = "unsure"

    def _rows(self, case: _Case) -> list[Clip]:
        clip, result = case.clip, case.result
        before, after = (clip.start_frame, result.start_frame), (result.end_frame, clip.end_frame)
        return [*self._trimmed_off(case, *before), result, *self._trimmed_off(case, *after)]

    def _trimmed_off(self, case: _Case, start: int, end: int) -> list[Clip]:
        if start >= end:
            return []
        scan = self._stages.scan(case.clip)
        row = place(case.clip, scan, (start, end), case.clip.crop or scan.whole_frame, self._recipe)
        row.overlays = [overlay for overlay in case.result.overlays if _is_during(overlay, row)]
        row.reject("overlay", f"these frames were trimmed off clip {case.result.id}")
        return [row]

    def _findings(self, case: _Case) -> Findings:
        if not case.tracks:
            return Findings([], [])
        return classify(case.tracks, case.clip, self._stages.scan(case.clip).whole_frame, case.elsewhere)

    def _find_text(self, clips: Sequence[Clip], label: str) -> dict[int, list[Track]]:
        """The tracks of each clip that stays kept, by the `id()` of its row."""

        def key(clip: Clip) -> str:
            places = [(overlay.kind, overlay.band) for overlay in clip.overlays]
            return fingerprint(
                clip.source_hash, clip.start_frame, clip.end_frame, clip.crop, places, self._identity
            )

        found = self._stages.measured("text", key, partial(tasks.find_text, self._reader), clips, label)
        return {id(clip): [Track.model_validate(track) for track in found[key(clip)]] for clip in kept(clips)}


def _is_during(overlay: Overlay, clip: Clip) -> bool:
    return overlay.start_frame < clip.end_frame and clip.start_frame < overlay.end_frame


def _nearby(of_shots: list[list[Overlay]], position: int) -> list[list[Overlay]]:
    return [*of_shots[max(0, position - _NEARBY) : position], *of_shots[position + 1 :][:_NEARBY]]


def _logos_among(bands: Sequence[Overlay], clip: Clip) -> list[Overlay]:
    in_corners = (band for band in bands if band.kind == "corner")
    return [band for band in in_corners if band.end_frame - band.start_frame > 0.9 * clip.frames]


def _usual(logos: Sequence[Sequence[Overlay]], clip: Clip) -> list[Overlay]:
    """The logos that at least half of some shots have, as they would be in the clip."""
    usual = []
    for logo in (logo for of_shot in logos for logo in of_shot):
        having_it = sum(any(_is_at(logo, other) for other in of_shot) for of_shot in logos)
        if 2 * having_it >= len(logos):
            usual.append(
                logo.model_copy(update={"start_frame": clip.start_frame, "end_frame": clip.end_frame})
            )
    return usual


def _is_at(overlay: Overlay, other: Overlay) -> bool:
    return overlay.band.overlap(other.band).area > 0.5 * min(overlay.band.area, other.band.area)
