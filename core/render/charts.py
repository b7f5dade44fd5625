"""Charts as SVG text or as PDF, with one look. The same data gives the same bytes.

Text stays text and is never read as mathtext. Lines and labels are one grey, which reads on a light page
and on a dark one; inside a page (`inline=True`) they take the page's own colour.
"""

import io
import re
import threading
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager
from html import escape
from math import ceil
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..io.files import atomic_path
from .lettering import NOT_XML, font_families, plain_line, text_width, wrapped

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

COLORS = ("#3b7ddd", "#e8883a", "#3fa672", "#d1566b", "#9171d1", "#3fb0c4", "#c9a227", "#c772b5", "#8a9099")
INK = "#7d838b"
_POINTS = 10
_LONGEST_NAME = 120
_STYLE = {
    "svg.fonttype": "none",
    "text.parse_math": False,
    "font.size": _POINTS,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.facecolor": "none",
    "grid.alpha": 0.25,
    "legend.frameon": False,
    **dict.fromkeys(["text.color", "axes.labelcolor", "axes.edgecolor", "grid.color"], INK),
    **dict.fromkeys(["xtick.color", "ytick.color"], INK),
}
_ON_PAPER = {"pdf.fonttype": 42} | {name: "#222222" for name, value in _STYLE.items() if value == INK}
_LEGEND_POINTS = 9
_settings_lock = threading.Lock()  # matplotlib's settings are global.


@contextmanager
def _styled(settings: Mapping[str, Any]) -> Iterator[None]:
    from cycler import cycler
    from matplotlib import style

    chosen = _STYLE | {"axes.prop_cycle": cycler(color=COLORS)} | dict(settings)
    with _settings_lock, style.context(["default", chosen]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")  # In an SVG the viewer's fonts draw the text.
        yield


def for_print() -> AbstractContextManager[None]:
    """The settings for a PDF or a PNG: dark ink, and embedded fonts of the kind that publishers take."""
    return _styled(_ON_PAPER | {"font.family": font_families()})


def save_for_print(figure: "Figure", path: Path, kind: str, dpi: int = 300) -> None:
    unsigned = dict.fromkeys(["CreationDate", "Creator", "Producer"] if kind == "pdf" else ["Software"])
    figure.savefig(path, format=kind, dpi=dpi, metadata=unsigned)


def write_pdf_chart(path: Path, draw: Callable[["Figure"], object], size: tuple[float, float]) -> None:
    from matplotlib.figure import Figure

    with for_print(), atomic_path(path) as draft:
        figure = Figure(figsize=size, layout="constrained")
        draw(figure)
        save_for_print(figure, draft, "pdf")


def chart(draw: Callable[["Figure"], object], size: tuple[float, float], title: str, *, inline: bool) -> str:
    """What `draw` puts on a figure of `size` inches. `title` is for screen readers, and isn't drawn."""
    from matplotlib.figure import Figure

    with _styled({"svg.hashsalt": _shortened(title, 40)}):  # The salt keeps two charts' ids apart in a page.
        figure = Figure(figsize=size, layout="constrained")
        draw(figure)
        unsigned = dict.fromkeys(["Date", "Creator", "Format", "Type"])
        text = io.StringIO()
        figure.savefig(text, format="svg", transparent=True, metadata=unsigned)
    svg = text.getvalue()[text.getvalue().index("<svg") :]
    svg = re.sub(r"<[^>]+>", lambda tag: _restyled(tag[0], inline), NOT_XML.sub("", svg))
    if inline:  # A style sheet would apply to the whole page, and the page sets the size.
        svg = re.sub(r"<style.*?</style>", "", svg, count=1, flags=re.S)
        svg = re.sub(r' width="[^"]*" height="[^"]*"', "", svg, count=1)
    return svg.replace("<svg", f'<svg role="img" aria-label="{escape(_shortened(title, 200))}"', 1)


def label_rows(figure: "Figure", axes: "Axes", names: Sequence[str], pitch: float) -> None:
    """Names the rows, from the top. The figure grows if a name needs more than `pitch` inches."""
    labels = [
        wrapped(_shortened(name, _LONGEST_NAME), 0.45 * figure.get_figwidth(), _POINTS) for name in names
    ]
    needed = max(map(len, labels), default=1) * _line_height(_POINTS) + 0.03
    _grow(figure, max(0, needed - pitch) * len(names))
    axes.set_yticks(range(len(names)), ["\n".join(lines) for lines in labels])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)


def add_legend(figure: "Figure", handles: Sequence[Any], names: Sequence[str]) -> None:
    """Put a legend above the axes, with as many columns as fit. The figure grows by its height."""
    handle = 3.5 * _LEGEND_POINTS / 72
    room = figure.get_figwidth() - 0.2
    labels = [wrapped(_shortened(name, _LONGEST_NAME), room - handle, _LEGEND_POINTS) for name in names]
    widest = max(text_width(line, _LEGEND_POINTS) for lines in labels for line in lines)
    columns = max(1, min(len(names), 4, int(room / (widest + handle))))
    row = max(map(len, labels)) * _line_height(_LEGEND_POINTS) + 0.04
    _grow(figure, ceil(len(names) / columns) * row)
    spacing = {"handlelength": 1.5, "handletextpad": 0.2, "columnspacing": 1, "labelspacing": 0.3}
    # A name that starts with an underscore would be left out.
    texts = ["\n".join(f" {line}" for line in lines) for lines in labels]
    figure.legend(
        handles, texts, loc="outside upper center", ncols=columns, fontsize=_LEGEND_POINTS, **spacing
    )


def add_small_print(figure: "Figure", text: str) -> None:
    """Put a note under the chart. The figure grows by its height."""
    lines = wrapped(text, figure.get_figwidth() - 0.3, 7)
    _grow(figure, len(lines) * _line_height(7))
    figure.supxlabel("\n".join(lines), fontsize=7)


def _line_height(points: float) -> float:
    return 1.25 * points / 72


def _grow(figure: "Figure", inches: float) -> None:
    figure.set_figheight(figure.get_figheight() + inches)


def _shortened(text: object, most: int) -> str:
    """The middle goes, since names that begin alike mostly differ at their ends."""
    line = plain_line(text)
    return line if len(line) <= most else f"{line[: most // 2]}…{line[1 - most // 2 :]}"


def bar_chart(names: Sequence[str], series: Mapping[str, Sequence[float]], unit: str, *, inline: bool) -> str:
    """A row for each name, with the series stacked and their total at its end."""

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        ends = [0.0] * len(names)
        bars = []
        for values in series.values():
            bars.append(axes.barh(range(len(names)), values, left=ends, height=0.72))
            ends = [end + value for end, value in zip(ends, values, strict=True)]
        for row, end in enumerate(ends):
            axes.annotate(f"{end:,.10g}", (end, row), (3, 0), textcoords="offset points", va="center")
        label_rows(figure, axes, names, 0.21)
        axes.set(xlim=(0, max([*ends, 1]) * 1.12), xlabel=unit)
        _finish(figure, axes, "x", bars, list(series))

    height = 0.75 + 0.21 * len(names)
    return chart(draw, (4.8, height), f"{unit}: {', '.join(names)}", inline=inline)


def histogram(
    series: Mapping[str, Sequence[float]], edges: Sequence[float], measure: str, unit: str, *, inline: bool
) -> str:
    """How many values fall between each two edges, with the series stacked."""

    def draw(figure: "Figure") -> None:
        axes = figure.subplots()
        axes.hist(list(series.values()), list(edges), stacked=True, rwidth=0.88)
        axes.set(xlabel=measure, ylabel=unit)
        axes.locator_params(axis="x", integer=True)
        _finish(figure, axes, "y", axes.containers, list(series))

    return chart(draw, (4.8, 2.8), f"{unit} by {measure}", inline=inline)


def _finish(figure: "Figure", axes: "Axes", counted: str, bars: Sequence[object], names: list[str]) -> None:
    axis = axes.xaxis if counted == "x" else axes.yaxis
    axis.get_major_locator().set_params(integer=True, nbins=6)  # pyright: ignore[reportCallIssue]
    axis.grid(True)
    if len(names) > 1:
        add_legend(figure, bars, names)


def _restyled(tag: str, inline: bool) -> str:
    tag = re.sub(r"font-family: [^;\"]*", "font-family: system-ui, sans-serif", tag)
    tag = re.sub(r'^<g id="[^"]*"', "<g", tag)
    return tag.replace(INK, "currentColor") if inline else tag
