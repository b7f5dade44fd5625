"""The folder that `compare` writes."""

from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ....core.io.backups import back_up
from ....core.io.documents import read_json
from ....core.io.files import link_or_copy, sha256_of, write_json, write_text
from ....core.io.folders import check_format_version, check_output_folder, exclusive
from ....core.io.text import first_few, slug
from ....core.render.html import write_page
from ..cases import browser
from ..cases.copies import copy_reports, report_places
from ..markup import latex, latex_figures, markdown
from . import headlines
from .charts import LeaderboardChart, charts_of
from .comparability import Mismatch
from .notes import caveats
from .records import Leaderboard
from .runs import ComparedRun
from .spreadsheets import write_spreadsheets
from .tables import tables_of, title_of

FORMAT_VERSION = 1
_TEMPLATE = Path(__file__).parent / "templates" / "leaderboard.html"


class ComparisonFolder:
    def __init__(self, root: Path) -> None:
        self.root = root
        self.page = root / "leaderboard.html"
        self._manifest = root / "comparison.json"
        check_output_folder(root, self._manifest.name, "comparison")
        self.notes: list[str] = []
        self._earlier: dict[str, Any] = {}
        if self._manifest.exists():
            self._earlier = read_json(self._manifest)
            check_format_version(self._earlier, self._manifest, FORMAT_VERSION)

    def write(
        self,
        groups: Sequence[Sequence[ComparedRun]],
        forced: Sequence[Mismatch],
        boards: Sequence[Leaderboard],
    ) -> tuple[Path, ...]:
        """Returns the files of the table of headlines, if there is one."""
        runs = [run for group in groups for run in group]
        places = report_places(runs)
        editors = list(dict.fromkeys(run.name for run in runs))
        overview = headlines.headline_table(boards)
        overview_files = headlines.FILES if overview else ()
        charts_by_board = [charts_of(board, editors) for board in boards]
        sections = [
            {
                "title": title_of(board.split, board.rules),
                "tables": tables_of(board),
                "charts": [(chart, chart.inline(board)) for chart in charts],
            }
            for board, charts in zip(boards, charts_by_board, strict=True)
        ]
        pictures = {
            f"{stem}-{chart.name}": (chart, board)
            for stem, board, charts in zip(_stems(boards), boards, charts_by_board, strict=True)
            for chart in charts
        }
        descriptions = [_describe(run, places[run.folder.root]) for run in runs]
        manifest = {
            "format_version": FORMAT_VERSION,
            "runs": descriptions,
            "mismatches": [str(mismatch) for mismatch in forced],
            "charts": [f"{stem}.{kind}" for kind in ("svg", "pdf") for stem in pictures],
            "headlines": overview_files,
            "leaderboards": [asdict(board) for board in boards],
        }
        with TemporaryDirectory(prefix="ivekit-") as scratch:
            drafts = Path(scratch)
            _write_charts(drafts, pictures)
            browser.write_case_browser(drafts, groups, places, caveats(runs, forced))
            write_spreadsheets(drafts, boards)
            if overview:
                headlines.write_headlines(drafts, boards, overview)
            tables = {section["title"]: section["tables"] for section in sections}
            write_text(drafts / "leaderboard.md", markdown(tables))
            write_text(drafts / "leaderboard.tex", latex(tables))
            profiles = " and ".join(dict.fromkeys(about["profile"] for about in descriptions))
            write_page(
                drafts / self.page.name,
                _TEMPLATE,
                datasets=list(dict.fromkeys(about["dataset"] for about in descriptions)),
                facts=["1 run" if len(runs) == 1 else f"{len(runs)} runs", f"{profiles} profile"],
                caveats=caveats(runs, forced),
                sections=sections,
                headlines=overview,
                runs=descriptions,
            )
            with exclusive(self.root):
                self._take_over(drafts, manifest)
                copy_reports(self.root, runs)
        return tuple(self.root / name for name in overview_files)

    def _take_over(self, drafts: Path, manifest: dict[str, Any]) -> None:
        """Put the drafts in the place of the earlier files. Those that a person has edited are backed up."""
        written = (path for path in sorted(drafts.rglob("*")) if path.is_file())
        hashes = {path.relative_to(drafts).as_posix(): sha256_of(path) for path in written}
        obsolete = [name for name in self._earlier_extras() if name not in hashes]
        earlier_hashes = self._earlier.get("files", {})
        edited = [
            name
            for name in (*hashes, *obsolete)
            if (self.root / name).is_file()
            and sha256_of(self.root / name) not in (earlier_hashes.get(name), hashes.get(name))
        ]
        if edited:
            backup = back_up(self.root, [self.root / name for name in edited])
            self.notes.append(f"What may have been edited by hand is kept in {backup}: {first_few(edited)}.")
        for name in obsolete:
            (self.root / name).unlink(missing_ok=True)
        write_json(self._manifest, manifest | {"files": hashes})
        for name in hashes:
            link_or_copy(drafts / name, self.root / name)

    def _earlier_extras(self) -> list[str]:
        """The files of the last comparison that not every one has."""
        charts = (path.name for path in (self.root / "charts").glob("*"))
        names = [f"charts/{name}" for name in charts if name in self._earlier.get("charts", [])]
        scripts = (f"{browser.DETAILS}/{path.name}" for path in (self.root / browser.DETAILS).glob("*.js"))
        names += [name for name in scripts if name in self._earlier.get("files", {})]
        return names + [name for name in headlines.FILES if name in self._earlier.get("headlines", [])]


def _describe(run: ComparedRun, place: str) -> dict[str, Any]:
    return {
        "name": run.name,
        "report": f"{place}/{run.folder.report.name}" if run.folder.report.exists() else None,
        "dataset": run.summary["dataset"].get("name"),
        "profile": run.summary["profile"],
        "judges": [judge.get("model") for judge in run.judges],
        "created": run.summary.get("created", ""),
    }


def _write_charts(folder: Path, charts: dict[str, tuple[LeaderboardChart, Leaderboard]]) -> None:
    captions = {}
    for stem, (chart, board) in charts.items():
        chart.write(board, folder / "charts", stem)
        captions[f"charts/{stem}.pdf"] = f"{chart.title}: {title_of(board.split, board.rules)}."
    write_text(folder / "charts.tex", latex_figures(captions))


def _stems(boards: Sequence[Leaderboard]) -> list[str]:
    """File names for the charts. Two splits may be spelled alike once their odd characters are gone."""
    stems = [f"{slug(board.split)[:60]}-{board.protocol}" for board in boards]
    return [stem if stems.count(stem) == 1 else f"{stem}-{number}" for number, stem in enumerate(stems, 1)]
