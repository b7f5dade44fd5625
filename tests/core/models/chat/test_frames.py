"""Frames that a caller has sampled reach each kind of model whole, and as a video where it reads one."""

import io

import av
import numpy as np
import pytest
import transformers
from ivekit.core.cache import Cache
from ivekit.core.config.model_settings import ModelSettings
from ivekit.core.models.chat.client import Chat
from ivekit.core.models.chat.local.engine import Engine
from ivekit.core.models.chat.requests import Frames, Request, RequestFailed
from ivekit.core.models.weights.snapshots import require_weights
from PIL import Image
from support.standins import tiny_models
from support.videos import scene


def frames(seed=0, size=(560, 196), fps=2.0):
    return Frames(np.stack(scene(seed, 4, size)), fps)


def test_qwen_reads_them_as_videos_exactly_as_plain_generate_does(tmp_path):
    folder = tiny_models.qwen_vl(tmp_path)
    first, second = frames(0), frames(1, (336, 336))
    engine = Engine(require_weights(str(folder)), "cpu", None)
    prompt = engine.prompt(None, [first, "That was one.", second], ["Alike?"])
    [ours] = engine.generate([prompt], [Request((), max_tokens=8)])

    processor = transformers.AutoProcessor.from_pretrained(folder)
    content = [{"type": "video"}, {"type": "text", "text": "That was one."}, {"type": "video"}]
    turn = {"role": "user", "content": [*content, {"type": "text", "text": "Alike?"}]}
    inputs = processor(
        text=[processor.apply_chat_template([turn], add_generation_prompt=True)],
        videos=[first.pixels, second.pixels],
        video_metadata=[{"total_num_frames": 4, "fps": 2.0}] * 2,
        return_tensors="pt",
    )
    model = transformers.AutoModelForImageTextToText.from_pretrained(folder)
    theirs = model.generate(**inputs, max_new_tokens=8, do_sample=False)[0, prompt.lengths[0] :]

    assert inputs["video_grid_thw"].tolist() == [[2, 14, 40], [2, 24, 24]]
    assert prompt.lengths == [inputs["input_ids"].shape[1]]
    assert ours.text == processor.decode(theirs, skip_special_tokens=True).strip()


def test_a_local_reply_that_is_cut_short_counts_if_the_caller_accepts_it(tmp_path):
    chat = Chat(ModelSettings(name=f"local/{tiny_models.qwen_vl(tmp_path)}"), Cache())
    assert chat.ask(Request((frames(), "Well?"), max_tokens=3, accepts=bool)).output_tokens == 3
    with pytest.raises(RequestFailed, match="truncated"):
        chat.ask(Request((frames(), "Well?"), max_tokens=4, accepts=lambda _: False))


def test_a_hosted_model_gets_each_frame_at_its_own_size(server, connect):
    with connect(video="frames") as chat:
        chat.ask(Request((frames(), "Well?")))
    [asked] = server.asked
    assert [Image.open(io.BytesIO(jpeg)).size for jpeg in asked.images] == [(560, 196)] * 4
    assert asked.texts == ["Well?"]


def test_or_one_file_at_their_rate(server, connect):
    with connect(video="file") as chat:
        chat.ask(Request((frames(), "Well?")))
    [video] = server.asked[0].videos
    with av.open(io.BytesIO(video)) as container:
        assert [frame.time for frame in container.decode(video=0)] == pytest.approx([0, 0.5, 1, 1.5])


def test_replies_are_remembered_by_pixels_and_rate(server, connect):
    with connect() as chat:
        for video in (frames(), frames(), frames(1), frames(fps=4.0)):
            chat.ask(Request((video, "Well?")))
    assert len(server.asked) == 3
