"""The profiles: which networks a run uses, and how it departs from the published protocols."""

from dataclasses import dataclass

from ..core.errors import InputError, suggest
from ..core.models import detector, siglip

DINO = "facebook/dinov2-small"


@dataclass(frozen=True)
class Profile:
    """`models` are Hub ids. The judge is not among them, since a recipe or a flag names it."""

    name: str
    models: tuple[str, ...]
    caveat: str


PORTABLE = Profile(
    name="portable",
    models=(DINO, siglip.NAME, detector.NAME),
    caveat="Portable scores rank models on this dataset only. They can't be set beside published scores.",
)
PROFILES = {PORTABLE.name: PORTABLE}


def find_profile(name: str | None) -> Profile:
    if name == "official":
        raise InputError("This version of ivekit has no 'official' profile. Use --profile portable.")
    if name is not None and name not in PROFILES:
        raise InputError(f"Unknown profile '{name}'. {suggest(name, PROFILES)}")
    return PROFILES[name or PORTABLE.name]
