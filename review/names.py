"""What a clip is called on cards and in messages, and why a text is stale, in words."""

import os
from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import takewhile
from pathlib import PurePath

from ..core.records import Clip
from ..core.vocabulary.things import listing
from ..core.workfolder.basis import SUBJECT

_INPUTS = {
    "text": "its words",
    "subcategory": "the subcategory",
    "target": "the target",
    "after": "what it becomes",
    "count": "the count",
    "caption": "the caption",
    "source_prompt": "the source prompt",
    "target_prompt": "the target prompt",
    "target_phrase": "the target phrase",
}


class ClipNames:
    """A file's name, with enough of its path to tell it from its namesakes, and which of its clips it is."""

    def __init__(self, clips: Iterable[Clip]) -> None:
        self._counts = Counter(clip.source for clip in clips)
        namesakes = defaultdict(list)
        for source in self._counts:
            namesakes[os.path.basename(source)].append(source)  # noqa: PTH119 (Path is slow over many rows)
        self._files = {}
        for name, sources in namesakes.items():
            self._files |= {sources[0]: name} if len(sources) == 1 else _below_shared_folder(sources)

    def file(self, clip: Clip) -> str:
        return self._files.get(clip.source) or clip.id

    def place(self, clip: Clip) -> str:
        """Empty for a file's only clip."""
        if self._counts[clip.source] < 2 or not clip.source:
            return ""
        return f"@{clip.start_frame}" if clip.end_frame else clip.id

    def whole(self, clip: Clip) -> str:
        return f"{self.file(clip)} {self.place(clip)}".rstrip()


def _below_shared_folder(sources: list[str]) -> dict[str, str]:
    paths = [PurePath(source).parts for source in sources]
    depth = sum(1 for _ in takewhile(lambda parts: len(set(parts)) == 1, zip(*paths, strict=False)))
    return {source: "/".join(parts[depth:]) for source, parts in zip(sources, paths, strict=True)}


def causes(inputs: Iterable[str]) -> str:
    """What has changed, from the names of a basis."""
    words = (
        f"the caption's {name.removeprefix(SUBJECT)}"
        if name.startswith(SUBJECT)
        else _INPUTS.get(name.rpartition(".")[2], "the instruction")
        for name in inputs
    )
    return listing(list(dict.fromkeys(words)))
