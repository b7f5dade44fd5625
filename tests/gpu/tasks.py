"""What the tests have workers do. Each imports torch only there."""

import os
from typing import Literal

import numpy as np
from ivekit import api
from ivekit.core.cache import Cache
from ivekit.core.config.model_settings import ModelSettings
from ivekit.core.errors import ModelError
from ivekit.core.models.chat.client import Chat
from ivekit.core.models.chat.requests import Frames, Image, Request
from ivekit.core.models.vision import sam as sam_module
from ivekit.core.models.vision import vtss
from ivekit.core.models.vision.detector import Detector
from ivekit.core.models.vision.dino import Dino
from ivekit.core.models.vision.sam import Example, Picture, Sam
from ivekit.core.models.vision.siglip import Siglip
from ivekit.core.models.weights.runtime import Batches, best_device, on_device, resized
from ivekit.evaluation.runfolder import RunFolder
from pydantic import BaseModel
from support.videos import scene

MIB = 2**20


class Sighting(BaseModel, extra="forbid"):
    place: Literal["car", "forest", "beach"]
    crowded: bool


def describe_worker(_):
    import torch

    return {
        "process": os.getpid(),
        "given": os.environ.get("CUDA_VISIBLE_DEVICES"),
        "gpus": torch.cuda.device_count(),
        "device": torch.ones(1, device=best_device()).device.type,
    }


def run_portable_networks(_):
    images = [scene(seed, 1)[0] for seed in range(4)]
    siglip = Siglip(Cache())
    detections = Detector(Cache()).detect(images[0], min_score=0)
    return {
        "siglip images": siglip.embed_images(images),
        "siglip texts": siglip.embed_texts(["grey discs", "a dog jumps over a fox"]),
        "dinov2": Dino(Cache()).embed_images(images),
        # Near ties may come in either order, so each column is sorted.
        "detr scores": np.sort([detection.score for detection in detections]),
        "detr boxes": np.sort([detection.box for detection in detections], axis=0),
        "bilinear": _resized(images, "bilinear"),
        "bicubic": _resized(images, "bicubic"),
        "gpu bytes": _peak_gpu_bytes(),
    }


def outline_and_follow(_):
    sam_module._is_clear = lambda *_: True  # Seeded weights give no outline with a clear edge.
    sam = Sam(Cache())
    first, second, third = map(Picture, scene(0, 3, speed=8))
    # Both devices follow the same masks, so that one step's gap doesn't feed the next.
    square = np.zeros(first.image.shape[:2], bool)
    square[20:80, 30:90] = True
    reference, neighbor = Example(first, square), Example(second, np.roll(square, 8, axis=1))
    return {
        "box": sam.outline(first, (0.2, 0.2, 0.6, 0.7)),
        "point": np.stack(sam.outlines_at(first, (0.4, 0.5))),
        "next frame": sam.find(second, reference, reference),
        "later frame": sam.find(third, reference, neighbor),
        "gpu bytes": _peak_gpu_bytes(),
    }


def ask_local_model(settings):
    """Replies of every form. Rows of a batch end at different times."""
    picture = Image(scene(0, 1, (168, 112))[0])
    video = Frames(np.stack(scene(1, 4, (224, 112))), 2.0)
    questions = ["Why?", "What is on the left of the picture?", "Name a colour."]
    choices = [("A", "B"), ("Yes", "No"), tuple(map(str, range(11)))]
    with Chat(ModelSettings(**settings), Cache()) as chat:
        texts = chat.ask_all(
            [
                Request((media, question), max_tokens=limit, accepts=bool)
                for media in (picture, video)
                for question, limit in zip(questions, (12, 5, 9), strict=True)
            ]
        )
        chosen = chat.ask_all(
            [Request((media, "Which?"), choices=options) for media in (picture, video) for options in choices]
        )
        sampled = chat.ask(Request((picture, "Well?"), max_tokens=12, temperature=1, seed=3, accepts=bool))
        structured = chat.ask(Request((picture, "Where?"), schema=Sighting))
    return {
        "texts": [reply.text for reply in [*texts, sampled, structured]],
        "probabilities": [share for reply in chosen for share in reply.probabilities.values()],
        "sighting": structured.parsed(Sighting),
        "gpu bytes": _peak_gpu_bytes(),
    }


def ask_without_room(settings):
    """The error for a video that doesn't fit, and the reply to a short question after it."""
    video = Frames(np.stack(scene(0, 64, (448, 448))), 2.0)
    with Chat(ModelSettings(**settings), Cache()) as chat:
        chat.ask(Request(("Ready?",), choices=("A", "B")))
        _limit_gpu_memory(_peak_gpu_bytes() + 64 * MIB)
        try:
            chat.ask(Request((video, "Which?"), choices=("A", "B")))
        except ModelError as error:
            return str(error), chat.ask(Request(("And now?",), choices=("A", "B"))).text
    return None, None


def hardware_of_evaluate(arguments):
    result = api.evaluate(**arguments)
    assert result.failures == []
    return RunFolder(result.run).summary()["hardware"]


def double_in_batches(mib_an_item):
    """Sixteen numbers within 1,000 MiB. Returns the batch size that fitted, and the results."""
    import torch

    def double(numbers):
        scratch = numbers.new_ones((len(numbers), mib_an_item * MIB), dtype=torch.uint8)
        return numbers * 2 * scratch[:, 0]

    _limit_gpu_memory(1000 * MIB)
    batches = Batches(16)
    try:
        doubled = batches.map(double, torch.arange(16, device=best_device()))
    except MemoryError:
        return 0, []
    return batches.size, doubled.tolist()


def score_vtss_with_less_memory(checkpoints):
    """The score with all the memory that it wants, the score with less, and how often that ran out."""
    import torch

    checkpoint = vtss.PUBLISHED.find(Cache(), [checkpoints])
    mosaics = vtss.Mosaics(40, (320, 240))
    for index, image in enumerate(scene(0, 40)):
        mosaics.add(index, image)
    roomy = vtss.suitability(checkpoint, mosaics)
    resting = torch.cuda.memory_allocated()  # The weights, which no smaller batch can shrink.
    _limit_gpu_memory(resting + (_peak_gpu_bytes() - resting) * 3 // 4)
    cramped = vtss.suitability(checkpoint, mosaics)
    return roomy, cramped, torch.cuda.memory_stats()["num_ooms"]


def _resized(images, mode):
    return resized(on_device(np.stack(images)), (224, 224), mode).cpu().numpy().astype(int)


def _peak_gpu_bytes():
    import torch

    return torch.cuda.max_memory_allocated() if torch.cuda.is_available() else 0


def _limit_gpu_memory(size):
    """The allocator then raises its real error, and the rest of the card stays free for others."""
    import torch

    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(size / torch.cuda.mem_get_info()[1])
