import numpy as np
import pytest
from ivekit.core.models.vision.siglip import LOGIT_SCALE
from ivekit.curation.captioning.tags import Tagger, follow_caption
from ivekit.curation.pipeline import stages
from support.clips import DOG, clip
from support.footage import ONLY_MEASURES, curated
from support.videos import encode, scene


class Seeing:
    """A SigLIP to which one picture matches each of some descriptions by so many logits, and no other."""

    def __init__(self, logits):
        self.logits = {f"this is a photo of {text}.": logit for text, logit in logits.items()}

    def embed_texts(self, texts):
        return np.array([[self.logits.get(text, 0) / LOGIT_SCALE] for text in texts])


@pytest.mark.parametrize(
    ("logits", "camera", "tags"),
    [
        ({}, "static", {}),
        (
            {"a pet": 5, "a forest": 4},
            "static",
            {"subject": "animals", "scene": "natural", "motion": "animal actions"},
        ),
        (
            {"a pet": 5, "a car": 4.5, "a forest": 4},
            "pan left",
            {"scene": "natural", "perspective": "camera movements"},
        ),
        ({"a person crying": 6}, "static", {"emotion": "sadness"}),
        ({"a calm everyday scene": 9, "a person crying": 4}, "static", {}),
    ],
)
def test_only_what_the_picture_settles_is_tagged(logits, camera, tags):
    tagged = clip(camera=camera)
    Tagger(Seeing(logits)).tag(tagged, np.ones((3, 1)))
    assert tagged.tags == tags
    assert set(tagged.tag_confidence) == set(tags)
    assert all(0.5 < confidence <= 1 for confidence in tagged.tag_confidence.values())


def test_tags_follow_the_caption_but_a_datasets_own_stay():
    ours, theirs = clip(subjects=[DOG]), clip(subjects=[DOG])
    Tagger(Seeing({"a car": 5})).tag(ours, np.ones((3, 1)))
    theirs.tags = dict(ours.tags)
    ours.caption.style = "2D animation"
    follow_caption(ours)
    follow_caption(theirs)
    assert ours.tags == {"subject": "animals", "motion": "animal actions", "theme": "fictional genres"}
    assert theirs.tags == {"subject": "vehicles", "motion": "object dynamics"}


@pytest.mark.slow
def test_clips_are_judged_alike_in_this_process_and_in_workers(tmp_path, monkeypatch):
    video = encode(tmp_path / "two shots.mp4", scene(1) + scene(2))
    measures = []
    for most in (2, 1):
        monkeypatch.setattr(stages, "_MOST_EMBEDDED_HERE", most)
        monkeypatch.setenv("IVEKIT_CACHE", str(tmp_path / f"cache {most}"))
        clips = curated(video, tmp_path / f"work {most}", ONLY_MEASURES | {"quality.min_editability": 0})
        measures.append([row.measures["technical_quality"] for row in clips])
    assert len(set(measures[0])) == 2 and measures[0] == pytest.approx(measures[1], abs=2e-4)
