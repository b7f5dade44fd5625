"""Spoiling made-up video with bars and text, and curating it without networks."""

import cv2
import numpy as np
from ivekit import api

NO_NETWORKS = {
    "tags.enabled": False,
    "captions.enabled": False,
    "quality.min_technical_quality": None,
    "quality.min_editability": None,
}
ONLY_MEASURES = NO_NETWORKS | {"overlays.enabled": False}


def curated(videos, work, settings=ONLY_MEASURES, **options):
    return api.curate(videos, work, overrides=settings, workers=1, **options).clips


def spans(clips):
    return [(clip.start_frame, clip.end_frame) for clip in clips]


def with_bars(frames, left=0, top=0, right=0, bottom=0, level=0, noise=0):
    random, (height, width) = np.random.default_rng(0), frames[0].shape[:2]
    barred = []
    for frame in frames:
        canvas = random.normal(level, noise, (top + height + bottom, left + width + right, 1))
        barred.append(np.clip(canvas, 0, 255).astype(np.uint8).repeat(3, axis=2))
        barred[-1][top : top + height, left : left + width] = frame
    return barred


def with_text(frames, baseline, start=0, end=None, text="Where are we going", left=None, step=0):
    """White letters with a black outline, centred unless `left` is given. `step` moves them each frame."""
    written = [frame.copy() for frame in frames]
    (width, _), _ = cv2.getTextSize(text, cv2.FONT_HERSHEY_SIMPLEX, 0.7, 2)
    for index, frame in list(enumerate(written))[start:end]:
        x = ((frame.shape[1] - width) // 2 if left is None else left) + step * index
        for offset in [(-2, 0), (2, 0), (0, -2), (0, 2), (0, 0)]:
            color = (0, 0, 0) if any(offset) else (255, 255, 255)
            cv2.putText(
                frame,
                text,
                (x + offset[0], baseline + offset[1]),
                cv2.FONT_HERSHEY_SIMPLEX,
                0.7,
                color,
                2,
                cv2.LINE_AA,
            )
    return written
