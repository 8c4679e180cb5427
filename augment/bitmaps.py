"""Variants in memory, for any training loop."""

import os
import secrets
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import count, pairwise
from threading import Lock
from typing import Any

import numpy as np

from inkcalc import bitmap, seeds
from inkcalc.augment import originals
from inkcalc.augment.compiling import Array
from inkcalc.augment.pen.variants import Drawer
from inkcalc.augment.settings import STRONGEST, Settings, checked_size
from inkcalc.bitmap import SIZE, Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.errors import InkcalcError
from inkcalc.loading.workers import cores
from inkcalc.strokes import Floats, Ints, Stroke
from inkcalc.symbols import SymbolTable, builtin

_LEAST_PER_THREAD = 512
_MADE_AT_ONCE = 4096
_NUMBERING = Lock()


class Augmenter:
    """Makes variants of samples, as uint8 bitmaps of `size`×`size` with light ink on black.

    `data` is a `Dataset`, or any mix of pictures (arrays of any size, polarity and range) and drawings (lists of
    strokes). For those, `labels` has each one's class: a name, which gives it that class's limit of rotation in
    `table`, or a number. `workers` of 0 means one thread for each core.

    It is also a sequence of (new variant, label), so a PyTorch DataLoader takes it as it is.
    """

    def __init__(
        self,
        data: Dataset | Iterable[Any],
        settings: Settings | None = None,
        seed: int = 0,
        workers: int = 0,
        *,
        size: int = SIZE,
        labels: Iterable[Any] | None = None,
        table: SymbolTable | None = None,
    ) -> None:
        size = checked_size(size)
        if isinstance(data, Dataset):
            given, labels, table = originals.of_dataset(data), [sample.label for sample in data.samples], data.table
        else:
            given, table = originals.of_items(data, size), table or builtin()
        listed = np.zeros(len(given), np.int64) if labels is None else np.asarray(list(labels))
        if not given or listed.shape != (len(given),):
            raise InkcalcError("an augmenter needs at least one sample, and if there are labels, one for each")
        self.size, self.settings = size, settings or Settings()
        self.classes, self.labels = _numbered(listed, table)
        by_class = {name: table[name].rotation for name in self.classes}
        rotation = self.settings.rotation * self.settings.strength
        self.capped = {name: limit for name, limit in by_class.items() if limit < rotation}
        """The classes whose own limit of rotation, in degrees, is below the setting."""
        # Samples whose classes have no names have no limits either.
        limits = np.array(list(by_class.values()))[self.labels] if by_class else np.full(len(given), 180.0)
        self._seed, self._workers = seeds.safe(seed), workers or cores()
        paths, choices = originals.paths_of(given, size, self._workers)
        self._drawer = Drawer(paths, choices, np.radians(limits), self.settings, size)
        self._positions = np.arange(len(given))
        self._dots = np.array([original.is_dot for original in given])
        self.originals = self._with_dots(self._drawer.unchanged, self._dots)
        """The samples themselves, at this size."""
        for at, original in enumerate(given):
            if len(original.image) == size:
                self.originals[at] = original.image
        self._made, self._process = 0, os.getpid()

    def __len__(self) -> int:
        return len(self.labels)

    def __getitem__(self, index: int) -> tuple[Pixels, int]:
        return self.variants([index])[0], int(self.labels[index])

    def __getitems__(self, indices: Sequence[int]) -> list[tuple[Pixels, int]]:
        """A DataLoader asks for a whole batch through this."""
        return list(zip(self.variants(indices), self.labels[indices].tolist(), strict=True))

    def __getstate__(self) -> dict[str, Any]:
        return self.__dict__ | {"_process": None}

    def variants(
        self, parents: Sequence[int] | Ints | None = None, first: int | None = None, strength: float | Floats = 1.0
    ) -> Pixels:
        """A variant of each of `parents`, by default of every sample. Shape (parents, size, size).

        Each call gives new ones. With `first`, they are numbered from it, and number, parent and seed fix the bytes.
        `strength` scales all the settings, for all the variants or for each.
        """
        chosen = self._checked(parents)
        strengths = self._strengths(len(chosen), strength)
        first = self._unused(len(chosen)) if first is None else seeds.safe(first)
        out = np.zeros((len(chosen), self.size, self.size), np.uint8)

        def fill(span: tuple[int, int]) -> None:
            part = slice(*span)
            self._drawer.draw(chosen[part], strengths[part], self._seed, first + span[0], out[part])

        threads = min(self._workers, len(chosen) // _LEAST_PER_THREAD)
        if threads > 1:
            with ThreadPoolExecutor(threads) as pool:
                list(pool.map(fill, pairwise(len(chosen) * thread // threads for thread in range(threads + 1))))
        else:
            fill((0, len(chosen)))
        return self._with_dots(out, self._dots[chosen])

    def strokes(self, parents: Sequence[int] | Ints, first: int) -> list[list[Stroke]]:
        """The strokes that those numbered variants are drawn from, in pixels."""
        chosen = self._checked(parents)
        return self._drawer.strokes(chosen, self._strengths(len(chosen), 1), self._seed, seeds.safe(first))

    def batches(self, size: int = 128) -> Iterator[tuple[Pixels, Ints]]:
        """Endless class-balanced batches of new variants, with their labels."""
        if size < 1:
            raise InkcalcError("a batch needs a size of at least 1")
        present, counts = np.unique(self.labels, return_counts=True)
        by_class, starts = np.argsort(self.labels, kind="stable"), counts.cumsum() - counts
        made, rng = size * max(1, _MADE_AT_ONCE // size), seeds.generator(self._seed, self._unused(1))
        for done in count(0, made):
            wanted = rng.permutation((done + np.arange(made)) % len(present))
            images = self.variants(by_class[starts[wanted] + rng.integers(counts[wanted])])
            for start in range(0, made, size):
                yield images[start : start + size], present[wanted[start : start + size]]

    def _checked(self, parents: Sequence[int] | Ints | None) -> Ints:
        """Positions from 0. One out of range raises IndexError, as in a list; compiled code would not notice it."""
        return self._positions if parents is None else self._positions[np.asarray(parents, np.int64).ravel()]

    def _strengths(self, count: int, strength: float | Floats) -> Array:
        return np.full(count, np.clip(np.multiply(strength, self.settings.strength), 0, STRONGEST), np.float32)

    def _unused(self, count: int) -> int:
        """The first of `count` numbers that no call has had. A copy, as in a worker, goes on from a random one."""
        with _NUMBERING:
            if self._process != os.getpid():
                self._made, self._process = secrets.randbits(62), os.getpid()
            self._made += count
            return self._made - count

    def _with_dots(self, images: Pixels, dots: Any) -> Pixels:
        """A dot has one bitmap, whoever draws it."""
        images[dots] = bitmap.dot(self.size)
        return images


def batches(
    data: Dataset, size: int = 128, settings: Settings | None = None, seed: int = 0, workers: int = 0
) -> Iterator[tuple[Pixels, Ints]]:
    """Endless class-balanced batches: uint8 images of shape (size, 28, 28), and their positions in `data.classes`."""
    return Augmenter(data.originals(), settings, seed, workers).batches(size)


def _numbered(labels: Any, table: SymbolTable) -> tuple[list[str], Ints]:
    """The classes that `labels` names, in label order, and each label as a number. Numbers stay as they are."""
    if labels.dtype.kind in "iub":
        return [], labels.astype(np.int64)
    distinct, inverse = np.unique(labels.astype(str), return_inverse=True)
    names = [table[text].name for text in distinct.tolist()]
    classes = table.ordered(names)
    return classes, np.array([classes.index(name) for name in names], np.int64)[inverse]
