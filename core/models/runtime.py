"""Loading a transformers model onto the best device, once a process."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import TYPE_CHECKING, Any

import numpy as np

from ..errors import ModelError
from .weights import Weights

if TYPE_CHECKING:
    import torch

IMAGENET_MEAN = (0.485, 0.456, 0.406)
IMAGENET_STD = (0.229, 0.224, 0.225)


def best_device() -> str:
    import torch

    accelerator = torch.accelerator.current_accelerator(check_available=True)
    return accelerator.type if accelerator else "cpu"


@contextmanager
def loading(weights: Weights) -> Iterator[Any]:
    """Yields `transformers`, quietened. Whatever goes wrong inside becomes a `ModelError`."""
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        yield transformers
    except Exception as error:
        cause = str(error).strip().partition("\n")[0]
        raise ModelError(f"The model '{weights.name}' can't be loaded: {cause}") from error


@cache
def load_network(weights: Weights, auto_class: str = "AutoModel") -> Any:
    with loading(weights) as transformers:
        network = getattr(transformers, auto_class).from_pretrained(weights.folder, dtype="float32")
        return network.to(best_device()).eval()


def to_batch(images: Sequence[np.ndarray], mean: Sequence[float], std: Sequence[float]) -> "torch.Tensor":
    """Equally sized RGB arrays as a normalised tensor on the best device."""
    import torch

    batch = torch.from_numpy(np.stack(images)).to(best_device()).permute(0, 3, 1, 2) / 255
    return (batch - batch.new_tensor(mean)[:, None, None]) / batch.new_tensor(std)[:, None, None]
