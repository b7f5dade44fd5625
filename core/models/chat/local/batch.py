"""Questions that continue encoded prefixes, fed to a model as the rows of one batch."""

import copy
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch
from transformers.cache_utils import DynamicLayer


@dataclass(frozen=True)
class Prefix:
    """The model's state after the media. `offset` shifts later positions, for models that compress theirs."""

    cache: Any
    length: int
    offset: int


@dataclass(frozen=True)
class Prompt:
    """Questions that follow one prefix."""

    prefix: Prefix
    tails: list[list[int]]

    @property
    def lengths(self) -> list[int]:
        return [self.prefix.length + len(tail) for tail in self.tails]

    def can_join(self, other: "Prompt") -> bool:
        """Whether one batch can hold both. The state of a sliding or recurrent layer is more than a table."""
        is_plain = all(type(layer) is DynamicLayer for layer in self.prefix.cache.layers)
        mine, theirs = self.prefix, other.prefix
        return is_plain and (mine.length, mine.offset) == (theirs.length, theirs.offset)


class Batch:
    """A row for each question. Short rows are padded between their prefix and their own tokens."""

    def __init__(self, model: Any, prompts: Sequence[Prompt]) -> None:
        self._model = model
        self._offset = prompts[0].prefix.offset
        self._cache, *others = map(_state_for_each_question, prompts)
        for other in others:
            for layer, further in zip(self._cache.layers, other.layers, strict=True):
                layer.keys = torch.cat([layer.keys, further.keys])
                layer.values = torch.cat([layer.values, further.values])
        rows = sum(len(prompt.tails) for prompt in prompts)
        self._mask = torch.ones(rows, prompts[0].prefix.length, dtype=torch.long, device=model.device)

    def feed(self, rows: list[list[int]], keep: int = 1) -> torch.Tensor:
        """Append tokens to each row, and return the logits of the last `keep` positions."""
        device = self._model.device
        width = max(map(len, rows))
        tokens = torch.tensor([row[:1] * (width - len(row)) + row for row in rows], device=device)
        added = torch.tensor([[0] * (width - len(row)) + [1] * len(row) for row in rows], device=device)
        self._mask = torch.cat([self._mask, added], dim=1)
        output = self._model(
            input_ids=tokens,
            attention_mask=self._mask,
            position_ids=self._mask.cumsum(1)[:, -width:] - 1 + self._offset,
            cache=self._cache,
            use_cache=True,
            logits_to_keep=keep,
        )
        return output.logits.float()

    def keep(self, going: list[bool]) -> None:
        if any(going) and not all(going):
            rows = torch.tensor(going).nonzero().flatten()
            self._cache.batch_select_indices(rows)
            self._mask = self._mask[rows]


def _state_for_each_question(prompt: Prompt) -> Any:
    cache = copy.deepcopy(prompt.prefix.cache)
    cache.batch_repeat_interleave(len(prompt.tails))
    return cache
