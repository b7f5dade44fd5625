"""An editor around a diffusers video-to-video pipeline. It has not been run: it needs a GPU and the weights.

ivekit edit DATASET -o EDITED --editor diffusers_editor.py:Wan --editor-python ~/envs/wan/bin/python \
    --resize 832x480 --max-frames 81 --align-time first --editor-arg steps=30
"""

import torch
from diffusers import AutoencoderKLWan, WanVideoToVideoPipeline
from diffusers.utils import load_video


class Wan:
    def __init__(self, model="Wan-AI/Wan2.1-T2V-1.3B-Diffusers", steps=50, strength=0.7):
        vae = AutoencoderKLWan.from_pretrained(model, subfolder="vae", torch_dtype=torch.float32)
        self.pipeline = WanVideoToVideoPipeline.from_pretrained(model, vae=vae, torch_dtype=torch.bfloat16)
        self.pipeline.to("cuda")
        self.steps = steps
        self.strength = strength

    def __call__(self, job):
        frames = load_video(str(job.source))
        usable = 1 + (len(frames) - 1) // 4 * 4  # Its autoencoder takes one frame, and then four at a time.
        return self.pipeline(
            video=frames[:usable],
            prompt=job.target_prompt or job.instruction,
            width=job.width,
            height=job.height,
            num_inference_steps=self.steps,
            strength=self.strength,
            generator=torch.Generator("cuda").manual_seed(job.seed),
        )
