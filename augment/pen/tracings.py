"""Pen paths for pictures. A picture does not say how its pen moved, so it is traced in several ways.

The first tracing follows the middle of the bitmap's ink. The others look closer, from other sides, and take thick ink
for strokes that have run together. Each is wrong in its own places, and together they teach nearly as much as strokes.
"""

from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np

from inkcalc import bitmap
from inkcalc.augment.compiling import Array, F
from inkcalc.augment.pen import paths, skeleton
from inkcalc.augment.pen.paths import RADIUS, Paths
from inkcalc.bitmap import Pixels
from inkcalc.errors import InkcalcError

_FIRST_SIDE = 2 * bitmap.SIZE
"""The first tracing is made at this size or the bitmap's own, whichever is larger. At 28 a skeleton is too coarse."""
_LATER_SIDE = 3 * bitmap.SIZE
_DEEPEST_LINES = (1.25, 1.15, 1.35, 1.2, 1.5, 1.1, 1.3)
"""For each later tracing: ink that lies more than this many pen radii from the paper is more than one stroke."""
_CORE = 2.3
"""Ink deeper than this many radii is the inside of a filled shape, and gets strokes of its own."""
_RIM = 1
"""Pixels of depth that are never cut out, so that even the faintest picture has something left to trace."""
_PEN_RANK = 0.35
"""A picture's pen is as wide as this quantile of its ink, since strokes that run together only look wider."""
_MOST_TRACINGS = 4096
"""In a set, unless it has more pictures. They take a third of a second; a large set needs few variants of each."""

_INK_SHARE = 0.7
"""Ink is at least this share of the lightest pixel near it, which keeps faint lines."""
_VALLEY = 0.96
"""Where it is less than this share of the ink on both sides, two strokes have run together and are parted."""
_FAINTEST = 50
_BRIGHT = 200
"""A bitmap whose lightest pixel is darker than this is brightened first."""
_SOFTNESS = (0.05, 2)
_FIRST_TRUST, _LATER_TRUST = 0.55, 0.8
"""Traced strokes need not be the writer's, and at full freedom a dense symbol falls apart."""
_AT_ONCE = 64


def count_for(pictures: int) -> int:
    """How many tracings each picture gets, in a set that has this many."""
    return min(max(_MOST_TRACINGS // max(pictures, 1), 1), 1 + len(_DEEPEST_LINES))


def of_pictures(images: Pixels, count: int, size: int, workers: int) -> Paths:
    """`count` tracings of each bitmap, for drawing at `size`: all the first ones, then all the second, and so on.

    `images` has shape (samples, side, side).
    """

    def traced(first: int) -> list[Paths]:
        some = slice(first, first + _AT_ONCE)
        return _tracings(_brightened(images[some]), count, size)

    with ThreadPoolExecutor(workers) as pool:
        parts = list(pool.map(traced, range(0, len(images), _AT_ONCE)))
    return paths.joined([part[number] for number in range(count) for part in parts])


def warm_up() -> None:
    """Compile the kernel, or read it from disk."""
    _tracings(bitmap.dot()[None], 1, bitmap.SIZE)


def _tracings(images: Pixels, count: int, size: int) -> list[Paths]:
    softness = _softness(images)
    found = [_traced(_enlarged(images, _FIRST_SIDE), softness, size)]
    if count == 1:
        return found
    large = _enlarged(images, _LATER_SIDE)
    pens = _pen_radii(found[0]) * large.shape[1] / size
    for turns, deepest in enumerate(_DEEPEST_LINES[: count - 1], 1):
        cut = np.maximum(deepest * pens, _RIM), _CORE * pens
        tracing = _traced(np.rot90(large, turns, (1, 2)), softness, size, cut)
        for _ in range(turns):  # a quarter turn back
            tracing.points[:, :2] = tracing.points[:, 1::-1] * (-1, 1)
        found.append(tracing)
    return found


def _traced(images: Pixels, softness: Array, size: int, cut: tuple[Array, Array] | None = None) -> Paths:
    """One tracing of each picture. No path runs through ink whose depth lies between the two arrays of `cut`."""
    margin = (skeleton.MARGIN, skeleton.MARGIN)
    greys = np.pad(images, ((0, 0), margin, margin))
    inks = _ink(greys)
    followed = inks.copy()
    if cut:
        depths = cv2.distanceTransform(_column(inks), cv2.DIST_L2, 5)
        depths = cv2.GaussianBlur(depths, (3, 3), 0).reshape(inks.shape)
        followed[(depths > cut[0][:, None, None]) & (depths < cut[1][:, None, None])] = 0
    points, strokes, symbols = skeleton.trace(greys, inks, followed)
    points[:, RADIUS] *= size / images.shape[1]
    trust = np.full_like(softness, _LATER_TRUST if cut else _FIRST_TRUST)
    return paths.evened(Paths(points, strokes, symbols, softness, trust), size)


def _brightened(images: Pixels) -> Pixels:
    peaks = images.max((1, 2), keepdims=True)
    if not peaks.all():
        raise InkcalcError("a bitmap is blank")
    if peaks.min() >= _BRIGHT:
        return images
    return np.where(peaks < _BRIGHT, images * (F(255) / peaks), images).astype(np.uint8)


def _enlarged(images: Pixels, least_side: int) -> Pixels:
    side = max(least_side, images.shape[1])
    column = cv2.resize(_column(images), (side, side * len(images)), interpolation=cv2.INTER_CUBIC)
    return np.asarray(column, np.uint8).reshape(-1, side, side)


def _ink(greys: Pixels) -> Pixels:
    """1 where there is ink."""
    grey, near = _column(greys), np.ones((5, 5), np.uint8)
    lightest = cv2.dilate(grey, near)
    edge = cv2.convertScaleAbs(lightest, alpha=_INK_SHARE)
    valley = cv2.convertScaleAbs(cv2.erode(lightest, near), alpha=_VALLEY)
    return np.asarray((grey > cv2.max(edge, valley)) & (grey > _FAINTEST)).view(np.uint8).reshape(greys.shape)


def _softness(images: Pixels) -> Array:
    """Across an edge that fades over s pixels, v(1 - v) adds up to s/6; the gradient adds up to the edge's length."""
    side = images.shape[1]
    values = images.reshape(len(images), -1) / F(255)
    here = values[:, :-side]
    across, down = values[:, 1 : 1 - side] - here, values[:, side:] - here
    outline = np.sqrt(across * across + down * down).sum(1) + F(1e-6)
    return np.asarray(np.clip(6 * (values * (1 - values)).sum(1) / outline, *_SOFTNESS))


def _pen_radii(traced: Paths) -> Array:
    radii, firsts = traced.points[:, RADIUS], traced.strokes[traced.symbols]
    ranked = radii[np.lexsort((radii, paths.owners(traced)))]
    return np.asarray(ranked[firsts[:-1] + (_PEN_RANK * np.diff(firsts)).astype(np.int64)])


def _column(images: Array) -> Array:
    """Pictures one under another, so that OpenCV does them all in one call."""
    return images.reshape(-1, images.shape[2])
