"""The process that `LocalExecutor` starts: pickled calls come in on stdin, and results leave on stdout."""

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

from .errors import IvekitError

_HEARTBEAT_SECONDS = 0.25
_send: Callable[[Any], None] | None = None
_last_heartbeat = 0.0
_computing = threading.Event()


@dataclass(frozen=True)
class Failure:
    """What a task gives instead of a result. `error` is set when ivekit raised it on purpose."""

    reason: str
    detail: str
    error: IvekitError | None = None


def heartbeat() -> None:
    """Tell the executor that a long task is still advancing. Does nothing outside a worker."""
    global _last_heartbeat
    if _send and (now := time.monotonic()) - _last_heartbeat > _HEARTBEAT_SECONDS:
        _last_heartbeat = now
        _send(("alive", None))


@contextlib.contextmanager
def computing() -> Iterator[None]:
    """For work that may be slow but doesn't hang, such as a large network on a CPU. It never times out."""
    _computing.set()
    try:
        yield
    finally:
        _computing.clear()


def beat_while_computing() -> None:
    def beat() -> None:
        while _computing.wait():
            heartbeat()
            time.sleep(2 * _HEARTBEAT_SECONDS)

    threading.Thread(target=beat, daemon=True).start()


def serve() -> None:
    global _send
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # On Ctrl-C the executor ends us.
    results = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # Libraries that print must not corrupt the results.

    turn = threading.Lock()

    def send(message: Any) -> None:
        try:
            with turn:
                results.write(pickle.dumps(message, pickle.HIGHEST_PROTOCOL))
                results.flush()
        except BrokenPipeError:
            os._exit(1)  # The executor was killed, so nobody wants the rest.

    _send = send
    beat_while_computing()
    with contextlib.suppress(EOFError):
        while True:
            function, item = pickle.load(sys.stdin.buffer)
            send(("alive", None))
            send(("done", _call(function, item)))


def _call(function: Callable[[Any], Any], item: Any) -> Any:
    try:
        return function(item)
    except IvekitError as error:
        return Failure("error", str(error), error)
    except Exception as error:
        return Failure("error", f"{type(error).__name__}: {error}")
