"""Run folders with made-up scores, written without evaluating anything."""

import hashlib
import os
from dataclasses import asdict

from ivekit.core.records import Case, Instruction, Question, QuestionGroup
from ivekit.core.vocabulary.taxonomy import CATEGORY_OF, title
from ivekit.evaluation.results.aggregation import aggregate
from ivekit.evaluation.results.breakdown import break_down
from ivekit.evaluation.results.rows import AnswerRow, EditRow, Shape
from ivekit.evaluation.run.summary import compare_shapes
from ivekit.evaluation.runfolder import RunFolder, RunRows

from support.datasets import SIZE, clip
from support.protocols import PROTOCOLS
from support.simulation import made_up_rows
from support.videos import encode

SHAPE = Shape(width=SIZE[0], height=SIZE[1], frames=50, fps=25)
JUDGE = {"model": "openai/big", "revision": None, "prompts": "abc"}


def both_protocols(cases, seed, **options):
    return [row for name in ("ivebench", "coinve") for row in made_up_rows(name, cases, seed, **options)]


def _case(number, rows, instruction):
    subcategory = list(CATEGORY_OF)[number * 3 % len(CATEGORY_OF)]
    groups = [QuestionGroup(questions=[]) for _ in range(3)]
    for row in (row for row in rows if row.question_id):
        rated = row.metric == "content_preservation"
        question = Question(
            id=row.question_id,
            type="Score-MCQ" if rated else "Single-TF",
            metric=title(row.metric),
            question=f"Does Video B pass check {row.question_id} of case {number}?",
            expected_answer=None if rated else "Yes",
        )
        groups[row.group or 0].questions.append(question)
    text = instruction or f"Apply {subcategory} to clip {number}"
    return Case(
        id=rows[0].case_id,
        clip_id=f"clip{number}",
        split=rows[0].split,
        instructions=[Instruction(text=text, category=CATEGORY_OF[subcategory], subcategory=subcategory)],
        checklist=groups,
    )


def _answer(row):
    if row.metric == "content_preservation":
        return row.value / 10
    return "Yes" if row.value else "No"


def write_run(
    root,
    rows,
    *,
    instruction=None,
    reasoning="It looks so.",
    media=False,
    costs=None,
    dataset=None,
    **summary,
):
    """A run folder with these score rows.

    `summary` and `dataset` replace fields of `summary.json`. With `media`, all cases share two videos.
    """
    by_case = {}
    for row in rows:
        by_case.setdefault(row.case_id, []).append(row)
    cases = [_case(number, case_rows, instruction) for number, case_rows in enumerate(by_case.values())]
    absent = {row.case_id for row in rows if row.status in ("missing", "invalid")}
    edits = [
        EditRow(case_id=case.id, split=case.split)
        if case.id in absent
        else EditRow(
            case_id=case.id,
            split=case.split,
            file=f"{case.id}.mp4",
            sha256=hashlib.sha256(f"{root.name}/{case.id}".encode()).hexdigest(),
            edit=SHAPE,
            source=SHAPE,
            **(costs or {}),
        )
        for case in cases
    ]
    answers = [
        AnswerRow(
            case_id=row.case_id,
            group=row.group,
            question_id=row.question_id,
            judge=JUDGE["model"],
            answer=_answer(row),
            reasoning=reasoning,
        )
        for row in rows
        if row.question_id and row.status == "scored"
    ]
    about = {
        "created": "2026-01-02T03:04:05Z",
        "editor": root.name,
        "edited": "../gone",
        "dataset": {"name": "bench", "path": "../gone", "cases": len(cases), "fingerprint": "f"}
        | (dataset or {}),
        "profile": "portable",
        "edits": compare_shapes(edits),
        "results": [*map(asdict, aggregate(rows, PROTOCOLS, summary.get("weights")))],
        "breakdowns": {
            by: {
                label: [*map(asdict, results)]
                for label, results in break_down(rows, cases, by, PROTOCOLS, summary.get("weights")).items()
            }
            for by in ("category", "subcategory")
        },
        "models": {"judge": JUDGE},
        "metrics": {},
        "departures": [],
        "versions": {},
        "hardware": {"system": "Linux", "machine": "x86_64", "cores": 2},
    }
    RunFolder(root).save(RunRows(cases, rows, answers, edits), None, about | summary)
    for seed, side in enumerate(("source", "edit") if media else ()):
        first, *others = (root / "media" / f"{row.case_id}.{side}.mp4" for row in edits if row.edit)
        encode(first, clip(seed, SHAPE.frames))
        for other in others:
            os.link(first, other)
    return root
