"""A reader's machine: the files that the manual's commands name, and stand-ins for all that is heavy."""

import json
import os
import re
import shutil
import sys
import threading
from functools import partial
from pathlib import Path

import pytest
from ivekit import api
from ivekit.core.config.loader import override_pairs
from ivekit.evaluation.benchmarks.coinve.benchmark import CoinVEBench
from ivekit.evaluation.benchmarks.ivebench.benchmark import IVEBench
from support import rubric_benchmarks as rubrics
from support.benchmarks import LIGHT
from support.clips import clip
from support.datasets import checklist_case, coinve_dataset, hub_dataset, ivebench_dataset, prompt
from support.footage import with_text
from support.standins import checklist_judge
from support.standins.chat_servers import GeminiServer, OpenAIServer
from support.standins.dataset_hub import dataset_hub_fixture
from support.standins.github import github
from support.videos import encode, scene

ROOT = Path(__file__).parents[2]
hub = dataset_hub_fixture()


def _answer(question):
    if "options" in question:
        return "A"
    return 8 if re.match(r"How|A Score", question["question"]) else "Yes"


def _reply(asked):
    if "- summary" in asked.text:
        return clip().caption.model_dump_json()
    if "ules of " in f"{asked.system}{asked.text}":
        return rubrics.openve_reply()
    if "Nine rules" in asked.text:
        return json.dumps(rubrics.reco_response())
    if "follows:" in asked.text:
        return json.dumps(dict.fromkeys(asked.schema["properties"], 3) | {"reasoning": "So."})
    return checklist_judge.reply(asked, _answer) if '"question"' in asked.text else "No"


def _edits(folder):
    for name in ("short_0001", "short_0002", "0", "1", "park", "0000_local_add", "add_001"):
        encode(Path(folder, f"{name}.mp4"), scene(len(folder), 12, (96, 64)))


def _run(name):
    supply("DATASET")
    _edits(f"{name} edits")
    api.evaluate("DATASET", f"{name} edits", name)


def _work(name):
    supply("footage/")
    api.build("footage/", name)


def _table(page, name):
    for seed, video in enumerate(["park.mp4", "street.mp4"], 4):
        encode(Path(video), scene(seed))
    page = (ROOT / "docs" / page).read_text()
    Path(name).write_text(re.search(r"```csv\n(.*?)```", page, re.S)[1])


_SUPPLIES = {
    "footage/": lambda name: encode(Path(name, "harbour.mp4"), scene(1)),
    "more-footage/": lambda name: encode(Path(name, "field.mp4"), scene(8)),
    "dataset": lambda name: (supply("work"), api.export("work", name)),
    "originals/": lambda name: encode(Path(name, "market.mp4"), scene(2)),
    "more.mp4": lambda name: encode(Path(name), scene(3)),
    "talk.mov": lambda name: encode(Path(name), with_text(scene(4), 228)),
    "reel.mp4": lambda name: encode(Path(name), with_text(scene(5, speed=2), 120)),
    "chosen/": lambda name: encode(Path(name, "take.mp4"), scene(6)),
    "ivebenchdb_name_mapping.csv": lambda name: Path(name).write_text(
        "order_name,source_name,url\nshort_0001,market,\n"
    ),
    "edits.csv": partial(_table, "building/own-instructions.md"),
    "cases.csv": partial(_table, "scoring/tables.md"),
    "park-snow.mp4": lambda name: encode(Path(name), scene(7)),
    "tint.py:Tint": lambda _: shutil.copy(ROOT / "examples/editors/tint.py", "."),
    "mine.yaml": lambda name: Path(name).write_text(
        re.search(r"```yaml\n(.*?)```", (ROOT / "docs/recipes.md").read_text(), re.S)[1]
    ),
    "lighting.yaml": lambda name: Path(name).write_text(
        re.search(r"```yaml\n(.*?)```", (ROOT / "docs/scoring/rubrics.md").read_text(), re.S)[1]
    ),
    "infer.py": lambda name: Path(name).write_text(
        "import shutil, sys; shutil.copy(sys.argv[2], sys.argv[5])"
    ),
    "DATASET": lambda name: hub_dataset(Path(name)),
    "EDITED": _edits,
    "SOURCES": lambda name: shutil.copytree("published/ivebenchdb_mp4_short", name),
    "PROMPTS.json": lambda name: shutil.copy("published/ivebenchdb_prompt_short.json", name),
    "RESULTS.csv": lambda name: shutil.copy(next(Path("OUT").glob("*.csv")), name),
    "CHECKLIST": lambda name: shutil.copy(
        next(coinve_dataset(Path(), [checklist_case(0)]).glob("checklist_json/*")), name
    ),
    **dict.fromkeys(["work", "WORK"], _work),
    **dict.fromkeys(["RUN", "run-a", "run-b"], _run),
    "work/dataset": lambda _: _work("work"),
    "study": lambda name: api.study(["run-a", "run-b"], name, serve=False),
}


def supply(name):
    if name in _SUPPLIES and not Path(name).exists():
        _SUPPLIES[name](name)


@pytest.fixture
def reader(hub, tmp_path, monkeypatch):
    """Gives `supply`. Every flag still reaches its function, and only the models are swapped there."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    name, commit = IVEBench.repo, IVEBench.revision
    hub.seed(name, ivebench_dataset(Path("published"), [prompt(1)], scene(9)), sha=commit)
    hub.seed(CoinVEBench.repo, coinve_dataset(Path("published checklist"), [checklist_case(0)]))
    hub.seed(
        "Lewandofski/OpenVE-Bench", rubrics.openve_dataset(Path("openve set"), [("local_add", "Add a cat")])
    )
    hub.seed(
        "HiDream-ai/ReCo-Bench", rubrics.reco_dataset(Path("reco set"), {"add": [("a.mp4", "Add a cat")]})
    )
    hub.seed("NJU-LINK/CoVEBench", rubrics.covebench_dataset(Path("cove set"), [rubrics.covebench_case(1)]))

    def swap(name, changes):
        real = getattr(api, name)
        monkeypatch.setattr(
            api, name, lambda *given, **flags: real(*given, **flags | changes(*given, **flags))
        )

    def building(*_, overrides=(), **__):
        light = dict(override_pairs([*LIGHT, "quality.min_vtss=null", "quality.min_short_side=200"]))
        return {
            "model": "openai/stand-in",
            "base_url": servers["openai"].url,
            "overrides": light | dict(override_pairs(overrides)),
        }

    def judging(dataset, *_, judge=None, rubric=None, variant=None, **__):
        judges = judge or ["gemini/gemini-2.5-pro" if variant else "gemini/gemini-3.6-flash"]
        metrics = {"ivebench": "temporal_flickering", "coinve": "coinve"}.get(
            dataset, "temporal_flickering" if Path(dataset).suffix else "temporal_flickering,coinve"
        )
        return {
            "judge": judges,
            "base_url": [servers[name.partition("/")[0]].url for name in judges],
            "metrics": None if rubric or dataset in ("openve", "reco", "covebench") else metrics,
        }

    stop = threading.Event()
    stop.set()
    with (
        OpenAIServer(_reply) as openai,
        GeminiServer(_reply) as gemini,
        github(
            monkeypatch,
            checklist_judge.pin_made_up_files(monkeypatch) | rubrics.pin_made_up_prompts(monkeypatch),
        ),
    ):
        servers = {"openai": openai, "gemini": gemini}
        for name in ("build", "curate"):
            swap(name, lambda *given, **flags: building(**flags) | {"executor": "local"})
        for name in ("evaluate", "audit"):
            swap(name, judging)
        for name in ("review", "study"):
            swap(name, lambda *_, **__: {"stop": stop, "open_browser": False, "port": None})
        swap("models", lambda *_, **__: {"download": False, "check": False})
        swap("doctor", lambda *given, **flags: judging(*given) if given[0] else {"recipe": "clean"})
        swap("compat_ivebench", lambda *_, **__: {"profile": "portable"})
        monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", gemini.url)
        for variable in ("GEMINI_API_KEY", "ARK_API_KEY"):
            monkeypatch.setenv(variable, "key")
        yield supply
