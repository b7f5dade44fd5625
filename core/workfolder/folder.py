"""The work folder: the clips, cases and recipe of a benchmark in the making."""

import shlex
from collections.abc import Iterable, Sequence
from pathlib import Path

from ..config.loader import Overrides, load_recipe, load_remembered_recipe
from ..config.recipe import Recipe
from ..errors import InputError
from ..io.backups import back_up
from ..io.documents import read_json, read_text
from ..io.files import visible_entries, write_json, write_text
from ..io.folders import check_format_version, check_output_folder
from ..io.journal import Journal
from ..io.progress import announce
from ..layouts import is_dataset
from ..layouts.entries import CASE_TEXTS
from ..records import Case, Clip, case_number
from .basis import BasisFile, basis_to_store
from .decisions import Decision
from .recipe_log import RecipeLog
from .recipe_text import loses_comments, recipe_text
from .reviewed import Decisions, Reviewed, credit_corrections, picture_basis, with_split_parts
from .rows_file import RowsFile, changed_fields

FORMAT_VERSION = 1
_WORDED_PARTS = ("instructions", "checklist", *CASE_TEXTS)


class WorkFolder:
    MANIFEST = "work.json"

    def __init__(self, root: Path, *, must_exist: bool = True) -> None:
        self.root = root
        self._manifest_path = root / self.MANIFEST
        self._recipe_path = root / "recipe.yaml"
        self.transcripts = root / "transcripts"
        self.decision_log = Journal(root / "decisions.jsonl", Decision)
        self.clips_file = RowsFile(root / "clips.jsonl", Clip)
        self._cases_file = RowsFile(root / "cases.jsonl", Case)
        self.bases = BasisFile(root)
        self.recipes = RecipeLog(root / "recipes.json")
        if self._manifest_path.exists():
            check_format_version(self._manifest(), self._manifest_path, FORMAT_VERSION)
        elif must_exist:
            raise InputError(f"{root} is not a work folder. {_way_to_one(root)}")
        else:
            check_output_folder(root, self.MANIFEST, "work")

    def recipe(self, named: str | Path | None = None, overrides: Overrides = ()) -> Recipe:
        """The named recipe, or else the remembered one, with the overrides applied."""
        if not named and self._recipe_path.exists():
            return load_remembered_recipe(self._recipe_path, overrides)
        return load_recipe(named or "default", overrides)

    def remember(self, recipe: Recipe) -> None:
        write_json(self._manifest_path, self._manifest())
        data = recipe.model_dump(mode="json")
        data["models"] = recipe.models.model_dump(mode="json", exclude_defaults=True)
        # A split that is merely absent would come back from the default recipe.
        data["splits"] = dict.fromkeys(load_recipe().splits) | data["splits"]
        earlier = read_text(self._recipe_path) if self._recipe_path.exists() else ""
        text = recipe_text(data, earlier)
        if loses_comments(earlier, text):
            backup = back_up(self.root, [self._recipe_path])
            announce(
                f"Some comments in recipe.yaml were on settings that are gone. They are kept in {backup}."
            )
        write_text(self._recipe_path, text)

    def clips(self) -> list[Clip]:
        """The stored clips, and those that were split off in review. Curation stores them in its turn."""
        return with_split_parts(self.clips_file.read(), self.decision_log.read())

    def save_clips(self, clips: Iterable[Clip]) -> None:
        self.clips_file.write(clips)

    def cases(self) -> list[Case]:
        """The stored cases. A part that was edited in the file is credited to a person, as in a review."""
        cases = self._cases_file.read()
        originals = self._cases_file.before_edits()
        for case in cases:
            if case.id in originals:
                credit_corrections(case, _corrected_parts(originals[case.id], case))
            elif originals:  # A row of their own, or a copied one with a new id.
                credit_corrections(case, ["instructions"])
        return cases

    def save_cases(self, cases: Iterable[Case]) -> None:
        self._cases_file.write(cases)

    def add_cases(self, new: Sequence[Case], clips: Iterable[Clip], recipe: Recipe) -> None:
        """`clips` are those that the cases were written from."""
        by_id = {clip.id: clip for clip in clips}
        written = ((case, by_id[case.clip_id]) for case in new)
        self.bases.note({case.id: basis_to_store(case, clip) | picture_basis(clip) for case, clip in written})
        self.recipes.note("cases", [case.id for case in new], recipe)
        self.save_cases([*self.cases(), *new])

    def decisions(self) -> Decisions:
        return Decisions(self.decision_log.read(), self.bases.read())

    def reviewed(self) -> Reviewed:
        """The clips and cases as people left them on the review page."""
        return Reviewed.of(self.clips(), self.cases(), self.decisions())

    def video(self, clip: Clip) -> Path:
        if clip.path is None or not (self.root / clip.path).is_file():
            command = shlex.join(["ivekit", "curate", "-o", str(self.root)])
            raise InputError(f"The video of clip {clip.id} is gone. Write it again with: {command}")
        return self.root / clip.path

    def claim_case_ids(self, splits: Iterable[str], taken: Iterable[Case] = ()) -> list[str]:
        """A new id for each entry. The count is saved, so the id of a deleted case never returns.

        `taken` are cases that have ids, and aren't stored yet.
        """
        splits = list(splits)
        names = set(splits)
        manifest = self._manifest()
        last: dict[str, int] = manifest.setdefault("last_case_numbers", {})
        for case in (*self.cases(), *taken):
            number = case_number(case.id)
            if number is None:
                continue
            # A user's own id may begin with the name of another split.
            for split in {case.split} | ({case.id.rpartition("_")[0]} & names):
                last[split] = max(last.get(split, 0), number)
        ids = []
        for split in splits:
            last[split] = last.get(split, 0) + 1
            ids.append(f"{split}_{last[split]:04d}")
        write_json(self._manifest_path, manifest)
        return ids

    def _manifest(self) -> dict:
        exists = self._manifest_path.exists()
        return read_json(self._manifest_path) if exists else {"format_version": FORMAT_VERSION}


def _corrected_parts(before: Case, after: Case) -> set[str]:
    return changed_fields(before.model_dump(), after.model_dump()).keys() & {*_WORDED_PARTS}


def _way_to_one(root: Path) -> str:
    """Advice for a path that was named as a work folder."""
    if (root.parent / WorkFolder.MANIFEST).exists():
        return f"It is inside one: {root.parent}"
    is_taken = root.is_file() or (root.is_dir() and bool(visible_entries(root)))
    work = shlex.quote(f"{root.resolve().with_suffix('')}-work" if is_taken else str(root))
    if is_dataset(root):
        return f"Make one of this dataset with: ivekit import {shlex.quote(str(root))} -o {work}"
    return f"Make one with: ivekit curate VIDEOS -o {work}"
