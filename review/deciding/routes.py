"""The routes that save a decision. Each answers with the step that it made, so that the page can undo it."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from fastapi import APIRouter, Response
from pydantic import BaseModel, Field

from ...core.errors import InputError
from ...core.io.text import one_line, valid_unicode
from ...core.records import Box, Overlay
from ...core.workfolder.decisions import Kind
from ...core.workfolder.extent import Extent
from ...core.workfolder.reviewed import Verdict
from ...curation.pipeline.fixing import Fix
from .. import payloads
from ..previews import Previews
from ..serving import json_response
from ..state import ReviewState, Step
from .corrections import basis_after, correction
from .fixing import check_undoable, fix_clip
from .regenerating import Part, Regenerate, confirm_texts, rewrite_case
from .verdicts import record_verdicts

AddCase = Callable[[str, str], str]
"""Makes a case of a clip's id and an instruction. Returns the case's id."""


class _SlowWork(BaseModel):
    since: int | None = None
    """The length of the log that the page had seen. The work gives way to later decisions on its target."""


class _Verdict(_SlowWork):
    kind: Kind
    targets: list[str] = Field(min_length=1)
    verdict: Verdict
    note: str = ""


class _Regeneration(_SlowWork):
    target: str
    part: Part


class _Fix(_SlowWork):
    target: str
    start_frame: int
    end_frame: int
    crop: Box
    marks: list[Overlay] = []
    split_at: int | None = None


class _Correction(BaseModel):
    kind: Kind
    target: str
    path: str
    value: Any
    was: Any


class _Confirmation(BaseModel):
    target: str
    parts: list[str]


class _Undo(BaseModel):
    redo: bool = False
    only: tuple[Kind, str] | None = None
    steps: list[str] = []
    """The page's own steps, the latest first. The first that still stands is taken back."""


class _Addition(BaseModel):
    clip: str
    text: str


def deciding_routes(
    state: ReviewState, previews: Previews, regenerate: Regenerate, add_case: AddCase
) -> APIRouter:
    routes = APIRouter()

    @routes.post("/verdict")
    def verdict(asked: _Verdict) -> Response:
        note = one_line(valid_unicode(asked.note))
        return _answer(
            record_verdicts(state, previews, asked.kind, asked.targets, asked.verdict, note, asked.since)
        )

    @routes.post("/correct")
    def correct(asked: _Correction) -> Response:
        return _answer(_correct(state, asked))

    @routes.post("/fix")
    def fix(asked: _Fix) -> Response:
        wanted = Fix(Extent(asked.start_frame, asked.end_frame, asked.crop), asked.marks)
        return _answer(fix_clip(state, previews, asked.target, wanted, asked.split_at, asked.since))

    @routes.post("/regenerate")
    def regenerated(asked: _Regeneration) -> Response:
        return _answer(rewrite_case(state, regenerate, asked.target, asked.part, asked.since))

    @routes.post("/confirm")
    def confirm(asked: _Confirmation) -> Response:
        return _answer(confirm_texts(state, asked.target, asked.parts))

    @routes.post("/undo")
    def undo(asked: _Undo) -> Response:
        with state.current():
            own = next(filter(None, map(state.step, asked.steps)), None)
            step = state.last_undo() if asked.redo else own or state.last_step(asked.only)
            if not step:
                raise InputError(f"There is nothing to {'redo' if asked.redo else 'undo'}.")
            check_undoable(state, step)
            state.take_back(step)
        return json_response(payloads.undone_step(step))

    @routes.post("/add")
    def add(asked: _Addition) -> Response:
        return json_response({"case": add_case(asked.clip, one_line(valid_unicode(asked.text)))})

    return routes


def _correct(state: ReviewState, asked: _Correction) -> Step:
    with state.current():
        outcome = state.outcome(asked.kind, asked.target)
        changes = correction(outcome.row, asked.path, asked.value, asked.was, state.catalog)
        if not changes:
            return Step(None)
        basis = None
        if asked.kind == "case":
            basis = basis_after(outcome, state.clip_of(outcome.row), asked.path, changes, state.catalog)
        decision = state.decision(asked.kind, asked.target, "correct", changes=changes, written_from=basis)
        return Step(state.record([decision]))


def _answer(step: Step) -> Response:
    return json_response(asdict(step))
