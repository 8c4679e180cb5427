"""Deleting everything that one writer gave."""

import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from inkcalc.data import manifest, store
from inkcalc.disk import tables
from inkcalc.disk.entries import Entry, entries
from inkcalc.disk.files import sync_tree, write_whole
from inkcalc.errors import InkcalcError, explain
from inkcalc.formats import inkml, png
from inkcalc.formats.facts import Facts, by_column
from inkcalc.loading import listings, workers
from inkcalc.loading.contents import Contents
from inkcalc.symbols import TABLE_FILE

_NAMED = 5


def withdraw(writer: str, data: Path | str) -> int:
    """Delete the writer's files under `data` and among its calculator pages, and return their number.

    Rejected samples and variants go too. If any of their ink has to stay, the rest is deleted and the error says where.
    """
    writer = tables.cell_text(writer)
    data, removed, left = Path(data), 0, list[str]()
    pages = Path(f"{data.resolve()}-pages")
    if not writer:
        raise InkcalcError("name the writer to withdraw")
    if not (data.is_dir() or pages.is_dir()):
        raise InkcalcError(f"{data} is not a folder")
    if data.is_file():
        left.append(f"{data} is not a folder")
    for folder in (data, pages):
        if folder.is_dir():
            removed += _from_folder(writer, folder, left)
    if left:
        more = f"; and {len(left) - _NAMED:,} more" if len(left) > _NAMED else ""
        raise InkcalcError(
            f"deleted {removed:,} files, but {writer}'s ink may be left: {'; '.join(left[:_NAMED])}{more}"
        )
    return removed


def _from_folder(writer: str, folder: Path, left: list[str]) -> int:
    """Adds to `left` each file that stays, with the reason."""
    with entries(folder, hidden=True) as files:
        # A mistake in the symbol table is no reason to keep someone's ink.
        contents = Contents([entry for entry in files if entry.base != TABLE_FILE])
        try:
            listed = _listed_writers(contents)
        except InkcalcError as error:
            listed = {}
            left.append(f"{folder}: {error}")
        drafts = [entry for entry in files if entry.suffix == ".partial"]
        theirs = []
        for entry in (*contents.pictures, *contents.inks, *drafts):
            try:
                if _is_by(writer, entry, listed.get(entry.name, "")):
                    theirs.append(entry.name)
            except InkcalcError as error:
                if (folder / entry.name).exists():  # or another program has just moved it
                    left.append(f"{folder / entry.name}: {error}")
        left += [
            f"{folder / file} holds many samples, and must be made again" for file in _shared_files(writer, contents)
        ]
        sheets = [entry for entry in files if _shows_any(entry, theirs, folder)]
    for sheet in sheets:
        _deleted(folder / sheet.name, left)
    removed = sum(_deleted(folder / name, left) for name in theirs)
    # Tables change last, so that a run which is cut short can be run again.
    for listing in contents.listings:
        if listing.suffix == ".jsonl" and not left:
            _drop_rows(writer, folder / listing.name)
    if removed:
        sync_tree(folder)
    return removed


def _listed_writers(contents: Contents) -> dict[str, str]:
    """Whose each picture is, as the tables say. One in a hidden folder is listed under the path that it had."""
    names = [entry.name for entry in contents.pictures]
    facts, _ = listings.facts_of(contents.listings, names)
    earlier = {name: "/".join(part for part in name.split("/") if part != store.REJECTED) for name in names}
    if rejected := {name: path for name, path in earlier.items() if name != path and name not in facts}:
        found, _ = listings.facts_of(contents.listings, set(earlier.values()))
        facts |= {name: found[path] for name, path in rejected.items() if path in found}
    return {name: one.writer for name, one in facts.items()}


def _is_by(writer: str, entry: Entry, listed: str) -> bool:
    """A file's own word on its writer counts for more than a table's."""
    content = entry.read()
    try:
        if entry.suffix == ".inkml":
            return inkml.writer_in(content, entry.name) == writer
        record = store.record_in(content)
    except InkcalcError:
        if listed != writer and writer.encode() in content:
            raise
        return listed == writer
    return (record.writer if record and record.writer else listed) == writer


def _shared_files(writer: str, contents: Contents) -> Iterator[str]:
    """Files such as NPZ that hold the writer's samples among others'."""
    for entry, form in contents.data_files:
        with suppress(InkcalcError):  # what cannot be loaded is no part of the set
            batches = workers.results(contents.jobs_of(entry, form))
            if any(sample.writer == writer for batch in batches for sample in batch.samples):
                yield entry.name


def _deleted(file: Path, left: list[str]) -> bool:
    try:
        file.resolve().unlink(missing_ok=True)  # a link's ink is in its target
        file.unlink(missing_ok=True)
    except OSError as error:
        left.append(explain(error))
        return False
    return True


def _shows_any(entry: Entry, files: list[str], root: Path) -> bool:
    """Whether this is the contact sheet of an augmented set that holds any of the files."""
    prefix = entry.name.removesuffix(manifest.CONTACT_SHEET)
    if entry.base != manifest.CONTACT_SHEET or not any(file.startswith(prefix) for file in files):
        return False
    return (root / prefix / manifest.FILE).exists() or png.is_marked(entry.read())


def _drop_rows(writer: str, listing: Path) -> None:
    """Take the writer out of a manifest or of metadata."""
    content = listing.read_bytes()
    if listing.name == manifest.FILE and not manifest.is_ours(content):
        return
    lines = list(tables.lines(content, listing.name))
    kept = [line for line in lines if not line.strip() or Facts.of(by_column(json.loads(line))).writer != writer]
    if len(kept) < len(lines):
        write_whole(listing, "".join(kept).encode())
