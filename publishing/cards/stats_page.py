"""The page of a dataset's statistics."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

from ...core.errors import InputError, UnreachableVideo, UnreadableVideo
from ...core.io.progress import track
from ...core.layouts import Dataset, Entry, download
from ...core.media import VideoReader
from ...core.render.html import write_page
from .licenses import license_of
from .statistics import clips_of, count_splits, draw_charts

_MARK = b"Dataset statistics"
_SHAPE = ("width", "height", "frames")


def page_path(output: Path) -> Path:
    """Where the page goes. Refuses to replace any file but an earlier page."""
    names_a_page = output.suffix.lower() in (".html", ".htm") and not output.is_dir()
    path = output if names_a_page else output / "stats.html"
    if output.is_file() and path != output:
        raise InputError(f"{output} is a file. Name a folder, or a page such as stats.html.")
    if path.exists() and _MARK not in path.read_bytes()[:1000]:
        raise InputError(f"{path} exists, and `ivekit stats` didn't write it. Name another page with -o.")
    return path


def write_stats_page(path: Path, dataset: Dataset, fetch_videos: bool) -> list[str]:
    """Writes the page, and returns notes on what it lacks."""
    unknown = [clip.video for clip in clips_of(dataset.entries) if not all(map(clip.details.get, _SHAPE))]
    download(dataset, unknown if fetch_videos else [])
    shapes = {video: _shape(video) for video in track(unknown, len(unknown), "Reading videos")}
    entries = [
        replace(entry, details={**entry.details, **shapes.get(entry.video, {})}) for entry in dataset.entries
    ]
    clips = clips_of(entries)
    notes = _notes(clips, sum(not shape for shape in shapes.values()))
    charts = draw_charts(entries, inline=True)
    write_page(
        path,
        Path(__file__).with_name("templates") / "stats.html",
        dataset=dataset,
        splits=count_splits(entries),
        charts={chart.key: chart for chart in charts},
        licenses=Counter(license_of(entry) for entry in clips).most_common(),
        notes=notes,
    )
    return notes


def _shape(video: Path) -> dict[str, int]:
    """Size and length, by the header where it tells, since decoding a benchmark takes hours."""
    try:
        with VideoReader(video) as reader:
            info = reader.info
        return dict(zip(_SHAPE, (*info.size, info.claimed_frames), strict=True))
    except (UnreadableVideo, UnreachableVideo):
        return {}


def _notes(clips: list[Entry], unread: int) -> list[str]:
    counts = {
        "have no video at hand that can be read, and are left out of frames and resolutions.": unread,
        "have no tags, and are left out of topics. To tag them, import the dataset and run "
        "`ivekit curate --describe-imported`.": sum(not entry.details.get("tags") for entry in clips),
    }
    return [f"{count} of the {len(clips)} clips {what}" for what, count in counts.items() if count]
