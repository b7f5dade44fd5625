"""Where tasks run: in worker processes on this machine, or on a Ray cluster."""

from collections.abc import Callable, Iterable, Iterator
from importlib.util import find_spec
from typing import Protocol, Self, TypeVar

from ..errors import InputError, suggest
from ..io.limits import limit
from .local_executor import LocalExecutor
from .worker import Failure

Item = TypeVar("Item")
Result = TypeVar("Result")

_NAMES = ("local", "ray")


class Executor(Protocol):
    """Runs a function on many items, in workers that start when first needed.

    A worker that hangs or crashes is replaced, and a crashed task retried.
    """

    def __enter__(self) -> Self: ...

    def __exit__(self, *_: object) -> None: ...

    def map(
        self, function: Callable[[Item], Result], items: Iterable[Item], *, networks: bool = False
    ) -> Iterator[tuple[Item, Result | Failure]]:
        """Yield each item with its result, in the order they finish. One map runs at a time.

        `function` and the items must pickle. An `InputError` in a task, or a full disk, stops the whole map.
        With `networks`, each worker gets a GPU if there is one, and by default there are few, as each holds
        its own models.
        """
        ...

    def release(self) -> None:
        """End the idle workers to free their memory. New ones start if more work comes."""
        ...


def open_executor(name: str, workers: int | None) -> Executor:
    if name not in _NAMES:
        raise InputError(f"Unknown executor '{name}'. {suggest(name, _NAMES)}")
    if workers is not None and workers < 1:
        raise InputError(f"The number of workers must be at least 1, not {workers}.")
    if name == "local":
        return LocalExecutor(workers, limit("stall_seconds"))
    if find_spec("ray") is None:
        raise InputError("--executor ray needs Ray. Install it with: pip install ray")
    from .ray_executor import RayExecutor

    return RayExecutor(workers, limit("stall_seconds"))
