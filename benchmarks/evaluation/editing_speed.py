"""What `edit` itself costs: a loaded editor beside a command, and a case among 600 and among 6,000.

python -m benchmarks.evaluation.editing_speed [loading] [scale]
"""

import os
import shutil
import sys
import tempfile
import time
from pathlib import Path

from ivekit import api
from support.videos import encode, scene

EDITOR = """
import shutil, sys, time

class Copier:
    def __init__(self, pause):
        time.sleep(pause)

    def __call__(self, job):
        shutil.copy(job.source, job.output)

if __name__ == "__main__":
    time.sleep(5)
    shutil.copy(*sys.argv[1:])
"""


def table(cases):
    """Each case has a file of its own, as in a real benchmark."""
    first = encode(Path(f"{cases}/0.mp4"), scene(0, 12, (96, 64)))
    for number in range(1, cases):
        shutil.copy(first, f"{cases}/{number}.mp4")
    path = Path(f"{cases}/cases.csv")
    path.write_text("video,instruction\n" + "".join(f"{number}.mp4,Copy it\n" for number in range(cases)))
    return path


def seconds(dataset, output, **how):
    started = time.perf_counter()
    assert not api.edit(dataset, output, **how).failures
    return time.perf_counter() - started


def loading():
    dataset = table(100)
    kept = seconds(dataset, "kept", editor="copier.py:Copier", editor_args={"pause": 5})
    started_anew = seconds(dataset, "anew", command=[sys.executable, "copier.py", "{source}", "{output}"])
    print(
        f"100 cases: --editor {kept:.1f} s, --command {started_anew:.0f} s, ratio {kept / started_anew:.3f}"
    )


def scale():
    how = {"editor": "copier.py:Copier", "editor_args": {"pause": 0}}
    start_up = seconds(table(1), "1-edits", **how)
    few, many = ((seconds(table(cases), f"{cases}-edits", **how) - start_up) / cases for cases in (600, 6000))
    print(f"A case: {1000 * few:.1f} ms among 600, {1000 * many:.1f} ms among 6,000, ratio {many / few:.2f}")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["IVEKIT_CACHE"] = f"{folder}/cache"
        Path("copier.py").write_text(EDITOR)
        for name in sys.argv[1:] or ["loading", "scale"]:
            {"loading": loading, "scale": scale}[name]()
