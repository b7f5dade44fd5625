import pytest
from ivekit.core.errors import InputError
from ivekit.core.executor import LocalExecutor, open_executor
from support.tasks import misbehave


def test_workers_that_hang_or_crash_are_replaced_and_slow_ones_are_not():
    with LocalExecutor(workers=2, timeout=2) as executor:
        results = dict(executor.map(misbehave, ["hang", "crash", "raise", "plod", "a", "b"]))
    assert [results[name].reason for name in ("hang", "crash", "raise")] == ["timeout", "crashed", "error"]
    assert results["raise"].detail == "ValueError: no good"
    assert [results[name] for name in ("plod", "a", "b")] == ["PLOD", "A", "B"]


def test_bad_input_in_a_task_stops_the_map():
    with LocalExecutor(workers=1) as executor, pytest.raises(InputError, match="bad input"):
        list(executor.map(misbehave, ["refuse", "hang"]))


def test_an_unknown_executor_is_refused():
    with pytest.raises(InputError, match="Did you mean 'local'"):
        open_executor("locl", None)
