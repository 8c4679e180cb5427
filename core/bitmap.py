"""The bitmap: 28×28, 8-bit grey, light ink on black, fitted to 20×20 and centred by mass, as MNIST is."""

from functools import cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkcalc.strokes import Strokes, bounds

Pixels = NDArray[np.uint8]

SIZE = 28
FITTED = 20
PEN = 2.0
"""Width of the pen, in bitmap pixels, that strokes are drawn with."""
THINNEST_PEN = 1.5
"""Thinner ink is widened to this before it is shrunk, or a fine pen on a large picture would fade away."""
DOT = 0.16
"""Strokes smaller than this share of the writing around them are a dot."""

_DOT_RADIUS = 2.5
_OVERSAMPLE = 4
_SUBPIXEL_BITS = 4


def from_strokes(strokes: Strokes, unit: float = 0.0) -> Pixels:
    """The bitmap of one symbol's strokes. `unit` is the size of the surrounding writing, if it is known."""
    box = bounds(strokes)
    size = float((box[2:] - box[:2]).max())
    if size <= DOT * unit:
        return dot().copy()
    pen = PEN * _OVERSAMPLE
    scale = (FITTED * _OVERSAMPLE - pen) / size
    width, height = ((box[2:] - box[:2]) * scale + 2 * pen).astype(int)
    canvas = np.zeros((height, width), np.uint8)
    draw(canvas, [(stroke - box[:2]) * scale + pen for stroke in strokes], round(pen) - 1)
    return fit(canvas)


def of_class(label: str, strokes: Strokes, unit: float = 0.0) -> Pixels:
    """The bitmap of a labelled drawing. A dot on its own has nothing to be small beside, but its label tells."""
    return from_strokes(strokes, np.inf if label in ("dot", "cdot") else unit)


def draw(canvas: Pixels, strokes: Strokes, pen: int, shade: int = 255) -> None:
    """Draw anti-aliased strokes, given in pixels. A stroke of one point leaves a dot."""
    lines = [np.rint(np.concatenate([s, s[-1:]]) * (1 << _SUBPIXEL_BITS)).astype(np.int32) for s in strokes]
    cv2.polylines(canvas, lines, False, (shade,), pen, cv2.LINE_AA, _SUBPIXEL_BITS)


def fit(ink: Pixels, size: int = SIZE) -> Pixels:
    """Crop, scale and centre light ink on black, in a bitmap of `size`×`size`."""
    left, top, width, height = cv2.boundingRect((ink > 63).view(np.uint8))
    crop: NDArray[Any] = ink[top : top + height, left : left + width]
    longer = max(width, height)
    if longer <= 3 or (min(width, height) > 0.55 * longer and _is_solid(crop)):
        return dot(size).copy()
    missing = round(THINNEST_PEN * longer / fitted_side(size) - pen_width(crop))
    if missing > 0:
        before, after = missing // 2, missing - missing // 2
        crop = cv2.copyMakeBorder(crop, before, after, before, after, cv2.BORDER_CONSTANT)
        crop = cv2.dilate(crop, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (missing + 1, missing + 1)))
    scale = fitted_side(size) / max(crop.shape)
    height, width = (max(1, round(side * scale)) for side in crop.shape)
    small = cv2.resize(crop, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    small = cv2.convertScaleAbs(small, alpha=255 / max(int(small.max()), 1))
    moments = cv2.moments(small)
    mass = max(moments["m00"], 1)
    top, left = _offset(moments["m01"] / mass, height, size), _offset(moments["m10"] / mass, width, size)
    bitmap = np.zeros((size, size), np.uint8)
    bitmap[top : top + height, left : left + width] = small
    return bitmap


def fitted_side(size: int) -> int:
    """The longer side of the ink in a bitmap of this size."""
    return round(FITTED * size / SIZE)


def pen_width(ink: Pixels) -> float:
    """The mean width of the ink in pixels: twice its area over its outline."""
    solid = cv2.copyMakeBorder((ink > 100).view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    edges = cv2.norm(solid[1:], solid[:-1], cv2.NORM_L1) + cv2.norm(solid[:, 1:], solid[:, :-1], cv2.NORM_L1)
    # Counting pixel edges overstates an outline of mixed directions by 4/π.
    return float(2 * cv2.countNonZero(solid) / max(edges * np.pi / 4, 1))


@cache
def dot(size: int = SIZE) -> Pixels:
    """The bitmap of a dot: a small disc, however large the dot was drawn or cropped."""
    y, x = np.mgrid[:size, :size] - (size - 1) / 2
    return np.asarray(np.clip(_DOT_RADIUS * size / SIZE + 0.5 - np.hypot(x, y), 0, 1) * 255, np.uint8)


def _offset(centre: float, length: int, size: int) -> int:
    return min(max(round(size / 2 - centre), 1), size - 1 - length)


def _is_solid(crop: Pixels) -> bool:
    """Whether the ink is one filled blob, with no hole and no arms."""
    solid = (crop > 63).view(np.uint8)
    area = np.count_nonzero(solid)
    if area < 0.55 * solid.size:
        return False
    outlines, _ = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return len(outlines) == 1 and cv2.contourArea(outlines[0]) >= 0.9 * cv2.contourArea(cv2.convexHull(outlines[0]))
