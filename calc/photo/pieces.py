"""The connected pieces of ink in a picture."""

from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkcalc.bitmap import Pixels
from inkcalc.strokes import Floats

Mask = NDArray[np.bool_]

_LARGE = 30
"""In pixels. Beyond this, size adds nothing to a piece's say, or one long edge would outvote the writing."""


@dataclass
class Pieces:
    """The connected pieces of a mask. Piece 0 is the paper."""

    labels: NDArray[Any]
    """(height, width): the piece of each pixel."""
    boxes: NDArray[Any]
    """(pieces, 4): left, top, right, bottom."""
    areas: NDArray[Any]
    peaks: Floats
    """(pieces,): how dark each is along its middle."""

    @classmethod
    def of(cls, mask: Mask, darkness: Floats) -> "Pieces":
        count, labels, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
        owners, values = labels[mask], darkness[mask]
        # A mean that leans towards the darkest pixels, but does not follow a single one.
        peaks = np.bincount(owners, values**3, count) / np.maximum(np.bincount(owners, values**2, count), 1e-9)
        areas = stats[:, 4] * (np.arange(count) > 0)
        return cls(labels, np.concatenate([stats[:, :2], stats[:, :2] + stats[:, 2:4]], 1), areas, peaks)

    @property
    def sizes(self) -> Floats:
        return np.asarray((self.boxes[:, 2:] - self.boxes[:, :2]).max(1))

    def at_rim(self) -> Mask:
        return np.asarray(
            (self.boxes[:, :2] <= 1).any(1) | (self.boxes[:, 2:] >= np.array(self.labels.shape[::-1]) - 1).any(1)
        )

    def typical(self, values: Floats, chosen: Mask) -> float:
        """The median of `values`, with dark and large pieces counting for more."""
        order = np.flatnonzero(chosen)[np.argsort(values[chosen])]
        weight = np.cumsum((np.sqrt(self.areas) * self.peaks**2 * np.minimum(self.sizes, _LARGE))[order])
        return float(values[order[np.searchsorted(weight, weight[-1] / 2)]])


def square(side: int) -> Pixels:
    """A kernel for morphology, with an odd side so that it shifts nothing."""
    return np.ones((side | 1, side | 1), np.uint8)
