"""A worker process: pickled calls come in on stdin, and heartbeats and results leave on stdout."""

import contextlib
import os
import pickle
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any

import cloudpickle

from ..errors import NO_ROOM, IvekitError, UnreadableVideo
from ..plugins import load_plugin
from .garbage import collect_rarely

_HEARTBEAT_SECONDS = 0.25
_send: Callable[[bytes | None], None] | None = None
_last_heartbeat = 0.0
_computing = threading.Event()


@dataclass(frozen=True)
class Failure:
    """What a task gives instead of a result. `error` is set when ivekit raised it, or the disk is full."""

    reason: str
    detail: str
    error: Exception | None = None
    was_killed: bool = False


def is_the_videos_fault(failure: Failure) -> bool:
    """For a task that only decodes. A worker that was killed from outside most likely ran out of memory."""
    return (
        isinstance(failure.error, UnreadableVideo)
        or failure.reason == "timeout"
        or (failure.reason == "crashed" and not failure.was_killed)
    )


def heartbeat() -> None:
    """Tell the executor that a long task is still advancing. Does nothing outside a worker."""
    global _last_heartbeat
    if _send is None:
        return
    now = time.monotonic()
    if now - _last_heartbeat > _HEARTBEAT_SECONDS:
        _last_heartbeat = now
        _send(None)


@contextlib.contextmanager
def computing() -> Iterator[None]:
    """For work that may be slow but doesn't hang, such as a large network on a CPU. It never times out."""
    _computing.set()
    try:
        yield
    finally:
        _computing.clear()


def serve() -> None:
    global _send
    collect_rarely()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the executor ends us.
    results = os.fdopen(os.dup(1), "wb")
    writing = threading.Lock()
    os.dup2(2, 1)  # Libraries that print must not corrupt the results.

    def send(message: bytes | None) -> None:
        try:
            with writing:
                pickle.dump(message, results, pickle.HIGHEST_PROTOCOL)
                results.flush()
        except BrokenPipeError:
            os._exit(1)  # The executor was killed, so nobody wants the rest.

    _send = send
    threading.Thread(target=_watch_parent, args=(os.getppid(),), daemon=True).start()
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            plugins, call = pickle.loads(pickle.load(sys.stdin.buffer))
            send(cloudpickle.dumps(_call(plugins, call)))


def _watch_parent(parent: int) -> None:
    """Beats for slow work, and ends even a hung worker once its executor is gone."""
    while os.getppid() == parent:
        time.sleep(_HEARTBEAT_SECONDS)
        if _computing.is_set():
            heartbeat()
    os._exit(1)


def _call(plugins: list[str], call: bytes) -> Any:
    try:
        for plugin in plugins:
            load_plugin(plugin)
        function, item = pickle.loads(call)
        assert _send
        _send(None)  # Imports are done, so the time allowed for starting ends here.
        return function(item)
    except Exception as error:
        causes = [cause for cause in _chain(error) if isinstance(cause, OSError)]
        if full := next((cause for cause in causes if cause.errno in NO_ROOM), None):
            return Failure("error", str(full), OSError(full.errno, full.strerror, full.filename))
        if not isinstance(error, IvekitError):
            return Failure("error", f"{type(error).__name__}: {error}")
        return Failure("error", str(error), error)


def _chain(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
