"""ivekit's own layout: `ivekit.json`, and for each split `metadata.parquet` beside `videos/`."""

from pathlib import Path
from typing import Any

from ..errors import InputError
from ..files import parse, read_json
from ..records import Case
from ..workfolder import check_format_version
from .dataset import Dataset, Entry, inside

MANIFEST = "ivekit.json"
METADATA = "metadata.parquet"
FORMAT_VERSION = 1


def recognizes(root: Path) -> bool:
    return (root / MANIFEST).is_file()


def read(root: Path) -> Dataset:
    # Parquet is read directly: `load_dataset` can return stale rows for a local folder.
    import pyarrow as pa
    import pyarrow.parquet as pq

    manifest = read_json(root / MANIFEST)
    check_format_version(manifest, root / MANIFEST, FORMAT_VERSION)
    if not isinstance(splits := manifest.get("splits"), dict | list):
        raise InputError(f"{root / MANIFEST} lists no splits. Export or download the dataset again.")
    entries = []
    for split in map(str, splits):
        path = inside(root, split, str(root / MANIFEST)) / METADATA
        try:
            rows = pq.ParquetFile(path).read().to_pylist()
        except (OSError, pa.ArrowException) as error:
            raise InputError(
                f"{path} is missing or damaged. Export or download the dataset again."
            ) from error
        for number, row in enumerate(rows, 1):
            place = f"{path}, row {number}"
            fields = {
                name: _without_nulls(row[name]) for name in Case.model_fields if row.get(name) is not None
            }
            case = parse(Case, fields | {"split": split}, place)
            entries.append(Entry(case, inside(path.parent, str(row.get("file_name")), place)))
    return Dataset(root, "hub", entries)


def _without_nulls(value: Any) -> Any:
    """A Parquet struct has every field, where the record had only some."""
    if isinstance(value, dict):
        return {key: _without_nulls(item) for key, item in value.items() if item is not None}
    return [_without_nulls(item) for item in value] if isinstance(value, list) else value
