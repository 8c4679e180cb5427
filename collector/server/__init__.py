"""The collector for browsers, as an ASGI app. docs/collecting.md lists its routes.

May import: the core and `collector`, but not `screens`.
"""

import json
import secrets
import time
from collections import OrderedDict
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from anyio import CapacityLimiter, to_thread
from starlette.applications import Starlette
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.routing import Route

from inkcalc import limits
from inkcalc.collector.server.intake import Intake, Removed, strokes_of, writer_of
from inkcalc.disk.files import write_whole
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Stroke

_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src data:; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}
_TYPES = {".html": "text/html", ".js": "text/javascript", ".css": "text/css"}
_MOST_WRITERS = 10_000
_SAVING_THREADS = 4
"""Enough to wait on the disk together. More only contend for Python's lock."""

_Action = Callable[[dict[str, Any]], Any]


@dataclass(frozen=True)
class Tokens:
    """The secret parts of the contributors' link and of the owner's."""

    writer: str = field(default_factory=lambda: secrets.token_urlsafe(12))
    owner: str = field(default_factory=lambda: secrets.token_urlsafe(18))

    @classmethod
    def kept_in(cls, folder: Path, renew: bool = False) -> "Tokens":
        """The same tokens after a restart, so that samples queued in browsers still arrive."""
        file = folder / "links" / "tokens.txt"
        file.parent.mkdir(0o700, parents=True, exist_ok=True)
        if not renew and file.exists() and len(kept := file.read_text("latin-1").split()) == 2:
            return cls(*kept)
        made = cls()
        write_whole(file, f"{made.writer} {made.owner}".encode())
        return made


class _Rate:
    """Token buckets. They are kept by writer and never by address, which a whole class may share."""

    def __init__(self, per_second: float, burst: float) -> None:
        self._per_second, self._burst = per_second, burst
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def allows(self, key: str = "") -> bool:
        now = time.monotonic()
        left, then = self._buckets.pop(key, (self._burst, now))
        left = min(left + (now - then) * self._per_second, self._burst)
        self._buckets[key] = (left - (left >= 1), now)
        if len(self._buckets) > _MOST_WRITERS:
            self._buckets.popitem(last=False)
        return left >= 1


def make_app(intake: Intake, tokens: Tokens, calculate: Callable[[list[Stroke]], Any]) -> Starlette:
    """`calculate` answers the page's second tab, with anything that JSON can hold."""
    files = {path.name: path.read_bytes() for path in Path(__file__).with_name("page").iterdir()}
    each, everyone = _Rate(limits.WRITER_RATE, limits.WRITER_BURST), _Rate(limits.SERVER_RATE, 5 * limits.SERVER_RATE)
    # Readings queue apart from the rest, so that slow sums cannot take the threads that save samples.
    reading, saving = CapacityLimiter(1), CapacityLimiter(_SAVING_THREADS)
    actions: dict[str, dict[tuple[str, str], _Action]] = {
        "writer": {
            ("GET", "state"): lambda _: intake.state(),
            ("POST", "samples"): intake.accept,
            ("POST", "take-back"): intake.take_back,
            ("POST", "preview"): intake.preview,
            ("POST", "read"): lambda upload: calculate(strokes_of(upload)),
        },
        "owner": {("GET", "overview"): lambda _: intake.overview(), ("POST", "remove"): intake.remove},
    }

    async def answer(request: Request) -> Response:
        given, name = request.path_params["token"].encode(errors="replace"), request.path_params.get("name")
        role = next((role for role in actions if secrets.compare_digest(given, getattr(tokens, role).encode())), None)
        if not role:
            return _refusal(403, "this link is not valid; ask for the current one")
        if request.method == "GET" and (file := name or f"{role}.html") in files:
            return Response(files[file], headers=_HEADERS, media_type=_TYPES[Path(file).suffix])
        if not (action := actions[role].get((request.method, str(name)))):
            return _refusal(404, "there is no such page")
        try:
            upload = await _upload(request) if request.method == "POST" else {}
            if upload is None:
                return _refusal(413, f"larger than {limits.UPLOAD_BYTES >> 10} kB")
            own = request.method == "GET" or role == "owner" or each.allows(writer_of(upload))
            crowded = name == "read" and reading.statistics().tasks_waiting >= limits.WAITING_READINGS
            if role == "writer" and (crowded or not (own and everyone.allows())):
                return _refusal(429, "too many requests; wait a moment")
            reply = await to_thread.run_sync(action, upload, limiter=reading if name == "read" else saving)
            return JSONResponse(reply, headers=_HEADERS)
        except InkcalcError as error:
            return _refusal(410 if isinstance(error, Removed) else 400, str(error))
        except OSError as error:
            return _refusal(507, f"the server cannot store samples: {error.strerror}")

    return Starlette(routes=[Route("/{token}/", answer), Route("/{token}/{name}", answer, methods=["GET", "POST"])])


async def _upload(request: Request) -> dict[str, Any] | None:
    """The JSON object sent; None as soon as it is over the limit."""
    content = bytearray()
    try:
        async for chunk in request.stream():
            content += chunk
            if len(content) > limits.UPLOAD_BYTES:
                return None
        if isinstance(upload := json.loads(content), dict):
            return upload
    except (ValueError, RecursionError, ClientDisconnect):
        pass
    raise InkcalcError("the request is not a JSON object")


def _refusal(status: int, message: str) -> Response:
    return JSONResponse({"error": message}, status, _HEADERS)
