"""The samples that an augmenter is given, in whatever form, as pen paths."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc import bitmap
from inkcalc.augment.compiling import compiling_beside
from inkcalc.augment.pen import paths, tracings, variants
from inkcalc.augment.pen.paths import Paths
from inkcalc.bitmap import Pixels
from inkcalc.data import cleaning
from inkcalc.data.dataset import Dataset
from inkcalc.disk.entries import entries
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures
from inkcalc.loading import items
from inkcalc.strokes import Ints, Strokes


@dataclass
class Original:
    """A bitmap of any size from 28 up, and its strokes if it has any."""

    image: Pixels
    strokes: Strokes | None = None

    @property
    def is_dot(self) -> bool:
        return self.image.tobytes() == bitmap.dot(len(self.image)).tobytes()


def of_dataset(data: Dataset) -> list[Original]:
    if data.images.shape[:1] != (len(data),) or data.images.ndim != 3:
        raise InkcalcError("a data set needs one bitmap for each sample")
    images = np.asarray(data.images, np.uint8)
    return [Original(image, sample.strokes) for image, sample in zip(images, data.samples, strict=True)]


def of_items(given: Iterable[Any], size: int) -> list[Original]:
    """Each item is a picture as an array, or a drawing as a list of strokes."""
    found = []
    for number, item in enumerate(given):
        try:
            found.append(item if isinstance(item, Original) else _original(item, size))
        except InkcalcError as error:
            raise InkcalcError(f"sample {number}: {error}") from error
    return found


def reopened(source: Path, data: Dataset, size: int) -> list[Original]:
    """The originals of `data`, with those that are picture files in `source` read again at a larger `size`."""
    found = of_dataset(data)
    with entries(source) as files:
        by_name = {entry.name: entry for entry in files if entry.suffix in pictures.SUFFIXES}
        for original, sample in zip(found, data.samples, strict=True):
            if not original.strokes and sample.file in by_name:
                grey = pictures.grey_pages(by_name[sample.file].read())[0]
                if max(grey.shape) > bitmap.SIZE:  # enlarging a small one would only blur it
                    original.image = cleaning.from_grey(grey, size)
    return found


def _original(item: Any, size: int) -> Original:
    if items.is_drawing(item):
        return Original(*items.bitmap_of(item))
    grey = items.grey_in(item)
    return Original(cleaning.from_grey(grey, max(min(size, max(grey.shape)), bitmap.SIZE)))


def warm_up() -> None:
    """Start Numba. On the first run after installing, the tracer and the pen are compiled side by side."""
    with compiling_beside(tracings.warm_up):
        variants.warm_up()


def paths_of(originals: Sequence[Original], size: int, workers: int) -> tuple[Paths, Ints]:
    """The paths for drawing at `size`, and each original's among them, shape (originals, tracings)."""
    drawn = [at for at, original in enumerate(originals) if original.strokes]
    by_side = defaultdict(list)
    for at, original in enumerate(originals):
        if not original.strokes:
            by_side[len(original.image)].append(at)
    if by_side and workers > 1:
        warm_up()
    count = tracings.count_for(len(originals) - len(drawn)) if by_side else 1
    parts = [paths.of_strokes([originals[at].strokes or [] for at in drawn], size)]
    choices, used = np.empty((len(originals), count), np.int64), len(drawn)
    choices[drawn] = np.arange(used)[:, None]
    for pictured in by_side.values():
        parts.append(tracings.of_pictures(np.array([originals[at].image for at in pictured]), count, size, workers))
        choices[pictured] = used + np.arange(count * len(pictured)).reshape(count, -1).T
        used += count * len(pictured)
    return paths.joined(parts), choices
