"""The two official consistency metrics from an mp4, against two loops that go frame by frame.

    python -m benchmarks.evaluation.consistency_speed [VIDEO] [--frames N]

All routes use the same DINO ViT-S/16 and CLIP ViT-B/32, at full size with random weights.
"""

import argparse
import time
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import torch
import transformers
from ivekit.core.cache import Cache
from ivekit.core.media import VideoReader
from ivekit.core.models.weights.runtime import IMAGENET_MEAN, IMAGENET_STD, best_device
from ivekit.evaluation.benchmarks.ivebench import downloads
from ivekit.evaluation.benchmarks.ivebench.networks import embeddings
from ivekit.evaluation.frames.decode import read_video
from ivekit.evaluation.metrics.portable.consistency import consistency
from PIL import Image
from support.videos import encode, shipped
from torchvision import transforms
from transformers.image_utils import OPENAI_CLIP_MEAN, OPENAI_CLIP_STD

DINO_INPUT = transforms.Compose(
    [transforms.Resize((224, 224)), transforms.ToTensor(), transforms.Normalize(IMAGENET_MEAN, IMAGENET_STD)]
)
CLIP_INPUT = transforms.Compose(
    [
        transforms.Resize(224, transforms.InterpolationMode.BICUBIC),
        transforms.CenterCrop(224),
        transforms.ToTensor(),
        transforms.Normalize(OPENAI_CLIP_MEAN, OPENAI_CLIP_STD),
    ]
)


def random_checkpoints(folder):
    torch.manual_seed(0)
    small = transformers.ViTConfig(hidden_size=384, num_attention_heads=6, intermediate_size=1536)
    transformers.ViTModel(small, add_pooling_layer=False).save_pretrained(folder / "dino")
    transformers.CLIPVisionModelWithProjection(transformers.CLIPVisionConfig()).save_pretrained(
        folder / "clip"
    )
    return [
        weights.at(folder / weights.name, Cache(folder / "cache"))
        for weights in (downloads.DINO, downloads.CLIP)
    ]


def from_mp4(video, dino, clip):
    probes = [embeddings.DinoEmbeddings(dino), embeddings.ClipEmbeddings(clip)]
    seen = read_video(video, probes)
    return [consistency(seen[probe]["vectors"]) for probe in probes]


def frames_of(video):
    capture = cv2.VideoCapture(str(video))
    while (frame := capture.read()[1]) is not None:
        yield frame


def scores_of(*embedded):
    return [consistency(torch.nn.functional.normalize(vectors).numpy()) for vectors in embedded]


@torch.inference_mode()
def frame_by_frame(video, dino, clip):
    """The plainest loop: decode a frame, resize it with PIL, and run both networks on it."""
    subject, background = [], []
    for frame in frames_of(video):
        image = Image.fromarray(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB))
        tokens = embeddings.load_dino(dino)(DINO_INPUT(image)[None].to(best_device())).last_hidden_state
        subject.append(tokens[:, 0].cpu())
        output = embeddings.load_clip(clip)(CLIP_INPUT(image)[None].to(best_device()))
        background.append(output.image_embeds.cpu())
    return scores_of(torch.cat(subject), torch.cat(background))


@torch.inference_mode()
def through_png(video, dino, clip):
    """As in the reference, each metric reads the frames back; DINO takes one at a time, and CLIP all."""
    with TemporaryDirectory() as folder:
        paths = []
        for frame in frames_of(video):
            paths.append(f"{folder}/{len(paths):05d}.png")
            cv2.imwrite(paths[-1], frame)
        singly = (DINO_INPUT(Image.open(path))[None].to(best_device()) for path in paths)
        subject = torch.cat(
            [embeddings.load_dino(dino)(image).last_hidden_state[:, 0].cpu() for image in singly]
        )
        together = torch.stack([CLIP_INPUT(Image.open(path)) for path in paths]).to(best_device())
        background = embeddings.load_clip(clip)(together).image_embeds.cpu()
    return scores_of(subject, background)


def best_of_two(route, *arguments):
    """The first try also loads the networks."""
    tries = []
    for _ in range(2):
        started = time.monotonic()
        scores = route(*arguments)
        tries.append(time.monotonic() - started)
    return min(tries), scores


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("video", nargs="?", type=Path, default=shipped("bigbuckbunny.mp4"))
    parser.add_argument("--frames", type=int, default=128)
    arguments = parser.parse_args()
    transformers.logging.disable_progress_bar()
    with TemporaryDirectory() as folder, VideoReader(arguments.video) as reader:
        frames = [frame.rgb() for frame in islice(reader, arguments.frames)]
        video = encode(Path(folder) / "clip.mp4", list(islice(cycle(frames), arguments.frames)))
        checkpoints = random_checkpoints(Path(folder))
        height, width, _ = frames[0].shape
        print(f"{arguments.frames} frames of {width} × {height} on {best_device()}")
        ours, found = best_of_two(from_mp4, video, *checkpoints)
        print(f"ivekit: {arguments.frames / ours:.1f} frames a second")
        for route in (frame_by_frame, through_png):
            seconds, expected = best_of_two(route, video, *checkpoints)
            np.testing.assert_allclose(found, expected, atol=1e-3)
            rate = arguments.frames / seconds
            print(f"{route.__name__}: {rate:.1f} frames a second (ivekit is {seconds / ours:.1f}x as fast)")


if __name__ == "__main__":
    main()
