"""How a run's numbers were made: the content of `summary.json`."""

import platform
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from statistics import median
from typing import Any

from ...core.cache import fingerprint
from ...core.execution.precision import COMPUTED_IN
from ...core.io.files import relative_path
from ...core.layouts import Dataset
from ...core.layouts.dataset import cases_fingerprint, video_hashes
from ...core.plugins import Plugin, is_shipped, plugin_record, registered
from ...core.records import Case
from ..benchmarks import Benchmark
from ..frames.alignment import AXES
from ..judging.checklists import agreement
from ..metrics.shipped_base import ShippedMetric
from ..results.aggregation import aggregate, split_off_regions
from ..results.breakdown import GROUPINGS, break_down
from ..results.protocols import Protocols
from ..results.rows import EditRow
from ..results.weights import Weights
from ..runfolder import RunInputs, RunRows
from .alignments import alignment_departures, describe_alignments
from .languages import language_caveats
from .rubric_notes import rubric_caveats
from .scheduler import Scheduler
from .scoring import Scoring

_LIBRARIES = ("ivekit", "torch", "transformers", "av", "numpy")


@dataclass(frozen=True)
class EditorInfo:
    """Whose edits a run scores. `baseline` is set for one of ours, and `plugin` for a plug-in.

    `made_by` is a hash of the editor and the settings with which `edit` made them, if it did.
    """

    name: str
    folder: Path | None = None
    baseline: str | None = None
    plugin: dict[str, Any] | None = None
    made_by: str | None = None


def provenance(
    scoring: Scoring, inputs: RunInputs, scheduler: Scheduler, editor: EditorInfo, run: Path
) -> dict[str, Any]:
    """The part that is known before any scoring."""
    settings = scoring.settings
    subset = describe_subset(inputs, str(settings.subset))
    departures = _departures(scheduler, settings.weights)
    cases = [entry.case for entry in scoring.entries]
    panel = scheduler.panel or scheduler.rubric_panel
    summary = {
        "created": now(),
        "editor": editor.name,
        "edited": relative_path(editor.folder, run) if editor.folder else None,
        "baseline": editor.baseline,
        "made_by": editor.made_by,
        "dataset": _dataset(scoring.dataset, run) | describe_cases(cases, inputs),
        "profile": settings.profile.name,
        "weights": dict(settings.weights),
        "alignment_asked": {axis: getattr(settings.alignment, axis) for axis in AXES},
        "repeats": panel.identity["repeats"] if panel else None,
        "checklist": scheduler.panel.identity if scheduler.panel else None,
        "models": _models(scheduler),
        "metrics": {metric.name: scheduler.describe(metric) for metric in scheduler.metrics},
        "departures": [subset["departure"], *departures] if subset else departures,
        "hints": field_hints(scoring),
        "plugins": describe_plugins(scheduler, scoring.benchmarks, editor),
        "versions": {"python": platform.python_version()} | {name: version(name) for name in _LIBRARIES},
    }
    rubric = scheduler.rubric_panel.identity if scheduler.rubric_panel else None
    optional = {"subset": subset, "caveats": run_caveats(scoring, scheduler), "rubric": rubric}
    return _without_precisions(summary | {name: value for name, value in optional.items() if value})


def _without_precisions(facts: Any) -> Any:
    """`hardware` records them. Runs that differ only in precision can still be merged and compared."""
    if isinstance(facts, dict):
        return {name: _without_precisions(value) for name, value in facts.items() if name != COMPUTED_IN}
    return [_without_precisions(item) for item in facts] if isinstance(facts, list) else facts


def now() -> str:
    return f"{datetime.now(UTC):%FT%TZ}"


def describe_inputs(scoring: Scoring) -> RunInputs:
    dataset = scoring.dataset
    ids = [entry.case.id for entry in scoring.entries]
    edits = scoring.edits.by_case
    return RunInputs(
        fingerprint=fingerprint([entry.case for entry in dataset.entries]),
        cases={entry.case.id: entry.case.split for entry in dataset.entries},
        splits=dataset.only(scoring.settings.subset.split).splits,
        sources=dict(zip(ids, video_hashes(scoring.entries, scoring.cache), strict=True)),
        edit_sizes={case_id: path.stat().st_size for case_id, path in edits.items() if path.is_file()},
    )


def describe_subset(inputs: RunInputs, chosen_by: str) -> dict[str, Any] | None:
    """None for a run of all the cases of the splits that it was asked for."""
    available = sum(split in inputs.splits for split in inputs.cases.values())
    if len(inputs.sources) >= available:
        return None
    return {
        "chosen_by": chosen_by,
        "left_out": inputs.left_out,
        "departure": f"Only {len(inputs.sources)} of the {available} cases were scored.",
    }


def describe_cases(cases: Sequence[Case], inputs: RunInputs) -> dict[str, Any]:
    def fingerprint_of(chosen: Sequence[Case]) -> str:
        return cases_fingerprint(chosen, [inputs.sources[case.id] for case in chosen])

    splits = dict.fromkeys(case.split for case in cases)
    return {
        "cases": len(cases),
        "fingerprint": fingerprint_of(cases),
        "splits": {
            split: fingerprint_of([case for case in cases if case.split == split]) for split in splits
        },
    }


def field_hints(scoring: Scoring) -> list[str]:
    """For a table: the columns that would turn on the metrics which apply to none of its cases."""
    if not (scoring.dataset.is_table and scoring.cards):
        return []
    applied = {row.metric for row in scoring.rows if row.status != "not_applicable"}
    return [
        f"{metric.name} is not applicable. To turn it on, give the cases {metric.needs}."
        for metric in scoring.cards[0].metrics
        if isinstance(metric, ShippedMetric) and metric.needs and metric.name not in applied
    ]


def run_caveats(scoring: Scoring, scheduler: Scheduler) -> list[str]:
    """What a reader of this run's scores must know, beside the profile's own caveat."""
    caveats = language_caveats(scheduler.cards, _models(scheduler).values())
    caveats += rubric_caveats(scoring.whole_dataset, scheduler.rubric_panel)
    published = (benchmark for benchmark in scoring.benchmarks if benchmark.name == scoring.dataset.benchmark)
    caveats += filter(None, (benchmark.revision_caveat(scoring.dataset) for benchmark in published))
    if skipped := len(scoring.dataset.skipped):
        caveats.append(f"{skipped} of the dataset's records or questions can't be used, and are left out.")
    return caveats


def length_departures(scheduler: Scheduler) -> list[str]:
    """Those that show only once the edits have been decoded."""
    lengths = [card.facts.edit.frames for card in scheduler.cards if card.facts.edit]
    shipped = [metric for metric in scheduler.metrics if lengths and isinstance(metric, ShippedMetric)]
    return list(dict.fromkeys(line for metric in shipped for line in metric.departures_at(max(lengths))))


def describe_plugins(
    scheduler: Scheduler, benchmarks: Sequence[Benchmark], editor: EditorInfo
) -> list[dict[str, Any]]:
    """The plug-ins that the run's numbers depend on."""
    models = [*scheduler.models.values(), *_panel_judges(scheduler)]
    prefixes = {str(model.get("model")).partition("/")[0] for model in models if "server" in model}
    providers = [
        plugin for plugin in registered(Plugin) if plugin.kind == "provider" and plugin.name in prefixes
    ]
    used = [*map(type, benchmarks), *map(type, scheduler.metrics), *providers]
    records = [plugin_record(plugin) for plugin in used if not is_shipped(plugin)]
    return [*records, editor.plugin] if editor.plugin else records


def summarize_scores(
    rows: RunRows, protocols: Protocols, weights: Weights, left_out: Mapping[str, int]
) -> dict[str, Any]:
    """The part that follows from the scoring."""
    results, regions = split_off_regions(aggregate(rows.scores, protocols, weights, left_out), protocols)
    agreed = agreement(rows.answers, rows.ratings)
    breakdowns = {
        by: break_down(rows.scores, rows.cases, by, protocols, weights, left_out) for by in GROUPINGS
    }
    return {
        "protocols": [*map(asdict, protocols.values())],
        "results": [*map(asdict, results)],
        "regions": [*map(asdict, regions)],
        "agreement": asdict(agreed) if agreed else None,
        "edits": compare_shapes(rows.edits),
        **describe_alignments(rows.edits),
        "breakdowns": {
            by: {label: [*map(asdict, results)] for label, results in groups.items()}
            for by, groups in breakdowns.items()
            if len(groups) > 1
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


def _panel_judges(scheduler: Scheduler) -> list[dict[str, Any]]:
    return scheduler.panel.identity["judges"] if scheduler.panel else scheduler.rubric_judges


def _models(scheduler: Scheduler) -> dict[str, Any]:
    return named_models(scheduler.models, _panel_judges(scheduler))


def named_models(known: Mapping[str, Any], judges: Sequence[dict[str, Any]]) -> dict[str, Any]:
    """The known models, and each further judge under a numbered name."""
    models = dict(known)
    for judge in judges:
        if judge not in models.values():
            count = sum(name.startswith("judge") for name in models)
            name = f"judge_{count + 1}" if count else "judge"
            models[name] = judge
    return models


def _dataset(dataset: Dataset, run: Path) -> dict[str, Any]:
    origin = dataset.origin
    return {
        "name": dataset.name,
        "path": None if origin else relative_path(dataset.path, run),
        "repo": origin.repo if origin else None,
        "commit": origin.commit if origin else None,
        "benchmark": dataset.benchmark,
        "version": dataset.manifest.version,
        "layout": dataset.layout.name,
    }


def _departures(scheduler: Scheduler, weights: Weights) -> list[str]:
    departures = alignment_departures([card.facts for card in scheduler.cards])
    if weights:
        changed = ", ".join(f"{name} {weight:g}" for name, weight in weights.items())
        departures.append(f"The weights differ: {changed}.")
    if any(metric.settings().get("phrase") == "target_phrase" for metric in scheduler.metrics):
        departures.append("The phrase is the paper's target_phrase, not the published code's edit_prompt.")
    departures += [sentence for metric in scheduler.metrics for sentence in metric.departures()]
    for panel in filter(None, (scheduler.panel, scheduler.rubric_panel)):
        departures += panel.departures
    return list(dict.fromkeys(departures))
