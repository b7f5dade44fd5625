import numpy as np
import pytest
from ivekit import api
from ivekit.core.records import Instruction
from ivekit.evaluation.editing.pixel_edits import PIXEL_EDITS, pixel_edit_for
from support.datasets import checklist_case, clip, coinve_dataset, ivebench_dataset, prompt
from support.videos import decode, difference, scene


@pytest.fixture
def dataset(tmp_path):
    prompts = [prompt(1), prompt(2, subcategory="zoom in"), prompt(3, subcategory="add new subject")]
    return ivebench_dataset(tmp_path / "data", [*prompts, prompt(1, "long")])


def source(dataset, number):
    return dataset / "ivebenchdb_mp4_short" / f"short_000{number}.mp4"


def test_copy_hands_in_the_sources_themselves(dataset, tmp_path):
    result = api.edit(str(dataset), str(tmp_path / "out"), baseline="copy", split="short")
    assert result.unchanged == list(result.videos) == ["short_0001", "short_0002", "short_0003"]
    assert result.videos["short_0002"].read_bytes() == source(dataset, 2).read_bytes()


def test_filter_does_what_it_can_and_copies_the_rest(dataset, tmp_path):
    result = api.edit(dataset, tmp_path / "out", baseline="filter")
    gray, zoomed = (decode(result.videos[name]) for name in ("short_0001", "short_0002"))
    original = decode(source(dataset, 2))
    assert result.unchanged == ["short_0003"]
    assert len(gray) == 12 and np.ptp(gray, axis=3).max() <= 2
    assert difference(zoomed[0], original[0]) < 4
    assert difference(zoomed[-1][::2, ::2], original[-1][16:48, 24:72]) < 6


def test_a_compositional_case_gets_each_filter_that_its_words_ask_for(tmp_path):
    case = checklist_case(0, instruction=["Make it grayscale.", "Add a cat.", "Slowly zoom out."])
    result = api.edit(coinve_dataset(tmp_path / "data", [case]), tmp_path / "out", baseline="filter")
    edited, gray = (
        decode(tmp_path / "out" / "0.mp4"),
        [PIXEL_EDITS["black_and_white"].apply(frame, 0) for frame in clip()],
    )
    assert result.unchanged == []
    assert difference(edited[-1], gray[-1]) < 4 < difference(edited[0], gray[0])


@pytest.mark.parametrize(
    ("text", "subcategory", "expected"),
    [
        ("Convert it to black-and-white", None, "black_and_white"),
        ("Turn the scene into pixel art", None, "pixel_art"),
        ("Replace the black and white cat with a dog", None, None),
        ("Make the cartoon rabbit jump", "single subject motion", None),
        ("Move closer", "dolly in", "zoom_in"),
    ],
)
def test_filters_are_chosen_by_subcategory_and_then_by_words(text, subcategory, expected):
    assert pixel_edit_for(Instruction(text=text, subcategory=subcategory)) == expected


@pytest.mark.parametrize("name", PIXEL_EDITS)
def test_every_filter_changes_the_picture_and_keeps_its_shape(name):
    [image] = scene(frames=1, size=(321, 241))
    edited = PIXEL_EDITS[name].apply(image, 0.5)
    assert (edited.shape, edited.dtype) == (image.shape, image.dtype)
    assert difference(edited, image) > 0.3


def test_a_rerun_redoes_only_what_failed_or_was_damaged(dataset, tmp_path):
    good = source(dataset, 1).read_bytes()
    source(dataset, 1).write_bytes(b"")
    first = api.edit(dataset, tmp_path / "out", baseline="filter")
    assert first.failures == ["short_0001: short_0001.mp4: the file is empty"]
    source(dataset, 1).write_bytes(good)
    first.videos["short_0003"].write_bytes(b"damaged")
    untouched = first.videos["short_0002"].stat().st_ino
    second = api.edit(dataset, tmp_path / "out", baseline="filter")
    assert (second.failures, second.videos["short_0002"].stat().st_ino) == ([], untouched)
    assert second.videos["short_0003"].read_bytes() == source(dataset, 3).read_bytes()


def test_nobodys_videos_are_overwritten(dataset, tmp_path):
    with pytest.raises(api.InputError, match="is not empty"):
        api.edit(dataset, source(dataset, 1).parent, baseline="filter")
    api.edit(dataset, tmp_path / "out", baseline="copy", split="long")
    with pytest.raises(api.InputError, match="holds the edits of 'copy'"):
        api.edit(dataset, tmp_path / "out", baseline="filter")
