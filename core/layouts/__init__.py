"""Reading a dataset folder in any of the three layouts."""

from pathlib import Path

from ..errors import InputError
from . import coinve, hub, ivebench
from .dataset import Dataset, Entry

__all__ = ["Dataset", "Entry", "read_dataset"]


def read_dataset(root: Path) -> Dataset:
    if root.is_file():
        raise InputError(f"{root} is a file. Name the dataset's folder.")
    if not root.is_dir():
        raise InputError(
            f"The dataset folder {root} doesn't exist. A dataset on the Hub must be downloaded first."
        )
    for layout in (hub, ivebench, coinve):
        if layout.recognizes(root):
            return layout.read(root)
    if hub.recognizes(root / "dataset"):
        raise InputError(f"{root} is a work folder. Its dataset is {root / 'dataset'}.")
    raise InputError(
        f"{root} is not a dataset: it has no ivekit.json, ivebenchdb_prompt_*.json or checklist_json/. "
        "Make one with: ivekit export WORK -o DATASET"
    )
