"""Score tables, for one editor or for several side by side."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from .printing import say, show_table

if TYPE_CHECKING:
    from ..api import Result


def show_results(editors: Mapping[str, Sequence["Result"]], profile: str | None) -> None:
    """A table for each split and protocol, with a column for each editor. A lone editor may be named ''."""
    from ..evaluation.profiles import PROFILES
    from ..evaluation.protocols import PROTOCOL_TITLES
    from ..evaluation.tables import remarks, table_lines

    tables: dict[tuple[str, str], dict[str, Result]] = {}
    for editor, results in editors.items():
        for result in results:
            tables.setdefault((result.split, result.protocol), {})[editor] = result
    for table in tables.values():
        columns = {}
        for editor, result in table.items():
            columns[editor or "strict"] = result.strict
            if result.reference != result.strict:
                columns[f"{editor} reference".strip()] = result.reference
        first = next(iter(table.values()))
        lines = table_lines(first.protocol, list(columns.values()))
        cases = f"{first.coverage.cases} case{'s' * (first.coverage.cases != 1)}"
        show_table(
            [f"{PROTOCOL_TITLES[first.protocol]}: {first.split}, {cases}", *columns],
            (["  " * (line.level == "metric") + line.name, *line.cells] for line in lines),
        )
        notes = {editor: remarks(result) for editor, result in table.items()}
        for remark in dict.fromkeys(remark for own in notes.values() for remark in own):
            whose = [editor for editor, own in notes.items() if remark in own]
            say(remark if len(whose) == len(notes) else f"{', '.join(whose)}: {remark}")
    if profile in PROFILES:
        say(PROFILES[profile].caveat)
