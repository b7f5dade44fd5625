"""Each read and write of an evaluation fails in turn, and none becomes a score of the editor's."""

import errno
import io
import os
import shutil
import subprocess
import sys

import av
import numpy as np
import pytest
from ivekit import api
from ivekit.core.cache import store
from PIL import Image
from support.command import ivekit
from support.datasets import clip, table_dataset
from support.videos import encode

METRICS = "temporal_flickering,motion_fidelity"
CALLS = [
    (io, "open"),
    (av, "open"),
    *((os, name) for name in ("stat", "listdir", "scandir", "replace", "mkdir")),
]


class Disk:
    """Counts the calls on files below `root`, and fails the one numbered `failing`, or all from it on."""

    def __init__(self, monkeypatch, root):
        self.root = str(root)
        self.reset()
        for module, name in CALLS:
            monkeypatch.setattr(module, name, self._guarded(getattr(module, name)))
        monkeypatch.setattr("builtins.open", io.open)

    def reset(self, failing=None, code=None, lasting=False):
        self.calls, self.failing, self.code, self.lasting = 0, failing, code, lasting

    def _guarded(self, function):
        def call(path=".", *arguments, **options):
            if self.root in str(path):
                self.calls += 1
                if self.failing and (
                    self.calls >= self.failing if self.lasting else self.calls == self.failing
                ):
                    raise OSError(self.code, os.strerror(self.code), str(path))
            return function(path, *arguments, **options)

        return call


@pytest.fixture
def inputs(tmp_path):
    """One edit is a video, one an animation and one a folder of frames."""
    table = table_dataset(tmp_path / "data")
    tinted = [[frame[..., ::-1] for frame in clip(seed, 8)] for seed in range(3)]
    encode(tmp_path / "edits" / "cat.mp4", tinted[0])
    first, *others = map(Image.fromarray, tinted[1])
    first.save(tmp_path / "edits" / "dog.webp", save_all=True, append_images=others, duration=40)
    (tmp_path / "edits" / "owl").mkdir()
    for number, frame in enumerate(tinted[2]):
        Image.fromarray(frame).save(tmp_path / "edits" / "owl" / f"{number}.png")
    return table, tmp_path / "edits", tmp_path / "out" / "run"


@pytest.mark.slow
@pytest.mark.parametrize(("code", "lasting"), [(errno.EIO, False), (errno.EACCES, True)])
def test_every_outcome_is_the_right_score_or_a_failure(tmp_path, monkeypatch, inline, inputs, code, lasting):
    monkeypatch.setenv("IVEKIT_CACHE", str(tmp_path / "out" / "cache"))
    disk = Disk(monkeypatch, tmp_path)

    def evaluate(failing):
        disk.reset()
        shutil.rmtree(tmp_path / "out", ignore_errors=True)
        store._file_hash.cache_clear()
        disk.reset(failing, code, lasting)
        return api.evaluate(*inputs, metrics=METRICS, media=False)

    right = evaluate(None).rows
    wrong, failed = [], 0
    for failing in range(1, disk.calls + 1):
        try:
            result = evaluate(failing)
        except (OSError, api.IvekitError):
            continue
        failed += bool(result.failures)
        names = {line.partition(":")[0] for line in result.failures}
        coverage = result.results[0].coverage
        differing = {ours["id"] for ours, theirs in zip(result.rows, right, strict=True) if ours != theirs}
        if coverage.missing or coverage.invalid or differing - names:
            wrong.append((failing, result.warnings))
    assert wrong == []
    assert failed or lasting


def test_a_full_cache_with_the_hashes_in_it_gives_no_score(tmp_path, monkeypatch, inline, inputs):
    arguments = ("evaluate", *inputs[:2], "-o", inputs[2], "--no-media", "--metrics")
    for video in (inputs[0].parent / "videos").iterdir():
        store.Cache().content_hash(video)

    def full(path, text):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(path))

    monkeypatch.setattr(store, "write_text", full)
    ended = ivekit(*arguments, METRICS)
    assert ended.code == 1 and "no room to write" in ended.err and "total" not in ended.out


@pytest.mark.parametrize(
    "error", [MemoryError(), av.error.MemoryError(errno.ENOMEM, "Cannot allocate memory")]
)
def test_a_lack_of_memory_is_a_failure(monkeypatch, inline, inputs, error):
    open_video = av.open

    def open_unless_edit(path, *arguments, **options):
        if "edits" in str(path):
            raise error
        return open_video(path, *arguments, **options)

    monkeypatch.setattr(av, "open", open_unless_edit)
    result = api.evaluate(*inputs, metrics=METRICS, cases="cat", media=False)
    assert result.results[0].coverage == api.Coverage(cases=1, missing=0, invalid=0, failed=1)


SHORT_OF_MEMORY = """
import resource, sys
from pathlib import Path
from ivekit.core.media import count_frames

used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + int(sys.argv[2]) * 2**20,) * 2)
try:
    print(count_frames(Path(sys.argv[1])))
except Exception as error:
    print(type(error).__name__)
"""


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_a_decoder_that_cannot_allocate_does_not_blame_the_file(tmp_path):
    video = encode(tmp_path / "big.mp4", [np.full((2560, 3840, 3), level, np.uint8) for level in range(8)])
    outcomes = {
        subprocess.run(
            [sys.executable, "-c", SHORT_OF_MEMORY, video, str(megabytes)],
            env=os.environ | {"IVEKIT_THREADS": "1"},
            capture_output=True,
            text=True,
        ).stdout.strip()
        for megabytes in (6, 15, 30, 50, 80, 2000)
    }
    assert {"8", "UnreachableVideo"} <= outcomes <= {"8", "UnreachableVideo", "MemoryError"}


def test_a_damaged_matroska_file_is_still_the_editors(tmp_path, inline, inputs):
    whole = encode(tmp_path / "cat.mkv", clip(0, 8)).read_bytes()
    (inputs[1] / "cat.mp4").unlink()
    (inputs[1] / "cat.mkv").write_bytes(whole[:300])
    result = api.evaluate(*inputs, metrics=METRICS, cases="cat", media=False)
    assert result.results[0].coverage == api.Coverage(cases=1, missing=0, invalid=1, failed=0)


@pytest.mark.parametrize("pattern", [None, "{id}"])
@pytest.mark.parametrize("name", ["owl", "owl.mp4"])
def test_an_edit_behind_a_mount_that_dropped_is_not_missing(tmp_path, inline, inputs, name, pattern):
    shutil.rmtree(inputs[1] / "owl")
    (inputs[1] / name).symlink_to(tmp_path / "mount" / name)
    result = api.evaluate(*inputs, metrics=METRICS, cases="owl", pattern=pattern, media=False)
    assert result.results[0].coverage == api.Coverage(cases=1, missing=0, invalid=0, failed=1)
