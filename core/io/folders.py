"""What every folder that ivekit writes shares: it is ours, of a format that we know, and has one writer."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock, Timeout
from pydantic import TypeAdapter, ValidationError

from ..errors import InputError
from .files import remove_drafts, visible_entries


def check_format_version(manifest: object, path: Path, supported: int) -> None:
    stated = manifest.get("format_version") if isinstance(manifest, dict) else None
    try:
        version = TypeAdapter(int).validate_python(stated)  # Other tools may save it as "1" or 1.0.
    except ValidationError:
        raise InputError(f"{path} has no format_version, so ivekit didn't write it.") from None
    if version > supported:
        raise InputError(f"{path} has format {version}, and this ivekit reads up to {supported}. Upgrade it.")


def check_output_folder(folder: Path, marker: str, kind: str) -> None:
    """Refuse a folder that holds something other than an earlier output of the same kind."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file. Name a folder for the {kind}.")
    # The marker is looked for last, since another shard may be starting the folder just now.
    if folder.is_dir() and visible_entries(folder) and not (folder / marker).exists():
        raise InputError(
            f"{folder} is not empty, and holds no {kind} of ivekit's. Name a new or empty folder."
        )


@contextmanager
def exclusive(folder: Path) -> Iterator[None]:
    """Create the folder, and keep other commands out of it. The lock ends with the process.

    At the end it sweeps away the half-written files of commands that were killed.
    """
    lock = FileLock(folder / ".lock", timeout=0)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        lock.acquire()
        (folder / ".lock").touch()
        started = (folder / ".lock").stat().st_mtime
    except Timeout as error:
        raise InputError(f"Another ivekit command is working in {folder}. Wait for it to end.") from error
    except OSError as error:
        raise InputError(f"Can't write to {folder}: {error.strerror}.") from error
    try:
        yield
    finally:
        remove_drafts(folder, started)
        lock.release()
