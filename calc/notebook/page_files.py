"""Pages as InkML files. Format 1 holds only strokes; format 2 adds an annotation with the corrections."""

import json
import secrets
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inkcalc.calc.notebook.page import Page, at_page_size
from inkcalc.calc.reading import Group, Line
from inkcalc.disk.files import write_whole
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml, pictures
from inkcalc.maths.tree import ROOT, Edge
from inkcalc.symbols import SymbolTable

_FORMAT = 2
_NOTE = "inkcalc-page"


@dataclass
class Opened:
    page: Page
    writer: str
    editable: bool
    """Whether the file is a page that saves itself. Any other is left as it is."""


def decode(content: bytes) -> Opened:
    ink = inkml.read(content)
    if not ink.strokes:
        raise InkcalcError("it holds no strokes")
    writer = ink.notes.get("writer", "")
    if _NOTE not in ink.notes:
        return Opened(Page(tuple(at_page_size(ink.strokes))), writer, editable=False)
    try:
        facts = json.loads(ink.notes[_NOTE])
        if facts["format"] > _FORMAT:
            raise InkcalcError("this page is from a newer inkcalc; upgrade to open it")
        fixed, chosen = (_by_strokes(facts[name], len(ink.strokes)) for name in ("fixed", "chosen"))
        return Opened(Page(tuple(ink.strokes), fixed, chosen, bool(facts["traced"])), writer, editable=True)
    except (ValueError, KeyError, TypeError, IndexError) as error:
        raise InkcalcError("this page's corrections are damaged") from error


def _by_strokes(pairs: Any, count: int) -> dict[Group, str]:
    found = {tuple(range(count)[at] for at in group): str(word) for group, word in pairs}
    if not all(found) or not all(found.values()):
        raise ValueError
    return found


def encode(page: Page, writer: str) -> bytes:
    facts = {"format": _FORMAT, "traced": page.traced, "fixed": [*page.fixed.items()], "chosen": [*page.chosen.items()]}
    return inkml.write(inkml.Ink(list(page.strokes), notes={"writer": writer, _NOTE: json.dumps(facts)}))


def labelled(page: Page, lines: Sequence[Line], notes: Mapping[str, str], table: SymbolTable) -> bytes:
    """The page as InkML with the groups, labels and layout of `lines`."""
    ink, edges = inkml.Ink(list(page.strokes), notes=dict(notes)), list[Edge]()
    for line in lines:
        edges += [(parent if parent == ROOT else parent + len(ink.groups), how) for parent, how in line.edges]
        ink.groups += [list(mark.strokes) for mark in line.marks]
        ink.labels += [mark.label for mark in line.marks]
    ink.edges = edges or None
    return inkml.write(ink, table)


def new_name(folder: Path) -> Path:
    return folder / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{secrets.token_hex(2)}.inkml"


def pages_in(folder: Path) -> list[tuple[Path, float]]:
    """Each page and when it last changed, newest first."""
    found = []
    for path in folder.glob("*.inkml"):
        with suppress(FileNotFoundError):  # another window has emptied it
            found.append((path, path.stat().st_mtime))
    return sorted(found, key=lambda pair: (pair[1], pair[0]), reverse=True)


def openable_in(folder: Path) -> list[Path]:
    """The folders, then the pictures and InkML files, that are not hidden."""
    shown = sorted((path for path in folder.iterdir() if path.name[0] != "."), key=lambda path: path.name.casefold())
    folders = [path for path in shown if path.is_dir()]
    return folders + [
        path for path in shown if path.suffix.lower() in (*pictures.SUFFIXES, ".inkml") and path.is_file()
    ]


class PageFile:
    """The file of the open page. It is written off the caller's thread, and Python waits for that before it exits."""

    _queue = ThreadPoolExecutor(1)

    def __init__(self, folder: Path, writer: str, path: Path | None = None) -> None:
        self.writer, self.path = writer, path or new_name(folder)
        self._version = self._on_disk()
        self._latest: Page | None = None

    def save(self, page: Page) -> Future[None]:
        self._latest = page
        return self._queue.submit(self._write, page)

    def _write(self, page: Page) -> None:
        if page is not self._latest:
            return
        if self._on_disk() != self._version:  # another window has this page open too, and its work must stay
            self.path = new_name(self.path.parent)
        if page.strokes:
            write_whole(self.path, encode(page, self.writer))
        else:
            self.path.unlink(missing_ok=True)
        self._version = self._on_disk()

    def _on_disk(self) -> tuple[int, int] | None:
        if not self.path.is_file():
            return None
        facts = self.path.stat()
        return facts.st_mtime_ns, facts.st_size
