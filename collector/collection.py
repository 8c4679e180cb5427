"""A data set that is being collected: what it asks for, and how drawings enter and leave it."""

import random
import threading
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cached_property
from pathlib import Path
from typing import Protocol

from inkcalc.collector import checks
from inkcalc.collector.inventory import Inventory
from inkcalc.collector.prompts import Prompt, next_sum, next_symbol
from inkcalc.data import store
from inkcalc.data.terms import terms_of
from inkcalc.disk.files import write_whole
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.model import Model, shipped
from inkcalc.strokes import Strokes
from inkcalc.symbols import symbol_set, table_of

SUMS = ".sums"
"""Whole sums lie in this folder. Loading passes over it, or their symbols would count twice."""

_SHARE_OF_SYMBOLS = 48
_SHARE_OF_SUMS = 12
"""Each about two minutes of writing."""


class SumReader(Protocol):
    """What the collector needs of the calculator's reader, which it may not import."""

    def align(self, strokes: Strokes, latex: str) -> inkml.Ink | None:
        """The strokes cut into the symbols of `latex`; None if the match is doubtful."""

    def likeness(self, strokes: Strokes, latex: str) -> float:
        """From 0 to 1: how nearly the strokes read as `latex`."""


def facts_for_writers(data: Path) -> list[tuple[str, str]]:
    """What contributors are told before they start, in the window and on the page: headings and their text."""
    terms = terms_of(data)
    stored = (
        "Your strokes, with the time and pressure of each point; the size of the box; whether you used a finger, pen "
        "or mouse; and a random id. No name or address."
    )
    return [
        ("Who is asking", terms.asker or "Whoever invited you."),
        ("What for", terms.purpose or "To teach a computer to read handwriting."),
        ("What is stored", stored),
        ("On what terms", f"{terms.terms} What you withdraw is deleted from this collection.".strip()),
    ]


class Collection:
    """`symbols` is a set's name, a list or a text file; `goal` is for each class, and `share` for each writer.

    `sums` are cut into samples by what `reader()` gives, and `model` is the folder that judges single symbols.
    Every method may be called from any thread; hold `lock` to use `inventory`.
    """

    def __init__(
        self,
        data: Path | str,
        symbols: str = "default",
        goal: int = 100,
        *,
        share: int | None = None,
        sums: bool = False,
        reader: Callable[[], SumReader] | None = None,
        model: Path | str | None = None,
    ) -> None:
        self.data, self.goal, self.sums, self.reader = Path(data), max(goal, 1), sums, reader
        if self.data.exists() and not self.data.is_dir():
            raise InkcalcError(f"{data} is a file; samples are collected in a folder")
        self.table = table_of(self.data)
        self.symbols = {symbol.name: symbol for symbol in symbol_set(symbols, self.table)}
        self.lock, self.inventory = threading.RLock(), Inventory(self.data)
        self._share, self._model_folder, self.rng = share, model, random.Random()

    @property
    def share(self) -> int:
        return self._share or (_SHARE_OF_SUMS if self.sums else _SHARE_OF_SYMBOLS)

    @cached_property
    def _model(self) -> Model:
        return Model(self._model_folder) if self._model_folder else shipped()

    def counts(self, stale: float = 0) -> dict[str, int]:
        """How many samples each class has. What other programs did in the last `stale` seconds may be missing."""
        with self.lock:
            self.inventory.refresh(stale)
            sizes = self.inventory.sizes()
        counts = dict.fromkeys(self.symbols, 0)
        for folder, size in sizes.items():
            if folder and "/" not in folder and not folder.startswith("."):
                symbol = self.table.find(folder)
                if (name := symbol.name if symbol else folder) in counts:
                    counts[name] += size
        return counts

    def prompt_of(self, names: Iterable[str]) -> Prompt:
        return Prompt(tuple(self.symbols.get(name) or self.table[name] for name in names))

    def prompts(self, number: int, counts: dict[str, int], after: Iterable[Prompt] = ()) -> list[Prompt]:
        """What to ask for, given the classes' `counts` and the prompts that are already showing."""
        prompts, planned = list(after), Counter(counts)
        planned.update(symbol.name for prompt in prompts for symbol in prompt.symbols if symbol.name in counts)
        showing = len(prompts)
        for _ in range(number):
            if self.sums:
                names = next_sum(planned, self._model.classes, self.rng)
            else:
                recent = [prompt.name for prompt in prompts[-max(showing, 1) :]]
                others = {name: count for name, count in planned.items() if name not in recent}
                names = [next_symbol(others or planned, recent[-1] if recent else None, self.rng)]
            planned.update(name for name in names if name in counts)
            prompts.append(self.prompt_of(names))
        return prompts[showing:]

    def query(self, prompt: Prompt, strokes: Strokes) -> str:
        """Why the writer should be asked before this drawing is saved; empty if there is no reason."""
        if query := checks.query(prompt, strokes, self._model, self.table):
            return query
        if prompt.is_sum and self.reader:
            # A sum that cannot be cut is still kept under its prompt, so it has to say that.
            reader = self.reader()
            if not reader.align(strokes, prompt.latex) and reader.likeness(strokes, prompt.latex) < 1:
                return "This reads as something else."
        return ""

    def save(self, prompt: Prompt, record: store.Record, key: str) -> Path:
        """Store a drawing: one sample, or a sum with its samples. A failure raises OSError and leaves nothing."""
        written: list[Path] = []
        try:
            if prompt.is_sum:
                self._save_sum(prompt, record, key, written)
            else:
                written.append(store.save(self.data, prompt.name, record, checks.UNIT, key))
        except OSError:
            for path in written:
                path.unlink(missing_ok=True)
            raise
        with self.lock:
            for path in written:
                self.inventory.add(f"{path.parent.name}/{path.name}")
        return written[-1]

    def delete(self, writer: str, key: str | None = None) -> int:
        """Delete one drawing or all of a writer's, wherever the owner has moved them. Returns how many went."""
        with self.lock:
            self.inventory.refresh()
            before = len(self.inventory.drawings.get(writer, ()))
            for file in self.inventory.files_of(writer, key):
                (self.data / file).unlink(missing_ok=True)
                self.inventory.discard(file)
            return before - len(self.inventory.drawings.get(writer, ()))

    def _save_sum(self, prompt: Prompt, record: store.Record, key: str, written: list[Path]) -> None:
        """The sum itself is written last, so its file tells that the rest is there."""
        ink = (self.reader().align(record.strokes, prompt.latex) if self.reader else None) or inkml.Ink(record.strokes)
        for place, (group, label) in enumerate(zip(ink.groups, ink.labels, strict=True)):
            if label in self.symbols:
                written.append(store.save(self.data, label, checks.part_of(record, group), key=f"{key}-{place}"))
        ink.pen = record.pen
        ink.notes = {"truth": prompt.latex, "prompt": prompt.name, "writer": record.writer, "device": record.device}
        path = store.path_of(self.data, SUMS, record.writer, key).with_suffix(".inkml")
        write_whole(path, inkml.write(ink, self.table))
        written.append(path)
