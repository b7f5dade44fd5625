"""Which of the judge's prompts a `--prompt-dir` holds: the ratings', the checklist's, or both."""

from pathlib import Path

from ..core.errors import InputError
from .checklists.published import PROMPTS

RATINGS = ("instruction_satisfaction", "content_fidelity")
_PLACES = ("", "*/", "*/*/")
"""Loose, or as deep as a clone of the authors' repository has them."""


def worded_ratings(folder: Path | None) -> list[str]:
    return [name for name in RATINGS if _holds(folder, f"{name}.txt") or _holds(folder, f"{name}.py")]


def words_checklist(folder: Path | None) -> bool:
    return any(_holds(folder, name) for name in PROMPTS.values())


def check_prompt_dir(folder: Path, metrics: list[str], asks_checklist: bool) -> None:
    """A folder that would change nothing is a mistake."""
    if not folder.is_dir():
        raise InputError(f"--prompt-dir {folder} is not a folder.")
    if not (set(worded_ratings(folder)) & set(metrics) or (asks_checklist and words_checklist(folder))):
        wanted = [f"{name}.txt" for name in RATINGS if name in metrics] + [*PROMPTS.values()] * asks_checklist
        advice = f"It should hold {', '.join(wanted)}." if wanted else "The chosen metrics ask no judge."
        raise InputError(f"--prompt-dir {folder} has no prompt that this run would use. {advice}")


def _holds(folder: Path | None, name: str) -> bool:
    return folder is not None and any(any(folder.glob(place + name)) for place in _PLACES)
