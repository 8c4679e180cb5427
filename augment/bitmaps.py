"""Augmented bitmaps in memory, batched and on all cores."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import astuple
from functools import cache
from itertools import count, pairwise

import numpy as np

from inkcalc import seeds
from inkcalc.augment import kernel
from inkcalc.augment.settings import Settings
from inkcalc.bitmap import SIZE, Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Floats, Ints

_LEAST_PER_THREAD = 256


class Augmenter:
    """Makes variants of a data set's bitmaps. `workers` of 0 means one thread for each core."""

    def __init__(self, data: Dataset, settings: Settings | None = None, seed: int = 0, workers: int = 0) -> None:
        self._images, self._labels = np.ascontiguousarray(data.images, np.uint8), data.labels()
        if self._images.shape != (len(data), SIZE, SIZE):
            raise InkcalcError(f"bitmaps need the shape (samples, {SIZE}, {SIZE})")
        limits = np.radians([data.table[name].rotation for name in data.classes])
        self._amounts = np.tile(np.array(astuple(settings or Settings()), np.float32), (len(limits), 1))
        self._amounts[:, 0] = np.minimum(np.radians(self._amounts[:, 0]), limits)
        self._amounts[:, 1] = np.minimum(self._amounts[:, 1], np.tan(np.minimum(limits, 1)))
        self._seed, self._workers = seeds.safe(seed), workers or cores()
        self._pool = ThreadPoolExecutor(self._workers)

    def variants(self, parents: Ints, first: int = 0, strength: float | Floats = 1.0) -> Pixels:
        """One variant of each of `parents`. They are numbered from `first`; number, parent and seed fix the bytes."""
        parents = (
            np.arange(len(self._images))[parents] if np.min(parents, initial=0) < 0 else np.array(parents, np.int64)
        )
        amounts = (self._amounts[self._labels[parents]] * np.reshape(strength, (-1, 1))).astype(np.float32)
        out = np.empty((len(parents), SIZE, SIZE), np.uint8)

        def fill(span: tuple[int, int]) -> None:
            part = slice(*span)
            kernel.variants(
                self._images, parents[part], amounts[part], first + span[0], self._seed, *_tables(), out[part]
            )

        threads = max(1, min(self._workers, len(parents) // _LEAST_PER_THREAD))
        own, *others = pairwise(len(parents) * thread // threads for thread in range(threads + 1))
        started = self._pool.map(fill, others)
        fill(own)
        list(started)
        return out


def batches(
    data: Dataset, size: int = 128, settings: Settings | None = None, seed: int = 0, workers: int = 0
) -> Iterator[tuple[Pixels, Ints]]:
    """Endless class-balanced batches: uint8 images of shape (size, 28, 28), and their positions in `data.classes`."""
    data = data.originals()
    if size < 1 or not len(data):
        raise InkcalcError("a batch needs a size of at least 1, and samples to be made from")
    augmenter, labels = Augmenter(data, settings, seed, workers), data.labels()
    rng = seeds.generator(seed)
    by_class, sizes = np.argsort(labels, kind="stable"), np.bincount(labels)
    made = size * max(1, 4096 // size)
    for first in count(0, made):
        wanted = rng.permutation((first + np.arange(made)) % len(sizes))
        images = augmenter.variants(by_class[(sizes.cumsum() - sizes)[wanted] + rng.integers(sizes[wanted])], first)
        for start in range(0, made, size):
            yield images[start : start + size], wanted[start : start + size]


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@cache
def _tables() -> tuple[Floats, Floats]:
    return kernel.elastic_basis(), np.random.default_rng(0).standard_normal(1 << 14, np.float32).clip(-3, 3)
