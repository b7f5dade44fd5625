"""IVEBench as a `Benchmark`."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

from ....core.errors import InputError
from ....core.layouts import Dataset, Entry
from ....core.layouts.contents import Contents, Splits
from ....core.layouts.entries import DatasetFolder
from ....core.layouts.provenance import Provenance
from ....core.records import Case
from ...results.protocols import Protocol
from ...results.rows import ScoreRow
from ..base import Benchmark
from . import result_csv
from .downloads import NEEDS
from .exemptions import exemption
from .ratings.prompts import RATINGS, worded_ratings
from .reading import PROMPTS_PREFIX, SOURCES, read_entries, source_rows
from .writing import ivebench_contents

_PROMPT_FILES = f"{PROMPTS_PREFIX}*.json"


class IVEBench(Benchmark):
    name = "ivebench"
    title = "IVEBench"
    repo = "Coraxor/IVEBench"
    revision = "1e6cb655c0a537f6093edcf18e2607fb03e76734"
    metadata_files = (_PROMPT_FILES, SOURCES)
    marker = _PROMPT_FILES
    recipe = "ivebench"
    edits_named_by = "source video's name"
    metrics = {
        "subject_consistency": 1,
        "background_consistency": 1,
        "temporal_flickering": 1,
        "motion_smoothness": 1,
        "vtss": 4,
        "technical_quality": 4,
        "overall_semantic_consistency": 1,
        "phrase_semantic_consistency": 1,
        "instruction_satisfaction": 3,
        "quantity_accuracy": 1,
        "semantic_fidelity": 1,
        "motion_fidelity": 1,
        "content_fidelity": 3,
    }
    downloads = NEEDS
    published_rows = Path(__file__).with_name("published.yaml")
    result_suffixes = (".csv", ".tsv")

    def recognizes(self, root: Path) -> bool:
        return any(root.glob(_PROMPT_FILES))

    def read(self, folder: DatasetFolder) -> Iterable[Entry]:
        return read_entries(folder)

    def write(self, splits: Splits, imported: Provenance | None) -> Contents:
        return ivebench_contents(splits, imported)

    def data_files(self, split: str, names: Sequence[str]) -> list[str]:
        return [f"{PROMPTS_PREFIX}{split}.json"]

    def case_warnings(self, entry: Entry) -> Iterator[tuple[str, str]]:
        if not (entry.case.target_prompt and entry.case.instructions[0].category):
            yield "schema", "lacks a category or a target_prompt, which metrics need."

    def import_facts(self, root: Path) -> dict[str, Any]:
        sources = {}
        with suppress(InputError):  # It is among the dataset's quirks.
            for case_id, _, row in source_rows(root):
                sources[case_id] = row
        return {"sources": sources}

    @classmethod
    def protocol(cls) -> Protocol:
        return replace(super().protocol(), title="IVEBench metrics", favours_short_edits=True)

    def applies_to(self, dataset: Dataset) -> bool:
        """They also score the datasets that ivekit builds, and tables."""
        return dataset.layout.is_own or dataset.is_table or super().applies_to(dataset)

    def exemption(self, metric: str, case: Case) -> str | None:
        return exemption(metric, case.instructions)

    def prompt_files(self, metrics: Sequence[str]) -> list[str]:
        return [f"{name}.txt" for name in RATINGS if name in metrics]

    def metrics_worded_in(self, prompt_dir: Path) -> list[str]:
        return worded_ratings(prompt_dir)

    def read_results(self, path: Path) -> tuple[list[Case], list[ScoreRow]]:
        return result_csv.read_results(path, self.protocol())
