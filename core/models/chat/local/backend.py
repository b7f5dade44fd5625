"""Chat models that run in this process, through transformers."""

import gc
import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ....cache import Cache, fingerprint
from ....config.model_settings import ModelSettings
from ....errors import ModelError, UnreachableVideo, UnreadableVideo
from ....execution.precision import COMPUTED_IN, cpu_precision, is_cpu_only
from ....media import Sample, fit_within, sample_frames
from ....media.frame import resize
from ...weights.snapshots import Weights, require_weights
from ..backend import Backend
from ..ledger import Ledger
from ..requests import Frames, Image, Outcome, Part, Reply, Request, RequestFailed, Video
from .calibration import Scorer, calibrated, is_yes_or_no, measure_yes_lean

if TYPE_CHECKING:
    from .batch import Prompt
    from .engine import Engine, Generation

Content = list[str | np.ndarray | Frames]

_CAPABLE_BYTES = 5e9  # About three billion parameters in 16 bits.
_BATCH = 12
_SMALL_MODEL_FRAMES = 2
_CAPABLE_MODEL_FRAMES = 8


@dataclass(frozen=True)
class _Group:
    """Requests about the same media, by their positions. One batch has room for them."""

    requests: dict[int, Request]
    prompt: "Prompt"
    content: Content
    sampling: list[dict[str, Any]]


class LocalBackend(Backend):
    name = "local"
    version = 2

    def __init__(self, settings: ModelSettings, cache: Cache) -> None:
        super().__init__(settings, cache)
        self.weights = require_weights(settings.model)
        if not _has_chat_template(self.weights.folder):
            raise ModelError(
                f"The model '{settings.model}' has no chat template. Name an instruction-tuned model."
            )
        self.capable = self.weights.size >= _CAPABLE_BYTES
        self._frames = settings.frames or (_CAPABLE_MODEL_FRAMES if self.capable else _SMALL_MODEL_FRAMES)

    def identity(self) -> dict[str, Any]:
        return {
            "model": self.settings.name,
            "revision": self.weights.revision,
            "frames": self._frames,
            "frame_side": self.settings.frame_side,
            "dtype": self.settings.dtype,
            "version": self.version,
            COMPUTED_IN: self._precision(),
        }

    def _precision(self) -> str:
        """A small model on a CPU doesn't start torch for this, so that a cached run stays quick."""
        device, dtype = self.settings.device, self.settings.dtype
        if is_cpu_only() and not (self.capable or device):
            return dtype or cpu_precision()
        from .placement import placement

        return placement(device, dtype)["dtype"]

    def open(self, ledger: Ledger) -> None:
        """A model that may not fit is checked before the work that comes first. The check starts torch."""
        if self.capable or self.settings.device:
            from .placement import check_fit

            check_fit(self.weights.name, self.weights.parameters, self.settings.device, self.settings.dtype)

    def complete(self, requests: Sequence[Request]) -> Iterator[tuple[int, Outcome]]:
        import torch

        try:
            yield from self._complete(requests)
        except torch.OutOfMemoryError as error:
            raise ModelError(f"The local model ran out of memory. {_memory_advice(requests)}") from error
        torch.cuda.empty_cache()  # The workers need that memory on their turn.

    def _complete(self, requests: Sequence[Request]) -> Iterator[tuple[int, Outcome]]:
        engine = _engine(self.weights, self.settings.device, self._precision())
        alike: dict[tuple[Any, ...], list[int]] = defaultdict(list)
        for position, request in enumerate(requests):
            alike[request.system, _split(request.parts)[0], request.choices is None].append(position)
        unwritten: list[_Group] = []
        for (system, head, is_written), positions in alike.items():
            try:
                content, sampling = self._expand(head)
            except (UnreadableVideo, UnreachableVideo) as error:
                yield from ((position, RequestFailed("unreadable", str(error))) for position in positions)
                continue
            for start in range(0, len(positions), _BATCH):
                asked = {position: requests[position] for position in positions[start : start + _BATCH]}
                questions = [_split(request.parts)[1] for request in asked.values()]
                group = _Group(asked, engine.prompt(system, content, questions), content, sampling)
                if not is_written:
                    yield from zip(asked, self._choose(engine, group), strict=True)
                elif self.capable:  # Its prefixes are too large to hold several.
                    yield from _write(engine, [group])
                elif _has_room(unwritten, group):
                    unwritten.append(group)
                else:
                    yield from _write(engine, unwritten)
                    unwritten = [group]
        if unwritten:
            yield from _write(engine, unwritten)

    def _choose(self, engine: "Engine", group: _Group) -> Iterator[Outcome]:
        requests = list(group.requests.values())
        system = requests[0].system
        options = [request.choices or () for request in requests]
        score = _scorer(engine, system, group.content)
        lean = self._yes_lean(score, system, group.content) if any(map(is_yes_or_no, options)) else 0.0
        answers = calibrated(score, [_split(request.parts)[1] for request in requests], options, lean)
        for choices, shares, tokens in zip(options, answers, group.prompt.lengths, strict=True):
            yield Reply(
                text=choices[shares.argmax()],
                probabilities=dict(zip(choices, shares.tolist(), strict=True)),
                input_tokens=tokens,
                output_tokens=1,
                sampling=group.sampling,
            )

    def _yes_lean(self, score: Scorer, system: str | None, content: Content) -> float:
        """How far the model leans to Yes on these pictures. With none, control questions mean nothing."""
        if all(isinstance(part, str) for part in content):
            return 0.0
        key = fingerprint(self.identity(), system, [_key_of(part) for part in content])
        if (lean := self.cache.get("leans", key)) is None:
            lean = measure_yes_lean(score)
            self.cache.put("leans", key, lean)
        return lean

    def _expand(self, parts: Sequence[Part]) -> tuple[Content, list[dict[str, Any]]]:
        """Videos become frames, with their times for a model that can make use of them."""
        content: Content = []
        sampling = []
        side = self.settings.frame_side
        for part in parts:
            if isinstance(part, Video):
                samples = _samples(
                    part.path, self.cache.content_hash(part.path), part.frames or self._frames, side
                )
                sampling.append({"frames": [sample.index for sample in samples], "longest_side": side})
                for sample in samples:
                    if self.capable:
                        content.append(f"[{sample.time:.1f} s]")
                    content.append(sample.image)
            elif isinstance(part, Image):
                height, width = part.pixels.shape[:2]
                content.append(resize(part.pixels, fit_within((width, height), side)))
            else:
                content.append(part)
        return content, sampling


def _memory_advice(requests: Sequence[Request]) -> str:
    """Ready-made frames, as the official ratings have, don't follow the settings."""
    advice = "Give it more GPUs, name a smaller one, or serve it elsewhere and pass --base-url."
    samples = any(isinstance(part, Video | Image) for request in requests for part in request.parts)
    return f"{advice} Or lower its `frames` or `frame_side`." if samples else advice


def _key_of(part: str | np.ndarray | Frames) -> str:
    if isinstance(part, Frames):
        return part.digest
    return part if isinstance(part, str) else hashlib.sha256(part.tobytes()).hexdigest()


def _scorer(engine: "Engine", system: str | None, content: Content) -> Scorer:
    def score(questions: list[str], options: list[Sequence[str]]) -> list[np.ndarray]:
        scores = []
        for start in range(0, len(questions), _BATCH):
            prompt = engine.prompt(system, content, questions[start : start + _BATCH])
            scores += engine.score(prompt, options[start : start + _BATCH])
        return scores

    return score


def _has_room(batch: Sequence[_Group], group: _Group) -> bool:
    rows = sum(len(member.requests) for member in (*batch, group))
    return rows <= _BATCH and all(member.prompt.can_join(group.prompt) for member in batch)


def _write(engine: "Engine", groups: Sequence[_Group]) -> Iterator[tuple[int, Outcome]]:
    requests = [request for group in groups for request in group.requests.values()]
    generations = iter(engine.generate([group.prompt for group in groups], requests))
    for group in groups:
        for (position, request), tokens in zip(group.requests.items(), group.prompt.lengths, strict=True):
            yield position, _outcome(request, next(generations), tokens, group.sampling)


def _outcome(
    request: Request, generation: "Generation", input_tokens: int, sampling: list[dict[str, Any]]
) -> Outcome:
    if not (generation.finished or (request.accepts and request.accepts(generation.text))):
        return RequestFailed("truncated", f"the reply was still going after {generation.tokens} tokens")
    if not generation.text:
        return RequestFailed("empty", "the model wrote nothing")
    return Reply(
        text=generation.text, input_tokens=input_tokens, output_tokens=generation.tokens, sampling=sampling
    )


def _split(parts: tuple[Part, ...]) -> tuple[tuple[Part, ...], str]:
    """Everything up to the last image or video, which requests can share, and the text after it."""
    shared = max((index + 1 for index, part in enumerate(parts) if not isinstance(part, str)), default=0)
    return parts[:shared], "\n".join(str(part) for part in parts[shared:])


@lru_cache(maxsize=8)
def _samples(path: Path, _content_hash: str, count: int, side: int) -> list[Sample]:
    return sample_frames(path, count, side)


@lru_cache(maxsize=1)
def _engine(weights: Weights, device: str | None, dtype: str | None) -> "Engine":
    """The loaded model. Roles that name the same one share it, and a new one pushes the last out."""
    from .engine import Engine

    _engine.cache_clear()  # Two large ones wouldn't fit together.
    gc.collect()
    return Engine(weights, device, dtype)


def _has_chat_template(folder: Path) -> bool:
    tokenizer = folder / "tokenizer_config.json"
    in_tokenizer = tokenizer.is_file() and b'"chat_template"' in tokenizer.read_bytes()
    return in_tokenizer or any(folder.glob("chat_template.*"))
