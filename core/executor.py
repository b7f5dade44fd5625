"""Runs tasks in worker processes, and replaces a worker that hangs or crashes.

Workers are plain subprocesses, not `multiprocessing` ones, so a user's script needs no `__main__` guard.
"""

import contextlib
import os
import pickle
import queue
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, Protocol, Self, TypeVar

from . import worker
from .errors import InputError, suggest
from .worker import Failure

Item = TypeVar("Item")
Result = TypeVar("Result")

_STARTUP_SECONDS = 120


class Executor(Protocol):
    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | Failure]]:
        """Yield each item with its result, in the order they finish.

        `function` and the items must pickle. An `InputError` in a task stops the whole map.
        """
        ...


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def open_executor(name: str, workers: int | None) -> "LocalExecutor":
    if name != "local":
        raise InputError(f"Unknown executor '{name}'. {suggest(name, ['local'])}")
    return LocalExecutor(workers)


class LocalExecutor:
    """Workers start when first needed. One that sends no heartbeat for `timeout` seconds is replaced."""

    def __init__(self, workers: int | None = None, timeout: float = 300) -> None:
        if workers is not None and workers < 1:
            raise InputError(f"The number of workers must be at least 1, not {workers}.")
        self.workers = workers or min(available_cores(), 16)
        self._timeout = timeout
        self._idle: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def release(self) -> None:
        """End the idle workers to free their memory. New ones start if more work comes."""
        while self._idle:
            self._idle.pop().end()

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item]
    ) -> Iterator[tuple[Item, Result | Failure]]:
        waiting = deque(items)
        busy: dict[_Worker, Item] = {}
        finished: queue.Queue[tuple[_Worker, Any]] = queue.Queue()

        def hand_out() -> None:
            while waiting and len(busy) < self.workers:
                free = self._idle.pop() if self._idle else _Worker(self._threads(), self._timeout)
                busy[free] = waiting.popleft()
                free.start(function, busy[free], finished)

        try:
            hand_out()
            while busy:
                done, result = _next_result(finished, busy)
                item = busy.pop(done)
                if done.alive:
                    self._idle.append(done)
                if isinstance(result, Failure) and isinstance(result.error, InputError):
                    raise result.error
                hand_out()  # Before yielding, so that workers run while the caller does.
                yield item, result
        finally:
            for unfinished in busy:
                unfinished.end()

    def _threads(self) -> int:
        return max(1, available_cores() // self.workers)


def _next_result(
    finished: "queue.Queue[tuple[_Worker, Any]]", busy: Iterable["_Worker"]
) -> tuple["_Worker", Any]:
    while True:
        for running in busy:
            running.end_if_stalled()
        with contextlib.suppress(queue.Empty):
            return finished.get(timeout=0.2)


class _Worker:
    def __init__(self, threads: int, timeout: float) -> None:
        names = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "IVEKIT_THREADS"]
        environment = dict.fromkeys(names, str(threads)) | os.environ
        environment["PYTHONPATH"] = os.pathsep.join(sys.path)
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", f"from {worker.__name__} import serve; serve()"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=environment,
        )
        self._timeout = timeout
        self._deadline: float | None = None
        self._stalled = False

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def start(self, function: Callable[..., Any], item: Any, finished: queue.Queue) -> None:
        call = pickle.dumps((function, item), pickle.HIGHEST_PROTOCOL)
        self._deadline = time.monotonic() + max(self._timeout, _STARTUP_SECONDS)
        threading.Thread(target=lambda: finished.put((self, self._exchange(call))), daemon=True).start()

    def end_if_stalled(self) -> None:
        if self._deadline is not None and time.monotonic() > self._deadline:
            self._stalled = True
            self._process.kill()

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        for pipe in (self._process.stdin, self._process.stdout):
            with contextlib.suppress(OSError):
                pipe and pipe.close()  # pyright: ignore[reportUnusedExpression]

    def _exchange(self, call: bytes) -> Any:
        assert self._process.stdin and self._process.stdout
        try:
            self._process.stdin.write(call)
            self._process.stdin.flush()
            while (message := pickle.load(self._process.stdout))[0] == "alive":
                self._deadline = time.monotonic() + self._timeout
            return message[1]
        except Exception:  # Whatever broke the exchange, the caller must get an answer.
            self.end()
            if self._stalled:
                return Failure("timeout", f"no progress for {self._timeout:g} s")
            return Failure("crashed", f"the worker ended with code {self._process.returncode}")
        finally:
            self._deadline = None
