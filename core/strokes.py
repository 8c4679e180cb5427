"""Strokes: arrays of shape (points, 2) holding x and y, with y pointing down."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcalc import limits
from inkcalc.errors import InkcalcError

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Stroke = Floats
Strokes = Sequence[Stroke]

POINTS = 32
"""Points a stroke has once it is resampled for the reader."""


def checked(raw: Iterable[Any]) -> list[Stroke]:
    """Strokes from nested lists of untrusted numbers. Columns after x and y, and empty strokes, are dropped."""
    try:
        arrays = [np.asarray(points, np.float64) for points in raw]
    except (TypeError, ValueError, OverflowError) as error:
        raise InkcalcError("a stroke is not a list of points") from error
    arrays = [points for points in arrays if points.size]
    if any(points.ndim != 2 or points.shape[1] < 2 for points in arrays):
        raise InkcalcError("a point needs an x and a y")
    if len(arrays) > limits.STROKES:
        raise InkcalcError(f"more than {limits.STROKES:,} strokes")
    if sum(map(len, arrays)) > limits.POINTS:
        raise InkcalcError(f"more than {limits.POINTS:,} points")
    strokes: list[Stroke] = [points[:, :2] for points in arrays]
    if strokes and not (np.abs(np.concatenate(strokes)) <= limits.COORDINATE).all():
        raise InkcalcError(f"a coordinate is not a number between ±{limits.COORDINATE:g}")
    return strokes


def bounds(strokes: Strokes) -> Floats:
    """(left, top, right, bottom) around all the strokes."""
    points = np.concatenate(strokes)
    return np.concatenate([points.min(0), points.max(0)])


def boxes(strokes: Strokes) -> Floats:
    """(left, top, right, bottom) of each stroke, shape (strokes, 4)."""
    points = np.concatenate(strokes)
    starts = np.cumsum([0, *map(len, strokes[:-1])])
    return np.concatenate([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)], 1)


def unit_length(of_boxes: Floats) -> float:
    """The size of the writing: the median longer side of the boxes, leaving dots out."""
    sizes = np.sort((of_boxes[:, 2:] - of_boxes[:, :2]).max(1))
    sizes = sizes[sizes >= 0.15 * sizes[(len(sizes) * 4) // 5]]
    return float(sizes[(len(sizes) - 1) // 2] + sizes[len(sizes) // 2]) / 2 or float(sizes[-1]) or 1.0


def resample(strokes: Strokes, count: int = POINTS) -> Floats:
    """Each stroke as `count` points evenly spaced along it, shape (strokes, count, 2)."""
    points = np.concatenate(strokes)
    ends = np.cumsum([len(stroke) for stroke in strokes])
    starts = np.concatenate([[0], ends[:-1]])
    along = np.concatenate([[0], np.cumsum(np.hypot(*np.diff(points, axis=0).T))])
    wanted = np.linspace(along[starts], along[ends - 1], count, axis=1)
    return np.stack([np.interp(wanted, along, points[:, axis]) for axis in (0, 1)], -1)


def standardise(strokes: Strokes) -> Floats:
    """Resampled strokes that start at the origin and have unit length 1, whatever the device's coordinates."""
    each = boxes(strokes)
    return np.asarray((resample(strokes) - each[:, :2].min(0)) / unit_length(each), np.float32)


def smooth(stroke: Stroke) -> Stroke:
    """The stroke with its corners cut twice (Chaikin's method), which hides a low sampling rate."""
    for _ in range(2 if len(stroke) > 2 else 0):
        first, second = stroke[:-1], stroke[1:]
        cut = np.stack([0.75 * first + 0.25 * second, 0.25 * first + 0.75 * second], 1).reshape(-1, 2)
        stroke = np.concatenate([stroke[:1], cut, stroke[-1:]])
    return stroke


def group_boxes(points: Floats, owner: Ints) -> Floats:
    """The box of each group of resampled strokes. `owner` numbers the groups from 0, leaving none out."""
    order = np.argsort(owner, kind="stable")
    starts = np.searchsorted(owner[order], np.arange(owner[order[-1]] + 1))
    # Reducing along the last axis is several times faster than across it.
    planes = points[order].transpose(0, 2, 1).copy()
    return np.concatenate([np.minimum.reduceat(planes.min(2), starts), np.maximum.reduceat(planes.max(2), starts)], 1)
