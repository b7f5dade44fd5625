"""Tables in Markdown and LaTeX. Whatever a name holds, it stays text."""

import re
from collections.abc import Mapping, Sequence

from ...core.io.text import markdown_text, one_line
from .table import Cell, Table

_LATEX = {char: f"\\{char}" for char in "&%$#_{}"} | {
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "`": r"\textasciigrave{}",
    # At the start of a row, these would be read as arguments of the line break before it.
    "[": "{[}",
    "]": "{]}",
    "*": "{*}",
}
_UPRIGHT_COLUMNS = 9


def markdown(sections: Mapping[str, Sequence[Table]]) -> str:
    blocks = []
    for title, tables in sections.items():
        blocks.append(f"## {markdown_text(title)}")
        for table in tables:
            blocks.append(f"### {markdown_text(table.title)}")
            blocks.append(_markdown_table(table))
            blocks.append("\n".join(f"- {markdown_text(note)}" for note in table.notes))
    return "\n\n".join(filter(None, blocks)) + "\n"


def latex(sections: Mapping[str, Sequence[Table]]) -> str:
    blocks = [_latex_table(title, table) for title, tables in sections.items() for table in tables]
    return "\n\n".join([r"% Needs \usepackage{booktabs,graphicx}.", *blocks]) + "\n"


def latex_figures(captions: Mapping[str, str]) -> str:
    """A figure for each picture, by its path."""
    blocks = [r"% Needs \usepackage{graphicx}. From another folder, add this one to \graphicspath."]
    for path, caption in captions.items():
        picture = rf"\includegraphics[width=\linewidth,height=0.8\textheight,keepaspectratio]{{{path}}}"
        lines = [
            r"\begin{figure}",
            r"\centering",
            picture,
            rf"\caption{{{_latex_text(caption)}}}",
            r"\end{figure}",
        ]
        blocks.append("\n".join(lines))
    return "\n\n".join(blocks) + "\n"


def _markdown_table(table: Table) -> str:
    lines = [
        [markdown_text(name) for name in table.columns],
        [":--" if index < table.labels else "--:" for index in range(len(table.columns))],
        *([_markdown_cell(cell) for cell in row.cells] for row in table.rows),
    ]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def _markdown_cell(cell: Cell) -> str:
    is_plain_number = cell.order is not None and "*" not in cell.text
    text = cell.text if is_plain_number or cell.text == "-" else markdown_text(cell.text)
    if cell.bold:
        text = f"**{text}**"
    return f"{text} {markdown_text(cell.aside)}".strip()


def _latex_text(text: str) -> str:
    return re.sub(r"-(?=-)", "-{}", "".join(_LATEX.get(char, char) for char in one_line(text)))


def _latex_cell(cell: Cell) -> str:
    text = _latex_text(cell.text)
    aside = _latex_text(cell.aside)
    if cell.order is not None:
        text = text.replace("-", "$-$")
        aside = aside.replace("-", "$-$")
    if cell.bold:
        text = rf"\textbf{{{text}}}"
    return rf"{text} {{\scriptsize {aside}}}" if aside else text


def _latex_table(title: str, table: Table) -> str:
    heads = [_latex_text(name) for name in table.columns]
    if len(heads) > _UPRIGHT_COLUMNS:
        heads = [
            rf"\rotatebox{{90}}{{{head}}}" if index >= table.labels and not head.isdecimal() else head
            for index, head in enumerate(heads)
        ]
    caption = _latex_text(" ".join([f"{table.title}: {title}.", *table.notes]))
    lines = [
        r"\begin{table*}",
        r"\centering",
        rf"\caption{{{caption}}}",
        r"\resizebox{\ifdim\width>\linewidth\linewidth\else\width\fi}{!}{%",
        rf"\begin{{tabular}}{{{'l' * table.labels}{'r' * (len(heads) - table.labels)}}}",
        r"\toprule",
        " & ".join(heads) + r" \\",
        r"\midrule",
        *(" & ".join(map(_latex_cell, row.cells)) + r" \\" for row in table.rows),
        r"\bottomrule",
        r"\end{tabular}}",
        r"\end{table*}",
    ]
    return "\n".join(lines)
