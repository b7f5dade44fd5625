"""Whether a failure to decode is the file's fault or this machine's."""

import errno
import mmap
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from av.error import ArgumentError, FFmpegError, InvalidDataError

from ..errors import OverLimit, UnreachableVideo, UnreadableVideo
from ..io.files import sha256_of

_DECODERS_NEED = 2**29
# FFmpeg's own codes are huge, and its decoders also give up with these of the system's.
_ALSO_ABOUT_DATA = (errno.EPERM, errno.ERANGE, errno.ENOSYS)
_MATROSKA = b"\x1a\x45\xdf\xa3"


@contextmanager
def placing_blame(path: Path) -> Iterator[None]:
    """Raises `UnreadableVideo` for the file's fault, and `UnreachableVideo` for the machine's."""
    try:
        yield
    except OverLimit:
        raise
    except UnreadableVideo:
        require_memory()
        raise
    except (InvalidDataError, ArgumentError, EOFError) as error:
        require_memory()
        raise UnreadableVideo("it is not a video, or it is damaged") from error
    except (FFmpegError, OSError) as error:
        reason = str(error.strerror or error).lower()
        if error.errno in errno.errorcode and not _is_about_the_data(error, path):
            raise UnreachableVideo(reason) from error
        require_memory()
        raise UnreadableVideo("it is damaged" if error.errno == errno.EIO else reason) from error


def require_memory() -> None:
    """A decoder that can't allocate calls the data damaged, or drops frames without a word."""
    try:
        mmap.mmap(-1, _DECODERS_NEED).close()
    except OSError as error:
        raise UnreachableVideo("there is too little memory to decode it") from error


def _is_about_the_data(error: FFmpegError | OSError, path: Path) -> bool:
    """Such a code is only believed to be if the file can be read plainly."""
    if not isinstance(error, FFmpegError) or error.errno not in (*_ALSO_ABOUT_DATA, errno.EIO):
        return False
    try:
        sha256_of(path)
        with path.open("rb") as file:
            # Only Matroska's demuxer reports bad data as a disk would report itself.
            return error.errno != errno.EIO or file.read(4) == _MATROSKA
    except OSError:
        return False
