"""Whether the default judge tells a good edit from a spoiled one, for each metric and kind of question.

python -m benchmarks.scoring.questions FOLDER

FOLDER is `real-edits` of the test data. The result is the table in `evaluation/judging/checklists/trust.py`.
"""

import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

from ivekit.core.cache import Cache
from ivekit.core.config.loader import load_recipe
from ivekit.core.models.chat.ledger import Ledger
from ivekit.core.records import Question
from ivekit.evaluation.judging.checklists import JudgePanel
from ivekit.evaluation.judging.connections import Connections
from ivekit.evaluation.judging.grading import grade

from . import labelled as spoil
from .labelled import SUBJECTS, best_of_each_case, labelled_edits, read, separation, write

# For each metric: a kind of question, its words, and the answer for a good edit.
QUESTIONS = {
    "semantic_accuracy": [
        ("Single-TF", "Does Video B show {new}?", "Yes"),
        ("Single-TF", "Does Video B show {old}?", "No"),
        ("AB-MCQ", "What does Video B show?|{old}|{new}", "B"),
        ("Dual-TF", "Compared with Video A, does Video B now show {new}?", "Yes"),
        ("Dual-TF", "Do both Video A and Video B show {old}?", "No"),
    ],
    "edit_persistence": [
        ("Single-TF", "Does Video B show {new} from start to end?", "Yes"),
        ("Single-TF", "Can you see {old} at any point in Video B?", "No"),
    ],
    "scope_accuracy": [
        ("Dual-TF", "Does Video B show {kept} just as Video A does?", "Yes"),
        ("Dual-TF", "Compared with Video A, has the look of {kept} changed in Video B?", "No"),
        ("Single-TF", "Can you see {kept} in Video B?", "Yes"),
    ],
    "content_preservation": [
        ("Score-MCQ", "How well does Video B keep {kept} as seen in Video A?", None),
        ("Score-MCQ, no thing named", "From 0 to 10, how alike are the rest of Video A and Video B?", None),
    ],
    "appearance_naturalness": [
        ("Single-TF", "Are the outlines of {focus} clean in Video B?", "Yes"),
        ("Single-TF", "Are there smeared or melted patches on {focus} in Video B?", "No"),
    ],
    "scale_consistency": [
        ("Single-TF", "Is the size of {focus} believable for the scene in Video B?", "Yes"),
        ("Single-TF", "Are the proportions of {focus} stretched or squashed in Video B?", "No"),
    ],
    "motion_naturalness": [
        ("Single-TF", "Is the picture of {focus} free of flicker in Video B?", "Yes"),
        ("Single-TF", "Is there flicker or jitter on {focus} in Video B?", "No"),
    ],
}

# Each way to spoil an edit, with the metrics that should notice.
SPOILERS = {
    ("semantic_accuracy",): lambda frames, source: source,
    ("edit_persistence",): spoil.switching,
    ("scope_accuracy", "content_preservation", "appearance_naturalness"): lambda frames, _: spoil.melted(
        spoil.recoloured(frames)
    ),
    ("scale_consistency",): lambda frames, _: spoil.stretched(frames),
    ("motion_naturalness",): lambda frames, _: spoil.flickering(spoil.jittering(frames)),
}


def questions_on(metrics, words):
    """Each question that the case has the words for, with its kind."""
    for metric in metrics:
        for kind, template, answer in QUESTIONS[metric]:
            if any(f"{{{name}}}" in template and name not in words for name in ("old", "new")):
                continue
            text, *options = template.format(**words).split("|")
            fields = {"options": dict(zip("AB", options, strict=False)) or None, "expected_answer": answer}
            yield kind, Question(id="Q", type=kind.split(",")[0], metric=metric, question=text, **fields)


def main(folder):
    cache = Cache()
    pairs = defaultdict(list)
    with TemporaryDirectory() as scratch, Connections(cache, Ledger(), Path(scratch)) as connections:
        panel = JudgePanel([connections.judge(load_recipe())], cache)

        def grades(questions, source, edit):
            verdicts = panel.ask(cache.content_hash(edit), questions, source, edit)
            return [grade(asked, verdict.answer) for asked, verdict in zip(questions, verdicts, strict=True)]

        for edit in best_of_each_case(labelled_edits(folder)):
            frames, fps = read(edit.path)
            source, _ = read(edit.case.video)
            for metrics, spoiler in SPOILERS.items():
                asked = list(questions_on(metrics, SUBJECTS[edit.case.id]))
                questions = [question for _, question in asked]
                bad = write(Path(scratch, f"{edit.case.id}-{metrics[0]}.mp4"), spoiler(frames, source), fps)
                both = (grades(questions, edit.case.video, video) for video in (edit.path, bad))
                for (kind, question), *pair in zip(asked, *both, strict=True):
                    pairs[question.metric, kind].append(pair)
    for (metric, kind), found in pairs.items():
        print(f"{metric}, {kind}: {separation(found)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
