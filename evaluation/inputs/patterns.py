"""Edits under the names that a model's own script gave them, as in `{id}_edited.mp4`."""

import errno
import glob
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from string import Formatter

from ...core.errors import InputError
from ...core.layouts import Dataset, Entry
from ...core.media import is_frame_folder, is_video_file, video_named
from ...core.media.discovery import is_dangling
from ...core.records import case_number
from ..results.labels import find_label, values_of

_BUILT_IN = ("id", "case_id", "video", "instruction", "number", "row")
_MOST_TRIED = 5


def edits_by_pattern(folder: Path, dataset: Dataset, pattern: str) -> dict[str, Path]:
    """Each case's edit, where there is one. A pattern without braces is the name of a column."""
    parts = _parts(pattern if "{" in pattern else f"{{{pattern}}}", dataset)
    # A table's own paths are relative to the table.
    is_a_column = dataset.is_table and len(parts) == 1 and not parts[0][0] and parts[0][1] not in _BUILT_IN
    found = _edits_in(folder, dataset, parts)
    return _edits_in(dataset.root, dataset, parts) if is_a_column and not found else found


def _edits_in(folder: Path, dataset: Dataset, parts: list[tuple[str, str | None, str]]) -> dict[str, Path]:
    owners: dict[Path, str] = {}
    for row, entry in enumerate(dataset.entries):
        pieces = _filled(parts, entry, row)
        found = [path for path in _matches(folder, pieces) if path.resolve() != entry.video.resolve()]
        if len(found) > 1:
            raise InputError(
                f"--pattern fits both {found[0].name} and {found[1].name} for the case {entry.case.id}. "
                "Make it narrower, or move one of them away."
            )
        if found and owners.setdefault(found[0], entry.case.id) != entry.case.id:
            raise InputError(
                f"--pattern gives {found[0]} to both {owners[found[0]]} and {entry.case.id}. "
                "Add a field in which those cases differ, such as {id}."
            )
    return {case_id: path for path, case_id in owners.items()}


def suggest_pattern(
    folder: Path, dataset: Dataset, strays: Mapping[Path, str | None], found: int
) -> str | None:
    """The pattern that the near misses have in common, if it finds more than the `found` edits."""
    entries = {entry.case.id: entry for entry in dataset.entries}
    near = [(path, entries[meant]) for path, meant in strays.items() if meant][:_MOST_TRIED]
    guesses = (
        guess for path, entry in near for guess in _guesses(path.relative_to(folder).as_posix(), entry)
    )
    best = None
    for guess in dict.fromkeys(guesses):
        try:
            count = len(edits_by_pattern(folder, dataset, guess))
        except InputError:
            continue
        if count > found:
            best, found = guess, count
    return best


def _parts(pattern: str, dataset: Dataset) -> list[tuple[str, str | None, str]]:
    """Each stretch of plain text, with the field and the format that follow it."""
    try:
        parsed = list(Formatter().parse(pattern.replace("\\", "/")))
    except ValueError as error:
        raise InputError(f"--pattern '{pattern}' can't be read: {error}.") from error
    cases = [entry.case for entry in dataset.entries]
    refusal = f"--pattern takes {', '.join(f'{{{name}}}' for name in _BUILT_IN)} or a column, and not"
    return [
        (text, name if name is None or name in _BUILT_IN else find_label(name, cases, refusal), form or "")
        for text, name, form, _ in parsed
    ]


def _filled(parts: list[tuple[str, str | None, str]], entry: Entry, row: int) -> list[str]:
    """The name, cut at each wildcard. It is empty for a case that lacks one of the fields."""
    case = entry.case
    values = [case.id, case.id, entry.video.stem, case.edit_prompt, case_number(case.id), row]
    known = dict(zip(_BUILT_IN, values, strict=True))
    pieces = [""]
    for text, name, form in parts:
        first, *others = text.split("*")
        pieces[-1] += first
        pieces += others
        if name is None:
            continue
        value = known[name] if name in known else min(filter(None, values_of(case, name)), default=None)
        if value is None:
            return []
        try:
            pieces[-1] += format(int(value) if form.endswith("d") else value, form).replace("\\", "/")
        except ValueError as error:
            raise InputError(
                f"--pattern can't write the {name} of {case.id} as '{form}': {error}."
            ) from error
    return pieces


def _matches(folder: Path, pieces: list[str]) -> list[Path]:
    """The videos of this name, with or without their suffix."""
    if not pieces:
        return []
    if len(pieces) == 1:
        paths = [folder / pieces[0]]
    else:
        wildcard = "*".join(map(glob.escape, pieces))
        paths = [folder / name for name in sorted(glob.glob(wildcard, root_dir=folder))]  # noqa: PTH207
    try:
        videos = [
            path
            for path in paths
            if (path.is_file() and is_video_file(path)) or is_frame_folder(path) or is_dangling(path)
        ]
        return videos or list(filter(None, [video_named(folder, pieces[0])] if len(pieces) == 1 else []))
    except OSError as error:
        if error.errno != errno.ENAMETOOLONG:
            raise
        return []


def _guesses(name: str, entry: Entry) -> Iterator[str]:
    """Patterns that give this name: first exactly, and then with any other number as a wildcard."""
    name = name.replace("{", "{{").replace("}", "}}")
    number = case_number(entry.case.id)
    spellings = {entry.case.id: "{id}"}
    spellings.setdefault(entry.video.stem, "{video}")
    for digits in re.findall(r"[0-9]+", name):
        if int(digits) == number:
            spellings.setdefault(digits, f"{{number:0{len(digits)}d}}" if digits[0] == "0" else "{number}")
    for spelling, field in spellings.items():
        before, found, after = name.partition(spelling)
        if found:
            stem, dot, suffix = after.rpartition(".") if "." in after else (after, "", "")
            yield f"{before}{field}{after}"
            yield f"{_numbers_as_wildcards(before)}{field}{_numbers_as_wildcards(stem)}{dot}{suffix}"
            if stem:
                yield f"{before}{field}{stem[0]}*{dot}{suffix}"


def _numbers_as_wildcards(text: str) -> str:
    return re.sub(r"[0-9]+(?:[-_.:][0-9]+)*", "*", text)
