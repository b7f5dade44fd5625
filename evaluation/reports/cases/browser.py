"""A leaderboard's case browser: `cases.html`, and the copies of the runs' reports whose videos it plays.

The page holds only what sorting needs. Reasons and answers are in scripts beside it, each for a few cases,
since a page that is opened from disk may load a script but can't fetch a file.
"""

import json
import shlex
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ....core.io.files import write_text
from ....core.render.html import write_page
from ..leaderboard.runs import ComparedRun
from ..run.cases import case_data
from ..run.page import figure_names, qualifiers_of
from .footage import fullest_source, placement_of

PAGE = "cases.html"
DETAILS = "cases"
_TEMPLATE = Path(__file__).parent / "templates" / PAGE
_CASES_PER_SCRIPT = 5
_JOINED = ("problems", "marks", "metrics", "questions")

Json = dict[str, Any]


@dataclass
class _Case:
    """`entries` are what the report of each run shows of the case."""

    about: Json
    runs: list[ComparedRun] = field(default_factory=list)
    entries: list[Json] = field(default_factory=list)


def write_case_browser(
    folder: Path, groups: Sequence[Sequence[ComparedRun]], places: dict[Path, str], caveats: Sequence[str]
) -> None:
    """`places` has, by each run's folder, where the board keeps its copy."""
    runs = [run for group in groups for run in group]
    editors = list(dict.fromkeys(run.name for run in runs))
    matrices = [matrix for run in runs for matrix in run.matrices.values()]
    figures = figure_names(matrices)
    cases = [case for group in groups for case in _cases(group, is_one_of_several=len(groups) > 1)]
    details = [_details(case, places) for case in cases]
    for number, start in enumerate(range(0, len(cases), _CASES_PER_SCRIPT)):
        text = json.dumps(details[start : start + _CASES_PER_SCRIPT], separators=(",", ":"))
        write_text(folder / DETAILS / f"{number}.js", f"takeDetails({number}, {text});\n")
    data = {
        "editors": editors,
        "figures": figures,
        "qualifiers": qualifiers_of(matrices),
        "perScript": _CASES_PER_SCRIPT,
        "cases": [
            case.about | {"shares": _shares(one, editors, figures)}
            for case, one in zip(cases, details, strict=True)
        ],
    }
    datasets = list(dict.fromkeys(run.summary["dataset"].get("name") for run in runs))
    write_page(folder / PAGE, _TEMPLATE, data=data, datasets=datasets, caveats=caveats)


def _cases(runs: Sequence[ComparedRun], is_one_of_several: bool) -> list[_Case]:
    """A forced comparison may have two cases under one id, and their instructions tell them apart."""
    cases: dict[tuple[str, ...], _Case] = {}
    for run in runs:
        benchmark = [str(run.summary["dataset"].get("name"))] if is_one_of_several else []
        entries = {entry["id"]: entry for entry in case_data(run.folder, run.rows, run.matrices.values())}
        for entry in (entries[name] for name in dict.fromkeys(row.case_id for row in run.rows)):
            known = run.cases.get(entry["id"])
            texts = [instruction.text for instruction in known.instructions] if known else []
            about = {"id": entry["id"], "split": entry["split"], "instructions": texts}
            about["labels"] = [*benchmark, *entry["labels"]]
            case = cases.setdefault((entry["id"], *texts), _Case(about))
            case.runs.append(run)
            case.entries.append(entry)
    for case in cases.values():
        case.about["marks"] = sorted({mark for entry in case.entries for mark, _ in entry["marks"]})
    return list(cases.values())


def _details(case: _Case, places: dict[Path, str]) -> Json:
    case_id = case.about["id"]
    fullest = fullest_source(case.runs, case_id)
    source, reach = None, 1.0
    edits: dict[str, Json] = {}
    if fullest:
        run, placement = fullest
        reach = placement.covers
        links = case.entries[case.runs.index(run)]["videos"]
        source = links and {
            "video": f"{places[run.folder.root]}/{links[0]}",
            "aspect": round(placement.crop.width / placement.crop.height, 3),
            "cutFor": None if placement.is_whole else run.name,
        }
    for run, entry in zip(case.runs, case.entries, strict=True):
        placement = placement_of(run, case_id)
        edit = edits.setdefault(run.name, {"figures": {}} | {name: [] for name in _JOINED})
        edit["figures"] |= entry["figures"]
        for name in _JOINED:  # One model may have a run for each table.
            edit[name] += [item for item in entry[name] if item not in edit[name] or name == "questions"]
        edit["isJudged"] = bool(edit["metrics"] or edit["questions"])
        if placement:
            edit |= {"shape": entry["shapes"][1], "arguments": _arguments(run)}
        if placement and entry["videos"]:
            edit["video"] = f"{places[run.folder.root]}/{entry['videos'][1]}"
            edit["covers"] = round(placement.covers / reach, 4)
    return {"source": source or None, "edits": edits, "argument": shlex.quote(f"--case={case_id}")}


def _arguments(run: ComparedRun) -> list[str]:
    """What names the run to `ivekit figure`: its path, and its `--name` if that isn't its own."""
    path = str(run.folder.root)
    name = shlex.quote(f"--name={run.name}")
    is_own = run.name == run.summary.get("editor")
    return [shlex.quote(f"./{path}" if path.startswith("-") else path), name, "" if is_own else name]


def _shares(details: Json, editors: Sequence[str], figures: Sequence[str]) -> list[list[int | None] | None]:
    """Each editor's figures, from 0 to 100,000 over their ranges. An edit that wasn't judged has none."""

    def of_edit(edit: Json) -> list[int | None]:
        return [
            round(100_000 * edit["figures"][name][1]) if name in edit["figures"] else None for name in figures
        ]

    edits = (details["edits"].get(name) for name in editors)
    return [of_edit(edit) if edit and edit["isJudged"] else None for edit in edits]
