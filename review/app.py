"""The review page's routes. All but `/` are private: they change with the page."""

import asyncio
from pathlib import Path
from threading import Event

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from ..core.cache import Cache
from ..core.vocabulary.things import plural
from ..core.workfolder import WorkFolder
from ..core.workfolder.masks import fitted_mask
from . import payloads
from .deciding.regenerating import Regenerate
from .deciding.routes import AddCase, deciding_routes
from .previews import Framing, Previews
from .progress_tab import progress
from .remarks import RemarkFinder
from .serving import json_response, local_app, media_inside, media_response
from .state import ReviewState

_PRIVATE = "/_private"
_STATIC = Path(__file__).with_name("static")
_POSTER_HEADERS = {"Cache-Control": "private, max-age=86400"}  # Their addresses hold the epoch.


def review_app(work: WorkFolder, regenerate: Regenerate, add_case: AddCase) -> FastAPI:
    app = local_app()
    state = ReviewState(work)
    previews = Previews(Cache())
    app.include_router(_reading_routes(state, previews), prefix=_PRIVATE)
    app.include_router(deciding_routes(state, previews, regenerate, add_case), prefix=_PRIVATE)
    app.include_router(_media_routes(state, previews), prefix=_PRIVATE)
    app.mount(f"{_PRIVATE}/static", StaticFiles(directory=_STATIC))
    app.get("/")(lambda: FileResponse(_STATIC / "review.html"))
    plural("clip")  # The validator's grammar takes seconds to import: better now than under the first key.
    return app


def _reading_routes(state: ReviewState, previews: Previews) -> APIRouter:
    routes = APIRouter()
    finder = RemarkFinder()

    @routes.get("/rows")
    def rows(epoch: str = "", position: int = 0) -> Response:
        with state.current():
            return json_response(payloads.rows(state, epoch, position))

    @routes.get("/clip")
    def clip(id: str) -> Response:
        return json_response(payloads.clip_detail(state.snapshot(), previews, id))

    @routes.get("/limits")
    def limits(id: str) -> Response:
        return json_response(payloads.fixing_limits(state.snapshot(), previews, id))

    @routes.get("/case")
    def case(id: str) -> Response:
        snapshot = state.snapshot()
        return json_response(payloads.case_detail(snapshot, id, finder.remarks(snapshot, [id])[id]))

    @routes.get("/findings")
    def findings() -> Response:
        snapshot = state.snapshot()
        remarks = finder.remarks(snapshot, snapshot.reviewed.cases)
        return json_response(
            {case_id: [remark.origin for remark in found] for case_id, found in remarks.items() if found}
        )

    routes.get("/progress")(lambda: json_response(progress(state.snapshot())))
    return routes


def _media_routes(state: ReviewState, previews: Previews) -> APIRouter:
    """The routes of videos and pictures. Files are asked for by id, never by path."""
    routes = APIRouter()
    root = state.work.root

    @routes.get("/video")
    def video(id: str) -> Response:
        return media_response(root, state.clip(id).path or "")

    @routes.get("/mask")
    def mask(id: str, index: int) -> Response:
        with state.current():
            case = state.outcome("case", id).row
            stored, clip = state.stored_clips.get(case.clip_id), state.clip_of(case)
        if not 0 <= index < len(case.instructions):
            raise HTTPException(404, "The case has no such instruction.")
        region = case.instructions[index].region or ""
        media_inside(root, region)
        return media_response(root, fitted_mask(root, region, stored, clip) if stored and clip else region)

    @routes.get("/poster")
    def poster(id: str, framing: Framing = "after") -> Response:
        clip = state.clip(id)
        if clip.path and (framing == "after" or clip.crop is None):
            return FileResponse(previews.poster_of(media_inside(root, clip.path)), headers=_POSTER_HEADERS)
        return FileResponse(previews.source_poster(clip, framing), headers=_POSTER_HEADERS)

    @routes.get("/source")
    async def source(id: str, request: Request, start: int | None = None, end: int | None = None) -> Response:
        """The clip's frames, or those from `start` to `end`."""
        abandoned = Event()

        def encode() -> Path:
            clip = state.clip(id)
            if start is not None and end is not None:
                clip = clip.model_copy(update={"start_frame": max(0, start), "end_frame": end})
            return previews.source_span(clip, abandoned)

        encoding = asyncio.create_task(asyncio.to_thread(encode))
        while not (await asyncio.wait([encoding], timeout=0.1))[0]:
            if await request.is_disconnected():
                abandoned.set()
        return FileResponse(encoding.result(), media_type="video/mp4")

    return routes
