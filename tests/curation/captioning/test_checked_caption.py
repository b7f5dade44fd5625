import re
from pathlib import Path

import numpy as np
import pytest
from ivekit.core.models.chat.requests import Reply
from ivekit.core.models.chat.templates import PromptTemplates
from ivekit.core.models.vision.detector import Detection
from ivekit.core.models.vision.siglip import LOGIT_SCALE
from ivekit.curation import captioning
from ivekit.curation.captioning.checked.captioner import CheckedCaptioner
from ivekit.curation.captioning.tags import Tagger
from support.clips import clip

LEFT, RIGHT = (0.0, 0.2, 0.3, 0.8), (0.7, 0.2, 1.0, 0.8)
SMALL = (0.8, 0.2, 0.9, 0.4)
STILL_DOG = [[("dog", LEFT)]] * 3
RUNNING_DOG = [[("dog", LEFT)], [("dog", (0.3, 0.2, 0.6, 0.8))], [("dog", RIGHT)]]


class SmallModel:
    """Says one sentence of the first frame and another of the last."""

    class settings:
        public_name = "small"

    def __init__(self, sentences, answers):
        self.sentences, self.answers = sentences, answers

    def try_all(self, requests):
        images = dict.fromkeys(request.parts[0] for request in requests)
        sentence_of = dict(zip(images, self.sentences, strict=True))
        parts = (request.parts for request in requests)
        return [Reply(text=self.answer(question, sentence_of[image])) for image, question in parts]

    def answer(self, question, sentence):
        if "sentence" in question:
            return sentence
        return next((answer for word, answer in self.answers.items() if word in question), "None.")


class Seeing:
    """A SigLIP to which a text fits by 8 logits for each of some words that it holds."""

    def __init__(self, words):
        self.words = words.split()

    def embed_texts(self, texts):
        fits = [sum(bool(re.search(rf"\b{word}s?\b", text)) for word in self.words) for text in texts]
        return np.array(fits)[:, None] * np.array([[8, 8]]) / LOGIT_SCALE

    def embed_images(self, images):
        return np.tile([1.0, 0.0], (len(images), 1))


class FixedDetector:
    labels = ("person", "dog", "cup", "couch")

    def __init__(self, frames):
        self.frames = iter(frames)

    def detect(self, image, min_score):
        return [Detection(label, 0.99, box) for label, box in next(self.frames)]


def caption(sentences, boxes, sees, camera="static", looks=None, **answers):
    sentences = [sentences] * 2 if isinstance(sentences, str) else sentences
    templates = PromptTemplates(Path(captioning.__file__).with_name("templates"))
    captioner = CheckedCaptioner(
        SmallModel(sentences, answers), FixedDetector(boxes), Tagger(Seeing(sees)), templates
    )
    return captioner.caption(clip(camera=camera), [np.zeros((20, 20, 3), np.uint8)] * 3, looks)


def labels(written):
    return [subject.label for subject in written.subjects]


def test_what_is_confirmed_makes_the_sentence_and_the_subjects():
    written = caption(
        "The image shows a brown dog sitting on a wooden porch, possibly waiting. It is nice",
        STILL_DOG,
        "dog brown sitting porch fence",
        background="a fence.",
    )
    assert written.summary == "A brown dog is sitting on a wooden porch, with a fence in the background."
    dog, fence = written.subjects
    assert (dog.count, dog.color, dog.action, dog.position, dog.box) == (1, "brown", "sitting", "left", LEFT)
    assert (fence.name, fence.role, written.background) == ("fence", "scenery", "a wooden porch")
    assert 0.7 < written.confidence < dog.confidence < 1


@pytest.mark.parametrize(
    ("sentences", "boxes", "sees", "summary"),
    [
        ("A white dog is on a porch.", STILL_DOG, "dog porch brown", "A dog is on a porch."),
        (
            ["A white dog on a porch.", "A gray dog on a porch."],
            STILL_DOG,
            "dog porch",
            "A dog is on a porch.",
        ),
        (
            "A dog is on a porch, with a tower in the background.",
            STILL_DOG,
            "dog porch",
            "A dog is on a porch.",
        ),
        (
            ["A dog is barking on a porch.", "A dog is eating on a porch."],
            STILL_DOG,
            "dog porch",
            "A dog is on a porch.",
        ),
        ("A dog is sitting on a porch.", STILL_DOG, "dog porch standing", "A dog is on a porch."),
        ("A dog is walking down a road.", STILL_DOG, "dog road walking", "A dog is on a road."),
        ("A dog is standing on a road.", RUNNING_DOG, "dog road standing", "A dog is on a road."),
        ("A dog is walking down a road.", RUNNING_DOG, "dog road walking", "A dog is walking down a road."),
        ("A dog is chasing a ball on a beach.", RUNNING_DOG, "dog beach", "A dog is on a beach."),
        (
            "A dog is on a porch, with a tall wooden garden",
            STILL_DOG,
            "dog porch garden",
            "A dog is on a porch.",
        ),
    ],
)
def test_a_claim_that_a_second_source_denies_is_left_out(sentences, boxes, sees, summary):
    assert caption(sentences, boxes, sees).summary == summary


def test_a_subject_need_not_be_in_any_list_and_takes_the_box_of_its_misnamed_self():
    written = caption("An alpaca is in a paddock.", [[("sheep", LEFT)]] * 3, "alpaca paddock animal")
    assert [(subject.name, subject.kind, subject.box) for subject in written.subjects] == [
        ("alpaca", "animal", LEFT)
    ]


def test_clothes_belong_to_their_wearer():
    written = caption(
        "A person is in a hall.", [[("person", LEFT)]] * 3, "woman hall red", wearing="Red coat."
    )
    assert written.summary == "A woman in a red coat is in a hall."
    assert (written.subjects[1].role, written.subjects[1].owner) == ("clothing", "woman")


def test_one_who_stands_out_among_others_is_told_apart():
    boxes = [[("person", LEFT), ("person", SMALL)]] * 3
    assert labels(caption("A man in a red coat.", boxes, "man red")) == ["man in the red coat"]
    assert labels(caption("A man smiles.", boxes, "man")) == ["man in the foreground"]


def test_equals_are_a_group_whose_members_go_by_their_sides():
    written = caption("A man is in a hall.", [[("person", LEFT), ("person", RIGHT)]] * 3, "man hall")
    assert written.summary == "Two people are in a hall."
    assert labels(written) == ["person", "person on the left", "person on the right"]


def test_a_number_that_changes_is_not_stated():
    boxes = [[("car", LEFT)], [("car", LEFT), ("car", RIGHT)], [("car", LEFT), ("car", RIGHT)]]
    written = caption("Cars are on a road.", boxes, "car road")
    assert (written.summary, written.subjects[0].count) == ("Some cars are on a road.", None)


def test_what_is_held_is_on_the_table_and_its_holder_is_not():
    boxes = [[("person", LEFT), ("cup", SMALL)]] * 3
    written = caption("A man is holding a cup on a table.", boxes, "man cup table")
    assert written.summary == "A man is holding a cup by a table."
    assert written.subjects[1].owner == "man"


def test_when_the_view_changes_only_what_stays_in_it_is_named():
    sentences = ["A man is on a cliff, with a tower in the background.", "A view of a cliff."]
    boxes = [[("person", LEFT)]] * 2 + [[]]
    written = caption(sentences, boxes, "man cliff tower", looks=np.array([[1.0, 0], [1, 0], [0, 1]]))
    assert (written.summary, written.subjects) == ("A view of a cliff.", [])
    assert written.confidence < 0.6


def test_animation_is_called_so():
    written = caption("A cartoon rabbit is on a hill.", [[]] * 3, "rabbit hill cartoon")
    assert (written.summary, written.style) == (
        "A rabbit is on a hill. The video is an animation.",
        "2D animation",
    )


def test_a_one_word_answer_gets_an_article_and_a_compound_stays_whole():
    written = caption("A roller coaster ride.", [[]] * 3, "ride wall", background="Wall.")
    assert written.summary == "A view of a roller coaster ride, with the wall in the background."


def test_a_place_that_is_only_the_least_bad_guess_is_left_out():
    guessed = caption("A dog.", STILL_DOG, "dog forest")
    assert guessed.summary == "A dog is in a forest."
    unlike = caption("A dog.", STILL_DOG, "dog winter")  # It is one of the words for a mountain landscape.
    assert unlike.summary == "A view of a dog."


def test_what_a_place_has_is_named_with_it():
    said = "A dog is in a kitchen with a couch and a rug and a balloon."  # The detector would see a couch.
    written = caption(said, STILL_DOG, "dog kitchen couch balloon")
    assert written.summary == "A dog is in a kitchen with a balloon."
    assert labels(written) == ["dog", "balloon"]


def test_clothes_of_two_people_single_out_neither():
    boxes = [[("person", LEFT), ("person", SMALL)]] * 3
    written = caption("A man in a gray shirt is in a gym.", boxes, "man gray gym", wearing="White shirt.")
    assert written.summary == "Two people are in a gym."


def test_the_clothes_of_a_tiny_figure_are_not_believed():
    boxes = [[("person", (0.5, 0.5, 0.6, 0.6))]] * 3
    written = caption("A man is in a gym.", boxes, "man blue gym", wearing="Blue shirt.")
    assert written.summary == "A man is in a gym."


@pytest.mark.parametrize("answer", ["A light.", "Pink and blue."])
def test_an_answer_about_the_background_must_be_scenery_or_in_a_sentence(answer):
    assert caption("A dog.", STILL_DOG, "dog light blue", background=answer).summary == "A view of a dog."


@pytest.mark.parametrize(
    ("said", "label", "answer", "summary"),
    [
        ("A man.", "person", "Shirt.", "A view of a man."),
        ("A man.", "person", "Black jeans.", "A view of a man."),
        ("A man.", "person", "Black shirt.", "A view of a man in a black shirt."),
        ("A dog with a black coat.", "dog", "", "A view of a dog."),
    ],
)
def test_clothes_that_are_a_guess_are_left_out(said, label, answer, summary):
    waist_up = [[(label, (0.3, 0.2, 0.6, 1.0))]] * 3
    assert caption(said, waist_up, "man dog black", wearing=answer).summary == summary


def test_the_detectors_name_wins_where_siglip_prefers_it():
    assert caption("A dog.", [[("cat", LEFT)]] * 3, "cat dog dog").summary == "A view of a dog."
    assert caption("A dog.", [[("cat", LEFT)]] * 3, "cat cat dog").summary == "A view of a cat."


def test_a_place_is_not_put_into_a_place():
    assert caption("A city.", [[]] * 3, "city street").summary == "A view of a city."


@pytest.mark.parametrize(
    ("said", "boxes", "summary"),
    [
        (
            "A man is holding a cup in a gym.",
            [[("person", LEFT), ("person", RIGHT)]] * 3,
            "Two people are in a gym.",
        ),
        (
            "Men are talking to a man in a gym.",
            [[("person", LEFT), ("person", RIGHT)]] * 3,
            "Two people are talking in a gym.",
        ),
        (
            "Men including a clown in a gym.",
            [[("person", LEFT), ("person", RIGHT)]] * 3,
            "Two people are in a gym.",
        ),
        (
            "A man in a gym.",
            [[("person", LEFT)], [("person", LEFT), ("person", RIGHT)], [("person", LEFT)]],
            "A man is in a gym.",
        ),
        ("A movie.", [[("person", LEFT)]] * 3, "A view of a man."),
    ],
)
def test_the_sentence_agrees_with_who_is_there(said, boxes, summary):
    sees = "person man cup clown holding talking including" + (" gym" if "gym" in said else "")
    assert caption(said, boxes, sees).summary == summary


def test_an_animal_that_is_held_up_to_the_camera_is_the_main_figure():
    boxes = [[("person", (0.0, 0.0, 1.0, 0.9)), ("dog", (0.3, 0.3, 0.6, 0.7))]] * 3
    assert labels(caption("A person is holding a dog.", boxes, "dog"))[0] == "dog"


def test_accounts_that_differ_on_the_species_still_give_an_animal():
    written = caption(["A snake is on a branch.", "A lizard is on a branch."], [[]] * 3, "animal branch")
    assert written.summary == "An animal is on a branch."


def test_a_large_vehicle_that_the_detector_follows_needs_only_one_account():
    written = caption(["A car is on a road.", "A Ferrari is on a road."], [[("car", LEFT)]] * 3, "car road")
    assert written.summary == "A car is on a road."


@pytest.mark.parametrize(
    ("said", "sees"),
    [("A hand is pointing at a car's radio.", "car"), ("A snowy landscape with a river.", "landscape river")],
)
def test_neither_the_whole_view_nor_what_a_hand_points_at_opens_the_sentence(said, sees):
    assert sees.split()[0] not in labels(caption(said, [[]] * 3, sees))


def test_no_one_in_a_crowd_is_told_apart_by_clothes():
    others = [("person", (0.4 + 0.12 * place, 0.2, 0.5 + 0.12 * place, 0.5)) for place in range(4)]
    written = caption("A person in a red shirt.", [[("person", LEFT), *others]] * 3, "person red shirt")
    assert "shirt" not in written.summary and "in the foreground" in written.summary


def test_a_figure_is_not_put_on_what_only_one_account_has_it_on():
    written = caption(["A dog is on a pipe.", "A dog with a pipe."], STILL_DOG, "dog pipe")
    assert written.summary == "A view of a dog, with a pipe nearby."
