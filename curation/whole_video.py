"""Cleaning one video as a whole. Its shots are searched one by one, and then all get the same crop."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

from ..core.config.recipe import Recipe
from ..core.errors import InputError, IvekitError
from ..core.execution.worker import Failure
from ..core.media import VideoReader, VideoWriter, remux
from ..core.media.sound import write_with_sound
from ..core.models.vision.ocr import detector_identity
from ..core.records import Box, Clip, Overlay
from .overlays.bands import as_bands
from .pipeline import tasks
from .pipeline.candidates import place
from .pipeline.overlay_plan import reaches_into
from .pipeline.overlay_stage import OverlayStage
from .pipeline.stages import Stages
from .sources import Source


@dataclass(frozen=True)
class CleanResult:
    """What `clean` wrote. Boxes are in the source's `frame`, and `picture` is inside its borders.

    `possible_overlays` may be part of the scene, and stay. `sound` says of each track whether it was
    `copied` or `converted` to AAC. `notes` say what the reader changed.
    """

    output: Path
    width: int
    height: int
    frames: int
    fps: float
    frame: Box
    picture: Box
    crop: Box
    overlays: list[Overlay]
    possible_overlays: list[Overlay]
    sound: list[str]
    notes: list[str]

    @property
    def remaining(self) -> list[Overlay]:
        """The overlays that couldn't be removed."""
        return [overlay for overlay in self.overlays if overlay.action == "rejected"]


def whole_recipe(recipe: Recipe, remove: str | None) -> Recipe:
    """The recipe, changed so that it keeps every frame."""
    settings = recipe.model_dump()
    settings["splits"] = {"whole": {"min_frames": 1}}
    settings["shots"]["transitions"] = False
    settings["quality"]["enabled"] = False
    settings["overlays"] |= {"max_trim": 0, "remove": remove or recipe.overlays.remove}
    return Recipe.model_validate(settings)


def clean_video(video: Path, output: Path, stages: Stages) -> CleanResult:
    recipe = stages.recipe
    detector = detector_identity(recipe.overlays, stages.cache)
    shots = stages.split_into_shots([Source(path=str(video))])
    _raise_failure(shots)
    output.parent.mkdir(parents=True, exist_ok=True)
    scan = stages.scan(shots[0])
    picture = _common_picture(shots)
    shots = [place(shot, scan, (shot.start_frame, shot.end_frame), picture, recipe) for shot in shots]
    if recipe.overlays.enabled:
        shots = OverlayStage(stages, detector).run(shots)
        _raise_failure(shots)
    crop = _common_crop(shots, picture, recipe.overlays.max_crop)
    whole = place(shots[0], scan, (0, scan.frames), crop, recipe)
    batch = tasks.Batch(video, whole.source_hash or "", stages.cache, shots)
    [(_, sound)] = stages.executor.map(partial(_write, whole, output), [batch])
    if isinstance(sound, Failure):
        raise IvekitError(f"{output} couldn't be written: {sound.detail}")
    return CleanResult(
        output=output,
        width=whole.width,
        height=whole.height,
        frames=whole.frames,
        fps=whole.fps,
        frame=scan.whole_frame,
        picture=picture,
        crop=crop,
        overlays=_outcomes([overlay for shot in shots for overlay in shot.overlays], crop),
        possible_overlays=as_bands(overlay for shot in shots for overlay in shot.possible_overlays),
        sound=sound,
        notes=whole.notes,
    )


def _raise_failure(shots: Sequence[Clip]) -> None:
    for shot in shots:
        if shot.status == "failed":
            raise IvekitError(f"{shot.source} couldn't be cleaned: {shot.detail}")
        if shot.crop is None:
            raise InputError(f"{shot.source} can't be read: {shot.detail}.")


def _common_picture(shots: Sequence[Clip]) -> Box:
    """The box that holds every shot's picture. Blank shots show no borders, and have no say."""
    pictured = [shot for shot in shots if shot.measures["contrast"] > 5] or shots
    return reduce(Box.union, (shot.crop for shot in pictured if shot.crop))


def _common_crop(shots: Sequence[Clip], picture: Box, max_crop: float) -> Box:
    """Within the crops of as many shots as the limit allows, the longest first."""
    crop = picture
    for shot in sorted(shots, key=lambda shot: -shot.frames):
        narrower = crop.overlap(shot.crop or picture)
        if narrower.area >= (1 - max_crop) * picture.area:
            crop = narrower
    return crop


def _outcomes(overlays: Sequence[Overlay], crop: Box) -> list[Overlay]:
    by_action: dict[str | None, list[Overlay]] = {}
    for overlay in overlays:
        outcome = overlay.model_copy()
        if overlay.action in ("cropped", "rejected"):
            outcome.action = "rejected" if reaches_into(overlay, crop) else "cropped"
        by_action.setdefault(outcome.action, []).append(outcome)
    return [band for alike in by_action.values() for band in as_bands(alike)]


def _write(whole: Clip, output: Path, batch: tasks.Batch) -> list[str]:
    """Runs in a worker. `whole` has all the frames and the crop, and the batch has the shots."""
    with TemporaryDirectory(dir=output.parent, prefix=".") as folder, VideoReader(batch.source) as reader:
        silent = Path(folder, "silent.mp4")
        if tasks.can_be_copied(whole, batch) and not any(shot.inpainted for shot in batch.clips):
            remux(batch.source, silent)
        else:
            with VideoWriter(silent, whole.fps) as writer:
                _write_frames(writer, reader, whole, batch)
        return write_with_sound(silent, batch.source, reader.origin, output)


def _write_frames(writer: VideoWriter, reader: VideoReader, whole: Clip, batch: tasks.Batch) -> None:
    assert whole.crop
    if not any(shot.inpainted for shot in batch.clips):
        for frame in reader:
            writer.write_frame(frame, whole.crop)
        return
    unpainted = [shot for shot in batch.clips if not shot.inpainted]
    indices = [index for shot in unpainted for index in range(shot.start_frame, shot.end_frame)]
    frames = reader.select(indices, batch.scan().seek_times)
    # All shots go through RGB, since a file has one colour matrix.
    for shot in batch.clips:
        if not shot.inpainted:
            for frame in islice(frames, shot.frames):
                writer.write(frame.rgb(crop=whole.crop))
            continue
        cropped = shot.model_copy(update={"crop": whole.crop, "width": whole.width, "height": whole.height})
        with VideoReader(tasks.painted_video(cropped, batch)) as painted:
            for frame in painted:
                writer.write(frame.rgb())
