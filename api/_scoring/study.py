"""`study`: people compare the runs' edits blind, and the metrics are checked against them."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from ...core.errors import InputError
from ...core.io.folders import exclusive
from ...evaluation.reports.leaderboard.comparability import mismatches
from ...evaluation.reports.leaderboard.notes import caveats, caveats_of_all_tables
from ...evaluation.reports.leaderboard.runs import read_runs
from ...review.study.folder import StudyFolder
from ...review.study.plan import QUESTIONS, Plan
from ...review.study.preparation import DEFAULT_CASES, chosen_dimensions, copy_videos, draw_plan, take_scores
from ...review.study.results import progress, study_notes, write_results
from ...review.study.tally import MetricAgreement, RaterAgreement, WinRate, tally


@dataclass(frozen=True)
class StudyResult:
    """What a study's votes say so far.

    `raters` says how many of the `pairs` each has judged. `caveats` are about the metrics' scores, and
    `notes` about the cases.
    """

    output: Path
    page: Path
    pairs: int
    raters: dict[str, int]
    win_rates: list[WinRate]
    rater_agreement: list[RaterAgreement]
    metric_agreement: list[MetricAgreement]
    caveats: list[str]
    notes: list[str]


def study(
    runs: Sequence[str | Path],
    output: str | Path,
    *,
    cases: int | None = None,
    dimensions: str | Sequence[str] | None = None,
    seed: int | None = None,
    names: Sequence[str] = (),
    force: bool = False,
    serve: bool = True,
    port: int | None = None,
    open_browser: bool = True,
    on_ready: Callable[[str], object] | None = None,
    stop: threading.Event | None = None,
) -> StudyResult:
    """Set up a study in `output`, or take up the one there, for which `runs` may be empty.

    With `serve`, raters vote in a browser until Ctrl-C or until `stop` is set; `on_ready` is given the
    address. The results are those of all votes so far. `cases` (30), `dimensions` (all) and `seed` (0) are
    fixed when the study is set up.
    """
    folder = StudyFolder(Path(output))
    asked = None if dimensions is None else chosen_dimensions(dimensions)
    if not runs and not folder.plan():
        raise InputError(f"{output} holds no study yet. Name two runs or more to set one up.")
    compared = read_runs(runs, names) if runs else []
    forced = mismatches(compared, force)
    count = DEFAULT_CASES if cases is None else cases
    fresh = folder.plan() or draw_plan(compared, count, asked or list(QUESTIONS), seed or 0)
    with exclusive(folder.root):
        plan = folder.plan() or fresh  # Another command may have been quicker.
        _check_unchanged(folder, plan, cases, asked, seed)
        if compared:
            take_scores(plan, compared)
            plan.caveats = caveats(compared, forced) + caveats_of_all_tables(compared)
            folder.save(plan)  # First, so that interrupted copying is taken up again.
        if compared or serve:
            copy_videos(folder, plan, compared)
            folder.save(plan)
    votes = folder.votes(plan)
    if serve:
        # The web framework takes half a second to import.
        from ...review import serving
        from ...review.study.server import study_app

        serving.serve(
            study_app(folder, plan), port=port, open_browser=open_browser, on_ready=on_ready, stop=stop
        )
        plan = folder.plan() or plan
        votes = folder.votes(plan)
    totals = tally(plan, votes)
    write_results(folder, plan, votes, totals)
    return StudyResult(
        folder.root,
        folder.page,
        plan.pairs,
        progress(votes),
        totals.win_rates,
        totals.rater_agreement,
        totals.metric_agreement,
        plan.caveats,
        study_notes(plan, votes),
    )


def _check_unchanged(
    folder: StudyFolder, plan: Plan, cases: int | None, dimensions: list[str] | None, seed: int | None
) -> None:
    settings = {
        "--cases": (cases, plan.cases_asked),
        "--dimensions": (dimensions, plan.dimensions),
        "--seed": (seed, plan.seed),
    }
    for flag, (wanted, fixed) in settings.items():
        if wanted is not None and wanted != fixed:
            shown = ",".join(fixed) if isinstance(fixed, list) else fixed
            raise InputError(
                f"The study in {folder.root} was set up with {flag} {shown}, and its votes rest on that. "
                f"Leave out {flag}, or name another folder for a new study."
            )
