"""A Python editor as a maker of edits. `make` runs in a worker, which keeps the editor loaded."""

import json
import os
import shutil
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from ....core.layouts import Entry
from ....core.media import VideoWriter
from ..base import EditJob, Editor, Effort, Maker, NoEdit, Workplace
from ..resizing import NEAR_LOSSLESS_CRF
from .connection import Connection

_connections: dict[Path, Connection] = {}


@dataclass(frozen=True, kw_only=True)
class PythonMaker(Maker):
    """The editor is `attribute` of the module or file `location`, or else `pickled`.

    `python` is the command of another environment, or empty for ours.
    """

    location: str = ""
    attribute: str = ""
    pickled: bytes = b""
    arguments: dict[str, Any] = field(default_factory=dict)
    python: tuple[str, ...] = ()
    registered: type[Editor] | None = None

    def case_key(self, entry: Entry, source_hash: str, edit_hash: str) -> str:
        if self.registered:
            return self.registered.edit_key(entry.case, source_hash, edit_hash)
        return super().case_key(entry, source_hash, edit_hash)

    def for_workers(self, drafts: Path) -> "PythonMaker":
        """An object may hold a whole model, so it travels once, as a file, and not with every case."""
        if not self.pickled:
            return self
        (drafts / "editor.pickle").write_bytes(self.pickled)
        return replace(self, location=str(drafts / "editor.pickle"), pickled=b"")

    def make(self, job: EditJob, place: Workplace) -> Effort:
        connection = _connections.get(place.logs)
        load_seconds = None
        if connection is None or not connection.is_open:
            connection = _connections[place.logs] = self._connect(place)
            load_seconds = connection.load_seconds
        log = place.logs / f"{job.case_id}.log"
        log.write_bytes(b"")
        job.output_frames.mkdir()
        request = {"job": _plain(job) if self.python else job, "log": str(log)}
        try:
            ending = _encode_frames(connection.ask(request, place.timeout), job)
            if ending["path"]:
                _take(Path(ending["path"]), job.output)
        except NoEdit as error:
            raise NoEdit(str(error), load_seconds) from None
        except BaseException:
            connection.close()  # Its replies to this job are still on their way.
            raise
        return Effort(ending["seconds"], ending["peak_gpu_mb"], load_seconds)

    def _connect(self, place: Workplace) -> Connection:
        editor = {"location": self.location, "name": self.attribute, "arguments": self.arguments}
        variables = place.users_variables()
        if not self.python:
            variables["PYTHONPATH"] = os.environ["PYTHONPATH"]
        return Connection(self.python or [sys.executable], variables, editor, self.name, place.logs)


def _plain(job: EditJob) -> dict[str, Any]:
    """The job in types that every Python unpickles."""
    values = {part.name: getattr(job, part.name) for part in fields(job)}
    paths = {name: str(value) for name, value in values.items() if isinstance(value, Path)}
    case = json.loads(job.case.model_dump_json(), object_hook=lambda members: SimpleNamespace(**members))
    return values | paths | {"case": case}


def _encode_frames(replies: Iterator[dict[str, Any]], job: EditJob) -> dict[str, Any]:
    """Writes the frames among the replies at the source's rate, and returns the last reply."""
    reply = next(replies)
    if "pixels" not in reply:
        return reply
    with VideoWriter(job.output, job.fps, NEAR_LOSSLESS_CRF) as writer:
        while "pixels" in reply:
            writer.write(np.frombuffer(reply["pixels"], np.uint8).reshape(reply["shape"]))
            reply = next(replies)
    return reply


def _take(returned: Path, output: Path) -> None:
    if not returned.is_file():
        raise NoEdit(f"it returned {returned}, which is no file")
    shutil.copyfile(returned, output.with_suffix(returned.suffix))
