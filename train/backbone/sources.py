"""The real handwriting that the backbone learns from. All of it is openly licensed; see docs/model-card.md."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from inkcalc import tracing
from inkcalc.augment import originals, starter
from inkcalc.augment.originals import Original
from inkcalc.bitmap import SIZE
from inkcalc.data.dataset import Dataset
from inkcalc.disk.entries import entries
from inkcalc.formats import pictures
from inkcalc.loading import load
from inkcalc.progress import Progress
from inkcalc.strokes import Strokes

TUNING_ALPHABETS = ("Balinese", "Sanskrit", "Tagalog")
"""Omniglot's. They are left out, so that they can stand for symbols that the backbone has never seen."""
MNIST_LEARNED = 50_000
"""The rest of MNIST's training part is left for validation."""

_MNIST_EACH = 1200
_FAMILIAR_EACH = 400
"""Of one class in one source, so that no source drowns the others."""
_STARTER_EACH = 300
_LEAST_DRAWINGS = 8
_UNDRAWN = np.zeros((SIZE, SIZE), np.uint8)

Class = list[Original]


@dataclass
class Source:
    """Classes of one origin."""

    classes: list[Class]
    share: float
    """Of what the backbone is shown."""
    upright: float
    """How often its classes are shown as they are. Otherwise they are turned or mirrored, which makes new classes."""
    faded: float
    """The strength of its variants at the end of training. Real hands differ by themselves; synthetic ones less."""


def drawn(strokes: Strokes) -> Original:
    """A drawing that is only ever shown through an augmenter, and so needs no bitmap of its own."""
    return Original(_UNDRAWN, strokes)


def omniglot(data: Path, progress: Progress) -> list[Class]:
    """The characters of Omniglot's background set, traced at full size: at 28 pixels, dense ones run together."""
    found = defaultdict[str, Class](list)
    with entries(data / "symbols/omniglot.zip") as files:
        wanted = [
            entry
            for entry in files
            if entry.name.startswith("images_background/") and entry.name.split("/")[1] not in TUNING_ALPHABETS
        ]
        for done, entry in enumerate(wanted, 1):
            ink = pictures.grey_pages(entry.read())[0] < 128
            if strokes := tracing.trace(ink.view(np.uint8)):
                found[entry.folder].append(drawn(strokes))
            progress("Tracing Omniglot", done, len(wanted))
    return list(found.values())


def detexify(data: Path, progress: Progress) -> list[Class]:
    return _by_class([load(data / "strokes/detexify.zip", progress)])


def mnist(data: Path, progress: Progress) -> Dataset:
    """The part of MNIST that may be learned from."""
    return load(data / "mnist", progress).where(lambda sample: sample.split == "train").take(range(MNIST_LEARNED))


def familiar(data: Path, digits: Dataset, seed: int, progress: Progress) -> list[Class]:
    """Digits, operators and letters, with each class gathered from every set that has it."""
    names = ("symbols/hasy.zip", "symbols/bhmsds.zip", "strokes/mathnote.zip")
    parts = [at_most(load(data / name, progress), _FAMILIAR_EACH) for name in names]
    made_up = starter.samples(list(starter.paths()), _STARTER_EACH, seed, writers=_STARTER_EACH)
    return _by_class([*parts, at_most(digits, _MNIST_EACH), made_up])


def at_most(data: Dataset, each: int) -> Dataset:
    labels, order = data.labels(), np.random.default_rng(0).permutation(len(data))
    return data.take(np.concatenate([order[labels[order] == label][:each] for label in np.unique(labels)]))


def _by_class(parts: list[Dataset]) -> list[Class]:
    found = defaultdict[str, Class](list)
    for part in parts:
        for sample, original in zip(part.samples, originals.of_dataset(part), strict=True):
            found[sample.label].append(original)
    return [members for members in found.values() if len(members) >= _LEAST_DRAWINGS]
