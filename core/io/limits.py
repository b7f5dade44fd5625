"""The bounds on input. Each is changed by its environment variable, which reaches workers too."""

import math
import os
from typing import Literal

from ..errors import InputError

Name = Literal["frame_side", "video_seconds", "video_gb", "text_mb", "depth", "stall_seconds", "idle_seconds"]

_DEFAULTS: dict[Name, float] = {
    "frame_side": 8192,
    "video_seconds": 6 * 3600,
    "video_gb": 200,
    "text_mb": 2000,
    "depth": 32,
    "stall_seconds": 300,
    "idle_seconds": 900,
}


def limit(name: Name) -> float:
    text = os.environ.get(_variable(name), "").strip()
    if not text:
        return _DEFAULTS[name]
    try:
        value = float(text)
    except ValueError:
        value = math.nan
    if not value > 0:
        raise InputError(f"{_variable(name)} must be a number above 0, or inf for no limit, not '{text}'.")
    return value


def beyond(name: Name) -> str:
    """The end of a sentence that refuses something."""
    return f"above the limit of {limit(name):g}; set {_variable(name)} to raise it"


def _variable(name: Name) -> str:
    return f"IVEKIT_MAX_{name.upper()}"
