"""Writing the samples of an augmented set: as class folders with a manifest, or as arrays."""

import os
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import islice
from pathlib import Path
from threading import Event
from typing import TYPE_CHECKING

import numpy as np

from inkcalc import seeds
from inkcalc.bitmap import Pixels
from inkcalc.data import manifest, store
from inkcalc.data.dataset import Dataset
from inkcalc.disk.files import drafted, sync_tree
from inkcalc.formats import png
from inkcalc.progress import Progress
from inkcalc.strokes import Ints

if TYPE_CHECKING:
    from inkcalc.augment.bitmaps import Augmenter

_FLUSH_SECONDS = 0.1
_CHUNK = 250
_CHUNKS_PER_WORKER = 80
"""How many are handed out at a time, which bounds the memory of a very large run."""


@dataclass
class Share:
    """One class's `count` samples. The first are its `originals`, and the rest vary those in turn."""

    label: str
    originals: Ints
    count: int
    first: int
    """The whole run's number of the class's first sample."""

    def parents(self, numbers: range) -> Ints:
        return self.originals[np.arange(numbers.start, numbers.stop) % len(self.originals)]

    def file(self, number: int) -> str:
        return f"{self.label}/{self.label}-{number:06d}.png"


class Growth:
    """`count` samples from `data`, shared equally among its classes."""

    def __init__(self, data: Dataset, augmenter: "Augmenter", count: int, seed: int) -> None:
        self.data, self.augmenter, self.count, self.shares = data, augmenter, count, list[Share]()
        rng, first = seeds.generator(seed), 0
        for index, label in enumerate(augmenter.classes):
            size = len(range(index, count, len(augmenter.classes)))
            originals = rng.permutation(np.flatnonzero(augmenter.labels == index))[:size]
            self.shares.append(Share(label, originals, size, first))
            first += size

    def chunks(self) -> Iterator[tuple[Share, range]]:
        """The run in small pieces. Classes take turns, or threads would queue to create files in one folder."""
        for start in range(0, self.shares[0].count, _CHUNK):
            for share in self.shares:
                if numbers := range(start, min(start + _CHUNK, share.count)):
                    yield share, numbers

    def images(self, share: Share, numbers: range) -> Pixels:
        parents, originals = share.parents(numbers), share.originals[numbers.start : numbers.stop]
        images = self.augmenter.variants(parents, share.first + numbers.start)
        images[: len(originals)] = self.augmenter.originals[originals]
        return images


def folders(
    run: Growth, out: Path, header: str, shard: tuple[int, int], strokes: bool, workers: int, progress: Progress
) -> int:
    """Write one shard's files, and the whole run's manifest. Returns how many files."""
    from inkcalc.augment.creating import create_all  # it needs Numba; see `grow`

    @cache
    def record(parent: int) -> store.Record:
        return store.Record.of(run.data.images[parent], run.data.samples[parent])

    @cache
    def variant_text(parent: int) -> bytes:
        return store.chunk(record(parent).varied())

    def write(chunk: tuple[Share, range]) -> int:
        share, numbers = chunk
        parents, folder = share.parents(numbers).tolist(), f"{out}{os.sep}"
        drawings = run.augmenter.strokes(parents, share.first + numbers.start) if strokes else []
        texts = []
        for number, parent in zip(numbers, parents, strict=True):
            if number < len(share.originals):
                texts.append(store.chunk(record(parent)))
            elif strokes and record(parent).strokes:
                texts.append(store.chunk(record(parent).varied(drawings[number - numbers.start])))
            else:
                texts.append(variant_text(parent))
        create_all([folder + share.file(n) for n in numbers], png.write_each(run.images(share, numbers), texts))
        return len(numbers)

    for share in run.shares:
        (out / share.label).mkdir()
    (part, parts), written = shard, 0
    todo = islice(run.chunks(), part - 1, None, parts)
    with ThreadPoolExecutor(workers) as pool, _flushing(out):
        listed = pool.submit(_write_manifest, run, out, header)
        while some := list(islice(todo, _CHUNKS_PER_WORKER * workers)):
            for files in pool.map(write, some):
                written += files
                progress("Augmenting", written * parts, run.count)
        listed.result()
    return written


def arrays(run: Growth, out: Path, progress: Progress) -> None:
    """Write an NPZ file; docs/formats.md names its arrays."""
    size, samples = run.augmenter.size, run.data.samples
    images = np.empty((run.count, size, size), np.uint8)
    origins, parents = np.empty(run.count, np.int64), np.empty(run.count, np.int64)
    for share in run.shares:
        numbers, rows = range(share.count), slice(share.first, share.first + share.count)
        images[rows], origins[rows] = run.images(share, numbers), share.parents(numbers)
        parents[rows] = share.first + np.arange(share.count) % len(share.originals)
        progress("Augmenting", rows.stop, run.count)
    parents[parents == np.arange(run.count)] = -1
    with drafted(out) as draft, draft.open("wb") as file:
        np.savez(
            file,
            images=images,
            labels=run.augmenter.labels[origins],
            classes=np.array(run.augmenter.classes),
            parents=parents,
            writers=np.array([sample.writer for sample in samples])[origins],
            splits=np.array([sample.split for sample in samples])[origins],
            drawing_ids=np.array([sample.drawing_id for sample in samples])[origins],
        )


@contextmanager
def _flushing(folder: Path) -> Iterator[None]:
    """Keep the disk busy during the block, so that little is left to wait for at the end. Only Linux gains by it."""
    done = Event()

    def flush() -> None:
        while sys.platform == "linux" and not done.wait(_FLUSH_SECONDS):
            sync_tree(folder)

    with ThreadPoolExecutor(1) as background:
        background.submit(flush)
        try:
            yield
        finally:
            done.set()


def _write_manifest(run: Growth, out: Path, header: str) -> None:
    with (out / manifest.FILE).open("w", encoding="utf-8", newline="\n") as listing:
        listing.write(header)
        for share in run.shares:
            for turn, original in enumerate(share.originals):
                sample = run.data.samples[original]
                whose = {"writer": sample.writer, "split": sample.split}
                listing.write(manifest.line(share.file(turn), origin=sample.file, **whose))
                # An original's variants have the same line but for their own names, which need no escaping.
                before, after = manifest.line("*", parent=share.file(turn), **whose).split("*", 1)
                numbers = range(turn + len(share.originals), share.count, len(share.originals))
                listing.writelines(before + share.file(number) + after for number in numbers)
