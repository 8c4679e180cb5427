"""Checking what browsers send. A browser proves who it is with a secret of its own; ids are hashes of that."""

import hashlib
import re
from typing import Any

from inkcalc import limits
from inkcalc.data.pen import Pen
from inkcalc.data.store import Record
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Stroke, checked

Upload = dict[str, Any]
"""A request's JSON object, none of which can be trusted."""

_DEVICES = ("touch", "pen", "mouse")
_WORD = re.compile(r"[\w-]{1,64}", re.ASCII)


def writer_of(upload: Upload) -> str:
    return "w" + _digest(upload, "secret")[:8]


def key_of(upload: Upload) -> str:
    """Which of the writer's drawings is meant: by the `key` that the server gave it, or the browser's own `id`."""
    return word_of(upload, "key") if "key" in upload else new_key_of(upload)


def new_key_of(upload: Upload) -> str:
    return _digest(upload, "secret", "id")[:20]


def strokes_of(upload: Upload) -> list[Stroke]:
    if not isinstance(raw := upload.get("strokes"), list) or len(raw) > limits.UPLOAD_STROKES:
        raise InkcalcError(f"a drawing is a list of at most {limits.UPLOAD_STROKES} strokes")
    strokes = checked(raw)
    if not 0 < sum(map(len, strokes)) <= limits.UPLOAD_POINTS:
        raise InkcalcError(f"a drawing has 1 to {limits.UPLOAD_POINTS:,} points")
    return strokes


def record_of(upload: Upload) -> Record:
    strokes = strokes_of(upload)
    pen = Pen.checked(strokes, upload.get("times"), upload.get("pressures"), upload.get("pad"))
    return Record(strokes, writer_of(upload), upload["device"] if upload.get("device") in _DEVICES else "unknown", pen)


def word_of(upload: Upload, field: str) -> str:
    if not isinstance(word := upload.get(field), str) or not _WORD.fullmatch(word):
        raise InkcalcError(f"`{field}` must be 1 to 64 letters and digits")
    return word


def number_of(upload: Upload, field: str) -> int:
    if not isinstance(number := upload.get(field, 0), int) or number < 0:
        raise InkcalcError(f"`{field}` must be a whole number")
    return number


def _digest(upload: Upload, *fields: str) -> str:
    return hashlib.sha256(" ".join(word_of(upload, field) for field in fields).encode()).hexdigest()
