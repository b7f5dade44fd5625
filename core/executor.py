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
from typing import Any, NamedTuple, Protocol, Self, TypeVar

from . import worker
from .devices import available_cores, visible_gpus
from .errors import InputError, suggest
from .worker import Failure

Item = TypeVar("Item")
Result = TypeVar("Result")

_STARTUP_SECONDS = 120


class Executor(Protocol):
    def __enter__(self) -> Self: ...

    def __exit__(self, *_: object) -> None: ...

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], *, networks: bool = False
    ) -> Iterator[tuple[Item, Result | Failure]]:
        """Yield each item with its result, in the order they finish.

        `function` and the items must pickle. An `InputError` in a task stops the whole map. With `networks`,
        each worker gets a GPU if there is one, and by default there are few, as each holds its own models.
        """
        ...

    def release(self) -> None:
        """End the idle workers to free their memory. New ones start if more work comes."""
        ...


def open_executor(name: str, workers: int | None) -> "LocalExecutor":
    if name != "local":
        raise InputError(f"Unknown executor '{name}'. {suggest(name, ['local'])}")
    return LocalExecutor(workers)


class _Seat(NamedTuple):
    threads: int
    gpu: str | None


class LocalExecutor:
    """Workers start when first needed. One that sends no heartbeat for `timeout` seconds is replaced."""

    def __init__(self, workers: int | None = None, timeout: float = 300) -> None:
        if workers is not None and workers < 1:
            raise InputError(f"The number of workers must be at least 1, not {workers}.")
        self._workers = workers
        self._timeout = timeout
        self._idle: list[_Worker] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def release(self) -> None:
        while self._idle:
            self._idle.pop().end()

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], *, networks: bool = False
    ) -> Iterator[tuple[Item, Result | Failure]]:
        waiting, free = deque(items), self._seats(networks)
        busy: dict[_Worker, Item] = {}
        finished: queue.Queue[tuple[_Worker, Any]] = queue.Queue()

        def hand_out() -> None:
            while waiting and free:
                seated = self._worker_in(free.pop(0))
                busy[seated] = waiting.popleft()
                seated.start(function, busy[seated], finished)

        try:
            hand_out()
            while busy:
                done, result = _next_result(finished, busy)
                item = busy.pop(done)
                free.append(done.seat)
                if done.alive:
                    self._idle.append(done)
                if isinstance(result, Failure) and isinstance(result.error, InputError):
                    raise result.error
                hand_out()  # Before yielding, so that workers run while the caller does.
                yield item, result
        finally:
            for unfinished in busy:
                unfinished.end()

    def _seats(self, networks: bool) -> list[_Seat]:
        cores, gpus = available_cores(), visible_gpus() if networks else []
        usual = len(gpus) or min(max(1, cores // 4), 4) if networks else min(cores, 16)
        count = self._workers or usual
        return [_Seat(max(1, cores // count), gpus[at % len(gpus)] if gpus else None) for at in range(count)]

    def _worker_in(self, seat: _Seat) -> "_Worker":
        for idle in [it for it in self._idle if it.seat == seat]:
            self._idle.remove(idle)
            if idle.alive:
                return idle
            idle.end()
        return _Worker(seat, self._timeout)


def _next_result(
    finished: "queue.Queue[tuple[_Worker, Any]]", busy: Iterable["_Worker"]
) -> tuple["_Worker", Any]:
    while True:
        for running in busy:
            running.end_if_stalled()
        with contextlib.suppress(queue.Empty):
            return finished.get(timeout=0.2)


class _Worker:
    def __init__(self, seat: _Seat, timeout: float) -> None:
        self.seat = seat
        names = ["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM", "IVEKIT_THREADS"]
        environment = dict.fromkeys(names, str(seat.threads)) | os.environ
        if seat.gpu:
            environment["CUDA_VISIBLE_DEVICES"] = seat.gpu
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
