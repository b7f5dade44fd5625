"""Where a local chat model goes, and whether it fits there."""

from typing import Any

import torch
from rich.filesize import decimal

from ....errors import ModelError
from ....execution.devices import memory_limit, require_device, why_gpus_are_idle
from ....execution.precision import cpu_precision
from ...weights.runtime import best_device


def placement(device: str | None, dtype: str | None) -> dict[str, Any]:
    """Where a model is loaded: over all GPUs in 16 bits, or on the CPU in its fastest precision."""
    if device:
        require_device(device)
    chosen = device or best_device()
    if dtype is None and chosen.startswith(("cuda", "auto")) and torch.cuda.is_available():
        dtype = "bfloat16" if torch.cuda.is_bf16_supported(including_emulation=False) else "float16"
    elif dtype is None and chosen in ("cpu", "auto"):
        dtype = cpu_precision()
    return {
        "device_map": "auto" if device is None and chosen == "cuda" else chosen,
        "dtype": dtype or "float32",
    }


def check_fit(name: str, parameters: int, device: str | None, dtype: str | None) -> str:
    """Says how much of the memory the weights take. Raises `ModelError` if they alone are too many."""
    precision = placement(device, dtype)["dtype"]
    needed = parameters * getattr(torch, precision).itemsize
    where, room = _room(device)
    figures = f"{decimal(needed)} in {precision}, of {decimal(room)} {where}"
    if needed <= room:
        return figures
    advice = why_gpus_are_idle() or "Name a smaller model, or serve it elsewhere and pass --base-url."
    if where.startswith("free on"):
        advice += " Its setting `device: auto` keeps the rest in main memory, which is slow."
    raise ModelError(f"The model '{name}' doesn't fit: it needs {figures}. {advice}")


def _room(device: str | None) -> tuple[str, int]:
    chosen = device or best_device()
    if not (chosen.startswith(("cuda", "auto")) and torch.cuda.is_available()):
        return "in main memory", memory_limit()
    spreads = device in (None, "auto")
    cards = range(torch.cuda.device_count()) if spreads else [int(chosen.partition(":")[2] or 0)]
    # What this process holds is an earlier model's, or this one's.
    free = sum(torch.cuda.mem_get_info(card)[0] + torch.cuda.memory_reserved(card) for card in cards)
    if device == "auto":
        return "on the GPUs and in main memory", free + memory_limit()
    return "free on 1 GPU" if len(cards) == 1 else f"free on {len(cards)} GPUs", free
