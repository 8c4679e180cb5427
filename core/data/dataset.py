"""A data set in memory: bitmaps, and what is known about each."""

import hashlib
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcalc.bitmap import SIZE, Pixels
from inkcalc.data.pen import Pen
from inkcalc.data.shelf import Shelf
from inkcalc.strokes import Ints, Stroke, Strokes
from inkcalc.symbols import SymbolTable, builtin

DECIMALS = 4
"""Of stored coordinates, times and pressures."""
PARTS = ("train", "val", "test")
UNKNOWN_PARENT = "?"
"""While a set is loading, the `parent` of a variant whose original is not named."""

_ID_DIGITS = 16
_PART_NAMES = {
    "train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val", "dev": "val",
    "test": "test", "testing": "test", "eval": "test", "t10k": "test",
}  # fmt: skip


@dataclass(slots=True)
class Sample:
    """One bitmap's origin. Any field after `label` may be unknown, and is then empty."""

    file: str
    label: str
    source: str = ""
    writer: str = ""
    parent: str = ""
    """For a variant, the file of the original that it was made from; its `drawing_id` if that is not in the set."""
    split: str = ""
    """`train`, `val` or `test`, where the set's makers chose one."""
    strokes: list[Stroke] | None = None
    device: str = ""
    pen: Pen | None = None
    drawing_id: str = ""
    """Names the drawing, and is the same in every copy, export and variant of it. Loading always fills it in."""


def drawing_id_of(pixels: NDArray[Any], strokes: Strokes | None = None) -> str:
    """The id of a drawing that has none yet: a digest of its strokes, or else of its picture as it came."""
    if not strokes:
        return hashlib.sha256(pixels.tobytes()).hexdigest()[:_ID_DIGITS]
    points = np.round(np.concatenate(strokes, dtype=np.float64), DECIMALS) + 0.0  # adding turns −0 into 0
    return hashlib.sha256(points.tobytes()).hexdigest()[:_ID_DIGITS]


def link_variants(samples: Sequence[Sample]) -> None:
    """Give each variant its original's `drawing_id`, and point its `parent` at that original's file."""
    variants = [sample for sample in samples if sample.parent]
    if not variants:
        return
    ids = {sample.file: sample.drawing_id for sample in samples if not sample.parent}
    files = {drawing_id: file for file, drawing_id in ids.items()}
    for sample in variants:
        if sample.parent in ids:
            sample.drawing_id = ids[sample.parent]
            continue
        if sample.parent not in (sample.drawing_id, UNKNOWN_PARENT):  # a manifest names an original that is gone
            sample.drawing_id = hashlib.sha256(ascii(sample.parent).encode()).hexdigest()[:_ID_DIGITS]
        sample.parent = files.get(sample.drawing_id, sample.drawing_id)


def part_named(name: str) -> str:
    """The one of `PARTS` that a folder or a field names, or an empty string."""
    return _PART_NAMES.get(name.lower(), "")


def part_of(folder: str) -> str:
    """The one of `PARTS` that a folder's path names, or an empty string."""
    return next((part for name in folder.split("/") if (part := part_named(name))), "")


def part_in(file: str) -> str:
    """The one of `PARTS` that a word of a file's name names, or an empty string."""
    return next((part for word in re.findall("t10k|[a-z]+", file.lower()) if (part := part_named(word))), "")


@dataclass
class About:
    """How a set was read. The counters count samples."""

    formats: Counter[str] = field(default_factory=Counter)
    polarity: Counter[str] = field(default_factory=Counter)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Skipped:
    """A file that gave no sample, and why."""

    file: str
    reason: str


@dataclass
class Dataset:
    """`images` has shape (samples, 28, 28)."""

    images: Pixels
    samples: list[Sample]
    skipped: list[Skipped] = field(default_factory=list)
    table: SymbolTable = field(default_factory=builtin)
    about: About = field(default_factory=About)
    shelf: Shelf | None = None
    """Where the samples' strokes are, if not with them; see `whole_samples`."""

    @classmethod
    def of(cls, pairs: Iterable[tuple[Pixels, Sample]]) -> "Dataset":
        listed = list(pairs)
        images = np.array([image for image, _ in listed], np.uint8).reshape(-1, SIZE, SIZE)
        return cls(images, [sample for _, sample in listed])

    @classmethod
    def joined(cls, parts: Sequence["Dataset"]) -> "Dataset":
        table = builtin()
        for part in parts:
            table = table.extended(part.table.additions())
        return cls(
            np.concatenate([part.images for part in parts]),
            [sample for part in parts for sample in part.samples],
            [skipped for part in parts for skipped in part.skipped],
            table,
        )

    def __len__(self) -> int:
        return len(self.samples)

    @property
    def classes(self) -> list[str]:
        """The classes present, in label order."""
        return self.table.ordered(sample.label for sample in self.samples)

    def labels(self, classes: Sequence[str] | None = None) -> Ints:
        """Each sample's position in `classes`, which defaults to the set's own."""
        position = {name: index for index, name in enumerate(classes or self.classes)}
        return np.array([position[sample.label] for sample in self.samples], np.int64)

    def take(self, indices: Sequence[int] | Ints) -> "Dataset":
        chosen = np.asarray(indices, np.int64)
        return replace(self, images=self.images[chosen], samples=[self.samples[index] for index in chosen])

    def whole_samples(self) -> Iterator[tuple[Pixels, Sample]]:
        """Each bitmap and its sample, with any strokes fetched from the shelf."""
        return zip(self.images, map(self.shelf.whole, self.samples) if self.shelf else self.samples, strict=True)

    def fingerprint(self) -> str:
        """Changes when any bitmap, label or writer does."""
        digest = hashlib.sha256(np.ascontiguousarray(self.images).data)
        digest.update(ascii([(sample.label, sample.writer) for sample in self.samples]).encode())
        return digest.hexdigest()[:16]

    def where(self, wanted: Callable[[Sample], object]) -> "Dataset":
        """The samples that pass a test. If all do, this is the set itself, and no copy."""
        kept = [index for index, sample in enumerate(self.samples) if wanted(sample)]
        return self if len(kept) == len(self) else self.take(kept)

    def originals(self) -> "Dataset":
        """The samples that are not variants of another."""
        return self.where(lambda sample: not sample.parent)
