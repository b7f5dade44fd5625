"""The dataset card, from the templates in `data_cards`.

One marked block of it is about the release. Publishing fills that in and leaves all other words alone.
"""

import re
from collections import Counter
from collections.abc import Sequence
from importlib.resources import files
from typing import Any

import yaml
from jinja2 import Environment, StrictUndefined

from ..core.errors import InputError
from ..core.files import parse_yaml, read_text
from ..core.layouts import CARD, Dataset, Entry, coinve, hub, ivebench
from ..core.layouts.manifest import Manifest
from ..core.text import markdown_text
from .licenses import license_of
from .statistics import clips_of, count_splits, draw_charts

DESCRIPTION = "card.md"
"""In a work folder: the builder's own title and introduction."""

_CHARTS = ("subcategories", "topics", "frames", "resolutions", "prompt_lengths", "checklist")
_HEADER = re.compile(r"\A\s*---[ \t]*\n(.*?)^---[ \t]*$\n?", re.S | re.M)
_RELEASE = re.compile(r"<!-- ivekit:release -->.*?<!-- /ivekit:release -->", re.S)
_SIZES = {1_000: "n<1K", 10_000: "1K<n<10K", 100_000: "10K<n<100K", 1_000_000: "100K<n<1M"}
_MAX_CREDITS = 200


def card_files(
    layout: str, entries: Sequence[Entry], manifest: Manifest, names: Sequence[str]
) -> dict[str, bytes]:
    """The card and its charts. `names` are the dataset's other files."""
    charts, splits, clips = (
        draw_charts(entries, inline=False, only=_CHARTS),
        count_splits(entries),
        clips_of(entries),
    )
    header = {
        "task_categories": ["video-to-video"],
        "tags": ["video-editing", "benchmark", "ivekit"],
        "size_categories": [next((name for top, name in _SIZES.items() if len(entries) < top), "1M<n<10M")],
        "configs": [
            {"config_name": "default", "data_files": [_data_files(layout, it, names) for it in splits]}
        ],
    }
    credits = Counter((license_of(it), it.details.get("attribution"), it.details.get("url")) for it in clips)
    body = _render(
        "template.md",
        layout=layout,
        manifest=manifest,
        splits=splits,
        charts=charts,
        clips=len(clips),
        cases=len(entries),
        tagged=sum(bool(entry.details.get("tags")) for entry in clips),
        masks=sum(bool(it.region) for entry in entries for it in entry.case.instructions),
        writers=_writers(entries),
        licenses=Counter(license_of(entry) for entry in clips).most_common(),
        credits=[(*key, count) for key, count in credits.items() if key[1] or key[2]],
        max_credits=_MAX_CREDITS,
        recipe=yaml.safe_dump(manifest.recipe, sort_keys=False, default_flow_style=None, width=100).replace(
            "```", ""
        ),
        release=_release(layout),
    )
    images = {f"charts/{chart.key}.svg": chart.svg.encode() for chart in charts}
    return images | {CARD: _joined(header, body).encode(errors="replace")}


def read_card(dataset: Dataset) -> str | None:
    return read_text(dataset.root / CARD) if (dataset.root / CARD).is_file() else None


def card_header(card: str) -> dict[str, Any]:
    found = _HEADER.match(card)
    header = (parse_yaml(found[1], "The card's header") if found else None) or {}
    if not isinstance(header, dict):
        raise InputError("The card's header must hold keys and values.")
    return header


def card_license(card: str | None) -> str | None:
    try:
        named = card_header(card or "").get("license")
    except InputError:
        return None
    return ", ".join(map(str, named)) if isinstance(named, list) else named and str(named)


def stamp(card: str, layout: str, repo: str, version: str, license: str, changes: str | None) -> str:
    block, body = _release(layout, repo, version, license, changes), _HEADER.sub("", card).strip()
    if _RELEASE.search(body):
        body = _RELEASE.sub(lambda _: block, body, count=1)
    else:  # After the introduction.
        end = section.start() if (section := re.search(r"^## ", body, re.M)) else len(body)
        body = f"{body[:end].rstrip()}\n\n{block}\n\n{body[end:]}"
    return _joined({"license": license} | card_header(card) | {"license": license}, body)


def unstamped(card: str) -> list[Any]:
    """What publishing leaves as it is."""
    try:
        header = card_header(card) | {"license": None}
    except InputError:
        return [card]
    return [yaml.safe_dump(header), _RELEASE.sub("", _HEADER.sub("", card)).split()]


def _release(
    layout: str, repo: str = "", version: str = "", license: str = "", changes: str | None = None
) -> str:
    values = {"repo": repo, "version": version, "license": license, "changes": changes}
    return _render("release.md", layout=layout, **values).strip()


def _data_files(layout: str, split: str, names: Sequence[str]) -> dict[str, Any]:
    paths = {
        "hub": [f"{split}/{hub.METADATA}", f"{split}/videos/**"],
        "ivebench": [f"{ivebench.PROMPTS_PREFIX}{split}.json"],
        "coinve": [name for name in names if name.startswith(f"{coinve.CHECKLISTS}/")],
    }
    return {"split": split, "path": paths[layout]}


def _writers(entries: Sequence[Entry]) -> list[tuple[str, str | None, bool, int]]:
    """For each part and writer: whether a person corrected it, and the number of cases."""
    counts: Counter[tuple[str, str]] = Counter()
    for part in ("source_prompt", "instructions", "checklist"):
        counts.update((part, it.case.written_by.get(part, "")) for it in entries if getattr(it.case, part))
    return [
        (part, writer.removesuffix("review").removesuffix("+") or None, writer.endswith("review"), count)
        for (part, writer), count in counts.items()
    ]


def _joined(header: dict[str, Any], body: str) -> str:
    return f"---\n{yaml.safe_dump(header, sort_keys=False, allow_unicode=True)}---\n\n{body.strip()}\n"


def _render(name: str, **values: Any) -> str:
    environment = Environment(undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    environment.filters["text"] = markdown_text
    environment.filters["number"] = "{:,}".format
    template = (files(f"{__name__.partition('.')[0]}.data_cards") / name).read_text(encoding="utf-8")
    return environment.from_string(template).render(values)
