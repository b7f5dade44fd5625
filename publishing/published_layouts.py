"""Writing the layouts of IVEBench and CoinVE-Bench, each with a map from its ids to ours."""

import json
from collections.abc import Sequence
from typing import Any

from ..core.layouts import coinve, ivebench
from ..core.records import Case
from .contents import Contents, Item

ID_MAP = "ivekit_ids.json"
_FORMAT_VERSION = 1


def ivebench_contents(splits: dict[str, Sequence[Item]]) -> Contents:
    """One video a case, named after it."""
    contents, ids = Contents(), {}
    for split, items in splits.items():
        prompts = []
        for number, item in enumerate(items, 1):
            case = item.case
            contents.files[f"{ivebench.VIDEOS_PREFIX}{split}/{case.id}.mp4"] = item.video
            prompts.append(_prompt(case, number))
            ids[case.id] = case.id
        contents.files[f"{ivebench.PROMPTS_PREFIX}{split}.json"] = as_json(prompts)
    cases = [item.case for items in splits.values() for item in items]
    _note(contents, sum(bool(case.checklist) for case in cases), "lost their checklists")
    _note(
        contents, sum(len(case.instructions) > 1 for case in cases), "had their instructions joined into one"
    )
    return _finish(contents, cases, ids)


def coinve_contents(splits: dict[str, Sequence[Item]]) -> Contents:
    """Cases numbered from 0, with one video a clip."""
    contents, records, ids = Contents(), [], {}
    items = [item for items in splits.values() for item in items]
    for number, item in enumerate(items):
        case, video = item.case, f"{coinve.VIDEOS}/{item.clip.id}.mp4"
        contents.files[video] = item.video
        groups = [group.model_dump(exclude_none=True) for group in case.checklist]
        texts = [instruction.text for instruction in case.instructions]
        records.append({"id": number, "src_video": video, "instruction": texts, "evaluation_groups": groups})
        ids[str(number)] = case.id
    contents.files[f"{coinve.CHECKLISTS}/checklist.json"] = as_json(records)
    _note(contents, len(items), "lost their splits, categories and target prompts")
    _note(
        contents, sum(not item.case.checklist for item in items), "have no checklist; run `ivekit checklist`"
    )
    return _finish(contents, [item.case for item in items], ids)


def as_json(value: Any) -> bytes:
    return (json.dumps(value, indent=2, ensure_ascii=False) + "\n").encode(errors="backslashreplace")


def _prompt(case: Case, number: int) -> dict[str, Any]:
    lead = case.instructions[0]
    texts = case.model_dump(include={"source_prompt", "target_prompt", "target_span", "target_phrase"})
    labels = {"category": lead.category or lead.operation, "subcategory": lead.subcategory or lead.operation}
    return {
        "id": number,
        "src_video_name": f"{case.id}.mp4",
        **labels,
        "edit_prompt": case.edit_prompt,
        **texts,
    }


def _note(contents: Contents, count: int, what: str) -> None:
    if count:
        contents.notes.append(f"In this layout {count} of the cases {what}.")


def _finish(contents: Contents, cases: Sequence[Case], ids: dict[str, str]) -> Contents:
    _note(
        contents, sum(any(it.region for it in case.instructions) for case in cases), "lost their region masks"
    )
    contents.files[ID_MAP] = as_json({"format_version": _FORMAT_VERSION, "ids": ids})
    contents.cases = len(cases)
    return contents
