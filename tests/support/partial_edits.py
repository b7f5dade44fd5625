"""Real runs of three editors: one edits all of a source, one its first quarter, and one its middle square."""

from functools import cache
from pathlib import Path
from shutil import copytree
from tempfile import TemporaryDirectory
from unittest.mock import patch

import cv2
import numpy as np
from ivekit import api

from support.datasets import ivebench_dataset, prompt
from support.execution.inline import InlineExecutor
from support.videos import encode, scene

CASE = "short_0001"
SOURCE = np.array(scene(1, 100, (192, 108), speed=2))
PARTS = {"whole": SOURCE, "quarter": SOURCE[:25], "square": SOURCE[:, :, 42:150]}


def tinted(frames):
    return (frames * [1, 0.8, 0.6]).astype(np.uint8)


@cache
def _evaluated():
    folder = TemporaryDirectory()
    root = Path(folder.name)
    dataset = ivebench_dataset(root / "data", [prompt(1), prompt(2)], list(SOURCE))
    with patch("ivekit.evaluation.run.run.open_executor", lambda *_: InlineExecutor()):
        for name, frames in PARTS.items():
            for case in (CASE, "short_0002"):
                encode(root / name / f"{case}.mp4", list(tinted(frames)))
            api.evaluate(
                dataset, root / name, root / f"{name}-run", metrics="temporal_flickering", profile="portable"
            )
    return folder


def partial_runs(root):
    """By editor. The dataset is `root/data`."""
    copytree(_evaluated().name, root, dirs_exist_ok=True)
    return {name: root / f"{name}-run" for name in PARTS}


def source_frame(image, frames=SOURCE):
    """Which of the frames an image of any size and tint shows."""
    red = cv2.resize(
        np.asarray(image)[..., 0].astype(np.float32), frames.shape[2:0:-1], interpolation=cv2.INTER_AREA
    )
    return int(np.argmin([np.std(frame[..., 0] - red) for frame in frames]))
