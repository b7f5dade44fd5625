"""A run's page: one file that holds its own pictures, so it can be moved or mailed."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ..core.html import write_page
from .aggregation import Result, aggregate
from .pipeline import Evaluation
from .profiles import Profile
from .protocols import PROTOCOL_TITLES, SLOTS, Protocol
from .scorecard import Scorecard
from .tables import remarks, shown, table_lines

_TEMPLATE = Path(__file__).parent / "templates" / "report.html"
_MOST_CASES = 200


def write_report(
    path: Path, evaluation: Evaluation, results: Sequence[Result], summary: dict[str, Any], profile: Profile
) -> None:
    worst_first = sorted(evaluation.cards, key=lambda card: list(_key_figures(card).values()))[:_MOST_CASES]
    write_page(
        path,
        _TEMPLATE,
        summary=summary,
        caveat=profile.caveat,
        titles=PROTOCOL_TITLES,
        tables=[_table(result) for result in results],
        categories=_categories(evaluation.cards),
        cases=[_case(card, evaluation) for card in worst_first],
        shown=shown,
    )


def _key_figures(card: Scorecard) -> dict[str, tuple[float, Protocol]]:
    """What a case is ranked by. One case has too few questions for `case_all_correct` to say much."""
    figures = {}
    for result in aggregate(card.rows):
        if result.strict.total is not None:
            figures["total"] = result.strict.total, result.protocol
        elif "editing_accuracy" in result.strict.dimensions:
            figures["editing_accuracy"] = result.strict.dimensions["editing_accuracy"], result.protocol
    return figures


def _table(result: Result) -> dict[str, Any]:
    columns = {"strict": result.strict} | (
        {} if result.reference == result.strict else {"reference": result.reference}
    )
    lines = table_lines(result.protocol, list(columns.values()))
    return {"result": result, "columns": list(columns), "lines": lines, "remarks": remarks(result)}


def _categories(cards: Sequence[Scorecard]) -> list[dict[str, Any]]:
    """A table for each split and protocol that has labelled cases of more than one category."""
    members: dict[str, list[Scorecard]] = defaultdict(list)
    for card in cards:
        labels = {instruction.category for instruction in card.entry.case.instructions}
        members["several" if len(labels) > 1 else labels.pop() or "unlabelled"].append(card)
    tables: dict[tuple[str, str], dict[str, Result]] = defaultdict(dict)
    for category, group in sorted(members.items()):
        for result in aggregate(row for card in group for row in card.rows):
            tables[result.split, result.protocol][category] = result
    order = dict.fromkeys(slot.dimension for slot in SLOTS.values())
    return [
        {
            "split": split,
            "protocol": protocol,
            "dimensions": [it for it in order if any(it in row.strict.dimensions for row in rows.values())],
            "rows": rows,
        }
        for (split, protocol), rows in tables.items()
        if len(rows) > 1
    ]


def _case(card: Scorecard, evaluation: Evaluation) -> dict[str, Any]:
    problems = {
        (row.status, row.detail) for row in card.rows if row.status not in ("scored", "not_applicable")
    }
    questions = [
        {"question": question, "mark": card.marks[position], "answer": card.answers.get(position)}
        for position, (_, question) in enumerate(card.questions)
    ]
    return {
        "case": card.entry.case,
        "facts": card.facts,
        "previews": evaluation.previews(card),
        "figures": _key_figures(card),
        "problems": sorted(problems),
        "metrics": [row for row in card.rows if row.question_id is None and row.status != "not_applicable"],
        "questions": questions,
    }
