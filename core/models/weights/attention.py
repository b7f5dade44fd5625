"""Faster attention for image encoders that run in bfloat16 on a CPU."""

from typing import Any

import torch
from transformers import AttentionInterface

_NAME = "ivekit_by_heads"
_HEADS_AT_ONCE = 2
"""Their scores then stay in the processor's cache."""


def attend_by_heads(encoder: Any) -> None:
    """For an encoder whose images have no padding. torch's fused kernel leaves the bfloat16 units idle."""
    if encoder.dtype == torch.bfloat16 and encoder.device.type == "cpu":
        AttentionInterface.register(_NAME, _attention)
        encoder.config._attn_implementation = _NAME


def _attention(
    _module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    _mask: Any,
    scaling: float,
    **_: Any,
) -> tuple[torch.Tensor, None]:
    groups = zip(*(part.split(_HEADS_AT_ONCE, dim=1) for part in (query * scaling, key, value)), strict=True)
    heads = [(queries @ keys.mT).softmax(-1) @ values for queries, keys, values in groups]
    return torch.cat(heads, dim=1).transpose(1, 2).contiguous(), None
