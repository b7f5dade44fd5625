"""SigLIP embeddings, and a zero-shot quality score."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cache, cached_property
from typing import Any, TypeVar

import numpy as np

from ...cache import Cache, fingerprint
from ...execution.precision import COMPUTED_IN, network_precision
from ...media.frame import resize
from ..weights.runtime import load_network, loading, to_batch
from ..weights.snapshots import Weights, require_weights

Input = TypeVar("Input")

NAME = "google/siglip-base-patch16-224"
INPUT_SIZE = (224, 224)
LOGIT_SCALE = 117.3
"""The temperature that the checkpoint learned. Stated here so that cached work needn't load it."""

_BATCH = 16
_QUALITY_PAIRS = (
    ("a good photo", "a bad photo"),
    ("a sharp, detailed photo", "a blurry, out of focus photo"),
    ("a clean high resolution image", "a pixelated image with compression artifacts"),
    ("a well exposed photo", "a badly exposed photo"),
)


class Siglip:
    """Embeds images and texts at unit length. Each is cached, and the network loads only on a miss."""

    def __init__(self, cache: Cache) -> None:
        self.weights = require_weights(NAME)
        self.precision = network_precision()
        self.identity = {"model": self.weights.name, "revision": self.weights.revision}
        self.identity[COMPUTED_IN] = self.precision
        self._cache = cache

    def embed_images(self, images: Sequence[np.ndarray]) -> np.ndarray:
        small = [np.ascontiguousarray(resize(image, INPUT_SIZE)) for image in images]
        return self._embed(
            small, [hashlib.sha256(image.data).hexdigest() for image in small], self._run_on_images
        )

    def embed_texts(self, texts: Sequence[str]) -> np.ndarray:
        return self._embed(texts, [f"text:{text}" for text in texts], self._run_on_texts)

    def technical_quality(
        self, image_embeddings: np.ndarray, pairs: Sequence[tuple[str, str]] = _QUALITY_PAIRS
    ) -> float:
        """From 0 to 1: how far the frames lean to the good side of pairs of opposite descriptions."""
        good, bad = (self.embed_texts(side) for side in zip(*pairs, strict=True))
        lean = (image_embeddings @ (good - bad).T).mean() * LOGIT_SCALE
        return float(1 / (1 + np.exp(-lean)))

    def _embed(
        self, inputs: Sequence[Input], names: list[str], run: Callable[[list[Input]], Any]
    ) -> np.ndarray:
        keys = [fingerprint(self.identity, name) for name in names]
        known = {key: found["vector"] for key in keys if (found := self._cache.get_arrays("siglip", key))}
        inputs_by_key = dict(zip(keys, inputs, strict=True))
        missing = [key for key in inputs_by_key if key not in known]
        for start in range(0, len(missing), _BATCH):
            import torch

            batch = missing[start : start + _BATCH]
            with torch.inference_mode():
                output = run([inputs_by_key[key] for key in batch])
                vectors = torch.nn.functional.normalize(output.pooler_output.float())
            for key, vector in zip(batch, vectors.cpu().numpy(), strict=True):
                known[key] = vector
                self._cache.put_arrays("siglip", key, {"vector": vector})
        return np.stack([known[key] for key in keys])

    def _run_on_images(self, images: list[np.ndarray]) -> Any:
        network = _load(self.weights, self.precision)
        return network.vision_model(pixel_values=to_batch(images, [0.5] * 3, [0.5] * 3).to(network.dtype))

    def _run_on_texts(self, texts: list[str]) -> Any:
        # SigLIP was trained on text padded to its full length, and pools the last position.
        tokens = self._tokenizer(
            texts, padding="max_length", max_length=64, truncation=True, return_tensors="pt"
        )
        network = _load(self.weights, self.precision)
        return network.text_model(input_ids=tokens.input_ids.to(network.device))

    @cached_property
    def _tokenizer(self) -> Any:
        with loading(self.weights) as transformers:
            return transformers.AutoTokenizer.from_pretrained(self.weights.folder)


@cache
def _load(weights: Weights, precision: str) -> Any:
    from ..weights.attention import attend_by_heads

    network = load_network(weights, precision=precision)
    attend_by_heads(network.vision_model)
    return network
