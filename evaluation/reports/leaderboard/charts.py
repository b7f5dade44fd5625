"""A leaderboard's charts. They show the ranked runs, best first, as far as the colours go."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ....core.io.files import write_text
from ....core.render.charts import (
    COLORS,
    INK,
    add_legend,
    add_small_print,
    chart,
    label_rows,
    write_pdf_chart,
)
from ..table import words
from .notes import DOES_NOTHING
from .records import Leaderboard, Standing
from .tables import categories_in, metrics_in, title_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_RUNS = len(COLORS) - 1
_CENTRE = 0.15


@dataclass(frozen=True)
class LeaderboardChart:
    name: str
    title: str
    caption: str
    size: tuple[float, float]
    draw: Callable[["Figure"], None]

    def inline(self, board: Leaderboard) -> str:
        return chart(self.draw, self.size, f"{self.title}: {title_of(board.split, board.rules)}", inline=True)

    def write(self, board: Leaderboard, folder: Path, stem: str) -> None:
        """As SVG and as PDF: with its caption and caveats, since it travels without the page."""

        def draw(figure: "Figure") -> None:
            self.draw(figure)
            add_small_print(
                figure, " ".join([f"{title_of(board.split, board.rules)}.", self.caption, *board.caveats])
            )

        write_text(folder / f"{stem}.svg", chart(draw, self.size, self.title, inline=False))
        write_pdf_chart(folder / f"{stem}.pdf", draw, self.size)


def charts_of(board: Leaderboard, editors: Sequence[str]) -> list[LeaderboardChart]:
    """The charts that a leaderboard has the figures for.

    Where there are colours enough, each of `editors` keeps its own from one leaderboard to the next.
    """
    ranked = [row for row in board.rows if row.rank]
    if not ranked:
        return []
    best = [row for index, row in enumerate(ranked) if index < _MOST_RUNS or DOES_NOTHING in row.marks]
    cut_note = f" Only the best {_MOST_RUNS} runs are drawn." if len(best) < len(ranked) else ""
    colored = editors if len(editors) <= _MOST_RUNS else [row.name for row in best]
    colors = dict(zip(colored, COLORS[:_MOST_RUNS], strict=False))
    charts = [
        _intervals(board, colors),
        _radar(board, best, colors, cut_note),
        _categories(board, best, colors, cut_note),
    ]
    return list(filter(None, charts))


def _color(row: Standing, colors: Mapping[str, str]) -> str:
    grey = COLORS[-1]
    return colors.get(row.name, grey) if row.rank and DOES_NOTHING not in row.marks else grey


def _name(row: Standing) -> str:
    return f"{row.name} ({row.marks[-1]})" if row.marks else row.name


def _intervals(board: Leaderboard, colors: Mapping[str, str]) -> LeaderboardChart:
    rows = [
        row for row in board.rows if (row.rank or row.kind == "published") and board.ranked_by in row.scores
    ]

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        for index, row in enumerate(rows):
            score = row.scores[board.ranked_by]
            color = _color(row, colors)
            if score.low is not None and score.high is not None:
                axes.plot([score.low, score.high], [index, index], color=color, linewidth=2.5, alpha=0.55)
            axes.plot(score.value, index, "o", color=color, fillstyle="full" if row.rank else "none")
            if DOES_NOTHING in row.marks:
                axes.axvline(score.value, color=color, linestyle="--", linewidth=1)
        label_rows(figure, axes, [_name(row) for row in rows], 0.32)
        _score_axis(axes, board)

    size = (5.0, 0.9 + 0.32 * len(rows))
    return LeaderboardChart(
        "intervals", words(board.ranked_by).capitalize(), "Lines are 95% intervals.", size, draw
    )


def _radar(
    board: Leaderboard, best: list[Standing], colors: Mapping[str, str], cut_note: str
) -> LeaderboardChart | None:
    metrics = [
        name
        for name in metrics_in(board)
        if all(name in row.scores for row in best) and board.rules.metrics[name].informative
    ]
    if len(metrics) < 3:
        return None
    signs = np.array([board.rules.direction_of(name) for name in metrics])
    values = np.array([[row.scores[name].value for name in metrics] for row in best]) * signs
    # On their full scales most metrics would crowd at the rim, but two runs would only ever be at either end.
    stretched = len(best) > 2
    scales = np.sort(np.array([board.rules.scale_of(name) for name in metrics]) * signs[:, None]).T
    least, most = (values.min(axis=0), values.max(axis=0)) if stretched else scales
    shares = np.divide(values - least, most - least, np.ones_like(values), where=most > least)
    radii = _CENTRE + (1 - _CENTRE) * shares
    angles = np.linspace(0, 2 * np.pi, len(metrics) + 1)

    def draw(figure: "Figure") -> None:
        axes: Any = figure.add_subplot(projection="polar", theta_offset=np.pi / 2, theta_direction=-1)
        lines = []
        for row, row_radii in zip(best, radii, strict=True):
            outline = [*row_radii, row_radii[0]]
            style = "--" if DOES_NOTHING in row.marks else "-"
            lines += axes.plot(angles, outline, style, color=_color(row, colors), linewidth=1.6)
            axes.fill(angles, outline, color=_color(row, colors), alpha=0.05)
        axes.set_xticks(angles[:-1], [name.replace("_", "\n") for name in metrics], fontsize=8.5)
        axes.set_yticks(np.linspace(_CENTRE, 1, 3), [])
        axes.set_ylim(0, 1.04)
        axes.tick_params(axis="x", pad=16)
        axes.spines["polar"].set_visible(False)
        _legend(figure, lines, best)

    ends = "the worst run's score to the best's" if stretched else "the worst possible score to the best"
    return LeaderboardChart("radar", "Metrics", f"Each axis runs from {ends}.{cut_note}", (5.0, 4.7), draw)


def _categories(
    board: Leaderboard, best: list[Standing], colors: Mapping[str, str], cut_note: str
) -> LeaderboardChart | None:
    if not board.grouped_by:
        return None
    names = categories_in(board)
    shifts = np.linspace(-1, 1, len(best) + 2)[1:-1] * 0.4

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        dots = []
        for row, shift in zip(best, shifts, strict=True):
            values = [row.categories.get(name, np.nan) for name in names]
            mark = "x" if DOES_NOTHING in row.marks else "o"
            dots += axes.plot(
                values, np.arange(len(names)) + shift, mark, color=_color(row, colors), markersize=5.5
            )
        for index in range(0, len(names), 2):
            axes.axhspan(index - 0.5, index + 0.5, color=INK, alpha=0.07, linewidth=0)
        label_rows(figure, axes, [words(name) for name in names], 0.36)
        _score_axis(axes, board)
        _legend(figure, dots, best)

    title = f"By {words(board.grouped_by)}"
    return LeaderboardChart(
        "categories", title, f"Small groups are noisy.{cut_note}", (5.0, 1.0 + 0.36 * len(names)), draw
    )


def _score_axis(axes: "Axes", board: Leaderboard) -> None:
    axes.set_xlabel(words(board.ranked_by))
    axes.locator_params(axis="x", nbins=4)
    axes.grid(axis="x")


def _legend(figure: "Figure", handles: list[Any], rows: list[Standing]) -> None:
    add_legend(figure, handles, [row.name for row in rows])
