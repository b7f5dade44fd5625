"""Charts show every name whole, with no text outside them or over other text."""

import shutil
import subprocess
from itertools import combinations

import pytest
from ivekit import api
from ivekit.core.render import charts
from support.runs import write_run
from support.simulation import made_up_rows

NAMES = [
    *(f"wan2.1-vace-14b_lora-rank64_checkpoint-0{step}000" for step in (10, 12, 14)),
    *("W" * 45, "_hidden $x^$ 50% & more", "Kling O1 (professional mode, ten seconds)", "a", "InsV2V"),
    *(f"stable-video-editor-{number}" for number in range(4)),
]
BOXES = """() => [...document.querySelectorAll("text")].map((text) => {
  const { left, top, right, bottom } = text.getBoundingClientRect();
  const slack = 0.15 * (bottom - top); // A line's box is taller than its letters.
  return [text.textContent, left, top + slack, right, bottom - slack];
})"""


def compared(root, count):
    runs = [write_run(root / str(seed), made_up_rows("ivebench", 24, seed)) for seed in range(count)]
    return api.compare(runs, root / "board", names=NAMES[:count]).output


def faults(boxes, width, height):
    outside = [
        text for text, left, top, right, bottom in boxes if min(left, top, width - right, height - bottom) < 0
    ]
    overlapping = [
        (one[0], other[0])
        for one, other in combinations(boxes, 2)
        if max(one[1], other[1]) < min(one[3], other[3]) and max(one[2], other[2]) < min(one[4], other[4])
    ]
    return outside + overlapping


def printed_boxes(figure):
    figure.draw_without_rendering()
    texts = [*figure.texts, *(text for legend in figure.legends for text in legend.texts)]
    for axes in figure.axes:
        low, high = axes.get_xlim()
        shown = (label for label in axes.get_xticklabels() if low <= label.get_position()[0] <= high)
        texts += [*shown, *axes.get_yticklabels(), axes.xaxis.label]
    return [(text.get_text(), *text.get_window_extent().extents) for text in texts if text.get_text()]


@pytest.mark.parametrize(
    "count", [pytest.param(2, marks=pytest.mark.slow), 4, pytest.param(12, marks=pytest.mark.slow)]
)
def test_long_names_are_whole_and_nothing_overlaps(page, tmp_path, monkeypatch, count):
    printed, save = [], charts.save_for_print

    def measure_and_save(figure, *arguments):
        printed.append(faults(printed_boxes(figure), *figure.bbox.size))
        save(figure, *arguments)

    monkeypatch.setattr(charts, "save_for_print", measure_and_save)
    board = compared(tmp_path, count)
    assert printed == [[]] * 3
    for chart in board.glob("charts/*.svg"):
        page.goto(chart.as_uri())
        boxes, size = page.evaluate(BOXES), page.locator("svg").bounding_box()
        assert faults(boxes, size["width"], size["height"]) == []
        letters = "".join("".join(box[0].split()) for box in boxes)
        whole = sum("".join(name.split()) in letters for name in NAMES[:count])
        assert whole >= (count if "intervals" in chart.name else min(count, 8))


@pytest.mark.slow
@pytest.mark.skipif(
    not shutil.which("pdflatex"), reason="needs pdflatex: apt install texlive-latex-recommended"
)
def test_the_tables_and_the_pdf_charts_compile(tmp_path):
    board = compared(tmp_path, 6)
    (board / "paper.tex").write_text(
        r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}"
        r"\begin{document}\input{leaderboard}\input{charts}\end{document}"
    )
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"]
    subprocess.run(command, cwd=board, check=True, capture_output=True)
    assert (board / "paper.log").read_text(errors="replace").count("Graphic file (type pdf)") == 3
