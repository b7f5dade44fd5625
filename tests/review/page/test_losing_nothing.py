"""Keys during slow work, and text that was typed and not saved, in real Chromium."""

from threading import Event

import pytest
from ivekit import api
from ivekit.review.deciding import clip_videos
from ivekit.review.serving import running
from support.clips import TEMPLATES_ONLY, clip, work_with
from support.fixing import curated
from support.reviewing import app_for, open_page, press, prompted_work, retype, verdicts
from support.standins.chat_servers import OpenAIServer
from support.videos import encode, scene

pytestmark = pytest.mark.slow


class Gate:
    """Holds slow work until the test opens it."""

    def __init__(self):
        self.reached, self.opened = Event(), Event()

    def hold(self, result):
        self.reached.set()
        assert self.opened.wait(60)
        return result


@pytest.fixture
def gate():
    yield (gate := Gate())
    gate.opened.set()


@pytest.fixture
def restorable(page, gate, tmp_path, monkeypatch):
    """A kept clip, and one that was left out and is slow to restore."""
    encode(tmp_path / "videos/a.mp4", scene(1))
    encode(tmp_path / "videos/b.mp4", scene(2, size=(160, 120)))
    work, write = curated(tmp_path, encoded=True), clip_videos.write_clips
    monkeypatch.setattr(clip_videos, "write_clips", lambda *arguments: gate.hold(write(*arguments)))
    with running(app_for(work)) as url:
        open_page(page, url)
        yield work


@pytest.fixture
def rewritable(page, gate, tmp_path):
    """Two cases whose hosted writer answers late."""
    work = work_with(tmp_path / "work", [clip(0), clip(1)], TEMPLATES_ONLY)
    api.prompt(work.root, overrides={"prompts.cases_per_clip": 1, "prompts.mix": {"add new subject": 1}})
    with OpenAIServer(lambda asked: gate.hold("No")) as server, running(app_for(work)) as url:
        work.remember(
            work.recipe(overrides={"models.writer.base_url": server.url, "models.writer.vision": True})
        )
        open_page(page, f"{url}#tab=case")
        yield work


@pytest.fixture
def work(page, tmp_path):
    work = prompted_work(tmp_path / "work")
    with running(app_for(work)) as url:
        open_page(page, url)
        yield work


def test_rejecting_a_card_that_is_being_restored_stands(page, expect, restorable, gate):
    press(page, "End", "r", "x")
    expect(page.locator("#toast")).to_have_text("Rejected b.mp4")
    gate.opened.set()
    expect(page.get_by_role("alert")).to_contain_text("decided in the meantime")
    assert verdicts(restorable, "clips") == [None, "reject"]


def test_rejecting_a_case_that_is_being_regenerated_stands(page, expect, rewritable, gate):
    press(page, "g", "k")
    expect(page.get_by_role("alert")).to_contain_text("still being written")
    press(page, "x")
    expect(page.locator("#meter")).to_have_text("1 of 2 reviewed")
    assert gate.reached.wait(60)
    gate.opened.set()
    expect(page.get_by_role("alert")).to_contain_text("decided in the meantime")
    assert [case.id for case in rewritable.reviewed().live_cases()] == ["short_0002"]


def test_undo_takes_back_a_restore_that_is_under_way(page, expect, restorable, gate):
    press(page, "x", "r", "u")
    expect(page.locator("#head")).to_contain_text("Restoring")
    gate.opened.set()
    expect(page.locator("#toast")).to_have_text("Undid restoring b.mp4")
    assert verdicts(restorable, "clips") == ["reject", None]


def test_undo_follows_the_keys_and_not_the_order_in_which_work_ended(page, expect, rewritable, gate):
    press(page, "g", "ArrowRight", "x")
    expect(page.locator("#meter")).to_have_text("1 of 2 reviewed")
    assert gate.reached.wait(60)
    gate.opened.set()
    expect(page.locator("#toast")).to_have_text("Regenerated short_0001")
    for undone in ("rejecting short_0002", "regenerating short_0001"):
        press(page, "u")
        expect(page.locator("#toast")).to_have_text(f"Undid {undone}")


def test_a_refused_value_stays_unsaved_until_it_is_saved_or_dropped(page, expect, work):
    count = page.get_by_label("Count of subject 1")
    count.fill("two")
    press(page, "Enter", "k")
    expect(page.locator("#meter")).to_have_text("1 of 4 reviewed")
    page.reload()
    expect(page.locator("#unsaved")).to_contain_text("“two” A count is a whole number")
    expect(page.locator("#saving")).to_have_text("Not saved")
    page.locator("#unsaved").get_by_role("button", name="Open").click()
    expect(count).to_have_value("two")
    page.locator("#unsaved").get_by_role("button", name="Drop").click()
    expect(count).to_have_value("1")
    expect(page.locator("#saving")).to_have_text("All saved")


def test_text_outlasts_a_server_that_is_down(page, expect, work):
    page.context.set_offline(True)
    retype(page, "e", "Typed in the dark.")
    press(page, "Enter")
    expect(page.locator("#unsaved")).to_contain_text("Typed in the dark.")
    page.context.set_offline(False)
    press(page, "k")
    expect(page.locator("#meter")).to_have_text("1 of 4 reviewed")
    expect(page.locator("#saving")).to_have_text("Not saved")
    page.locator("#unsaved").get_by_role("button", name="Open").click()
    page.wait_for_selector("textarea:focus")
    press(page, "Enter")
    expect(page.locator("#saving")).to_have_text("All saved")
    assert work.reviewed().kept_clips()[0].caption.summary == "Typed in the dark."


def test_new_subjects_questions_cases_and_reasons_are_saved_or_listed(page, expect, work):
    page.get_by_label("Add a subject").fill("Kite")
    page.get_by_label("Add a case").fill("Make it snow")
    expect(page.get_by_label("Name of subject 6")).to_have_value("kite")
    page.get_by_label("Reject with a reason").fill("Shaky")
    page.locator("#actions").get_by_role("button", name="Reject").click()
    expect(page.locator(".card.bad")).to_have_count(1)
    assert work.reviewed().clips["clip00000"].note == "Shaky"

    press(page, "2", "End")
    adder = page.get_by_label("Add a question to group 1")
    expect(page.locator("[data-owner*=short_0012]")).to_have_count(2)
    adder.fill("Is it dark in Video B?")
    page.reload()
    expect(adder).to_have_value("Is it dark in Video B?")
    expect(page.locator("#unsaved p")).to_have_count(2)
    expect(page.locator("#unsaved")).to_contain_text("Make it snow")


def test_stale_texts_are_shown_and_one_key_writes_them(page, expect, work):
    retype(page, "e", "A brown dog naps beside three people.")
    press(page, "Enter", "2")
    expect(page.locator(".stale")).to_contain_text("The target prompt was written before the source prompt")
    press(page, "Shift+G")
    expect(page.locator("#toast")).to_have_text("Wrote the stale texts of short_0001")
    assert "naps" in work.reviewed().live_cases()[0].target_prompt
    press(page, "ArrowRight")
    expect(page.locator("[data-owner*=short_0002] .stale")).to_be_visible()
    page.get_by_role("button", name="Still fits").first.click()
    expect(page.get_by_role("button", name="Stale")).to_contain_text("1")


def test_progress_shows_long_names_whole(page, expect, work):
    cases = work.cases()
    cases[0].instructions[0].subcategory = "a subcategory of one's own with a very long name indeed"
    cases[0].instructions[0].operation = None
    work.save_cases(cases)
    press(page, "3")
    label = page.locator(".bar .label", has_text="very long name")
    expect(label).to_be_visible()
    assert label.evaluate("label => label.scrollWidth <= label.clientWidth")
