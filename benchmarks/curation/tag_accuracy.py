"""Subject and scene tags against `footage_tags.yaml`, and how varied every dimension is.

python -m benchmarks.curation.tag_accuracy FOLDER
"""

import sys
from collections import Counter
from pathlib import Path

import yaml
from ivekit import api
from ivekit.core.vocabulary.taxonomy import TAG_DIMENSIONS

from ..variants import footage

EVERY_SHOT = ["tags.enabled=true", "overlays.enabled=false"]


def main():
    labels = yaml.safe_load(Path(__file__).with_name("footage_tags.yaml").read_text())
    clips = api.curate(footage(), Path(sys.argv[1]), recipe="clean", overrides=EVERY_SHOT).clips
    right, given, total = Counter(), Counter(), 0
    for clip in clips:
        name, middle = Path(clip.source).stem, (clip.start_frame + clip.end_frame) // 2
        # Transitions, blank stretches and cards have no topic.
        if name not in labels or clip.measures.get("editability", 0) < 0.2:
            continue
        total += 1
        _, *truth = [entry for entry in labels[name] if entry[0] <= middle][-1]
        for dimension, topics in zip(["subject", "scene"], truth, strict=True):
            if dimension not in clip.tags:
                continue
            given[dimension] += 1
            if clip.tags[dimension] in ([topics] if isinstance(topics, str) else topics):
                right[dimension] += 1
            else:
                print(f"{name} {clip.start_frame}: {dimension} is {clip.tags[dimension]}, not {topics}")
    for dimension, count in right.items():
        print(f"{dimension}: given for {given[dimension]} of {total} shots, and right for {count}")
    for dimension in TAG_DIMENSIONS:
        print(dimension, dict(Counter(clip.tags.get(dimension) for clip in clips)))


if __name__ == "__main__":
    main()
