"""What fitting a new network and adapting an old one have in common."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np

from inkcalc.bitmap import SIZE, Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.model import inputs_of
from inkcalc.strokes import Floats
from inkcalc.train.backend import tf

_AT_ONCE = 512


class Learner(ABC):
    """A bitmap network in training. It can be scored as a `Model` can, at any time."""

    classes: list[str]
    network: Any
    """A Keras model from pixels to (logits, features)."""
    prior: Floats
    """How often the network has been shown each class, in any unit."""
    curve: list[list[float]]
    """Rows of (epoch, training loss, validation loss or NaN)."""

    @abstractmethod
    def learn(self, taught: Dataset, watched: Dataset, final: bool) -> None:
        """Learn from `taught`, noting the loss on `watched`. If not `final`, a last call with more data follows."""

    def scores(self, images: Pixels) -> Floats:
        """Log-probabilities, shape (images, classes)."""
        starts = range(0, len(images), _AT_ONCE)
        return np.concatenate([self._scores(inputs_of(images[start : start + _AT_ONCE])) for start in starts])

    def loss_on(self, data: Dataset) -> float:
        if not len(data):
            return math.nan
        return -float(self.scores(data.images)[np.arange(len(data)), data.labels(self.classes)].mean())

    @cached_property
    def _scores(self) -> Any:
        def scores(pixels: Any) -> Any:
            return tf.nn.log_softmax(self.network(pixels, training=False)[0])

        return tf.function(scores, [tf.TensorSpec((None, SIZE, SIZE, 1))], autograph=False)
