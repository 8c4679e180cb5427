"""What to ask for next."""

import os
import random
from collections.abc import Mapping, Sequence
from pathlib import Path

from inkcalc.errors import InkcalcError
from inkcalc.formats.pictures import SUFFIXES
from inkcalc.symbols import Symbol, SymbolTable

PAUSE = 0.9
"""Seconds of rest after which a drawing is saved."""
LONG_PAUSE = 2.5
"""The same, while the drawing has fewer strokes than its symbol usually does."""
UNIT = 25
"""The size of writing, in hundredths of the pad, beside which a small mark counts as a dot."""


def next_symbol(counts: Mapping[str, int], last: str | None, rng: random.Random) -> str:
    """A class at random, the shorter the likelier, and never the same one twice running."""
    names = [name for name in counts if name != last] or list(counts)
    most = max(counts.values())
    return rng.choices(names, [(most + 0.3 - counts[name]) ** 2 for name in names])[0]


class Tally:
    """How many samples each class has on disk, whoever put them there."""

    def __init__(self, data: Path, symbols: Sequence[Symbol], table: SymbolTable) -> None:
        if data.exists() and not data.is_dir():
            raise InkcalcError(f"{data} is a file; samples are collected in a folder")
        self._data, self._table, self._names = data, table, [symbol.name for symbol in symbols]
        self._seen: dict[str, tuple[int, int]] = {}

    def counts(self, changed: str = "") -> dict[str, int]:
        """Only folders whose time has moved are listed again, and the one just `changed`."""
        counts = dict.fromkeys(self._names, 0)
        for folder in self._data.iterdir() if self._data.is_dir() else ():
            symbol = self._table.find(folder.name)
            if (name := symbol.name if symbol else folder.name) in counts and folder.is_dir():
                stamp, seen = folder.stat().st_mtime_ns, self._seen.get(folder.name)
                if not seen or seen[0] != stamp or name == changed:
                    files = [file.lower() for file in os.listdir(folder) if not file.startswith(".")]  # noqa: PTH208
                    self._seen[folder.name] = seen = stamp, sum(file.endswith(tuple(SUFFIXES)) for file in files)
                counts[name] += seen[1]
        return counts
