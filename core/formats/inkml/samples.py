"""InkML files as a data set: expressions that are cut into their symbols, or one symbol a file."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from inkcalc.data import store
from inkcalc.data.dataset import Dataset, Sample, part_named, part_of
from inkcalc.disk.entries import Entry
from inkcalc.disk.files import create
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.formats.batch import STROKES, Batch, Context
from inkcalc.strokes import boxes, unit_length
from inkcalc.symbols import SymbolTable

UNGROUPED = "does not say which strokes make which symbol"

_ONE_SYMBOL = re.compile(r".|\\[A-Za-z]+")


def read(files: Sequence[Entry], context: Context) -> Batch:
    batch = Batch()
    for entry in files:
        with batch.skipping(entry.name):
            ink = ink_of(entry, context)
            if not ink.groups:
                label = _single_symbol(ink, entry, context.table)
                ink.groups, ink.labels = [list(range(len(ink.strokes)))], [label]
            add_symbols(batch, ink, entry.name)
    return batch


def ink_of(entry: Entry, context: Context) -> inkml.Ink:
    ink = inkml.read(entry.read(), context.table)
    if not ink.strokes:
        raise InkcalcError("blank")
    return replace(ink, strokes=[stroke * (1, -1) for stroke in ink.strokes]) if context.y_up else ink


def add_symbols(batch: Batch, ink: inkml.Ink, file: str) -> None:
    """Add each of the ink's labelled groups as a sample."""
    notes, unit, writer = ink.notes, unit_length(boxes(ink.strokes)), inkml.writer_of(ink, file)
    synthetic = "synthetic" in (notes.get("inkCreationMethod"), notes.get("source"))
    device = notes.get("device", "synthetic" if synthetic else "")
    split = part_of(file.rpartition("/")[0]) or part_named(notes.get("splitTagOriginal", ""))
    for number, (group, label) in enumerate(zip(ink.groups, ink.labels, strict=True)):
        sample = Sample(f"{file}#{number}", label, writer=writer, split=split, device=device)
        sample.strokes, sample.pen = [ink.strokes[at] for at in group], ink.pen.of_strokes(group) if ink.pen else None
        if len(ink.groups) == 1:
            sample.drawing_id = notes.get("drawing_id", "")
            sample.parent = sample.drawing_id if notes.get("variant") == "true" else ""
        if sample.drawing_id and "bitmap" in notes:
            batch.add(store.bitmap_from(notes["bitmap"]), sample, STROKES)
        else:
            batch.add_strokes(sample, label, unit)


def write(parts: Mapping[str, Dataset], classes: list[str], out: Path) -> None:
    for name, part in parts.items():
        (out / name).mkdir()
        for number, (image, sample) in enumerate(part.whole_samples()):
            notes = {"truth": part.table[sample.label].latex, "writer": sample.writer}
            more = {
                "device": sample.device,
                "drawing_id": sample.drawing_id,
                "variant": "true" if sample.parent else "",
                "bitmap": store.bitmap_text(image, sample),
            }
            notes |= {kind: text for kind, text in more.items() if text}
            strokes = store.rounded(sample.strokes or [])
            ink = inkml.Ink(strokes, [list(range(len(strokes)))], [sample.label], notes=notes, pen=sample.pen)
            create(f"{out}/{name}/{sample.label}-{number:06d}.inkml", inkml.write(ink, part.table))


def _single_symbol(ink: inkml.Ink, entry: Entry, table: SymbolTable) -> str:
    """The class of a file with no groups: its truth if that is one symbol, or else the symbol that names its folder."""
    truth = ink.notes.get("truth", "").strip("$ ")
    if table.find(truth) or _ONE_SYMBOL.fullmatch(truth) or ink.notes.get("splitTagOriginal") == "symbols":
        return table[truth].name
    if symbol := table.find(entry.folder.rpartition("/")[2]):
        return symbol.name
    raise InkcalcError(UNGROUPED)
