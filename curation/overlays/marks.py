"""Logos and watermarks: what stays in the picture throughout a clip.

The mean of the frames blurs a moving scene away and leaves them sharp, however faint they are.
"""

import cv2
import numpy as np

from ...core.media import Frame, Size
from ...core.media.frame import resize
from ...core.models.vision.ocr import TextReader
from ...core.records import Box
from .looks import is_faint, is_rendered, plate_under
from .samples import patch, scaled_size
from .tracks import Track

_SIDE = 960
_EDGE_ZONE = 0.26
_MIN_DETAIL, _FAINT_DETAIL = 5, 3
_CLOSE_SIDE = 192
_STEADY_SHARE = 0.75


class MarkFinder:
    """Takes some frames of a clip. `picture` is their part inside any borders."""

    def __init__(self, reader: TextReader, frame_size: Size, picture: Box) -> None:
        self._reader = reader
        self._scale = min(2, _SIDE / max(picture.width, picture.height))
        self._picture = picture
        self._frame_size = frame_size
        self._size = scaled_size((picture.width, picture.height), self._scale)
        self._sum = np.zeros((*self._size[::-1], 3), np.float32)
        self._lighter, self._darker = np.zeros((2, *self._size[::-1]), np.uint8)
        self._lean = np.zeros(self._size[::-1], np.int16)
        self._count = 0

    def add(self, frame: Frame) -> None:
        image = cv2.resize(patch(frame.rgb(self._frame_size), self._picture), self._size)
        gray = cv2.cvtColor(image, cv2.COLOR_RGB2GRAY)
        detail = cv2.subtract(gray, cv2.blur(gray, (7, 7)), dtype=cv2.CV_16S)
        self._lighter += detail > _MIN_DETAIL
        self._darker += detail < -_MIN_DETAIL
        self._lean += detail.clip(-_FAINT_DETAIL, _FAINT_DETAIL)
        cv2.accumulate(image, self._sum)
        self._count += 1

    def finish(self, start: int, end: int) -> list[Track]:
        """Tracks in source pixels."""
        mean = cv2.convertScaleAbs(self._sum, alpha=1 / self._count)
        gray = cv2.cvtColor(mean, cv2.COLOR_RGB2GRAY)
        steady = np.maximum(self._lighter, self._darker) >= _STEADY_SHARE * self._count
        busy = (self._lighter + self._darker) / np.float32(self._count)
        middle = np.s_[len(gray) // 4 : -len(gray) // 4]
        scene_moved = self._count >= 6 and bool(steady[middle].sum() < 0.12 * busy[middle].sum() - 50)
        lines = self._lines(mean, steady)
        steepness = cv2.morphologyEx(gray, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        drawn = _without_straight_lines(steady if scene_moved else steady & (steepness > 50))
        crisp = drawn & (steepness > 80)
        shapes = [shape for shape in _shapes(drawn, gray) if not _is_only_text(shape, lines, drawn)]
        tracks = []
        for box in lines:
            plate = plate_under(gray, box)
            extent = plate or box
            # What touches a caption is more likely scenery than the rest of a logo.
            for shape in shapes if _is_at_a_side(box, gray) else ():
                if shape.overlap(box.grown(box.height // 2)).area:
                    extent = extent.union(shape)
            track = Track(box=box, extent=extent, start=start, end=end, is_solid=bool(plate) or extent != box)
            track.rendered = is_rendered(patch(mean, box))
            track.legible = self._reader.is_legible(_sharpened(patch(mean, box)))
            track.floats = self._count >= 6 and _stands_alone(extent, steady, busy, scene_moved)
            track.faint = is_faint(patch(gray, box))
            tracks.append(track)
        for shape in shapes:
            track = Track(box=shape, extent=shape, start=start, end=end, is_text=False, is_solid=True)
            track.floats = scene_moved and _stands_alone(shape, steady, busy, scene_moved)
            track.crispness = float(patch(crisp, shape).sum() / (crisp.sum() + 300))
            track.legible = _is_at_a_side(shape, gray) and self._has_lettering(patch(mean, shape, 8))
            track.rendered = is_rendered(patch(mean, shape))
            tracks.append(track)
        return [self._in_source(track) for track in tracks]

    def _lines(self, mean: np.ndarray, steady: np.ndarray) -> list[Box]:
        """Watermarks in the middle are large, so that is read at half size."""
        height, width = steady.shape
        depth = int(height * _EDGE_ZONE)
        lasting = steady | (np.abs(self._lean) >= 0.6 * _FAINT_DETAIL * max(6, self._count))
        density = cv2.blur(lasting.astype(np.float32), (40, 14)).max(axis=1)
        strips = [(0, depth, 1), (height - depth, height, 1), (depth - 20, height - depth + 20, 0.5)]
        lines = []
        for top, bottom, zoom in strips:
            if top >= 0 and density[top:bottom].max() > 0.15:
                strip = resize(mean[top:bottom], scaled_size((width, bottom - top), zoom))
                found = self._reader.lines(_sharpened(strip), slanted_too=zoom == 1)
                lines += [line.scaled(1 / zoom).moved(0, top) for line in found]
        return [line for line in lines if patch(lasting, line).mean() > 0.12 and line.height < depth]

    def _has_lettering(self, logo: np.ndarray) -> bool:
        zoom = _CLOSE_SIDE / max(logo.shape)
        if zoom < 1.5:  # It was read well enough with the rest.
            return False
        close = cv2.resize(logo, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC)
        return any(
            self._reader.is_legible(patch(close, line))
            for line in self._reader.lines(close, slanted_too=True)
        )

    def _in_source(self, track: Track) -> Track:
        whole = Box.between(0, 0, self._picture.width, self._picture.height)
        track = track.scaled(1 / self._scale, whole)
        track.box = track.box.moved(self._picture.x, self._picture.y)
        track.extent = track.extent.moved(self._picture.x, self._picture.y)
        return track


def _sharpened(image: np.ndarray) -> np.ndarray:
    """Faint detail is strengthened, and strong detail left much as it is."""
    detail = cv2.subtract(image, cv2.blur(image, (15, 15)), dtype=cv2.CV_16S)
    return (image + 2 * detail.clip(-10, 10)).clip(0, 255).astype(np.uint8)


def _is_at_a_side(box: Box, gray: np.ndarray) -> bool:
    return box.right < 0.38 * gray.shape[1] or box.x > 0.62 * gray.shape[1]


def _without_straight_lines(pixels: np.ndarray) -> np.ndarray:
    """Horizons, table edges and frames would join a logo to the scene."""
    height, width = pixels.shape
    for line in ((1, width // 5), (height // 3, 1)):
        straight = cv2.morphologyEx(pixels.view(np.uint8), cv2.MORPH_OPEN, np.ones(line, np.uint8))
        pixels = pixels & (cv2.dilate(straight, np.ones((3, 3), np.uint8)) == 0)
    return pixels


def _shapes(pixels: np.ndarray, gray: np.ndarray) -> list[Box]:
    """The compact clusters of these pixels near the top or the bottom."""
    height, width = pixels.shape
    joined = cv2.dilate(pixels.view(np.uint8), np.ones((9, 9), np.uint8))
    shapes = []
    for x, y, across, down, _ in cv2.connectedComponentsWithStats(joined)[2][1:].tolist():
        box = Box(x=x, y=y, width=across, height=down)
        is_compact = 22 <= across <= 0.35 * width and 20 <= down <= 0.35 * height
        is_outer = y < 0.2 * height or box.bottom > 0.8 * height
        is_dense = patch(pixels, box).sum() >= max(90, 0.08 * box.area)
        if is_compact and is_outer and is_dense and _isotropy(patch(gray, box)) > 0.25:
            left, top, across, down = cv2.boundingRect(patch(pixels, box).astype(np.uint8))
            shapes.append(Box(x=x + left, y=y + top, width=across, height=down))
    return shapes


def _is_only_text(shape: Box, lines: list[Box], pixels: np.ndarray) -> bool:
    others = pixels.copy()
    for line in lines:
        patch(others, line, 3)[:] = False
    return patch(others, shape).sum() < 0.12 * patch(pixels, shape).sum()


def _isotropy(gray: np.ndarray) -> float:
    """From 0 where all edges run one way, to 1."""
    slopes = np.stack([part.ravel() for part in np.gradient(gray.astype(np.float32))])
    weakest, strongest = np.linalg.eigvalsh(slopes @ slopes.T)
    return float(weakest / (strongest + 1e-6))


def _stands_alone(box: Box, steady: np.ndarray, busy: np.ndarray, scene_moved: bool) -> bool:
    """Whether it alone stayed, of all the detail around it."""
    margin = max(20, box.height)
    steady_around, busy_around = (
        patch(pixels, box, margin).sum() - patch(pixels, box, 4).sum() for pixels in (steady, busy)
    )
    if scene_moved:
        return bool(steady_around < 0.3 * patch(steady, box).sum())
    return bool(steady_around < 0.1 * busy_around - 20)
