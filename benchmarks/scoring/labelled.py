"""Real edits with labels, and the ways to spoil one."""

import csv
import textwrap
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import yaml
from ivekit import api
from ivekit.core.media import VideoReader, VideoWriter

SUBJECTS = yaml.safe_load(Path(__file__).with_name("real_edits.yaml").read_text())


@dataclass(frozen=True)
class Edit:
    """`followed` and `kept` are 0 for no, 1 for partly and 2 for yes."""

    case: api.LoadedCase
    editor: str
    path: Path
    followed: int
    kept: int


def labelled_edits(folder):
    """`folder` holds `cases.csv` and `labels.csv`, and `<folder>-outputs` a folder for each editor."""
    cases = api.load(Path(folder, "cases.csv"))
    outputs = Path(f"{Path(folder).absolute()}-outputs")
    with Path(folder, "labels.csv").open() as file:
        return [
            Edit(
                cases[row["id"]],
                row["editor"],
                outputs / row["editor"] / f"{row['id']}.mp4",
                int(row["followed"]),
                int(row["kept"]),
            )
            for row in csv.DictReader(file)
        ]


def best_of_each_case(edits):
    ranked = sorted(edits, key=lambda edit: (edit.followed + edit.kept, edit.followed))
    return list({edit.case.id: edit for edit in ranked}.values())


def read(path):
    with VideoReader(path) as reader:
        return [frame.rgb() for frame in reader], reader.info.fps


def write(path, frames, fps):
    with VideoWriter(path, fps) as writer:
        for frame in frames:
            writer.write(frame)
    return path


def captioned(frame, text):
    pixels = frame.copy()
    scale = pixels.shape[1] / 900
    for number, line in enumerate(textwrap.wrap(text, 48), 1):
        place = (round(12 * scale), round(36 * scale * number))
        for colour, thickness in (((0, 0, 0), 6), ((255, 255, 255), 2)):
            cv2.putText(
                pixels, line, place, cv2.FONT_HERSHEY_SIMPLEX, scale, colour, max(1, round(thickness * scale))
            )
    return pixels


def blurred(frames):
    return [cv2.GaussianBlur(frame, (0, 0), frame.shape[0] / 150) for frame in frames]


def flickering(frames):
    random = np.random.default_rng(0)
    return [cv2.convertScaleAbs(frame, alpha=random.uniform(0.6, 1.4)) for frame in frames]


def jittering(frames):
    random = np.random.default_rng(0)
    return [np.roll(frame, random.integers(-12, 13, 2), axis=(0, 1)) for frame in frames]


def melted(frames):
    rows, columns = np.indices(frames[0].shape[:2], np.float32)
    places = columns + 14 * np.sin(rows / 9), rows + 14 * np.sin(columns / 11)
    return [cv2.remap(frame, *places, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT) for frame in frames]


def recoloured(frames):
    return [np.ascontiguousarray(frame[..., [2, 0, 1]]) for frame in frames]


def noisy(frames):
    random = np.random.default_rng(0)
    return [(frame + random.normal(0, 25, frame.shape)).clip(0, 255).astype(np.uint8) for frame in frames]


def doubled(frames):
    return [np.hstack([frame, frame[:, ::-1]]) for frame in frames]


def stretched(frames):
    """The middle two fifths of the width, drawn out over all of it."""
    height, width = frames[0].shape[:2]
    return [cv2.resize(frame[:, int(0.3 * width) : int(0.7 * width)], (width, height)) for frame in frames]


def like(frames, model):
    """The frames at the size and the length of `model`."""
    positions = np.linspace(0, len(frames) - 1, len(model)).astype(int)
    return [cv2.resize(frames[position], model[0].shape[1::-1]) for position in positions]


def switching(frames, others):
    """`frames` for the first half, and then `others`."""
    half = len(frames) // 2
    return frames[:half] + like(others, frames)[half:]


def separation(pairs):
    """For pairs of a good edit's score and a bad one's. A tie counts as half, so chance is 50%."""
    right, wrong = (sum(sign * (good - bad) > 0 for good, bad in pairs) for sign in (1, -1))
    tied = len(pairs) - right - wrong
    good, bad = np.mean(pairs, axis=0)
    share = (right + tied / 2) / len(pairs)
    return f"{share:.0%} ({right} right, {tied} tied, {wrong} wrong); means {good:.3g} and {bad:.3g}"
