"""Results for each kind of edit."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby

from ...core.records import Case
from .aggregation import Result, aggregate
from .labels import OF_AN_INSTRUCTION, find_label, values_of
from .protocols import Protocols
from .rows import ScoreRow
from .weights import Weights

GROUPINGS = ("category", "subcategory", "operation", "instructions")
"""Those that every run is broken down by."""
UNLABELLED = "unlabelled"


def break_down(
    rows: Iterable[ScoreRow],
    cases: Sequence[Case],
    by: str,
    protocols: Protocols,
    weights: Weights | None = None,
    left_out: Mapping[str, int] | None = None,
) -> dict[str, list[Result]]:
    """The results under each label. A question about one instruction goes by that instruction's label."""
    by = find_label(by, cases, "Results can't be grouped by")
    cases_by_id = {case.id: case for case in cases}
    groups = defaultdict(list)
    for (case_id, group), group_rows in groupby(rows, lambda row: (row.case_id, row.group)):
        groups[_label(cases_by_id[case_id], group, by)] += group_rows
    return {label: aggregate(groups[label], protocols, weights, left_out) for label in sorted(groups)}


def _label(case: Case, group: int | None, by: str) -> str:
    labels = values_of(case, by)
    # A checklist may end with one more group, which is about the whole case.
    groups_follow_instructions = len(case.checklist) - len(case.instructions) in (0, 1)
    is_about_one = group is not None and group < len(case.instructions) and groups_follow_instructions
    if by in OF_AN_INSTRUCTION and group is not None and is_about_one:
        labels = {OF_AN_INSTRUCTION[by](case.instructions[group])}
    if len(labels) > 1:
        return "several"
    return labels.pop() or UNLABELLED
