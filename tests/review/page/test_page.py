"""The review page in real Chromium."""

import json
import re

import pytest
from ivekit import api
from ivekit.core.layouts import open_dataset
from ivekit.core.records import Box, Overlay
from ivekit.core.workfolder import WorkFolder
from ivekit.review.serving import running
from support.reviewing import NO_MODELS, app_for, open_page, press, prompted_work, retype, verdicts
from support.standins.chat_servers import OpenAIServer
from support.videos import encode, scene

pytestmark = pytest.mark.slow

CAPTION = {
    "summary": "Three red balls drift past.",
    "subjects": [
        {"name": "ball", "kind": "object", "role": "figure", "count": 3, "color": "red"}
        | {"action": None, "position": None, "travels": True}
    ],
    "background": "a soft gradient",
    "actions": [],
    "atmosphere": "calm",
    "style": "2D animation",
    "camera": "pan right",
}
MARKUP = '<img src=x onerror="document.title=1"> =1+1 & "模糊"'


@pytest.fixture
def work(tmp_path):
    return prompted_work(tmp_path / "work")


@pytest.fixture
def url(work):
    with running(app_for(work)) as url:
        yield url


def test_a_rejection_and_a_correction_outlast_a_reload_and_a_rerun(page, expect, tmp_path):
    videos, root = encode(tmp_path / "videos/a.mp4", scene(1) + scene(2)).parent, tmp_path / "work"
    settings = NO_MODELS | {"captions.enabled": True, "prompts.regions": False, "prompts.writer": "templates"}
    with OpenAIServer(lambda asked: json.dumps(CAPTION) if "summary" in asked.text else "No") as model:
        options = {"overrides": settings, "model": "openai/stand-in", "base_url": model.url, "workers": 1}
        api.build(videos, root, **options)
        work = WorkFolder(root)
        (rejected, kept), last = work.clips(), work.cases()[-1]
        assert len(open_dataset(root / "dataset").entries) == 6

        with running(app_for(work)) as url:
            open_page(page, url)
            page.wait_for_function("() => document.querySelector('video').currentTime > 0")
            press(page, "x", "2", "End")
            retype(page, "e", "Paint every ball gold.")
            press(page, "Enter")
            expect(page.locator("#head")).to_contain_text("Corrected")

            page.reload()
            expect(page.get_by_role("textbox", name="Instruction")).to_have_value("Paint every ball gold.")
            press(page, "1")
            expect(page.locator(f".card[data-id='{rejected.id}']")).to_contain_text("Rejected")
        api.build(videos, root, **options)

    cases = {entry.case.id: entry.case for entry in open_dataset(root / "dataset").entries}
    assert len(cases) == 3 and {case.clip_id for case in cases.values()} == {kept.id}
    assert cases[last.id].edit_prompt == "Paint every ball gold."


def test_screening_needs_no_mouse(page, expect, work, url):
    open_page(page, url)
    press(page, "k", "x")
    retype(page, "n", "Shaky")
    press(page, "Enter")
    expect(page.locator("#meter")).to_have_text("3 of 4 reviewed")
    assert verdicts(work, "clips") == ["keep", "reject", "reject", None]
    assert work.reviewed().clips["clip00002"].row.detail == "Shaky"

    press(page, "u", "u")
    expect(page.locator("#meter")).to_have_text("1 of 4 reviewed")
    expect(page.locator(".current")).to_have_attribute("data-id", "clip00001")
    press(page, "Shift+ArrowRight", "Shift+ArrowRight", "x")
    expect(page.locator(".card.bad")).to_have_count(3)
    press(page, "r")
    expect(page.locator(".card.bad")).to_have_count(2)
    assert verdicts(work, "clips") == ["keep", "reject", "reject", "keep"]

    press(page, "c")
    expect(page.locator(".card.case")).to_have_count(3)
    retype(page, "/", "short_0011")
    expect(page.locator(".card.case")).to_have_count(1)
    press(page, "Enter", "g")
    expect(page.locator("#toast")).to_have_text("Regenerated short_0011")
    expect(page.locator(".card .prompt")).not_to_have_text(work.cases()[10].edit_prompt)


def test_captions_tags_and_questions_are_corrected_and_stay_text(page, expect, work, url):
    open_page(page, url)
    retype(page, "e", MARKUP)
    press(page, "Tab")
    page.keyboard.type(" kx")  # Saving the summary mustn't disturb the next field.
    page.get_by_label("Scene tag").select_option("indoor")
    page.get_by_label("Add a subject").fill("Kite")
    press(page, "Enter")
    expect(page.get_by_label("Name of subject 6")).to_have_value("kite")
    press(page, "Escape", "2")
    retype(page, "e", MARKUP)
    page.get_by_label("Add a question to group 1").fill("What flies in Video B? | A kite | A bird")
    press(page, "Enter")
    expect(page.get_by_label("Option A").last).to_have_value("A kite")
    page.get_by_label("Remove question Q1").first.click()
    expect(page.locator("#toast")).to_have_text("Removed")

    expect(page.locator(".current .prompt")).to_have_text(MARKUP)
    assert page.locator("img[src=x]").count() == 0
    clip, case = work.reviewed().kept_clips()[0], work.reviewed().live_cases()[0]
    assert clip.caption.summary == case.source_prompt == MARKUP
    assert "kx" in clip.caption.background and clip.tags == {"scene": "indoor"}
    assert [question.id for question in case.checklist[0].questions] == [
        f"Q{number}" for number in range(2, 9)
    ]
    assert case.checklist[0].questions[-1].options == {"A": "A kite", "B": "A bird"}


def test_typing_survives_other_tabs_commands_and_leaving(page, expect, work, url):
    other = page.context.new_page()
    for tab in (page, other):
        open_page(tab, f"{url}#tab=case")
    retype(page, "e", "Mine.")
    retype(other, "e", "Theirs.")
    press(other, "Enter")
    work.save_clips(work.clips())
    expect(page.locator(".current .prompt")).to_have_text("Theirs.")
    other.close()

    field = page.get_by_role("textbox", name="Instruction")
    expect(field).to_have_value("Mine.")
    field.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("It is now: Theirs.")
    expect(field).to_have_value("Mine.")
    field.press("Enter")
    expect(page.locator(".current .prompt")).to_have_text("Mine.")

    retype(page, "e", "Dropped.")
    press(page, "Escape")
    expect(field).to_have_value("Mine.")
    retype(page, "e", "Typed, and then reloaded.")
    page.reload()
    expect(field).to_have_value("Typed, and then reloaded.")


def test_a_decision_that_was_not_saved_says_so(page, expect, work):
    with running(app_for(work)) as url:
        open_page(page, url)
    press(page, "x")
    expect(page.get_by_role("alert")).to_contain_text("nothing can be saved")
    expect(page.locator(".current")).to_have_attribute("data-id", "clip00000")
    expect(page.locator("#saving")).to_have_text("Not connected")


def test_a_large_folder_fits_a_phone_and_draws_only_what_is_in_view(page, expect, work, url):
    first = work.cases()[0]
    work.save_cases([first.model_copy(update={"id": f"short_{number:04d}"}) for number in range(1, 501)])
    page.set_viewport_size({"width": 390, "height": 800})
    open_page(page, f"{url}#tab=case")
    press(page, "End")
    assert page.locator(".card").count() < 20
    page.locator(".card[data-id=short_0500]").click()
    for name in ("Keep", "Reject", "Regenerate"):
        expect(page.locator("#actions").get_by_role("button", name=name)).to_be_in_viewport(ratio=1)
    expect(page.locator("#stage video")).to_be_in_viewport()
    press(page, "3")
    expect(page.locator("#progress")).to_contain_text(re.compile(r"\d+ cases under quota"))
    assert page.evaluate("() => document.documentElement.scrollWidth") == 390


def test_doubtful_cases_come_first_until_they_are_settled(page, expect, work, url):
    cases = work.cases()
    for case in cases:
        case.confidence, case.doubts = 0.9, []
    cases[3].confidence = 0.4
    cases[7].confidence, cases[7].doubts = 0.6, [MARKUP]
    work.save_cases(cases)
    open_page(page, f"{url}#tab=case")
    page.get_by_label("Sort").select_option("Least sure first")
    expect(page.locator("#card-0")).to_have_attribute("data-id", cases[7].id)
    expect(page.locator("#card-1")).to_contain_text("confidence 0.40")
    expect(page.locator(".doubts")).to_contain_text(MARKUP)
    page.get_by_role("button", name="Doubtful").click()
    expect(page.locator(".card.case")).to_have_count(1)
    press(page, "k")
    expect(page.locator(".doubts")).to_contain_text("Doubts that you have settled")


def test_clips_that_may_show_an_overlay_are_doubtful_until_they_are_decided(page, expect, work, url):
    clips = work.clips()
    clips[1].crop = Box(x=0, y=0, width=300, height=200)
    clips[1].possible_overlays = [
        Overlay(kind="corner", band=Box.between(240, 5, 290, 20), start_frame=0, end_frame=9)
    ]
    work.save_clips(clips)
    open_page(page, url)
    page.get_by_role("button", name="Doubtful").click()
    expect(page.locator(".card.clip")).to_have_count(1)
    expect(page.locator(".doubts")).to_contain_text("at the top right")
    press(page, "k")
    expect(page.get_by_role("button", name="Doubtful")).to_contain_text("0")


def test_a_case_is_added_by_typing_its_instruction(page, expect, work, url):
    open_page(page, url)
    retype(page, "a", "Swap the dog for a goat")
    press(page, "Enter")
    expect(page.get_by_role("textbox", name="Target prompt")).to_have_value(
        "A goat sits beside three people."
    )
    assert (work.cases()[-1].clip_id, work.cases()[-1].edit_prompt) == (
        "clip00000",
        "Swap the dog for a goat",
    )
