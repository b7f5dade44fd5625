"""A web server for one person's own browser: on loopback, and closed to every other site."""

import json
import mimetypes
import socket
import threading
import time
import webbrowser
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import uvicorn
from fastapi import FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import FileResponse, JSONResponse
from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..core.errors import InputError, IvekitError
from ..core.io.text import valid_unicode

_ADDRESS = "127.0.0.1"
_NAMES = (_ADDRESS, "localhost")
_TEXT_BROWSERS = ("www-browser", "links", "elinks", "lynx", "w3m")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_MEDIA_TYPES = {
    ".mp4": "video/mp4",
    ".m4v": "video/mp4",
    ".mov": "video/mp4",
    ".webm": "video/webm",
    ".mkv": "video/webm",
    ".jpg": "image/jpeg",
    ".png": "image/png",
}


def local_app() -> FastAPI:
    """An app that answers errors as `{"detail": message}`. Its pages may hold no inline script or style."""
    mimetypes.add_type("text/javascript", ".js")  # Windows' registry may call it plain text.
    app = FastAPI(openapi_url=None)
    app.add_middleware(_OwnPagesOnly)

    @app.exception_handler(IvekitError)
    def _refuse(_: Request, error: IvekitError) -> JSONResponse:
        return JSONResponse({"detail": valid_unicode(str(error))}, 400)

    @app.exception_handler(RequestValidationError)
    def _malformed(_: Request, error: RequestValidationError) -> JSONResponse:
        problem = error.errors()[0]
        return JSONResponse({"detail": f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}."}, 422)

    return app


def json_response(value: Any) -> Response:
    """Several times faster than FastAPI's own, and safe for names that aren't Unicode."""
    return Response(json.dumps(value), media_type="application/json")


def media_inside(folder: Path, path: Path | str) -> Path:
    """A video or picture that really lies in the folder, links followed; anything else is a 404."""
    with suppress(OSError, ValueError):
        real = (folder / path).resolve()
        if real.is_relative_to(folder.resolve()) and real.suffix.lower() in _MEDIA_TYPES and real.is_file():
            return real
    raise HTTPException(404, "The folder has no such video or picture.")


def media_response(folder: Path, path: Path | str) -> FileResponse:
    """Serves a video or picture of the folder, in ranges if asked, without giving away its name."""
    real = media_inside(folder, path)
    return FileResponse(real, media_type=_MEDIA_TYPES[real.suffix.lower()])


@contextmanager
def running(app: ASGIApp, port: int | None = None) -> Iterator[str]:
    """Serve in the background, on a free port unless one is named, and yield the address."""
    try:
        listener = socket.create_server((_ADDRESS, port or 0))
    except (OSError, OverflowError) as error:
        why = "it is in use, or not allowed" if isinstance(error, OSError) else "ports go up to 65535"
        raise InputError(f"Can't listen on port {port}: {why}. Name another, or leave out --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    config = uvicorn.Config(
        app, log_config=None, access_log=False, lifespan="off", ws="none", proxy_headers=False
    )
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, args=([listener],), daemon=True)
    with listener:
        thread.start()
        try:
            yield f"http://{_ADDRESS}:{listener.getsockname()[1]}/"
        finally:
            server.should_exit = True
            while thread.is_alive() and not server.started:
                time.sleep(0.01)
            # A paused video holds its connection open for as long as the tab lives.
            for connection in list(server.server_state.connections):
                with suppress(RuntimeError):
                    connection.loop.call_soon_threadsafe(connection.transport.abort)
            thread.join(5)


def serve(
    app: ASGIApp,
    *,
    port: int | None = None,
    open_browser: bool = True,
    on_ready: Callable[[str], object] | None = None,
    stop: threading.Event | None = None,
) -> None:
    """Serve until Ctrl-C, or until `stop` is set. `on_ready` is given the address."""
    stop = stop or threading.Event()
    with suppress(KeyboardInterrupt), running(app, port) as url:
        if on_ready:
            on_ready(url)
        if open_browser:
            threading.Thread(target=_open_in_a_window, args=(url,), daemon=True).start()
        while not stop.wait(0.2):  # Windows can't interrupt a wait without an end.
            pass


def _open_in_a_window(url: str) -> None:
    """Opens the page, unless Python picks a text browser, as over SSH: that would take over the terminal."""
    with suppress(webbrowser.Error):
        browser = webbrowser.get()
        if getattr(browser, "basename", "") not in _TEXT_BROWSERS:
            browser.open(url)


class _OwnPagesOnly:
    """Middleware that refuses the requests of other sites.

    Host stops a site whose name resolves to loopback, and Origin one that posts from another tab.
    Any port passes, so that an SSH tunnel may use another one.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = _refusal(scope["method"], Headers(scope=scope))
        app = JSONResponse({"detail": refusal}, 403) if refusal else self._app
        await app(scope, receive, send_with_headers)


def _refusal(method: str, headers: Headers) -> str | None:
    host, origin = headers.get("host", ""), headers.get("origin")
    name, _, port = host.partition(":")
    if name not in _NAMES or not (port.isdecimal() or not port):
        return f"This server answers only as {' or '.join(_NAMES)}."
    if origin != f"http://{host}" and (origin is not None or method not in ("GET", "HEAD")):
        return "Only this server's own pages may send it requests."
    if headers.get("sec-fetch-site") in ("cross-site", "same-site") and (
        headers.get("sec-fetch-dest") != "document"
    ):
        return "Other sites may not embed this server's files."
    return None
