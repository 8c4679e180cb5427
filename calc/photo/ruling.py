"""Taking the lines of ruled and squared paper out of a picture.

Pictures are of darkness, shape (height, width). `noise`, `level` and `pen` are as in `ink`.
"""

import cv2
import numpy as np

from inkcalc.strokes import Floats

# Their slope
_SEARCH_PIXELS, _SEARCH_POINTS = 120_000, 8000  # more add time, and no precision
_SLOPES = np.tan(np.radians(np.arange(-25, 25.1, 0.5)))
_BIN = 4  # pixels that a straight line may wander

# Following them
_PALEST, _PALEST_SIGMAS = 0.15, 2.5  # of the level, and above the noise: paler ruling is never taken for ink
_STRETCHES, _STRETCH_PENS = 10, 12  # a line is followed in tenths of the width, each longer than a symbol's stroke
_SMOOTHING, _PLAY = 7, 5  # pixels along a line, to bridge dots; and up and down, as it bends
_BAND = 60  # a line stays within this part of the width, up and down
_SHORTEST_ROW = 0.3  # of the width: rows at a corner of the sheared picture count as this long
_SPAN, _FAINT_SPAN = 0.7, 0.6  # the share of a row that makes it ruled; and that dark ruling is taken from
_LEAST_LINES, _WHOLE_SPAN = 3, 0.97  # fewer lines are ruling only if one runs from edge to edge

# Ruling as dark as the pen
_DARK = 0.6  # of the level
_LEAST_DARK_LINES = 4  # enough to see that they are evenly spaced...
_SPACING_PLAY, _EVEN_SHARE = 0.15, 0.7  # ...which is so if this share of the gaps is within this of the usual one

# Taking them out
_USUAL_PERCENTILE = 80  # of a line's pixels: its middle, but not where ink crosses it
_MARGIN = 1.15  # a line is darker in places than its measure
_DARKER, _DARKER_SIGMAS = 1.25, 2  # than the ruling, for a pixel on it to be ink
_BRIDGE_PENS, _BRIDGE_PIXELS = 2, 5  # the gap that a line leaves in a stroke


def without_ruling(darkness: Floats, noise: float, level: float, pen: float) -> Floats:
    """`darkness` less the straight lines that run across the whole sheet, in either direction."""
    reach = round(_BRIDGE_PENS * pen + _BRIDGE_PIXELS) | 1
    found = []
    if (across := _ruling(darkness, noise, level, pen)) is not None:
        found.append((across, (reach, 1)))
    if (down := _ruling(np.ascontiguousarray(darkness.T), noise, level, pen)) is not None:
        found.append((down.T, (1, reach)))
    if not found:
        return darkness
    ruled = np.max([lines for lines, _ in found], 0)
    cleared = np.where(darkness > _DARKER * ruled + _DARKER_SIGMAS * noise, darkness, 0)
    # A stroke that crosses a line as dark as itself has lost the crossing; ink on both sides brings it back.
    for lines, kernel in found:
        bridged = cv2.morphologyEx(cleared, cv2.MORPH_CLOSE, np.ones(kernel, np.uint8))
        cleared = np.where(lines > 0, np.minimum(bridged, darkness), cleared)
    return np.asarray(cleared, np.float32)


def _ruling(darkness: Floats, noise: float, level: float, pen: float) -> Floats | None:
    """The darkness of the nearly level lines at each pixel; None if there are none that matter."""
    height, width = darkness.shape
    floor = max(_PALEST * level, _PALEST_SIGMAS * noise)
    if (slope := _slope(darkness, floor)) is None:
        return None
    shear = np.array([[1, 0, 0], [-slope, 1, slope * width / 2 + abs(slope) * width / 2]])
    sheared = cv2.warpAffine(darkness, shear, (width, height + round(abs(slope) * width)), borderValue=(-1,))
    inside = sheared >= 0
    # Lines bend and converge, so each is followed in stretches, with some play up and down.
    stretch = max(width // _STRETCHES, round(_STRETCH_PENS * pen)) | 1
    played = cv2.dilate(cv2.blur(np.maximum(sheared, 0), (_SMOOTHING, 1)), np.ones((_PLAY, 1), np.uint8))
    long = cv2.morphologyEx(np.where(inside, played, 1), cv2.MORPH_OPEN, np.ones((1, stretch), np.uint8)) * inside
    band = cv2.dilate((long > floor / 2).view(np.uint8), np.ones((max(width // _BAND, 3) | 1, 1), np.uint8))
    spanned = (band * inside).sum(1) / np.maximum(inside.sum(1), _SHORTEST_ROW * width)
    rows = spanned > _SPAN
    starts = np.flatnonzero(np.diff(rows.astype(int), prepend=0) == 1)
    found = long[rows][long[rows] > floor / 2]
    if not found.size or (len(starts) < _LEAST_LINES and spanned.max() < _WHOLE_SPAN):
        return None
    # A fraction bar is long too, but only ruling has the darkness that most lines share.
    usual = float(np.percentile(found, _USUAL_PERCENTILE))
    if usual > _DARK * level:
        # In a tight crop, brackets and ones span the picture too; ruling as dark as they are must be evenly spaced.
        if len(starts) < _LEAST_DARK_LINES:
            return None
        spacing = np.diff(starts)
        if np.mean(np.abs(spacing / np.median(spacing) - 1) < _SPACING_PLAY) < _EVEN_SHARE:
            return None
        long[spanned <= _FAINT_SPAN] = 0
    ruled = _MARGIN * np.minimum(cv2.dilate(long, np.ones((1, stretch // 2 | 1), np.uint8)), usual)
    return np.asarray(cv2.warpAffine(ruled, shear, (width, height), flags=cv2.WARP_INVERSE_MAP | cv2.INTER_LINEAR))


def _slope(darkness: Floats, floor: float) -> float | None:
    """The slope at which ridges darker than `floor` line up best; None if there are too few to cross the picture."""
    height, width = darkness.shape
    step = max(1, round((darkness.size / _SEARCH_PIXELS) ** 0.5))
    # A level line is a ridge: darker than what lies just above and below it.
    columns = darkness[:, ::step]
    ys, xs = np.nonzero((columns[1:-1] > floor) & (columns[1:-1] >= columns[:-2]) & (columns[1:-1] > columns[2:]))
    if len(xs) < columns.shape[1] / 2:
        return None
    every = 1 + len(xs) // _SEARCH_POINTS
    ys, xs = ys[::every] + 1, xs[::every] * step - width / 2
    heights = (ys - _SLOPES[:, None] * xs + (height + width)).astype(np.int64)  # the offset keeps them positive
    return float(_SLOPES[np.argmax([(np.bincount(row // _BIN) ** 2).sum() for row in heights])])
