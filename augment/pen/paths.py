"""Pen paths: the one form in which strokes and traced pictures are varied."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from inkcalc import bitmap
from inkcalc.augment.compiling import Array
from inkcalc.strokes import Strokes

X, Y, RADIUS, DOWN = range(4)
"""A point's columns. Only a path that has been moved has `DOWN`, which is 1 at the first point of each stroke."""

_STROKE_RADIUS = 1.17
"""Pixels at size 28. `bitmap.from_strokes` gives a little more than `bitmap.PEN`, as OpenCV's smoothing adds ink."""
_SPACING = 0.08
_MOST_POINTS = 4000
"""A scribble that would have more gets a wider spacing."""


class Paths(NamedTuple):
    """Many symbols, packed. Each is centred on 0 and 1 long, and its points are about evenly spaced."""

    points: Array
    """Shape (points, 3): x, y, and half the pen's width in pixels of the bitmap."""
    strokes: Array
    """Stroke s has the points from `strokes[s]` up to `strokes[s + 1]`."""
    symbols: Array
    """Symbol n has the strokes from `symbols[n]` up to `symbols[n + 1]`."""
    softness: Array
    """For each symbol, the pixels over which its ink fades into the background."""
    trust: Array
    """For each symbol, how far its strokes may be varied one by one: less, where they are only a guess."""


def spacing(size: int) -> float:
    """The distance between points, as a share of the symbol, at which curves look smooth in a bitmap of this size."""
    return _SPACING * math.sqrt(bitmap.SIZE / size)


def joined(parts: Sequence[Paths]) -> Paths:
    return Paths(
        np.concatenate([part.points for part in parts]),
        starts(np.concatenate([np.diff(part.strokes) for part in parts])),
        starts(np.concatenate([np.diff(part.symbols) for part in parts])),
        np.concatenate([part.softness for part in parts]),
        np.concatenate([part.trust for part in parts]),
    )


def starts(lengths: Sequence[int] | Array) -> Array:
    """Where each of some runs begins when they are laid end to end, and last where they end."""
    return np.concatenate([[0], np.cumsum(lengths, dtype=np.int64)])


def owners(paths: Paths) -> Array:
    """Each point's symbol."""
    return np.repeat(np.arange(len(paths.trust)), np.diff(paths.strokes[paths.symbols]))


def of_strokes(drawings: Sequence[Strokes], size: int) -> Paths:
    """The paths of drawings, with the pen that `bitmap.from_strokes` draws them with."""
    strokes = [stroke for drawing in drawings for stroke in drawing]
    points = np.concatenate([np.zeros((0, 2)), *strokes])
    radius = np.full((len(points), 1), _STROKE_RADIUS * size / bitmap.SIZE)
    ones = np.ones(len(drawings), np.float32)
    first_points, first_strokes = starts(list(map(len, strokes))), starts(list(map(len, drawings)))
    return evened(Paths(np.hstack([points, radius]), first_points, first_strokes, ones, ones), size)


def evened(raw: Paths, size: int) -> Paths:
    """Paths in any coordinates and with any spacing, brought to the form that `Paths` describes."""
    points, firsts = raw.points.astype(np.float64), raw.strokes[raw.symbols]
    if not len(points):
        return raw._replace(points=points.astype(np.float32))
    low, high = (extreme.reduceat(points[:, :2], firsts[:-1]) for extreme in (np.minimum, np.maximum))
    owner = owners(raw)
    longer = np.maximum((high - low).max(1, keepdims=True), 1e-12)
    points[:, :2] = (points[:, :2] - ((low + high) / 2)[owner]) / longer[owner]

    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points[:, :2], axis=0).T) + 1e-9)])
    begins, lengths = along[raw.strokes[:-1]], along[raw.strokes[1:] - 1] - along[raw.strokes[:-1]]
    spacings = np.maximum(np.add.reduceat(lengths, raw.symbols[:-1]) / _MOST_POINTS, spacing(size))
    counts = np.maximum(np.ceil(lengths / np.repeat(spacings, np.diff(raw.symbols))).astype(np.int64), 1) + 1
    strokes = starts(counts)
    place = np.arange(strokes[-1]) - np.repeat(strokes[:-1], counts)
    wanted = np.repeat(begins, counts) + place * np.repeat(lengths / (counts - 1), counts)
    even = np.stack([np.interp(wanted, along, column) for column in points.T], 1)
    return raw._replace(points=even.astype(np.float32), strokes=strokes)
