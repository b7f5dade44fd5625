"""Whether each portable metric that has no labels tells a real edit from the same edit, spoiled.

python -m benchmarks.scoring.separation FOLDER

FOLDER is `real-edits` of the test data.
"""

import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from ivekit import api

from . import labelled as spoil
from .labelled import SUBJECTS, best_of_each_case, labelled_edits, read, separation, write

# Each way to spoil an edit, with the metrics that should notice.
SPOILERS = {
    "flickering": (lambda frames, **_: spoil.flickering(frames), ["temporal_flickering"]),
    "jittering": (lambda frames, **_: spoil.jittering(frames), ["motion_smoothness"]),
    "melting halfway": (
        lambda frames, **_: spoil.switching(frames, spoil.melted(spoil.recoloured(frames))),
        ["subject_consistency", "background_consistency"],
    ),
    "blurred": (lambda frames, **_: spoil.blurred(frames), ["technical_quality"]),
    "noisy": (lambda frames, **_: spoil.noisy(frames), ["technical_quality"]),
    "melted": (lambda frames, **_: spoil.melted(frames), ["technical_quality"]),
    "left unedited": (
        lambda frames, source: source,
        ["overall_semantic_consistency", "phrase_semantic_consistency"],
    ),
}


def main(folder):
    edits = best_of_each_case(labelled_edits(folder))
    pairs = defaultdict(list)
    with TemporaryDirectory() as scratch:
        for name, (spoiler, metrics) in SPOILERS.items():
            with api.Evaluator(metrics=metrics) as evaluator:
                for edit in edits:
                    if name == "left unedited" and edit.followed < 2:
                        continue
                    frames, fps = read(edit.path)
                    spoiled = spoiler(frames, source=read(edit.case.video)[0])
                    target = SUBJECTS[edit.case.id]["target"]
                    rows = [
                        evaluator.score(edit.case.video, video, edit.case.instruction, target_prompt=target)
                        for video in (edit.path, write(Path(scratch, "bad.mp4"), spoiled, fps))
                    ]
                    for metric in metrics:
                        pairs[metric, name].append([row[metric] for row in rows])
    pairs["quantity_accuracy", "left unedited"] = list(doubled_counts(edits))
    for (metric, name), found in pairs.items():
        print(f"{metric}, {name}: {separation(found)}")


def doubled_counts(edits):
    """A video beside its mirror image has twice as many of everything."""
    with api.Evaluator(metrics="quantity_accuracy") as evaluator:
        for edit in edits:
            if "count" not in SUBJECTS[edit.case.id]:
                continue
            thing, count = SUBJECTS[edit.case.id]["count"]
            instruction = f"Increase the number of {thing} to {2 * count}."
            frames, _ = read(edit.path)
            yield [
                evaluator.score(edit.path, video, instruction, category="quantity_modification")[
                    "quantity_accuracy"
                ]
                for video in (spoil.doubled(frames), edit.path)
            ]


if __name__ == "__main__":
    main(*sys.argv[1:])
