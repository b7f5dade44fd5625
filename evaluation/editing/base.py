"""What an editor is, and what the loop over the cases needs of one."""

import os
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar, Self

from ...core.cache import fingerprint
from ...core.errors import IvekitError
from ...core.layouts import Entry
from ...core.layouts.entries import CASE_TEXTS
from ...core.plugins import Plugin, plugin_identity
from ...core.records import Case

_KEY_VERSION = 1


@dataclass(frozen=True)
class EditJob:
    """One edit to make: read `source`, follow `instruction`, and write `output` or return the frames.

    The fields are the placeholders of `--command`, and the whole `case`. A text that the case lacks is empty.
    """

    source: Path
    output: Path
    instruction: str
    case: Case
    output_frames: Path = Path()
    instructions: list[str] = field(default_factory=list)
    seed: int = 0
    case_id: str = ""
    split: str = ""
    category: str = ""
    subcategory: str = ""
    source_prompt: str = ""
    target_prompt: str = ""
    target_phrase: str = ""
    target_span: str = ""
    width: int = 0
    height: int = 0
    frames: int = 0
    fps: float = 0


class Editor(Plugin, ABC):
    """Makes an edited video for each case. It is built once in each worker, with `--editor-arg`."""

    kind = "editor"
    is_baseline: ClassVar[bool] = False

    @abstractmethod
    def __call__(self, job: EditJob) -> Any:
        """Write `job.output`, or return the frames."""

    @classmethod
    def case_key(cls, case: Case) -> Any:
        """The part of a case that decides its edit. When that changes, the edit is made again."""
        return case.model_dump(exclude={"checklist", "written_by"})

    @classmethod
    def edit_key(cls, case: Case, source_hash: str, edit_hash: str) -> str:
        identity = plugin_identity(cls).values()
        return fingerprint(_KEY_VERSION, cls.case_key(case), source_hash, edit_hash, *identity)

    @classmethod
    def leaves_alone(cls, case: Case) -> bool:
        """Whether its edit of the case is only a copy of the source."""
        return False

    @classmethod
    def declaration_problem(cls) -> str | None:
        return "has the name that --command uses" if cls.name == "command" else None


class NoEdit(IvekitError):
    """The editor failed on one case. `load_seconds` is set if it was loaded for that case."""

    def __init__(self, reason: str, load_seconds: float | None = None) -> None:
        super().__init__(reason)
        self.load_seconds = load_seconds


@dataclass(frozen=True)
class Effort:
    """What one edit took. `load_seconds` is set if the editor was loaded for it."""

    seconds: float
    peak_gpu_mb: float | None = None
    load_seconds: float | None = None


@dataclass(frozen=True)
class Workplace:
    """How a user's program is run. `alone` says that nothing else of ours uses the GPUs.

    `restored` has the user's own values of the variables that a worker changes, with None for an unset one.
    """

    logs: Path
    timeout: float | None
    alone: bool
    restored: dict[str, str | None]

    def users_variables(self) -> dict[str, str]:
        variables = {**os.environ, **self.restored}
        return {name: value for name, value in variables.items() if value is not None}


@dataclass(frozen=True, kw_only=True)
class Maker(ABC):
    """A command, a Python editor or a baseline, in a form that is sent to workers.

    Edits that were made with other `settings` aren't mixed in unasked. `code` is a hash of the editor's file.
    """

    is_baseline: ClassVar[bool] = False

    name: str
    settings: tuple[Any, ...] = ()
    code: str | None = None
    plugin: dict[str, Any] | None = None

    @abstractmethod
    def make(self, job: EditJob, place: Workplace) -> Effort | None:
        """Leave a video at `job.output`, under any suffix, or frames in `job.output_frames`."""

    def case_key(self, entry: Entry, source_hash: str, edit_hash: str) -> str:
        """When this changes, the edit is made again."""
        return fingerprint(job_texts(entry.case), source_hash)

    def for_workers(self, drafts: Path) -> Self:
        return self

    def failure_text(self, reason: str) -> str:
        return f"the editor {self.name} failed: {reason}"


def job_texts(case: Case) -> dict[str, str]:
    first = case.instructions[0]
    texts = {"case_id": case.id, "split": case.split, "instruction": case.edit_prompt}
    texts |= {"category": first.category, "subcategory": first.subcategory}
    texts |= {name: getattr(case, name) for name in CASE_TEXTS}
    return {name: text or "" for name, text in texts.items()}
