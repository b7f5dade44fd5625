"""The part of its source that a clip shows. A person may change it after cases and masks were made."""

import re
from dataclasses import dataclass

from ..records import Box, Clip

_NAME = re.compile(r"(\d+)-(\d+)_(\d+)x(\d+)\+(\d+)\+(\d+)")
_ALIKE = 0.75


@dataclass(frozen=True)
class Extent:
    start: int
    end: int
    crop: Box

    @classmethod
    def of(cls, clip: Clip | None) -> "Extent | None":
        """None for a clip with no source to cut it from."""
        return cls(clip.start_frame, clip.end_frame, clip.crop) if clip and clip.crop else None

    @classmethod
    def named(cls, name: str) -> "Extent | None":
        found = _NAME.fullmatch(name)
        if not found:
            return None
        start, end, width, height, x, y = map(int, found.groups())
        return cls(start, end, Box(x=x, y=y, width=width, height=height))

    @property
    def name(self) -> str:
        crop = self.crop
        return f"{self.start}-{self.end}_{crop.width}x{crop.height}+{crop.x}+{crop.y}"

    @property
    def volume(self) -> int:
        return (self.end - self.start) * self.crop.area

    def shared_with(self, other: "Extent") -> int:
        frames = max(0, min(self.end, other.end) - max(self.start, other.start))
        return frames * self.crop.overlap(other.crop).area

    def is_like(self, other: "Extent") -> bool:
        """Whether what was written about one is likely to hold for the other."""
        shared = self.shared_with(other)
        return shared >= _ALIKE * (self.volume + other.volume - shared)

    def covers_most_of(self, other: "Extent") -> bool:
        return self.shared_with(other) >= _ALIKE * other.volume
