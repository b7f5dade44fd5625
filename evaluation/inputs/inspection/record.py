"""What an inspection measures."""

from pydantic import BaseModel

from ...frames.findings import Area
from ...results.rows import Shape


class TextLine(BaseModel):
    text: str
    area: Area


class Inspection(BaseModel):
    """An edit against its source. All but `fits` is measured under the alignment that fits best.

    `fits` says, by size and then by time, how well the edges of the two match, up to 1. `repeats` are the
    edit's frames that stand still where the source moves, and `moving_share` how much of the source's picture
    moves. `sharpness` is a share of the source's. `writing` is the text that the source lacks.
    """

    edit: Shape
    source: Shape
    fits: dict[str, dict[str, float]]
    used_frames: int
    looks_like: str | None
    repeats: list[int]
    moving_share: float
    sharpness: float
    writing: list[TextLine]

    @property
    def best_fit(self) -> float:
        return max(fit for by_time in self.fits.values() for fit in by_time.values())
