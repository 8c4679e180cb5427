"""A correction teaches the rest of the page: one hand writes one symbol alike."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from inkcalc.model.certainty import unit_rows
from inkcalc.strokes import Floats

# Chosen on the writers of CROHME 2013.
_REACH = 0.16
"""A correction fades by a factor of e for each such drop in the cosine of two looks.
With a longer reach it spoils nearly as many symbols as it mends."""
_BY_SIZE = 0.3
"""Taken from the cosine for each factor of e in size, so that naming an X leaves the small ones alone."""
_FULL = 6.0
"""In nats: enough to overturn a doubt, but not a symbol that is plainly something else."""


@dataclass
class Corrections:
    """The symbols that the user has named."""

    labels: list[str]
    looks: Floats
    """(corrections, features)."""
    boxes: Floats
    """(corrections, 4), in the writing's coordinates."""

    def gains(self, looks: Floats, boxes: Floats, classes: Sequence[str]) -> Floats:
        """(symbols, classes): what each symbol gains, in nats, by resembling a correction."""
        cosines = unit_rows(looks) @ unit_rows(self.looks).T
        cosines -= _BY_SIZE * np.abs(_log_sizes(boxes)[:, None] - _log_sizes(self.boxes))
        likeness = np.exp((cosines - 1) / _REACH)
        gains = np.zeros((len(looks), len(classes)))
        for correction, label in enumerate(self.labels):
            if label in classes:
                at = classes.index(label)
                gains[:, at] = np.maximum(gains[:, at], _FULL * likeness[:, correction])
        return gains


def _log_sizes(boxes: Floats) -> Floats:
    return np.asarray(np.log((boxes[:, 2:] - boxes[:, :2]).max(1) + 1e-9))
