"""A table as text, apart from how it is written: in a page, Markdown, LaTeX or the terminal."""

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Cell:
    """One entry of a table.

    `aside` is set in small type, `order` is what a number sorts by, and `heat` tints it, from -1 to 1.
    """

    text: str
    aside: str = ""
    order: float | None = None
    bold: bool = False
    heat: float = 0

    def __str__(self) -> str:
        return f"{self.text} {self.aside}".strip()


@dataclass(frozen=True)
class Row:
    """`stays_last` holds it below the others, whichever column a reader sorts by."""

    cells: list[Cell]
    muted: bool = False
    stays_last: bool = False


@dataclass(frozen=True)
class Table:
    """A titled table. The first `labels` columns say what a row is, and the rest hold numbers."""

    title: str
    columns: list[str]
    rows: list[Row]
    labels: int = 1
    notes: list[str] = field(default_factory=list)


def words(key: str) -> str:
    return key.replace("_", " ")


def number(value: float | None, form: str) -> Cell:
    return Cell("-") if value is None else Cell(format(value, form), order=value)
