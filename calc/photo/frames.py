"""Boxes, rings and rules. They are larger than the network can see at once, so it may take a side for a symbol.

They are taken out of its hands whole, and given to the reader as strokes, just as a pen's are.
"""

import cv2
import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.calc.photo.planes import CELL, UNIT
from inkcalc.calc.photo.views import PhotoView
from inkcalc.strokes import Stroke
from inkcalc.tracing import trace

_INK = 0.4  # the chance of writing and of other marks together
_LEAST_SIDE = 1.25  # in units: the height of a ring round one digit
_RIM = 5  # cells: the width of the band, round a frame's hull, in which it lies
_ON_RIM, _UNBROKEN = 0.85, 0.9  # the share of its ink in that band, and the share of the hull that its ink follows
_LEAST_HELD = 8  # cells of other ink
_LEAST_LENGTH, _MOST_DEPTH = 3.0, 0.45  # in units, of an underline or an upright bar
_DISPUTED = (0.2, 0.85)  # the share of it that is taken for other marks, where the rest is taken for writing


def without_frames(view: PhotoView) -> tuple[PhotoView, list[Stroke]]:
    """The view with no ink on its frames, and their strokes in its pixels."""
    ink = (view.marks + view.cell_writing > _INK).view(np.uint8)
    _, pieces, stats, _ = cv2.connectedComponentsWithStats(ink)
    framing = np.zeros(ink.shape, np.uint8)
    for number in np.flatnonzero(stats[:, 2:4].max(1) * CELL > _LEAST_SIDE * UNIT).tolist()[1:]:
        left, top, width, height, _ = stats[number]
        window = np.s_[top : top + height, left : left + width]
        own = (pieces[window] == number).view(np.uint8)
        if _is_rule(own, float(view.marks[window][own > 0].mean())) or _is_round(own, ink[window] - own):
            framing[window] |= own
    if not framing.any():
        return view, []
    strokes = [stroke * CELL for stroke in trace(framing)]
    return view.without(cv2.dilate(framing, np.ones((3, 3), np.uint8)) > 0), strokes


def _is_rule(own: Pixels, marked: float) -> bool:
    depth, length = np.sort(own.shape) * CELL / UNIT
    return bool(length > _LEAST_LENGTH and depth < _MOST_DEPTH and _DISPUTED[0] < marked < _DISPUTED[1])


def _is_round(own: Pixels, others: Pixels) -> bool:
    """Whether one piece of ink runs round the `others`, and does little else. Both are masks (rows, columns)."""
    if min(own.shape) * CELL < _LEAST_SIDE * UNIT:
        return False
    hull = cv2.convexHull(np.argwhere(own)[:, ::-1].astype(np.int32))
    outline = cv2.polylines(np.zeros_like(own), [hull], True, (1,))
    band = np.ones((_RIM, _RIM), np.uint8)
    held = np.count_nonzero(others * cv2.fillConvexPoly(np.zeros_like(own), hull, (1,)))
    on_rim, followed = cv2.dilate(outline, band)[own > 0].mean(), cv2.dilate(own, band)[outline > 0].mean()
    return bool(held >= _LEAST_HELD and on_rim > _ON_RIM and followed > _UNBROKEN)
