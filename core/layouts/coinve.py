"""CoinVE-Bench's layout: one checklist file and a folder of source videos."""

from pathlib import Path
from typing import Any, get_args

from ..errors import InputError, suggest
from ..files import parse, read_json_records, visible_entries
from ..records import Case, Question, QuestionType, Record, unknown_fields
from ..taxonomy import CHECKLIST_METRICS, checklist_metric, slug, title
from .answers import ANSWERS, standard_answer
from .dataset import Dataset, Entry, inside

CHECKLISTS = "checklist_json"
VIDEOS = "src_videos"
SPLIT = "test"
_TYPES = {slug(name): name for name in get_args(QuestionType)}


class _Group(Record):
    questions: list[dict[str, Any]] = []


class _Case(Record):
    id: str | int  # A table library may have turned 7 into 7.0, which must still find 7.mp4.
    src_video: str
    instruction: list[str] | str
    evaluation_groups: list[_Group] = []


def recognizes(root: Path) -> bool:
    return (root / CHECKLISTS).is_dir()


def read(root: Path) -> Dataset:
    files = [
        path for path in visible_entries(root / CHECKLISTS) if path.suffix.lower() in (".json", ".jsonl")
    ]
    if len(files) != 1:
        raise InputError(
            f"{root / CHECKLISTS} must hold one JSON or JSON Lines file, and holds {len(files)}."
        )
    entries = []
    for case, name in read_checklist(files[0]):
        video = inside(root, name, f"{files[0]}, case {case.id}")
        entries.append(Entry(case, video if video.exists() else root / VIDEOS / video.name))
    return Dataset(root, "coinve", entries)


def read_checklist(path: Path) -> list[tuple[Case, str]]:
    """Each case with its `src_video`. Keys such as `model_answer` stay on their records."""
    cases: dict[str, tuple[Case, str]] = {}
    for number, record in enumerate(read_json_records(path), 1):
        stored = parse(_Case, record, f"{path}, record {number}")
        if str(stored.id) in cases:
            raise InputError(f"{path}, record {number} repeats the case id {stored.id}.")
        cases[str(stored.id)] = _case(stored, f"{path}, case {stored.id}"), stored.src_video
    return list(cases.values())


def _case(stored: _Case, place: str) -> Case:
    texts = [stored.instruction] if isinstance(stored.instruction, str) else stored.instruction
    checklist = []
    for index, group in enumerate(stored.evaluation_groups):
        numbered = enumerate(group.questions, 1)
        questions = [_question(it, f"{place}, group {index}, question {number}") for number, it in numbered]
        checklist.append(unknown_fields(group) | {"questions": questions})
    known = {
        "id": str(stored.id),
        "clip_id": Path(stored.src_video).stem,
        "split": SPLIT,
        "instructions": [{"text": text.strip()} for text in texts],
        "checklist": checklist,
    }
    return parse(Case, unknown_fields(stored) | known, place)


def _question(stored: dict[str, Any], place: str) -> Question:
    kind, metric, expected = str(stored.get("type")), str(stored.get("metric")), stored.get("expected_answer")
    if slug(kind) not in _TYPES:
        raise InputError(f"{place} has the unknown type '{kind}'. {suggest(kind, _TYPES.values())}")
    if (key := checklist_metric(metric)) is None:
        raise InputError(
            f"{place} has the unknown metric '{metric}'. {suggest(metric, map(title, CHECKLIST_METRICS))}"
        )
    if isinstance(expected, bool):
        expected = "Yes" if expected else "No"
    expected = None if expected is None else str(expected).strip() or None
    known = {"type": _TYPES[slug(kind)], "metric": title(key), "expected_answer": expected}
    if isinstance(stored.get("id"), int):
        known["id"] = str(stored["id"])
    question = parse(Question, stored | known, place)
    _check_answerable(question, place)
    return question


def _check_answerable(question: Question, place: str) -> None:
    """A question that no answer could get right would lower every editor's score in silence."""
    if question.type not in ANSWERS:
        return
    if question.expected_answer is None:
        raise InputError(f"{place} has no expected_answer.")
    if standard_answer(question.type, question.expected_answer) is None:
        allowed = ", ".join(ANSWERS[question.type])
        raise InputError(f"{place} expects '{question.expected_answer}'. Choose from: {allowed}.")
    if question.type == "AB-MCQ" and not {"A", "B"} <= set(question.options or ()):
        raise InputError(f"{place} needs the options A and B.")
