"""A study shows each edit beside the part of the source that it was scored against, and loses no answer."""

import shutil

import numpy as np
import pytest
from ivekit import api
from ivekit.review.serving import running
from ivekit.review.study import preparation
from ivekit.review.study.folder import StudyFolder
from ivekit.review.study.server import study_app
from support.command import ivekit
from support.execution.inline import InlineExecutor
from support.partial_edits import PARTS, SOURCE, partial_runs, source_frame
from support.videos import decode, difference, encode


@pytest.fixture
def runs(tmp_path, monkeypatch):
    monkeypatch.setattr(preparation, "open_executor", lambda *_: InlineExecutor())
    return list(partial_runs(tmp_path).values())


def sources_shown(study):
    folder = StudyFolder(study)
    case = folder.plan().cases[0]
    return {
        name: np.array(decode(folder.media / (edit.source or case.source)))
        for name, edit in case.edits.items()
    }


@pytest.fixture
def study(page, runs, tmp_path):
    """Ana has begun, and is on the first of six pairs."""
    folder = StudyFolder(
        api.study(runs, tmp_path / "study", dimensions="quality,fidelity", serve=False).output
    )
    with running(study_app(folder, folder.plan())) as url:
        page.goto(url)
        page.get_by_label("Your name").fill("Ana")
        page.keyboard.press("Enter")
        yield folder


def test_each_edit_gets_the_frames_and_the_crop_that_it_shows(runs, tmp_path):
    result = api.study(runs, tmp_path / "study", serve=False)
    for name, source in sources_shown(result.output).items():
        assert source.shape == PARTS[name].shape and difference(source, PARTS[name]) < 4
    assert not any("moved" in note for note in result.notes)


@pytest.mark.parametrize("change", ["moved", "replaced"])
def test_without_the_true_source_each_edit_gets_its_own_runs_copy_and_a_warning(runs, tmp_path, change):
    for video in (tmp_path / "data").rglob("*.mp4"):
        encode(video, list(SOURCE[::-1]))
    if change == "moved":
        shutil.rmtree(tmp_path / "data")
    code, _, error = ivekit("study", *runs[::-1], "-o", tmp_path / "study", "--results")
    assert code == 0 and "The dataset has moved or changed, so 2 cases" in error
    for name, source in sources_shown(tmp_path / "study").items():
        assert source.shape == PARTS[name].shape and source_frame(source[20], PARTS[name]) == 20


def answer(page, expect, place, keys):
    expect(page.locator("#place")).to_have_text(f"Pair {place} of 6")
    page.keyboard.type(keys)
    expect(page.locator("#next")).to_be_enabled()


@pytest.mark.slow
def test_a_short_edit_plays_at_its_own_speed_beside_the_same_frames(page, expect, study):
    trials = study.plan().trials("Ana")
    place = next(number for number, trial in enumerate(trials, 1) if "quarter" in (trial.left, trial.right))
    for earlier in range(1, place):
        answer(page, expect, earlier, "11")
        page.keyboard.press("Enter")
    answer(page, expect, place, "11")
    page.get_by_label("Position").fill("0.2")
    times = page.locator("video").evaluate_all("videos => videos.map((video) => video.currentTime)")
    assert times == pytest.approx([0.8] * 4, abs=0.01)
    edit = page.locator("#left" if trials[place - 1].left == "quarter" else "#right")
    assert edit.bounding_box()["x"] == page.locator("#second-source").bounding_box()["x"]


@pytest.mark.slow
def test_going_back_keeps_changed_answers_and_next_skips_nothing(page, expect, study):
    for place in (1, 2, 3):
        answer(page, expect, place, "11")
        page.keyboard.press("Enter")
    expect(page.locator("#place")).to_have_text("Pair 4 of 6")
    page.keyboard.type("2")
    page.go_back()
    answer(page, expect, 3, "33")
    page.get_by_role("button", name="Back", exact=True).click()
    answer(page, expect, 2, "")
    page.reload()
    for place in (2, 3):
        answer(page, expect, place, "")
        expect(page.get_by_label("AB"[place - 2], exact=True).first).to_be_checked()
        page.keyboard.press("Enter")
    expect(page.locator("#place")).to_have_text("Pair 4 of 6")
    page.keyboard.type("2")
    page.go_back()
    expect(page.locator("#place")).to_have_text("Pair 3 of 6")
    page.go_forward()
    expect(page.locator("#place")).to_have_text("Pair 4 of 6")
    expect(page.get_by_label("Hard to tell").first).to_be_checked()
    assert sorted(vote.choice for vote in study.votes(study.plan())) == ["left"] * 4 + ["right"] * 2
