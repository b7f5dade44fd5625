"""How long a leaderboard's case browser takes to become usable in Chromium, with ten editors.

python -m benchmarks.pages.case_browser_speed
"""

import tempfile
import time
from pathlib import Path
from statistics import median

from ivekit import api
from support.browser import open_chromium
from support.runs import both_protocols, write_run

from .report_speed import REASON

EDITORS = 10
USABLE = "document.querySelector('#case video')?.readyState >= 2"


def board_of(folder, cases):
    runs = [
        write_run(folder / f"editor{seed}", both_protocols(cases, seed), reasoning=REASON, media=True)
        for seed in range(EDITORS)
    ]
    started = time.perf_counter()
    page = api.compare(runs, folder / "board").case_browser
    seconds = time.perf_counter() - started
    print(f"{cases} cases: compared in {seconds:.0f} s, with a page of {page.stat().st_size / 1e6:.2f} MB")
    return page


def seconds_to_open(browser, path):
    """Until the first case shows its source. Also returns how many videos were asked for."""
    page = browser.new_page()
    videos = set()
    page.on("request", lambda request: request.url.endswith(".mp4") and videos.add(request.url))
    started = time.perf_counter()
    page.goto(path.as_uri(), wait_until="commit")
    page.wait_for_function(USABLE)
    seconds = time.perf_counter() - started
    page.wait_for_timeout(500)
    page.close()
    return seconds, len(videos)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        pages = [board_of(Path(scratch, str(cases)), cases) for cases in (50, 600)]
        with open_chromium() as chromium:
            turns = [[seconds_to_open(chromium, page) for page in pages] for _ in range(7)]
    few, many = (median(seconds for seconds, _ in of_page) for of_page in zip(*turns, strict=True))
    videos = max(count for turn in turns for _, count in turn)
    print(f"Usable in {few:.2f} s and {many:.2f} s: {many / few:.2f} times as long.")
    print(f"At most {videos} videos were asked for.")
