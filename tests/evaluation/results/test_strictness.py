"""Withholding or spoiling an edit never pays."""

import json
import shutil
import zlib

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from ivekit import api
from ivekit.evaluation.results.aggregation import aggregate
from ivekit.evaluation.results.rows import ScoreRow
from support.datasets import clip, hub_dataset, judge_reply
from support.protocols import PROTOCOLS, SPECS
from support.standins.chat_servers import OpenAIServer
from support.videos import encode


def merits(results):
    """Every strict figure, turned so that higher is better."""
    figures = {}
    for result in results:
        scores = result.strict
        named = {name: SPECS[name].share(value) for name, value in scores.metrics.items()} | scores.dimensions
        named |= {
            name: getattr(scores, name) or 0
            for name in ("total", "case_all_correct", "instruction_all_correct")
        }
        figures |= {(result.protocol, name): value for name, value in named.items()}
    return figures


def assert_no_gain(before, after):
    before, after = merits(before), merits(after)
    assert after.keys() == before.keys()
    assert [name for name in before if after[name] > before[name] + 1e-9] == []


@st.composite
def rows(draw):
    metric = draw(st.sampled_from(sorted(SPECS)))
    slot, status = (
        SPECS[metric],
        draw(st.sampled_from(["scored"] * 4 + ["not_applicable", "missing", "invalid"])),
    )
    value = draw(st.sampled_from([slot.floor, slot.ceiling]) | st.floats(*sorted([slot.floor, slot.ceiling])))
    return ScoreRow(
        case_id=draw(st.sampled_from("abcd")),
        split="short",
        metric=metric,
        status=status,
        value=value if status == "scored" else None,
        group=draw(st.integers(0, 2)),
    )


@settings(max_examples=300)
@given(
    st.lists(rows(), min_size=1, max_size=40),
    st.dictionaries(st.sampled_from("abcd"), st.sampled_from(["missing", "invalid"])),
    st.dictionaries(st.sampled_from(["vtss", "quality", "content_fidelity"]), st.floats(0, 9)),
)
def test_for_any_scores_within_their_ranges(table, spoiled, weights):
    worse = [
        row.model_copy(update={"status": spoiled[row.case_id], "value": None})
        if row.case_id in spoiled and row.status != "not_applicable"
        else row
        for row in table
    ]
    assert_no_gain(aggregate(table, PROTOCOLS, weights), aggregate(worse, PROTOCOLS, weights))


def moody_judge(asked):
    """Right or wrong by the frames that it is shown, so that some edits score well and some badly."""
    mood = zlib.crc32(json.dumps(asked.body).encode()) % 2
    reply = judge_reply(asked)
    for usual, other in [('"Yes"', '"No"'), ('"A"', '"B"'), (": 8", ": 1"), (": 4", ": 1")] * mood:
        reply = reply.replace(usual, other)
    return reply


SPOILERS = {
    "deleted": lambda path: path.unlink(),
    "emptied": lambda path: path.write_bytes(b""),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[: path.stat().st_size // 2]),
    "overwritten": lambda path: path.write_bytes(path.read_bytes()[:48].ljust(path.stat().st_size, b"x")),
    "two frames": lambda path: encode(path, clip(frames=1) * 2),
}


@pytest.fixture
def evaluate(tmp_path):
    hub_dataset(tmp_path / "data", count=3)
    for number in (1, 2, 3):
        encode(tmp_path / "edits" / f"short_000{number}.mp4", clip(seed=10 + number))
    metrics = "temporal_flickering,motion_fidelity,instruction_satisfaction,content_fidelity,coinve"
    with OpenAIServer(moody_judge) as server:
        judge = {"judge": "openai/big", "base_url": server.url, "overrides": {"models.judge.frames": 2}}
        yield lambda edits: api.evaluate(
            tmp_path / "data", edits, tmp_path / "run", metrics=metrics, workers=1, **judge
        )


@settings(max_examples=10)
@given(st.dictionaries(st.integers(1, 3), st.sampled_from(sorted(SPOILERS)), min_size=1, max_size=2))
@pytest.mark.slow
def test_for_real_files_in_both_protocols(evaluate, tmp_path, spoiled):
    edits = shutil.copytree(tmp_path / "edits", tmp_path / "spoiled", dirs_exist_ok=True)
    for number, how in spoiled.items():
        SPOILERS[how](edits / f"short_000{number}.mp4")
    honest, gamed = evaluate(tmp_path / "edits"), evaluate(edits)
    assert (honest.failures, gamed.failures) == ([], [])
    assert [result.coverage.missing + result.coverage.invalid for result in gamed.results] == [
        len(spoiled)
    ] * 2
    assert_no_gain(honest.results, gamed.results)
