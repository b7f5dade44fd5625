"""The precision that networks run in. It is part of cache keys, so it is found without starting torch."""

import os
from functools import cache
from pathlib import Path

from ..errors import ModelError, suggest
from .devices import asked_device, visible_gpus

PRECISION_VARIABLE = "IVEKIT_PRECISION"
COMPUTED_IN = "computed_in"
"""The entry of a model's identity that holds its precision."""

_PRECISIONS = ("float32", "bfloat16")
_CPU_FACTS = Path("/proc/cpuinfo")


def cpu_precision() -> str:
    """bfloat16 is about twice as fast on a CPU that has instructions for it, and slower on any other."""
    return _asked_precision() or ("bfloat16" if _cpu_has_bfloat16() else "float32")


def network_precision() -> str:
    """That of SigLIP and SAM, which are fast enough in float32 on a GPU."""
    return _asked_precision() or (cpu_precision() if is_cpu_only() else "float32")


def is_cpu_only() -> bool:
    """Whether the user asks for the CPU, or asks for nothing and has no NVIDIA GPU."""
    if device := asked_device():
        return device == "cpu"
    return not _has_gpus(os.environ.get("CUDA_VISIBLE_DEVICES"))


def _asked_precision() -> str | None:
    name = os.environ.get(PRECISION_VARIABLE, "").strip().lower()
    if name and name not in _PRECISIONS:
        raise ModelError(f"{PRECISION_VARIABLE} can't be '{name}'. {suggest(name, _PRECISIONS)}")
    return name or None


@cache
def _has_gpus(_chosen: str | None) -> bool:
    return bool(visible_gpus())


@cache
def _cpu_has_bfloat16() -> bool:
    return _CPU_FACTS.exists() and "avx512_bf16" in _CPU_FACTS.read_text().split()
