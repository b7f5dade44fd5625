"""What a reader must know before quoting a leaderboard."""

import re
from collections import defaultdict
from collections.abc import Sequence

from ...results.aggregation import TableKey, figures_of
from ...results.profiles import PROFILES
from ...results.statistics.intervals import few_cases_note
from ...results.statistics.matrix import ScoreMatrix
from ..table import words
from ..terminal import differences_note, marks_text, uninformative_note
from .comparability import Mismatch
from .records import Leaderboard
from .runs import ComparedRun

DOES_NOTHING = "does nothing"


def caveats(runs: Sequence[ComparedRun], forced: Sequence[Mismatch]) -> list[str]:
    """What holds for every table and chart."""
    profiles = dict.fromkeys(run.summary["profile"] for run in runs)
    warnings = [f"Forced comparison: {mismatch}." for mismatch in forced]
    warnings += [f"{run.name}: {line}" for run in runs for line in run.summary.get("alignment_warnings", [])]
    warnings += dict.fromkeys(caveat for run in runs for caveat in run.summary.get("caveats", []))
    warnings += _precision_caveats(runs)
    return warnings + [PROFILES[name].caveat for name in profiles if name in PROFILES]


def _precision_caveats(runs: Sequence[ComparedRun]) -> list[str]:
    """The device doesn't count: at one precision, a CPU and a GPU differ only by rounding."""
    users: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for run in runs:
        for model, placements in (run.summary.get("hardware") or {}).get("precision", {}).items():
            precisions = sorted(set(re.findall(r"(\w+) on ", " ".join(placements))))
            users[model][" and ".join(precisions)].append(run.name)
    return [
        f"The runs computed {model} in different precisions, which can move its scores a little: "
        + "; ".join(
            f"{precision} for {', '.join(names)}" for precision, names in sorted(by_precision.items())
        )
        + "."
        for model, by_precision in users.items()
        if len(by_precision) > 1
    ]


def uninformative_of(runs: Sequence[ComparedRun], key: TableKey) -> list[str]:
    return list(dict.fromkeys(name for run in runs for name in run.matrices[key].result.uninformative))


def figure_caveats(runs: Sequence[ComparedRun], key: TableKey) -> list[str]:
    """What goes with one leaderboard's numbers into every file."""
    uninformative = uninformative_of(runs, key)
    partial = sorted(run.name for run in runs if run.is_partial(key) and not run.is_incomplete(key))
    lacking = [f"Partial, with only some of the metrics or cases: {', '.join(partial)}."] if partial else []
    methods = {run.name: run.matrices[key].result.method for run in runs}
    is_one_method = len(set(methods.values())) == 1
    made = dict.fromkeys(
        method if is_one_method else f"{name}: {method}" for name, method in methods.items() if method
    )
    return [*made, *lacking] + ([words(uninformative_note(uninformative))] if uninformative else [])


def caveats_of_all_tables(runs: Sequence[ComparedRun]) -> list[str]:
    keys = dict.fromkeys(key for run in runs for key in run.matrices)
    lines = (
        line for key in keys for line in figure_caveats([run for run in runs if key in run.matrices], key)
    )
    return list(dict.fromkeys(lines))


def run_notes(
    runs: Sequence[ComparedRun], key: TableKey, fullest: ScoreMatrix, contenders: Sequence[str] | None
) -> list[str]:
    """`contenders` is None where no figure is fit to rank by."""
    notes = few_cases_note(len(fullest.cases))
    if absent := fullest.protocol.absent_metrics(fullest.result.strict.metrics):
        notes.append(f"Partial: no score for {words(', '.join(absent))}.")
    for run in runs:
        matrix = run.matrices[key]
        if run.is_incomplete(key):
            notes.append(f"{run.name} is not ranked: it lacks some scores. Run its evaluate command again.")
        elif contenders is not None and run.name not in contenders and matrix.result.strict.partial:
            notes.append(f"{run.name} is not ranked: it lacks {_lacking(matrix)}.")
        if matrix.result.marks:
            notes.append(f"{run.name} has marked edits: {marks_text(matrix.result.marks)}.")
        notes += _coverage_notes(run.name, matrix) + _length_notes(run, matrix)
    return notes


def baseline_notes(board: Leaderboard) -> list[str]:
    """Names the editors that the tests don't show to beat the baseline that does nothing."""
    baselines = {row.name for row in board.rows if DOES_NOTHING in row.marks}
    direction = board.rules.direction_of(board.ranked_by)
    unproven = []
    for test in board.tests:
        if test.figure != board.ranked_by or (test.first in baselines) == (test.second in baselines):
            continue
        if test.first in baselines:
            editor, lead = test.second, -test.difference.value
        else:
            editor, lead = test.first, test.difference.value
        if not (test.significant and direction * lead > 0):
            unproven.append(editor)
    names = ", ".join(dict.fromkeys(unproven))
    return [f"Not shown to beat doing nothing on {words(board.ranked_by)}: {names}."] if names else []


def _lacking(matrix: ScoreMatrix) -> str:
    cases = [f"{matrix.result.left_out} of the cases"] if matrix.result.left_out else []
    return words(", ".join(cases + matrix.protocol.absent_metrics(matrix.result.strict.metrics)))


def _coverage_notes(name: str, matrix: ScoreMatrix) -> list[str]:
    coverage = matrix.result.coverage
    differences = differences_note(matrix.result)
    if not (matrix.figures and (coverage.missing or coverage.invalid or differences)):
        return []
    figure = next(iter(matrix.figures))
    reference = matrix.protocol.shown(figures_of(matrix.result.reference).get(figure))
    if differences:
        return [f"{name}: its reference {words(figure)} is {reference}. {differences}"]
    return [
        f"{name}: {coverage.missing} missing and {coverage.invalid} invalid of {coverage.cases} cases get "
        f"the worst score. Without them its {words(figure)} is {reference}."
    ]


def _length_notes(run: ComparedRun, matrix: ScoreMatrix) -> list[str]:
    edit_rows = (run.edits.get(case_id) for case_id in matrix.cases)
    shorter = sum(row.edit.frames < row.source.frames for row in edit_rows if row and row.edit and row.source)
    if not shorter or not matrix.protocol.favours_short_edits:
        return []
    return [
        f"{run.name}: {shorter} of {len(matrix.cases)} edits are shorter than their source, "
        "which flatters consistency."
    ]
