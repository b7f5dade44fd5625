"""Whole commands, timed beside an earlier commit in one run, taking turns, each from an empty cache.

python -m benchmarks.releases [COMMIT] [--work evaluate,demo,build,clean] [--turns N]

The commit is installed into an environment of its own, which borrows this one's libraries. Download the
models first. `clean` is also timed beside a plain decode, and beside PySceneDetect if that is installed.
On a CPU with bfloat16, the commands that run networks are timed without it too.
"""

import argparse
import compileall
import os
import re
import subprocess
import sys
import sysconfig
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from statistics import median

import psutil
from ivekit.core.execution.precision import cpu_precision

CHECKOUT = Path(__file__).parents[1]
DATA = Path(os.environ.get("IVEKIT_TEST_DATA", CHECKOUT.parent / "shared"))
FOOTAGE = DATA / "footage"
WORK = {
    "evaluate": ["evaluate", DATA / "samples/ivebench-mini", DATA / "samples/ivebench-mini-edits/vace"],
    "demo": ["demo"],
    "build": ["build", FOOTAGE],
    "clean": ["curate", FOOTAGE, "--recipe", "clean"],
}
DECODE = "import av, sys\nfor path in sys.argv[1:]:\n    for _ in av.open(path).decode(video=0): pass"


@dataclass(frozen=True)
class Timing:
    """`megabytes` is the peak of all its processes together, and `cases` how many it wrote."""

    seconds: float
    megabytes: float
    cases: int = 0


def install(commit, folder):
    """The `ivekit` command of that commit."""
    source, environment = folder / "source", folder / "environment"
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", CHECKOUT, source], check=True)
    subprocess.run(["git", "-C", source, "checkout", "--quiet", commit], check=True)
    subprocess.run([sys.executable, "-m", "venv", environment], check=True)
    subprocess.run([environment / "bin/pip", "install", "--quiet", "--no-deps", source], check=True)
    (packages,) = environment.glob("lib/*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    return environment / "bin/ivekit"


def timed(command, folder):
    variables = os.environ | {"IVEKIT_CACHE": str(folder / "cache"), "PYTHONPATH": ""}
    peak = 0
    started = time.perf_counter()
    with (folder / "log.txt").open("w") as log:
        process = psutil.Popen(list(map(str, command)), cwd=folder, env=variables, stdout=log, stderr=log)
        while process.poll() is None:
            with suppress(psutil.Error):
                peak = max(peak, sum(one.memory_info().rss for one in (process, *process.children(True))))
            time.sleep(0.2)
    seconds = time.perf_counter() - started
    if process.returncode:
        sys.exit(f"{command[0]} failed:\n{(folder / 'log.txt').read_text()}")
    cases = folder / "out/cases.jsonl"
    return Timing(seconds, peak / 1e6, len(cases.read_text().splitlines()) if cases.exists() else 0)


def rivals_of_clean():
    videos = [path for path in sorted(FOOTAGE.iterdir()) if path.suffix != ".json"]
    rivals = {"a plain decode": [sys.executable, "-c", DECODE, *videos]}
    scenedetect = Path(sys.executable).with_name("scenedetect")
    if scenedetect.exists():
        each = f'for video; do "{scenedetect}" -q -i "$video" -o out detect-adaptive split-video; done; true'
        rivals["scenedetect"] = ["sh", "-c", each, "sh", *videos]
    return rivals


def compare(work, commands, turns, scratch):
    timings = {name: [] for name in commands}
    for turn in range(turns):
        for number, (name, command) in enumerate(commands.items()):
            folder = scratch / f"{work}-{turn}-{number}"
            folder.mkdir()
            timings[name].append(timed(command, folder))
    earlier = next(iter(commands))
    is_by_case = work == "build"
    costs = {
        name: median(one.seconds / (one.cases if is_by_case else 1) for one in runs)
        for name, runs in timings.items()
    }
    for name, runs in timings.items():
        unit = f"s a case, of {runs[0].cases}" if is_by_case else "s"
        peak = max(one.megabytes for one in runs)
        speed = f"{costs[earlier] / costs[name]:.2f}× as fast as {earlier}"
        print(f"{work}, {name}: {costs[name]:.1f} {unit}, {peak:.0f} MB, {speed}", flush=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default="90898cc")
    parser.add_argument("--work", default=",".join(WORK))
    parser.add_argument("--turns", type=int, default=1)
    parser.add_argument("--keep", type=Path, help="A new folder in which to keep the outputs.")
    asked = parser.parse_args()
    compileall.compile_dir(CHECKOUT, rx=re.compile(r"/\.|/tests/"), quiet=1)  # As pip does for the other.
    with tempfile.TemporaryDirectory() as temporary:
        scratch = asked.keep.absolute() if asked.keep else Path(temporary)
        programs = {
            asked.commit: install(asked.commit, scratch),
            "the checkout": Path(sys.executable).with_name("ivekit"),
        }
        for work in asked.work.split(","):
            commands = {name: [program, *WORK[work], "-o", "out"] for name, program in programs.items()}
            if work != "clean" and cpu_precision() == "bfloat16":
                commands["without bfloat16"] = ["env", "IVEKIT_PRECISION=float32", *commands["the checkout"]]
            compare(work, commands | (rivals_of_clean() if work == "clean" else {}), asked.turns, scratch)
