"""Loading a data set as its makers left it."""

import csv
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from inkcalc import bitmap, limits
from inkcalc.data import cleaning, labelling, manifest, shards, store
from inkcalc.data.dataset import Dataset, Sample, Skipped, drawing_id_of, link_variants
from inkcalc.disk.entries import Entry, entries
from inkcalc.errors import InkcalcError
from inkcalc.formats import bulk, pictures, png
from inkcalc.progress import Progress, silent
from inkcalc.symbols import TABLE_FILE, SymbolTable, builtin, decoded

_Facts = dict[tuple[str, str], dict[str, str]]
"""What manifests and label lists say about a file, by (their folder, the file's path or own name)."""


def load(path: Path | str, progress: Progress = silent, variants: bool = True) -> Dataset:
    """Every sample in a folder, zip archive or data file; see docs/formats.md.

    Files that are blank or unreadable are listed in `skipped`. Without `variants`, an augmented set
    gives only its originals, and the other files are not opened.
    """
    path = Path(path)
    source = path.resolve().name.split(".")[0] or path.name
    pairs, skipped = [], []
    with entries(path) as files:
        if waiting := shards.missing(entry.base for entry in files):
            raise InkcalcError(f"{path} is unfinished: it lacks shard {', '.join(waiting[:8])}")
        table = builtin()
        for entry in files:
            if entry.base == TABLE_FILE:
                table = table.extended(entry.read())
        for found in _found(files, source, table, variants, progress):
            if isinstance(found, Skipped):
                skipped.append(found)
            elif variants or not found[1].parent:
                found[1].source = source
                found[1].drawing_id = found[1].drawing_id or drawing_id_of(found[0], found[1].strokes)
                pairs.append(found)
    if not pairs:
        hint = f"{skipped[0].file}: {skipped[0].reason}" if skipped else "expected a folder of pictures for each class"
        raise InkcalcError(f"no samples in {path} ({hint})")
    dataset = Dataset.of(pairs)
    ids = {sample.file: sample.drawing_id for sample in dataset.samples}
    for sample in dataset.samples:
        if sample.parent and sample.parent != sample.drawing_id:
            sample.drawing_id = ids.get(sample.parent, sample.parent)
    link_variants(dataset.samples)
    dataset.skipped, dataset.table = skipped, table
    if len(dataset.classes) > limits.CLASSES:
        raise InkcalcError(f"{path} has more than {limits.CLASSES:,} classes")
    return dataset


def _found(files: list[Entry], source: str, table: SymbolTable, variants: bool, progress: Progress) -> bulk.Found:
    beside = {(entry.folder, entry.base): entry for entry in files}
    facts = dict(_facts(files))
    drawn = [entry for entry in files if entry.suffix in pictures.SUFFIXES and entry.base != manifest.CONTACT_SHEET]
    labels = labelling.labels_of(drawn, source, table)
    for done, entry in enumerate(files):
        if done % 200 == 0:
            progress(f"Loading {source}", done, len(files))
        split = labelling.split_of(entry.folder)
        try:
            if entry.name in labels:
                known = _facts_of(entry, facts)
                if variants or "parent" not in known:
                    yield _picture(entry, Sample(entry.name, labels[entry.name], split=split), known)
            elif entry.base in (manifest.FILE, manifest.CONTACT_SHEET, "metadata.jsonl"):
                continue
            elif entry.suffix in pictures.SUFFIXES:
                raise InkcalcError("not in a class folder")
            elif reader := bulk.reader_for(entry, beside, table):
                for found in reader():
                    if not isinstance(found, Skipped):
                        found[1].split = found[1].split or split
                    yield found
        except InkcalcError as error:
            yield Skipped(entry.name, str(error))
    progress(f"Loading {source}", len(files), len(files))


def _picture(entry: Entry, sample: Sample, known: dict[str, str]) -> tuple[bitmap.Pixels, Sample]:
    content = entry.read()
    if (grey := png.read(content)) is None and (grey := pictures.plain_grey(content)) is None:
        with pictures.opened(content) as picture:
            grey = pictures.grey_of(picture)
    if record := store.record_in(content):
        sample = (
            record.sample(sample.file, sample.label)
            if not sample.split
            else replace(record.sample(sample.file, sample.label), split=sample.split)
        )
    finished = bool(record or "augmented" in known) and grey.shape == (bitmap.SIZE,) * 2
    sample.writer = sample.writer or known.get("writer", "")
    sample.parent = sample.parent or known.get("parent", "")
    sample.split = sample.split or known.get("split", "")
    sample.drawing_id = sample.drawing_id or drawing_id_of(grey, sample.strokes)
    return (grey if finished and grey.any() else cleaning.from_grey(grey)), sample


def _facts(files: list[Entry]) -> Iterator[tuple[tuple[str, str], dict[str, str]]]:
    for entry in files:
        if entry.base == manifest.FILE and (content := manifest.read(entry.read())):
            # Augmented files have names of their own, so they keep their facts when moved to another class.
            for row in content[1]:
                if "parent" in row:
                    row["parent"] = f"{entry.folder}/{row['parent']}".lstrip("/")
                yield (entry.folder, row["file"].rpartition("/")[2].lower()), row | {"augmented": "yes"}
        elif entry.base in ("labels.tsv", "metadata.csv"):
            lines = decoded(entry.read(), entry.name).splitlines()
            for row in csv.DictReader(lines, delimiter="\t" if entry.suffix == ".tsv" else ","):
                file, writer = row.get("file") or row.get("file_name"), row.get("writer") or row.get("user_id")
                if file and writer:
                    yield (entry.folder, file.lower()), {"writer": writer}


def _facts_of(entry: Entry, facts: _Facts) -> dict[str, str]:
    parts = entry.name.split("/")
    for depth in range(len(parts) - 1 if facts else -1, -1, -1):
        folder = "/".join(parts[:depth])
        if found := facts.get((folder, entry.base)) or facts.get((folder, "/".join(parts[depth:]).lower())):
            return found
    return {}
