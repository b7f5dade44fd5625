"""Writing ivekit's own layout, which `datasets.load_dataset` opens as it is."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from ..core.layouts.hub import METADATA
from ..core.taxonomy import TAG_DIMENSIONS
from .contents import Contents, Item


def _texts(*names: str) -> list[tuple[str, Any]]:
    return [(name, pa.string()) for name in names]


def _integers(*names: str) -> list[tuple[str, Any]]:
    return [(name, pa.int64()) for name in names]


_INSTRUCTION = pa.struct(
    _texts(
        "text", "category", "subcategory", "operation", "target", "before", "after", "region", "region_source"
    )
    + _integers("count")
)
_QUESTION = pa.struct(
    [*_texts("id", "type", "metric", "question", "expected_answer"), ("options", pa.struct(_texts("A", "B")))]
)
_SUBJECT = pa.struct(
    [
        *_texts("name", "kind", "role", "color", "action", "position"),
        *_integers("count"),
        ("area", pa.float64()),
        ("travels", pa.bool_()),
    ]
)
_CAPTION = pa.struct(
    [
        *_texts("summary", "background", "atmosphere", "style", "camera", "written_by"),
        ("subjects", pa.list_(_SUBJECT)),
        ("actions", pa.list_(pa.string())),
    ]
)
# Explicit, since a column that is empty in one split would otherwise get another type there.
_SCHEMA = pa.schema(
    [
        *_texts("file_name", "id", "clip_id", "edit_prompt", "category", "subcategory"),
        ("instructions", pa.list_(_INSTRUCTION)),
        *_texts("source_prompt", "target_prompt", "target_phrase", "target_span"),
        ("checklist", pa.list_(pa.struct([("questions", pa.list_(_QUESTION))]))),
        ("written_by", pa.struct(_texts("source_prompt", "instructions", "checklist"))),
        *_integers("width", "height", "frames"),
        ("fps", pa.float64()),
        ("tags", pa.struct(_texts(*TAG_DIMENSIONS))),
        ("caption", _CAPTION),
        *_texts("source_name", "source_id", "url", "license", "attribution"),
        *_integers("start_frame", "end_frame"),
    ]
)


def hub_contents(splits: dict[str, Sequence[Item]]) -> Contents:
    contents = Contents(cases=sum(map(len, splits.values())))
    for split, items in splits.items():
        rows = [_row(item, split, contents) for item in items]
        table = pa.BufferOutputStream()
        pq.write_table(pa.Table.from_pylist(rows, _SCHEMA), table)
        contents.files[f"{split}/{METADATA}"] = table.getvalue().to_pybytes()
    return contents


def _row(item: Item, split: str, contents: Contents) -> dict[str, Any]:
    case, clip = item.case, item.clip
    video = f"videos/{clip.id}.mp4"
    contents.files[f"{split}/{video}"] = item.video
    # A region has the same path below the split as below the work folder.
    contents.files |= {f"{split}/{it.region}": item.work / it.region for it in case.instructions if it.region}
    derived = {
        "file_name": video,
        "edit_prompt": case.edit_prompt,
        "category": case.instructions[0].category,
        "subcategory": case.instructions[0].subcategory,
        "source_name": Path(clip.source).name.encode(errors="replace").decode(),
    }
    return clip.model_dump() | case.model_dump() | derived
