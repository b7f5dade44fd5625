"""Writing the video of a clip that a person has restored or fixed."""

from ...core.errors import InputError
from ...core.records import Clip
from ...core.workfolder import WorkFolder
from ...curation.pipeline.tasks import batches, clip_path, write_clips
from ..previews import Previews


def write_video(work: WorkFolder, previews: Previews, clip: Clip) -> str:
    """Returns its path in the folder."""
    path = clip_path(clip)
    if (work.root / path).parent != work.root / "clips":
        raise InputError(f"The id '{clip.id}' can't name a file.")
    if not (work.root / path).exists():
        previews.source(clip)
        write_clips(work.root, batches([clip], previews.cache)[0])
    return path
