from dataclasses import replace
from pathlib import Path

import pytest
from ivekit import api
from ivekit.core.layouts import open_dataset
from ivekit.evaluation.inputs.subsets import Subset
from support.datasets import table_dataset


@pytest.fixture(scope="module")
def dataset(tmp_path_factory):
    columns = {
        "split": ["short"] * 4 + ["long"] * 2,
        "category": ["style_editing", "Style Editing", "mine", "mine", "", "mine"],
        "Shot Type": ["wide", "close, still", "wide", "close", "wide", ""],
    }
    return open_dataset(table_dataset(tmp_path_factory.mktemp("data"), "abcdef", **columns))


def chosen(dataset, **flags):
    return "".join(entry.case.id for entry in Subset.parse(**flags).choose(dataset))


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ({"cases": "e, a,"}, "ae"),
        ({"where": "category=style editing"}, "ab"),
        ({"where": ["shot_type=wide,close", "category=mine"]}, "cd"),
        ({"where": "Shot Type=close, still"}, "b"),
        ({"where": {"category": ""}}, "e"),
        ({"where": {"split": ["long"], "instructions": 1}}, "ef"),
        ({"limit": 1}, "ae"),
        ({"where": "category=mine", "shard": "0/2"}, "cf"),
    ],
)
def test_the_flags_choose(dataset, flags, expected):
    assert chosen(dataset, **flags) == expected


def test_ids_can_come_from_a_file_as_windows_saves_it(dataset, tmp_path):
    Path(tmp_path, "ids.txt").write_text("b\r\n\r\nd \r\n", encoding="utf-16")
    assert chosen(dataset, cases=f"@{tmp_path}/ids.txt") == "bd"


@pytest.mark.parametrize("count", [1, 2, 4, 6])
def test_shards_are_even_and_disjoint_whatever_the_order(dataset, count):
    shards = [chosen(dataset, shard=(index, count)) for index in range(count)]
    backwards = replace(dataset, entries=dataset.entries[::-1])
    assert [chosen(backwards, shard=(index, count))[::-1] for index in range(count)] == shards
    assert sorted("".join(shards)) == list("abcdef") and len(shards[0]) - len(shards[-1]) <= 1


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ({"shard": "2/2"}, "from 0 to N - 1"),
        ({"shard": "6/7"}, "is empty"),
        ({"cases": "a,z"}, "no case 'z'"),
        ({"cases": ""}, "names no case"),
        ({"where": "category"}, "FIELD=A,B"),
        ({"where": "catgory=mine"}, "Did you mean 'category'"),
        ({"where": "category=mine,mien"}, "Did you mean 'mine'"),
        ({"cases": "a", "split": "long"}, "meets all of --split long --cases a"),
    ],
)
def test_a_slip_never_quietly_chooses_fewer(dataset, flags, message):
    with pytest.raises(api.InputError, match=message):
        chosen(dataset, **flags)
