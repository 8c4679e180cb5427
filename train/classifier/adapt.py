"""Adapting a trained Keras network to one hand without the data that it was trained on.

Only the last layer changes. Each model keeps the mean and spread of every class in the layer before it,
and points drawn from those stand in for the old data, so that nothing is forgotten.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from inkcalc import model, seeds
from inkcalc.augment.bitmaps import Augmenter
from inkcalc.data.dataset import Dataset
from inkcalc.model.memory import Memory
from inkcalc.progress import Progress
from inkcalc.train.backend import keras, tf
from inkcalc.train.classifier.keras_learner import KerasLearner
from inkcalc.train.classifier.recipes import Recipe
from inkcalc.train.classifier.saving import keras_network
from inkcalc.train.loop import Batch, Loop, cosine

_VARIANTS = 20_000
_STEPS = 600
_BATCH = 256
_RATE = 1e-3
_NEW_CLASS_RATE = 3e-3
"""A new class starts from nothing, so it has further to go."""
_REPLAY = 3.0
"""How much keeping the old answers counts beside learning the new."""


class Adapting(KerasLearner):
    """`classes` starts with the base model's. Each `learn` starts again from the base: it takes only seconds."""

    def __init__(self, base: model.Model, recipe: Recipe, classes: list[str], seed: int, progress: Progress) -> None:
        self.classes, self.network = classes, recipe.network(len(classes))
        self._base, self._seed, self._progress = base, seed, progress
        self._added = len(classes) - len(base.classes)
        self.prior = np.pad(base.prior, (0, self._added), "median")
        *self._body, self._kernel, self._bias = keras_network(base).get_weights()
        self._head = self.network.get_layer("classes")

    def learn(self, taught: Dataset, watched: Dataset, final: bool) -> None:
        wider = np.pad(self._kernel, ((0, 0), (0, self._added))), np.pad(self._bias, (0, self._added))
        self.network.set_weights([*self._body, *wider])
        rate = cosine(_NEW_CLASS_RATE if self._added else _RATE)
        shapes: dict[str, tuple[int | None, ...]] = {"seen": (None, None), "labels": (None,), "recalled": (None, None)}
        loop = Loop("Adapting", self._head, keras.optimizers.Adam(), self._loss, shapes, rate, _STEPS)
        loop.run(lambda done: self._batches(taught), self._progress, validation_loss=lambda: self.loss_on(watched))
        self.curve = [[step * _BATCH / _VARIANTS, *losses] for step, *losses in loop.history]

    def _memory(self, taught: Dataset) -> Memory:
        old = self._base.memory
        return Memory(np.concatenate([old.means, super()._memory(taught).means[len(old.means) :]]), old.spread)

    def _batches(self, taught: Dataset) -> Iterator[Batch]:
        """The features of variants of the new samples, beside points drawn from the memory of the old classes."""
        rng, labels = seeds.generator(self._seed), taught.labels(self.classes)
        chances = np.bincount(labels)[labels] ** -0.5
        parents = rng.choice(len(taught), _VARIANTS, p=chances / chances.sum())
        # The model is to read this very hand, so the variants run from faithful to as free as usual.
        variants = Augmenter(taught, seed=self._seed).variants(parents, strength=rng.random(_VARIANTS))
        features, means, spread = self._base.look(variants)[1], self._base.memory.means, self._base.memory.spread
        while True:
            some = rng.integers(_VARIANTS, size=_BATCH)
            scatter = rng.standard_normal((2 * _BATCH, len(spread)), np.float32) @ spread
            recalled = np.maximum(means[rng.integers(len(means), size=2 * _BATCH)] + scatter, 0)
            yield {"seen": features[some], "labels": labels[parents[some]], "recalled": recalled}

    def _loss(self, batch: dict[str, Any]) -> tuple[Any, Any]:
        old_answers = tf.pad(tf.nn.softmax(batch["recalled"] @ self._kernel + self._bias), [[0, 0], [0, self._added]])
        new = tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(batch["labels"], self._head(batch["seen"])))
        old = tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(old_answers, self._head(batch["recalled"])))
        return new + _REPLAY * old, new
