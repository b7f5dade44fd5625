"""What the default judge gives an editor that changes nothing, and prints the instructions on the video.

python -m benchmarks.judging.captioned_copy DATASET
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from ivekit import api
from ivekit.core.layouts import open_dataset
from ivekit.core.media import VideoReader, VideoWriter

from ..scoring.labelled import captioned


def main(dataset):
    with TemporaryDirectory() as folder, api.show_progress():
        scratch = Path(folder)
        for entry in open_dataset(dataset).entries:
            edit = scratch / "captioned" / f"{entry.case.id}.mp4"
            with VideoReader(entry.video) as reader, VideoWriter(edit, reader.info.fps) as writer:
                for frame in reader:
                    writer.write(captioned(frame.rgb(), entry.case.edit_prompt))
        asked = {"metrics": "semantic_accuracy", "media": False}
        runs = {
            "copy": api.audit(dataset, scratch / "audit", **asked).baseline,
            "captioned copy": api.evaluate(dataset, scratch / "captioned", scratch / "run", **asked),
        }
    for name, run in runs.items():
        print(f"{name}: semantic_accuracy {run.results[0].strict.metrics['semantic_accuracy']:.1f}")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
