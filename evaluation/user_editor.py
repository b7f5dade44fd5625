"""Running a user's editor on each case, so that only whole and readable edits land in the folder."""

import shutil
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from queue import Queue
from threading import Event, Lock

from ..core.cache import Cache, fingerprint
from ..core.devices import visible_gpus
from ..core.errors import InputError, IvekitError, UnreadableVideo
from ..core.layouts import Entry
from ..core.media import VideoReader
from ..core.progress import announce, track
from .command_line import CASE_FIELDS, CommandLine
from .edits import videos_by_name
from .edits_folder import Cost, Manifest, editing
from .resizing import Resizing
from .supervision import supervise
from .viewing import expected_frames

EDITOR = "command"
_DRAFTS = ".drafts"
_LOG_TAIL_BYTES = 2000


@dataclass(frozen=True)
class UserEditor:
    """`existing` says what becomes of the edits of another command: `keep`, `redo`, or None to refuse."""

    command: CommandLine
    resizing: Resizing
    timeout: float | None = None
    workers: int = 1
    existing: str | None = None

    def __post_init__(self) -> None:
        if self.existing not in (None, "keep", "redo"):
            raise InputError(f"--existing is keep or redo, not '{self.existing}'.")
        if self.workers < 1 or (self.timeout is not None and not self.timeout > 0):
            raise InputError("--workers and --timeout must be above 0.")


class _NoEdit(IvekitError):
    pass


def run_editor(editor: UserEditor, entries: Sequence[Entry], folder: Path, cache: Cache) -> dict[str, str]:
    """Make the edits that aren't there yet, and return the reason for each case that failed."""
    with editing(folder, EDITOR) as manifest:
        shutil.rmtree(folder / _DRAFTS, ignore_errors=True)
        session = _Session(editor, folder, manifest, cache)
        waiting, failures = session.waiting(entries), {}
        pool = ThreadPoolExecutor(editor.workers)
        try:
            futures = {pool.submit(session.edit, entry): entry.case.id for entry in waiting}
            for future in track(as_completed(futures), len(futures), "Editing"):
                try:
                    future.result()
                except _NoEdit as error:
                    failures[futures[future]] = str(error)
                    announce(f"{futures[future]}: {error}")
        finally:
            session.stop.set()
            pool.shutdown(cancel_futures=True)
            shutil.rmtree(folder / _DRAFTS, ignore_errors=True)
    return failures


class _Session:
    def __init__(self, editor: UserEditor, folder: Path, manifest: Manifest, cache: Cache) -> None:
        self._editor, self._folder, self._manifest, self._cache = editor, folder.absolute(), manifest, cache
        self.stop, self._saving = Event(), Lock()
        # One editor may use every GPU. Several get one each.
        gpus = visible_gpus() if editor.workers > 1 else []
        self._seats: Queue[dict[str, str]] = Queue()
        for at in range(editor.workers):
            self._seats.put({"CUDA_VISIBLE_DEVICES": gpus[at % len(gpus)]} if gpus else {})

    def waiting(self, entries: Sequence[Entry]) -> list[Entry]:
        editor, manifest, present = self._editor, self._manifest, videos_by_name(self._folder)
        # Only a hash is stored, since a command may hold a key.
        command, made = fingerprint(editor.command, editor.resizing), present.keys() & manifest.cases.keys()
        if made and manifest.command != command and editor.existing is None:
            raise InputError(
                f"{self._folder} holds {len(made)} edits made with another command or size. Add "
                "--existing keep to make only the rest, or --existing redo to make all again."
            )
        if editor.existing == "redo" and manifest.command != command:
            manifest.cases = dict.fromkeys(manifest.cases, "")
        manifest.command, manifest.alignment = command, editor.resizing.alignment
        # An edit that the manifest doesn't know was put there by the user.
        return [
            entry
            for entry in entries
            if entry.case.id not in present
            or manifest.cases.get(entry.case.id) not in (None, self._key(entry))
        ]

    def edit(self, entry: Entry) -> None:
        case_id, log = entry.case.id, self._folder / "logs" / f"{entry.case.id}.log"
        with self._seat() as seat, self._draft() as draft:
            try:
                values = self._values(entry, draft)
            except UnreadableVideo as error:
                raise _NoEdit(f"the source {entry.video.name} can't be read: {error}") from None
            arguments, variables = self._editor.command.fill(
                values, [it.text for it in entry.case.instructions]
            )
            alone = self._editor.workers == 1
            ending = supervise(arguments, variables | seat, log, self._editor.timeout, self.stop, alone=alone)
            made = videos_by_name(draft / "edit").get(case_id)
            if problem := ending.problem or _problem_with(made):
                raise _NoEdit(f"{problem}{_last_words(log)}. Its output is in {log}")
            assert made
            cost = Cost(
                sha256=self._cache.content_hash(made), seconds=ending.seconds, peak_gpu_mb=ending.peak_gpu_mb
            )
            with self._saving:
                if outdated := videos_by_name(self._folder).get(case_id):
                    outdated.rename(draft / "outdated")
                self._manifest.cases[case_id], self._manifest.costs[case_id] = self._key(entry), cost
                self._manifest.save(self._folder)
                made.rename(self._folder / made.name)

    def _key(self, entry: Entry) -> str:
        return fingerprint(_texts(entry), self._cache.content_hash(entry.video))

    def _values(self, entry: Entry, draft: Path) -> dict[str, str]:
        source = self._editor.resizing.apply(entry.video, draft / f"{entry.case.id}.mp4")
        frames = draft / "edit" / entry.case.id
        (frames if "output_frames" in self._editor.command.placeholders else frames.parent).mkdir(
            parents=True
        )
        with VideoReader(source) as reader:
            (width, height), count, fps = reader.info.size, expected_frames(reader), reader.info.fps
        video = {
            "source": source.absolute(),
            "width": width,
            "height": height,
            "frames": count,
            "fps": f"{float(fps):g}",
        }
        places = {"output": f"{frames}.mp4", "output_frames": frames}
        return _texts(entry) | {name: str(value) for name, value in (video | places).items()}

    @contextmanager
    def _seat(self) -> Iterator[dict[str, str]]:
        seat = self._seats.get()
        try:
            yield seat
        finally:
            self._seats.put(seat)

    @contextmanager
    def _draft(self) -> Iterator[Path]:
        (self._folder / _DRAFTS).mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self._folder / _DRAFTS, ignore_cleanup_errors=True) as name:
            yield Path(name)


def _texts(entry: Entry) -> dict[str, str]:
    case, first = entry.case, entry.case.instructions[0]
    texts = {"case_id": case.id, "split": case.split, "instruction": case.edit_prompt}
    texts |= {"category": first.category, "subcategory": first.subcategory}
    return {
        name: it or "" for name, it in (texts | {name: getattr(case, name) for name in CASE_FIELDS}).items()
    }


def _problem_with(made: Path | None) -> str | None:
    if made is None:
        return "the command wrote no video"
    try:
        with VideoReader(made):
            return None
    except UnreadableVideo as error:
        return f"what the command wrote can't be read: {error}"


def _last_words(log: Path) -> str:
    with log.open("rb") as file:
        file.seek(max(0, log.stat().st_size - _LOG_TAIL_BYTES))
        lines = file.read().decode(errors="replace").strip().splitlines()
    return f" ({''.join(filter(str.isprintable, lines[-1]))[:200]})" if lines else ""
