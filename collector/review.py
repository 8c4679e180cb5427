"""Reviewing a data set, with no display: relabel, reject, restore. Each only moves a file."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from inkcalc.bitmap import Pixels
from inkcalc.data import store
from inkcalc.data.dataset import Dataset
from inkcalc.errors import InkcalcError
from inkcalc.loading import load
from inkcalc.symbols import SETS, table_of

Suspicion = Callable[[Dataset], Mapping[str, str]]
"""The reason to doubt each suspect file, strongest first."""


@dataclass(eq=False, slots=True)
class Item:
    """`file` is its path inside the data set."""

    file: str
    label: str
    image: Pixels
    reason: str = ""

    @property
    def rejected(self) -> bool:
        return self.file.startswith(store.REJECTED + "/")


class Review:
    """`items` has the suspects first and the rejected last."""

    def __init__(self, data: Path, suspicion: Suspicion) -> None:
        self.data, self.table, self.items = data, table_of(data), list[Item]()
        for folder in ("", store.REJECTED + "/"):
            with suppress(InkcalcError):  # nothing has been collected, or rejected, yet
                found = load(data / folder)
                reasons = {} if folder else suspicion(found)
                rank = {file: place for place, file in enumerate(reasons)}
                pairs = sorted(
                    zip(found.samples, found.images, strict=True), key=lambda p: rank.get(p[0].file, len(rank))
                )
                self.items += [Item(folder + s.file, s.label, image, reasons.get(s.file, "")) for s, image in pairs]
        self.classes = self.table.ordered([*SETS["default"], *(item.label for item in self.items)])

    def relabel(self, items: Iterable[Item], label: str) -> None:
        for item in items:
            if item.label != label or item.rejected:
                *folders, name = item.file.removeprefix(store.REJECTED + "/").split("/")
                self._move(item, "/".join([*folders[:-1], label, name]))
            item.label, item.reason = label, ""

    def reject(self, items: Iterable[Item]) -> None:
        for item in items:
            if not item.rejected:
                self._move(item, f"{store.REJECTED}/{item.file}")

    def restore(self, items: Iterable[Item]) -> None:
        for item in items:
            if item.rejected:
                self._move(item, item.file.removeprefix(store.REJECTED + "/"))

    def _move(self, item: Item, to: str) -> None:
        if not (self.data / item.file).is_file():
            raise InkcalcError(f"{item.file} is not a file of its own; `inkcalc import` makes one of each sample")
        item.file = store.move(self.data, item.file, to)
