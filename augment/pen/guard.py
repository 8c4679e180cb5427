"""What a variant must keep of its original, or it may no longer be the same symbol."""

from typing import NamedTuple

import numpy as np

from inkcalc.augment.compiling import Array, F, step
from inkcalc.augment.pen.paths import Paths, X, Y

ANY_EULER = 1 << 30

_ANY_BOW = F(1e9)
_SIMPLE = 3.2
"""In symbols with more ink than this, in lengths of their own size, strokes touch and part from one real drawing to
the next. Holding them still would teach less."""
_SHALLOW = 1.5
"""A lone stroke is a line or an arc if it is at most this many times as long as its chord."""
_PLAIN_ARC = 0.07
"""The bow that parts lines from arcs: in CROHME, nine in ten 1s have less, and nine in ten brackets more."""
_LINE_PLAY = 0.015
"""How far a line's bow may change. An arc's may do anything but fall below `_PLAIN_ARC`."""


class Guards(NamedTuple):
    """Each array has a value for each sample."""

    rotation: Array
    """The class's limit, in radians."""
    euler: Array
    """Its pieces of ink less its holes, so that a ÷ keeps its dots and a 6 its loop; or `ANY_EULER`."""
    least_bow: Array
    most_bow: Array
    """So that a bracket does not flatten into a 1, nor a 1 bend into a bracket."""

    @property
    def shallow(self) -> Array:
        """Which samples are a lone line or arc."""
        return np.asarray((self.least_bow > -_ANY_BOW) | (self.most_bow < _ANY_BOW))


def unguarded(rotation: Array) -> Guards:
    count = len(rotation)
    return Guards(rotation.astype(F), np.full(count, ANY_EULER), np.full(count, -_ANY_BOW), np.full(count, _ANY_BOW))


def guards(paths: Paths, symbols: Array, rotation: Array, eulers: Array, bows: Array) -> Guards:
    """For the samples that are these `symbols` of `paths`. `eulers` and `bows` are theirs when drawn with no change."""
    points, starts = paths.points[:, :2], paths.strokes[paths.symbols]
    steps = np.hypot(*np.diff(points, axis=0, prepend=points[:1]).T)
    steps[paths.strokes[:-1]] = 0
    lengths, chords = np.add.reduceat(steps, starts[:-1]), np.hypot(*(points[starts[1:] - 1] - points[starts[:-1]]).T)
    shallow = ((np.diff(paths.symbols) == 1) & (lengths < _SHALLOW * chords))[symbols]
    simple = lengths[symbols] < _SIMPLE

    found, line = unguarded(rotation), shallow & (np.abs(bows) < _PLAIN_ARC)
    found.least_bow[line], found.most_bow[line] = bows[line] - _LINE_PLAY, bows[line] + _LINE_PLAY
    found.least_bow[shallow & (bows >= _PLAIN_ARC)] = _PLAIN_ARC
    found.most_bow[shallow & (bows <= -_PLAIN_ARC)] = -_PLAIN_ARC
    found.euler[simple] = eulers[simple]
    return found


@step
def bow(path: Array) -> np.float32:
    """How far a stroke lies to one side of its chord on average, as a share of the chord."""
    x, y, area = path[0, X], path[0, Y], F(0)
    for i in range(1, len(path)):
        area += (path[i - 1, X] - x) * (path[i, Y] - y) - (path[i, X] - x) * (path[i - 1, Y] - y)
    return F(area / F(2) / ((path[-1, X] - x) ** 2 + (path[-1, Y] - y) ** 2 + F(1e-3)))


@step
def hold_bow(path: Array, least: np.float32, most: np.float32) -> None:
    """Bend a stroke whose bow is out of bounds back, to as far inside them as it was outside."""
    found = bow(path)
    if least <= found <= most:
        return
    mirrored = F(2) * min(max(found, least), most) - found
    last, change = len(path) - 1, min(max(mirrored, least), most) - found
    across, down = path[last, Y] - path[0, Y], path[0, X] - path[last, X]
    for i in range(1, last):
        along = F(i) / F(last)
        offset = change * F(6) * along * (F(1) - along)  # a parabola whose mean is `change`
        path[i, X], path[i, Y] = path[i, X] + offset * across, path[i, Y] + offset * down
