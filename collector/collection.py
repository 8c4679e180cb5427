"""A data set that is being collected: what it asks for, and how drawings enter and leave it."""

import random
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Protocol

import numpy as np

from inkcalc import bitmap
from inkcalc.collector import checks
from inkcalc.collector.inventory import Inventory
from inkcalc.collector.prompts import Prompt, next_sum, next_symbol
from inkcalc.data import store
from inkcalc.data.terms import terms_of
from inkcalc.disk.files import sync_folder, write_together
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.model import Model, shipped
from inkcalc.strokes import Strokes
from inkcalc.symbols import symbol_set, table_of

SUMS = ".sums"
"""Whole sums lie in this folder. Loading passes over it, or their symbols would count twice."""
STALE = 2
"""Seconds for which a server may not know what other programs did to the folder. Listing it for every request would
cost too much."""

_SHARE_OF_SYMBOLS = 48
_SHARE_OF_SUMS = 12
"""Each about two minutes of writing."""


class Queried(InkcalcError):
    """The drawing is not saved until the writer says that it is meant. The message tells them why."""


@dataclass(frozen=True, eq=False)
class Drawing:
    """What a writer hands in. With `ask`, it is queried if it is plainly not its prompt."""

    prompt: Prompt
    record: store.Record
    key: str
    ask: bool = False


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
        self._single = {name: Prompt((symbol,)) for name, symbol in self.symbols.items()}
        self.lock, self.inventory = threading.RLock(), Inventory(self.data)
        self._share, self._model_folder, self.rng = share, model, random.Random()

    @property
    def share(self) -> int:
        return self._share or (_SHARE_OF_SUMS if self.sums else _SHARE_OF_SYMBOLS)

    @cached_property
    def _model(self) -> Model:
        return Model(self._model_folder) if self._model_folder else shipped()

    def warm_up(self) -> None:
        """Load the network that judges drawings now, so that the first writers do not wait for it."""
        self._model.scores(bitmap.dot()[None])

    def counts(self, stale: float = 0) -> dict[str, int]:
        """How many samples each class has. What other programs did in the last `stale` seconds may be missing."""
        with self.lock:
            self.inventory.refresh(stale)
            sizes = self.inventory.sizes()
        counts = dict.fromkeys(self.symbols, 0)
        for folder, size in sizes.items():
            if name := self.class_of(folder):
                counts[name] += size
        return counts

    def class_of(self, folder: str) -> str:
        """The class being collected that a folder of the set holds; empty if it holds none."""
        if not folder or "/" in folder or folder.startswith("."):
            return ""
        symbol = self.table.find(folder)
        name = symbol.name if symbol else folder
        return name if name in self.symbols else ""

    def prompt_of(self, names: Sequence[str]) -> Prompt:
        if len(names) == 1 and names[0] in self._single:
            return self._single[names[0]]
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

    def save(self, prompt: Prompt, record: store.Record, key: str, ask: bool = False) -> Path:
        """Store a drawing: one sample, or a sum with its samples. A failure raises OSError and leaves nothing.

        With `ask`, a drawing that is plainly not its prompt raises `Queried`, and is not stored.
        """
        (outcome,) = self.save_all([Drawing(prompt, record, key, ask)])
        if isinstance(outcome, Queried):
            raise outcome
        return self.data / outcome

    def save_all(self, drawings: Sequence[Drawing]) -> list[str | Queried]:
        """As `save` for each, but cheaper. Gives each drawing's own file, or its query; a failure leaves none."""
        images = {
            one: bitmap.of_class(one.prompt.name, one.record.strokes, checks.UNIT)
            for one in drawings
            if not one.prompt.is_sum
        }
        queries = {one: checks.query_of_ink(one.prompt, one.record.strokes) for one in drawings if one.ask}
        if judged := [one for one in images if one.ask and not queries[one]]:
            prompts, pixels = [one.prompt for one in judged], np.array([images[one] for one in judged])
            queries |= zip(judged, checks.queries_of_shapes(prompts, pixels, self._model, self.table), strict=True)
        outcomes, files = list[str | Queried](), dict[str, bytes]()
        for one in drawings:
            try:
                if queries.get(one):
                    raise Queried(queries[one])
                own = self._sum_files(one) if one.prompt.is_sum else _symbol_files(one, images[one])
            except Queried as query:
                outcomes.append(query)
            else:
                outcomes.append(next(reversed(own)))
                files |= own
        self._store(files)
        return outcomes

    def files_of(self, writer: str, key: str | None = None) -> list[str]:
        """Where one drawing or all of a writer's are now. The folder is listed again only if one has moved."""
        with self.lock:
            if not all((self.data / file).exists() for file in self.inventory.files_of(writer, key)):
                self.inventory.refresh()
            return self.inventory.files_of(writer, key)

    def delete(self, writer: str, key: str | None = None) -> int:
        """Delete one drawing or all of a writer's, wherever the owner has moved them. Returns how many went."""
        with self.lock:
            self.inventory.refresh(STALE)
            files, before = self.files_of(writer, key), len(self.inventory.drawings.get(writer, ()))
            for file in files:
                (self.data / file).unlink(missing_ok=True)
                self.inventory.discard(file)
            for folder in {(self.data / file).parent for file in files}:
                sync_folder(folder)
            return before - len(self.inventory.drawings.get(writer, ()))

    def _store(self, files: dict[str, bytes]) -> None:
        """Sums reach the disk after their samples, so a sum's file tells that the rest is there."""
        sums = {file: content for file, content in files.items() if file.startswith(f"{SUMS}/")}
        try:
            write_together(self.data, {file: content for file, content in files.items() if file not in sums})
            write_together(self.data, sums)
        except OSError:
            for file in files:
                with suppress(OSError):
                    (self.data / file).unlink()
            raise
        with self.lock:
            for file in files:
                self.inventory.add(file)

    def _sum_files(self, drawing: Drawing) -> dict[str, bytes]:
        """The sum itself comes last."""
        prompt, record, key = drawing.prompt, drawing.record, drawing.key
        reader = self.reader() if self.reader else None
        ink = reader.align(record.strokes, prompt.latex) if reader else None
        # A sum that cannot be cut is still kept under its prompt, so it has to say that.
        if drawing.ask and reader and not ink and reader.likeness(record.strokes, prompt.latex) < 1:
            raise Queried("This reads as something else.")
        ink, files = ink or inkml.Ink(record.strokes), {}
        for place, (group, label) in enumerate(zip(ink.groups, ink.labels, strict=True)):
            if label in self.symbols:
                part, name = checks.part_of(record, group), store.name_of(record.writer, f"{key}-{place:02}")
                files[f"{label}/{name}"] = store.encode(bitmap.of_class(label, part.strokes), part)
        ink.pen = record.pen
        ink.notes = {"truth": prompt.latex, "prompt": prompt.name, "writer": record.writer, "device": record.device}
        name = store.name_of(record.writer, key).removesuffix(".png")
        return files | {f"{SUMS}/{name}.inkml": inkml.write(ink, self.table)}


def _symbol_files(drawing: Drawing, image: bitmap.Pixels) -> dict[str, bytes]:
    name = store.name_of(drawing.record.writer, drawing.key)
    return {f"{drawing.prompt.name}/{name}": store.encode(image, drawing.record)}
