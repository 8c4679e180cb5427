"""Who is at the window, as an anonymous id."""

import re
from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from inkcalc.data import store
from inkcalc.disk.files import write_whole

_MOST_WINDOWS = 64


class Writer:
    """With `memory`, a folder, the id outlasts a restart: one hand under two ids would leak across splits.

    Windows that are open at once each lock a numbered slot there, and so have ids of their own.
    """

    def __init__(self, memory: Path | None = None) -> None:
        self.id = store.new_writer()
        self._id_file: Path | None = None
        if memory:
            with suppress(OSError):  # with nowhere to remember it, the id lasts as long as the window
                self._claim_id(memory)

    def change(self, to: str = "") -> None:
        """Become a new writer, or an earlier one again."""
        self.id = to or store.new_writer()
        if self._id_file:
            with suppress(OSError):
                write_whole(self._id_file, self.id.encode())

    def _claim_id(self, memory: Path) -> None:
        memory.mkdir(parents=True, exist_ok=True)
        for slot in range(_MOST_WINDOWS):
            with suppress(Timeout):
                self._lock = FileLock(memory / f"{slot}.lock", timeout=0)
                self._lock.acquire()
                self._id_file = file = memory / f"{slot}.txt"
                if file.exists() and re.fullmatch(store.WRITER, known := file.read_text("latin-1")):
                    self.id = known
                else:
                    self.change()
                return
