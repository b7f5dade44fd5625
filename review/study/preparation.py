"""Drawing a study's cases from the runs, and taking an earlier study up again."""

import secrets
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import combinations, islice
from operator import itemgetter

from ...core.cache import fingerprint
from ...core.errors import InputError, IvekitError, suggest
from ...core.execution.executor import open_executor
from ...core.execution.worker import Failure
from ...core.io.progress import announce, track
from ...core.records import Case
from ...evaluation.reports.cases.footage import Footage, placement_of
from ...evaluation.reports.leaderboard.comparability import shared_cases
from ...evaluation.reports.leaderboard.runs import ComparedRun
from ...evaluation.results.aggregation import figures_of
from .folder import StudyFolder
from .footage import MOVED_SOURCES, Originals, copies_for, copy_for_browser, find_originals
from .plan import QUESTIONS, Candidate, Plan, StudyCase

DEFAULT_CASES = 30


def chosen_dimensions(names: str | Sequence[str]) -> list[str]:
    if isinstance(names, str):
        names = names.split(",")
    asked = [name.strip() for name in names]
    for name in asked or [""]:
        if name not in QUESTIONS:
            raise InputError(f"Unknown dimension '{name}'. {suggest(name, QUESTIONS)}")
    return [name for name in QUESTIONS if name in asked]


def draw_plan(runs: Sequence[ComparedRun], count: int, dimensions: Sequence[str], seed: int) -> Plan:
    """Draw a new study's cases.

    It takes only those that every run has a readable edit for, so that all editors meet the same opponents.
    """
    if len(runs) < 2:
        raise InputError("A study compares editors. Name at least two runs.")
    if count < 1:
        raise InputError(f"A study needs at least 1 case, not {count}.")
    shared = set.intersection(*(shared_cases(*pair) for pair in combinations(runs, 2)))
    readable = [case_id for case_id in shared if all(placement_of(run, case_id) for run in runs)]
    if not readable:
        raise InputError("No case has a readable edit in every run. Leave out a run that lacks them.")
    footage = Footage(runs)
    known = [case for case_id in readable if (case := footage.case(case_id))]
    found = ((case, find_originals(footage, runs, case.id)) for case in _in_turns(known, seed))
    usable = ((case, originals) for case, originals in found if originals)
    cases = [_study_case(case, runs, originals) for case, originals in islice(usable, count)]
    if not cases:
        raise InputError(
            "The runs' videos can't be found: they hold no copies, and their dataset or edits have moved or "
            "changed. Run their evaluate commands again."
        )
    plan = {
        "dataset": str(runs[0].summary["dataset"].get("name")),
        "editors": [run.name for run in runs],
        "dimensions": dimensions,
        "seed": seed,
        "cases_asked": count,
        "cases": cases,
        "left_out": len(shared) - len(readable),
    }
    return Plan.model_validate(plan)


def _study_case(case: Case, runs: Sequence[ComparedRun], originals: Originals) -> StudyCase:
    """Edits that show the same part of the source share one video of it."""
    parts: dict[object, str] = defaultdict(_random_name)
    edits = {}
    for run in runs:
        placement = placement_of(run, case.id)
        assert placement
        edit = Candidate(video=_random_name(), sha256=run.edits[case.id].sha256, covers=placement.covers)
        if originals.source is None:  # Each run's own copy has its edit's shape and number of frames.
            edit.source = parts[placement.edit.model_dump_json(), placement.alignment]
        elif not placement.is_whole:
            edit.source = parts[placement.crop, placement.end]
        if len(placement.source_frames) < placement.edit.frames:
            edit.frames = len(placement.source_frames)
        edits[run.name] = edit
    texts = [instruction.text for instruction in case.instructions]
    return StudyCase(id=case.id, instructions=texts, source=_random_name(), edits=edits)


def take_scores(plan: Plan, runs: Sequence[ComparedRun]) -> None:
    """Put the runs' scores into the plan.

    The same edits may have been scored again since, by another judge, and the votes still hold.
    """
    names = [run.name for run in runs]
    if sorted(names) != sorted(plan.editors):
        raise InputError(
            f"This study compares {', '.join(plan.editors)}, not {', '.join(names)}. "
            "Name those runs, or another folder for a new study."
        )
    for run in runs:
        for case in plan.cases:
            edit_row = run.edits.get(case.id)
            edit = case.edits[run.name]
            if not edit_row or edit_row.sha256 != edit.sha256:
                raise InputError(
                    f"{run.folder.root} no longer has the edit of {case.id} that this study shows. "
                    "Leave out the runs to go on with it, or name another folder for a new study."
                )
            results = [matrix.cases[case.id] for matrix in run.matrices.values() if case.id in matrix.cases]
            edit.scores = {
                name: value for result in results for name, value in figures_of(result.reference).items()
            }


def copy_videos(folder: StudyFolder, plan: Plan, runs: Sequence[ComparedRun]) -> None:
    """Copy into the study the videos that aren't there yet."""
    footage = Footage(runs)
    tasks = []
    for case in plan.cases:
        if all((folder.media / name).is_file() for name in case.videos):
            continue
        originals = find_originals(footage, runs, case.id) if runs else None
        if not originals:
            raise InputError(
                f"{folder.media} lacks videos of case {case.id}. Run the command again with its runs."
            )
        case.full_size, case.true_source = originals.full_size, originals.source is not None
        tasks += copies_for(case, runs, originals, folder.media)
    if moved := sum(not case.true_source for case in plan.cases):
        announce(MOVED_SOURCES.format(moved))
    # By their random names, so that the files' times don't tell the editors apart.
    tasks.sort(key=lambda task: task.path)
    with open_executor("local", None) as pool:
        for task, outcome in track(pool.map(copy_for_browser, tasks), len(tasks), "Copying videos"):
            if isinstance(outcome, Failure):
                raise IvekitError(f"Can't copy {task.original}: {outcome.detail}. Run the command again.")


def _in_turns(cases: Sequence[Case], seed: int) -> list[Case]:
    """The cases shuffled, with the categories taking turns, so that a small study has some of each."""
    taken: Counter[str | None] = Counter()
    turns = []
    for case in sorted(cases, key=lambda case: fingerprint(seed, case.id)):
        category = case.instructions[0].category
        turns.append((taken[category], case))
        taken[category] += 1
    return [case for _, case in sorted(turns, key=itemgetter(0))]


def _random_name() -> str:
    return f"{secrets.token_hex(12)}.mp4"
