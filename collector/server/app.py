"""The routes, and how refusals become replies."""

import json
from collections.abc import Awaitable, Callable
from functools import partial
from pathlib import Path
from typing import Any

import segno
from anyio import CapacityLimiter, to_thread
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, HTMLResponse, JSONResponse, Response
from starlette.routing import Route, Router
from starlette.types import Receive, Scope, Send

from inkcalc import limits
from inkcalc.collector.collection import Queried
from inkcalc.collector.review import Suspicion
from inkcalc.collector.server import uploads
from inkcalc.collector.server.access import RateLimit, Tokens, is_remote
from inkcalc.collector.server.batches import Batches
from inkcalc.collector.server.intake import Blocked, Intake, Paused
from inkcalc.collector.server.owner import Owner
from inkcalc.collector.server.uploads import Upload
from inkcalc.errors import InkcalcError

_PAGES = Path(__file__).with_name("page")
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
"""Given here because Windows' registry, which Python would ask, often calls scripts plain text."""
_STATUSES: dict[type[Exception], int] = {Queried: 409, Blocked: 410, Paused: 503}
_SAVING_THREADS = 4
"""Enough to wait on the disk together. More only contend for Python's lock."""
_SERVER_BURST = 5 * limits.SERVER_RATE


def make_app(
    intake: Intake,
    tokens: Tokens,
    calculate: Callable[..., Any],
    *,
    suspicion: Suspicion | None = None,
    address: str = "",
    remote_owner: bool = False,
) -> Starlette:
    """`calculate(strokes)` answers the page's second tab, with anything that JSON can hold.

    If the writer has corrected the reading, it is also given those `corrections`. If they try the model of the samples
    so far, it is given that and its symbol table as `collected`. `suspicion` marks samples for the owner. `address`,
    such as `http://192.168.1.5:8028`, is where the join screen sends phones.
    """
    routers = {
        "writer": Router(_writer_routes(intake, calculate, address)),
        "owner": Router(_owner_routes(Owner(intake, suspicion), tokens)),
    }

    async def by_token(scope: Scope, receive: Receive, send: Send) -> None:
        role = tokens.role_of(scope["path_params"]["token"])
        if not role:
            raise HTTPException(403, "this link is not valid; ask for the current one")
        if role == "owner" and not remote_owner and is_remote(scope.get("client")):
            raise HTTPException(403, "the owner's link works only on the computer that collects")
        await routers[role](scope, receive, send)

    app = Starlette(exception_handlers=dict.fromkeys((HTTPException, InkcalcError, OSError), _refusal))
    app.mount("/{token}", by_token)
    return app


def _writer_routes(intake: Intake, calculate: Callable[..., Any], address: str) -> list[Route]:
    each, everyone = RateLimit(limits.WRITER_RATE, limits.WRITER_BURST), RateLimit(limits.SERVER_RATE, _SERVER_BURST)
    # Readings queue apart from the rest, so that slow sums cannot take the threads that save samples.
    reading, saving = CapacityLimiter(1), CapacityLimiter(_SAVING_THREADS)

    def within_rate(upload: Upload | None) -> bool:
        return (upload is None or each.allows(uploads.writer_of(upload))) and everyone.allows()

    def may_read(upload: Upload | None) -> bool:
        return within_rate(upload) and reading.statistics().tasks_waiting < limits.WAITING_READINGS

    def read(upload: Upload) -> Any:
        strokes = uploads.strokes_of(upload)
        options = {"corrections": upload["corrections"]} if upload.get("corrections") else {}
        if upload.get("collected"):
            options["collected"] = (intake.live.head(), intake.collection.table)
        return calculate(strokes, **options)

    symbols = Batches(intake.accept_all)

    async def accept(upload: Upload) -> Any:
        if " " in str(upload.get("label")):  # reading a sum would hold up a whole batch
            return await to_thread.run_sync(intake.accept, upload, limiter=saving)
        return await symbols(upload)

    async def invitation(request: Request) -> Response:
        link = f"{address or str(request.base_url).rstrip('/')}/{request.path_params['token']}/"
        return JSONResponse({"link": link, "code": segno.make_qr(link).svg_data_uri(light="white")}, headers=_HEADERS)

    return [
        _route("POST", "/samples", accept, within_rate),
        _json("GET", "/state", intake.state, saving, within_rate),
        _json("GET", "/progress", intake.progress, saving, within_rate),
        _json("GET", "/model", intake.model, saving, within_rate),
        _json("POST", "/me", intake.me, saving, within_rate),
        _json("POST", "/mine", intake.mine, saving, within_rate),
        _json("POST", "/take-back", intake.take_back, saving, within_rate),
        _json("POST", "/withdraw", intake.withdraw, saving, within_rate),
        _json("POST", "/preview", intake.preview, saving, within_rate),
        _json("POST", "/read", read, reading, may_read),
        Route("/invitation", invitation),
        *_page("/", "writer"),
        *_page("/join", "join"),
    ]


def _owner_routes(owner: Owner, tokens: Tokens) -> list[Route]:
    threads, auditing = CapacityLimiter(1), CapacityLimiter(1)
    return [
        _json("GET", "/overview", lambda: owner.overview() | {"join": f"../{tokens.writer}/join"}, threads),
        _json("POST", "/writer", owner.writer, threads),
        _json("POST", "/audit", owner.audit, auditing),
        _json("POST", "/reject", owner.reject, threads),
        _json("POST", "/restore", owner.restore, threads),
        _json("POST", "/relabel", owner.relabel, threads),
        _json("POST", "/remove", owner.block, threads),
        _json("POST", "/unblock", owner.unblock, threads),
        _json("POST", "/undo", owner.undo, threads),
        _json("POST", "/purge", owner.purge, threads),
        _json("POST", "/pause", owner.pause, threads),
        *_page("/", "owner"),
    ]


def _page(path: str, name: str) -> list[Route]:
    """A page, with its own scripts and styles and the shared ones beside it."""
    files = [file for file in (*(_PAGES / name).iterdir(), *_PAGES.iterdir()) if file.suffix in (".js", ".css")]
    return [_file(path, _PAGES / name / f"{name}.html"), *(_file(f"/{file.name}", file) for file in files)]


def _file(path: str, file: Path) -> Route:
    async def endpoint(request: Request) -> Response:
        return FileResponse(file, headers=_HEADERS, media_type=_TYPES[file.suffix])

    return Route(path, endpoint)


def _json(
    method: str,
    path: str,
    action: Callable[..., Any],
    threads: CapacityLimiter,
    admits: Callable[[Upload | None], bool] = lambda upload: True,
) -> Route:
    """A route that runs `action` on one of `threads`, with the upload if it is a POST."""
    return _route(method, path, partial(to_thread.run_sync, action, limiter=threads), admits)


def _route(
    method: str, path: str, answer: Callable[..., Awaitable[Any]], admits: Callable[[Upload | None], bool]
) -> Route:
    async def endpoint(request: Request) -> Response:
        upload = await _upload(request) if method == "POST" else None
        if not admits(upload):
            raise HTTPException(429, "too many requests; wait a moment")
        arguments = () if upload is None else (upload,)
        return JSONResponse(await answer(*arguments), headers=_HEADERS)

    return Route(path, endpoint, methods=[method])


async def _upload(request: Request) -> Upload:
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
    """JSON for scripts, and a page for someone who has followed a dead link."""
    if isinstance(error, HTTPException):
        status, message = error.status_code, error.detail
    elif isinstance(error, OSError):
        status, message = 507, f"the server cannot store samples: {error.strerror}"
    else:
        status, message = _STATUSES.get(type(error), 400), str(error)
    if isinstance(error, HTTPException) and "text/html" in request.headers.get("accept", ""):
        # No file is served under a dead link, so the page has its style inside.
        headers = _HEADERS | {"Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'; img-src data:"}
        return HTMLResponse((_PAGES / "dead-link.html").read_bytes(), status, headers)
    return JSONResponse({"error": message}, status, _HEADERS)
