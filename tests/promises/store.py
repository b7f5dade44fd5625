"""Writes what this version stores into stored/<version>/, for every later version to open.

PYTHONPATH=tests python tests/promises/store.py

Videos are left out, and the tests paint new ones. Never change a folder that has been released.
"""

import os
import shutil
import tempfile
from contextlib import chdir
from importlib.metadata import version
from pathlib import Path

from fastapi.testclient import TestClient
from ivekit import api
from ivekit.core.workfolder import WorkFolder
from ivekit.review.study.folder import StudyFolder
from ivekit.review.study.server import study_app
from support.benchmarks import LIGHT
from support.clips import clip
from support.datasets import judge_reply
from support.reviewing import ORIGIN, Tab
from support.standins.chat_servers import OpenAIServer
from support.videos import encode, scene

LEFT_OUT = ("*.mp4", "*.html", "*.lock", "locks", "media", "transcripts", "logs")


def reply(asked):
    return clip().caption.model_dump_json() if "- summary" in asked.text else judge_reply(asked)


def make(server):
    encode(Path("footage/two shots.mp4"), scene(1) + scene(2))
    Path("footage/broken.mp4").write_text("no video")
    settings = [*LIGHT, "prompts.cases_per_clip=1", "prompts.mix={style_editing: 1}"]
    built = api.build("footage", "work", model="openai/stand-in", base_url=server.url, overrides=settings)
    assert not built.failures, built.failures
    shutil.rmtree("work/dataset")
    assert Tab(WorkFolder(Path("work"))).decide("case", "keep", "short_0001") is None
    api.export("work", "dataset")
    api.edit("dataset", "edits", command="cp {source} {output}")
    metrics = "motion_fidelity,content_fidelity,coinve"
    api.evaluate("dataset", "edits", "run", metrics=metrics, judge="openai/big", base_url=server.url)


def fix_and_correct():
    """A copy of the work folder, in which a person has cut a clip and changed a caption."""
    work = WorkFolder(shutil.copytree(Path("work"), Path("reviewed")))
    first, second = (row for row in work.clips() if row.path)
    crop = {"x": 20, "y": 10, "width": first.width - 40, "height": first.height - 20}
    ends = {"start_frame": first.start_frame + 2, "end_frame": first.end_frame}
    assert Tab(work).post("fix", target=first.id, crop=crop, **ends) is None
    assert Tab(work).correct("clip", second.id, "caption.summary", "A red kite over a beach.") is None


def vote_in_a_study():
    api.edit("dataset", "filtered", baseline="filter")
    for editor in ("edits", "filtered"):
        api.evaluate("dataset", editor, f"runs/{editor}", metrics="motion_fidelity")
    api.study(["runs/edits", "runs/filtered"], "study", dimensions="quality", serve=False)
    folder = StudyFolder(Path("study"))
    client = TestClient(study_app(folder, folder.plan()), base_url=ORIGIN, headers={"Origin": ORIGIN})
    ballot = {"rater": "rater 1", "position": 0, "answers": {"quality": "left"}}
    client.post("/_private/vote", json=ballot).raise_for_status()


def main():
    stored = Path(__file__).absolute().with_name("stored") / version("ivekit")
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch), OpenAIServer(reply) as server:
        os.environ["IVEKIT_CACHE"] = f"{scratch}/cache"
        make(server)
        fix_and_correct()
        vote_in_a_study()
        for name in ("work", "dataset", "edits", "run", "reviewed", "study"):
            shutil.copytree(name, stored / name, ignore=shutil.ignore_patterns(*LEFT_OUT))
        for path in (*stored.rglob("*.jsonl"), *stored.rglob("*.json")):
            path.write_text(path.read_text().replace(str(Path.cwd()), ""))


if __name__ == "__main__":
    main()
