"""SAM 2.1: outlines a thing from a box or a point, and finds it again in other frames."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache
from typing import Any

import cv2
import numpy as np

from ...cache import Cache, fingerprint
from ...execution.precision import network_precision
from ...media.frame import resize
from ..weights.runtime import IMAGENET_MEAN, IMAGENET_STD, best_device, loading, to_batch
from ..weights.snapshots import Weights, require_weights

NAME = "facebook/sam2.1-hiera-tiny"
_VERSION = 1
# It was trained at 1024. At this size it still follows a figure, for a tenth of the work.
_INPUT_SIDE = 384
_PICTURES_KEPT = 48
_CLEAR_IN_A_BOX = 0.6
_CLEAR_AT_A_POINT = 0.7
_POINT, _BOX_START, _BOX_END = 1, 2, 3
_MEMORY_PARTS = ("maskmem_features", "maskmem_pos_enc", "object_pointer")


class Picture:
    """An RGB image that equals any other with the same pixels, so that it is encoded once."""

    def __init__(self, image: np.ndarray) -> None:
        self.image = image

    @cached_property
    def digest(self) -> str:
        return _digest(self.image)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Picture) and other.digest == self.digest


@dataclass(frozen=True)
class Example:
    """A picture, with a mask of the thing in it."""

    picture: Picture
    mask: np.ndarray

    @cached_property
    def digest(self) -> str:
        return self.picture.digest + _digest(self.mask)

    def __hash__(self) -> int:
        return hash(self.digest)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Example) and other.digest == self.digest


class Sam:
    """Gives boolean masks of a picture's size. They are cached by content, and it loads only on a miss.

    Boxes and points are in shares of the picture.
    """

    def __init__(self, cache: Cache) -> None:
        self.weights = require_weights(NAME)
        self._precision = network_precision()
        self._cache = cache
        self._features = lru_cache(_PICTURES_KEPT)(self._encode)
        self._memory = lru_cache(_PICTURES_KEPT)(self._memorize)

    def outline(
        self, picture: Picture, box: Sequence[float], inside: Sequence[float] | None = None
    ) -> np.ndarray | None:
        """The thing that fills a box, if it has a clear edge. `inside` is a point on it."""
        points = [box[:2], box[2:], *([inside] if inside else [])]
        labels = [_BOX_START, _BOX_END, _POINT][: len(points)]
        [logits] = self._logits(picture, ["box", points], lambda: self._prompt(picture, points, labels))
        return logits > 0 if _is_clear(logits, _CLEAR_IN_A_BOX) else None

    def outlines_at(self, picture: Picture, point: Sequence[float]) -> list[np.ndarray]:
        """Up to three things with a clear edge that a point may mean: a pocket, its jacket, the wearer."""
        proposals = self._logits(picture, ["point", point], lambda: self._prompt(picture, [point], [_POINT]))
        return [logits > 0 for logits in proposals if _is_clear(logits, _CLEAR_AT_A_POINT)]

    def find(self, picture: Picture, reference: Example, neighbor: Example) -> np.ndarray:
        """The thing that two other frames show, of which `neighbor` is the nearer. Empty if it is gone."""
        question = ["find", reference.digest, neighbor.digest]
        [logits] = self._logits(picture, question, lambda: self._track(picture, reference, neighbor))
        return logits > 0

    def _logits(self, picture: Picture, question: list[Any], run: Callable[[], Any]) -> list[np.ndarray]:
        key = fingerprint(
            _VERSION, self.weights.revision, self._precision, _INPUT_SIDE, picture.digest, question
        )
        if (stored := self._cache.get_arrays("outlines", key)) is None:
            import torch

            with torch.inference_mode():
                stored = {"logits": run().to(torch.float16).cpu().numpy()}
            self._cache.put_arrays("outlines", key, stored)
        height, width = picture.image.shape[:2]
        return [cv2.resize(logits, (width, height)) for logits in stored["logits"].astype(np.float32)]

    def _encode(self, picture: Picture) -> dict[str, Any]:
        network = _load(self.weights, self._precision)
        square = resize(picture.image, (_INPUT_SIDE, _INPUT_SIDE))
        pixels = to_batch([square], IMAGENET_MEAN, IMAGENET_STD).to(network.dtype)
        output = network.get_image_features(pixels, return_dict=True)
        # Tracking reads only the coarsest level's positions, and the others are large.
        return {
            "vision_feats": output.fpn_hidden_states,
            "vision_pos_embeds": output.fpn_position_encoding[-1:],
        }

    def _prompt(self, picture: Picture, points: Sequence[Sequence[float]], labels: list[int]) -> Any:
        """Logits of one mask for a box, or of three for a point."""
        import torch

        network = _load(self.weights, self._precision)
        *fine, coarse = self._features(picture)["vision_feats"]
        levels = [*fine, coarse + network.no_memory_embedding]
        *fine, coarse = [
            level.permute(1, 2, 0).reshape(1, -1, *size)
            for level, size in zip(levels, network.backbone_feature_sizes, strict=True)
        ]
        sparse, dense = network.prompt_encoder(
            input_points=torch.tensor([[points]], dtype=torch.float32, device=network.device) * _INPUT_SIDE,
            input_labels=torch.tensor([[labels]], dtype=torch.int32, device=network.device),
            input_boxes=None,
            input_masks=None,
        )
        logits, *_ = network.mask_decoder(
            image_embeddings=coarse,
            image_positional_embeddings=network.get_image_wide_positional_embeddings(),
            sparse_prompt_embeddings=sparse,
            dense_prompt_embeddings=dense,
            multimask_output=labels == [_POINT],
            high_resolution_features=fine,
        )
        return logits[0, 0]

    def _memorize(self, example: Example) -> dict[str, Any]:
        import torch

        session = self._session(example.picture, position=0)
        square = resize(example.mask.astype(np.float32), (_INPUT_SIDE, _INPUT_SIDE)) > 0.5
        session.add_mask_inputs(0, 0, torch.from_numpy(square)[None, None])
        session.obj_with_new_inputs = [0]
        _load(self.weights, self._precision)(session, frame_idx=0)
        return {part: session.get_output(0, 0, part) for part in _MEMORY_PARTS}

    def _track(self, picture: Picture, reference: Example, neighbor: Example) -> Any:
        """Tracks through a video of three frames, so that an answer depends on nothing else."""
        session = self._session(picture, position=2)
        session.store_output(0, 0, output_value=self._memory(reference), is_conditioning_frame=True)
        if neighbor != reference:
            session.store_output(0, 1, output_value=self._memory(neighbor), is_conditioning_frame=False)
        return _load(self.weights, self._precision)(session, frame_idx=2, run_mem_encoder=False).pred_masks[0]

    def _session(self, picture: Picture, position: int) -> Any:
        """A session with one object, which has the picture's features and so never needs its pixels."""
        import torch
        from transformers import Sam2VideoInferenceSession

        network = _load(self.weights, self._precision)
        session = Sam2VideoInferenceSession(
            video=torch.empty(network.config.max_object_pointers_in_encoder, 0),
            inference_device=network.device,
            inference_state_device=network.device,
            dtype=network.dtype,
        )
        session.obj_id_to_idx(0)
        session.cache.cache_vision_features(position, self._features(picture))
        return session


@cache
def _load(weights: Weights, precision: str) -> Any:
    with loading(weights) as transformers:
        config = transformers.Sam2VideoConfig.from_pretrained(weights.folder)
        config.image_size = config.prompt_encoder_config.image_size = _INPUT_SIDE
        config.vision_config.backbone_feature_sizes = [[_INPUT_SIDE // stride] * 2 for stride in (4, 8, 16)]
        config.memory_attention_rope_feat_sizes = config.vision_config.backbone_feature_sizes[-1]
        network = transformers.Sam2VideoModel.from_pretrained(
            weights.folder, config=config, dtype=precision, use_kernels=False
        )
        return network.to(best_device()).eval()


def _is_clear(logits: np.ndarray, least_share: float) -> bool:
    """Whether a strict reading of the mask keeps enough of a loose one. A mask that doesn't is speckled."""
    return bool((logits > 1).sum() > least_share * (logits > -1).sum())


def _digest(array: np.ndarray) -> str:
    return f"{array.shape}{hashlib.sha256(np.ascontiguousarray(array).data).hexdigest()}"
