"""The raters' page. It knows pairs only by their place in a rater's order, and never an editor's name."""

from datetime import UTC, datetime
from functools import lru_cache
from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, HTTPException, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel, NonNegativeInt, StringConstraints

from ...core.errors import InputError
from ...core.render.html import SHARED_PARTS
from ..serving import local_app, media_response
from .folder import StudyFolder
from .plan import QUESTIONS, Choice, Plan, RaterVote, Trial, rater_key

_STATIC = Path(__file__).parent / "static"
_Answers = dict[str, Choice]


class _Visit(BaseModel):
    rater: Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=80)]
    position: NonNegativeInt | None = None


class _Ballot(_Visit):
    answers: _Answers
    then: NonNegativeInt | None = None
    """The pair to show next. Without it, the first unanswered one."""


def study_app(folder: StudyFolder, plan: Plan) -> FastAPI:
    app = local_app()
    videos = {name for case in plan.cases for name in case.videos}
    trials_of = lru_cache(maxsize=64)(plan.trials)

    def answers_of(rater: str) -> list[_Answers]:
        given: dict[tuple[str, frozenset[str]], list[RaterVote]] = {}
        for vote in folder.votes(plan):
            if rater_key(vote.rater) == rater_key(rater):
                given.setdefault((vote.case_id, vote.pair), []).append(vote)
        return [
            {
                vote.dimension: _side(vote, trial)
                for vote in given.get((trial.case.id, frozenset((trial.left, trial.right))), [])
            }
            for trial in trials_of(rater)
        ]

    def trial_at(rater: str, position: int | None) -> Trial:
        if position is None or position >= plan.pairs:
            raise InputError("The study has no such pair. Reload the page.")
        return trials_of(rater)[position]

    @app.post("/_private/trial")
    def trial(visit: _Visit) -> dict[str, Any]:
        """The pair at a position, or else the rater's first unanswered one."""
        answers = answers_of(visit.rater)
        waiting = [index for index, given in enumerate(answers) if len(given) < len(plan.dimensions)]
        progress = {"total": plan.pairs, "done": plan.pairs - len(waiting)}
        position = visit.position
        if position is None:
            if not waiting:
                return progress
            position = waiting[0]
        shown = trial_at(visit.rater, position)
        return progress | {
            "position": position,
            "instructions": shown.case.instructions,
            **_videos_of(shown),
            "questions": {name: QUESTIONS[name] for name in plan.dimensions},
            "answers": answers[position],
        }

    @app.post("/_private/vote")
    def vote(ballot: _Ballot) -> dict[str, Any]:
        shown = trial_at(ballot.rater, ballot.position)
        if ballot.answers.keys() != set(plan.dimensions):
            raise InputError(f"Answer each of: {', '.join(plan.dimensions)}.")
        same = {"rater": ballot.rater, "case_id": shown.case.id, "left": shown.left, "right": shown.right}
        time = datetime.now(UTC).isoformat(timespec="milliseconds")
        folder.journal.append(
            [
                RaterVote(time=time, dimension=name, choice=choice, **same)
                for name, choice in ballot.answers.items()
            ]
        )
        return trial(_Visit(rater=ballot.rater, position=ballot.then))

    @app.get("/_private/media/{name}")
    def media(name: str) -> Response:
        if name not in videos:
            raise HTTPException(404, "The study has no such video.")
        return media_response(folder.media, name)

    @app.get("/_private/player.js")
    def player() -> Response:
        return FileResponse(SHARED_PARTS / "player.js", media_type="text/javascript")

    @app.get("/_private/page.css")
    def style() -> Response:
        return FileResponse(SHARED_PARTS / "page.css", media_type="text/css")

    @app.get("/")
    def page() -> Response:
        return FileResponse(_STATIC / "study.html")

    app.mount("/_private/static", StaticFiles(directory=_STATIC))
    return app


def _videos_of(trial: Trial) -> dict[str, Any]:
    """Where the two edits show different parts of the source, each gets its own. The longer sets the pace."""
    edits = {"left": trial.case.edits[trial.left], "right": trial.case.edits[trial.right]}
    longer, shorter = sorted(edits, key=lambda side: -edits[side].covers)
    videos = {side: edit.video for side, edit in edits.items()}
    videos["source"] = edits[longer].source or trial.case.source
    if edits[longer].source != edits[shorter].source:
        videos["second-source"] = edits[shorter].source or trial.case.source
    share = edits[shorter].covers / edits[longer].covers
    return {"videos": videos, "longer": longer, "covers": {shorter: share, "second-source": share}}


def _side(vote: RaterVote, trial: Trial) -> Choice:
    if vote.winner is None:
        return "tie"
    return "left" if vote.winner == trial.left else "right"
