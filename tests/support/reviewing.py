"""Work folders to review, and a stand-in for the page that uses the same routes."""

import shutil
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from fastapi.testclient import TestClient
from ivekit import api
from ivekit.api._building.add_case import CaseAdder
from ivekit.api._building.regenerate import Regenerator
from ivekit.core.workfolder import WorkFolder
from ivekit.review.app import review_app

from support.clips import clip, work_with

ORIGIN = "http://127.0.0.1:8123"
NO_MODELS = {"overlays.enabled": False, "tags.enabled": False, "captions.enabled": False}
NO_MODELS |= {"quality.min_technical_quality": None, "quality.min_editability": None}


@cache
def _prompted():
    folder = TemporaryDirectory()
    work = work_with(Path(folder.name), [clip(number) for number in range(4)])
    api.prompt(work.root)
    api.checklist(work.root)
    return folder


def prompted_work(root):
    """Four clips with three cases each."""
    shutil.copytree(_prompted().name, root)
    return WorkFolder(root)


def app_for(work):
    return review_app(work, Regenerator(work), CaseAdder(work))


class Tab:
    def __init__(self, work):
        self.client = TestClient(app_for(work), base_url=ORIGIN, headers={"Origin": ORIGIN})

    def get(self, route, **query):
        return self.client.get(f"/_private/{route}", params=query)

    def read(self, route, **query):
        response = self.get(route, **query)
        assert response.status_code == 200, response.text
        return response.json()

    def post(self, route, **body):
        """The error message, or None."""
        response = self.client.post(f"/_private/{route}", json=body)
        assert response.status_code in (200, 400), response.text
        return response.json().get("detail")

    def decide(self, kind, verdict, *targets, note=""):
        return self.post("verdict", kind=kind, targets=targets, verdict=verdict, note=note)

    def correct(self, kind, target, path, value):
        was = self.read(kind, id=target)["row"]
        for key in path.split("."):
            was = was and (was[int(key)] if isinstance(was, list) else was.get(key))
        return self.post("correct", kind=kind, target=target, path=path, value=value, was=was)

    def remarks(self, case_id):
        return [
            (remark["origin"], remark["path"], remark["text"])
            for remark in self.read("case", id=case_id)["remarks"]
        ]


def open_page(page, url):
    page.goto(url)
    page.wait_for_selector("#grid:focus")
    page.wait_for_selector("[data-owner]", state="attached")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def retype(page, key, text):
    press(page, key)
    page.wait_for_selector("textarea:focus, input:focus")
    press(page, "ControlOrMeta+a")
    page.keyboard.insert_text(text)


def verdicts(work, kind):
    return [outcome.verdict for outcome in getattr(work.reviewed(), kind).values()]
