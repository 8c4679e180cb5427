"""What is imported: any set that loads, and beyond that paper sheets and InkML that is yet to be cut."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from inkcalc import loading
from inkcalc.collector.paper import read_sheets
from inkcalc.data import manifest
from inkcalc.data.dataset import Dataset
from inkcalc.data.shelf import Shelf
from inkcalc.disk.entries import Entry, entries
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml, pictures
from inkcalc.formats.batch import Batch, Context
from inkcalc.formats.inkml import samples as ink_samples
from inkcalc.loading.contents import INKML, LOOSE
from inkcalc.progress import Progress
from inkcalc.strokes import Strokes

Align = Callable[[Strokes, str], inkml.Ink | None]
"""Finds which strokes are which symbol of an expression's LaTeX; None where that is doubtful."""


def read_source(
    path: Path, progress: Progress, variants: bool | None, class_from: str, y_up: bool, align: Align | None
) -> Dataset:
    """A source's samples. PDFs and pictures that lie in no class folder are tried as paper sheets."""
    with entries(path) as files:
        if variants is None:
            variants = not any(entry.base == manifest.FILE and manifest.is_ours(entry.read()) for entry in files)
        scans = [entry.name for entry in files if entry.suffix == ".pdf"]
        alone = path.is_file() and (scans or path.suffix.lower() in pictures.SUFFIXES) and files[0].name == path.name
        files.clear()
    data = Dataset.of([]) if alone else loading.read(path, progress, variants, Shelf(), class_from, y_up)
    sheets = {path.name} if alone else {*scans, *(one.file for one in data.skipped if one.reason == LOOSE)}
    ungrouped = {one.file for one in data.skipped if one.reason == ink_samples.UNGROUPED} if align else set()
    data.skipped = [one for one in data.skipped if one.file not in sheets and one.file not in ungrouped]
    if sheets or ungrouped:
        batch = Batch()
        with entries(path) as files:
            wanted = [entry for entry in files if entry.name in sheets or entry.name in ungrouped]
            for done, entry in enumerate(wanted, 1):
                before = len(batch.samples)
                with batch.skipping(entry.name):
                    if align and entry.name in ungrouped:
                        _cut(entry, Context(data.table, y_up), align, batch)
                    else:
                        read_sheets(entry.read(), entry.name, data.table, batch)
                data.about.formats[INKML if entry.name in ungrouped else "paper sheets"] += len(batch.samples) - before
                progress("Cutting into symbols", done, len(wanted))
        data = batch.added_to(data)
    loading.require_samples(data, path)
    loading.announce(data, path)
    return data


def _cut(entry: Entry, context: Context, align: Align, batch: Batch) -> None:
    ink = ink_samples.ink_of(entry, context)
    if not (truth := ink.notes.get("truth")):
        raise InkcalcError(ink_samples.UNGROUPED)
    if not (aligned := align(ink.strokes, truth)):
        raise InkcalcError("its strokes could not be matched surely with its truth")
    ink_samples.add_symbols(batch, replace(ink, groups=aligned.groups, labels=aligned.labels), entry.name)
