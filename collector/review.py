"""Reviewing a data set, with no display. Every edit only moves files, so it can be undone until a purge."""

import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from inkcalc.bitmap import Pixels
from inkcalc.collector.words import counted, nickname
from inkcalc.data import store
from inkcalc.data.dataset import Dataset
from inkcalc.errors import InkcalcError
from inkcalc.loading import load
from inkcalc.symbols import SETS, Symbol, table_of

BLOCKED = ".blocked"
"""A blocked writer's samples keep their paths under `.blocked/WRITER`. That folder, even empty, is the block."""

Suspicion = Callable[[Dataset], Mapping[str, str]]
"""The reason to doubt each suspect file, strongest first."""


def is_rejected(file: str) -> bool:
    return file.startswith(f"{store.REJECTED}/")


def is_set_aside(file: str) -> bool:
    """Whether a file is rejected or its writer blocked."""
    return is_rejected(file) or file.startswith(f"{BLOCKED}/")


@dataclass(eq=False)
class Edit:
    description: str
    moves: dict[str, str] = field(default_factory=dict)
    """Where each file went."""
    blocked: str = ""
    unblocked: str = ""


class Edits:
    """The owner's changes to the files of a data set, which are given as paths inside it."""

    def __init__(self, data: Path) -> None:
        self.data, self.history = data, list[Edit]()

    def relabel(self, files: Iterable[str], symbol: Symbol) -> None:
        """A rejected sample that is relabelled is thereby restored."""
        targets = {}
        for file in files:
            *folders, name = file.removeprefix(f"{store.REJECTED}/").split("/")
            targets[file] = "/".join([*folders[:-1], symbol.name, name])
        self._apply(Edit(f"Relabelled {counted(len(targets), 'sample')} as {symbol.glyph}"), targets)

    def reject(self, files: Iterable[str]) -> None:
        targets = {file: f"{store.REJECTED}/{file}" for file in files if not is_set_aside(file)}
        self._apply(Edit(f"Rejected {counted(len(targets), 'sample')}"), targets)

    def restore(self, files: Iterable[str]) -> None:
        targets = {file: file.removeprefix(f"{store.REJECTED}/") for file in files if is_rejected(file)}
        self._apply(Edit(f"Restored {counted(len(targets), 'sample')}"), targets)

    def is_blocked(self, writer: str) -> bool:
        return os.path.isdir(f"{self.data}/{BLOCKED}/{writer}")  # noqa: PTH112  (asked twice for every upload)

    def block(self, writer: str, files: Iterable[str]) -> int:
        """Refuse the writer from now on, and set their `files` aside. Returns how many that were."""
        targets = {file: f"{BLOCKED}/{writer}/{file}" for file in files if not is_set_aside(file)}
        (self.data / BLOCKED / writer).mkdir(parents=True, exist_ok=True)
        self._apply(Edit(f"Blocked {nickname(writer)}", blocked=writer), targets)
        return len(targets)

    def unblock(self, writer: str) -> None:
        self._lift_block(writer, Edit(f"Unblocked {nickname(writer)}", unblocked=writer))

    def undo(self) -> Edit:
        """Reverse the last edit, and return the moves that took. What has been withdrawn since stays gone."""
        last, undone = self.history[-1], Edit(f"Undone: {self.history[-1].description}")
        if last.unblocked:
            (self.data / BLOCKED / last.unblocked).mkdir(parents=True, exist_ok=True)
        if last.blocked:
            self._lift_block(last.blocked, undone)
        else:
            self._apply(undone, {to: file for file, to in last.moves.items() if (self.data / to).is_file()})
        del self.history[self.history.index(last) :]
        return undone

    def purge(self, files: Iterable[str]) -> int:
        """Delete for good those of `files` that are set aside. Blocked writers stay blocked."""
        doomed = [file for file in files if is_set_aside(file)]
        for file in doomed:
            (self.data / file).unlink(missing_ok=True)
        self.history = []
        return len(doomed)

    def _lift_block(self, writer: str, edit: Edit) -> None:
        folder = self.data / BLOCKED / writer
        inside = sorted(folder.rglob("*"), reverse=True)
        files = [path.relative_to(folder).as_posix() for path in inside if path.is_file()]
        self._apply(edit, {f"{BLOCKED}/{writer}/{file}": file for file in files})
        for path in [*inside, folder]:
            if path.is_dir():
                path.rmdir()

    def _apply(self, edit: Edit, targets: dict[str, str]) -> None:
        """The edit enters the history first, so one that the disk cuts short can be undone too."""
        targets = {file: to for file, to in targets.items() if file != to}
        for file in targets:
            if not (self.data / file).is_file():
                raise InkcalcError(f"{file} has gone, or is not a file of its own; `inkcalc import` makes one of each")
        if targets or edit.blocked or edit.unblocked:
            self.history.append(edit)
        for file, to in targets.items():
            edit.moves[file] = store.move(self.data, file, to)


@dataclass(eq=False, slots=True)
class Item:
    """`file` is its path inside the data set."""

    file: str
    label: str
    writer: str
    image: Pixels
    reason: str = ""

    @property
    def rejected(self) -> bool:
        return is_rejected(self.file)


class Review:
    """A data set's samples in memory, kept in step with `edits`. `items` has suspects first and the rejected last."""

    def __init__(self, edits: Edits, suspicion: Suspicion) -> None:
        self.edits, self.table, self.items = edits, table_of(edits.data), list[Item]()
        for folder in ("", f"{store.REJECTED}/"):
            with suppress(InkcalcError):  # nothing has been collected, or rejected, yet
                found = load(edits.data / folder)
                reasons = {} if folder else suspicion(found)
                rank = {file: place for place, file in enumerate(reasons)}
                items = [
                    Item(folder + sample.file, sample.label, sample.writer, image, reasons.get(sample.file, ""))
                    for sample, image in zip(found.samples, found.images, strict=True)
                ]
                self.items += sorted(items, key=lambda item: rank.get(item.file, len(rank)))
        self.classes = self.table.ordered([*SETS["default"], *(item.label for item in self.items)])

    def change(self, edit: Callable[[list[str]], None], items: Iterable[Item]) -> str:
        """Apply one of the `edits` to the items, and say what was done."""
        before = len(self.edits.history)
        try:
            edit([item.file for item in items])
        finally:
            for done in self.edits.history[before:]:
                self._follow(done)
        return "".join(done.description for done in self.edits.history[before:])

    def undo(self) -> str:
        self._follow(undone := self.edits.undo())
        return undone.description

    def _follow(self, edit: Edit) -> None:
        for item in self.items:
            if to := edit.moves.get(item.file):
                if (folder := Path(to).parent.name) != Path(item.file).parent.name and folder != store.REJECTED:
                    item.label, item.reason = self.table[folder].name, ""
                item.file = to
