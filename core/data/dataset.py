"""A data set in memory: bitmaps, and what is known about each."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcalc.bitmap import SIZE, Pixels
from inkcalc.data.pen import Pen
from inkcalc.strokes import Ints, Stroke, Strokes
from inkcalc.symbols import SymbolTable, builtin

DECIMALS = 4
"""Of stored coordinates, times and pressures."""
_ID_DIGITS = 16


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
    """Point each variant's `parent` at the file of the original that has its `drawing_id`."""
    originals = {sample.drawing_id: sample.file for sample in samples if not sample.parent}
    for sample in samples:
        if sample.parent:
            sample.parent = originals.get(sample.drawing_id, sample.drawing_id)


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
        return Dataset(self.images[chosen], [self.samples[index] for index in chosen], self.skipped, self.table)

    def fingerprint(self) -> str:
        """Changes when any bitmap, label or writer does."""
        digest = hashlib.sha256(np.ascontiguousarray(self.images).data)
        digest.update(ascii([(sample.label, sample.writer) for sample in self.samples]).encode())
        return digest.hexdigest()[:16]

    def originals(self) -> "Dataset":
        """The samples that are not variants of another."""
        return self.take([index for index, sample in enumerate(self.samples) if not sample.parent])
