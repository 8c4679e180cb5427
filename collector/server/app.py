"""The routes, and how refusals become replies."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from anyio import CapacityLimiter, to_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from inkcalc import limits
from inkcalc.collector.server.access import RateLimit, Tokens
from inkcalc.collector.server.intake import Intake, Removed, strokes_of, writer_of
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Stroke

_PAGES = Path(__file__).with_name("page")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
"""Given here because Windows' registry, which Python would ask, often calls scripts plain text."""
_SAVING_THREADS = 4
"""Enough to wait on the disk together. More only contend for Python's lock."""
_SERVER_BURST = 5 * limits.SERVER_RATE

_Upload = dict[str, Any]


def make_app(intake: Intake, tokens: Tokens, calculate: Callable[[list[Stroke]], Any]) -> Starlette:
    """`calculate` answers the page's second tab, with anything that JSON can hold."""
    each, everyone = RateLimit(limits.WRITER_RATE, limits.WRITER_BURST), RateLimit(limits.SERVER_RATE, _SERVER_BURST)
    # Readings queue apart from the rest, so that slow sums cannot take the threads that save samples.
    reading, saving = CapacityLimiter(1), CapacityLimiter(_SAVING_THREADS)

    def within_rate(upload: _Upload | None) -> bool:
        return (upload is None or each.allows(writer_of(upload))) and everyone.allows()

    def may_read(upload: _Upload | None) -> bool:
        return within_rate(upload) and reading.statistics().tasks_waiting < limits.WAITING_READINGS

    files = [_file(f"/{path.name}", path.name) for path in _PAGES.iterdir()]
    writer = [
        _json("POST", "/samples", intake.accept, saving, within_rate),
        _json("GET", "/state", intake.state, saving, within_rate),
        _json("POST", "/take-back", intake.take_back, saving, within_rate),
        _json("POST", "/preview", intake.preview, saving, within_rate),
        _json("POST", "/read", lambda upload: calculate(strokes_of(upload)), reading, may_read),
        _file("/", "writer.html"),
    ]
    owner = [
        _json("GET", "/overview", intake.overview, saving),
        _json("POST", "/remove", intake.remove, saving),
        _file("/", "owner.html"),
    ]
    routers = {"writer": Router(writer + files), "owner": Router(owner + files)}

    async def by_token(scope: Scope, receive: Receive, send: Send) -> None:
        if not (role := tokens.role_of(scope["path_params"]["token"])):
            raise HTTPException(403, "this link is not valid; ask for the current one")
        await routers[role](scope, receive, send)

    handlers = dict.fromkeys((HTTPException, InkcalcError, OSError), _refusal)
    app = Starlette(exception_handlers=handlers)
    app.mount("/{token}", by_token)
    return app


def _file(path: str, name: str) -> Route:
    async def endpoint(request: Request) -> Response:
        return FileResponse(_PAGES / name, headers=_HEADERS, media_type=_TYPES[Path(name).suffix])

    return Route(path, endpoint)


def _json(
    method: str,
    path: str,
    action: Callable[..., Any],
    threads: CapacityLimiter,
    admits: Callable[[_Upload | None], bool] = lambda upload: True,
) -> Route:
    """A route that runs `action` on one of `threads`, with the upload if it is a POST."""

    async def endpoint(request: Request) -> Response:
        upload = await _upload(request) if method == "POST" else None
        if not admits(upload):
            raise HTTPException(429, "too many requests; wait a moment")
        arguments = () if upload is None else (upload,)
        return JSONResponse(await to_thread.run_sync(action, *arguments, limiter=threads), headers=_HEADERS)

    return Route(path, endpoint, methods=[method])


async def _upload(request: Request) -> _Upload:
    """The JSON object sent, refused as soon as it is over the limit."""
    content = bytearray()
    try:
        async for chunk in request.stream():
            content += chunk
            if len(content) > limits.UPLOAD_BYTES:
                raise HTTPException(413, f"larger than {limits.UPLOAD_BYTES >> 10} kB")
        if isinstance(upload := json.loads(content), dict):
            return upload
    except (ValueError, RecursionError, ClientDisconnect):
        pass
    raise InkcalcError("the request is not a JSON object")


async def _refusal(request: Request, error: Exception) -> Response:
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, OSError):
        status, message = 507, f"the server cannot store samples: {error.strerror}"
    else:
        status, message = 410 if isinstance(error, Removed) else 400, str(error)
    return JSONResponse({"error": message}, status, _HEADERS)
