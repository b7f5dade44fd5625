"""What to curate: files, folders, and lists that give each video's licence, URL, span and crop."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any, Self
from urllib.parse import parse_qs, unquote, urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from ..core.errors import InputError
from ..core.io.documents import parse, read_json_records
from ..core.io.progress import announce
from ..core.io.tables import FrameNumber, table_rows
from ..core.io.text import slug
from ..core.media import find_videos
from ..core.records import Box

_LIST_SUFFIXES = (".csv", ".tsv", ".jsonl", ".json")
_FOOTERS = ("total", "totals", "subtotal", "grand_total", "sum", "average", "count")
_COLUMNS = {
    "path": ("path", "file", "file_name", "filename", "video", "source_name"),
    "id": ("id", "order_name"),
    "url": ("url", "source_url"),
    "license": ("license", "licence"),
    "attribution": ("attribution", "credit", "author"),
    "start_frame": ("start_frame",),
    "end_frame": ("end_frame",),
    "crop": ("crop",),
}
_CROP_FORMS = (r"(?:crop=)?(\d+):(\d+):(\d+):(\d+)", r"(\d+)[x×](\d+)\+(\d+)\+(\d+)")


class Source(BaseModel):
    """One video, or one span of it. A row of `WORK/sources.jsonl`."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    path: str
    id: str | None = None
    url: str | None = None
    license: str | None = None
    attribution: str | None = None
    start_frame: FrameNumber = None
    end_frame: FrameNumber = None
    crop: Box | None = Field(default=None, exclude_if=lambda crop: crop is None)

    drops_crop: bool = Field(default=False, exclude=True)
    """The list says `auto`, which takes an earlier list's crop back."""

    @model_validator(mode="before")
    @classmethod
    def _read_auto(cls, data: Any) -> Any:
        is_auto = isinstance(data, dict) and str(data.get("crop")).lower() == "auto"
        return data | {"crop": None, "drops_crop": True} if is_auto else data

    @field_validator("crop", mode="before")
    @classmethod
    def _read_crop(cls, crop: Any) -> Any:
        """Four bare numbers are refused, since tools disagree on their order."""
        if crop is None or isinstance(crop, dict | Box):
            return crop
        text = "".join(str(crop).lower().split())
        for form in _CROP_FORMS:
            if found := re.fullmatch(form, text):
                return dict(zip(("width", "height", "x", "y"), found.groups(), strict=True))
        raise ValueError(f"write it as WIDTH:HEIGHT:X:Y, as in 1280:544:0:88, not as '{crop}'")

    @model_validator(mode="after")
    def _is_a_span(self) -> Self:
        if self.end_frame is not None and self.end_frame <= (self.start_frame or 0):
            raise ValueError("end_frame must be above start_frame")
        if self.crop and not self.crop.even().area:
            raise ValueError("a crop must be at least 2 pixels wide and high")
        return self

    @property
    def has_span(self) -> bool:
        return self.start_frame is not None or self.end_frame is not None

    @property
    def key(self) -> tuple[str, int | None, int | None]:
        return self.path, self.start_frame, self.end_frame


def crop_text(crop: Box) -> str:
    """A crop as a list gives it, and as FFmpeg does."""
    return f"{crop.width}:{crop.height}:{crop.x}:{crop.y}"


def list_sources(inputs: Sequence[Path], skip: Sequence[Path] = ()) -> list[Source]:
    """The videos that the inputs name. Beside a list, folders only say where its videos are."""
    if missing := [path for path in inputs if not path.exists()]:
        raise InputError(
            f"{missing[0]} doesn't exist. Name video files, folders of them, or a CSV or JSON Lines list."
        )
    paths = [Path(path.parent.resolve(), path.name) if path.is_file() else path.resolve() for path in inputs]
    lists = [path for path in paths if path.is_file() and path.suffix.lower() in _LIST_SUFFIXES]
    folders = [path for path in paths if path.is_dir()]
    sources = [Source(path=str(path)) for path in paths if path not in lists and path not in folders]
    for listing in lists:
        finder = _Finder([*folders, listing.parent], folders or [listing.parent], skip)
        rows = [(finder.locate(source, place), place) for source, place in _read_list(listing)]
        sources += _one_of_each([row for row in rows if not _is_a_footer(*row)])
    if lists:
        in_folders = {str(video) for folder in folders for video in find_videos(folder, skip)}
        if unlisted := in_folders - {source.path for source in sources}:
            announce(f"{len(unlisted)} videos in the folders are in no list, and are left out.")
    else:
        for folder in folders:
            videos = list(find_videos(folder, skip))
            if not videos:
                raise InputError(
                    f"{folder} holds no videos. "
                    "ivekit reads mp4, mov, mkv, webm, avi, ts, GIF, animated WebP and frames."
                )
            sources += [Source(path=str(video)) for video in videos]
    return merge_sources([], sources)


def _one_of_each(rows: list[tuple[Source, str]]) -> list[Source]:
    first: dict[tuple[str, int | None, int | None], tuple[Source, str]] = {}
    for source, place in rows:
        other, other_place = first.setdefault(source.key, (source, place))
        if other != source:
            raise InputError(
                f"{other_place} and {place} both name {source.path}. Give each its own path or span."
            )
    return [source for source, _ in first.values()]


def merge_sources(old: Sequence[Source], new: Sequence[Source]) -> list[Source]:
    """Old and new together. A video named again keeps its place, and the details that `new` lacks."""
    merged = {source.key: source for source in old}
    for source in new:
        known = merged.get(source.key, source)
        if source.drops_crop:
            known = known.model_copy(update={"crop": None})
        merged[source.key] = known.model_copy(
            update={name: value for name, value in source if value is not None}
        )
    return list(merged.values())


def _read_list(path: Path) -> Iterator[tuple[Source, str]]:
    is_json = path.suffix.lower().startswith(".json")
    rows = _json_rows(path) if is_json else table_rows(path, [*_COLUMNS["path"], *_COLUMNS["url"]])
    found = False
    for place, row in rows:
        cells = {
            slug(str(name)): value.strip() if isinstance(value, str) else value for name, value in row.items()
        }
        fields = {
            field: next((cells[name] for name in names if cells.get(name) not in (None, "")), None)
            for field, names in _COLUMNS.items()
        }
        if not any(fields.values()):
            continue
        found = True
        name = fields["path"] or next(iter(_names_in_url(fields["url"])), None)
        if not name:
            if any(slug(str(cell)) in _FOOTERS for cell in cells.values()):
                continue
            raise InputError(f"{place} names no video. Give it a path.")
        yield parse(Source, fields | {"path": name}, place), place
    if not found:
        raise InputError(
            f"{path} lists no videos. It needs a `path` column or key, and a row for each video."
        )


def _is_a_footer(located: Source, place: str) -> bool:
    path = Path(located.path)
    if slug(path.name) not in _FOOTERS or located.url or path.exists():
        return False
    announce(f"{place} is a row of totals, and is left out.")
    return True


def _json_rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    for number, record in enumerate(read_json_records(path), 1):
        yield f"{path}, record {number}", record if isinstance(record, dict) else {"path": record}


def _names_in_url(url: Any) -> list[str]:
    """What a downloader would have called the file: the video's id, or the last part of the address."""
    try:
        parts = urlsplit(str(url or ""))
    except ValueError:
        return []
    if video_ids := parse_qs(parts.query).get("v"):
        return video_ids
    name = unquote(PurePosixPath(parts.path).name)
    return [name] if name else []


class _Finder:
    """Finds a listed video by its path, or else by its name with any extension."""

    def __init__(self, bases: Sequence[Path], searched: Sequence[Path], skip: Sequence[Path]) -> None:
        self._bases = bases
        self._searched = searched
        self._skip = skip
        self._by_name: dict[str, set[Path]] | None = None

    def locate(self, source: Source, place: str) -> Source:
        given = Path(source.path.replace("\\", "/")).expanduser()
        path = next((base / given for base in self._bases if (base / given).exists()), None)
        if path is None and len(given.parts) == 1:
            path = self._search(source, given.name, place)
        return source.model_copy(update={"path": str(path or self._bases[0] / given)})

    def _search(self, source: Source, given_name: str, place: str) -> Path | None:
        url_names = _names_in_url(source.url)
        # A span counts frames of the original, so the file that the URL names comes first.
        names = [*url_names, given_name] if source.has_span else [given_name, *url_names]
        for name in names:
            matches = sorted(self._index().get(name, ()))
            if len(matches) > 1:
                raise InputError(f"{place}: '{name}' could be {matches[0]} or {matches[1]}. Give its path.")
            if matches:
                return matches[0]
        return None

    def _index(self) -> dict[str, set[Path]]:
        if self._by_name is None:
            self._by_name = defaultdict(set)
            for video in (video for folder in self._searched for video in find_videos(folder, self._skip)):
                bracketed_id = video.stem.rpartition("[")[2].removesuffix("]")  # yt-dlp's "Title [id].mp4"
                for name in (video.name, video.stem, bracketed_id):
                    self._by_name[name].add(video)
        return self._by_name
