"""The backbone: a shipped network that describes any handwritten symbol, so that a head can learn it from a few.

It ships as an instant model of the ten digits, and every other instant model is that one with another head.
"""

from functools import cache

from inkcalc.bitmap import Pixels
from inkcalc.model import BACKBONE, Model
from inkcalc.strokes import Floats


@cache
def digit_model() -> Model:
    return Model(BACKBONE)


def features(images: Pixels) -> Floats:
    """From bitmaps, shape (images, 28, 28), to rows of length 1, shape (images, features)."""
    return digit_model().look(images)[1]
