"""What a set's tables say about its pictures: `labels.tsv`, Hugging Face's metadata, and `augment`'s manifest."""

import json
import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from typing import Any

from inkcalc.data import manifest
from inkcalc.data.dataset import part_named
from inkcalc.disk import tables
from inkcalc.disk.entries import Entry
from inkcalc.errors import InkcalcError
from inkcalc.formats.facts import FILE_COLUMNS, Facts, by_column, first_of
from inkcalc.formats.huggingface import METADATA_FILE

FILES = (manifest.FILE, METADATA_FILE, "metadata.csv", "labels.tsv", "labels.csv")

_Row = tuple[str, Facts]


def facts_of(listings: Sequence[Entry], pictures: Collection[str]) -> tuple[dict[str, Facts], list[str]]:
    """The facts of each picture that a table lists, by name, and notes. The nearest table above a picture counts."""
    found: dict[str, Facts] = {}
    notes = []
    for listing in sorted(listings, key=lambda entry: (-entry.name.count("/"), FILES.index(entry.base))):
        prefix = listing.folder + "/" if listing.folder else ""
        waiting = {name for name in pictures if name.startswith(prefix) and name not in found}
        strays = []
        for file, facts in _rows(listing):
            if (name := prefix + file) in waiting:
                waiting.remove(name)
                found[name] = facts
            elif name not in found:
                strays.append((file, facts))
        if strays and waiting:
            placed = dict(_placed(strays, waiting, prefix))
            found |= placed
            if len(placed) < min(len(strays), len(waiting)):
                notes.append(f"{listing.name} lists files that are not there, and leaves out some that are")
    return found, notes


def _rows(listing: Entry) -> Iterator[_Row]:
    content = listing.read()
    if listing.base == manifest.FILE:
        for row in manifest.rows(content):
            parent = sys.intern(f"{listing.folder}/{row['parent']}".lstrip("/")) if "parent" in row else ""
            writer, split = sys.intern(row.get("writer", "")), part_named(row.get("split", ""))
            yield row["file"], Facts("", writer, split, parent, finished=True)
    elif listing.suffix == ".jsonl":
        for record in _records(content, listing.name):
            yield first_of(record, FILE_COLUMNS), Facts.of(record)
    elif table := tables.Table.find(content, listing.name, FILE_COLUMNS):
        for row in table.rows():
            yield first_of(row, FILE_COLUMNS), Facts.of(row)
    elif tables.Table.find(content, listing.name, ("writer", "user_id")):
        raise InkcalcError(f"{listing.name} needs a column named file, to say whose pictures are which")


def _records(content: bytes, name: str) -> Iterator[dict[str, Any]]:
    for number, line in enumerate(tables.lines(content, name), 1):
        if line.strip():
            try:
                yield by_column(json.loads(line))
            except (ValueError, AttributeError, RecursionError) as error:
                raise InkcalcError(f"{name}, line {number}: not a JSON record") from error


def _placed(rows: list[_Row], pictures: set[str], prefix: str) -> Iterator[_Row]:
    """Pictures for the rows that do not spell one's path exactly.

    A path may have backslashes, other capitals or further folders in front, or be only a name. A file that was
    moved to another class is known by its name, if no other file or row has it.
    """
    by_path, by_name = defaultdict(list), defaultdict(list)
    for picture in pictures:
        path = _folded(picture.removeprefix(prefix))
        by_path["/".join(path)].append(picture)
        by_name[path[-1]].append(picture)
    paths = [_folded(file) for file, _ in rows]
    row_names = Counter(path[-1] for path in paths)
    for path, (file, facts) in zip(paths, rows, strict=True):
        ends = ("/".join(path[at:]) for at in range(len(path)))
        if matches := next((by_path[end] for end in ends if end in by_path), None):
            exact = [name for name in matches if file.replace("\\", "/").endswith(name.removeprefix(prefix))]
            yield from ((name, facts) for name in exact or matches)
        elif row_names[path[-1]] == len(matches := by_name.get(path[-1], [])) == 1:
            yield matches[0], facts if len(path) == 1 else facts._replace(label="")


def _folded(path: str) -> list[str]:
    names = unicodedata.normalize("NFC", path).casefold().replace("\\", "/").split("/")
    return [name for name in names if name not in ("", ".")] or [""]
