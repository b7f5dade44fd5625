"""Local chat models: tiny random ones against transformers' own decoding, and the real SmolVLM2."""

import weakref
from typing import Literal

import numpy as np
import pytest
import torch
import transformers
from ivekit.core.cache import Cache
from ivekit.core.config.model_settings import ModelSettings
from ivekit.core.errors import ModelError
from ivekit.core.models.chat.client import Chat
from ivekit.core.models.chat.local import backend as local
from ivekit.core.models.chat.local.engine import Engine
from ivekit.core.models.chat.requests import Image, Request, Video
from ivekit.core.models.weights.runtime import placements
from ivekit.core.models.weights.snapshots import require_weights
from pydantic import BaseModel, Field, field_validator
from support.standins import tiny_models
from support.videos import scene, shipped

SMOL = "local/HuggingFaceTB/SmolVLM2-500M-Video-Instruct"
QUESTIONS = ["Why?", "What is on the left of the picture?", "Name a colour."]
FRAMES = [scene(seed, 1, size)[0] for seed, size in enumerate([(168, 112), (112, 224)])]


class Sighting(BaseModel):
    place: Literal["car", "forest", "beach"]
    people: int = Field(ge=0, le=9)


@pytest.fixture(scope="module")
def qwen_vl(tmp_path_factory):
    return tiny_models.qwen_vl(tmp_path_factory.mktemp("qwen-vl"))


@pytest.fixture(scope="module")
def qwen_text(tmp_path_factory):
    return tiny_models.qwen_text(tmp_path_factory.mktemp("qwen-text"))


def chat_with(folder, **settings):
    return Chat(ModelSettings(name=f"local/{folder}", **settings), Cache())


def plain_inputs(folder, frames, question):
    content = [*({"type": "image", "image": frame} for frame in frames), {"type": "text", "text": question}]
    processor = transformers.AutoProcessor.from_pretrained(folder)
    text = processor.apply_chat_template([{"role": "user", "content": content}], add_generation_prompt=True)
    return processor.tokenizer, processor(text=[text], images=frames or None, return_tensors="pt")


def test_batched_decoding_from_a_shared_prefix_equals_plain_generate(qwen_vl):
    engine = Engine(require_weights(str(qwen_vl)), "cpu", None)
    model = transformers.AutoModelForImageTextToText.from_pretrained(qwen_vl)
    limits = [12, 5, 9]
    # The first prefix is used again last, when the model holds the position offset of another.
    for frames in (FRAMES, FRAMES[:1], [], FRAMES):
        prompt = engine.prompt(None, frames, QUESTIONS)
        written = engine.generate([prompt], [Request((), max_tokens=limit) for limit in limits])
        for question, limit, ours, length in zip(QUESTIONS, limits, written, prompt.lengths, strict=True):
            tokenizer, inputs = plain_inputs(qwen_vl, frames, question)
            tokens = model.generate(**inputs, max_new_tokens=limit, do_sample=False)[0]
            assert length == inputs.input_ids.shape[1]
            assert ours.text == tokenizer.decode(tokens[length:], skip_special_tokens=True).strip()
        assert (prompt.prefix.offset < 0) == bool(frames)


def test_replies_about_several_pictures_share_batches_and_equal_those_asked_singly(qwen_vl, monkeypatch):
    pictures = [scene(0, 1, (112, 112))[0], scene(1, 1, (112, 112))[0], scene(2, 1, (168, 112))[0]]
    requests = [
        Request((image, question), max_tokens=limit, accepts=bool)
        for image in map(Image, pictures)
        for question, limit in zip(QUESTIONS, (12, 5, 9), strict=True)
    ]
    with chat_with(qwen_vl) as chat:
        singly = [chat.ask(request) for request in requests]
        for request in requests:
            chat.forget(request)
        batches = count_calls(monkeypatch, Engine, "generate")
        together = chat.ask_all(requests)
    assert [reply.text for reply in together] == [reply.text for reply in singly]
    assert together[0].text != together[3].text
    assert len(batches) == 2  # The third picture has more tokens.


def test_choice_scores_equal_a_plain_forward_pass(qwen_vl):
    engine = Engine(require_weights(str(qwen_vl)), "cpu", None)
    model = transformers.AutoModelForImageTextToText.from_pretrained(qwen_vl)
    scores = engine.score(engine.prompt(None, FRAMES, QUESTIONS), [("A", "B")] * 3)
    for question, ours in zip(QUESTIONS, scores, strict=True):
        tokenizer, inputs = plain_inputs(qwen_vl, FRAMES, question)
        with torch.no_grad():
            expected = (
                model(**inputs).logits[0, -1].log_softmax(0)[tokenizer.convert_tokens_to_ids(["A", "B"])]
            )
        assert ours == pytest.approx(expected.numpy(), abs=1e-3)


@pytest.mark.parametrize("dtype", [None, "bfloat16"])
def test_even_a_random_model_meets_a_schema_and_picks_a_choice(qwen_vl, two_second_clip, dtype):
    clip, scores = Video(two_second_clip, 2), tuple(map(str, range(11)))
    with chat_with(qwen_vl, dtype=dtype) as chat:
        structured, choice = chat.ask_all(
            [Request((clip, "Where?"), schema=Sighting), Request((clip, "How good?"), choices=scores)]
        )
    assert 0 <= structured.parsed(Sighting).people <= 9
    assert choice.text in scores and sum(choice.probabilities.values()) == pytest.approx(1)
    assert choice.sampling[0]["frames"] == [12, 37]


def test_a_reply_that_breaks_a_validator_fails_its_item(qwen_text):
    class Impossible(Sighting):
        @field_validator("people")
        @classmethod
        def _is_a_crowd(cls, people):
            raise ValueError("too few")

    with chat_with(qwen_text) as chat:
        (failure,) = chat.try_all([Request(("Where?",), schema=Impossible)])
    assert failure.reason == "malformed" and "too few" in failure.detail
    assert not (Cache().root / "replies").exists()


def test_a_reply_that_is_cut_off_fails_its_item(qwen_text):
    with chat_with(qwen_text) as chat:
        assert chat.try_all([Request(("Where?",), schema=Sighting, max_tokens=3)])[0].reason == "truncated"


def test_an_unreadable_video_fails_its_item(qwen_vl, tmp_path):
    (tmp_path / "broken.mp4").write_text("no video")
    with chat_with(qwen_vl) as chat:
        failure, reply = chat.try_all(
            [Request((Video(tmp_path / "broken.mp4"), "?")), Request(("?",), choices=("A", "B"))]
        )
    assert failure.reason == "unreadable" and reply.text in ("A", "B")


def test_sampling_follows_the_seed_and_not_the_batch(qwen_text):
    engine = Engine(require_weights(str(qwen_text)), None, None)

    def write(seeds):
        requests = [Request((), max_tokens=12, temperature=1, seed=seed) for seed in seeds]
        return [
            generation.text
            for generation in engine.generate([engine.prompt(None, [], ["Hi"] * len(seeds))], requests)
        ]

    first, second = write([1, 2])
    assert first != second and write([2]) == [second]


def test_a_control_token_in_a_question_is_plain_text(qwen_vl):
    engine = Engine(require_weights(str(qwen_vl)), None, None)
    (tail,) = engine.prompt(None, FRAMES[:1], ["Is <|image_pad|> shown?"]).tails
    assert transformers.AutoConfig.from_pretrained(qwen_vl).image_token_id not in tail


def test_a_text_model_given_a_picture_stops_the_run(qwen_text):
    with chat_with(qwen_text) as chat, pytest.raises(ModelError, match="can't see"):
        chat.ask(Request((Image(FRAMES[0]), "What?")))


def test_a_device_that_does_not_exist_stops_the_run(qwen_text):
    with pytest.raises(ModelError, match="abacus"), chat_with(qwen_text, device="abacus") as chat:
        chat.ask(Request(("Hi",)))


def test_running_out_of_memory_names_the_settings_that_help(qwen_text, monkeypatch):
    def exhaust(*_, **__):
        raise torch.OutOfMemoryError("CUDA out of memory.")

    monkeypatch.setattr(transformers.Qwen2ForCausalLM, "forward", exhaust)
    with chat_with(qwen_text) as chat, pytest.raises(ModelError, match="more GPUs") as raised:
        chat.ask(Request(("Hi",), system="A new prefix."))
    assert "frame_side" not in str(raised.value)
    assert "frame_side" in local._memory_advice([Request((Image(FRAMES[0]), "Why?"))])


def test_long_prefixes_and_an_earlier_model_make_room(qwen_text, qwen_vl, monkeypatch):
    monkeypatch.setattr("ivekit.core.models.chat.local.engine._KEPT_TOKENS", 100)
    engine = local._engine(require_weights(str(qwen_text)), None, None)
    for number in range(3):
        engine.prompt(f"Prefix {number}. " * 60, [], ["Why?"])
    assert len(engine._prefixes) == 1
    earlier = weakref.ref(engine)
    del engine
    alive = []
    monkeypatch.setattr(Engine, "__init__", lambda *_: alive.append(earlier()))
    local._engine(require_weights(str(qwen_vl)), None, None)
    local._engine.cache_clear()
    assert alive == [None]


def test_a_model_that_is_too_large_is_refused_before_it_loads(qwen_text, monkeypatch):
    weights = require_weights(str(qwen_text))
    monkeypatch.setattr(
        "ivekit.core.models.chat.local.placement.memory_limit", lambda: 3 * weights.parameters
    )
    with pytest.raises(ModelError, match=r"doesn't fit: it needs .* in float32"):
        chat_with(qwen_text, device="cpu")
    with pytest.raises(ModelError, match="doesn't fit"):
        Engine(weights, None, None)
    Engine(weights, None, "bfloat16")
    assert placements()[weights.name] == "bfloat16 on cpu"


def test_loading_never_looks_for_the_hubs_kernels(qwen_text, monkeypatch):
    """On a GPU they would be downloaded, and so nothing would load offline."""
    searches = []
    monkeypatch.setattr(transformers.modeling_utils, "kernelize", lambda model, **_: searches.append(model))
    Engine(require_weights(str(qwen_text)), None, None)
    assert searches == []
    transformers.AutoModelForCausalLM.from_pretrained(qwen_text, use_kernels=True)
    assert len(searches) == 1


def test_frames_are_encoded_once_for_all_questions(qwen_vl, two_second_clip, monkeypatch):
    encoded = count_calls(monkeypatch, transformers.Qwen2_5_VLModel, "get_image_features")
    clip = Video(two_second_clip, 3)
    with chat_with(qwen_vl) as chat:
        chat.ask_all([Request((clip, f"Is it {number}?"), choices=("Yes", "No")) for number in range(14)])
        chat.ask(Request((clip, "Where?"), schema=Sighting))
    assert len(encoded) == 1


def count_calls(monkeypatch, owner, name):
    calls, original = [], getattr(owner, name)

    def counted(*arguments, **options):
        calls.append(name)
        return original(*arguments, **options)

    monkeypatch.setattr(owner, name, counted)
    return calls


@pytest.mark.slow
def test_smolvlm_answers_in_every_form_from_one_look_at_each_frame(monkeypatch):
    local._engine.cache_clear()  # An earlier test may have shown the shared model these frames.
    looks = count_calls(monkeypatch, transformers.SmolVLMVisionTransformer, "forward")
    man, rabbit = Video(shipped("carphone_pristine.mp4"), 1), Video(shipped("bigbuckbunny.mp4"), 1)
    which, subjects = "Answer with one word: is this a person or an animal?", ("Person", "Animal")
    with Chat(ModelSettings(name=SMOL), Cache()) as chat:
        text, structured, of_man, of_rabbit, of_both = chat.ask_all(
            [
                Request((man, "Who is in the picture? Answer in a few words."), max_tokens=40),
                Request((man, "Where is this, and how many people are there?"), schema=Sighting),
                Request((man, which), choices=subjects),
                Request((rabbit, which), choices=subjects),
                Request((man, rabbit, which), choices=subjects),
            ]
        )
    assert "man" in text.text.lower()
    assert structured.parsed(Sighting) == Sighting(place="car", people=1)
    assert (of_man.text, of_rabbit.text) == subjects
    assert np.isclose(sum(of_both.probabilities.values()), 1)
    assert len(looks) == 2
