"""Loading a transformers model onto the best device, once a process, and feeding it there."""

import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypeVar

import numpy as np

from ...errors import ModelError, first_line
from ...execution.devices import asked_device, require_device
from .snapshots import Weights

if TYPE_CHECKING:
    import torch

Result = TypeVar("Result")
Network = TypeVar("Network", bound="torch.nn.Module")

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)

_ONE_FILE = "model.safetensors"

_placements: dict[str, str] = {}


class _Named(Protocol):
    @property
    def name(self) -> str: ...


def best_device() -> str:
    if asked := asked_device():
        require_device(asked)
        return asked
    import torch

    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return accelerator.type if accelerator else "cpu"


def placed(weights: _Named, network: Network) -> Network:
    """Notes where a loaded network is, and in what precision, for the run's record."""
    kinds = {
        f"{str(weight.dtype).removeprefix('torch.')} on {weight.device.type}"
        for weight in network.parameters()
        if weight.is_floating_point()
    }
    _placements[weights.name] = " and ".join(sorted(kinds))
    return network


def placements() -> dict[str, str]:
    """For each model that this process has loaded, words such as `bfloat16 on cuda`."""
    return dict(_placements)


@contextmanager
def loading(weights: _Named) -> Iterator[Any]:
    """Yields `transformers`, quietened. Whatever goes wrong inside becomes a `ModelError`."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except Exception as error:
        raise ModelError(f"The model '{weights.name}' can't be loaded: {first_line(error)}") from error


def from_folder(auto_class: Any, folder: Path, dtype: str, device_map: str) -> Any:
    """A transformers model. For the CPU, a single file of weights is read piece by piece.

    Mapped as usual, all of that file would stay in memory beside the converted or packed weights.
    """
    from unittest.mock import patch

    from safetensors import safe_open
    from transformers import AutoConfig, GenerationConfig

    # On a GPU, transformers would otherwise download kernels from the Hub and run them.
    options: dict[str, Any] = {"dtype": dtype, "device_map": device_map, "use_kernels": False}
    config = AutoConfig.from_pretrained(folder)
    is_known = type(config) in auto_class._model_mapping
    if not (device_map == "cpu" and is_known and (folder / _ONE_FILE).is_file()):
        return auto_class.from_pretrained(folder, **options)
    if (folder / "generation_config.json").is_file():
        options["generation_config"] = GenerationConfig.from_pretrained(folder)
    # Memory that loading threads took can't be used again for the packed weights.
    in_this_thread = patch.dict(os.environ, HF_DEACTIVATE_ASYNC_LOAD="1")
    with in_this_thread, safe_open(folder / _ONE_FILE, "pt", backend="pread") as file:
        unread = {name: file.get_slice(name) for name in file.offset_keys()}
        model_class = auto_class._model_mapping[type(config)]
        return model_class.from_pretrained(None, config=config, state_dict=unread, **options)


@cache
def load_network(weights: Weights, auto_class: str = "AutoModel", precision: str = "float32") -> Any:
    import torch

    from .packing import has_wide_vectors, pack_linear_layers

    # Made in inference mode, the weights of torch's attention layer would be copied for every token.
    with loading(weights) as transformers, torch.inference_mode(False):
        network = from_folder(getattr(transformers, auto_class), weights.folder, precision, best_device())
        placed(weights, network.eval())
        if network.device.type == "cpu" and has_wide_vectors():
            pack_linear_layers(network)
        return network


def to_batch(images: Sequence[np.ndarray], mean: Sequence[float], std: Sequence[float]) -> "torch.Tensor":
    """Equally sized RGB arrays as a normalised tensor on the best device."""
    return normalized(on_device(np.stack(images)), mean, std)


def on_device(images: np.ndarray) -> "torch.Tensor":
    """Images × height × width × RGB as bytes on the best device, with the channels before the rows."""
    import torch

    return torch.from_numpy(np.require(images, requirements=["C", "W"])).to(best_device()).movedim(-1, -3)


def normalized(images: "torch.Tensor", mean: Sequence[float], std: Sequence[float]) -> "torch.Tensor":
    batch = images / 255
    return (batch - batch.new_tensor(mean)[:, None, None]) / batch.new_tensor(std)[:, None, None]


def resized(
    images: "torch.Tensor", size: tuple[int, int], mode: Literal["bilinear", "bicubic"]
) -> "torch.Tensor":
    """Bytes at a new width and height, within a level or two of what PIL gives, on their own device."""
    import torch
    from torch.nn.functional import interpolate

    width, height = size
    if images.is_cpu and images.dtype == torch.uint8:
        return interpolate(images, (height, width), mode=mode, antialias=True)
    # Accelerators resize only floats. PIL rounds to bytes after each of its two passes.
    for shape in ((images.shape[-2], width), (height, width)):
        images = (
            interpolate(images.float(), shape, mode=mode, antialias=True).add_(0.5).floor_().clamp_(0, 255)
        )
    return images.to(torch.uint8)


class Batches:
    """A batch size that is halved whenever the device runs out of memory, and stays so."""

    def __init__(self, size: int) -> None:
        self.size = max(1, size)

    def map(
        self, function: Callable[["torch.Tensor"], "torch.Tensor"], items: "torch.Tensor"
    ) -> "torch.Tensor":
        import torch

        return self.attempt(
            lambda size: torch.cat([function(part) for part in items.split(size)]), len(items)
        )

    def attempt(self, work: Callable[[int], Result], items: int) -> Result:
        """Run `work` with the largest batch size that fits. Raises `MemoryError` if one is too many."""
        import torch

        while True:
            size = min(self.size, items)
            try:
                with torch.inference_mode():
                    return work(size)
            except RuntimeError as error:
                # Only CUDA has an error of its own for this.
                if not any(words in str(error) for words in ("out of memory", "can't allocate memory")):
                    raise
            # Past the handler, the traceback no longer keeps the failed batch alive.
            torch.cuda.empty_cache()
            if size == 1:
                raise MemoryError("the device ran out of memory, even with a batch of one")
            self.size = size // 2
