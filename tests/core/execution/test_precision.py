"""Which precision is chosen, and that results in one are never taken for the other's."""

import json

import pytest
from ivekit import api
from ivekit.core.cache import Cache
from ivekit.core.config.model_settings import ModelSettings
from ivekit.core.errors import ModelError
from ivekit.core.execution import precision
from ivekit.core.models.chat.client import Chat
from ivekit.core.models.chat.requests import Image, Request
from ivekit.core.models.weights.runtime import placements
from support.standins import tiny_models
from support.videos import encode, scene

PRECISIONS = ("float32", "bfloat16")


@pytest.mark.parametrize(
    ("has_instructions", "variables", "chat", "networks"),
    [
        (True, {}, "bfloat16", "bfloat16"),
        (False, {}, "float32", "float32"),
        (True, {"IVEKIT_PRECISION": "Float32"}, "float32", "float32"),
        (True, {"CUDA_VISIBLE_DEVICES": "0"}, "bfloat16", "float32"),
        (True, {"CUDA_VISIBLE_DEVICES": "0", "IVEKIT_DEVICE": "cpu"}, "bfloat16", "bfloat16"),
        (False, {"CUDA_VISIBLE_DEVICES": "0", "IVEKIT_PRECISION": "bfloat16"}, "bfloat16", "bfloat16"),
    ],
)
def test_the_machine_decides_unless_the_user_does(monkeypatch, has_instructions, variables, chat, networks):
    monkeypatch.setattr(precision, "_cpu_has_bfloat16", lambda: has_instructions)
    for name, value in ({"IVEKIT_PRECISION": "", "CUDA_VISIBLE_DEVICES": ""} | variables).items():
        monkeypatch.setenv(name, value)
    assert (precision.cpu_precision(), precision.network_precision()) == (chat, networks)


def test_an_unknown_precision_is_refused(monkeypatch):
    monkeypatch.setenv("IVEKIT_PRECISION", "bfloat")
    with pytest.raises(ModelError, match="Did you mean 'bfloat16'"):
        precision.network_precision()


def test_a_local_reply_is_cached_for_its_own_precision(monkeypatch, tmp_path):
    folder = tiny_models.smol_vlm(tmp_path)
    request = Request((Image(scene(0, 1)[0]), "Is it day?"), choices=("Yes", "No"))
    monkeypatch.setenv("IVEKIT_DEVICE", "cpu")

    def share_of_yes(name):
        monkeypatch.setenv("IVEKIT_PRECISION", name)
        with Chat(ModelSettings(name=f"local/{folder}"), Cache()) as chat:
            return chat.ask(request).probabilities["Yes"]

    full, halved = map(share_of_yes, PRECISIONS)
    assert halved != full and halved == pytest.approx(full, abs=0.05)
    assert share_of_yes("float32") == full
    assert placements()[str(folder)] == "bfloat16 on cpu", "the last reply came from the cache"


@pytest.mark.slow
@pytest.mark.skipif(not precision._cpu_has_bfloat16(), reason="bfloat16 is very slow on this CPU")
def test_a_score_is_cached_for_its_own_precision_and_says_which(monkeypatch, tmp_path):
    source, edit = (encode(tmp_path / f"{seed}.mp4", scene(seed)) for seed in (1, 2))
    scores = []
    for name in PRECISIONS:
        monkeypatch.setenv("IVEKIT_PRECISION", name)
        run = api.evaluate(
            source, edit, tmp_path / name, instruction="Snow.", metrics="background_consistency"
        )
        hardware = json.loads((run.run / "summary.json").read_text())["hardware"]
        assert [words.split()[0] for words in hardware["precision"]["google/siglip-base-patch16-224"]] == [
            name
        ]
        scores.append(run.rows[0]["background_consistency"])
    assert scores[0] != scores[1] and scores[0] == pytest.approx(scores[1], abs=0.003)
    [board] = api.compare([tmp_path / name for name in PRECISIONS], tmp_path / "board").leaderboards
    assert "different precisions" in " ".join(board.caveats)
