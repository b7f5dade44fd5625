"""Keeps a user's editor loaded, and calls it with one job after another.

This file runs by itself in the editor's own Python, 3.8 or newer, where ivekit need not be installed. So it
imports only the standard library, and NumPy for frames that an editor returns. Pickled requests come in on
stdin, and replies leave on stdout. All that the editor prints goes to the log that each request names.
"""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import os
import pickle
import random
import sys
import time
import traceback
from functools import partial, reduce
from pathlib import Path
from types import SimpleNamespace
from typing import Any, Callable, Iterator  # noqa: UP035

PICKLE_PROTOCOL = 4
GREETING = b"ivekit editor host\n"
_PATHS = ("source", "output", "output_frames")
_CHANNELS = (1, 3, 4)
_ROUNDING = 0.1
# After these, what the process holds on its GPU can't be trusted.
_FATAL_WORDS = ("out of memory", "can't allocate memory", "cuda error", "cublas", "cudnn", "nccl")


def serve() -> None:
    requests = os.fdopen(os.dup(0), "rb")
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    replies.write(GREETING)
    sys.path[0] = str(Path.cwd())

    def reply(**fields: Any) -> None:
        pickle.dump(fields, replies, PICKLE_PROTOCOL)
        replies.flush()

    editor = None
    while requests.peek(1):
        request = pickle.load(requests)
        _print_to(request["log"])
        try:
            if editor is None:
                editor = _load(**request["editor"])
                reply()
            else:
                _edit(editor, request["job"], reply)
        except (Exception, SystemExit) as error:
            traceback.print_exc()
            is_fatal = isinstance(error, MemoryError) or any(
                word in str(error).lower() for word in _FATAL_WORDS
            )
            reply(error=_cause(error), fatal=is_fatal, errno=getattr(error, "errno", None))


def rgb_frames(video: Any) -> Iterator[Any]:
    """Frames as height × width × 3 bytes, from arrays, tensors, PIL images or a diffusers pipeline's output.

    Floats run from 0 to 1, or from -1 if any is well below 0, or to 255 if any is well above 1.
    """
    import numpy as np

    frames = [_channels_last(_array(frame)) for frame in _unbatched(video)]
    if not frames:
        raise ValueError("there are no frames")
    if any(frame.shape != frames[0].shape for frame in frames):
        raise ValueError("the frames are not all of one size")
    least = min(float(frame.min()) for frame in frames)
    most = max(float(frame.max()) for frame in frames)
    if frames[0].dtype.kind == "f" and not all(np.isfinite(frame).all() for frame in frames):
        raise ValueError("the frames hold NaN or infinity")
    black, white = 0, 255
    if frames[0].dtype.kind == "f" and most <= 2:
        black, white = (-1 if least < -_ROUNDING else 0), 1
    elif frames[0].dtype == np.uint16 and most > 255:
        white = 65535
    for frame in frames:
        if frame.dtype != np.uint8:
            levels = (frame.astype("float32") - black) * (255 / (white - black))
            frame = levels.round().clip(0, 255).astype(np.uint8)
        yield np.ascontiguousarray(frame.repeat(3, axis=2) if frame.shape[2] == 1 else frame[..., :3])


def _unbatched(video: Any) -> Any:
    """The frames of one video, in order."""
    for name in ("frames", "videos"):
        video = video.get(name, video) if isinstance(video, dict) else getattr(video, name, video)
    if not hasattr(video, "shape"):
        video = list(video)
        first = video[0] if video else None
        if not isinstance(first, (list, tuple)) and len(getattr(first, "shape", ())) < 4:
            return video
    elif len(video.shape) == 4:
        array = _array(video)
        channels_lead = array.shape[0] == 3 and array.shape[1] != 3 and array.shape[3] not in _CHANNELS
        return array.swapaxes(0, 1) if channels_lead else array
    elif len(video.shape) != 5:
        raise ValueError(f"an array of shape {tuple(video.shape)} is no video")
    if len(video) != 1:
        raise ValueError(f"there are {len(video)} videos in the batch, and one is wanted")
    return _unbatched(video[0])


def _array(image: Any) -> Any:
    import numpy as np

    if hasattr(image, "detach"):
        image = image.detach().cpu()
        return (image.float() if image.is_floating_point() else image).numpy()
    return np.asarray(image.convert("RGB") if hasattr(image, "convert") else image)


def _channels_last(frame: Any) -> Any:
    if frame.ndim == 2:
        return frame[..., None]
    if frame.ndim == 3 and frame.shape[2] in _CHANNELS:
        return frame
    if frame.ndim == 3 and frame.shape[0] in _CHANNELS:
        return frame.transpose(1, 2, 0)
    raise ValueError(f"an array of shape {frame.shape} is no frame")


def _print_to(log: str) -> None:
    with Path(log).open("ab") as file:
        os.dup2(file.fileno(), 1)
        os.dup2(file.fileno(), 2)


def _load(location: str, name: str, arguments: dict[str, Any]) -> Callable[[Any], Any]:
    """Without a name, `location` is a file of pickles, and the last of them is the editor."""
    sys.argv = [location]  # A script's own argument parser must not see ours.
    if name:
        editor = reduce(getattr, name.split("."), _import(location))
    else:
        with Path(location).open("rb") as file:
            pickle.load(file)()  # It loads the plug-ins.
            editor = pickle.load(file)
    built: Any = editor(**arguments) if inspect.isclass(editor) else partial(editor, **arguments)  # pyright: ignore
    if not callable(built):
        raise TypeError("it needs a method __call__(self, job)")
    return built


def _import(location: str) -> Any:
    if not location.endswith(".py"):
        return importlib.import_module(location)
    path = Path(location)
    sys.path.insert(0, str(path.parent))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    assert spec and spec.loader
    module = importlib.util.module_from_spec(spec)
    sys.modules.setdefault(path.stem, module)
    spec.loader.exec_module(module)
    return module


def _edit(editor: Callable[[Any], Any], job: Any, reply: Callable[..., None]) -> None:
    if isinstance(job, dict):
        job = SimpleNamespace(**{**job, **{name: Path(job[name]) for name in _PATHS}})
    _seed(job.seed)
    if cuda := _cuda():
        for device in range(cuda.device_count()):
            cuda.reset_peak_memory_stats(device)
    started = time.monotonic()
    returned = editor(job)
    if inspect.isgenerator(returned):
        returned = list(returned)
    peak_gpu_mb = None
    if cuda := _cuda():
        cuda.synchronize()
        peak_gpu_mb = sum(map(cuda.max_memory_reserved, range(cuda.device_count()))) / 2**20
    seconds = time.monotonic() - started
    path = None
    has_written = any(entry.is_file() for entry in job.output.parent.rglob("*"))
    if not has_written and isinstance(returned, (str, os.PathLike)):
        path = str(Path(returned).absolute())
    elif not has_written and returned is not None:
        for frame in rgb_frames(returned):
            reply(pixels=frame.tobytes(), shape=frame.shape)
    reply(seconds=seconds, peak_gpu_mb=peak_gpu_mb, path=path)


def _seed(seed: int) -> None:
    """So that an edit doesn't depend on which cases its worker had before."""
    random.seed(seed)
    if numpy := sys.modules.get("numpy"):
        numpy.random.seed(seed)
    if torch := sys.modules.get("torch"):
        torch.manual_seed(seed)


def _cuda() -> Any:
    torch = sys.modules.get("torch")
    return torch.cuda if torch and torch.cuda.is_initialized() else None


def _cause(error: BaseException) -> str:
    words = str(error).strip().partition("\n")[0][:300]
    return f"{type(error).__name__}: {words}" if words else type(error).__name__


if __name__ == "__main__":
    serve()
