"""IVEBench's layout: a prompt file and a folder of videos for each split."""

from pathlib import Path

from pydantic import ConfigDict

from ..files import parse, read_json_records
from ..records import Case, Instruction, Record, unknown_fields
from ..taxonomy import canonical_label
from .dataset import Dataset, Entry, inside

PROMPTS_PREFIX = "ivebenchdb_prompt_"
VIDEOS_PREFIX = "ivebenchdb_mp4_"


class _Prompt(Record):
    model_config = ConfigDict(str_strip_whitespace=True, coerce_numbers_to_str=True)

    id: int | None = None
    src_video_name: str
    edit_prompt: str
    category: str | None = None
    subcategory: str | None = None
    source_prompt: str | None = None
    target_prompt: str | None = None
    target_phrase: str | None = None
    target_span: str | None = None


def recognizes(root: Path) -> bool:
    return any(root.glob(f"{PROMPTS_PREFIX}*.json"))


def read(root: Path) -> Dataset:
    entries = []
    for path in sorted(root.glob(f"{PROMPTS_PREFIX}*.json"), reverse=True):  # short, then long
        split = path.stem.removeprefix(PROMPTS_PREFIX)
        for number, record in enumerate(read_json_records(path), 1):
            place = f"{path}, record {number}"
            prompt = parse(_Prompt, record, place)
            video = inside(root / f"{VIDEOS_PREFIX}{split}", prompt.src_video_name, place)
            entries.append(Entry(_case(prompt, video.stem, split), video))
    return Dataset(root, "ivebench", entries)


def _case(prompt: _Prompt, case_id: str, split: str) -> Case:
    instruction = Instruction(
        text=prompt.edit_prompt,
        category=canonical_label(prompt.category) if prompt.category else None,
        subcategory=canonical_label(prompt.subcategory) if prompt.subcategory else None,
    )
    texts = prompt.model_dump(include={"source_prompt", "target_prompt", "target_phrase", "target_span"})
    known = {"id": case_id, "clip_id": case_id, "split": split, "instructions": [instruction]}
    return Case.model_validate(unknown_fields(prompt) | texts | known)
