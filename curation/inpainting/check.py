"""Reading a painted clip, to see whether its text is gone."""

from pathlib import Path

from ...core.media import VideoReader, spread
from ...core.models.vision.ocr import TextReader
from ...core.records import Box, Clip, Overlay
from ..overlays.samples import WORKING_SIDE, patch, scaled_size

_LOOKS_A_SECOND = 2
_ZOOM = 1.5


def still_showing(clip: Clip, painted: Path, size: tuple[int, int], reader: TextReader) -> list[int]:
    """The positions in `clip.painted_overlays` of those in whose place text is still found."""
    picture = clip.crop or Box.between(0, 0, *size)
    scale = _ZOOM * WORKING_SIDE / max(size)
    looks = [_frames_to_read(overlay, clip) for overlay in clip.painted_overlays]
    sightings = [0] * len(looks)
    with VideoReader(painted) as video:
        for frame in video.select(sorted({index for indices in looks for index in indices})):
            image = frame.rgb(scaled_size((picture.width, picture.height), scale))
            for position, overlay in enumerate(clip.painted_overlays):
                if frame.index in looks[position]:
                    band = overlay.band.overlap(picture).moved(-picture.x, -picture.y).scaled(scale)
                    around = band.grown(24).overlap(Box.between(0, 0, *image.shape[1::-1]))
                    lines = [line.moved(around.x, around.y) for line in reader.lines(patch(image, around))]
                    inside = [line for line in lines if _is_where_text_was(line, band)]
                    is_legible = any(reader.is_legible(patch(image, line)) for line in inside)
                    sightings[position] += len(looks[position]) if is_legible else 2 * bool(inside)
    return [position for position, indices in enumerate(looks) if sightings[position] >= max(3, len(indices))]


def _is_where_text_was(line: Box, band: Box) -> bool:
    is_line = line.width >= min(2 * line.height, 0.5 * band.width)
    return is_line and line.overlap(band).area > 0.6 * line.area


def _frames_to_read(overlay: Overlay, clip: Clip) -> list[int]:
    start, end = overlay.start_frame - clip.start_frame, overlay.end_frame - clip.start_frame
    return spread(start, end, max(3, round(_LOOKS_A_SECOND * (end - start) / clip.fps)))
