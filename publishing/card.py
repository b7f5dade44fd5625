"""The dataset card, from the template in `data_cards`."""

import re
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files

import yaml
from jinja2 import Environment, StrictUndefined

from ..core.layouts.hub import METADATA
from .contents import Item


def render_card(splits: dict[str, Sequence[Item]]) -> bytes:
    items = [item for members in splits.values() for item in members]
    clips = {item.clip.id: item.clip for item in items}.values()
    data_files = [{"split": name, "path": [f"{name}/{METADATA}", f"{name}/videos/*"]} for name in splits]
    header = {"task_categories": ["video-to-video"], "tags": ["video-editing", "benchmark", "ivekit"]}
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, keep_trailing_newline=True)
    environment.filters["text"] = _as_text
    template = (files(f"{__name__.partition('.')[0]}.data_cards") / "template.md").read_text(encoding="utf-8")
    card = environment.from_string(template).render(
        header=yaml.safe_dump(
            header | {"configs": [{"config_name": "default", "data_files": data_files}]}, sort_keys=False
        ),
        splits=[
            (name, len({it.clip.id for it in members}), len(members), _questions(members))
            for name, members in splits.items()
        ],
        categories=Counter(
            it.category or it.operation for item in items for it in item.case.instructions
        ).most_common(),
        writers=sorted({pair for item in items for pair in item.case.written_by.items()}),
        licenses=Counter((clip.license or "unknown", clip.attribution or "") for clip in clips).most_common(),
    )
    return card.encode(errors="replace")


def _questions(items: Sequence[Item]) -> int:
    return sum(len(group.questions) for item in items for group in item.case.checklist)


def _as_text(value: object) -> str:
    """Keep a user's words from being read as Markdown or HTML."""
    return re.sub(r"([\\`*_\[\]<>|&!#])", r"\\\1", " ".join(str(value).split()))
