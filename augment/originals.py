"""The samples that an augmenter is given, in whatever form, as pen paths."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc import bitmap
from inkcalc.augment.pen import paths, skeleton
from inkcalc.augment.pen.paths import Paths
from inkcalc.bitmap import Pixels
from inkcalc.data import cleaning
from inkcalc.data.dataset import Dataset
from inkcalc.disk.entries import entries
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures
from inkcalc.strokes import Ints, Strokes, checked

_LUMA = np.array([0.299, 0.587, 0.114])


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


def of_items(items: Iterable[Any], size: int) -> list[Original]:
    """Each item is a picture as an array, or a drawing as a list of strokes."""
    found = []
    for number, item in enumerate(items):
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
    if isinstance(item, Sequence) or np.shape(item)[-1:] == (2,):
        if not (strokes := checked(item)):
            raise InkcalcError("blank")
        return Original(bitmap.from_strokes(strokes), strokes)
    grey = np.squeeze(np.asarray(item, np.float32))
    if grey.ndim == 3 and grey.shape[0] == len(_LUMA):  # colours first, as in PyTorch
        grey = np.moveaxis(grey, 0, 2)
    if grey.ndim == 3 and grey.shape[2] == len(_LUMA):
        grey = grey @ _LUMA
    if grey.ndim != 2 or not grey.size or not np.isfinite(grey).all():
        raise InkcalcError(f"neither a grey or RGB picture of numbers nor a list of strokes; its shape is {grey.shape}")
    grey = (grey - grey.min()) * (255 / (float(np.ptp(grey)) or 1))
    return Original(cleaning.from_grey(grey, max(min(size, max(grey.shape)), bitmap.SIZE)))


def paths_of(originals: Sequence[Original], size: int) -> tuple[Paths, Ints]:
    """The paths for drawing at `size`, and each original's place among them. Pictures are traced."""
    drawn = [at for at, original in enumerate(originals) if original.strokes]
    found, order = paths.of_strokes([originals[at].strokes or [] for at in drawn], size), drawn
    for side in sorted({len(original.image) for original in originals if not original.strokes}):
        pictured = [at for at, original in enumerate(originals) if not original.strokes and len(original.image) == side]
        traced = skeleton.of_pictures(np.array([originals[at].image for at in pictured]), size)
        found, order = paths.joined(found, traced), order + pictured
    return found, np.argsort(order)
