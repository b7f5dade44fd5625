"""How a run's numbers were made: the content of `summary.json`."""

import os
import platform
import sys
from collections.abc import Sequence
from dataclasses import asdict
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

from ..core.cache import Cache, fingerprint
from ..core.executor import available_cores
from ..core.layouts import Dataset
from ..core.models.runtime import best_device
from .aggregation import Result
from .pipeline import Evaluation
from .profiles import Profile
from .rows import EditRow

_LIBRARIES = ("ivekit", "torch", "transformers", "av", "numpy")


def summarize(
    evaluation: Evaluation,
    results: Sequence[Result],
    dataset: Dataset,
    edited: Path,
    run: Path,
    profile: Profile,
    cache: Cache,
) -> dict[str, Any]:
    """`dataset` holds every case of the chosen splits, whether or not the run was limited to fewer."""
    entries = [card.entry for card in evaluation.cards]
    videos = [cache.content_hash(entry.video) if entry.video.exists() else None for entry in entries]
    return {
        "created": f"{datetime.now(UTC):%FT%TZ}",
        "editor": edited.resolve().name,
        "edited": _relative(edited, run),
        "dataset": {
            "name": dataset.root.resolve().name,
            "path": _relative(dataset.root, run),
            "layout": dataset.layout,
            "cases": len(entries),
            "fingerprint": fingerprint([entry.case for entry in entries], videos),
        },
        "profile": profile.name,
        "results": [asdict(result) for result in results],
        "edits": compare_shapes([card.facts for card in evaluation.cards]),
        "models": evaluation.models,
        "metrics": {metric.name: evaluation.describe(metric) for metric in evaluation.metrics},
        "departures": _departures(evaluation, len(dataset.entries)),
        "versions": {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
        "hardware": {
            "system": platform.system(),
            "machine": platform.machine(),
            "cores": available_cores(),
            # Asking would cost a run that was served from the cache several seconds.
            "device": best_device() if "torch" in sys.modules else None,
        },
    }


def compare_shapes(rows: Sequence[EditRow]) -> dict[str, Any]:
    """How the edits' length and size compare with the sources'."""
    pairs = [(row.edit, row.source) for row in rows if row.edit and row.source]
    lengths = [edit.frames / source.frames for edit, source in pairs]
    areas = [edit.width * edit.height / (source.width * source.height) for edit, source in pairs]
    return {
        "readable": len(pairs),
        "shorter": sum(ratio < 1 for ratio in lengths),
        "smaller": sum(ratio < 1 for ratio in areas),
        "median_length_ratio": median(lengths) if pairs else None,
        "median_area_ratio": median(areas) if pairs else None,
    }


def _departures(evaluation: Evaluation, available: int) -> list[str]:
    departures = []
    if len(evaluation.cards) < available:
        departures.append(f"Only {len(evaluation.cards)} of the {available} cases were scored.")
    if any(metric.reads_source for metric in evaluation.metrics):
        departures.append("Sources are cropped and sampled as published, but not resized with Lanczos.")
    if any(metric.method != "as published" for metric in evaluation.metrics):
        departures.append("Small stand-ins replace the published networks; each metric names its own.")
    if judge := evaluation.models.get("judge"):
        departures.append(f"The judge is {judge['model']}, asked in ivekit's own words.")
        if not judge["capable"]:
            departures.append(
                "That judge is small, so ratings and preservation scores come from the probabilities of its "
                "answers about each video alone. It is weak on Dual-TF, and never answers 'A and B'."
            )
    return departures


def _relative(path: Path, run: Path) -> str:
    try:
        return Path(os.path.relpath(path.resolve(), run.resolve())).as_posix()
    except ValueError:  # Another drive.
        return path.resolve().as_posix()
