"""`Evaluator`: scores one pair at a time, and keeps its models loaded in between."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from threading import Lock
from typing import Any, Self
from weakref import finalize

from ...core.config.loader import Overrides
from ...core.errors import InputError
from ...core.execution.executor import open_executor
from ...core.layouts import Dataset
from ...core.media.timeline import DEFAULT_FPS
from ...core.media.writer import write_lossless
from ...core.models.chat.ledger import Ledger, Usage
from ...evaluation.benchmarks import known_protocols
from ...evaluation.benchmarks.rubric_choice import choose_rubric
from ...evaluation.editing.python.host import rgb_frames
from ...evaluation.frames.alignment import Alignment, AlignmentChoice
from ...evaluation.inputs.edits import FoundEdits
from ...evaluation.inputs.pair import edit_of_pair, pair_dataset
from ...evaluation.inputs.subsets import Subset
from ...evaluation.judging.connections import Connections, JudgeChoice
from ...evaluation.metrics.checkpoints import Checkpoints
from ...evaluation.metrics.tools import MetricOptions
from ...evaluation.results.case_rows import case_rows
from ...evaluation.results.profiles import OFFICIAL, find_profile
from ...evaluation.results.weights import Weights, checked_weights
from ...evaluation.run.scoring import RunSettings, Scoring
from .._loading import LoadedCase
from .running import default_profile, listed


class Evaluator:
    """Gives the numbers of `evaluate`, whose options it takes, without writing a run.

    Its workers keep their networks from the first call until `close`, or the end of a `with` block. Beside
    a local judge on a small CPU, the portable networks run in this process instead, and stay loaded.
    """

    def __init__(
        self,
        *,
        metrics: str | Sequence[str] | None = None,
        profile: str | None = None,
        variant: str | None = None,
        rubric: str | Path | None = None,
        judge: str | Sequence[str] | None = None,
        base_url: str | Sequence[str] | None = None,
        repeats: int = 1,
        prompt_dir: str | Path | None = None,
        checkpoints: str | Path | None = None,
        accept_noncommercial: bool = False,
        align_size: str | None = None,
        align_time: str | None = None,
        weights: str | Weights | None = None,
        phrase: str = "edit_prompt",
        recipe: str | Path | None = None,
        overrides: Overrides = (),
        max_requests: int | None = None,
    ) -> None:
        local_checkpoints = Checkpoints.in_folder(
            checkpoints and Path(checkpoints).absolute(), accept_noncommercial
        )
        self._profile = profile
        self._variant = variant
        self._rubric = Path(rubric).absolute() if rubric and Path(rubric).is_file() else rubric
        self._align = align_size, align_time
        self._settings = RunSettings(
            profile=find_profile(profile),
            metrics=metrics,
            judges=JudgeChoice(listed(judge), listed(base_url), recipe, overrides),
            repeats=repeats,
            options=MetricOptions(local_checkpoints, Path(prompt_dir) if prompt_dir else None, phrase),
            alignment=AlignmentChoice.of(align_size, align_time, Alignment(), as_published=False),
            weights=checked_weights(weights, known_protocols()),
            media=False,
        )
        self._ledger = Ledger(max_requests=max_requests)
        self._executor = open_executor("local", workers=1)
        self._turn = Lock()
        finalize(self, self._executor.release)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Free the networks' memory. A later call loads them again."""
        with self._turn:
            self._executor.release()

    @property
    def usage(self) -> list[Usage]:
        """What all calls so far have asked of the judges."""
        return self._ledger.usage()

    def score(
        self,
        source: Any,
        edit: Any,
        instruction: str | None = None,
        *,
        fps: float | None = None,
        **fields: Any,
    ) -> dict[str, Any]:
        """One row of figures, as in the `rows` of `evaluate`.

        `source` and `edit` are paths, or frames as an editor may return them, at `fps`. `fields` are further
        columns of a table, such as `target_prompt`. A case of `load` serves as `source`, and has those.
        """
        with self._turn, tempfile.TemporaryDirectory(prefix="ivekit-") as name:
            scratch = Path(name)
            if isinstance(source, LoadedCase):
                if instruction or fields:
                    raise InputError(
                        "A loaded case has its own instruction and fields. Give its .video instead."
                    )
                dataset, case_id = source._dataset, source.id
            else:
                dataset = pair_dataset(_as_file(source, scratch / "source.mp4", fps), instruction, fields)
                case_id = dataset.entries[0].case.id
            edit_file = _as_file(edit, scratch / "edit.mp4", fps)
            return self._score(dataset, edit_of_pair(case_id, edit_file), scratch)

    def _score(self, dataset: Dataset, edits: FoundEdits, scratch: Path) -> dict[str, Any]:
        rubric = choose_rubric(dataset, self._variant, self._rubric)
        [case] = (entry.case for entry in dataset.entries if entry.case.id in edits.by_case)
        if rubric and not rubric.covers(case):
            raise InputError(
                f"The rubric has no prompt for the case {case.id}, only for {', '.join(rubric.categories)}."
            )
        usual_profile = default_profile(dataset, rubric, is_named=bool(self._variant or self._rubric))
        profile = find_profile(self._profile) if self._profile else usual_profile
        alignment = AlignmentChoice.of(*self._align, Alignment(), profile is OFFICIAL)
        subset = Subset(cases=tuple(edits.by_case))
        settings = replace(self._settings, profile=profile, alignment=alignment, subset=subset, rubric=rubric)
        scoring = Scoring(dataset, edits, settings, self._ledger)
        with Connections(scoring.cache, self._ledger, scratch) as connections:
            scheduler = scoring.prepare(connections, self._executor)
            for _ in scheduler.run(self._executor, connections.chats, keep_workers=True):
                pass
        cases = [entry.case for entry in scoring.entries]
        [row] = case_rows(scoring.rows, cases, scoring.protocols, settings.weights)
        return row


def _as_file(video: Any, path: Path, fps: float | None) -> Path:
    """Frames are scored from a lossless file, so that they take the very way that any edit takes."""
    if isinstance(video, str | os.PathLike):
        return Path(video).absolute()  # The worker stays in the folder where it started.
    try:
        write_lossless(path, rgb_frames(video), fps or DEFAULT_FPS)
    except (TypeError, ValueError) as error:
        raise InputError(f"The {path.stem} is no path, and can't be read as frames: {error}.") from error
    return path
