"""A worker's side of the process that holds an editor."""

import os
import pickle
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread
from typing import Any

import cloudpickle
import psutil

from ....core.errors import NO_ROOM, InputError
from ....core.io.limits import beyond, limit
from ..base import NoEdit
from ..process import end, guarded, log_ending
from . import host

_POLL_SECONDS = 0.25
_BUSY_SHARE = 0.01
"""Of a core. Threads that only wake to look for work use less."""


class Connection:
    """Starts the process and loads the editor. Raises `InputError` if that fails, as every case would."""

    def __init__(
        self,
        python: Sequence[str],
        variables: Mapping[str, str],
        editor: dict[str, Any],
        name: str,
        logs: Path,
    ) -> None:
        log = logs / "loading" / f"{socket.gethostname()}-{os.getpid()}.log"
        log.parent.mkdir(parents=True, exist_ok=True)
        self._resources = ExitStack()
        self._problem: str | None = None
        started = time.monotonic()
        with log.open("ab") as output:
            arguments = [*python, "-u", host.__file__]
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": output}
            self._process = self._resources.enter_context(guarded(arguments, variables, **pipes))
        try:
            list(self.ask({"editor": editor, "log": str(log)}, timeout=None))
        except NoEdit as error:
            self.close()
            raise InputError(f"The editor {name} can't be loaded: {error}. Its output is in {log}") from None
        self.load_seconds = time.monotonic() - started

    @property
    def is_open(self) -> bool:
        return self._process.poll() is None

    def close(self) -> None:
        with suppress(BrokenPipeError):
            self._resources.close()

    def ask(self, request: dict[str, Any], timeout: float | None) -> Iterator[dict[str, Any]]:
        """The replies to a request: any frames, and then the last word. Raises `NoEdit` for an error."""
        assert self._process.stdin and self._process.stdout
        with self._watching(timeout):
            try:
                # Only the editor's arguments may be objects of a notebook, and a job must load anywhere.
                dump = cloudpickle.dump if "editor" in request else pickle.dump
                dump(request, self._process.stdin, host.PICKLE_PROTOCOL)
                self._process.stdin.flush()
                if "editor" in request:  # A wrapper, or the environment's start-up, may print first.
                    next((line for line in self._process.stdout if line.endswith(host.GREETING)), None)
                while "pixels" in (reply := pickle.load(self._process.stdout)):
                    yield reply
            except (EOFError, BrokenPipeError, pickle.UnpicklingError):
                self.close()
                ending = f"its process ended with code {self._process.returncode}"
                raise NoEdit(self._problem or ending + log_ending(Path(request["log"]))) from None
        if reply.get("errno") in NO_ROOM:
            raise OSError(reply["errno"], os.strerror(reply["errno"]))
        if reply.get("fatal"):
            self.close()
        if "error" in reply:
            raise NoEdit(reply["error"])
        yield reply

    @contextmanager
    def _watching(self, timeout: float | None) -> Iterator[None]:
        done = Event()
        watcher = Thread(target=self._watch, args=(timeout, limit("idle_seconds"), done), daemon=True)
        watcher.start()
        try:
            yield
        finally:
            done.set()
            watcher.join()

    def _watch(self, timeout: float | None, most_idle: float, done: Event) -> None:
        """Ends the editor at its time limit or, without one, once it has long done nothing."""
        started = last_busy = time.monotonic()
        used_then = None
        while not done.wait(_POLL_SECONDS):
            now = time.monotonic()
            if timeout and now - started > timeout:
                self._problem = f"it was stopped after {timeout:g} s"
            elif not timeout and (used_then is None or now - last_busy > most_idle):
                used = self._processor_seconds()
                if used_then is not None and abs(used - used_then) < _BUSY_SHARE * most_idle:
                    self._problem = (
                        f"it hung: the seconds in which it did nothing are {beyond('idle_seconds')}"
                    )
                used_then, last_busy = used, now
            # A child of a crashed editor may hold the pipe open.
            if self._problem or not self.is_open:
                end(self._process)
                return

    def _processor_seconds(self) -> float:
        seconds = 0.0
        with suppress(psutil.Error):
            editor = psutil.Process(self._process.pid)
            for process in (editor, *editor.children(recursive=True)):
                seconds += sum(process.cpu_times()[:4])
        return seconds
