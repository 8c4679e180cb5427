"""Finding the ink in a picture of one symbol, without its frame, paper, shade and specks."""

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkcalc.bitmap import SIZE, Pixels, fit, pen_width
from inkcalc.errors import InkcalcError

_LEAST_CONTRAST = 12
"""Grey levels. Anything fainter is the paper's grain or a JPEG's noise."""
_PAPER_NOISE = 0.15
"""Ink under this share of the strongest is paper."""
_LARGEST_SIDE = 512
_HAIRLINE = 30
"""A hairline along an edge is at most this many times thinner than the picture."""
_EVEN_SHARE = 0.45
"""Paper is evenly lit if this much of the picture is within `_EVEN_TONE` of its grey, as a share of the contrast."""
_EVEN_TONE = 0.03
_DARKEST_PAPER = 40
"""A darker background is a screen's or a data set's black, which has no shade."""
_CORNER_CONTRAST = 100
"""Grey levels between a corner that was filled in and the picture's mean."""
_CORNERS_BEYOND = 0.85
"""Filled corners lie outside the largest ellipse in the picture, and with their blur outside this share of it."""
_SHEET_SHARE = 0.25
"""A sheet inside a frame covers at least this much of the picture. Turned by 45°, it covers half."""
_LEAST_WRITING = 0.01
"""Of a sheet. Less is a flaw in a solid dot or block."""
_SHEET_FILL = 0.7
"""Writing leaves at least this much of a sheet bare; a bold 8 fills less of its outline."""
_BARE_RIM = 0.9
"""How much of its outline is paper, on a sheet that reaches the picture's edge."""
_RECTANGULAR = 0.95
"""How much of the rectangle round it a sheet fills. An oval fills 0.79."""
_BOX_SPAN = 0.5
"""A printed box spans at least this much of the picture each way."""
_RULED = 0.95
"""How much of a straight side or a true rectangle a printed box fills. Few hands draw so."""
_LEAST_BOXED = 0.25
"""A smaller mark, as a share of the box round it, may be one symbol with it, such as ⊡."""


def from_grey(grey: NDArray[Any], size: int = SIZE) -> Pixels:
    """The bitmap of a picture of one symbol: any size, either polarity, values from 0 to 255."""
    return fit(ink_in(grey)[0], size)


def ink_in(grey: NDArray[Any]) -> tuple[Pixels, bool]:
    """A picture's ink as light on black, at most 512 pixels a side, and whether it was dark."""
    grey = _without_hairlines(grey)
    shrink = _LARGEST_SIDE / max(grey.shape)
    values: NDArray[Any] = np.ascontiguousarray(grey, np.float32)
    if shrink < 1:
        values = cv2.resize(values, [max(1, round(n * shrink)) for n in grey.shape[::-1]], interpolation=cv2.INTER_AREA)
    values = _without_corners(values)
    ink, dark = _ink(values)
    if (inside := _sheet(ink, values)) is not None or (inside := _boxed(ink, values)) is not None:
        ink, dark = _ink(inside)
    outlines, nesting = cv2.findContours(ink, cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)
    if len(outlines) > 1:
        ink = _without_specks(_without_skewed_box(ink, outlines, nesting[0]))
    return ink, dark


def _ink(values: NDArray[Any]) -> tuple[Pixels, bool]:
    paper, contrast = _paper_and_contrast(values)
    if (shade := _shade(values, paper, contrast)) is not None:
        values = values / shade
        paper, contrast = _paper_and_contrast(values)
    if abs(contrast) < _LEAST_CONTRAST:
        raise InkcalcError("blank")
    ink = cv2.addWeighted(values, 255 / contrast, values, 0, -paper * 255 / contrast, dtype=cv2.CV_8U)
    return np.asarray(cv2.threshold(ink, 255 * _PAPER_NOISE, 0, cv2.THRESH_TOZERO)[1], np.uint8), contrast < 0


def _without_hairlines(grey: NDArray[Any]) -> NDArray[Any]:
    """A screenshot or a scan often keeps a hairline along an edge. Ink is never that even from corner to corner."""
    most = min(grey.shape) // _HAIRLINE
    for _ in range(4 if most else 0):
        middle = grey[: most + 1, grey.shape[1] // 2].tolist()
        if max(middle) > min(middle):  # a line that runs the whole way crosses the middle
            rows = grey[: most + 1, most:-most].astype(np.float32)
            marked = np.flatnonzero(np.abs(rows.mean(1) - rows[-1].mean()) > _LEAST_CONTRAST)
            if len(marked) and np.ptp(rows[marked], axis=1).max() < 2 * _LEAST_CONTRAST:
                grey = grey[marked[-1] + 1 :]
        grey = grey.T[::-1]
    return grey


def _without_corners(values: NDArray[Any]) -> NDArray[Any]:
    """Paint over the wedges that turning a picture leaves: all four corners, and nothing near the middle."""
    corners, mean = (np.array([0, 0, -1, -1]), np.array([0, -1, 0, -1])), cv2.mean(values)[0]
    if abs(values.item(0, 0) - mean) < _CORNER_CONTRAST or (np.abs(values[corners] - mean) < _CORNER_CONTRAST).any():
        return values
    paper = float(np.median(values))
    away = np.abs(values - paper)
    pieces = np.asarray(cv2.connectedComponents((away > _PAPER_NOISE * away.item(0, 0)).view(np.uint8))[1])
    wedges = np.isin(pieces, pieces[corners])
    rows, columns = np.nonzero(wedges)
    height, width = values.shape
    if np.hypot((2 * rows + 1) / height - 1, (2 * columns + 1) / width - 1).min() < _CORNERS_BEYOND:
        return values
    rest = (~wedges).view(np.uint8)
    if not _is_rectangle(cv2.convexHull(cv2.findNonZero(rest)), cv2.countNonZero(rest), values.shape):
        return values  # the paper round a bold 0 or a dot
    painted = np.where(wedges, np.float32(paper), values)
    return painted if np.mean(np.abs(painted - paper) > _LEAST_CONTRAST) > _LEAST_WRITING else values


def _sheet(ink: Pixels, values: NDArray[Any]) -> NDArray[Any] | None:
    """The picture with its frame painted as paper, where the frame has passed for paper and the paper for ink.

    That is so when the "ink" is a large rectangle, upright or turned, with some writing in it.
    """
    if cv2.countNonZero(ink) < _SHEET_SHARE * ink.size:
        return None
    solid = (ink > 127).view(np.uint8)
    outlines = cv2.findContours(solid, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]
    large = [outline for outline in outlines if cv2.contourArea(outline) > _SHEET_SHARE * ink.size / 4]
    if not large:
        return None
    hull = cv2.convexHull(np.concatenate(large))
    within = cv2.fillConvexPoly(np.zeros_like(ink), hull, (1,))
    area, bare = cv2.countNonZero(within), cv2.countNonZero(cv2.bitwise_and(within, solid))
    # Writing that runs from edge to edge parts a sheet in two; so does the gap of a bold =, which is wider.
    least_fill = _SHEET_FILL if len(large) == 1 else (1 + _SHEET_FILL) / 2
    if area < _SHEET_SHARE * ink.size or bare < least_fill * area or not _is_rectangle(hull, area, ink.shape):
        return None
    edge = max(ink.shape) // 64 + 1  # where the frame blurs into the paper
    inner = cv2.erode(within, np.ones((2 * edge + 1,) * 2, np.uint8)).astype(bool)
    if np.count_nonzero(inner & ~solid.view(bool)) < _LEAST_WRITING * area:  # a solid block, and no sheet
        return None
    # A bold symbol that is cropped tight reaches the picture's edge too, but its outline has bays and round corners.
    left, top, width, height = cv2.boundingRect(hull)
    if not (left and top and left + width < ink.shape[1] and top + height < ink.shape[0]):
        depth = cv2.distanceTransform(np.pad(within, 1), cv2.DIST_C, 3)[1:-1, 1:-1]
        rim = (depth > 0) & (depth <= 2 * edge - 1)
        if min(ink.shape) < SIZE or solid[rim].mean() < _BARE_RIM:
            return None
    return np.asarray(np.where(inner, values, np.median(values[solid.view(bool)])), np.float32)


def _is_rectangle(hull: NDArray[Any], area: int, shape: tuple[int, ...]) -> bool:
    """Whether a convex outline is a rectangle along one of its own sides, as far as the picture shows it."""
    points = hull[:, 0].astype(np.float64)
    sides = np.roll(points, -1, 0) - points
    for along in sides[np.argsort(-np.hypot(*sides.T))[:8]]:
        axes = np.array([along, (-along[1], along[0])]) / np.hypot(*along)
        low, high = (points @ axes.T).min(0), (points @ axes.T).max(0)
        corners = np.array([low, (high[0], low[1]), high, (low[0], high[1])]) @ axes
        shown = cv2.countNonZero(cv2.fillConvexPoly(np.zeros(shape, np.uint8), np.rint(corners).astype(np.int32), (1,)))
        if area >= _RECTANGULAR * shown:
            return True
    return False


def _boxed(ink: Pixels, values: NDArray[Any]) -> NDArray[Any] | None:
    """What lies inside a printed box, if the picture has one with something in it."""
    left, top, width, height = cv2.boundingRect(ink)
    if width < _BOX_SPAN * ink.shape[1] or height < _BOX_SPAN * ink.shape[0]:
        return None
    near = min(width, height) // 8 + 1
    if np.count_nonzero(ink[top : top + near, left : left + width].max(0)) < _RULED * width:
        return None
    marked = ink[top : top + height, left : left + width] > 0
    spans = []
    for full in (marked.mean(1) >= _RULED, marked.mean(0) >= _RULED):
        before, after = np.flatnonzero(full[:near]), np.flatnonzero(full[::-1][:near])
        if not (len(before) and len(after)):
            return None
        spans.append(slice(before[-1] + 2, len(full) - after[-1] - 2))  # one more, for the line's soft edge
    middle = marked[near:-near, near:-near].astype(np.uint8)  # clear of the wobble of a square that is drawn by hand
    if not middle.size or max(cv2.boundingRect(middle)[2:]) < _LEAST_BOXED * max(width, height):
        return None
    return np.ascontiguousarray(values[top : top + height, left : left + width][spans[0], spans[1]])


def _without_skewed_box(ink: Pixels, outlines: Sequence[NDArray[Any]], nesting: NDArray[Any]) -> Pixels:
    """Drop a printed box that was scanned askew, if the symbol inside does not touch it."""
    for outline, (_, _, first_inside, around) in zip(outlines, nesting, strict=True):
        if around < 0 or first_inside < 0 or (area := cv2.contourArea(outline)) < _BOX_SPAN**2 * ink.size:
            continue
        if area >= _RULED * math.prod(cv2.minAreaRect(outline)[1]):
            within = cv2.erode(cv2.fillPoly(np.zeros_like(ink), [outline], (255,)), np.ones((3, 3), np.uint8))
            inside = np.asarray(cv2.bitwise_and(ink, within), np.uint8)
            if max(cv2.boundingRect(inside)[2:]) >= _LEAST_BOXED * math.sqrt(area):
                return inside
    return ink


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
    if paper < _DARKEST_PAPER:
        return None
    if np.count_nonzero(np.abs(values - paper) < _EVEN_TONE * abs(contrast)) > _EVEN_SHARE * values.size:
        return None
    reach = max(values.shape) // 4 | 1
    soft = cv2.blur(cv2.copyMakeBorder(values, reach, reach, reach, reach, cv2.BORDER_REPLICATE), (3, 3))
    square, inner = np.ones((reach, reach), np.uint8), np.s_[reach:-reach, reach:-reach]
    lit, dim = (cv2.morphologyEx(soft, way, square)[inner] for way in (cv2.MORPH_CLOSE, cv2.MORPH_OPEN))
    # The ink is whichever of dark and light leaves the paper as it is when it is wiped out.
    light = lit if np.median(lit - values) < np.median(values - dim) else dim
    return np.maximum(light / light.max(), 0.1) if light.min() > _DARKEST_PAPER / 2 else None


def _without_specks(ink: Pixels) -> Pixels:
    """Drop marks far smaller than the tip of the pen, which would otherwise stretch the crop."""
    if len(cv2.findContours(ink, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]) > 1:
        areas = np.bincount(pieces := np.asarray(cv2.connectedComponents(ink)[1], int).ravel())
        ink.ravel()[(areas < min(0.25 * pen_width(ink) ** 2, 0.02 * areas[1:].max()))[pieces]] = 0
    return ink
