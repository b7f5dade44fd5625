"""Folders as people keep them give the results of tidy ones."""

import shutil

from ivekit import api
from support.datasets import clip, ivebench_dataset, prompt
from support.videos import encode, scene

AWKWARD = """Ana's "final" 影片 (v2) [50%] #1"""
METRICS = "temporal_flickering,motion_fidelity"


def litter(root):
    for path in list(root.rglob("*")):
        path.with_name(f"._{path.name}").write_bytes(b"\0\5\26\7")
        path.with_name(".DS_Store").write_bytes(b"\0\0\0\1Bud1")
    encode(root / "__MACOSX" / "._short_0001.mp4", clip())


def test_scoring(tmp_path):
    ivebench_dataset(tmp_path / "tidy" / "data", [prompt(1), prompt(2)])
    for number in (1, 2):
        encode(tmp_path / "tidy" / "edits" / f"short_000{number}.mp4", clip(seed=10 + number))
    untidy = shutil.copytree(tmp_path / "tidy", tmp_path / AWKWARD)
    (untidy / "edits" / "short_0001.mp4").rename(untidy / "edits" / "short_0001.MP4")
    litter(untidy / "data"), litter(untidy / "edits")
    tidy, found = (
        api.evaluate(it / "data", it / "edits", it / "run", metrics=METRICS)
        for it in (tmp_path / "tidy", untidy)
    )
    assert (found.results, found.notices, found.failures) == (tidy.results, [], [])
    assert (
        len(api.edit(untidy / "data", untidy / "made", command="cp {source} {output}", resize="48x32").videos)
        == 2
    )


def test_curating_with_equal_names_in_different_folders(tmp_path):
    for seed, place in enumerate(["day 1/clip.mp4", f"{AWKWARD}/clip.MP4"]):
        original = encode(tmp_path / "tidy" / f"{seed}.mp4", scene(seed))
        (copy := tmp_path / "untidy" / place).parent.mkdir(parents=True)
        shutil.copy(original, copy)
    litter(tmp_path / "untidy")
    options = {"recipe": "clean", "overrides": {"overlays.enabled": False}}
    tidy, untidy = (
        {
            it.id: it.model_dump(exclude={"source"})
            for it in api.curate(tmp_path / name, tmp_path / f"{name} {AWKWARD}", **options).clips
        }
        for name in ("tidy", "untidy")
    )
    assert len(tidy) == 2 and untidy == tidy
