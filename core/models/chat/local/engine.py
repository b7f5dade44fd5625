"""Running a transformers chat model: shared prefixes, batched questions, and constrained decoding."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

import llguidance
import llguidance.hf
import numpy as np
import torch
from PIL import Image

from ....cache import fingerprint
from ....errors import ModelError
from ...weights.attention import attend_by_heads
from ...weights.packing import pack_chat_model
from ...weights.runtime import from_folder, loading, placed
from ...weights.snapshots import Weights
from ..requests import Frames, Request
from .batch import Batch, Prefix, Prompt
from .placement import check_fit, placement

Value = TypeVar("Value")
ContentPart = str | np.ndarray | Frames

_TAIL = "\0question\0"
_KEPT_PREFIXES = 4
_KEPT_TOKENS = 4096
"""Of earlier prefixes, while a new one is encoded. At 72B parameters these take 1.3 GB."""
_KEPT_IMAGES = 256
_READ_VIDEO = ("qwen2_vl", "qwen2_5_vl")
"""Families that take ready-sampled frames as one video. Others are shown them one by one."""


@dataclass(frozen=True)
class Generation:
    text: str
    tokens: int
    finished: bool


class Engine:
    def __init__(self, weights: Weights, device: str | None, dtype: str | None) -> None:
        self._name = weights.name
        check_fit(weights.name, weights.parameters, device, dtype)
        with loading(weights) as transformers:
            config = transformers.AutoConfig.from_pretrained(weights.folder)
            self._sees = hasattr(config, "vision_config")
            self._reads_video = config.model_type in _READ_VIDEO
            auto = (
                transformers.AutoModelForImageTextToText if self._sees else transformers.AutoModelForCausalLM
            )
            self._model = from_folder(auto, weights.folder, **placement(device, dtype))
            placed(weights, self._model.eval())
            if all(weight.is_cpu for weight in self._model.parameters()):
                pack_chat_model(self._model)
            self._processor = transformers.AutoProcessor.from_pretrained(weights.folder)
        self._tokenizer = getattr(self._processor, "tokenizer", self._processor)
        ends = self._model.generation_config.eos_token_id
        self._ends = {self._tokenizer.eos_token_id, *(ends if isinstance(ends, list) else [ends])} - {None}
        self._prefixes: OrderedDict[str, Prefix] = OrderedDict()
        if hasattr(getattr(self._processor, "image_processor", None), "do_image_splitting"):
            self._processor.image_processor.do_image_splitting = False  # Tiles would cost 17 times as much.
            self._remember_image_features()
        if config.model_type == "smolvlm":
            attend_by_heads(self._model.base_model.vision_model)

    def prompt(self, system: str | None, content: Sequence[ContentPart], questions: list[str]) -> Prompt:
        """The shared content, encoded unless it recently was, and the tokens of each question."""
        if not self._reads_video:
            content = list(_frames_as_images(content))
        images = [part for part in content if isinstance(part, np.ndarray)]
        videos = [part for part in content if isinstance(part, Frames)]
        if images and not self._sees:
            raise ModelError(f"The model '{self._name}' can't see images. Name a vision-language model.")
        head, closing = self._render(system, content).split(_TAIL)
        gap = head[len(head.rstrip(" ")) :]  # A space belongs to the token that follows it.
        key = fingerprint(
            head,
            [(image.shape, hashlib.sha256(image.tobytes()).hexdigest()) for image in images],
            [video.digest for video in videos],
        )
        while key not in self._prefixes and sum(old.length for old in self._prefixes.values()) > _KEPT_TOKENS:
            self._prefixes.popitem(last=False)
        prefix = _recall(
            self._prefixes, key, lambda: self._encode(head.rstrip(" "), images, videos), _KEPT_PREFIXES
        )
        return Prompt(
            prefix, [self._tokens(gap + self._as_text(question) + closing) for question in questions]
        )

    @torch.inference_mode()
    def score(self, prompt: Prompt, options: Sequence[Sequence[str]]) -> list[np.ndarray]:
        """The log-probability of each option as the answer to its question."""
        first = Batch(self._model, [prompt]).feed(prompt.tails)[:, -1].log_softmax(-1)
        scores = []
        for tail, row, choices in zip(prompt.tails, first, options, strict=True):
            starts = [{self._tokens(space + choice)[0] for space in ("", " ")} for choice in choices]
            starts = [
                [token for token in tokens if self._tokenizer.decode(token).strip()] for tokens in starts
            ]
            if len({token for tokens in starts for token in tokens}) == sum(map(len, starts)):
                scores.append(np.array([float(row[tokens].logsumexp(0)) for tokens in starts]))
            else:
                scores.append(self._score_whole(prompt.prefix, tail, choices))
        return scores

    @torch.inference_mode()
    def generate(self, prompts: Sequence[Prompt], requests: Sequence[Request]) -> list[Generation]:
        """Write all the replies together: on a CPU a step costs little more for ten rows than for one.

        The prompts can join each other, and there is a request for each of their questions.
        """
        batch = Batch(self._model, prompts)
        matchers = [self._matcher(request) for request in requests]
        generators = [torch.Generator().manual_seed(request.seed) for request in requests]
        written: list[list[int]] = [[] for _ in requests]
        finished = [False] * len(requests)
        active = list(range(len(requests)))
        feed = [tail for prompt in prompts for tail in prompt.tails]
        while active:
            for row, logits in zip(active, batch.feed(feed)[:, -1].cpu(), strict=True):
                matcher = matchers[row]
                token = _pick(logits, matcher, requests[row].temperature, generators[row])
                written[row].append(token)
                finished[row] = token in self._ends or (matcher is not None and matcher.is_stopped())
            going = [not finished[row] and len(written[row]) < requests[row].max_tokens for row in active]
            batch.keep(going)
            active = [row for row, goes in zip(active, going, strict=True) if goes]
            feed = [written[row][-1:] for row in active]
        texts = self._tokenizer.batch_decode(written, skip_special_tokens=True)
        return [
            Generation(text.strip(), len(row), end)
            for text, row, end in zip(texts, written, finished, strict=True)
        ]

    def _score_whole(self, prefix: Prefix, tail: list[int], choices: Sequence[str]) -> np.ndarray:
        """Score each option by all its tokens, for options that begin alike, such as `1` and `10`."""
        space = "" if self._tokenizer.decode(tail[-1]).isspace() else " "
        answers = [self._tokens(space + choice) for choice in choices]
        keep = max(map(len, answers)) + 1
        answered = Prompt(prefix, [tail + answer for answer in answers])
        rows = Batch(self._model, [answered]).feed(answered.tails, keep).log_softmax(-1)
        stops = [*self._ends, self._tokens(".")[0]]
        scores = []
        for row, answer in zip(rows, answers, strict=True):
            steps = row[-len(answer) - 1 :]
            scores.append(float(steps[range(len(answer)), answer].sum() + steps[-1, stops].logsumexp(0)))
        return np.array(scores)

    def _render(self, system: str | None, content: Sequence[ContentPart]) -> str:
        messages = [self._message("system", [system])] if system else []
        messages.append(self._message("user", [*content, _TAIL]))
        return self._processor.apply_chat_template(messages, add_generation_prompt=True, tokenize=False)

    def _message(self, role: str, content: Sequence[ContentPart]) -> dict[str, Any]:
        blocks = []
        for part in content:
            if isinstance(part, str):
                blocks.append({"type": "text", "text": self._as_text(part)})
            else:
                blocks.append({"type": "video" if isinstance(part, Frames) else "image"})
        return {"role": role, "content": blocks if self._sees else "".join(block["text"] for block in blocks)}

    def _as_text(self, text: str) -> str:
        """Break up anything that would be read as a control token, such as `<image>` in a caption."""
        for token in self._control_tokens:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text

    @cached_property
    def _control_tokens(self) -> list[str]:
        return [token for token in self._tokenizer.get_added_vocab() if token.startswith(("<", "["))]

    def _tokens(self, text: str) -> list[int]:
        return self._tokenizer.encode(text, add_special_tokens=False)

    @torch.inference_mode()
    def _encode(self, head: str, images: list[np.ndarray], videos: list[Frames]) -> Prefix:
        pictures: dict[str, Any] = {"images": [Image.fromarray(image) for image in images]} if images else {}
        if videos:
            timing = [{"total_num_frames": len(video.pixels), "fps": video.fps} for video in videos]
            pictures |= {
                "videos": [video.pixels for video in videos],
                "video_metadata": timing,
                "do_sample_frames": False,
            }
        inputs = self._processor(text=[head], **pictures, add_special_tokens=False, return_tensors="pt")
        inputs = inputs.to(self._model.device)
        output = self._model(**inputs, use_cache=True, logits_to_keep=1)
        offset = getattr(self._model.base_model, "rope_deltas", None) if pictures else None
        return Prefix(output.cache, inputs["input_ids"].shape[1], 0 if offset is None else int(offset))

    def _remember_image_features(self) -> None:
        """Encode a frame once though it appears in several prefixes. This family encodes each on its own."""
        encode = self._model.base_model.get_image_features
        kept = OrderedDict()

        def features(pixels: torch.Tensor, mask: torch.Tensor, **options: Any) -> Any:
            outputs = []
            for frame, frame_mask in zip(pixels.split(1, dim=1), mask.split(1, dim=1), strict=True):
                key = hashlib.sha256(frame.float().cpu().numpy().tobytes()).hexdigest()

                def pooled(frame: torch.Tensor = frame, frame_mask: torch.Tensor = frame_mask) -> Any:
                    output = encode(frame, frame_mask, **options)
                    return type(output)(pooler_output=output.pooler_output)

                outputs.append(_recall(kept, key, pooled, _KEPT_IMAGES))
            return type(outputs[0])(
                pooler_output=[vector for output in outputs for vector in output.pooler_output]
            )

        self._model.base_model.get_image_features = features

    def _matcher(self, request: Request) -> llguidance.LLMatcher | None:
        if request.schema is None:
            return None
        spacing: Any = {"whitespace_flexible": False, "item_separator": ", ", "key_separator": ": "}
        grammar = llguidance.LLMatcher.grammar_from_json_schema(request.schema.model_json_schema(), spacing)
        matcher = llguidance.LLMatcher(self._grammar_tokenizer, grammar, log_level=0)
        if matcher.is_error():
            raise ModelError(
                f"A local model can't follow the schema {request.schema.__name__}: {matcher.get_error()}"
            )
        return matcher

    @cached_property
    def _grammar_tokenizer(self) -> llguidance.LLTokenizer:
        size = max(self._model.get_output_embeddings().weight.shape[0], len(self._tokenizer))
        return llguidance.hf.from_tokenizer(self._tokenizer, n_vocab=size)


def _frames_as_images(content: Sequence[ContentPart]) -> Iterator[ContentPart]:
    for part in content:
        if isinstance(part, Frames):
            yield from part.pixels
        else:
            yield part


def _pick(
    logits: torch.Tensor, matcher: llguidance.LLMatcher | None, temperature: float, generator: torch.Generator
) -> int:
    if matcher is not None:
        allowed = np.unpackbits(np.frombuffer(matcher.compute_bitmask(), np.uint8), bitorder="little")
        logits = logits.masked_fill(torch.from_numpy(allowed[: len(logits)] == 0), -torch.inf)
    if temperature:
        token = int(torch.multinomial((logits / temperature).softmax(0), 1, generator=generator))
    else:
        token = int(logits.argmax())
    if matcher is not None:
        matcher.consume_token(token)
    return token


def _recall(kept: "OrderedDict[str, Value]", key: str, make: Callable[[], Value], limit: int) -> Value:
    if key not in kept:
        kept[key] = make()
    kept.move_to_end(key)
    while len(kept) > limit:
        kept.popitem(last=False)
    return kept[key]
