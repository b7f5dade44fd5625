"""What each text of a case was written from, so that a later correction shows which of them are stale.

A case's basis has, for each part, a digest of each of its inputs. `written_from.json` holds that of the
stored cases, and a decision that writes or confirms a part brings its own.
"""

from collections.abc import Iterable, Mapping
from pathlib import Path
from zlib import crc32

from pydantic import RootModel

from ..cache import fingerprint
from ..io.documents import parse, read_json
from ..io.files import write_json
from ..records import Case, Clip, Instruction

Basis = dict[str, dict[str, str]]
Stale = dict[str, list[str]]
"""For each stale part, the names of its inputs that have changed."""

PARTS = ("source_prompt", "instructions", "target_prompt", "checklist")
SUBJECT = "subject:"
"""Begins the name of an input that is one of the caption's subjects."""
UNKNOWN_CHANGE = {"earlier_version": "?"}
"""The inputs of a part that was stale already when it was imported."""

_OLD_EDIT = "edit"
_ITSELF = "itself"


class _Bases(RootModel[dict[str, Basis]]):
    pass


class BasisFile:
    NAME = "written_from.json"

    def __init__(self, work: Path) -> None:
        self._path = work / self.NAME
        self._old_path = work / "checklist_basis.json"

    def read(self) -> dict[str, Basis]:
        """By case id. Release 0.2.0 noted only the checklists that it wrote for corrected instructions."""
        old = read_json(self._old_path) if self._old_path.exists() else {}
        bases = {name: {"checklist": {_OLD_EDIT: digest}} for name, digest in old.items()}
        if self._path.exists():
            for name, basis in parse(_Bases, read_json(self._path), str(self._path)).root.items():
                bases[name] = bases.get(name, {}) | basis
        return bases

    def note(self, new: Mapping[str, Basis]) -> None:
        if new:
            bases = self.read()
            write_json(self._path, bases | {name: bases.get(name, {}) | new[name] for name in new})


def basis_of(case: Case, clip: Clip | None, parts: Iterable[str] = PARTS) -> Basis:
    """The basis of these parts, if they were written from the case and its clip as they are now."""
    inputs = _inputs(case, clip)
    subjects = [name for name in inputs if name.startswith(SUBJECT)]
    targets = {f"{SUBJECT}{instruction.target}" for instruction in case.instructions}
    is_translated = clip and clip.caption and clip.caption.language != case.language
    names = {
        "source_prompt": ["caption"] if is_translated else [],
        "instructions": [name for name in inputs if name[0].isdigit() or name in targets],
        "target_prompt": ["instructions", "source_prompt"],
        "checklist": ["instructions", *subjects, *_quoted_texts(case)],
    }
    return {part: {name: inputs[name] for name in names[part]} for part in parts}


def basis_to_store(case: Case, clip: Clip, parts: Iterable[str] = PARTS) -> Basis:
    """With a digest of each text itself, which shows when a person has rewritten it in `cases.jsonl`."""
    basis = basis_of(case, clip, parts)
    for part in basis.keys() - {"instructions"}:
        basis[part][_ITSELF] = _own_digest(case, part)
    return basis


def stored_basis(stored: Case, noted: Basis) -> Basis:
    """Texts of which nothing was noted, or that a person has rewritten, are taken to agree with the row."""
    rewritten = {part for part in PARTS if _ITSELF in noted.get(part, {})}
    rewritten = {part for part in rewritten if noted[part][_ITSELF] != _own_digest(stored, part)}
    if rewritten - {"source_prompt"}:  # Whoever went that far has seen to the instruction's fields too.
        rewritten.add("instructions")
    standing = {
        part: {name: digest for name, digest in inputs.items() if name != _ITSELF}
        for part, inputs in noted.items()
        if part not in rewritten
    }
    unnoted = [part for part in PARTS if part not in standing]
    return basis_of(stored, None, unnoted) | standing if unnoted else standing


def stale_parts(case: Case, clip: Clip | None, basis: Basis) -> Stale:
    inputs = _inputs(case, clip)
    if _OLD_EDIT in basis.get("checklist", {}):
        inputs[_OLD_EDIT] = _old_edit_digest(case)
    changed = {
        part: [name for name, digest in basis.get(part, {}).items() if inputs.get(name) != digest]
        for part in PARTS
        if _has(case, part)
    }
    return {part: names for part, names in changed.items() if names}


def changed_fields_of(stale: Stale, index: int) -> set[str]:
    """The fields of one instruction that have changed since its words and its fields last agreed."""
    names = (name.partition(".") for name in stale.get("instructions", []))
    return {field for place, _, field in names if place == str(index)}


def _inputs(case: Case, clip: Clip | None) -> dict[str, str]:
    values: dict[str, object] = {
        f"{index}.{name}": value
        for index, instruction in enumerate(case.instructions)
        for name, value in _fields(instruction).items()
    }
    values["instructions"] = list(values.values())
    for name in ("source_prompt", "target_prompt", "target_phrase"):
        values[name] = _wording(getattr(case, name))
    if clip and clip.caption:
        values["caption"] = _wording(clip.caption.summary)
        for subject in clip.caption.subjects:
            values[SUBJECT + subject.label] = subject.kind, subject.count, subject.color, subject.action
    return {name: _digest(value) for name, value in values.items()}


def _own_digest(case: Case, part: str) -> str:
    if part != "checklist":
        return _digest(getattr(case, part))
    questions = (question for group in case.checklist for question in group.questions)
    return _digest([(question.question, question.expected_answer) for question in questions])


def _digest(value: object) -> str:
    return f"{crc32(ascii(value).encode()):08x}"


def _fields(instruction: Instruction) -> dict[str, object]:
    return {
        "text": _wording(instruction.text),
        "subcategory": instruction.subcategory or instruction.operation,
        "target": instruction.target,
        "after": instruction.after,
        "count": instruction.count,
    }


def _wording(text: str | None) -> str:
    """Capitals and a full stop change nothing that another text depends on."""
    return (text or "").casefold().rstrip(". ")


def _quoted_texts(case: Case) -> list[str]:
    """The texts that the questions have taken over word for word."""
    questions = [question for group in case.checklist for question in group.questions]
    asked = " ".join(
        _wording(text)
        for question in questions
        for text in (question.question, *(question.options or {}).values())
    )
    names = ("source_prompt", "target_prompt", "target_phrase")
    return [name for name in names if getattr(case, name) and _wording(getattr(case, name)) in asked]


def _has(case: Case, part: str) -> bool:
    if part == "instructions":  # Words alone have no fields to disagree with.
        return any(one.subcategory or one.operation or one.target or one.after for one in case.instructions)
    return bool(getattr(case, part))


def _old_edit_digest(case: Case) -> str:
    instructions = [
        instruction.model_dump(exclude={"region", "region_source"}) for instruction in case.instructions
    ]
    return fingerprint(instructions, case.target_phrase)[:16]
