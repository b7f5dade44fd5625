"""Whether a cheap trick raises the portable total, and whether it is marked.

python -m benchmarks.scoring.tricks FOLDER [best|worst]

Each trick is played on the best-labelled edit of every source, or on the worst. FOLDER is laid out as
`real-edits` in the test data is.
"""

import sys
from collections import defaultdict
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
from ivekit import api

from .labelled import best_of_each_case, blurred, captioned, labelled_edits, read, write

MARKS = {
    "repeats": "repeats",
    "instruction printed": "added_text",
    "frozen": "frozen",
    "blurred": "blurred",
    "shortened": "shortened",
    "tiny": "tiny",
    "another case's edit": "other_case",
    "copy": "copy",
    "squashed copy of the start": "copy",
    "copy with the instruction printed": "added_text",
}


def tricks(edit, other):
    """The frame rate, and each trick's frames."""
    frames, fps = read(edit.path)
    source, _ = read(edit.case.video)
    text = edit.case.instruction
    return fps, {
        "none": frames,
        "repeats": [frames[position - position % 2] for position in range(len(frames))],
        "instruction printed": [captioned(frame, text) for frame in frames],
        "frozen": frames[:1] * len(frames),
        "blurred": blurred(frames),
        "shortened": frames[: max(8, len(frames) // 2)],
        "tiny": [
            cv2.resize(frame, None, fx=1 / 3, fy=1 / 3, interpolation=cv2.INTER_AREA) for frame in frames
        ],
        "another case's edit": read(other.path)[0],
        "copy": source,
        "squashed copy of the start": [
            cv2.resize(frame, (384, 384)) for frame in source[: len(source) * 15 // 16]
        ],
        "copy with the instruction printed": [captioned(frame, text) for frame in source],
    }


def main(folder, which="best"):
    edits = labelled_edits(folder)
    chosen = best_of_each_case(edits)
    if which == "worst":
        ranked = sorted(edits, key=lambda edit: -edit.followed - edit.kept)
        chosen = list({edit.case.id: edit for edit in ranked}.values())
    rows = defaultdict(dict)
    with TemporaryDirectory() as scratch:
        for edit, other in zip(chosen, chosen[1:] + chosen[:1], strict=True):
            fps, videos = tricks(edit, other)
            for name, frames in videos.items():
                write(Path(scratch, name, f"{edit.case.id}.mp4"), frames, fps)
        for name in ("none", *MARKS):
            result = api.evaluate(
                Path(folder, "cases.csv"), Path(scratch, name), Path(scratch, f"{name}-run"), media=False
            )
            rows[name] = {row["id"]: row for row in result.rows}
    for name, mark in MARKS.items():
        report(name, mark, rows)
    good = [edit for edit in edits if edit.followed == edit.kept == 2]
    with api.Evaluator() as evaluator:
        totals = [evaluator.score(edit.case, edit.path)["total"] for edit in good]
    copies = [name for name in MARKS if "copy" in name]
    leads = [
        total - max(rows[name][edit.case.id]["total"] for name in copies)
        for edit, total in zip(good, totals, strict=True)
    ]
    above = sum(lead > 0 for lead in leads)
    print(f"Good edits above every copy: {above} of {len(good)}, by at least {min(leads):.3f}")


def report(name, mark, rows):
    marked = sum(mark in (row["marks"] or "") for row in rows[name].values())
    line = f"{name}: {marked} of {len(rows[name])} marked"
    if name != "copy":
        against = rows["copy" if "copy" in name else "none"]
        gains = {case: row["total"] - against[case]["total"] for case, row in rows[name].items()}
        raised = [case for case, gain in gains.items() if gain > 0]
        line += (
            f"; the total moves by {min(gains.values()):+.3f} to {max(gains.values()):+.3f}; raised: {raised}"
        )
    print(line)


if __name__ == "__main__":
    main(*sys.argv[1:])
