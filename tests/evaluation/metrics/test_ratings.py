"""The two ratings as they are measured where no capable judge is named."""

import cv2
import numpy as np
import pytest
from ivekit import api
from ivekit.core.records import Case, Instruction
from ivekit.core.vocabulary.instructions.intents import intents_of
from ivekit.evaluation.frames.decode import read_video
from ivekit.evaluation.metrics.portable import moves
from support.videos import decode, encode, scene, shipped

RATINGS = ["instruction_satisfaction", "content_fidelity"]


def intents(text):
    return intents_of(Case(id="a", clip_id="a", split="all", instructions=[Instruction(text=text)]))


@pytest.mark.parametrize(
    ("text", "scope", "before", "after"),
    [
        ("Replace the dog with a red fox.", "local", "the dog", "a red fox"),
        ("Remove the lamp.", "removal", "the lamp", None),
        ("Zoom in on the man.", "camera", None, None),
    ],
)
def test_what_an_instruction_asks_for_is_read_from_its_words(text, scope, before, after):
    [intent] = intents(text)
    assert (intent.scope, intent.after) == (scope, after)
    assert before in (None, intent.before)


def zoomed(frames, rate):
    height, width = frames[0].shape[:2]
    turns = (
        cv2.getRotationMatrix2D((width / 2, height / 2), 0, 1.3 * rate**step) for step in range(len(frames))
    )
    return [cv2.warpAffine(frame, turn, (width, height)) for frame, turn in zip(frames, turns, strict=True)]


@pytest.fixture
def motion(tmp_path):
    probe = moves.MeasuredMotion()
    return lambda frames: read_video(encode(tmp_path / "video.mp4", frames), [probe])[probe]


def test_a_camera_edit_earns_only_for_moving_the_asked_way(motion):
    still, pan = scene(0, 1) * 16, scene(0, 16, speed=4)
    videos = {"Zoom in": zoomed(still, 1.015), "Zoom out": zoomed(still, 0.985), "Pan right": pan}
    videos |= {"Pan left": pan[::-1], "nothing": still}
    motions = {name: motion(frames) for name, frames in videos.items()}
    for text in list(videos)[:-1]:
        [intent] = intents(f"{text} slowly.")
        merits = {name: moves.camera_merit(intent, motions["nothing"], it)[0] for name, it in motions.items()}
        assert merits.pop(text) > 0.9 and max(merits.values()) < 0.1


def test_a_new_action_counts_and_a_new_colour_does_not(motion):
    def ball(right, down):
        ground, texture = scene(0, 1)[0], scene(5, 1, (60, 60))[0]
        frames = [ground.copy() for _ in range(16)]
        for step, frame in enumerate(frames):
            frame[60 + down * step :, 60 + right * step :][:60, :60] = texture
        return frames

    rolling = motion(ball(4, 0))
    assert moves.action_change(rolling, motion(ball(0, 4))) > 0.7
    assert moves.action_change(rolling, motion([frame[..., ::-1] for frame in ball(4, 0)])) < 0.3


@pytest.fixture(scope="module")
def footage():
    return decode(shipped("carphone_pristine.mp4"), (352, 288))[:48:4]


@pytest.mark.slow
class TestWithTheNetworks:
    @pytest.fixture
    def rate(self, footage):
        with api.Evaluator(metrics=RATINGS) as evaluator:
            yield lambda edit, text, **fields: [
                *map(evaluator.score(footage, edit, text, **fields).get, RATINGS)
            ]
            assert evaluator.usage == []

    def test_the_asked_change_earns_and_another_does_not(self, footage, rate):
        text = "Make the video black and white."
        grey = [np.repeat(cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)[..., None], 3, 2) for frame in footage]
        followed, kept = rate(grey, text)
        assert followed > 3 and kept > 4
        assert rate(footage, text) == pytest.approx([1, 5], abs=0.01)
        assert rate([frame[..., ::-1] for frame in footage], text)[0] < followed - 1
        tiny = [cv2.resize(frame, (88, 72), interpolation=cv2.INTER_AREA) for frame in grey]
        assert rate(tiny, text)[0] <= 2
        unrelated = [
            frame.mean(axis=2, keepdims=True).repeat(3, 2).astype(np.uint8) for frame in scene(0, 12)
        ]
        assert max(rate(unrelated, text)) < 3

    def test_blur_does_not_pass_for_a_removal(self, footage, rate):
        blurred = [cv2.GaussianBlur(frame, (0, 0), 4) for frame in footage]
        assert rate(blurred, "Remove the red bow tie.")[0] < 1.5

    def test_only_what_lies_outside_the_mask_must_be_kept(self, tmp_path, footage, rate):
        left = np.zeros_like(footage[0])
        left[:, :140] = 255
        other = scene(0, 1, (352, 288))[0]
        edit = [np.where(left, other, frame) for frame in footage]
        inside, outside = (
            rate(
                edit,
                "Replace the seat with discs.",
                region=str(encode(tmp_path / f"{number}.mp4", [mask] * 12)),
            )[1]
            for number, mask in enumerate((left, left[:, ::-1]))
        )
        assert inside > 3.5 and outside < inside - 1
