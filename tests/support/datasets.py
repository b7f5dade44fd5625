"""Small datasets in the three layouts, written without ivekit's own exporter, and a judge for them."""

import csv
import json

import pyarrow as pa
import pyarrow.parquet as pq

from support.videos import encode, scene

SIZE = (96, 64)


def clip(seed=0, frames=12):
    return scene(seed, frames, SIZE)


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value, indent=1))
    return path


def prompt(number, split="short", **changes):
    return {
        "id": number,
        "src_video_name": f"{split}_{number:04d}.mp4",
        "category": "style_editing",
        "subcategory": "black and white",
        "edit_prompt": "Drain the colour",
        "source_prompt": "Coloured discs.",
        "target_prompt": "Grey discs.",
        "target_phrase": "grey discs",
        "target_span": "grey",
    } | changes


def question(kind="Single-TF", expected="Yes", metric="Semantic Accuracy", **changes):
    options = {"options": {"A": "Discs", "B": "Squares"}} if kind == "AB-MCQ" else {}
    asked = {"id": "Q1", "type": kind, "metric": metric, "question": f"A {kind} question on Video B?"}
    return asked | options | {"expected_answer": expected} | changes


def four_questions():
    return [
        question(),
        question("AB-MCQ", "B", "Edit Persistence", id="Q2"),
        question("Dual-TF", "Yes", "Scope Accuracy", id="Q3"),
        question("Score-MCQ", None, "Content Preservation", id="Q4"),
    ]


def checklist_case(number, questions=None, **changes):
    return {
        "id": number,
        "src_video": f"src_videos/clip_{number}.mp4",
        "instruction": ["Drain the colour."],
        "evaluation_groups": [{"questions": questions or four_questions()}],
    } | changes


def ivebench_dataset(root, prompts, frames=None):
    for split in {record["src_video_name"].partition("_")[0] for record in prompts}:
        records = [record for record in prompts if record["src_video_name"].startswith(split)]
        write_json(root / f"ivebenchdb_prompt_{split}.json", records)
        for record in records:
            encode(root / f"ivebenchdb_mp4_{split}" / record["src_video_name"], frames or clip(record["id"]))
    return root


def coinve_dataset(root, cases, frames=None):
    write_json(root / "checklist_json" / "checklist.json", cases)
    for case in cases:
        encode(root / case["src_video"], frames or clip(case["id"]))
    return root


def hub_dataset(root, count=2, instruction="Drain the colour"):
    rows = [
        {
            "id": f"short_{number:04d}",
            "clip_id": f"clip{number}",
            "file_name": f"videos/clip{number}.mp4",
            "instructions": [{"text": instruction, "subcategory": "black and white", "count": None}],
            "source_prompt": "Coloured discs.",
            "target_prompt": "Grey discs.",
            "target_phrase": "grey discs",
            "checklist": [{"questions": [{"options": None} | it for it in four_questions()]}],
        }
        for number in range(1, count + 1)
    ]
    for seed, row in enumerate(rows):
        encode(root / "short" / row["file_name"], clip(seed))
    pq.write_table(pa.Table.from_pylist(rows), root / "short" / "metadata.parquet")
    write_json(root / "ivekit.json", {"format_version": 1, "splits": {"short": {}}})
    return root


def judge_reply(asked, reasoning="It looks so."):
    """For a `ChatServer`: rates 4, counts 3, and answers Yes, A or 8."""
    if "How many" in asked.text:
        return "3"
    if "rating" in asked.text:
        return json.dumps({"reasoning": reasoning, "rating": 4})
    answer = 8 if "0 to 10" in asked.text else "A" if '"A and B"' in asked.text else "Yes"
    keys = [line.partition(":")[0] for line in asked.text.splitlines() if '{"question"' in line]
    return json.dumps({key: {"reasoning": reasoning, "answer": answer} for key in keys})


def table_dataset(root, names=("cat", "dog", "owl"), **columns):
    """`cases.csv`, with a video and an instruction for each name, and the cells of further columns."""
    lines = [["video", "instruction", *columns]]
    for index, name in enumerate(names):
        encode(root / "videos" / f"{name}.mp4", clip(index))
        lines.append(
            [f"videos/{name}.mp4", f"Tint the {name}", *(cells[index] for cells in columns.values())]
        )
    with (root / "cases.csv").open("w", newline="") as file:
        csv.writer(file).writerows(lines)
    return root / "cases.csv"
