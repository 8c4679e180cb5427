"""What every reader takes and gives. A reader cuts its file into jobs, so that all cores can work on one set."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcalc import bitmap
from inkcalc.data import cleaning
from inkcalc.data.dataset import Dataset, Sample, Skipped, drawing_id_of
from inkcalc.disk.entries import Entry
from inkcalc.errors import InkcalcError
from inkcalc.symbols import SymbolTable

DARK, LIGHT, STROKES = "dark on light", "light on dark", "strokes"


@dataclass(frozen=True)
class Context:
    """What a reader knows beside its file."""

    table: SymbolTable
    y_up: bool = False
    classes: Mapping[int, str] = field(default_factory=dict)
    """From `classes.txt` or EMNIST's mapping; empty if there is neither."""
    beside: Mapping[str, Entry] = field(default_factory=dict)
    """The other data files of its folder, by `base`."""
    part: str = ""
    """What the file's name says, where it is one of several such as `train.npz` and `test.npz`."""


@dataclass
class Batch:
    """Some samples. Their labels are still spelt as their file spells them."""

    pixels: bytearray = field(default_factory=bytearray)
    """The bitmaps, end to end."""
    samples: list[Sample] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    polarity: Counter[str] = field(default_factory=Counter)

    def add(self, image: bitmap.Pixels, sample: Sample, polarity: str = LIGHT) -> None:
        """Add a finished bitmap."""
        sample.drawing_id = sample.drawing_id or drawing_id_of(image, sample.strokes)
        self.pixels += image.tobytes()
        self.samples.append(sample)
        self.polarity[polarity] += 1

    def add_picture(self, grey: NDArray[Any], sample: Sample) -> None:
        """Add a picture of any size and polarity, with values from 0 to 255."""
        ink, dark = cleaning.ink_in(grey)
        sample.drawing_id = sample.drawing_id or drawing_id_of(grey, sample.strokes)
        self.add(bitmap.fit(ink), sample, DARK if dark else LIGHT)

    def add_strokes(self, sample: Sample, class_name: str, unit: float = 0.0) -> None:
        """Add a drawing. `unit` is the size of the writing around it."""
        if not sample.strokes:
            raise InkcalcError("blank")
        self.add(bitmap.of_class(class_name, sample.strokes, unit), sample, STROKES)

    def added_to(self, data: Dataset) -> Dataset:
        """A set with these samples after its own. Their labels are class names already."""
        images = np.frombuffer(self.pixels, np.uint8).reshape(-1, bitmap.SIZE, bitmap.SIZE)
        data.about.polarity += self.polarity
        joined = np.concatenate([data.images, images])
        return replace(data, images=joined, samples=data.samples + self.samples, skipped=data.skipped + self.skipped)

    def originals(self) -> "Batch":
        """The batch without its variants."""
        kept = [at for at, sample in enumerate(self.samples) if not sample.parent]
        if len(kept) == len(self.samples):
            return self
        size = bitmap.SIZE**2
        pixels = bytearray().join(self.pixels[at * size : (at + 1) * size] for at in kept)
        polarity = Counter(dict.fromkeys(list(self.polarity)[:1], len(kept)))  # a file with variants has one polarity
        return Batch(pixels, [self.samples[at] for at in kept], self.skipped, polarity)

    @contextmanager
    def skipping(self, file: str) -> Iterator[None]:
        """A refusal inside the block costs only this file."""
        try:
            yield
        except InkcalcError as error:
            self.skipped.append(Skipped(file, str(error)))


Job = Callable[[], Batch]
"""It can be pickled, to run in another process."""
