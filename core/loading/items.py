"""Samples that a program hands over in memory: pictures as arrays or from Pillow, and drawings as lists of strokes."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from inkcalc import bitmap
from inkcalc.data import cleaning
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures
from inkcalc.strokes import Stroke, checked

_CHANNELS = (3, 4)
"""RGB and RGBA."""


def bitmap_of(item: Any) -> tuple[bitmap.Pixels, list[Stroke] | None]:
    """The bitmap of a picture or a drawing, and its strokes if it has any."""
    if not is_drawing(item):
        return cleaning.from_grey(grey_in(item)), None
    if not (strokes := checked(item)):
        raise InkcalcError("blank")
    return bitmap.from_strokes(strokes), strokes


def is_drawing(item: Any) -> bool:
    """A list, or an array of shape (strokes, points, 2)."""
    return isinstance(item, Sequence) or getattr(item, "shape", ())[-1:] == (2,)


def grey_in(item: Any) -> NDArray[Any]:
    """A picture of any range, grey or in colour with its channels first or last, as values from 0 to 255."""
    if isinstance(item, Image.Image):
        return pictures.grey_of(item.copy())
    try:
        values = np.squeeze(np.asarray(item, np.float32))
    except (TypeError, ValueError) as error:
        raise InkcalcError(f"a {type(item).__name__} is neither a picture nor a list of strokes") from error
    if values.ndim == 3 and values.shape[0] in _CHANNELS:  # as in PyTorch
        values = np.moveaxis(values, 0, 2)
    coloured = values.ndim == 3 and values.shape[2] in _CHANNELS
    if not (coloured or values.ndim == 2) or not values.size or not np.isfinite(values).all():
        raise InkcalcError(f"neither a picture of numbers nor a list of strokes; its shape is {values.shape}")
    values = (values - values.min()) * (255 / (float(np.ptp(values)) or 1))
    return pictures.grey_of(Image.fromarray(np.rint(values).astype(np.uint8))) if coloured else values
