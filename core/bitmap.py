"""The bitmap: 28×28, 8-bit grey, light ink on black, fitted to 20×20 and centred by mass, as MNIST is."""

from functools import cache, lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkcalc.errors import InkcalcError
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

_OVERSAMPLE = 4
_SUBPIXEL_BITS = 4
_LEAST_CONTRAST = 12
_PAPER_NOISE = 0.15
_LARGEST_SIDE = 512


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


def from_grey(grey: NDArray[Any]) -> Pixels:
    """The bitmap of a picture of one symbol: any size, either polarity, values from 0 to 255."""
    grey = _without_frame(grey)
    shrink = _LARGEST_SIDE / max(grey.shape)
    values: NDArray[Any] = np.ascontiguousarray(grey, np.float32)
    if shrink < 1:
        values = cv2.resize(values, [max(1, round(n * shrink)) for n in grey.shape[::-1]], interpolation=cv2.INTER_AREA)
    paper, contrast = _paper_and_contrast(values)
    if (shade := _shade(values, paper, contrast)) is not None:
        values = values / shade
        paper, contrast = _paper_and_contrast(values)
    if abs(contrast) < _LEAST_CONTRAST:
        raise InkcalcError("blank")
    ink = cv2.convertScaleAbs(cv2.max((values - paper) * (255 / contrast), 0.0))
    return fit(_without_specks(np.asarray(cv2.threshold(ink, 255 * _PAPER_NOISE, 0, cv2.THRESH_TOZERO)[1], np.uint8)))


def _without_frame(grey: NDArray[Any]) -> NDArray[Any]:
    """A screenshot or a scan often keeps a hairline along an edge. Ink is never that even from corner to corner."""
    most = min(grey.shape) // 30
    for _ in range(4 if most else 0):
        rows = grey[: most + 1, most:-most].astype(np.float32)
        marked = np.flatnonzero(np.abs(rows.mean(1) - rows[-1].mean()) > _LEAST_CONTRAST)
        if len(marked) and np.ptp(rows[marked], axis=1).max() < 2 * _LEAST_CONTRAST:
            grey = grey[marked[-1] + 1 :]
        grey = np.rot90(grey)
    return grey


@lru_cache(maxsize=64)
def _rim(height: int, width: int) -> NDArray[Any]:
    """Flat indices of the edge pixels. Tightly cropped ink seldom touches the corners, so they count for more."""
    at = np.arange(height * width).reshape(height, width)
    corners = np.repeat(at[[0, 0, -1, -1], [0, -1, 0, -1]], max(height, width) // 2)
    return np.concatenate([at[0], at[-1], at[:, 0], at[:, -1], corners])


def _paper_and_contrast(values: NDArray[Any]) -> tuple[float, float]:
    """The paper's grey, and how far the ink lies from it: below zero for dark ink."""
    rim = values.take(_rim(*values.shape))
    rim.sort()
    paper = (rim.item(len(rim) // 2 - 1) + rim.item(len(rim) // 2)) / 2
    darkest, lightest, _, _ = cv2.minMaxLoc(values)
    return paper, lightest - paper if lightest - paper > paper - darkest else darkest - paper


def _shade(values: NDArray[Any], paper: float, contrast: float) -> NDArray[Any] | None:
    """The light on a photo of paper, from 0 to 1; None if the background is even."""
    if paper < 40 or np.count_nonzero(np.abs(values - paper) < 0.03 * abs(contrast)) > 0.45 * values.size:
        return None
    reach = max(values.shape) // 4 | 1
    soft = cv2.blur(cv2.copyMakeBorder(values, reach, reach, reach, reach, cv2.BORDER_REPLICATE), (3, 3))
    square, inner = np.ones((reach, reach), np.uint8), np.s_[reach:-reach, reach:-reach]
    lit, dim = (cv2.morphologyEx(soft, way, square)[inner] for way in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN))
    # The ink is whichever of dark and light leaves the paper as it is when it is wiped out.
    light = lit if np.median(lit - values) < np.median(values - dim) else dim
    return np.maximum(light / light.max(), 0.1) if light.min() > 20 else None


def fit(ink: Pixels) -> Pixels:
    """Crop, scale and centre light ink on black. Every bitmap is made here."""
    left, top, width, height = cv2.boundingRect((ink > 63).view(np.uint8))
    crop: NDArray[Any] = ink[top : top + height, left : left + width]
    longer = max(width, height)
    if longer <= 3 or (min(width, height) > 0.55 * longer and _is_solid(crop)):
        return dot().copy()
    missing = round(THINNEST_PEN * longer / FITTED - pen_width(crop))
    if missing > 0:
        before, after = missing // 2, missing - missing // 2
        crop = cv2.copyMakeBorder(crop, before, after, before, after, cv2.BORDER_CONSTANT)
        crop = cv2.dilate(crop, cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (missing + 1, missing + 1)))
    scale = FITTED / max(crop.shape)
    height, width = (max(1, round(side * scale)) for side in crop.shape)
    small = cv2.resize(crop, (width, height), interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR)
    small = cv2.convertScaleAbs(small, alpha=255 / max(int(small.max()), 1))
    moments = cv2.moments(small)
    mass = max(moments["m00"], 1)
    top, left = _offset(moments["m01"] / mass, height), _offset(moments["m10"] / mass, width)
    bitmap = np.zeros((SIZE, SIZE), np.uint8)
    bitmap[top : top + height, left : left + width] = small
    return bitmap


def pen_width(ink: Pixels) -> float:
    """The mean width of the ink in pixels: twice its area over its outline."""
    solid = cv2.copyMakeBorder((ink > 100).view(np.uint8), 1, 1, 1, 1, cv2.BORDER_CONSTANT)
    edges = np.count_nonzero(solid[1:] != solid[:-1]) + np.count_nonzero(solid[:, 1:] != solid[:, :-1])
    # Counting pixel edges overstates an outline of mixed directions by 4/π.
    return float(2 * np.count_nonzero(solid) / max(edges * np.pi / 4, 1))


@cache
def dot() -> Pixels:
    """The bitmap of a dot: a small disc, however large the dot was drawn or cropped."""
    y, x = np.mgrid[:SIZE, :SIZE] - (SIZE - 1) / 2
    return np.asarray(np.clip(3.0 - np.hypot(x, y), 0, 1) * 255, np.uint8)


def _offset(centre: float, length: int) -> int:
    return min(max(round(SIZE / 2 - centre), 1), SIZE - 1 - length)


def _is_solid(crop: Pixels) -> bool:
    """Whether the ink is one filled blob, with no hole and no arms."""
    solid = (crop > 63).view(np.uint8)
    area = np.count_nonzero(solid)
    if area < 0.55 * solid.size:
        return False
    outlines, _ = cv2.findContours(solid, cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    return len(outlines) == 1 and cv2.contourArea(outlines[0]) >= 0.9 * cv2.contourArea(cv2.convexHull(outlines[0]))


def _without_specks(ink: Pixels) -> Pixels:
    """Drop marks far smaller than the tip of the pen, which would otherwise stretch the crop."""
    if len(cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]) > 1:
        areas = np.bincount(pieces := np.asarray(cv2.connectedComponents(ink)[1], int).ravel())
        ink.ravel()[(areas < min(0.25 * pen_width(ink) ** 2, 0.02 * areas[1:].max()))[pieces]] = 0
    return ink
