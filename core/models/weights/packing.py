"""Fitting the linear layers of a network that lies wholly on the CPU."""

from typing import Any

import psutil
import torch
from transformers.activations import GELUTanh


class _PackedLinear(torch.nn.Module):
    """A linear layer whose weights are kept in oneDNN's own order, instead of being reordered at each call.

    Its results differ from the plain layer's only by rounding.
    """

    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.weight = torch.ops.mkldnn._reorder_linear_weight(layer.weight.detach())
        self.bias = layer.bias
        self.applies_gelu = False

    def forward(self, values: torch.Tensor) -> torch.Tensor:
        activation, form = ("gelu", "tanh") if self.applies_gelu else ("none", "")
        return torch.ops.mkldnn._linear_pointwise(values, self.weight, self.bias, activation, [], form)


def has_wide_vectors() -> bool:
    """With AVX-512, packing pays even for the large batches of an image network."""
    return torch.backends.cpu.get_cpu_capability() == "AVX512"


def pack_linear_layers(model: torch.nn.Module) -> None:
    """Repack the layers whose precision oneDNN supports on this CPU."""
    if not torch.backends.mkldnn.is_available():
        return
    supported = {torch.float32}
    if torch.ops.mkldnn._is_mkldnn_bf16_supported():
        supported.add(torch.bfloat16)
    for parent in [module for module in model.modules() if any(module.children())]:
        for name, layer in list(parent.named_children()):
            if type(layer) is torch.nn.Linear and layer.weight.dtype in supported:
                setattr(parent, name, _PackedLinear(layer))
        _merge_gelu(parent)
    if hasattr(psutil, "heap_trim"):  # Not with every C library.
        psutil.heap_trim()


def _merge_gelu(block: Any) -> None:
    """oneDNN can apply the activation while the first layer's results are still in the processor's cache."""
    is_siglip_like = type(block).__name__ in ("SiglipMLP", "SmolVLMVisionMLP")
    if is_siglip_like and isinstance(block.fc1, _PackedLinear) and isinstance(block.activation_fn, GELUTanh):
        block.fc1.applies_gelu = True
        block.activation_fn = torch.nn.Identity()


def pack_chat_model(model: Any) -> None:
    """Pack all its linear layers, and keep the last in float32. In bfloat16, logits come in steps of 1/8."""
    head = model.get_output_embeddings()
    is_narrow = head.weight.dtype == torch.bfloat16
    if is_narrow:
        head.weight = torch.nn.Parameter(head.weight.float(), requires_grad=False)  # It may be shared.
        head.float()
    pack_linear_layers(model)
    if is_narrow:
        model.get_output_embeddings().register_forward_pre_hook(lambda _, inputs: (inputs[0].float(),))
