"""Runs tasks in worker processes on this machine, spread over its cores and GPUs."""

import queue
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, Self, TypeVar

from .devices import CORES_A_NETWORK, asked_device, available_cores, require_device, visible_gpus
from .worker import Failure
from .worker_process import WorkerProcess, has_crashed, packed, thread_limits, unpacked

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_WORKERS = 16
_MOST_NETWORK_WORKERS = 4


class _Allocation(NamedTuple):
    """The share of the machine that one worker gets."""

    threads: int
    gpu: str | None


class LocalExecutor:
    def __init__(self, workers: int | None, timeout: float) -> None:
        self._workers = workers
        self._timeout = timeout
        self._idle: dict[WorkerProcess, _Allocation] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def release(self) -> None:
        while self._idle:
            process, _ = self._idle.popitem()
            process.end()

    @property
    def has_one_network_worker_on_cpu(self) -> bool:
        """Whether networks would get a single worker and no GPU, which is no more than this process has."""
        return [allocation.gpu for allocation in self._allocations(networks=True)] == [None]

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], *, networks: bool = False
    ) -> Iterator[tuple[Item, Result | Failure]]:
        waiting = deque((item, False) for item in items)
        free = self._allocations(networks) if waiting else []
        busy: dict[WorkerProcess, tuple[_Allocation, Item, bool]] = {}
        finished: queue.Queue[tuple[WorkerProcess, bytes]] = queue.Queue()

        def call(process: WorkerProcess, request: bytes) -> None:
            finished.put((process, process.call(request)))

        def hand_out() -> None:
            while waiting and free:
                allocation = free.pop(0)
                item, retried = waiting.popleft()
                process = self._worker_with(allocation)
                busy[process] = allocation, item, retried
                threading.Thread(target=call, args=(process, packed(function, item)), daemon=True).start()

        try:
            hand_out()
            while busy:
                process, reply = finished.get()
                allocation, item, retried = busy.pop(process)
                self._idle[process] = allocation
                free.append(allocation)
                result: Any = unpacked(reply)
                # The system may have ended the worker for want of memory, through no fault of the task.
                again = has_crashed(result) and not retried
                if again:
                    waiting.append((item, True))
                hand_out()  # Before yielding, so that workers run while the caller does.
                if not again:
                    yield item, result
        finally:
            for unfinished in busy:
                unfinished.end()

    def _allocations(self, networks: bool) -> list[_Allocation]:
        cores = available_cores()
        device = asked_device() if networks else "cpu"
        require_device(device or "auto")
        gpus = visible_gpus() if device in (None, "cuda") else []
        if networks:
            usual = min(max(1, cores // CORES_A_NETWORK), _MOST_NETWORK_WORKERS)
        else:
            usual = min(cores, _MOST_WORKERS)
        count = self._workers or len(gpus) or usual
        threads = max(1, cores // count)
        return [_Allocation(threads, gpus[worker % len(gpus)] if gpus else None) for worker in range(count)]

    def _worker_with(self, allocation: _Allocation) -> WorkerProcess:
        for process in [process for process in self._idle if self._idle[process] == allocation]:
            del self._idle[process]
            if process.alive:
                return process
            process.end()
        gpu = {"CUDA_VISIBLE_DEVICES": allocation.gpu} if allocation.gpu else {}
        return WorkerProcess(thread_limits(allocation.threads) | gpu, self._timeout)
