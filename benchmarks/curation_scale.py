"""How curation without networks grows: memory with a video's length and size, time with the number of files.

python benchmarks/curation_scale.py FOLDER
"""

import os
import subprocess
import sys
import tempfile
import time
from itertools import cycle, islice
from pathlib import Path

import cv2
import numpy as np
from ivekit.core.media import VideoWriter
from variants import excerpt, fit, write

NO_NETWORKS = [
    *("tags.enabled=false", "captions.enabled=false"),
    *("quality.min_technical_quality=null", "quality.min_editability=null"),
]
# The largest of the workers, which are the children of the process that curates.
CURATE = """
import resource, sys
from ivekit import api
api.curate(sys.argv[1], sys.argv[2], overrides=sys.argv[3:], workers=1)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def curate(videos, *overrides):
    """Seconds, and a worker's peak memory in MB."""
    with tempfile.TemporaryDirectory() as folder:
        started = time.monotonic()
        command = [sys.executable, "-c", CURATE, videos, f"{folder}/work", *NO_NETWORKS, *overrides]
        peak = subprocess.check_output(command, env=os.environ | {"IVEKIT_CACHE": folder})
        return time.monotonic() - started, int(peak) / 1024


def looped(path, frames, size):
    """A real shot played back and forth inside bars, so that every clip is encoded again."""
    if not path.exists():
        shot = excerpt(5, np.random.default_rng(0), 100)
        bar = size[1] // 16 * 2
        with VideoWriter(path, 25, crf=23) as writer:
            for image in islice(cycle(shot + shot[::-1]), frames):
                picture = cv2.resize(image, (size[0], size[1] - 2 * bar))
                writer.write(cv2.copyMakeBorder(picture, bar, bar, 0, 0, cv2.BORDER_CONSTANT))
    return path


def many(folder, count):
    folder.mkdir(exist_ok=True)
    for number in range(count):
        if not (path := folder / f"{number}.mp4").exists():
            random = np.random.default_rng(number)
            left, top = random.integers(0, 100, 2)
            write(path, fit([image[top:, left:] for image in excerpt(number, random, 36)], (356, 200)))
    return folder


def main():
    folder = Path(sys.argv[1])
    folder.mkdir(parents=True, exist_ok=True)
    short, long = (curate(looped(folder / f"{frames}.mp4", frames, (640, 360)))[1] for frames in (500, 5000))
    print(f"worker memory: {short:.0f} MB for 500 frames, {long:.0f} MB for 5,000 ({long / short:.2f}x)")
    _, large = curate(looped(folder / "4k.mp4", 64, (3840, 2160)), "quality.enabled=false")
    print(f"worker memory at 4K: {large:.0f} MB")
    few, lots = (
        curate(many(folder / f"{count} files", count), "overlays.enabled=false")[0] for count in (20, 200)
    )
    print(f"time: {few:.1f} s for 20 files, {lots:.1f} s for 200 ({lots / few:.1f}x)")


if __name__ == "__main__":
    main()
