"""A study's results as tables and as a page. The raters' server never shows them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from statistics import fmean

from ...core.io.files import write_json
from ...core.render.html import write_page
from ...evaluation.reports.table import Cell, Row, Table, number, words
from ...evaluation.results.statistics.intervals import Estimate, few_cases_note
from .folder import StudyFolder
from .footage import MOVED_SOURCES
from .plan import FORMAT_VERSION, Plan, RaterVote, rater_key
from .tally import MetricAgreement, RaterAgreement, Tally, WinRate

_TEMPLATE = Path(__file__).parent / "templates" / "results.html"


def progress(votes: Sequence[RaterVote]) -> dict[str, int]:
    """How many pairs each rater has judged."""
    names = {rater_key(vote.rater): vote.rater for vote in reversed(votes)}
    pairs = {(rater_key(vote.rater), vote.case_id, vote.pair) for vote in votes}
    return {names[key]: count for key, count in sorted(Counter(pair[0] for pair in pairs).items())}


def write_results(folder: StudyFolder, plan: Plan, votes: Sequence[RaterVote], tally: Tally) -> None:
    raters = progress(votes)
    facts = {"format_version": FORMAT_VERSION, "pairs": plan.pairs, "raters": raters, "caveats": plan.caveats}
    write_json(folder.results, facts | asdict(tally))
    write_page(
        folder.page,
        _TEMPLATE,
        plan=plan,
        raters=raters,
        wins=win_table(tally.win_rates, study_notes(plan, votes)),
        head_to_head=_head_to_head_table(tally.win_rates),
        agreement=rater_table(tally.rater_agreement),
        metrics=metric_table(tally.metric_agreement, plan.caveats),
    )


def win_table(rates: Sequence[WinRate], notes: Sequence[str]) -> Table:
    dimensions = list(dict.fromkeys(win.dimension for win in rates))
    overall = {(win.editor, win.dimension): win.rate for win in rates if win.opponent is None}

    def mean_rate(editor: str) -> float:
        return fmean(rate.value for (name, _), rate in overall.items() if name == editor)

    editors = sorted(dict.fromkeys(win.editor for win in rates), key=mean_rate, reverse=True)
    rows = [
        Row([Cell(name), *(_percent(overall.get((name, dimension))) for dimension in dimensions)])
        for name in editors
    ]
    method = "“Hard to tell” counts as half a win. Brackets hold 95% bootstrap intervals over cases."
    return Table("Win rates, in %", ["editor", *dimensions], rows, 1, [method, *notes])


def rater_table(agreements: Sequence[RaterAgreement]) -> Table:
    rows = [
        Row(
            [
                Cell(agreement.dimension),
                number(100 * agreement.same_answer, ".0f"),
                number(agreement.kappa, ".2f"),
                number(agreement.pairs, "d"),
            ]
        )
        for agreement in agreements
    ]
    method = "Over the pairs with two raters or more. Fleiss' kappa is 0 for chance and 1 for full agreement."
    return Table(
        "Agreement between raters", ["dimension", "same answer, %", "kappa", "pairs"], rows, 1, [method]
    )


def metric_table(agreements: Sequence[MetricAgreement], caveats: Sequence[str]) -> Table:
    rows = [
        Row(
            [
                Cell(agreement.dimension),
                Cell(words(agreement.metric)),
                _percent(agreement.same_winner),
                number(agreement.decided, "d"),
                number(agreement.rho, ".2f"),
                number(agreement.pairs, "d"),
            ]
        )
        for agreement in agreements
    ]
    method = (
        "Same winner is over the decided pairs, in which the raters lean one way; chance gives 50%. "
        "Spearman's rho sets the metric's gap against the raters' lean, over all pairs."
    )
    columns = ["dimension", "metric", "same winner, %", "decided", "rho", "pairs"]
    return Table("Agreement of the metrics with the raters", columns, rows, 2, [method, *caveats])


def _head_to_head_table(rates: Sequence[WinRate]) -> Table:
    dimensions = list(dict.fromkeys(win.dimension for win in rates))
    cells_by_pair: dict[tuple[str, str], dict[str, Cell]] = {}
    for win in rates:
        if win.opponent is not None and (win.opponent, win.editor) not in cells_by_pair:
            cell = Cell(f"{100 * win.rate.value:.0f}", f"{win.wins}–{win.ties}–{win.losses}", win.rate.value)
            cells_by_pair.setdefault((win.editor, win.opponent), {})[win.dimension] = cell
    rows = [
        Row([*map(Cell, pair), *(cells.get(dimension, Cell("-")) for dimension in dimensions)])
        for pair, cells in cells_by_pair.items()
    ]
    method = "The first editor's win rate, above its wins, ties and losses."
    return Table("Head to head, in %", ["first", "second", *dimensions], rows, 2, [method])


def study_notes(plan: Plan, votes: Sequence[RaterVote]) -> list[str]:
    notes = few_cases_note(len({vote.case_id for vote in votes}))
    if plan.left_out:
        notes.append(f"Cases left out because some run has no readable edit for them: {plan.left_out}.")
    if small := sum(not case.full_size for case in plan.cases):
        notes.append(f"Cases shown as small copies, since the edits had moved or changed: {small}.")
    if moved := sum(not case.true_source for case in plan.cases):
        notes.append(MOVED_SOURCES.format(moved))
    return notes


def _percent(share: Estimate | None) -> Cell:
    if share is None:
        return Cell("-")
    interval = ""
    if share.low is not None and share.high is not None:
        interval = f"[{100 * share.low:.0f}, {100 * share.high:.0f}]"
    return Cell(f"{100 * share.value:.0f}", interval, share.value)
