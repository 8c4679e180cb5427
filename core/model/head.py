"""A head: what turns the backbone's features into classes. Fitting one is a matrix solve, and needs no TensorFlow.

It is kernel discriminant analysis: a drawing is scored by its likeness to some of the examples, the anchors. Unlike a
linear head, it can learn a class that is written in several unlike ways.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.model import Model, backbone
from inkcalc.strokes import Floats, Ints

SHARPNESS = 2.0
"""Likeness is exp(`SHARPNESS` × (cosine − 1))."""

_RIDGE = 0.1
_LOGIT_SCALE = 21.0
"""From the discriminants, near 1 at a class's own mean, to logits whose probabilities are about calibrated."""
_ANCHORS = 768
_LEAST_ANCHORS_EACH = 2
_MOST_ANCHORS = 3000
_ROWS_AT_ONCE = 4096
_JITTER = 1e-4
"""Keeps the equations solvable where two anchors are the same drawing."""


@dataclass
class Head:
    """It is scored as a `Model` is, by `classes` and `scores`."""

    classes: list[str]
    anchors: Floats
    """Shape (anchors, features)."""
    kernel: Floats
    """From likenesses to logits, shape (anchors, classes)."""

    @classmethod
    def fit(cls, features: Floats, labels: Sequence[str], digits: bool = False) -> "Head":
        """`features` are `backbone.features`, with a label for each row. One row of a class is enough.

        With `digits`, it also learns the ten digits, from examples that are stored with the backbone.
        """
        if digits:
            features, labels = with_examples(backbone.digit_model(), features, labels)
        classes, numbers = np.unique(labels, return_inverse=True)
        return cls.solve(classes.tolist(), features, numbers)

    @classmethod
    def solve(cls, classes: list[str], features: Floats, labels: Ints) -> "Head":
        """As `fit`, where `labels` are positions in `classes`. All classes count alike, whatever their sizes."""
        anchors, counts = features[representatives(labels)[:_MOST_ANCHORS]], np.bincount(labels)
        usual = np.median(counts[counts > 0])
        squares, means = np.zeros((len(anchors), len(anchors))), np.zeros((len(classes), len(anchors)))
        for start in range(0, len(labels), _ROWS_AT_ONCE):
            some = slice(start, start + _ROWS_AT_ONCE)
            weights = counts[labels[some], None] ** -0.5
            rows = _likeness(features[some], anchors) * weights
            squares += rows.T @ rows
            means += ((labels[some, None] == np.arange(len(classes))) * weights).T @ rows
        scatter = usual * (squares - means.T @ means) + _RIDGE * _likeness(anchors, anchors)
        directions = np.linalg.solve(scatter + _JITTER * np.eye(len(anchors)), means.T)
        lengths = np.sqrt((means.T * directions).sum(0)).clip(_JITTER)
        kernel = _LOGIT_SCALE * directions / (lengths * lengths.mean())
        return cls(classes, anchors, (kernel - kernel.mean(1, keepdims=True)).astype(np.float32))

    def judge(self, features: Floats) -> Floats:
        """Log-probabilities, shape (rows, classes)."""
        logits = _likeness(features, self.anchors) @ self.kernel
        return np.asarray(logits - np.logaddexp.reduce(logits, 1, keepdims=True), np.float32)

    def scores(self, images: Pixels) -> Floats:
        """`judge`, for bitmaps."""
        return self.judge(backbone.features(images))


def with_examples(base: Model, features: Floats, labels: Sequence[str]) -> tuple[Floats, list[str]]:
    """These rows and their labels, followed by the examples that the instant model `base` has kept."""
    memory = base.memory
    return np.concatenate([features, memory.examples]), [*labels, *(base.classes[at] for at in memory.labels)]


def representatives(labels: Ints) -> Ints:
    """The rows that stand for the rest: a random one of each class, then a second of each, until there are enough."""
    shuffled = np.random.default_rng(0).permutation(len(labels))
    by_class = shuffled[np.argsort(labels[shuffled], kind="stable")]
    turn = np.arange(len(labels)) - np.searchsorted(labels[by_class], labels[by_class])
    return by_class[np.argsort(turn, kind="stable")][: max(_ANCHORS, _LEAST_ANCHORS_EACH * int(labels.max() + 1))]


def _likeness(features: Floats, anchors: Floats) -> Floats:
    return np.asarray(np.exp(SHARPNESS * (features @ anchors.T - 1)))
