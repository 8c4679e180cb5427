"""How sure a model may be of an answer, given that the drawing may be of no class that it knows.

A network's probabilities only compare its own classes, so they run high on foreign symbols too. Here a drawing is also
compared with its class's mean, and that likeness is ranked among those that a fixed set of foreign symbols reach.
"""

from dataclasses import dataclass

import numpy as np

from inkcalc.model.memory import Memory
from inkcalc.strokes import Floats

FOREIGN = "foreign.npz"
"""The foreign symbols' bitmaps, in the backbone's folder."""

_RANKS = (0.0, 0.02, 0.14, 0.28, 0.5, 1.0)
_CEILINGS = (1.0, 0.9, 0.85, 0.5, 0.1, 0.0)
"""The most confidence for a drawing that this share of the foreign symbols outdo: about the chance that it is of a
known class, where one drawing in five is foreign."""
_UNKNOWN_BELOW = 0.5
_LEAST_VARIANCE = 1e-9


@dataclass(frozen=True)
class Prediction:
    """A model's answer for one drawing."""

    label: str | None
    """Its class, or None for "unknown": it is like none of the model's classes."""
    confidence: float
    """The chance, from 0 to 1, that `nearest` is right."""
    nearest: str
    """The likeliest of the model's classes, even where `label` is None."""


class Certainty:
    """`scores` and `features` are what the model gives for the foreign symbols."""

    def __init__(self, classes: list[str], memory: Memory, scores: Floats, features: Floats) -> None:
        variances, directions = np.linalg.eigh(memory.spread.T @ memory.spread)
        self._classes, self._whitening = classes, directions / np.sqrt(variances + variances.mean() + _LEAST_VARIANCE)
        self._means = unit_rows(memory.means @ self._whitening)
        self._foreign = self._likeness(scores, features)

    def predictions(self, scores: Floats, features: Floats) -> list[Prediction]:
        """`scores` has shape (drawings, classes), and `features` (drawings, features)."""
        ranks = (self._foreign > self._likeness(scores, features)[:, None]).mean(1)
        found = []
        for row, ceiling in zip(scores, np.interp(ranks, _RANKS, _CEILINGS).tolist(), strict=True):
            nearest, confidence = self._classes[row.argmax()], min(float(np.exp(row.max())), ceiling)
            found.append(Prediction(None if ceiling < _UNKNOWN_BELOW else nearest, confidence, nearest))
        return found

    def _likeness(self, scores: Floats, features: Floats) -> Floats:
        """The cosine between each drawing and the mean of its likeliest class, with their usual differences damped."""
        return np.asarray((unit_rows(features @ self._whitening) * self._means[scores.argmax(1)]).sum(1))


def unit_rows(rows: Floats) -> Floats:
    """Shape (samples, features), with each row scaled to length 1."""
    return np.asarray(rows / np.maximum(np.linalg.norm(rows, axis=1, keepdims=True), 1e-9), np.float32)
