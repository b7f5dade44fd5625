"""A work folder that was really curated, so that its clips can be fixed."""

import numpy as np
from ivekit import api
from ivekit.core.layouts import open_dataset
from ivekit.core.records import Case, Instruction
from ivekit.core.workfolder import WorkFolder

from support.reviewing import NO_MODELS
from support.videos import decode, encode, scene

SHOT = np.array(scene(1, frames=80))


def curated(root, settings=None, encoded=False):
    """A clip of `SHOT`, and after it 12 frames that are too few for one."""
    if not encoded:
        encode(root / "videos/a.mp4", [*SHOT, *scene(3, frames=12)])
    api.curate(root / "videos", root / "work", overrides=NO_MODELS | (settings or {}), workers=1)
    return WorkFolder(root / "work")


def add_case(work, clip, region=None):
    instruction = Instruction(text="Make it gold.", region=region, region_source=region and "a test")
    case = Case(id="short_0001", clip_id=clip.id, split=clip.split, instructions=[instruction])
    work.add_cases([case], [clip], work.recipe())


def exported_frames(work, root):
    api.export(work.root, root / "dataset")
    return np.array(decode(open_dataset(root / "dataset").entries[0].video))
