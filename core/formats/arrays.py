"""Arrays of pictures and labels, as IDX, NPZ and tables of pixels all hold them."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inkcalc.bitmap import SIZE, Pixels
from inkcalc.data.dataset import Dataset, Sample, Skipped, part_named
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures
from inkcalc.formats.batch import Batch, Job
from inkcalc.formats.classlist import CLASSES_FILE
from inkcalc.symbols import SETS

FACTS = ("writers", "splits", "devices", "drawing_ids", "variants")
"""The arrays that may stand beside the pictures, with a value for each."""

JOB_PICTURES = 2_000
_CHANNELS = (1, 3, 4)
_DARK_RIM = 2
"""In MNIST's form, the mean grey of the pictures' edges is under this."""
_LEAST_FULL_SCALE = 64
"""Values that all stay under this are not on a scale to 255: scikit-learn's digits go to 16."""


@dataclass
class Arrays:
    """`images` has shape (samples, height, width), with colours first or last, or flat. The rest have a row each."""

    file: str
    images: NDArray[Any]
    labels: Sequence[str]
    facts: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    split: str = ""
    first: int = 0
    """The number, in the file, of the first of these samples."""

    def jobs(self) -> Iterator[Job]:
        images = _as_pictures(self.images)
        if len(self.labels) != len(images) or any(values.shape != (len(images),) for values in self.facts.values()):
            raise InkcalcError("needs one label, and one of each other fact, for each picture")
        ends = np.linspace(0, len(images), math.ceil(len(images) / JOB_PICTURES) + 1).astype(int).tolist()
        for start, end in pairwise(ends):
            facts = {name: values[start:end] for name, values in self.facts.items()}
            some = Arrays(self.file, images[start:end], self.labels[start:end], facts, self.split, self.first + start)
            yield partial(_read, some)


def facts_of(data: Dataset) -> dict[str, NDArray[Any]]:
    """The arrays that keep the samples' writers and lineage."""
    return {
        "writers": np.array([sample.writer for sample in data.samples]),
        "devices": np.array([sample.device for sample in data.samples]),
        "drawing_ids": np.array([sample.drawing_id for sample in data.samples]),
        "variants": np.array([bool(sample.parent) for sample in data.samples]),
    }


def texts(values: NDArray[Any]) -> list[str]:
    """An array of text, bytes or numbers as strings. Equal ones are one object."""
    distinct, inverse = np.unique(values.ravel(), return_inverse=True)
    spelt = [value.decode(errors="replace") if isinstance(value, bytes) else str(value) for value in distinct.tolist()]
    return [spelt[at] for at in inverse.tolist()]


def label_texts(labels: NDArray[Any], classes: Mapping[int, str]) -> list[str]:
    """Labels as text. Numbers, also one-hot, are positions in `classes`, or else in the default sixteen."""
    if labels.dtype.kind in "US":
        return texts(labels)
    if labels.ndim == 2 and labels.shape[1] > 1 and labels.dtype.kind in "biuf":
        labels = labels.argmax(1)
    known = classes or dict(enumerate(SETS["default"]))
    if labels.dtype.kind not in "iuf" or not np.isin(labels, list(known)).all():
        raise InkcalcError(f"has labels outside {min(known)} to {max(known)}; list the class names in {CLASSES_FILE}")
    return [known[number] for number in labels.ravel().astype(int).tolist()]


def _as_pictures(images: NDArray[Any]) -> NDArray[Any]:
    """Shape (samples, height, width), or that with colours last."""
    if images.ndim == 2 and (side := math.isqrt(images.shape[1])) ** 2 == images.shape[1]:
        images = images.reshape(len(images), side, side)
    if images.ndim == 4 and images.shape[3] not in _CHANNELS:
        images = images.transpose(0, 2, 3, 1)
    shaped = images.ndim == 3 or (images.ndim == 4 and images.shape[3] in _CHANNELS)
    if not shaped or 0 in images.shape[1:] or images.dtype.kind not in "biuf":
        raise InkcalcError("needs pictures of shape (samples, height, width), grey or with colours first or last")
    return images


def _read(arrays: Arrays) -> Batch:
    batch, images = Batch(), _grey(arrays.images)
    facts = {name: texts(values) for name, values in arrays.facts.items() if name != "variants"}
    writers, splits, devices, drawing_ids = (facts.get(name, [""] * len(images)) for name in FACTS[:4])
    variants = arrays.facts.get("variants", np.zeros(len(images), bool)).tolist()
    # Bitmaps that inkcalc wrote, or that are in MNIST's form already, stay exactly as they are.
    finished = images.shape[1:] == (SIZE, SIZE) and (
        "variants" in arrays.facts or max(images[:, [0, -1]].mean(), images[:, :, [0, -1]].mean()) < _DARK_RIM
    )
    inked = images.max((1, 2)).tolist()
    for at, image in enumerate(images):
        sample = Sample(f"{arrays.file}#{arrays.first + at}", arrays.labels[at], writer=writers[at], device=devices[at])
        sample.split, sample.drawing_id = part_named(splits[at]) or arrays.split, drawing_ids[at]
        sample.parent = drawing_ids[at] if variants[at] else ""
        if not sample.label:
            batch.skipped.append(Skipped(sample.file, "has no label"))
        elif finished and inked[at]:
            batch.add(image, sample)
        else:
            with batch.skipping(sample.file):
                batch.add_picture(image, sample)
    return batch


def _grey(images: NDArray[Any]) -> Pixels:
    """Shape (samples, height, width), from 0 to 255."""
    if images.dtype != np.uint8 or images.max() < _LEAST_FULL_SCALE:
        images = _to_bytes(np.asarray(images, np.float32))
    if images.ndim == 3 or images.shape[3] == 1:
        return images.reshape(images.shape[:3])
    return np.array([pictures.grey_of(Image.fromarray(image)) for image in images], np.uint8)


def _to_bytes(values: NDArray[Any]) -> Pixels:
    """Values on any scale, such as 0 to 1 or standardised, brought to 0 to 255."""
    if not np.isfinite(values).all():
        raise InkcalcError("a pixel is not a number")
    lowest, highest = float(values.min()), float(values.max())
    if lowest >= 0:
        full_scale = 1 if highest <= 1 else 255 if _LEAST_FULL_SCALE <= highest <= 255 else highest
        return np.asarray(np.rint(values * (255 / full_scale)), np.uint8)
    # Pictures that were standardised one by one each have a black of their own.
    each = tuple(range(1, values.ndim))
    lows, highs = values.min(each, keepdims=True), values.max(each, keepdims=True)
    spans = np.float32(highest - lowest) if np.median(lows) == lowest else highs - lows
    return np.asarray(np.rint((values - lows) * (255 / np.maximum(spans, 1e-9))), np.uint8)
