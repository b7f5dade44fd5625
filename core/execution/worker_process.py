"""One worker process, from the side that gives it work. It is ended if it stops sending heartbeats.

Workers are plain subprocesses, not `multiprocessing` ones, so a user's script needs no `__main__` guard.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

import cloudpickle

from ..errors import InputError
from ..plugins import loaded_plugins
from . import worker
from .worker import Failure

_STARTUP_SECONDS = 120
_KILLED = (-9, -15)
_THREAD_VARIABLES = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "IVEKIT_THREADS")
WORKER_VARIABLES = ("PYTHONPATH", *_THREAD_VARIABLES)
"""Those that a worker has from us, and not from the user."""


def packed(function: Callable[[Any], Any], item: Any) -> bytes:
    """A call, with the plug-ins to load first. Classes of a script or a notebook travel whole."""
    return pickle.dumps((loaded_plugins(), cloudpickle.dumps((function, item))), pickle.HIGHEST_PROTOCOL)


def unpacked(reply: bytes) -> Any:
    """The result or the `Failure` of a call. What would fail every other call too is raised."""
    result = pickle.loads(reply)
    if isinstance(result, Failure) and isinstance(result.error, InputError | OSError):
        raise result.error
    return result


def has_crashed(result: object) -> bool:
    return isinstance(result, Failure) and result.reason == "crashed"


def thread_limits(threads: int) -> dict[str, str]:
    """A limit that the user has set stays."""
    return {name: os.environ.get(name, str(threads)) for name in _THREAD_VARIABLES}


class WorkerProcess:
    def __init__(self, variables: Mapping[str, str], timeout: float, folder: str | None = None) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {worker.__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            cwd=folder,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)} | dict(variables),
        )
        self._timeout = timeout
        self._deadline: float | None = None
        self._stalled = False
        threading.Thread(target=self._watch, daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def call(self, request: bytes) -> bytes:
        """Run a call that `packed` made, and return the reply for `unpacked` to read."""
        assert self._process.stdin and self._process.stdout
        self._deadline = time.monotonic() + max(self._timeout, _STARTUP_SECONDS)
        try:
            pickle.dump(request, self._process.stdin, pickle.HIGHEST_PROTOCOL)
            self._process.stdin.flush()
            while (reply := pickle.load(self._process.stdout)) is None:
                self._deadline = time.monotonic() + self._timeout
            return reply
        except Exception:  # Whatever broke the exchange, the caller must get an answer.
            self.end()
            if self._stalled:
                return pickle.dumps(Failure("timeout", f"no progress for {self._timeout:g} s"))
            code = self._process.returncode
            return pickle.dumps(
                Failure("crashed", f"the worker ended with code {code}", was_killed=code in _KILLED)
            )
        finally:
            self._deadline = None

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in filter(None, (self._process.stdin, self._process.stdout)):
            with contextlib.suppress(OSError):
                pipe.close()

    def _watch(self) -> None:
        while self.alive:
            time.sleep(0.2)
            deadline = self._deadline
            if deadline is not None and time.monotonic() > deadline:
                self._stalled = True
                self._process.kill()
