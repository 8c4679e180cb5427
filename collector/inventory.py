"""Which samples a folder holds, by class and by writer, whoever put them there."""

import os
import re
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from inkcalc.data import store
from inkcalc.formats.pictures import SUFFIXES

_OWN_NAME = re.compile(rf"({store.WRITER})-([0-9a-z]+)")
_ENDINGS = (*SUFFIXES, ".inkml")
_DEEPEST = 3
"""Folders down to `.blocked/WRITER/CLASS`. Going on would walk a whole disk for someone who collects into its top."""
_CLOCK_STEP = 2_000_000_000
"""Nanoseconds. Some disks keep times this coarsely, so a folder that changed more lately may yet change unseen."""
_LISTING_SHARE = 0.005
"""Of the time, at most, goes on listings that can wait. Saving stops while one runs, and they grow with the set."""


@dataclass
class _Listing:
    changed: int | None = None
    names: set[str] = field(default_factory=set)
    folders: list[str] = field(default_factory=list)


class Inventory:
    """Files are paths inside the data set. A drawing's files share a key: a sum has one for each of its symbols.

    Not safe across threads by itself.
    """

    def __init__(self, data: Path) -> None:
        self._data, self._listings = data, dict[str, _Listing]()
        self.drawings: dict[str, dict[str, set[str]]] = {}
        """Each writer's files by key. Writers and keys are in the order of their arrival."""
        self.arrivals: dict[tuple[str, str], None] = {}
        """The writer and key of every drawing, oldest first."""
        self.tallies: defaultdict[str, Counter[str]] = defaultdict(Counter)
        """How many of each writer's files lie under each folder at the top."""
        self.on_discard: list[Callable[[str], None]] = []
        """Each is called with every file that goes."""
        self.version = 0
        """Grows with every change."""
        self._refreshed, self._listing_seconds = 0.0, 0.0
        self.refresh()

    def refresh(self, unless_within: float = 0) -> None:
        """Catch up with the disk, unless that was done so many seconds ago; a large set waits longer.

        Only changed folders are listed again.
        """
        wait = max(unless_within, self._listing_seconds / _LISTING_SHARE)
        if unless_within and time.monotonic() - self._refreshed < wait:
            return
        began = time.thread_time()
        listings = dict(self._walk(""))
        self._listing_seconds = time.thread_time() - began
        come, gone = list[str](), list[str]()
        for folder in listings.keys() | self._listings.keys():
            old, new = self._listings.get(folder, _Listing()), listings.get(folder, _Listing())
            if old is not new:
                come += [_joined(folder, name) for name in new.names - old.names if _OWN_NAME.match(name)]
                gone += [_joined(folder, name) for name in old.names - new.names]
        # A file that has moved comes before it goes, and so keeps its place.
        for file in sorted(come, key=self._written):
            self.add(file)
        for file in gone:
            self.discard(file)
        self._listings, self._refreshed = listings, time.monotonic()

    def add(self, file: str) -> None:
        folder, _, name = file.rpartition("/")
        self._listings.setdefault(folder, _Listing()).names.add(name)
        self.version += 1
        if match := _OWN_NAME.match(name):
            files = self.drawings.setdefault(match[1], {}).setdefault(match[2], set())
            if file not in files:
                files.add(file)
                self.tallies[match[1]][folder.partition("/")[0]] += 1
            self.arrivals[match[1], match[2]] = None

    def discard(self, file: str) -> None:
        folder, _, name = file.rpartition("/")
        self._listings.get(folder, _Listing()).names.discard(name)
        self.version += 1
        for tell in self.on_discard:
            tell(file)
        if (match := _OWN_NAME.match(name)) and file in (files := self.drawings.get(match[1], {}).get(match[2], set())):
            files.remove(file)
            self.tallies[match[1]][folder.partition("/")[0]] -= 1
            if not files:
                del self.drawings[match[1]][match[2]], self.arrivals[match[1], match[2]]

    def sizes(self) -> dict[str, int]:
        """The number of files in each folder."""
        return {folder: len(listing.names) for folder, listing in self._listings.items()}

    def names_in(self, folder: str) -> list[str]:
        return list(self._listings[folder].names)

    def files(self) -> list[str]:
        return [_joined(folder, name) for folder, listing in self._listings.items() for name in listing.names]

    def files_of(self, writer: str, key: str | None = None) -> list[str]:
        """The files of one drawing, or of all the writer's, oldest first."""
        drawings = self.drawings.get(writer, {})
        return [file for one in (drawings if key is None else [key]) for file in sorted(drawings.get(one, ()))]

    def __contains__(self, file: str) -> bool:
        folder, _, name = file.rpartition("/")
        return folder in self._listings and name in self._listings[folder].names

    def _walk(self, folder: str) -> Iterator[tuple[str, _Listing]]:
        try:
            changed = (self._data / folder).stat().st_mtime_ns
            listing = self._listings.get(folder)
            if not listing or listing.changed != changed:
                listing = self._listed(folder)
                listing.changed = changed if abs(time.time_ns() - changed) > _CLOCK_STEP else None
        except (FileNotFoundError, NotADirectoryError, PermissionError):
            return
        yield folder, listing
        for name in listing.folders:
            yield from self._walk(_joined(folder, name))

    def _listed(self, folder: str) -> _Listing:
        listing, depth = _Listing(), len(Path(folder).parts)
        with os.scandir(self._data / folder) as entries:
            for entry in entries:
                # A class folder may be a link. Deeper links could lead to files that are not this set's to delete.
                if entry.is_dir(follow_symlinks=not folder):
                    if depth < _DEEPEST:
                        listing.folders.append(entry.name)
                elif entry.name.lower().endswith(_ENDINGS) and not entry.name.startswith("."):
                    listing.names.add(entry.name)
        return listing

    def _written(self, file: str) -> int:
        with suppress(FileNotFoundError):
            return os.stat(f"{self._data}/{file}").st_mtime_ns  # noqa: PTH116  (a Path each would double the time)
        return 0


def _joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name
