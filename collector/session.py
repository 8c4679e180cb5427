"""One sitting at the collector, with no display: prompts, saving, taking back."""

import random
from collections.abc import Sequence
from pathlib import Path

from inkcalc.collector.prompts import LONG_PAUSE, PAUSE, UNIT, Tally, next_symbol
from inkcalc.data import store
from inkcalc.data.writer import Writer
from inkcalc.strokes import Stroke
from inkcalc.symbols import Symbol, symbol_set, table_of


class Session:
    """`symbols` is a set's name, a list or a text file. A failed save raises OSError and changes nothing."""

    def __init__(
        self, data: Path | str, symbols: str = "default", goal: int = 100, writer: Writer | None = None
    ) -> None:
        self.data, self.goal, self.writer = Path(data), max(goal, 1), writer or Writer()
        table = table_of(self.data)
        self.symbols = {symbol.name: symbol for symbol in symbol_set(symbols, table)}
        self._tally, self._rng = Tally(self.data, list(self.symbols.values()), table), random.Random()
        self.counts = self._tally.counts()
        self.prompt: Symbol = self.symbols[next_symbol(self.counts, None, self._rng)]
        self.saved: list[Path] = []
        """This writer's samples from this sitting."""

    def pause(self, strokes: int) -> float:
        return PAUSE if strokes >= self.prompt.strokes else LONG_PAUSE

    def save(self, strokes: Sequence[Stroke], device: str = "mouse") -> Path:
        path = store.save(self.data, self.prompt.name, store.Record(list(strokes), self.writer.id, device), UNIT)
        self.saved.append(path)
        self.recount(self.prompt.name)
        self.skip()
        return path

    def skip(self) -> None:
        self.prompt = self.symbols[next_symbol(self.counts, self.prompt.name, self._rng)]

    def take_back(self) -> None:
        """Remove the last sample, and ask for its symbol again."""
        self.saved[-1].unlink(missing_ok=True)
        self.prompt = self.symbols[self.saved.pop().parent.name]
        self.recount(self.prompt.name)

    def change_writer(self) -> None:
        self.writer.change()
        self.saved = []

    def recount(self, changed: str = "") -> None:
        self.counts = self._tally.counts(changed)
