"""Who is at the window, as an anonymous id."""

import re
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from inkcalc.data import store
from inkcalc.disk.files import write_whole

_SEATS = 64


class Writer:
    """With `memory`, a folder, the id outlasts a restart: one hand under two ids would leak across splits.

    Windows that are open at once each hold a seat there, and so have ids of their own.
    """

    def __init__(self, memory: Path | None = None) -> None:
        self.id = store.new_writer()
        self._note: Path | None = None
        if memory:
            with suppress(OSError):  # with nowhere to remember it, the id lasts as long as the window
                self._sit(memory)

    def change(self) -> None:
        self.id = store.new_writer()
        if self._note:
            with suppress(OSError):
                write_whole(self._note, self.id.encode())

    def _sit(self, room: Path) -> None:
        room.mkdir(parents=True, exist_ok=True)
        for seat in range(_SEATS):
            with suppress(Timeout):
                self._lock = FileLock(room / f"{seat}.lock", timeout=0)
                self._lock.acquire()
                self._note = note = room / f"{seat}.txt"
                if note.exists() and re.fullmatch(store.WRITER, known := note.read_text("latin-1")):
                    self.id = known
                else:
                    self.change()
                return
