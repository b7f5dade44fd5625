"""How many pairs of one case's real edits each portable metric orders as their labels do. A tie is a miss.

python -m benchmarks.scoring.ratings FOLDER [ROWS.json]

FOLDER is laid out as `real-edits` in the test data is. ROWS.json gets every edit's scores.
"""

import json
import sys
from itertools import combinations
from pathlib import Path

from ivekit import api

from .labelled import labelled_edits

LABELS = {
    "instruction_satisfaction": "followed",
    "phrase_semantic_consistency": "followed",
    "overall_semantic_consistency": "followed",
    "content_fidelity": "kept",
    "semantic_fidelity": "kept",
    "motion_fidelity": "kept",
}


def ordered(rows, metric, label):
    scored = [row for row in rows if row[metric] is not None]
    pairs = [
        (one, other)
        for one, other in combinations(scored, 2)
        if one["id"] == other["id"] and one[label] != other[label]
    ]
    right = sum((one[metric] - other[metric]) * (one[label] - other[label]) > 0 for one, other in pairs)
    return right, len(pairs)


def main(folder, output=None):
    rows = []
    with api.Evaluator() as evaluator:
        for edit in labelled_edits(folder):
            labels = {"editor": edit.editor, "followed": edit.followed, "kept": edit.kept}
            rows.append(evaluator.score(edit.case, edit.path) | labels)
    if output:
        Path(output).write_text(json.dumps(rows))
    for metric, label in LABELS.items():
        right, pairs = ordered(rows, metric, label)
        if pairs:
            print(f"{metric} on {label}: {right} of {pairs} ({right / pairs:.0%})")
    for row in rows:
        if row["marks"] or row["problems"]:
            print(f"{row['editor']}/{row['id']}: {row['marks'] or row['problems']}")


if __name__ == "__main__":
    main(*sys.argv[1:])
