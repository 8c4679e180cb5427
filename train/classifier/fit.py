"""Fitting a bitmap network by a recipe, with checkpoints to resume from."""

import math
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count, islice
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc import seeds
from inkcalc.augment.bitmaps import Augmenter
from inkcalc.bitmap import SIZE, Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.model import inputs_of
from inkcalc.progress import Progress
from inkcalc.strokes import Floats, Ints
from inkcalc.train import checkpoint
from inkcalc.train.backend import seed_keras, tf
from inkcalc.train.classifier.recipes import Recipe

_CURVE_POINTS = 16
_CURVE_SAMPLES = 512
_CHECKPOINT_SECONDS = 10
_LEAST_STEPS = 300
_SMOOTHING = 0.03
_CLEAN_SHARE = 0.15
"""Over this last share of the steps, augmentation fades, so that the network ends on samples like real ones."""


def weights_of(data: Dataset, recipe: Recipe) -> Floats:
    """How often each sample is drawn in an epoch. Small sources and small classes are drawn more often."""
    if recipe.classic:
        return np.ones(len(data))
    cells = Counter((sample.source, sample.label) for sample in data.samples)
    weights, labels = np.array([cells[sample.source, sample.label] for sample in data.samples]) ** -0.5, data.labels()
    weights /= np.sqrt(np.bincount(labels, weights))[labels]
    return np.asarray(weights / weights.mean())


def fit(
    recipe: Recipe, train: Dataset, val: Dataset, classes: Sequence[str], seed: int, saved: Path, progress: Progress
) -> tuple[Any, list[list[float]]]:
    """The trained network, and rows of (epoch, training loss, validation loss). Carries on from `saved`."""
    seed_keras(seed)
    steps = math.ceil(recipe.epochs * max(len(train) / recipe.batch, 1 if recipe.classic else _LEAST_STEPS / 5))
    network, optimizer = recipe.network(len(classes)), recipe.optimizer(steps)
    optimizer.build(network.trainable_variables)
    variables = [*network.weights, *optimizer.variables]
    history = checkpoint.restore(saved, variables)
    update = tf.function(optimizer.apply, jit_compile=True)
    signature = [tf.TensorSpec((None, SIZE, SIZE, 1)), tf.TensorSpec((None,), tf.int64)]

    def loss(pixels: Any, labels: Any, training: bool) -> tuple[Any, Any]:
        scores = tf.nn.log_softmax(network(pixels, training=training)[0])
        plain = -tf.reduce_mean(tf.reduce_sum(scores * tf.one_hot(labels, len(classes)), 1))
        return plain, plain - (0 if recipe.classic else _SMOOTHING) * tf.reduce_mean(scores)

    def step(pixels: Any, labels: Any) -> Any:
        with tf.GradientTape() as tape:
            plain, smoothed = loss(pixels, labels, True)
        update(tape.gradient(smoothed, network.trainable_variables))
        return plain

    learn = tf.function(step, signature, autograph=False).get_concrete_function()
    judge = tf.function(lambda pixels, labels: loss(pixels, labels, False)[0], signature, autograph=False)
    watched = val.take(np.random.default_rng(0).permutation(len(val))[:_CURVE_SAMPLES])
    first, recent, last_saved = int(optimizer.iterations), [], time.monotonic()
    supply = _batches(train, classes, recipe, seed, first, steps)
    for done, (images, labels) in enumerate(supply, first + 1):
        recent.append(float(learn(tf.constant(inputs_of(images)), tf.constant(labels))))
        progress("Training", done, steps)
        if done == steps or done % math.ceil(steps / _CURVE_POINTS) == 0:
            held_out = float(judge(inputs_of(watched.images), watched.labels(classes))) if len(watched) else math.nan
            history.append([done * recipe.batch / len(train), float(np.mean(recent)), held_out])
            recent = []
        if done == steps or time.monotonic() - last_saved > _CHECKPOINT_SECONDS:
            checkpoint.save(saved, variables, history)
            last_saved = time.monotonic()
    return network, history


def _batches(
    data: Dataset, classes: Sequence[str], recipe: Recipe, seed: int, first: int, steps: int
) -> Iterator[tuple[Pixels, Ints]]:
    """The batches of steps `first` to `steps`: the same ones, wherever a run is taken up."""
    labels, augmenter = data.labels(classes), None if recipe.classic else Augmenter(data, seed=seed, workers=1)
    # A stored variant has been resampled once. A second time would blur it, and blur would give its class away.
    room = np.array([0 if sample.parent else 1 for sample in data.samples])
    order = _shuffled(weights_of(data, recipe), recipe.batch, seed)
    for step, chosen in enumerate(islice(order, first, steps), first):
        strength = room[chosen] * min(1, 0.3 + 0.7 * (1 - step / steps) / _CLEAN_SHARE)
        images = augmenter.variants(chosen, step * recipe.batch, strength) if augmenter else data.images[chosen]
        yield images, labels[chosen]


def _shuffled(weights: Floats, batch: int, seed: int) -> Iterator[Ints]:
    rng, waiting = seeds.generator(seed), np.zeros(0, np.int64)
    for _ in count():
        epoch = np.repeat(np.arange(len(weights)), (weights + rng.random(len(weights))).astype(int))
        waiting = np.concatenate([waiting, rng.permutation(epoch)])
        while len(waiting) >= batch:
            yield waiting[:batch]
            waiting = waiting[batch:]
