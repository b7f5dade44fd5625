"""`compat coinve`: the flags and the four files of CoinVE-Bench's evaluator."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path

from ..core.cache import Cache, fingerprint
from ..core.errors import InputError, suggest
from ..core.models.chat import Chat
from ..core.models.ledger import Ledger, Usage
from ..core.models.settings import ModelSettings
from ..core.workfolder import exclusive
from ..evaluation.aggregation import Result, aggregate
from ..evaluation.checklists import OFFICIAL_JUDGE
from ..evaluation.checklists.batches import PublishedBatches
from ..evaluation.checklists.evaluated import Sheet, is_json_lines, read_sheets, resumed
from ..evaluation.checklists.published import published_wording
from ..evaluation.checklists.reference_files import ReferenceFiles
from ..evaluation.checklists.reference_rounds import Rounds, plan_jobs
from ..evaluation.checklists.sitting import Sitting
from ..evaluation.judge import Judge

_FORMATS = ("auto", "json", "jsonl")
_KEY = "GEMINI_API_KEY"


@dataclass(frozen=True)
class CompatCoinveResult:
    """The four files hold the reference's figures, and `results` has the strict ones beside them.

    `failures` names what our side failed to judge, which a rerun retries.
    """

    evaluated: Path
    stats: Path
    per_case: Path
    errors: Path
    results: list[Result]
    failures: list[str]
    warnings: list[str]
    usage: list[Usage]


def compat_coinve(
    input: str | Path,
    gen_video_dir: str | Path | None = None,
    *,
    gen_video_ext: str = ".mp4",
    prompt_dir: str | Path | None = None,
    model: str = OFFICIAL_JUDGE.removeprefix("gemini/"),
    workers: int = 8,
    limit: int = 0,
    overwrite: bool = False,
    only_aggregate: bool = False,
    flush_every: int = 20,
    max_rounds: int = 10,
    round_sleep: float = 30,
    out_dir: str | Path | None = None,
    outputs_root: str | Path = "outputs",
    output_name: str | None = None,
    evaluated_format: str = "auto",
    evaluated_suffix: str | None = None,
    stats_suffix: str = "_stats.json",
    per_case_suffix: str = "_per_case.json",
    errors_suffix: str = "_eval.errors.json",
    timestamp: bool = False,
    timestamp_tag: str | None = None,
) -> CompatCoinveResult:
    """Judge the checklist file `input` with Gemini. Each argument is the reference's flag of that name."""
    checklist, edits = Path(input).resolve(), Path(gen_video_dir).resolve() if gen_video_dir else None
    if evaluated_format not in _FORMATS:
        raise InputError(
            f"Unknown --evaluated-format '{evaluated_format}'. {suggest(evaluated_format, _FORMATS)}"
        )
    if min(workers, max_rounds) < 1 or round_sleep < 0:
        raise InputError("--workers and --max-rounds must be 1 or more, and --round-sleep 0 or more.")
    if overwrite and only_aggregate:
        raise InputError("--overwrite would leave --only-aggregate no answers to count. Drop one of them.")
    if not (edits.is_dir() if edits else only_aggregate):
        raise InputError("--gen-video-dir must name the folder of edits, unless --only-aggregate is given.")
    given = read_sheets(checklist)
    name = output_name or (edits and edits.name)
    folder = Path(out_dir or (Path(outputs_root, name) if name else checklist.parent)).resolve()
    as_lines = is_json_lines(checklist) if evaluated_format == "auto" else evaluated_format == "jsonl"
    evaluated_suffix = evaluated_suffix or ("_evaluated.jsonl" if as_lines else "_evaluated.json")
    suffixes = (evaluated_suffix, stats_suffix, per_case_suffix, errors_suffix)
    tag = timestamp_tag or (f"{datetime.now():%Y%m%d_%H%M%S}" if timestamp else "")
    files = ReferenceFiles.beside(checklist, folder, suffixes, tag, as_lines=as_lines)
    cache, ledger, failures = Cache(), Ledger(), []
    with _journal(files.evaluated, cache, fresh=overwrite) as journal:
        earlier = read_sheets(files.evaluated) if files.evaluated.exists() and not overwrite else []
        everything, errors = resumed(given, earlier), files.earlier_errors()
        for slot in (slot for sheet in everything for slot in sheet.slots if overwrite):
            slot.clear()
        sheets = everything[:limit] if limit > 0 else everything
        # Cases past the limit stay in the file if they have answers, which have been paid for.
        kept = sheets + [it for it in everything[len(sheets) :] if len(it.open_slots) < len(it.slots)]
        warnings = _mismatches(given, earlier, files.evaluated, None if only_aggregate else edits)
        rows = [sheet.row(slot) for sheet in sheets for slot in sheet.slots]
        if edits and not only_aggregate:
            jobs = plan_jobs(sheets, checklist, edits, gen_video_ext)
            for job in jobs:
                job.sheet.name_edit(job.edit)
            if any(job.pending for job in jobs):
                wording = published_wording(cache, Path(prompt_dir) if prompt_dir else None)
                warnings += wording.departures
                with Chat(_judge(model, workers), journal, ledger) as chat:
                    sitting = Sitting(chat, PublishedBatches(Judge(chat, None), wording), journal)
                    rounds = Rounds(chat, sitting, journal, errors)
                    rounds.run(
                        jobs, max_rounds, round_sleep, flush_every, lambda: files.save_progress(kept, errors)
                    )
            rows = [row for job in jobs for row in job.rows]
            failures = [it for job in jobs if (it := job.problem("failed"))]
            warnings += [it for job in jobs if (it := job.problem("invalid") or job.problem("missing"))]
        files.save_progress(kept, errors)
        files.save_stats(sheets)
    paths = files.evaluated, files.stats, files.per_case, files.errors
    return CompatCoinveResult(*paths, aggregate(rows), failures, warnings, ledger.usage())


@contextmanager
def _journal(evaluated: Path, cache: Cache, *, fresh: bool) -> Iterator[Cache]:
    """A cache for replies until they are in the evaluated file, so that a kill between flushes costs nothing.

    The shared cache won't do: as with the reference, another output folder means another opinion.
    """
    try:
        evaluated.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Can't write to {evaluated.parent}: {error.strerror}.") from error
    folder = cache.root / "journals" / fingerprint(str(evaluated))
    with exclusive(folder):
        if fresh:
            shutil.rmtree(folder / "entries", ignore_errors=True)
        yield Cache(folder / "entries")
        shutil.rmtree(folder / "entries", ignore_errors=True)


def _judge(model: str, workers: int) -> ModelSettings:
    """The reference reads only its own key variable, where the SDK would prefer GOOGLE_API_KEY."""
    if not (name := model.removeprefix("gemini/")):
        raise InputError(f"--model is empty. Name a Gemini model, such as {OFFICIAL_JUDGE}.")
    variable = _KEY if os.environ.get(_KEY) else None
    return ModelSettings(name=f"gemini/{name}", concurrency=workers, api_key_env=variable)


def _mismatches(given: list[Sheet], earlier: list[Sheet], evaluated: Path, edits: Path | None) -> list[str]:
    """Signs that the file being resumed belongs to another checklist or another model."""
    by_id, found = {sheet.case.id: sheet for sheet in given}, []
    ids = [it.case.id for it in earlier if it.case.id not in by_id or not it.asks_the_same(by_id[it.case.id])]
    if ids:
        found.append(
            f"{evaluated.name} differs from the input in {len(ids)} of its cases, such as {ids[0]}, and its "
            "own questions are used. To use the input's, pass --overwrite."
        )
    folders = (Path(str(it.record["edit_video"])).parent for it in earlier if it.record.get("edit_video"))
    if edits and (other := next((folder for folder in folders if folder != edits), None)):
        found.append(
            f"The answers in {evaluated.name} are about the videos in {other}. "
            "If those are another model's, pass --overwrite."
        )
    return found
