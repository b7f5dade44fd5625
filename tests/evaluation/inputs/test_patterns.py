from pathlib import Path

import pytest
from ivekit import api
from ivekit.core.layouts import open_dataset
from ivekit.evaluation.inputs.edits import find_edits
from support.command import ivekit
from support.datasets import clip, table_dataset
from support.videos import encode


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return table_dataset(
        Path("data"), ["cat", "dog"], id=["case_1", "case_12"], result=["x[1].mp4", "../out/y"]
    )


def found(table, names, pattern=None):
    for name in names:
        encode(Path("out", name), clip())
    return {
        case_id: path.name
        for case_id, path in find_edits(Path("out"), open_dataset(table), pattern).by_case.items()
    }


@pytest.mark.parametrize(
    ("names", "pattern"),
    [
        (["case_1_edited.mp4", "case_12_edited.mp4"], "{id}_edited.mp4"),
        (["out-cat.mkv", "out-dog.mkv"], "out-{video}.mkv"),
        (["0001.mp4", "0012.mp4"], "{number:04d}.mp4"),
        (["case_1/result.mp4", "case_12/result.mp4"], "{id}/result.mp4"),
        (["cat_seed42_20260101.mp4", "dog_seed7_20260102.mp4"], "{video}_seed*.mp4"),
    ],
)
def test_the_pattern_that_is_suggested_finds_the_edits(table, names, pattern):
    with pytest.raises(api.InputError) as refusal:
        found(table, names)
    assert str(refusal.value).endswith(f"--pattern '{pattern}'")
    assert list(found(table, [], pattern).values()) == [Path(name).name for name in names]


@pytest.mark.parametrize(
    ("names", "pattern"),
    [
        (["x[1].mp4", "y.mov"], "result"),
        (["0.mp4", "1.mp4"], "{row}"),
        (["Tint the cat.mp4", "Tint the dog.mp4"], "{instruction}"),
    ],
)
def test_a_column_or_another_field_names_the_edits(table, names, pattern):
    assert found(table, names, pattern) == dict(zip(["case_1", "case_12"], names, strict=True))


@pytest.mark.parametrize(
    ("pattern", "message"),
    [
        ("{id}*.mp4", "fits both"),
        ("{split}.mp4", "to both case_1 and case_12"),
        ("{idd}.mp4", "Did you mean 'id'"),
        ("{id.__class__}", "or a column"),
        ("{id", "can't be read"),
        ("{video:04d}", "can't write the video"),
        ("{id}_out.mp4", "fits no video"),
    ],
)
def test_a_pattern_that_could_mix_edits_up_is_refused(table, pattern, message):
    with pytest.raises(api.InputError, match=message):
        found(table, ["case_1_a.mp4", "case_12_a.mp4", "test.mp4"], pattern)


def test_the_command_suggests_it_beside_a_few_that_are_found(table):
    found(table, ["case_1.mp4", "case_1_out.mp4", "case_12_out.mp4"])
    arguments = ("evaluate", table, "out", "--metrics", "temporal_flickering", "--no-media")
    assert "--pattern '{id}_out.mp4'" in ivekit(*arguments).out
    assert "missing" not in ivekit(*arguments, "--pattern", "{id}_out.mp4").out


def test_a_column_never_hands_in_the_source_for_a_missing_edit(table):
    table = table_dataset(Path("own"), ["cat", "dog"], result=["videos/cat.mp4", "videos/dog.mp4"])
    assert found(table, ["videos/cat.mp4"], "result") == {"cat": "cat.mp4"}
