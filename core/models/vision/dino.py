"""DINOv2 embeddings, which follow the subject of a picture more than its meaning."""

import hashlib
from collections.abc import Sequence
from math import isqrt

import numpy as np

from ...cache import Cache, fingerprint
from ...media.frame import resize
from ..weights.runtime import IMAGENET_MEAN, IMAGENET_STD, load_network, to_batch
from ..weights.snapshots import require_weights

NAME = "facebook/dinov2-small"
_INPUT_SIZE = (224, 224)
_HELD = 3


class Dino:
    """Embeds images. Results are cached by content, and the network loads only on a miss."""

    def __init__(self, cache: Cache) -> None:
        self.weights = require_weights(NAME)
        self._cache = cache
        self._latest: dict[str, np.ndarray] = {}

    def embed_images(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """The class token of each image, at unit length."""
        small = _resized(images)
        key = fingerprint(self.weights.revision, _digest(small))
        if (stored := self._cache.get_arrays("dino", key)) is None:
            stored = {"vectors": self._tokens(small)[:, 0]}
            self._cache.put_arrays("dino", key, stored)
        return stored["vectors"]

    def embed_patches(self, images: Sequence[np.ndarray]) -> np.ndarray:
        """Images × rows × columns × features, at unit length. They are too large for the cache."""
        patches = self._tokens(_resized(images))[:, 1:]
        side = isqrt(patches.shape[1])
        return patches.reshape(len(patches), side, side, -1)

    def _tokens(self, images: np.ndarray) -> np.ndarray:
        """The latest results are held, since the metrics of a case ask for the same frames."""
        digest = _digest(images)
        if digest not in self._latest:
            self._latest = {**dict(list(self._latest.items())[-_HELD:]), digest: self._run(list(images))}
        return self._latest[digest]

    def _run(self, images: list[np.ndarray]) -> np.ndarray:
        import torch

        with torch.inference_mode():
            output = load_network(self.weights)(pixel_values=to_batch(images, IMAGENET_MEAN, IMAGENET_STD))
            return torch.nn.functional.normalize(output.last_hidden_state, dim=-1).cpu().numpy()


def _resized(images: Sequence[np.ndarray]) -> np.ndarray:
    return np.stack([resize(image, _INPUT_SIZE) for image in images])


def _digest(images: np.ndarray) -> str:
    return hashlib.sha256(images.data).hexdigest()
