"""Videos that Pillow reads: folders of frames, and animated WebP."""

import errno
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageOps, ImageSequence

from ..errors import IvekitError, UnreadableVideo
from ..execution.worker import heartbeat
from ..io.files import visible_entries
from .bounds import check_size
from .frame import Size

IMAGE_SUFFIXES = (".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp")
_ANIMATION_FLAG = 2
_UNSTATED_MILLISECONDS = 100  # What browsers give a frame without a duration.


def is_animation(path: Path) -> bool:
    """Whether it is a WebP file that moves."""
    if path.suffix.lower() != ".webp" or not path.is_file():
        return False
    with path.open("rb") as file:
        header = file.read(21)
    return len(header) == 21 and header[8:16] == b"WEBPVP8X" and bool(header[20] & _ANIMATION_FLAG)


def still_images(folder: Path) -> list[Path]:
    paths = (path for path in visible_entries(folder) if path.suffix.lower() in IMAGE_SUFFIXES)
    return [path for path in paths if not is_animation(path)]


def frame_files(folder: Path) -> list[Path]:
    """A folder's frames in order, without a cover, a contact sheet or masks that lie beside them."""
    paths = _main_series(still_images(folder))
    if len(paths) > 3:
        sizes = [_size(path) for path in (*paths[:3], *paths[-3:])]
        start = int(sizes[0] not in (None, sizes[1]) and sizes[1] == sizes[2])
        end = int(sizes[-1] not in (None, sizes[-2]) and sizes[-2] == sizes[-3])
        paths = paths[start : len(paths) - end]
    return paths


def read_frame_files(paths: Iterable[Path]) -> Iterator[av.VideoFrame]:
    for path in paths:
        with _blaming(f"its frame {path.name} can't be read"), Image.open(path) as stored:
            check_size(*stored.size)
            frame = _as_frame(ImageOps.exif_transpose(stored))
        yield frame


def read_animation(path: Path) -> Iterator[av.VideoFrame]:
    milliseconds = 0
    with _blaming("it is damaged"), Image.open(path) as stored:
        check_size(*stored.size)
        for image in ImageSequence.Iterator(stored):
            heartbeat()
            frame = _as_frame(image)
            frame.pts, frame.time_base = milliseconds, Fraction(1, 1000)
            frame.duration = image.info.get("duration") or _UNSTATED_MILLISECONDS
            milliseconds += frame.duration
            yield frame


def animation_durations(path: Path) -> list[float]:
    return [frame.duration / 1000 for frame in read_animation(path)]


def _main_series(paths: list[Path]) -> list[Path]:
    """The files whose names differ only by their numbers. Without such a series, all of them."""
    by_pattern: dict[str, list[Path]] = defaultdict(list)
    for path in paths:
        by_pattern[re.sub(r"\d+", "#", path.stem)].append(path)
    most = max(map(len, by_pattern.values()), default=0)
    if most < max(2, len(paths) / 5):
        return paths
    # Masks are as many as the frames, and are named after them.
    pattern = min((pattern for pattern, named in by_pattern.items() if len(named) >= 0.8 * most), key=len)
    series = by_pattern[pattern]
    if len({path.stem for path in series}) == len(series):
        return series
    bytes_by_suffix: Counter[str] = Counter()
    for path in series:  # 1.jpg beside 1.png: a picture takes more room than its mask.
        bytes_by_suffix[path.suffix] += path.stat().st_size
    [(suffix, _)] = bytes_by_suffix.most_common(1)
    return [path for path in series if path.suffix == suffix]


def _size(path: Path) -> Size | None:
    """None for a damaged file, which reading it will name."""
    with suppress(UnreadableVideo), _blaming(path.name), Image.open(path) as stored:
        return ImageOps.exif_transpose(stored).size
    return None


def _as_frame(image: Image.Image) -> av.VideoFrame:
    if image.mode.startswith("I"):  # Pillow would clip 16-bit grey instead of scaling it.
        image = Image.fromarray((np.asarray(image) >> 8).astype(np.uint8))
    if image.has_transparency_data:
        return av.VideoFrame.from_ndarray(np.asarray(image.convert("RGBA")), format="rgba")
    return av.VideoFrame.from_ndarray(np.asarray(image.convert("RGB")), format="rgb24")


@contextmanager
def _blaming(message: str) -> Iterator[None]:
    try:
        yield
    except (IvekitError, MemoryError):
        raise
    except Exception as error:  # Pillow has many ways to say that a file is damaged.
        if isinstance(error, OSError) and error.errno not in (None, errno.EINVAL):
            raise
        raise UnreadableVideo(message) from error
