"""The `gpu` recipe's family of models, as a tiny random one on the CPU."""

import pytest
import transformers
from ivekit import api
from ivekit.core.cache import Cache
from ivekit.core.config.model_settings import ModelSettings
from ivekit.core.models.chat.client import Chat
from ivekit.core.models.chat.local.engine import Engine
from ivekit.core.models.chat.requests import Request, Video
from ivekit.core.models.weights.snapshots import require_weights
from ivekit.prompting.checklists.critic import _ChecklistReview
from ivekit.prompting.writing.critic import _Review
from ivekit.prompting.writing.draft_format import _CaseReply, _TranslatedCaseReply
from support.benchmarks import LIGHT
from support.standins import tiny_models
from support.videos import encode, scene

FRAMES = [scene(seed, 1, size)[0] for seed, size in enumerate([(160, 96), (96, 224)])]


@pytest.fixture(scope="module")
def qwen3_vl(tmp_path_factory):
    return tiny_models.qwen3_vl(tmp_path_factory.mktemp("qwen3-vl"))


def test_decoding_from_a_shared_prefix_equals_plain_generate(qwen3_vl):
    engine = Engine(require_weights(str(qwen3_vl)), "cpu", None)
    model = transformers.AutoModelForImageTextToText.from_pretrained(qwen3_vl)
    processor = transformers.AutoProcessor.from_pretrained(qwen3_vl)
    questions = ["Why?", "What is on the left of the picture?"]
    written = engine.generate([engine.prompt(None, FRAMES, questions)], [Request((), max_tokens=10)] * 2)
    for question, ours in zip(questions, written, strict=True):
        content = [{"type": "image"}, {"type": "image"}, {"type": "text", "text": question}]
        text = processor.apply_chat_template(
            [{"role": "user", "content": content}], add_generation_prompt=True
        )
        inputs = processor(text=[text], images=FRAMES, return_tensors="pt")
        tokens = model.generate(**inputs, max_new_tokens=10, do_sample=False)[0, inputs.input_ids.shape[1] :]
        assert ours.text == processor.decode(tokens, skip_special_tokens=True).strip() != ""


@pytest.mark.parametrize("schema", [_Review[_CaseReply], _Review[_TranslatedCaseReply], _ChecklistReview])
def test_it_decodes_under_the_critics_schemas(qwen3_vl, tmp_path, schema):
    video = Video(encode(tmp_path / "a.mp4", scene()), 2)
    with Chat(ModelSettings(name=f"local/{qwen3_vl}"), Cache()) as chat:
        [outcome] = chat.try_all([Request((video, "Is it fit?"), schema=schema, max_tokens=6)])
    assert outcome.reason == "truncated"  # A schema that gives no grammar would have stopped the run.


def test_a_dry_run_plans_a_capable_models_requests_without_the_weights(tmp_path):
    settings = [setting for setting in LIGHT if "writer" not in setting]
    video = encode(tmp_path / "a.mp4", scene(1))
    [usage] = api.build(video, tmp_path / "work", recipe="gpu", overrides=settings, dry_run=True).usage
    assert (usage.model, usage.requests) == ("local/Qwen/Qwen3-VL-8B-Instruct", 1 + 3 * 4)
