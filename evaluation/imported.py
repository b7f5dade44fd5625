"""Reading an evaluated checklist, the reference's or ours, as score rows."""

from pathlib import Path

from ..core.errors import InputError
from .checklists.evaluated import ANSWER, read_sheets
from .rows import ScoreRow


def checklist_rows(path: Path) -> list[ScoreRow]:
    slots = [(sheet, slot) for sheet in read_sheets(path) for slot in sheet.slots]
    if not any(ANSWER in slot.record for _, slot in slots):
        raise InputError(
            f"{path} has no {ANSWER}, so it hasn't been evaluated. "
            "Score edits with: ivekit evaluate DATASET EDITED -o RUN"
        )
    return [sheet.row(slot) for sheet, slot in slots]
