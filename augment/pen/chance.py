"""Fixed random signals. A variant reads them from a random place, which is far quicker than making its own."""

from functools import cache
from typing import NamedTuple

import cv2
import numpy as np

from inkcalc.augment.compiling import Array, F, step

WAVE_SPAN = 16
"""Samples of `wave` over which it stays alike."""
FIELD_SPAN = 6
"""The same for `field`."""
FIELD_SIDE = 256
_SAMPLES = 1 << 15
_LARGEST = 2.5


class Signals(NamedTuple):
    """Each has mean 0 and standard deviation 1."""

    wave: Array
    """Smooth along a line."""
    field: Array
    """Smooth over a square."""
    grain: Array
    """Independent from one value to the next."""


@cache
def signals() -> Signals:
    rng = np.random.default_rng(0)

    def smooth(shape: tuple[int, int], sigma: float) -> Array:
        blurred = cv2.GaussianBlur(rng.standard_normal(shape, F), (0, 0), sigma)
        return np.asarray((blurred / blurred.std()).clip(-_LARGEST, _LARGEST), F)

    wave, field = smooth((1, _SAMPLES), WAVE_SPAN / 2)[0], smooth((FIELD_SIDE, FIELD_SIDE), FIELD_SPAN * 0.7)
    return Signals(wave, field, rng.standard_normal(_SAMPLES, F).clip(-_LARGEST, _LARGEST))


@step
def wave_at(wave: Array, place: int) -> np.float32:
    return F(wave[np.uint64(place) % np.uint64(_SAMPLES)])


@step
def field_at(field: Array, x: np.float32, y: np.float32) -> np.float32:
    """Between samples, it is interpolated."""
    left, top = np.uint64(np.int32(x)), np.uint64(np.int32(y))
    right, bottom = left + np.uint64(1), top + np.uint64(1)
    across, down = x - F(np.int32(x)), y - F(np.int32(y))
    upper = field[top, left] + across * (field[top, right] - field[top, left])
    lower = field[bottom, left] + across * (field[bottom, right] - field[bottom, left])
    return F(upper + down * (lower - upper))
