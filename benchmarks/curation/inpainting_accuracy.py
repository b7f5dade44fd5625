"""Inpainting beside per-frame `cv2.inpaint`, on subtitles burned into clean footage.

python -m benchmarks.curation.inpainting_accuracy FOLDER [--count 34] [--seed 0]

Both fill the same masks. The PSNR is inside them. Flicker is the mean error, there, of the change from
each frame to the next. FOLDER gets a video of each: burned, truth, ours and OpenCV's.
"""

import argparse
from pathlib import Path

import cv2
import numpy as np
from ivekit import api
from ivekit.core.media import VideoReader
from ivekit.core.models.vision.ocr import TextReader
from ivekit.core.records import Box
from ivekit.curation.inpainting.fill import fill
from ivekit.curation.inpainting.painter import masks_in
from ivekit.curation.overlays.samples import patch

from ..variants import add_subtitles, excerpt, write

SETTINGS = ["overlays.remove=inpaint", "shots.enabled=false", "borders.enabled=false"]


def read(path):
    with VideoReader(path) as reader:
        return np.stack([frame.rgb() for frame in reader])


def make(folder, number, seed):
    random = np.random.default_rng([seed, number])
    truth = excerpt(number, random, side=int(random.choice([480, 640])))
    burned, lines = add_subtitles(truth, random)
    write(folder / "burned" / f"{number:03d}.mp4", burned, 18, "yuv420p")
    return np.stack(truth), lines


def by_opencv(frames, masks, method):
    pairs = zip(frames, masks.view(np.uint8), strict=True)
    return np.stack([cv2.inpaint(frame, mask, 3, method) for frame, mask in pairs])


def errors(filled, truth, masks):
    error = filled.astype(np.int16) - truth
    flicker = np.abs(np.diff(error, axis=0)[masks[1:] & masks[:-1]]).mean()
    return 10 * np.log10(255**2 / np.mean(error[masks].astype(float) ** 2)), flicker


def shows_text(saved, truth, lines):
    """Whether OCR finds text where a line was, in any fourth frame, and none in the truth."""
    reader = TextReader()
    for line in lines:
        place = Box.between(*line.box).grown(20)
        for index in range(line.start, min(line.end, len(saved)), 4):
            after, before = (
                cv2.resize(patch(frames[index], place), None, fx=1.5, fy=1.5) for frames in (saved, truth)
            )
            if any(reader.is_legible(patch(after, box)) for box in reader.lines(after)) and not reader.lines(
                before
            ):
                return True
    return False


def main():
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--count", type=int, default=34)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    folder = arguments.folder
    (folder / "burned").mkdir(parents=True, exist_ok=True)
    results, readable = [], []
    for number in range(arguments.count):
        truth, lines = make(folder, number, arguments.seed)
        video, work = folder / "burned" / f"{number:03d}.mp4", folder / "work" / f"{number:03d}"
        [clip] = api.curate(video, work, recipe="clean", overrides=SETTINGS, workers=1).clips
        if not clip.inpainted:
            print(f"{number:03d}: not inpainted: {clip.detail or 'no text was found'}")
            continue
        burned, saved = read(video), read(work / clip.path)
        masks = masks_in(clip.crop, burned, 0, clip.painted_overlays)
        ours = burned.copy()
        fill(ours, masks)
        others = [by_opencv(burned, masks, method) for method in (cv2.INPAINT_TELEA, cv2.INPAINT_NS)]
        results.append([errors(filled, truth, masks) for filled in (ours, *others)])
        readable.append(shows_text(saved, truth, lines))
        print(
            f"{number:03d}: {np.round(results[-1], 1).tolist()}{', text is left' * readable[-1]}", flush=True
        )
        rows = [np.concatenate(pair, axis=2) for pair in ((burned, truth), (saved, others[0]))]
        write(folder / f"{number:03d}.mp4", list(np.concatenate(rows, axis=1)), 18, "yuv420p")
    table = np.array(results)
    for name, (psnr, flicker) in zip(("ivekit", "Telea", "Navier-Stokes"), table.mean(axis=0), strict=True):
        print(f"{name}: {psnr:.1f} dB, flicker {flicker:.2f}")
    print(f"higher PSNR than both in {(table[:, 0, 0] > table[:, 1:, 0].max(axis=1)).sum()} of {len(table)}")
    print(f"less flicker than both in {(table[:, 0, 1] < table[:, 1:, 1].min(axis=1)).sum()}")
    print(f"text can still be read in {sum(readable)}")


if __name__ == "__main__":
    main()
