"""`compat ivebench`: the inputs and the output files of IVEBench's own evaluator."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from ...core.config.loader import Overrides
from ...core.errors import InputError
from ...core.io.documents import read_json_records
from ...core.layouts import Dataset, Entry
from ...core.layouts.entries import DatasetFolder, inside
from ...core.models.chat.ledger import Ledger
from ...evaluation.benchmarks import known_protocols
from ...evaluation.benchmarks.ivebench.benchmark import IVEBench
from ...evaluation.benchmarks.ivebench.path_file import with_path_file
from ...evaluation.benchmarks.ivebench.reading import read_case
from ...evaluation.benchmarks.ivebench.result_csv import split_of, write_average, write_results
from ...evaluation.frames.alignment import Alignment, AlignmentChoice
from ...evaluation.inputs.edits import find_edits
from ...evaluation.inputs.edits_folder import read_edits_manifest
from ...evaluation.judging.connections import JudgeChoice
from ...evaluation.metrics import MetricOptions, metrics_of
from ...evaluation.metrics.checkpoints import Checkpoints
from ...evaluation.results.aggregation import Scores, aggregate
from ...evaluation.results.profiles import OFFICIAL, find_profile
from ...evaluation.results.weights import checked_weights
from ...evaluation.run.run import Run
from ...evaluation.run.scoring import RunSettings
from ...evaluation.run.selection import choose_metrics
from ...evaluation.run.summary import EditorInfo
from .._scoring.running import EvaluateResult, finish_run, listed

_USUAL_PATH_FILES = (Path("path.yml"), Path("metrics/path.yml"))


@dataclass(frozen=True)
class CompatIvebenchResult:
    """What `compat_ivebench` wrote: the reference's result file `csv`, and the `evaluation` behind it."""

    csv: Path
    evaluation: EvaluateResult


def compat_ivebench(
    source_videos_path: str | Path,
    target_videos_path: str | Path,
    info_json_path: str | Path,
    output_path: str | Path = ".",
    *,
    metric: str | Sequence[str] | None = None,
    name: str = "ivebench_eval",
    path_yml: str | Path | None = None,
    profile: str = "official",
    judge: str | None = None,
    base_url: str | None = None,
    prompt_dir: str | Path | None = None,
    checkpoints: str | Path | None = None,
    accept_noncommercial: bool = False,
    overrides: Overrides = (),
    workers: int | None = None,
    executor: str = "local",
) -> CompatIvebenchResult:
    """Score folders of frames, or videos, and write `<name>_<time>_eval_results.csv` to `output_path`.

    Model paths come from `path_yml`, by default `path.yml` or `metrics/path.yml` where one exists.
    """
    if not name or name != Path(name).name:
        raise InputError(f"--name '{name}' must be a plain name. The folder goes in --output_path.")
    chosen = find_profile(profile)
    targets = Path(target_videos_path)
    dataset = _dataset(Path(info_json_path), Path(source_videos_path))
    edits = find_edits(targets, dataset)
    classes = metrics_of(chosen)
    stand_ins = {metric_class.replaces: key for key, metric_class in classes.items()}
    typed = [key for text in listed(metric) for key in text.split(",")]
    asked = [stand_ins.get(key, key) for key in typed]
    names = choose_metrics(dataset, chosen, asked or IVEBench.name)
    reads_sources = any(classes[key].reads_source for key in names if key in classes)
    if not reads_sources:
        # The reference opens no source for such metrics, so its users may have unpacked none.
        entries = [
            entry
            if entry.video.exists()
            else replace(entry, video=edits.by_case.get(entry.case.id, entry.video))
            for entry in dataset.entries
        ]
        dataset = replace(dataset, entries=entries)
    path_file = Path(path_yml) if path_yml else next(filter(Path.is_file, _USUAL_PATH_FILES), None)
    published = Checkpoints.in_folder(checkpoints, accept_noncommercial)
    if path_file:
        published = with_path_file(published, path_file)
    manifest = read_edits_manifest(targets)
    settings = RunSettings(
        profile=chosen,
        metrics=names,
        judges=JudgeChoice(listed(judge), listed(base_url), None, overrides),
        options=MetricOptions(published, Path(prompt_dir) if prompt_dir else None),
        alignment=AlignmentChoice.of(
            None, None, manifest.alignment if manifest else Alignment(), chosen is OFFICIAL
        ),
        media=reads_sources,
        workers=workers,
        executor=executor,
    )
    output = Path(output_path)
    started = datetime.now()
    run = Run(
        dataset,
        edits,
        EditorInfo(targets.resolve().name, targets),
        output / f"{name}_run",
        settings,
        Ledger(),
    )
    evaluation = finish_run(run)
    csv = output / f"{name}_{started:%Y-%m-%d-%H-%M-%S}_eval_results.csv"
    write_results(csv, dataset.entries, run.folder.scores())
    return CompatIvebenchResult(csv, evaluation)


def compat_ivebench_average(
    results: str | Path,
    output: str | Path,
    *,
    quality_weight: float = 1,
    compliance_weight: float = 1,
    fidelity_weight: float = 1,
) -> Scores:
    """Write the one-row average of a result CSV. As in the reference, it leaves out what has no score."""
    weights = {"quality": quality_weight, "compliance": compliance_weight, "fidelity": fidelity_weight}
    protocols = known_protocols()
    _, rows = IVEBench().read_results(Path(results))
    if Path(output).is_dir() or (Path(output).exists() and Path(output).samefile(results)):
        raise InputError(f"Name a file of its own for the average, not {output}.")
    [result] = aggregate(
        (row.model_copy(update={"split": "all"}) for row in rows),
        protocols,
        checked_weights(weights, protocols),
    )
    write_average(Path(output), result.reference, protocols[IVEBench.name])
    return result.reference


def _dataset(prompts: Path, sources: Path) -> Dataset:
    if not sources.is_dir():
        raise InputError(f"--source_videos_path {sources} is not a folder.")
    folder = DatasetFolder(sources)
    entries = []
    for number, record in enumerate(read_json_records(prompts), 1):
        with folder.noting_errors():
            place = f"{prompts}, record {number}"
            case = read_case(record, "", place, folder)
            case.split = split_of(case.id)
            video = inside(sources, str(record["src_video_name"]), place)
            frames = video.with_name(video.stem)
            entries.append(Entry(case, frames if frames.is_dir() else video, record=record, place=place))
    entries = folder.distinct(entries)
    folder.raise_errors()
    if not entries:
        raise InputError(f"{prompts} has no cases.")
    return Dataset(sources, IVEBench(), entries)
