"""Real Chromium for tests. `conftest.py` gives every test the fixtures `browser` and `page`."""

import os
import shutil
from contextlib import contextmanager
from io import BytesIO

import numpy as np
import pytest
from PIL import Image

# No name resolves, so neither a page nor the browser itself can reach anything but loopback.
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-domain-reliability",
    "--disable-sync",
    "--no-pings",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--autoplay-policy=no-user-gesture-required",
]


def find_chromium():
    names = [os.environ.get("IVEKIT_TEST_CHROMIUM", ""), "chromium", "chromium-browser", "google-chrome"]
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def open_chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=find_chromium(), args=_FLAGS)
        yield chromium
        chromium.close()


@pytest.fixture(scope="module")
def browser():
    """For one module only: while Playwright is open, its event loop owns the main thread."""
    pytest.importorskip("playwright", reason="browser tests need the dev extra: pip install -e '.[dev]'")
    if not find_chromium():
        pytest.skip("no Chromium: install it (apt install chromium), or name one in IVEKIT_TEST_CHROMIUM")
    with open_chromium() as chromium:
        yield chromium


@pytest.fixture
def page(browser):
    """A wide window. An uncaught script error, or anything that the page's policy blocks, fails the test."""
    faults = []
    context = browser.new_context(viewport={"width": 1440, "height": 900})

    def note_if_blocked(message):
        if "Content Security Policy" in message.text:
            faults.append(message.text)

    context.on("weberror", lambda event: faults.append(str(event.error)))
    context.on("console", note_if_blocked)
    yield context.new_page()
    context.close()
    assert not faults


def picture_in(video):
    """What a video element shows now, as an array."""
    video.page.wait_for_function(
        "video => video.readyState >= 2 && !video.seeking", arg=video.element_handle()
    )
    return np.array(Image.open(BytesIO(video.screenshot())).convert("RGB"))
