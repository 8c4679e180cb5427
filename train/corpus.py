"""Everything that one training run learns from and is scored on."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from inkcalc.augment import starter
from inkcalc.data import splits
from inkcalc.data.dataset import PARTS, Dataset, Sample
from inkcalc.loading import load
from inkcalc.progress import Progress
from inkcalc.strokes import Ints
from inkcalc.symbols import DIGITS

MNIST = "mnist"
"""The source that MNIST's samples are given."""

_SYNTHETIC_EACH = 200
_SYNTHETIC_VARIANTS = 5
"""Of each, or a drawing in another hand would be a sign of the user's classes."""
_SYNTHETIC_WRITERS = 60
_LEAST_WRITERS = 2
"""Holding out one of two writers costs the saved model nothing, since it learns from both in the end."""


@dataclass
class Division:
    """A set's samples by their use."""

    first: Dataset
    """Learned from before anything is measured."""
    held_out: Dataset
    """The originals that are not in `first`. Each one's `split` says `val` or `test`."""
    final: Dataset
    """What the saved model has learned from: all but the parts that a set's own makers keep for scoring."""
    reserved: Dataset
    """The originals that are not in `final`."""


def is_own(sample: Sample) -> bool:
    """Whether the user brought it."""
    return sample.source not in (MNIST, starter.SOURCE)


def own_samples(paths: Sequence[Path], cut_expressions: bool, progress: Progress) -> Dataset:
    """The user's sources as one data set, each under a name of its own.

    With `cut_expressions`, the shipped reader cuts InkML that has a truth but no stroke groups into its symbols.
    """
    if cut_expressions:
        from inkcalc.calc.read.reader import Reader
        from inkcalc.collector.importing.sources import read_source

        align = Reader().align
        parts = [read_source(path, progress, variants=True, class_from="", y_up=False, align=align) for path in paths]
        for path, part in zip(paths, parts, strict=True):
            for sample in part.samples:
                sample.source = sample.source or path.stem
    else:
        parts = [load(path, progress) for path in paths]
    seen = Counter([MNIST, starter.SOURCE])
    for part in parts:
        name = part.samples[0].source
        seen[name] += 1
        if seen[name] > 1:
            for sample in part.samples:
                sample.source = f"{name} ({seen[name]})"
    return Dataset.joined(parts)


def synthetic(data: Dataset, every_glyph: bool, seed: int) -> Dataset:
    """Pen-style digits, for those that `data` has. With `every_glyph`, also the built-in classes that it lacks.

    MNIST was written on paper, and in America. With its digits alone, a network learns that whatever a pen drew on a
    screen is no digit.
    """
    from inkcalc.augment.bitmaps import Augmenter  # the instant recipe has no time for Numba's import

    present = set(data.classes)
    wanted = [digit for digit in DIGITS if digit in present]
    if every_glyph:
        wanted += [label for label in starter.paths() if label not in present]
    drawn = starter.samples(wanted, _SYNTHETIC_EACH, seed, _SYNTHETIC_WRITERS)
    if not wanted:
        return drawn
    parents = np.arange(_SYNTHETIC_VARIANTS * len(drawn)) % len(drawn)
    variants = [replace(drawn.samples[at], parent=drawn.samples[at].file, strokes=None) for at in parents]
    return Dataset.joined([drawn, Dataset(Augmenter(drawn, seed=seed).variants(parents), variants)])


def divided(data: Dataset, extra: Dataset, share: float, seed: int) -> Division:
    """Hold out `share` of `data` for validation, and again for testing. `extra` is only ever learned from."""
    family = splits.families(data)
    ours = splits.split(data, seed, share, _LEAST_WRITERS, family=family)
    theirs = splits.split(data, seed, 0, family=family)
    return Division(
        _taught(data, ours, extra), _scored(data, ours), _taught(data, theirs, extra), _scored(data, theirs)
    )


def _taught(data: Dataset, parts: Ints, extra: Dataset) -> Dataset:
    return Dataset.joined([data.take(np.flatnonzero(parts == splits.TRAIN)), extra])


def _scored(data: Dataset, parts: Ints) -> Dataset:
    chosen = np.flatnonzero(parts != splits.TRAIN)
    samples = [replace(data.samples[at], split=PARTS[parts[at]]) for at in chosen]
    return Dataset(data.images[chosen], samples, table=data.table).originals()
