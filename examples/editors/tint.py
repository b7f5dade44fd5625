"""The smallest editor: it tints each video, whatever the instruction.

ivekit edit DATASET -o EDITED --editor tint.py:Tint --editor-arg strength=0.3
"""

import av


class Tint:
    def __init__(self, strength=0.2):
        self.strength = strength  # Load your model here. It runs once for each worker.

    def __call__(self, job):
        with av.open(str(job.source)) as video:
            frames = [frame.to_ndarray(format="rgb24") / 255 for frame in video.decode(video=0)]
        return [frame + self.strength * ([1, 0.5, 0] - frame) for frame in frames]
