"""DETR: boxes around COCO's 80 kinds of object."""

import hashlib
import json
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from ...cache import Cache, fingerprint
from ...media.frame import resize
from ..weights.runtime import IMAGENET_MEAN, IMAGENET_STD, load_network, to_batch
from ..weights.snapshots import Weights, require_weights

NAME = "facebook/detr-resnet-50"
_INPUT_PIXELS = 640 * 360
_LOWEST_SCORE = 0.3
_NORM_EPSILON = 1e-5


@dataclass(frozen=True)
class Detection:
    """One object that was found. `box` is left, top, right and bottom, as shares of the frame."""

    label: str
    score: float
    box: tuple[float, float, float, float]

    @property
    def area(self) -> float:
        left, top, right, bottom = self.box
        return (right - left) * (bottom - top)


class Detector:
    """Finds objects. Results are cached by content, and the network loads only on a miss."""

    def __init__(self, cache: Cache) -> None:
        self.weights = require_weights(NAME)
        self._cache = cache

    @cached_property
    def labels(self) -> list[str]:
        config = json.loads((self.weights.folder / "config.json").read_bytes())
        return [label for label in config["id2label"].values() if label != "N/A"]

    def detect(self, image: np.ndarray, min_score: float = 0.9) -> list[Detection]:
        """The objects in an RGB image, the surest first."""
        height, width = image.shape[:2]
        scale = (_INPUT_PIXELS / (width * height)) ** 0.5
        image = np.ascontiguousarray(resize(image, (round(width * scale), round(height * scale))))
        key = fingerprint(self.weights.revision, image.shape, hashlib.sha256(image.data).hexdigest())
        if (found := self._cache.get("detections", key)) is None:
            found = self._run(image)
            self._cache.put("detections", key, found)
        return [
            Detection(label, score, (box[0], box[1], box[2], box[3]))
            for label, score, box in found
            if score >= min_score
        ]

    def _run(self, image: np.ndarray) -> list[tuple[str, float, list[float]]]:
        import torch

        network = _load(self.weights)
        with torch.inference_mode():
            output = network(pixel_values=to_batch([image], IMAGENET_MEAN, IMAGENET_STD))
        scores, labels = output.logits[0].softmax(-1)[:, :-1].max(-1)
        centers, sizes = output.pred_boxes[0].split(2, dim=-1)
        boxes = torch.cat([centers - sizes / 2, centers + sizes / 2], dim=-1).clamp(0, 1)
        return [
            (network.config.id2label[int(labels[query])], float(scores[query]), boxes[query].tolist())
            for query in scores.argsort(descending=True)
            if scores[query] >= _LOWEST_SCORE
        ]


@cache
def _load(weights: Weights) -> Any:
    network = load_network(weights, "AutoModelForObjectDetection")
    fold_batch_norms(network)
    return network


def fold_batch_norms(network: Any) -> None:
    """Merge each of DETR's frozen norms into the convolution before it, which saves two passes over it."""
    import torch
    from torch.nn.utils import fuse_conv_bn_weights
    from transformers.models.detr.modeling_detr import DetrFrozenBatchNorm2d

    for parent in list(network.modules()):
        for (_, layer), (name, norm) in pairwise(list(parent.named_children())):
            if isinstance(layer, torch.nn.Conv2d) and isinstance(norm, DetrFrozenBatchNorm2d):
                statistics = norm.running_mean, norm.running_var, _NORM_EPSILON, norm.weight, norm.bias
                layer.weight, layer.bias = fuse_conv_bn_weights(layer.weight, layer.bias, *statistics)
                layer.weight.data = layer.weight.contiguous(memory_format=torch.channels_last)
                setattr(parent, name, torch.nn.Identity())
