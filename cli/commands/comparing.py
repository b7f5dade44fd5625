"""The commands that set runs side by side."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, BadParameter, Option

from ..output.printing import finish, say, show_table
from .review import NoBrowser, Port

if TYPE_CHECKING:
    from ...evaluation.reports.table import Table

_Names = Annotated[
    list[str] | None,
    Option(
        "--name",
        metavar="NAME",
        help="What to call a run; once for each, in order. One model's runs share a name.",
    ),
]
_Force = Annotated[
    bool, Option("--force", help="Go on with runs of different datasets, profiles or judges, and mark them.")
]


def compare(
    runs: Annotated[
        list[Path],
        Argument(metavar="RUN...", help="Folders that evaluate wrote, or an evaluator's result files."),
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The folder for page, tables and charts.")
    ],
    names: _Names = None,
    force: _Force = False,
) -> None:
    """Rank runs, with intervals and paired tests."""
    from ... import api
    from ...evaluation.reports.leaderboard.tables import brief_ranking

    result = api.compare(runs, output, names=names or (), force=force)
    for board in result.leaderboards:
        _show(brief_ranking(board))
        if tests := [test for test in board.tests if test.figure == board.ranked_by]:
            significant = sum(test.significant for test in tests)
            say(f"Pairs that differ beyond chance: {significant} of {len(tests)}.")
        say()
    say(f"Leaderboard: {result.page}, also as .md, .csv and .tex")
    say(f"Each case across the editors: {result.case_browser}")
    if result.headlines:
        say(f"One row a model: {result.headlines[0]}, also as .tex and .csv")
    for note in result.notes:
        say(note)
    is_one_dataset = len({board.dataset for board in result.leaderboards}) == 1
    have_videos = all((run / "summary.json").exists() for run in runs)
    if len(runs) > 1 and not result.mismatches and is_one_dataset and have_videos:
        naming = [part for name in names or () for part in ("--name", name)]
        named_output = output if output.name else output.absolute()  # "." has no name to add to.
        finish([], "study", *runs, *naming, "-o", f"{named_output}-study")


def figure(
    runs: Annotated[list[Path], Argument(metavar="RUN...", help="Folders that evaluate wrote: a row each.")],
    case: Annotated[str, Option("--case", metavar="ID", help="The case to show.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FILE", help="A .png, .pdf or .mp4 file.")],
    moments: Annotated[
        int | None, Option("--moments", metavar="N", help="Evenly spread columns; 4 by default.")
    ] = None,
    at: Annotated[
        str | None, Option("--at", metavar="S,S", help="A column at each of these seconds of the source.")
    ] = None,
    width: Annotated[
        float | None, Option("--width", metavar="INCHES", help="3.25 by default, a paper's column.")
    ] = None,
    names: _Names = None,
) -> None:
    """Draw one case across editors, for a paper or a talk."""
    from ... import api

    try:
        seconds = [float(time) for time in at.split(",")] if at else []
    except ValueError:
        raise BadParameter(f"Give seconds, as in 0,1.5,3, and not '{at}'.", param_hint="--at") from None
    result = api.figure(runs, output, case=case, names=names or (), moments=moments, at=seconds, width=width)
    for note in result.notes:
        say(note)
    say(f"Figure: {result.output}")


def study(
    output: Annotated[
        Path, Option("--output", "-o", metavar="DIR", help="The folder for videos, votes and results.")
    ],
    runs: Annotated[
        list[Path] | None,
        Argument(metavar="RUN...", help="Two runs or more. A study that is set up needs none."),
    ] = None,
    cases: Annotated[
        int | None, Option("--cases", min=1, metavar="N", help="Cases to draw; 30 by default.")
    ] = None,
    dimensions: Annotated[
        str | None,
        Option("--dimensions", metavar="A,B", help="Only these of compliance, quality and fidelity."),
    ] = None,
    seed: Annotated[int | None, Option("--seed", metavar="N", help="Draws other cases.")] = None,
    results: Annotated[
        bool, Option("--results", help="Only give the results so far; start no server.")
    ] = False,
    port: Port = None,
    no_browser: NoBrowser = False,
    names: _Names = None,
    force: _Force = False,
) -> None:
    """Have people compare edits blind, and check the metrics against them."""
    from ... import api
    from ...review.study.results import metric_table, rater_table, win_table

    result = api.study(
        runs or (),
        output,
        cases=cases,
        dimensions=dimensions,
        seed=seed,
        names=names or (),
        force=force,
        serve=not results,
        port=port,
        open_browser=not no_browser,
        on_ready=lambda url: say(
            f"Raters open {url}\nVotes are saved as they come. Ctrl-C stops and gives the results."
        ),
    )
    say()
    for table in (
        win_table(result.win_rates, result.notes),
        rater_table(result.rater_agreement),
        metric_table(result.metric_agreement, result.caveats),
    ):
        if table.rows:
            _show(table)
            say()
    finished = sum(done == result.pairs for done in result.raters.values())
    say(f"Raters: {len(result.raters)}, of whom {finished} judged all {result.pairs} pairs.")
    say(f"Results: {result.page}")
    finish([], "study", "-o", output)


def _show(table: "Table") -> None:
    show_table(table.columns, (row.cells for row in table.rows), table.title)
    for note in table.notes:
        say(note)
