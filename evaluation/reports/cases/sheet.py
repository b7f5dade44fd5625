"""Where a figure's words and pictures go. Lengths are in inches, from the top left."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from math import ceil

from ....core.render.lettering import wrapped

_POINTS_PER_INCH = 72
_LINE_SPACING = 1.25
_GAP = 0.02
_MARGIN = 0.02


@dataclass(frozen=True)
class Words:
    text: str
    x: float
    y: float
    style: str = "normal"
    align: str = "left"


@dataclass(frozen=True)
class Cell:
    x: float
    y: float
    width: float
    height: float


@dataclass
class Sheet:
    """`cells` has a list for each video."""

    width: float
    points: float
    margin: float = _MARGIN
    height: float = 0
    words: list[Words] = field(default_factory=list)
    cells: list[list[Cell]] = field(default_factory=list)

    @property
    def line(self) -> float:
        return self.points * _LINE_SPACING / _POINTS_PER_INCH

    def columns(self, count: int) -> tuple[list[float], float]:
        """Their left edges, and their width."""
        pitch = (self.width - 2 * self.margin + _GAP) / count
        return [self.margin + pitch * number for number in range(count)], pitch - _GAP

    def write(
        self, texts: Sequence[str], style: str = "normal", centred: bool = False, across: int = 0
    ) -> None:
        """A band with a column for each text, or with `across` columns. Each sits on what comes next."""
        lefts, width = self.columns(across or len(texts))
        blocks = [wrapped(text, width, self.points) for text in texts]
        self.height += self.line * max(map(len, blocks))
        for lines, left in zip(blocks, lefts, strict=False):
            for number, line in enumerate(reversed(lines), 1):
                x = left + width / 2 if centred else left
                self.words.append(
                    Words(line, x, self.height - number * self.line, style, "center" if centred else "left")
                )

    def pictures(self, count: int, aspect: float, across: int = 0) -> list[Cell]:
        lefts, width = self.columns(across or count)
        cells = [Cell(left, self.height, width, width / aspect) for left in lefts[:count]]
        self.height += width / aspect + 0.3 * self.line
        return cells


def rows_of_moments(
    instruction: str, names: Sequence[str], times: Sequence[str], aspect: float, width: float, points: float
) -> Sheet:
    """A row for each video. Its name goes above it, where a long one has room and needn't be turned."""
    sheet = Sheet(width, points, height=_MARGIN)
    _write_instruction(sheet, instruction)
    for name in names:
        sheet.write([name])
        sheet.cells.append(sheet.pictures(len(times), aspect))
    sheet.write(times, centred=True)
    sheet.height += _MARGIN
    return sheet


def grid_of_videos(
    instruction: str, names: Sequence[str], aspect: float, width: float, points: float
) -> Sheet:
    """As many across as make the whole most like a screen."""

    def unlike_a_screen(across: int) -> float:
        rows = ceil(len(names) / across)
        shape = across * aspect / rows / (16 / 9)
        return max(shape, 1 / shape) * (across * rows / len(names)) ** 2

    across = min(range(1, len(names) + 1), key=unlike_a_screen)
    sheet = Sheet(width, points, margin=0.06, height=0.06)
    _write_instruction(sheet, instruction)
    for start in range(0, len(names), across):
        row = names[start : start + across]
        sheet.write(row, across=across)
        sheet.cells += [[cell] for cell in sheet.pictures(len(row), aspect, across)]
    return sheet


def _write_instruction(sheet: Sheet, instruction: str) -> None:
    if instruction:
        sheet.write([instruction], "italic", centred=True)
        sheet.height += 0.3 * sheet.line
