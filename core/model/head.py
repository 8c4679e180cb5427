"""A head: what turns the backbone's features into classes. Fitting one takes milliseconds, and no TensorFlow."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.model import backbone
from inkcalc.strokes import Floats

_SHRINKAGE = 0.5


@dataclass
class Head:
    """It is scored as a `Model` is, by `classes` and `scores`."""

    classes: list[str]
    kernel: Floats
    bias: Floats

    @classmethod
    def fit(cls, features: Floats, labels: Sequence[str]) -> "Head":
        """`features` are `backbone.features`, with a label for each row. One row of a class is enough."""
        classes, numbers = np.unique(labels, return_inverse=True)
        means = np.array([features[numbers == number].mean(0) for number in range(len(classes))])
        scatter = features - means[numbers]
        covariance = (1 - _SHRINKAGE) * scatter.T @ scatter / len(features)
        covariance += _SHRINKAGE * 0.4 / len(covariance) * np.eye(len(covariance))
        kernel = np.linalg.solve(covariance, means.T) / 8
        return cls(classes.tolist(), kernel, -(means.T * kernel).sum(0) / 2)

    def judge(self, features: Floats) -> Floats:
        """Log-probabilities, shape (rows, classes)."""
        logits = features @ self.kernel + self.bias
        return np.asarray(logits - np.logaddexp.reduce(logits, 1, keepdims=True), np.float32)

    def scores(self, images: Pixels) -> Floats:
        """`judge`, for bitmaps."""
        return self.judge(backbone.features(images))
