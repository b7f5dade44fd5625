"""Each read and write of an evaluation fails in turn, and none becomes a score of the editor's."""

import errno
import io
import os
import shutil

import av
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
