"""What fitting a new Keras network and adapting an old one have in common."""

import math
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc.bitmap import SIZE, Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.model import inputs_of
from inkcalc.model.memory import Memory
from inkcalc.strokes import Floats
from inkcalc.train.backend import tf
from inkcalc.train.classifier import saving
from inkcalc.train.classifier.learner import Learner

_AT_ONCE = 512
_REMEMBERED = 100
"""Samples of each class that its mean is taken from."""


class KerasLearner(Learner):
    network: Any
    """A Keras model from pixels to (logits, features)."""
    prior: Floats
    """How often the network has been shown each class, in any unit."""

    def scores(self, images: Pixels) -> Floats:
        return self._outputs(images, 0)

    def loss_on(self, data: Dataset) -> float:
        if not len(data):
            return math.nan
        return -float(self.scores(data.images)[np.arange(len(data)), data.labels(self.classes)].mean())

    def save(self, folder: Path, taught: Dataset) -> dict[str, Any]:
        saving.save(self.network, folder)
        self._memory(taught).save(folder)
        return {"prior": (self.prior / self.prior.sum()).tolist()}

    def _memory(self, taught: Dataset) -> Memory:
        labels = taught.labels(self.classes)
        order = np.random.default_rng(0).permutation(len(labels))
        chosen = np.concatenate([order[labels[order] == label][:_REMEMBERED] for label in np.unique(labels)])
        return Memory.of(self._outputs(taught.images[chosen], 1), labels[chosen], len(self.classes))

    def _outputs(self, images: Pixels, which: int) -> Floats:
        starts = range(0, len(images), _AT_ONCE)
        return np.concatenate([self._look(inputs_of(images[start : start + _AT_ONCE]))[which] for start in starts])

    @cached_property
    def _look(self) -> Any:
        return tf.function(saving.outputs_of(self.network), [tf.TensorSpec((None, SIZE, SIZE, 1))], autograph=False)
