"""The folder that `evaluate` writes."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.errors import InputError
from ..core.files import read_json, read_rows, write_json, write_rows
from ..core.workfolder import check_format_version, check_output_folder
from .rows import ScoreRow
from .scorecard import Scorecard

FORMAT_VERSION = 1


class RunFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.report = root / "report.html"
        self.transcripts = root / "transcripts"
        self._summary = root / "summary.json"
        self._scores = root / "scores.jsonl"

    def check_writable(self) -> None:
        check_output_folder(self.root, self._summary.name, "run")
        if self._summary.exists():
            self.summary()

    def claim(self) -> None:
        """Mark a new folder as a run, so that an interrupted one is recognised and resumed."""
        if not self._summary.exists():
            write_json(self._summary, {"format_version": FORMAT_VERSION})

    def save(self, cards: Sequence[Scorecard], summary: dict[str, Any]) -> None:
        write_rows(self._scores, (row for card in cards for row in card.rows))
        write_rows(
            self.root / "answers.jsonl", (card.answers[at] for card in cards for at in sorted(card.answers))
        )
        write_rows(self.root / "edits.jsonl", (card.facts for card in cards))
        write_json(self._summary, {"format_version": FORMAT_VERSION} | summary)

    def summary(self) -> dict[str, Any]:
        if not self._summary.exists():
            raise InputError(
                f"{self.root} is not a run: it has no {self._summary.name}. "
                "Make one with: ivekit evaluate DATASET EDITED -o RUN"
            )
        summary = read_json(self._summary)
        check_format_version(summary, self._summary, FORMAT_VERSION)
        return summary

    def scores(self) -> list[ScoreRow]:
        if not (rows := read_rows(self._scores, ScoreRow)):
            raise InputError(
                f"The run {self.root} has no scores yet. Run its evaluate command again to finish it."
            )
        return rows
