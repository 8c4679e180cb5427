"""What the server does with samples, apart from HTTP. Every method may be called from any thread."""

import base64
import hashlib
import random
import re
import threading
import time
from collections import Counter, deque
from pathlib import Path
from typing import Any

from inkcalc import bitmap, limits
from inkcalc.collector.prompts import LONG_PAUSE, PAUSE, UNIT, Tally, next_symbol
from inkcalc.collector.withdraw import withdraw
from inkcalc.data import store
from inkcalc.errors import InkcalcError
from inkcalc.formats.pictures import png
from inkcalc.strokes import Stroke, checked
from inkcalc.symbols import symbol_set, table_of

_PROMPTS_AHEAD = 60
_DEVICES = ("touch", "pen", "mouse")


class Removed(InkcalcError):
    """The owner has removed this writer."""


class Intake:
    """A browser proves who it is with a secret of its own. Its writer id and file names are hashes of that."""

    def __init__(self, data: Path, symbols: str = "default", goal: int = 100) -> None:
        table = table_of(data)
        self.data, self._goal = data, max(goal, 1)
        self._symbols = {symbol.name: symbol for symbol in symbol_set(symbols, table)}
        self._tally, self._rng = Tally(data, list(self._symbols.values()), table), random.Random()
        self._counts, self._counted, self._lock = self._tally.counts(), time.monotonic(), threading.Lock()
        self._recent: deque[Path] = deque(maxlen=40)
        self._taken_back: deque[str] = deque(maxlen=10_000)
        self._removed: set[str] = set()

    def state(self) -> dict[str, Any]:
        """What a page needs, with enough prompts to carry on while the network is down."""
        with self._lock:
            if time.monotonic() - self._counted > 1:
                self._counts, self._counted = self._tally.counts(), time.monotonic()
            counts = self._counts
        planned, prompts = dict(counts), [""]
        for _ in range(_PROMPTS_AHEAD):
            prompts.append(next_symbol(planned, prompts[-1], self._rng))
            planned[prompts[-1]] += 1
        symbols = [
            {"name": s.name, "glyph": s.glyph, "strokes": s.strokes, "count": counts[s.name]}
            for s in self._symbols.values()
        ]
        return {"symbols": symbols, "prompts": prompts[1:], "goal": self._goal, "pauses": [PAUSE, LONG_PAUSE]}

    def preview(self, upload: dict[str, Any]) -> dict[str, str]:
        return {"picture": _data_url(png(bitmap.of_class(self._label(upload), strokes_of(upload), UNIT)))}

    def accept(self, upload: dict[str, Any]) -> dict[str, str]:
        """Returns once the sample is on disk. The same upload again changes nothing."""
        writer, key, label = writer_of(upload), _key_of(upload), self._label(upload)
        device = upload["device"] if upload.get("device") in _DEVICES else "unknown"
        record = store.Record(strokes_of(upload), writer, device)
        if writer not in self._removed and key not in self._taken_back:
            path = store.save(self.data, label, record, UNIT, key)
            if writer in self._removed or key in self._taken_back:  # it happened while the file was written
                path.unlink(missing_ok=True)
            else:
                self._recent.append(path)
        if writer in self._removed:
            raise Removed("the owner has removed this writer")
        return {"writer": writer}

    def take_back(self, upload: dict[str, Any]) -> dict[str, str]:
        writer, key = writer_of(upload), _key_of(upload)
        self._taken_back.append(key)
        store.path_of(self.data, self._label(upload), writer, key).unlink(missing_ok=True)
        return {"writer": writer}

    def overview(self) -> dict[str, Any]:
        names = (path.name for name in self._symbols for path in (self.data / name).glob("w*.png"))
        writers = Counter(match[1] for name in names if (match := re.match(f"({store.WRITER})-", name)))
        recent = []
        for path in dict.fromkeys(reversed(list(self._recent))):
            try:
                picture = _data_url(path.read_bytes())
            except FileNotFoundError:
                continue
            recent.append(
                {"glyph": self._symbols[path.parent.name].glyph, "writer": path.name.split("-")[0], "picture": picture}
            )
        return self.state() | {"writers": writers.most_common(), "recent": recent}

    def remove(self, upload: dict[str, Any]) -> dict[str, int]:
        if not re.fullmatch(store.WRITER, writer := str(upload.get("writer"))):
            raise InkcalcError("that is not a writer id")
        self._removed.add(writer)
        return {"removed": withdraw(writer, self.data)}

    def _label(self, upload: dict[str, Any]) -> str:
        if not isinstance(label := upload.get("label"), str) or label not in self._symbols:
            raise InkcalcError("that symbol is not being collected")
        return label


def writer_of(upload: dict[str, Any]) -> str:
    return "w" + _digest(upload, "secret")[:8]


def strokes_of(upload: dict[str, Any]) -> list[Stroke]:
    if not isinstance(raw := upload.get("strokes"), list) or len(raw) > limits.UPLOAD_STROKES:
        raise InkcalcError(f"a drawing is a list of at most {limits.UPLOAD_STROKES} strokes")
    strokes = checked(raw)
    if not 0 < sum(map(len, strokes)) <= limits.UPLOAD_POINTS:
        raise InkcalcError(f"a drawing has 1 to {limits.UPLOAD_POINTS:,} points")
    return strokes


def _key_of(upload: dict[str, Any]) -> str:
    return _digest(upload, "secret", "id")[:20]


def _digest(upload: dict[str, Any], *fields: str) -> str:
    for field in fields:
        if not isinstance(upload.get(field), str) or not re.fullmatch(r"[\w-]{1,64}", upload[field], re.ASCII):
            raise InkcalcError(f"`{field}` must be 1 to 64 letters and digits")
    return hashlib.sha256(" ".join(upload[field] for field in fields).encode()).hexdigest()


def _data_url(content: bytes) -> str:
    return "data:image/png;base64," + base64.b64encode(content).decode()
