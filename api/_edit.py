"""`edit`: a baseline editor's video for every case."""

from dataclasses import dataclass
from pathlib import Path

from ..core.cache import Cache
from ..core.executor import open_executor
from ..core.layouts import read_dataset
from ..evaluation.baselines import plan_edits, run_edits
from ..evaluation.edits import require_sources


@dataclass(frozen=True)
class EditResult:
    """`videos` maps each case id to its edit. `unchanged` lists the cases whose edit is the source itself."""

    edited: Path
    videos: dict[str, Path]
    unchanged: list[str]
    failures: list[str]


def edit(
    dataset: str | Path,
    output: str | Path,
    *,
    baseline: str,
    split: str | None = None,
    workers: int | None = None,
    executor: str = "local",
) -> EditResult:
    """Write the edits of the `copy` or `filter` baseline to the folder `output`. Finished ones are kept."""
    entries, folder = read_dataset(Path(dataset)).only(split).entries, Path(output)
    tasks = plan_edits(entries, folder, baseline)
    require_sources(entries)
    with open_executor(executor, workers) as pool:
        failures = run_edits(tasks, folder, baseline, pool, Cache())
    done = [task for task in tasks if task.case_id not in failures]
    return EditResult(
        edited=folder,
        videos={task.case_id: task.output for task in done},
        unchanged=[task.case_id for task in done if not task.filters],
        failures=[f"{case_id}: {reason}" for case_id, reason in failures.items()],
    )
