"""The backbone: a shipped network that describes any handwritten symbol, so that a head can learn it from a few."""

import numpy as np

from inkcalc import model
from inkcalc.bitmap import Pixels
from inkcalc.strokes import Floats


def features(images: Pixels) -> Floats:
    """From bitmaps, shape (images, 28, 28), to shape (images, features). Each depends on its own bitmap alone."""
    found = model.shipped().look(images)[1]
    return np.asarray(found / np.maximum(np.linalg.norm(found, axis=1, keepdims=True), 1e-9))
