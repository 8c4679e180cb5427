"""Adapting a trained network to one hand without the data that it was trained on.

Only the last layer changes. Each model keeps the mean and spread of every class in the layer before it,
and points drawn from those stand in for the old data, so that nothing is forgotten.
"""

import math
import zipfile
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcalc import model, seeds
from inkcalc.augment.bitmaps import Augmenter
from inkcalc.data.dataset import Dataset
from inkcalc.errors import InkcalcError
from inkcalc.progress import Progress
from inkcalc.strokes import Floats
from inkcalc.train.backend import keras, tf
from inkcalc.train.classifier.recipes import Recipe

MEMORY = "features.npz"

_REMEMBERED = 100
_VARIANTS = 20_000
_STEPS = 600
_BATCH = 256
_REPLAY = 3.0
"""How much keeping the old answers counts beside learning the new."""


def remember(folder: Path, taught: Dataset, base: model.Model | None) -> None:
    """Store each class's mean, and the spread that classes share, beside the model."""
    made = model.Model(folder)
    labels = taught.labels(made.classes)
    order = np.random.default_rng(0).permutation(len(labels))
    chosen = np.concatenate([order[labels[order] == label][:_REMEMBERED] for label in np.unique(labels)])
    features, labels = made.look(taught.images[chosen])[1], labels[chosen]
    means = np.zeros((len(made.classes), features.shape[1]), np.float32)
    np.add.at(means, labels, features / np.bincount(labels)[labels, None])
    _, sizes, directions = np.linalg.svd((features - means[labels]) / math.sqrt(len(labels)), full_matrices=False)
    spread = sizes[:, None] * directions
    if base:
        means[: len(base.classes)], spread = _memory(base)
    np.savez(folder / MEMORY, means=means.astype(np.float16), spread=spread.astype(np.float16))


def adapt(
    base: model.Model, recipe: Recipe, own: Dataset, val: Dataset, classes: Sequence[str], seed: int, progress: Progress
) -> tuple[Any, list[list[float]], NDArray[Any]]:
    """The adapted network, its loss curves, and its class prior. `classes` starts with the base model's."""
    old, new, known = recipe.network(len(base.classes)), recipe.network(len(classes)), len(base.classes)
    try:
        old.load_weights(base.folder / model.WEIGHTS)
    except (OSError, ValueError, KeyError) as error:
        raise InkcalcError(f"{base.folder / model.WEIGHTS} is missing or damaged") from error
    *body, kernel, bias = old.get_weights()
    added = len(classes) - known
    new.set_weights([*body, np.pad(kernel, ((0, 0), (0, added))), np.pad(bias, (0, added))])
    head = new.get_layer("classes")

    rng, labels = seeds.generator(seed), own.labels(classes)
    chances = np.bincount(labels)[labels] ** -0.5
    parents = rng.choice(len(own), _VARIANTS, p=chances / chances.sum())
    features = base.look(Augmenter(own, seed=seed).variants(parents, strength=rng.random(_VARIANTS)))[1]
    watched = (base.look(val.images)[1], val.labels(classes)) if len(val) else None
    means, spread = _memory(base)
    optimizer = keras.optimizers.Adam(keras.optimizers.schedules.CosineDecay(3e-3 if added else 1e-3, _STEPS))
    optimizer.build(head.trainable_variables)

    def surprise(seen: Any, wanted: Any) -> Any:
        return tf.reduce_mean(tf.nn.sparse_softmax_cross_entropy_with_logits(wanted, head(seen)))

    def step(seen: Any, wanted: Any, recalled: Any) -> Any:
        answers = tf.pad(tf.nn.softmax(recalled @ kernel + bias), [[0, 0], [0, added]])
        with tf.GradientTape() as tape:
            loss = surprise(seen, wanted)
            total = loss + _REPLAY * tf.reduce_mean(tf.nn.softmax_cross_entropy_with_logits(answers, head(recalled)))
        optimizer.apply(tape.gradient(total, head.trainable_variables))
        return loss

    compiled, history, losses = tf.function(step, autograph=False), [], []
    for done in range(1, _STEPS + 1):
        some = rng.integers(_VARIANTS, size=_BATCH)
        scatter = rng.standard_normal((2 * _BATCH, len(spread)), np.float32) @ spread
        recalled = np.maximum(means[rng.integers(known, size=2 * _BATCH)] + scatter, 0)
        losses.append(float(compiled(features[some], labels[parents[some]], recalled)))
        progress("Adapting", done, _STEPS)
        if done % 50 == 0:
            held_out = float(surprise(*watched)) if watched else math.nan
            history.append([done * _BATCH / _VARIANTS, float(np.mean(losses[-50:])), held_out])
    return new, history, np.pad(base.prior, (0, added), "median")


def _memory(base: model.Model) -> tuple[Floats, Floats]:
    try:
        with np.load(base.folder / MEMORY, allow_pickle=False) as saved:
            return saved["means"].astype(np.float32), saved["spread"].astype(np.float32)
    except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
        raise InkcalcError(f"{base.folder / MEMORY} is missing or damaged") from error
