"""Fitting a new bitmap network by a recipe."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc import seeds
from inkcalc.bitmap import SIZE
from inkcalc.data.dataset import Dataset
from inkcalc.model import inputs_of
from inkcalc.progress import Progress
from inkcalc.strokes import Floats, Ints
from inkcalc.train import checkpoint
from inkcalc.train.backend import seed_keras, tf
from inkcalc.train.classifier.keras_learner import KerasLearner
from inkcalc.train.classifier.recipes import Recipe, below_classes
from inkcalc.train.classifier.warp import warped
from inkcalc.train.corpus import is_own
from inkcalc.train.loop import Batch, Loop

_MEASURED_AT = 2 / 3
"""The share of the steps after which the held-out samples are scored, and then learned from as well. Any later, and
the learning rate has fallen too far to learn a held-out writer's own shapes."""
_CURVE_SAMPLES = 512
_SMOOTHING = 0.03
_FADING_SHARE = 0.15
_FADED = 0.3
"""Over the last `_FADING_SHARE` of the steps the warp fades to this, so that the network ends on real shapes."""
_VARIANT_WORTH = 0.12
"""At 0, variants would add nothing to how often their class is drawn; at 1, as much as drawings do."""
_VARIANT_RATE = 0.75
"""The user's variants are drawn only this often. They stray further than real hands do, and at the full rate those of
one flat bracket would claim every plain 1."""
_VARIANT_SHAPING = 0.3
"""A stored variant's shape has been varied already."""


class Fitting(KerasLearner):
    """An epoch is `samples` long. Checkpoints go into the folder `work`, and a later run carries on from them."""

    def __init__(
        self, recipe: Recipe, classes: list[str], samples: int, seed: int, work: Path, progress: Progress
    ) -> None:
        seed_keras(seed)
        self.classes, self.network = classes, recipe.network(len(classes))
        if recipe.start:
            checkpoint.restore(recipe.start, below_classes(self.network))
        self._recipe, self._seed, self._work, self._progress = recipe, seed, work, progress
        steps = math.ceil(recipe.epochs * max(samples / recipe.batch, recipe.least_epoch))
        shapes: dict[str, tuple[int | None, ...]] = {"pixels": (None, SIZE, SIZE, 1), "labels": (None,)}
        self._loop = Loop("Training", self.network, recipe.optimizer(), self._loss, shapes, recipe.rate, steps)

    def learn(self, taught: Dataset, watched: Dataset, final: bool) -> None:
        loop, weights = self._loop, _weights(taught, self._recipe)
        watched = watched.take(seeds.generator(0).permutation(len(watched))[:_CURVE_SAMPLES])
        loop.run(
            lambda done: self._batches(taught, weights, done),
            self._progress,
            until=loop.steps if final else int(loop.steps * _MEASURED_AT),
            saved=self._work / ("final.npz" if final else "measured.npz"),
            validation_loss=lambda: self.loss_on(watched),
        )
        self.prior = np.bincount(taught.labels(self.classes), weights, len(self.classes)) + 1.0
        self.curve = [[self._recipe.epochs * step / loop.steps, *losses] for step, *losses in loop.history]

    def _loss(self, batch: dict[str, Any]) -> tuple[Any, Any]:
        scores = tf.nn.log_softmax(self.network(batch["pixels"], training=True)[0])
        plain = -tf.reduce_mean(tf.reduce_sum(scores * tf.one_hot(batch["labels"], len(self.classes)), 1))
        if self._recipe.classic:
            return plain, plain
        return plain - _SMOOTHING * tf.reduce_mean(scores), plain

    def _batches(self, data: Dataset, weights: Floats, done: int) -> Iterator[Batch]:
        labels, size = data.labels(self.classes), self._recipe.batch
        rotations = np.radians([data.table[name].rotation for name in self.classes])[labels]
        shaping = np.array([_VARIANT_SHAPING if sample.parent else 1 for sample in data.samples])
        for step, chosen in enumerate(islice(_shuffled(weights, size, self._seed), done, None), done):
            images = data.images[chosen]
            if not self._recipe.classic:
                strength = np.interp(step / self._loop.steps, [1 - _FADING_SHARE, 1], [1, _FADED])
                images = warped(images, rotations[chosen], shaping[chosen], float(strength), self._seed, step * size)
            yield {"pixels": inputs_of(images), "labels": labels[chosen]}


def _weights(data: Dataset, recipe: Recipe) -> Floats:
    """How often each sample is drawn in an epoch. Small sources and small classes are drawn more often."""
    if recipe.classic:
        return np.ones(len(data))
    cells = Counter((sample.source, sample.label) for sample in data.samples)
    originals = Counter((sample.source, sample.label) for sample in data.samples if not sample.parent)
    worth = {
        cell: count**_VARIANT_WORTH * max(originals[cell], 1) ** (1 - _VARIANT_WORTH) for cell, count in cells.items()
    }
    each = {cell: math.sqrt(worth[cell]) / count for cell, count in cells.items()}
    weights, labels = np.array([each[sample.source, sample.label] for sample in data.samples]), data.labels()
    weights /= np.sqrt(np.bincount(labels, weights))[labels]
    weights[[bool(sample.parent) and is_own(sample) for sample in data.samples]] *= _VARIANT_RATE
    return np.asarray(weights / weights.mean())


def _shuffled(weights: Floats, batch: int, seed: int) -> Iterator[Ints]:
    """Endless batches of sample numbers."""
    rng, waiting = seeds.generator(seed), np.zeros(0, np.int64)
    while True:
        epoch = np.repeat(np.arange(len(weights)), (weights + rng.random(len(weights))).astype(int))
        waiting = np.concatenate([waiting, rng.permutation(epoch)])
        while len(waiting) >= batch:
            yield waiting[:batch]
            waiting = waiting[batch:]
