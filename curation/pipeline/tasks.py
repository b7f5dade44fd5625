"""The work that needs pixels. Each function runs in a worker, on one file, and decodes only what it needs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from ...core.cache import Cache, fingerprint
from ...core.execution.worker import Failure, computing
from ...core.media import Frame, VideoReader, VideoWriter, count_stored_frames, remux, spread
from ...core.models.vision import vtss
from ...core.models.vision.ocr import TextReader
from ...core.models.vision.siglip import INPUT_SIZE, Siglip
from ...core.models.weights.checkpoint import Checkpoint
from ...core.records import Clip, picture_of
from ..analysis.scan import Scan, scan_of
from ..inpainting import painter
from ..inpainting.check import still_showing
from ..overlays.search import frames_to_search, search
from ..overlays.tracks import Track
from ..quality.base import Filter
from ..quality.plugin_filters import measure_frames

KEY_FRAMES = 3
FILTER_FRAMES = 5
_CLIPS_PER_TASK = 16
_ENCODING_VERSION = 1


@dataclass(frozen=True)
class Batch:
    """Clips of one file, in order and not overlapping."""

    source: Path
    content_hash: str
    cache: Cache
    clips: list[Clip]

    @property
    def pixels(self) -> int:
        """In all of its frames. It is 0 before the file has been analysed."""
        return sum(clip.frames * clip.width * clip.height for clip in self.clips)

    def scan(self) -> Scan:
        return scan_of(self.source, self.content_hash, self.cache)


def batches(clips: Iterable[Clip], cache: Cache) -> list[Batch]:
    by_file: dict[str, list[Batch]] = defaultdict(list)
    for clip in sorted(clips, key=lambda clip: clip.start_frame):
        of_file = by_file[clip.source]
        last = of_file[-1].clips if of_file else []
        if not last or len(last) == _CLIPS_PER_TASK or last[-1].end_frame > clip.start_frame:
            of_file.append(Batch(Path(clip.source), clip.source_hash or "", cache, []))
        of_file[-1].clips.append(clip)
    return [batch for of_file in by_file.values() for batch in of_file]


def picture_key(clip: Clip) -> str:
    return fingerprint(*picture_of(clip))


def clip_path(clip: Clip) -> str:
    """Where a clip's video goes. The name tells what was done to it, so a file there is never stale."""
    span = [clip.start_frame, clip.end_frame] if clip.fixed_in_review else []  # Otherwise the id tells it.
    treatment = fingerprint(clip.crop, _ENCODING_VERSION, *clip.painted_overlays, *span)
    return f"clips/{clip.id}_{treatment[: 12 if span else 6]}.mp4"


def analyze(batch: Batch) -> None:
    batch.scan()


def find_text(reader: TextReader, batch: Batch) -> list[list[Track]]:
    """A clip that already has overlays gets a closer look around them."""
    scan = batch.scan()
    wanted = [frames_to_search(clip) for clip in batch.clips]
    return [
        search(clip, frames, scan.size, reader)
        for clip, frames in zip(batch.clips, _frames_of(batch, scan, wanted), strict=True)
    ]


def check_painted(reader: TextReader, batch: Batch) -> list[list[int]]:
    size = batch.scan().size
    return [still_showing(clip, painted_video(clip, batch), size, reader) for clip in batch.clips]


def painted_video(clip: Clip, batch: Batch) -> Path:
    """An inpainted clip's video. It is kept in the cache, since it is checked before it is saved."""
    path = batch.cache.path("inpainted", fingerprint(picture_key(clip), painter.VERSION), ".mp4")
    if not path.exists():
        scan = batch.scan()
        indices = range(clip.start_frame, clip.end_frame)
        with VideoReader(batch.source) as reader, VideoReader(batch.source) as reader_ahead:
            streams = [each.select(indices, scan.seek_times) for each in (reader, reader_ahead)]
            with VideoWriter(path, clip.fps) as writer:
                for image in painter.painted_frames(clip, scan.size, *streams):
                    writer.write(image)
                _check_length(writer, clip)
    return path


def measure_for_filter(plugin: type[Filter], batch: Batch) -> list[dict[str, float] | Failure]:
    wanted = [spread(clip.start_frame, clip.end_frame, FILTER_FRAMES) for clip in batch.clips]
    return [
        measure_frames(plugin, [frame.rgb(crop=clip.crop) for frame in frames])
        for clip, frames in zip(batch.clips, _frames_of(batch, batch.scan(), wanted), strict=True)
    ]


def key_frames(batch: Batch) -> list[list[np.ndarray]]:
    """Each clip's, at SigLIP's size."""
    wanted = [spread(clip.start_frame, clip.end_frame, KEY_FRAMES) for clip in batch.clips]
    groups = zip(batch.clips, _frames_of(batch, batch.scan(), wanted), strict=True)
    return [[frame.rgb(INPUT_SIZE, clip.crop) for frame in frames] for clip, frames in groups]


def embed_key_frames(batch: Batch) -> list[np.ndarray]:
    siglip = Siglip(batch.cache)
    return [siglip.embed_images(frames) for frames in key_frames(batch)]


def measure_vtss(checkpoint: Checkpoint, seed: int, batch: Batch) -> list[float]:
    inputs = [vtss.Mosaics(clip.frames, (clip.width, clip.height), seed) for clip in batch.clips]
    wanted = [
        (np.unique(mosaics.indices) + clip.start_frame).tolist()
        for clip, mosaics in zip(batch.clips, inputs, strict=True)
    ]
    scores = []
    for clip, mosaics, frames in zip(
        batch.clips, inputs, _frames_of(batch, batch.scan(), wanted), strict=True
    ):
        for frame in frames:
            mosaics.add(frame.index - clip.start_frame, frame.rgb((clip.width, clip.height), clip.crop))
        with computing():
            scores.append(vtss.suitability(checkpoint, mosaics))
    return scores


def write_clips(work: Path, batch: Batch) -> None:
    scan = batch.scan()
    for clip in batch.clips:
        if clip.painted_overlays:
            remux(painted_video(clip, batch), work / clip_path(clip))
    clips = [clip for clip in batch.clips if not clip.painted_overlays]
    if len(clips) == 1 and can_be_copied(clips[0], batch):
        remux(batch.source, work / clip_path(clips[0]))
        return
    wanted = [list(range(clip.start_frame, clip.end_frame)) for clip in clips]
    for clip, frames in zip(clips, _frames_of(batch, scan, wanted), strict=True):
        with VideoWriter(work / clip_path(clip), clip.fps) as writer:
            for frame in frames:
                writer.write_frame(frame, clip.crop or scan.whole_frame)
            _check_length(writer, clip)


def can_be_copied(clip: Clip, batch: Batch) -> bool:
    scan = batch.scan()
    untouched = scan.needs_no_encoding(clip.start_frame, clip.end_frame, clip.crop or scan.whole_frame)
    return untouched and count_stored_frames(batch.source) == clip.frames


def _check_length(writer: VideoWriter, clip: Clip) -> None:
    if writer.frames != clip.frames:
        raise RuntimeError(f"only {writer.frames} of {clip.frames} frames could be read again")


def _frames_of(batch: Batch, scan: Scan, wanted: list[list[int]]) -> Iterator[Iterator[Frame]]:
    """One pass over the file, handed out clip by clip."""
    with VideoReader(batch.source) as reader:
        frames = reader.select([index for indices in wanted for index in indices], scan.seek_times)
        for indices in wanted:
            yield islice(frames, len(indices))
