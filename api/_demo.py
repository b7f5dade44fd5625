"""`demo`: the whole flow on sample footage."""

from dataclasses import dataclass
from pathlib import Path

from ..core.errors import IvekitError
from ..core.io.folders import check_output_folder
from ..core.io.progress import announce
from ._building.build import BuildResult, build
from ._building.session import PathLike
from ._demo_footage import prepare_footage, sample_folder
from ._scoring.edit import edit
from ._scoring.evaluate import evaluate
from ._scoring.running import EvaluateResult

_BASELINES = ("copy", "filter")


@dataclass(frozen=True)
class DemoResult:
    """The demo's benchmark, and in `runs` the evaluation of each baseline, by name."""

    build: BuildResult
    runs: dict[str, EvaluateResult]
    failures: list[str]

    @property
    def report(self) -> Path:
        return self.runs["filter"].report


def demo(output: PathLike = "ivekit-demo", *, workers: int | None = None) -> DemoResult:
    """Build a small benchmark from sample footage, run both baselines on it, and score them."""
    root = Path(output)
    samples = sample_folder()
    check_output_folder(root, "footage/videos.csv", "demo")
    announce("Building a benchmark from three sample videos")
    built = build(prepare_footage(samples, root / "footage"), root / "work", recipe="demo", workers=workers)
    if built.export is None:
        raise IvekitError(f"The demo wrote no cases. {built.curate.page} shows what became of each clip.")
    dataset = built.export.dataset
    runs = {}
    failures = built.failures
    for baseline in _BASELINES:
        announce(f"Running the {baseline} baseline")
        edited = root / "edited" / baseline
        failures += edit(dataset, edited, baseline=baseline, workers=workers).failures
        announce(f"Scoring the {baseline} baseline")
        runs[baseline] = evaluate(dataset, edited, root / "runs" / baseline, workers=workers)
        failures += runs[baseline].failures
    return DemoResult(built, runs, failures)
