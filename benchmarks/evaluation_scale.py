"""How the portable profile grows: memory with a video's length, and a rerun's time with 600 cases.

python benchmarks/evaluation_scale.py FOLDER
"""

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from curation_scale import looped
from ivekit import api

# The largest worker, and the process that judges.
EVALUATE = """
import resource, sys
from ivekit import api
assert not api.evaluate(*sys.argv[1:]).failures
print(*(resource.getrusage(who).ru_maxrss for who in (resource.RUSAGE_CHILDREN, resource.RUSAGE_SELF)))
"""
PROMPT = {
    "category": "style_editing",
    "subcategory": "black and white",
    "edit_prompt": "Make it black and white",
    "source_prompt": "A street in colour.",
    "target_prompt": "A street in black and white.",
}


def dataset(root, video, cases):
    """Each case has the video as its source and as its edit."""
    names = [f"short_{number:04d}.mp4" for number in range(cases)]
    for folder in (root / "data" / "ivebenchdb_mp4_short", root / "edits"):
        folder.mkdir(parents=True)
        for name in names:
            shutil.copy(video, folder / name)
    records = [PROMPT | {"src_video_name": name} for name in names]
    (root / "data" / "ivebenchdb_prompt_short.json").write_text(json.dumps(records))
    os.environ["IVEKIT_CACHE"] = str(root / "cache")
    return [root / "data", root / "edits", root / "run"]


def evaluate(paths):
    """Seconds from the start of Python, and the peak memory in MB of a worker and of the main process."""
    started = time.monotonic()
    peaks = subprocess.check_output([sys.executable, "-c", EVALUATE, *paths]).split()
    return time.monotonic() - started, *(int(peak) / 1024 for peak in peaks)


def main():
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        peaks = []
        for frames in (128, 1024):
            video = looped(folder / f"1080p {frames}.mp4", frames, (1920, 1080))
            peaks.append(evaluate(dataset(Path(scratch, str(frames)), video, 1))[1:])
        for name, short, long in zip(("a worker", "the main process"), *peaks, strict=True):
            print(f"{name}: {short:.0f} MB for 128 frames, {long:.0f} MB for 1,024 ({long / short:.2f}x)")

        paths = dataset(Path(scratch, "many"), looped(folder / "small.mp4", 32, (320, 192)), 600)
        api.evaluate(*paths, limit=1)  # The others have the same content, so this scores them all.
        evaluate(paths)
        print(f"a finished run of 600 cases, again: {evaluate(paths)[0]:.1f} s")


if __name__ == "__main__":
    main()
