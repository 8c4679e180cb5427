"""What the server does for the owner, apart from HTTP. Every method may be called from any thread."""

import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import asdict
from itertools import islice
from typing import Any

from inkcalc.collector.review import BLOCKED, Suspicion, is_rejected, is_set_aside
from inkcalc.collector.server import cards, uploads
from inkcalc.collector.server.intake import Intake
from inkcalc.collector.server.uploads import Upload
from inkcalc.collector.words import nickname
from inkcalc.data import store
from inkcalc.errors import InkcalcError
from inkcalc.loading import load

_RECENT = 24


class Owner:
    def __init__(self, intake: Intake, suspicion: Suspicion | None) -> None:
        self._intake, self._collection, self._edits = intake, intake.collection, intake.edits
        self._inventory, self._suspicion = intake.collection.inventory, suspicion
        self._suspects: tuple[int, Mapping[str, str]] = (-1, {})
        """The last audit, and the version of the inventory that it was made for."""

    def overview(self) -> dict[str, Any]:
        progress = self._intake.progress()
        with self._collection.lock:
            arrived = (self._inventory.files_of(*drawing) for drawing in reversed(self._inventory.arrivals))
            recent = list(islice((file for files in arrived for file in files if not is_set_aside(file)), _RECENT))
            writers = {writer: self._tally(writer) for writer in self._inventory.drawings}
            set_aside = sum(size for folder, size in self._inventory.sizes().items() if is_set_aside(f"{folder}/"))
            undo = self._edits.history[-1].description if self._edits.history else None
        for folder in sorted(self._collection.data.glob(f"{BLOCKED}/w*")):
            writers[folder.name] = writers.get(folder.name, {"kept": 0, "set_aside": 0}) | {"blocked": True}
        return progress | {
            "writers": [[writer, tally["kept"]] for writer, tally in writers.items() if tally["kept"]],
            "roll": [{"writer": writer, "nickname": nickname(writer)} | tally for writer, tally in writers.items()],
            "recent": cards.cards(self._collection, recent),
            "set_aside": set_aside,
            "undo": undo,
            "outlook": self._outlook(),
        }

    def writer(self, upload: Upload) -> dict[str, Any]:
        """One writer's samples after the first `skip`: the last audit's suspects, then the newest."""
        writer, skip, suspects = _writer_of(upload), uploads.number_of(upload, "skip"), self._suspects[1]
        with self._collection.lock:
            self._inventory.refresh()
            files = self._inventory.files_of(writer)[::-1]
        files.sort(key=lambda file: file not in suspects)
        found = cards.cards(self._collection, files[skip : skip + cards.PAGEFUL])
        return {"count": len(files), "samples": [card | {"reason": suspects.get(card["file"])} for card in found]}

    def audit(self, upload: Upload) -> dict[str, int]:
        """Look for suspects, if anything has changed. This reads the whole data set, so it can take seconds."""
        if self._suspicion and self._suspects[0] != (version := self._inventory.version):
            with suppress(InkcalcError):  # nothing has been collected yet
                self._suspects = (version, self._suspicion(load(self._collection.data)))
        return {"suspects": len(self._suspects[1])}

    def reject(self, upload: Upload) -> dict[str, Any]:
        with self._editing() as reply:
            self._edits.reject([self._file_of(upload)])
        return reply

    def restore(self, upload: Upload) -> dict[str, Any]:
        with self._editing() as reply:
            self._edits.restore([self._file_of(upload)])
        return reply

    def relabel(self, upload: Upload) -> dict[str, Any]:
        with self._editing() as reply:
            file, symbol = self._file_of(upload), self._collection.symbols.get(str(upload.get("label")))
            if not symbol or file.endswith(".inkml"):
                raise InkcalcError("only one symbol can be relabelled, and only as one that is being collected")
            self._edits.relabel([file], symbol)
        return reply

    def block(self, upload: Upload) -> dict[str, Any]:
        writer = _writer_of(upload)
        with self._editing() as reply:
            blocked = self._edits.is_blocked(writer)
            reply["removed"] = 0 if blocked else self._edits.block(writer, self._inventory.files_of(writer))
        return reply

    def unblock(self, upload: Upload) -> dict[str, Any]:
        with self._editing() as reply:
            if self._edits.is_blocked(writer := _writer_of(upload)):
                self._edits.unblock(writer)
        return reply

    def undo(self, upload: Upload) -> dict[str, Any]:
        with self._editing() as reply:
            if not self._edits.history:
                raise InkcalcError("there is nothing to undo")
            reply["done"] = self._edits.undo().description
        return reply

    def purge(self, upload: Upload) -> dict[str, Any]:
        with self._editing() as reply:
            reply["removed"] = self._edits.purge(self._inventory.files())
        return reply

    def pause(self, upload: Upload) -> dict[str, bool]:
        self._intake.paused = bool(upload.get("paused"))
        return {"paused": self._intake.paused}

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Any]]:
        """Holds saving off while files move. The reply that it yields comes to say what was `done`."""
        reply: dict[str, Any] = {}
        with self._collection.lock:
            self._inventory.refresh()
            before = len(self._edits.history)
            try:
                yield reply
            finally:
                self._inventory.refresh()
            if len(self._edits.history) > before:
                reply["done"] = self._edits.history[-1].description

    def _file_of(self, upload: Upload) -> str:
        if not isinstance(file := upload.get("file"), str) or file not in self._inventory:
            raise InkcalcError("that sample is no longer there")
        if is_set_aside(file) and not is_rejected(file):
            raise InkcalcError("unblock its writer first")
        return file

    def _outlook(self) -> dict[str, Any] | None:
        outlook, table = self._intake.live.outlook(), self._collection.table
        if not outlook:
            return None
        notes = outlook.notes(list(self._collection.symbols), table)
        return asdict(outlook) | {"headline": outlook.headline, "notes": notes, "mix_ups": outlook.mix_ups(table)}

    def _tally(self, writer: str) -> dict[str, int]:
        tally = self._inventory.tallies[writer]
        set_aside = tally[store.REJECTED] + tally[BLOCKED]
        return {"kept": tally.total() - set_aside, "set_aside": set_aside, "blocked": False}


def _writer_of(upload: Upload) -> str:
    if not re.fullmatch(store.WRITER, writer := str(upload.get("writer"))):
        raise InkcalcError("that is not a writer id")
    return writer
