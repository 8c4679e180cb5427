"""A data set in memory: bitmaps, and what is known about each."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from inkcalc.bitmap import SIZE, Pixels
from inkcalc.strokes import Ints, Stroke
from inkcalc.symbols import SymbolTable, builtin


@dataclass(slots=True)
class Sample:
    """One bitmap's origin. Any field after `label` may be unknown, and is then empty."""

    file: str
    label: str
    source: str = ""
    writer: str = ""
    parent: str = ""
    """For a variant, the file of the original that it was made from."""
    split: str = ""
    """`train`, `val` or `test`, where the set's makers chose one."""
    strokes: list[Stroke] | None = None
    device: str = ""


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
