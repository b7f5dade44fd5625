import os
import subprocess
import sys

import pytest
from ivekit.core.errors import InputError, UnreachableVideo, UnreadableVideo
from ivekit.core.execution.executor import open_executor
from ivekit.core.execution.local_executor import LocalExecutor
from ivekit.core.media import count_frames
from support.execution import tasks
from support.execution.processes import eventually, has_ended
from support.execution.tasks import misbehave


def test_workers_that_hang_or_crash_are_replaced_and_slow_ones_are_not():
    with LocalExecutor(workers=2, timeout=2) as executor:
        results = dict(executor.map(misbehave, ["hang", "crash", "raise", "plod", "a", "b"]))
    assert [results[name].reason for name in ("hang", "crash", "raise")] == ["timeout", "crashed", "error"]
    assert results["raise"].detail == "ValueError: no good"
    assert [results[name] for name in ("plod", "a", "b")] == ["PLOD", "A", "B"]


def test_bad_input_in_a_task_stops_the_map():
    with open_executor("local", 1) as executor, pytest.raises(InputError, match="bad input"):
        list(executor.map(misbehave, ["refuse", "hang"]))


def test_an_unknown_executor_is_refused():
    with pytest.raises(InputError, match="Did you mean 'local'"):
        open_executor("locl", None)


def test_a_task_whose_worker_was_killed_is_tried_again(tmp_path):
    with open_executor("local", 1) as executor:
        assert [result for _, result in executor.map(tasks.crash_once, [tmp_path / "tried"])] == [
            "second time"
        ]


def test_a_slow_network_is_not_taken_for_a_hang():
    with LocalExecutor(workers=1, timeout=1.5) as executor:
        assert dict(executor.map(tasks.compute_silently, [2.5])) == {2.5: 2.5}


def test_networks_get_a_lasting_worker_on_every_gpu(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "2,5")
    with open_executor("local", None) as executor:
        seen = {
            result[:2]
            for _ in range(2)
            for _, result in executor.map(tasks.surroundings, range(3), networks=True)
        }
    assert sorted(gpu for _, gpu in seen) == ["2", "5"]


def test_a_full_disk_stops_the_map():
    with open_executor("local", 1) as executor, pytest.raises(OSError, match="No space left"):
        list(executor.map(tasks.fill_the_disk, [1, 2]))


def test_a_file_that_a_worker_cannot_reach_is_not_called_damaged(tmp_path):
    (damaged := tmp_path / "damaged.mp4").write_text("text")
    with open_executor("local", 1) as executor:
        results = dict(executor.map(count_frames, [damaged, tmp_path / "unmounted.mp4"]))
    assert [type(failure.error) for failure in results.values()] == [UnreadableVideo, UnreachableVideo]


def test_even_a_hung_worker_ends_when_its_command_is_killed(tmp_path):
    script = (
        "import pathlib, sys; from ivekit.core.execution.executor import open_executor; "
        "from support.execution import tasks; "
        "list(open_executor('local', 1).map(tasks.hang_after_telling, [pathlib.Path(sys.argv[1])]))"
    )
    marker, variables = tmp_path / "pid", os.environ | {"PYTHONPATH": os.pathsep.join(sys.path)}
    with subprocess.Popen([sys.executable, "-c", script, marker], env=variables) as command:
        worker = eventually(lambda: marker.exists() and marker.read_text())
        command.kill()
    assert worker and eventually(lambda: has_ended(worker), 10)
