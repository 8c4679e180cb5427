"""Growing a data set into balanced class folders on disk."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from itertools import islice
from pathlib import Path

import numpy as np

from inkcalc import bitmap, limits, seeds
from inkcalc.augment.bitmaps import Augmenter, cores
from inkcalc.augment.contact_sheet import contact_sheet
from inkcalc.augment.settings import Settings
from inkcalc.augment.synthesise.distort import redrawn
from inkcalc.data import manifest, shards, store
from inkcalc.data.dataset import Dataset, Skipped
from inkcalc.disk.files import staged
from inkcalc.disk.outputs import require_free, require_outside
from inkcalc.errors import InkcalcError
from inkcalc.formats.pictures import png
from inkcalc.loading import load
from inkcalc.progress import Progress, silent
from inkcalc.strokes import Ints
from inkcalc.symbols import TABLE_FILE

_CHUNK = 250
_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL | getattr(os, "O_BINARY", 0)


@dataclass
class Grown:
    """What a run wrote. `left_out` counts originals of classes that had more than their share."""

    classes: dict[str, int]
    files: int
    originals: int
    left_out: int
    skipped: list[Skipped]


@dataclass
class _Chunk:
    """Files `numbers` of one class, whose first files are its `originals`; the rest vary them in turn."""

    label: str
    originals: Ints
    numbers: range
    first: int
    """The whole run's number of the class's first file."""

    def name(self, number: int) -> str:
        return f"{self.label}/{self.label}-{number:06d}.png"


def grow(
    source: Path | str,
    out: Path | str,
    count: int = 40_000,
    settings: Settings | None = None,
    seed: int = 0,
    workers: int = 0,
    shard: tuple[int, int] | None = None,
    strokes: bool = False,
    progress: Progress = silent,
) -> Grown:
    """Write exactly `count` files `out/CLASS/*.png`, originals included, with a manifest and a contact sheet.

    With `shard` = (I, N), write only the I-th of N parts; the parts together have a single run's bytes.
    With `strokes`, samples that have strokes are varied by bending those, and their variants keep them.
    """
    source, out, settings = Path(source), Path(out), settings or Settings()
    if not 0 < count <= limits.AUGMENT_COUNT:
        raise InkcalcError(f"the count must be from 1 to {limits.AUGMENT_COUNT:,}")
    (require_outside if shard else require_free)(out, source)
    part, parts = shards.checked(*shard) if shard else (1, 1)
    data = load(source, progress, variants=False)
    if count < len(data.classes):
        raise InkcalcError(f"{source} has {len(data.classes)} classes, so the count must be at least that")
    shares = {name: len(range(index, count, len(data.classes))) for index, name in enumerate(data.classes)}
    augmenter, workers = Augmenter(data, settings, seed, workers=1), workers or cores()
    header = manifest.header(
        count=count, seed=seed, settings=asdict(settings), strokes=strokes, source=data.fingerprint()
    )
    staging: AbstractContextManager[Path] = shards.staged_part(out, part, parts, header) if shard else staged(out)
    written = 0
    with staging as stage, ThreadPoolExecutor(workers) as pool:
        for name in shares:
            (stage / name).mkdir()
        todo = islice(_chunks(data, shares, seed), part - 1, None, parts)
        while some := list(islice(todo, 80 * workers)):
            # Threads that create files in one folder wait for each other, so they take different classes.
            some.sort(key=lambda chunk: chunk.numbers[0])
            for files in pool.map(lambda chunk: _write(chunk, data, augmenter, stage, seed if strokes else None), some):
                written += files
                progress("Augmenting", written * parts, count)
        _write_manifest(stage, header, _chunks(data, shares, seed), data)
        (stage / manifest.CONTACT_SHEET).write_bytes(contact_sheet(data, settings, seed))
        if additions := data.table.additions():
            (stage / TABLE_FILE).write_bytes(additions)
    kept = int(np.minimum(np.bincount(data.labels()), list(shares.values())).sum())
    return Grown(shares, written, kept, len(data) - kept, data.skipped)


def _chunks(data: Dataset, shares: dict[str, int], seed: int) -> Iterator[_Chunk]:
    labels, rng, first = data.labels(), seeds.generator(seed), 0
    for index, (name, share) in enumerate(shares.items()):
        originals = rng.permutation(np.flatnonzero(labels == index))[:share]
        for start in range(0, share, _CHUNK):
            yield _Chunk(name, originals, range(start, min(start + _CHUNK, share)), first)
        first += share


def _write(chunk: _Chunk, data: Dataset, augmenter: Augmenter, stage: Path, stroke_seed: int | None) -> int:
    parents = chunk.originals[np.array(chunk.numbers) % len(chunk.originals)]
    images = augmenter.variants(parents, chunk.first + chunk.numbers[0])
    folder = f"{stage}{os.sep}"
    for number, parent, varied in zip(chunk.numbers, parents.tolist(), images, strict=True):
        sample, original = data.samples[parent], number < len(chunk.originals)
        image, drawn = (data.images[parent], sample.strokes) if original else (varied, None)
        if stroke_seed is not None and sample.strokes and not original:
            drawn = redrawn(sample.strokes, seeds.generator(stroke_seed, chunk.first + number))
            image = bitmap.of_class(sample.label, drawn)
        content = store.encode(image, store.Record(drawn, sample.writer, sample.device)) if drawn else png(image)
        _create(folder + chunk.name(number), content)
    return len(parents)


def _create(path: str, content: bytes) -> None:
    """Three system calls, where `open` makes seven: writing the files is most of the command's time."""
    file = os.open(path, _NEW_FILE, 0o666)
    try:
        while content:
            content = content[os.write(file, content) :]
    finally:
        os.close(file)


def _write_manifest(stage: Path, header: str, chunks: Iterator[_Chunk], data: Dataset) -> None:
    with (stage / manifest.FILE).open("w", encoding="utf-8", newline="\n") as listing:
        listing.write(header)
        for chunk in chunks:
            for number in chunk.numbers:
                turn = number % len(chunk.originals)
                sample = data.samples[chunk.originals[turn]]
                lineage = {"origin": sample.file} if turn == number else {"parent": chunk.name(turn)}
                listing.write(manifest.line(chunk.name(number), **lineage, writer=sample.writer, split=sample.split))
