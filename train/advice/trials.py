"""Trials: in each, some writers are held out, and a head learns from part of what the others drew."""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcalc import seeds
from inkcalc.data import splits
from inkcalc.data.dataset import Dataset
from inkcalc.errors import InkcalcError
from inkcalc.model.head import Head
from inkcalc.progress import Progress
from inkcalc.strokes import Floats, Ints
from inkcalc.train import paired
from inkcalc.train.scoring import balancing_weights

Mask = NDArray[np.bool_]

_FOLDS = 6
_TRIALS = 12
_MANY_SAMPLES = 3_000
"""With more, one trial for each fold is steady enough."""
_MOST_SAMPLES = 10_000
"""A larger set is thinned, to keep the time to seconds."""
_LEAST_KEPT = 6
"""Of a class, when a set is thinned."""
_SPREAD = (10, 90)
"""Percentiles of the trials."""


@dataclass
class Usable:
    """The samples that trials can be run on, and what was left out."""

    data: Dataset
    strangers: bool
    """Whether whole writers can be held out."""
    left_out: dict[str, int]
    unmeasured: list[str]
    """Classes with too few writers, or samples, for any to be held out."""


@dataclass
class Outcome:
    """How heads did that learned from the same kind of part, one in each trial."""

    right: Floats
    """For each sample, the share of the trials holding it out in which it was read rightly."""
    figures: dict[str, Any]


@dataclass
class Variants:
    """Further rows for a head. One is learned from only if its parent is."""

    features: Floats
    parents: Ints


@dataclass
class _Trial:
    """Each array has a value for each sample."""

    taught: Mask
    tested: Mask
    writer_place: Floats
    """Where its writer stands, from 0 to under 1, in a random order of the taught writers of its class."""
    sample_place: Floats
    """The same for the sample itself, among its writer's samples of its class."""


def usable(data: Dataset, seed: int) -> Usable:
    """Distinct originals outside any test part, of the classes that can be both learned from and held out."""
    left_out = {}

    def without(why: str, kept: Dataset) -> Dataset:
        left_out[why] = len(data) - len(kept)
        return kept

    data = without("test_part", data.where(lambda sample: sample.split != "test") or data)
    data = without("duplicates", data.take(np.unique(splits.families(data))))
    classes = data.classes
    writers = Counter(label for label, writer in {(one.label, one.writer) for one in data.samples} if writer)
    strangers = sum(count > 1 for count in writers.values()) > 1
    if strangers:
        data = without("no_writer", data.where(lambda sample: sample.writer))
    sources = writers if strangers else Counter(sample.label for sample in data.samples)
    data = data.where(lambda sample: sources[sample.label] > 1)
    if len(data.classes) < 2:
        raise InkcalcError("advice needs at least two classes with two different samples each")
    if len(data) > _MOST_SAMPLES:
        data = without("thinned", _thinned(data, seed))
    left_out = {why: count for why, count in left_out.items() if count}
    return Usable(data, strangers, left_out, [name for name in classes if sources[name] < 2])


class Trials:
    """The same trials for every question, so that answers differ only by what was learned from.

    `features` has a row for each of the chosen samples.
    """

    def __init__(self, chosen: Usable, features: Floats, seed: int, progress: Progress) -> None:
        data, strangers = chosen.data, chosen.strangers
        self._labels, self._names = data.labels(), np.array([sample.label for sample in data.samples])
        self._writers = np.array([sample.writer if strangers else "" for sample in data.samples])
        self._writer = np.unique(self._writers, return_inverse=True)[1]
        self._cell = np.unique(self._labels * len(data) + self._writer, return_inverse=True)[1]
        self._trials = list(self._drawn(strangers, seeds.generator(seed)))
        self._times_tested = np.sum([trial.tested for trial in self._trials], 0)
        self._tested = self._times_tested > 0
        self._features, self._progress = features, progress

    def __len__(self) -> int:
        return len(self._trials)

    def size(self, writers: float = 1, samples: float = 1) -> float:
        """How many samples `outcome` would learn from, on average."""
        return float(np.mean([_part(trial, writers, samples).sum() for trial in self._trials]))

    def outcome(self, task: str, writers: float = 1, samples: float = 1, variants: Variants | None = None) -> Outcome:
        """Learn from these shares of each class's writers and of each one's samples, rounded up."""
        hits, recalls, sizes = np.zeros(len(self._labels)), [], []
        known: dict[bytes, Mask] = {}  # with few writers, later rounds repeat the first
        for done, trial in enumerate(self._trials, 1):
            taught = _part(trial, writers, samples)
            if (key := taught.tobytes() + trial.tested.tobytes()) not in known:
                known[key] = self._right(taught, trial.tested, variants)
            right = known[key]
            hits[trial.tested] += right
            recalls.append(np.average(right, weights=balancing_weights(self._labels[trial.tested])))
            sizes.append([taught.sum(), len(np.unique(self._cell[taught])), len(np.unique(self._labels[taught]))])
            self._progress(task, done, len(self._trials))
        count, cells, classes = np.mean(sizes, 0).tolist()
        shares = hits[self._tested] / self._times_tested[self._tested]
        figures = {
            "count": count,
            "writers_a_class": cells / classes,
            "samples_each": count / cells,
            "mean_recall": float(np.average(shares, weights=balancing_weights(self._labels[self._tested]))),
            "spread": np.percentile(recalls, _SPREAD).tolist(),
        }
        return Outcome(shares, figures)

    def difference(self, gained: Floats, level: float = paired.LEVEL) -> paired.Difference:
        """`gained` is one outcome's `right` less another's."""
        return paired.difference(gained, self._labels[self._tested], self._writers[self._tested].tolist(), level)

    def recalls(self, outcome: Outcome) -> dict[str, float]:
        names, number = np.unique(self._names[self._tested], return_inverse=True)
        return dict(
            zip(names.tolist(), (np.bincount(number, outcome.right) / np.bincount(number)).tolist(), strict=True)
        )

    def _right(self, taught: Mask, tested: Mask, variants: Variants | None) -> Mask:
        """For each of the tested samples, whether a head that has learned from the taught ones reads it rightly."""
        rows, names = self._features[taught], self._names[taught]
        if variants:
            theirs = taught[variants.parents]
            rows = np.concatenate([rows, variants.features[theirs]])
            names = np.concatenate([names, self._names[variants.parents[theirs]]])
        head = Head.fit(rows, names.tolist())
        return np.asarray(np.array(head.classes)[head.judge(self._features[tested]).argmax(1)] == self._names[tested])

    def _drawn(self, strangers: bool, rng: np.random.Generator) -> Iterator[_Trial]:
        """Rounds of cross-validation: by writer, or else by sample, class by class."""
        count, writer_count = len(self._labels), int(self._writer.max()) + 1
        folds = min(_FOLDS, writer_count if strangers else int(np.bincount(self._labels).max()))
        for _ in range(1 if count > _MANY_SAMPLES else math.ceil(_TRIALS / folds)):
            if strangers:
                fold = rng.permutation(writer_count)[self._writer] % folds
            else:
                fold = np.argsort(np.lexsort([rng.random(count), self._labels])) % folds
            for number in range(folds):
                taught = fold != number
                tested = ~taught & np.isin(self._labels, self._labels[taught])
                writer_place, sample_place = np.ones((2, count))
                writer_order = rng.permutation(writer_count)[self._writer]
                writer_place[taught] = _places(self._labels[taught], writer_order[taught])
                sample_place[taught] = _places(self._cell[taught], rng.permutation(count)[taught])
                if tested.any():
                    yield _Trial(taught, tested, writer_place, sample_place)


def _part(trial: _Trial, writers: float, samples: float) -> Mask:
    return trial.taught & (trial.writer_place < writers) & (trial.sample_place < samples)


def _places(groups: Ints, keys: Ints) -> Floats:
    """For each item, the share of the distinct keys in its group that are lower than its own."""
    pairs, pair = np.unique(np.stack([groups, keys], 1), axis=0, return_inverse=True)
    starts, ends = (np.searchsorted(pairs[:, 0], pairs[:, 0], side) for side in ("left", "right"))
    return np.asarray(((np.arange(len(pairs)) - starts) / (ends - starts))[pair.ravel()])


def _thinned(data: Dataset, seed: int) -> Dataset:
    """A random part, taken from the largest classes first."""
    labels = data.labels()
    place = _places(labels, seeds.generator(seed).permutation(len(data))) * np.bincount(labels)[labels]
    each = max(round(np.sort(place)[_MOST_SAMPLES]), _LEAST_KEPT)
    return data.take(np.flatnonzero(place.round() < each))
