"""Text boxes from PaddleOCR's PP-OCR detector, through rapidocr or through paddleocr itself."""

import os
import shutil
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.metadata import distribution
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import cv2
import numpy as np
import yaml

from ...cache import Cache
from ...config.recipe import Overlays
from ...errors import ModelError
from ...records import Box
from ..weights.runtime import IMAGENET_MEAN, IMAGENET_STD

_SHORTEST_SIDE, _LONGEST_SIDE = 17, 1280
_LEAST_INPUT_SIDE = 30
_MODEL = "PP-OCRv6_small_det"
_THRESHOLDS: dict[str, Any] = {"thresh": 0.3, "box_thresh": 0.6, "unclip_ratio": 1.6}


os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")


@dataclass(frozen=True)
class TextReader:
    """Finds text in RGB images, at the scale that they come in. Each model loads when it is first needed."""

    backend: str = "rapidocr"
    model_dir: str | None = None

    def lines(self, image: np.ndarray, slanted_too: bool = False) -> list[Box]:
        """The upright boxes of the level lines of text."""
        if min(image.shape[:2]) < _SHORTEST_SIDE:
            return []
        found = _detector(self.backend, self.model_dir)(np.ascontiguousarray(image[..., ::-1]))
        quads = [np.asarray(quad, float) for quad in found]
        boxes = [
            Box.between(*quad.min(0).astype(int), *quad.max(0).astype(int))
            for quad in quads
            if slanted_too or _is_level(quad)
        ]
        return [box for box in boxes if min(box.width, box.height) >= 5 and not self._is_a_slip(box, image)]

    def is_legible(self, line: np.ndarray) -> bool:
        """Whether two characters of a line can be made out, in Latin letters, Chinese or Japanese."""
        return bool(self.read(line))

    def read(self, line: np.ndarray) -> str:
        """A line's text, or nothing if it isn't legible."""
        image = np.ascontiguousarray(line[..., ::-1])
        result = _recognizer()(image, use_det=False, use_cls=False, use_rec=True)
        text = result.txts[0] if result.txts and float(result.scores[0]) >= 0.75 else ""
        return text if sum(map(str.isalnum, text)) >= 2 else ""

    def _is_a_slip(self, box: Box, image: np.ndarray) -> bool:
        """The detector now and then boxes nearly all that it is shown."""
        height, width = image.shape[:2]
        fills_it = box.height > 0.9 * height and box.width > 0.6 * width
        return fills_it and not self.is_legible(image[box.y : box.bottom, box.x : box.right])


def detector_identity(settings: Overlays, store: Cache) -> list[str]:
    """What decides the boxes. Raises `ModelError` before any work if the back end can't run."""
    if settings.backend == "paddle" and find_spec("paddleocr") is None:
        raise ModelError(
            "overlays.backend is paddle, which isn't installed. Install ivekit's `paddle` extra."
        )
    return [settings.backend, store.content_hash(model_file(settings.model_dir))]


@cache
def _detector(backend: str, model_dir: str | None) -> Callable[[np.ndarray], Any]:
    """From a BGR image to the corners of its lines."""
    try:
        return _paddle(model_dir) if backend == "paddle" else _rapid(model_dir)
    except Exception as error:
        raise ModelError(f"The text detector can't be loaded through {backend}: {error}") from error


def _is_level(quad: np.ndarray) -> bool:
    across, down = quad[1] - quad[0]
    height = np.hypot(*(quad[3] - quad[0]))
    return abs(down) <= max(0.04 * across, 0.25 * height)


def model_file(model_dir: str | None) -> Path:
    if model_dir is None:
        return _shipped("det")
    if found := sorted(Path(model_dir).glob("*.onnx")):
        return found[0]
    raise ModelError(f"overlays.model_dir names {model_dir}, which holds no .onnx file.")


def _shipped(task: str) -> Path:
    return Path(str(distribution("rapidocr").locate_file(f"rapidocr/models/PP-OCRv6_{task}_small.onnx")))


def _threads() -> int:
    return int(os.environ.get("IVEKIT_THREADS") or os.cpu_count() or 1)


@cache
def _recognizer() -> Any:
    from rapidocr import RapidOCR

    threads = {"EngineConfig.onnxruntime.intra_op_num_threads": _threads()}
    return RapidOCR(params={"Global.log_level": "critical", "Rec.model_path": str(_shipped("rec"))} | threads)


def _rapid(model_dir: str | None) -> Callable[[np.ndarray], Any]:
    """rapidocr's steps of detection. Through its whole engine, they take up to half as long again."""
    import onnxruntime
    from rapidocr.ch_ppocr_det import TextDetector
    from rapidocr.ch_ppocr_det.utils import DBPostProcess, DetPreProcess

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = _threads()
    options.enable_mem_pattern = False  # Hardly two inputs have the same shape.
    session = onnxruntime.InferenceSession(model_file(model_dir), options, ["CPUExecutionProvider"])
    # With rapidocr's own mean and deviation, small inputs give false boxes the size of the frame.
    preparation = DetPreProcess(_LONGEST_SIDE, "max", IMAGENET_MEAN, IMAGENET_STD)
    levels = preparation.normalize(np.arange(256)[:, None, None]).astype(np.float32)
    find_boxes = DBPostProcess(use_dilation=True, **_THRESHOLDS)

    def corners(image: np.ndarray) -> Any:
        scale = max(1, _LEAST_INPUT_SIDE / min(image.shape[:2]))
        fitted = preparation.resize(cv2.resize(image, None, fx=scale, fy=scale))
        if fitted is None:  # A sliver, which the network's size would leave without rows.
            return ()
        batch = np.stack(cv2.split(cv2.LUT(fitted, levels)))[None]
        [heat] = session.run(None, {session.get_inputs()[0].name: batch})
        boxes, _ = find_boxes(np.asarray(heat), image.shape[:2])
        return TextDetector.sorted_boxes(boxes) if len(boxes) else ()

    return corners


def _paddle(model_dir: str | None) -> Callable[[np.ndarray], Any]:
    os.environ.setdefault("PADDLE_PDX_DISABLE_MODEL_SOURCE_CHECK", "True")
    normalize = {"mean": list(IMAGENET_MEAN), "std": list(IMAGENET_STD), "order": "hwc", "scale": "1./255."}
    steps = [
        {"DecodeImage": {"channel_first": False, "img_mode": "BGR"}},
        {"DetResizeForTest": {"resize_long": _LONGEST_SIDE}},
        {"NormalizeImage": normalize},
        {"ToCHWImage": None},
    ]
    description = {
        "Global": {"model_name": _MODEL},
        "PreProcess": {"transform_ops": steps},
        "PostProcess": {"name": "DBPostProcess", "max_candidates": 1000, **_THRESHOLDS},
    }
    with TemporaryDirectory() as folder:
        shutil.copy(model_file(model_dir), Path(folder, "inference.onnx"))
        Path(folder, "inference.yml").write_text(yaml.safe_dump(description))
        engine = import_module("paddleocr").TextDetection(
            model_name=_MODEL,
            model_dir=folder,
            engine="onnxruntime",
            limit_type="max",
            limit_side_len=_LONGEST_SIDE,
        )
    return lambda image: engine.predict(image)[0]["dt_polys"]
