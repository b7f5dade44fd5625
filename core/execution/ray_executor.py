"""Runs tasks on a Ray cluster whose machines share a file system.

Each actor keeps one ordinary worker process, so tasks run, hang and crash just as they do on one machine.
Only an actor that has started gets work, so none waits on a machine that has left.
"""

import os
import re
import socket
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from typing import Any, Self, TypeVar

from ..cache import Cache
from ..errors import InputError
from ..io.files import draft_in, write_text
from ..io.progress import announce
from .devices import CORES_A_NETWORK
from .precision import PRECISION_VARIABLE, network_precision
from .ray_cluster import connected
from .worker import Failure
from .worker_process import WorkerProcess, has_crashed, packed, thread_limits, unpacked

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_LOSSES = 4
_PATIENCE_SECONDS = 30
_PASSED_ON = re.compile(
    r"IVEKIT_(CACHE|DEVICE|MODELS|GITHUB_MIRROR|MAX_\w+)|HF_(HOME|ENDPOINT|HUB_(CACHE|OFFLINE|DISABLE_\w+))"
    r"|XDG_CACHE_HOME|HOME"
)


@dataclass(frozen=True)
class _WorkerSetup:
    """What a worker takes from the machine that runs the command. `token` is a file to look for."""

    variables: dict[str, str]
    folder: str
    token: Path
    version: str
    timeout: float


class _Actor:
    """Keeps one worker process on a node of the cluster."""

    def __init__(self, setup: _WorkerSetup) -> None:
        self._setup = setup
        self._process: WorkerProcess | None = None

    def problem(self) -> str | None:
        setup = self._setup
        machine = f"The Ray node {socket.gethostname()}"
        if version("ivekit") != setup.version:
            return f"{machine} has ivekit {version('ivekit')}. Install {setup.version} there."
        if not setup.token.exists():
            return f"{machine} doesn't see this machine's cache. Set IVEKIT_CACHE to a folder that all share."
        if not Path(setup.folder).is_dir():
            return f"{machine} has no {setup.folder}. Run the command from a folder that all share."
        return None

    def call(self, request: bytes) -> bytes:
        if not (self._process and self._process.alive):
            self._process = WorkerProcess(self._setup.variables, self._setup.timeout, self._setup.folder)
        return self._process.call(request)


class RayExecutor:
    """Runs tasks on Ray. It connects at the first task, so a run that is fully cached needs no cluster."""

    def __init__(self, workers: int | None, timeout: float) -> None:
        self._workers = workers
        self._timeout = timeout
        self._resources = ExitStack()
        self._ray: Any = None
        self._idle: list[Any] = []
        self._networks = False
        self._token = draft_in(Cache().root)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._resources:
            self.release()
        self._ray = None

    def release(self) -> None:
        while self._idle:
            self._ray.kill(self._idle.pop())

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], *, networks: bool = False
    ) -> Iterator[tuple[Item, Result | Failure]]:
        waiting = deque((item, 0) for item in items)
        if not waiting:
            return
        ray = self._connect(networks)
        starting: dict[Any, Any] = {}
        busy: dict[Any, tuple[Any, Item, int]] = {}

        def hand_out() -> None:
            while waiting and self._idle:
                actor = self._idle.pop()
                item, losses = waiting.popleft()
                busy[actor.call.remote(packed(function, item))] = actor, item, losses

        quiet_since = time.monotonic()
        next_recount = 0.0
        try:
            while waiting or busy:
                hand_out()
                if waiting and (not busy or time.monotonic() > next_recount):
                    next_recount = time.monotonic() + 1
                    starting |= self._start(len(waiting) - len(starting), len(busy) + len(starting))
                ready, _ = ray.wait([*busy, *starting], timeout=1)
                if ready or busy:
                    quiet_since = time.monotonic()
                elif time.monotonic() - quiet_since > _PATIENCE_SECONDS:
                    announce("Waiting for the Ray cluster to have a free worker")
                    quiet_since = time.monotonic()
                for reference in ready:
                    if reference in starting:
                        self._admit(starting.pop(reference), reference)
                        continue
                    actor, item, losses = busy.pop(reference)
                    result, weight = self._outcome(actor, reference)
                    again = weight > 0 and losses + weight < _MOST_LOSSES
                    if again:
                        waiting.append((item, losses + weight))
                    hand_out()
                    if not again:
                        yield item, result
        finally:
            for actor in [*starting.values(), *(actor for actor, *_ in busy.values())]:
                ray.kill(actor)

    def _connect(self, networks: bool) -> Any:
        if self._ray is None:
            write_text(self._token, "")
            self._resources.callback(self._token.unlink, missing_ok=True)
            self._ray = self._resources.enter_context(connected())
        if networks != self._networks:
            self.release()
            self._networks = networks
        return self._ray

    def _start(self, wanted: int, present: int) -> dict[Any, Any]:
        """New actors by their first reply. One more than fits is asked for, so that a cluster may grow."""
        nodes = [
            node["Resources"] for node in self._ray.nodes() if node["Alive"] and node["Resources"].get("CPU")
        ]
        use_gpus = self._networks and any(node.get("GPU") for node in nodes)
        most_cores = CORES_A_NETWORK if self._networks else 1
        if use_gpus:
            nodes = [node for node in nodes if node.get("GPU", 0) >= 1]
            cores_on_offer = [node["CPU"] // node["GPU"] for node in nodes]
        else:
            cores_on_offer = [node["CPU"] for node in nodes]
        cores = max(1, int(min([most_cores, *cores_on_offer])))
        if use_gpus:
            room = sum(min(node["CPU"] // cores, node["GPU"]) for node in nodes)
        else:
            room = sum(node["CPU"] // cores for node in nodes)
        variables = {name: value for name, value in os.environ.items() if _PASSED_ON.fullmatch(name)}
        variables |= thread_limits(cores) | {"PYTHONPATH": os.pathsep.join(sys.path)}
        variables[PRECISION_VARIABLE] = network_precision()  # This machine writes it into the cache's keys.
        setup = _WorkerSetup(variables, str(Path.cwd()), self._token, version("ivekit"), self._timeout)
        actor_class = self._ray.remote(_Actor).options(
            num_cpus=cores, num_gpus=int(use_gpus), scheduling_strategy="SPREAD"
        )
        most_actors = self._workers or int(room) + 1
        actors = [actor_class.remote(setup) for _ in range(min(wanted, most_actors - present))]
        return {actor.problem.remote(): actor for actor in actors}

    def _admit(self, actor: Any, reference: Any) -> None:
        try:
            problem = self._ray.get(reference)
        except self._ray.exceptions.RayError as error:
            if not getattr(error, "actor_init_failed", False):
                return  # Its machine has left, and another is asked for.
            problem = (
                f"A Ray node can't start ivekit ({str(error).strip().splitlines()[-1]}). Install it on all."
            )
        self._idle.append(actor)
        if problem:
            raise InputError(problem)

    def _outcome(self, actor: Any, reference: Any) -> tuple[Any, int]:
        """The result, and how far it counts towards giving up. A crash is likelier the task's own doing."""
        try:
            reply = self._ray.get(reference)
        except self._ray.exceptions.RayError:
            self._ray.kill(actor)
            return Failure("lost", "its Ray worker was lost again and again"), 1
        self._idle.append(actor)
        result = unpacked(reply)
        return result, _MOST_LOSSES // 2 if has_crashed(result) else 0
