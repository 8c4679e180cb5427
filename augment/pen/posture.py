"""Changes to a whole symbol: bending, proportions, slant, rotation and the pen's width."""

import math
from typing import NamedTuple

import numpy as np

from inkcalc.augment.compiling import Array, F, below, normal, step, uniform
from inkcalc.augment.pen.chance import FIELD_SIDE, FIELD_SPAN, field_at
from inkcalc.augment.pen.paths import RADIUS, X, Y

_BEND_SPAN = F(0.35)
"""The share of the symbol over which the bending stays alike."""
_PROPORTIONS = F(0.5)
"""How far the middle of the symbol slides towards one side, beside the bending."""
_THIN_BEND = F(0.25)
_THICK = F(0.6)
"""A line is bent sideways only `_THIN_BEND` as much as a symbol this wide, or a 1 would become a bracket."""
_STEEPEST = F(1)
_SLANT_LIMIT = F(1.5)
"""Times the class's limit of rotation: a slant leaves the level strokes as they are, so it confuses less."""
_FIELD_MARGIN = 32


class Amounts(NamedTuple):
    """`Settings` in the units of a path, whose symbol is 1 long, and of the bitmap that is drawn."""

    rotation: np.float32
    shear: np.float32
    scale: np.float32
    shift: np.float32
    elastic: np.float32
    pen: np.float32
    noise: np.float32
    hand: np.float32
    thinnest: np.float32
    """The radius below which a pen is not narrowed."""


@step
def bend(path: Array, elastic: np.float32, field: Array, state: Array) -> None:
    """Move nearby points alike, so that strokes which cross or meet still do. `path` has shape (points, 4)."""
    wide = high = F(0)
    for i in range(len(path)):
        wide, high = max(wide, F(2) * abs(path[i, X])), max(high, F(2) * abs(path[i, Y]))
    across = elastic * min(_THIN_BEND + (F(1) - _THIN_BEND) * wide / _THICK, F(1))
    down = elastic * min(_THIN_BEND + (F(1) - _THIN_BEND) * high / _THICK, F(1))
    u, v, p, q = _somewhere(state), _somewhere(state), _somewhere(state), _somewhere(state)
    slide_x, slide_y, squeeze_x, squeeze_y = normal(state), normal(state), normal(state), normal(state)
    for i in range(len(path)):
        x, y = _within(path[i, X], F(1)), _within(path[i, Y], F(1))
        at_x, at_y = x * F(FIELD_SPAN) / _BEND_SPAN, y * F(FIELD_SPAN) / _BEND_SPAN
        # From -1 to 1 over the symbol. Sliding along the axes keeps level and upright strokes straight.
        x, y = _within(F(2) * x, F(1)), _within(F(2) * y, F(1))
        slid_x, slid_y = (F(1) - x * x) * (slide_x + squeeze_x * x), (F(1) - y * y) * (slide_y + squeeze_y * y)
        path[i, X] += across * (field_at(field, u + at_x, v + at_y) + _PROPORTIONS * slid_x * min(wide, F(1)))
        path[i, Y] += down * (field_at(field, p + at_x, q + at_y) + _PROPORTIONS * slid_y * min(high, F(1)))


@step
def pose(path: Array, amounts: Amounts, strength: np.float32, limit: np.float32, state: Array) -> None:
    """Stretch, slant and turn a path, and change its pen. `limit` is the class's largest rotation, in radians."""
    wide = F(math.exp(strength * amounts.scale * uniform(state)))
    slant = min(strength * amounts.shear, F(math.tan(min(_SLANT_LIMIT * limit, _STEEPEST)))) * uniform(state)
    angle = min(strength * amounts.rotation, limit) * uniform(state)
    cos, sin, pen = F(math.cos(angle)), F(math.sin(angle)), strength * amounts.pen * uniform(state)
    for i in range(len(path)):
        x, y = path[i, X] * wide - slant * path[i, Y], path[i, Y]
        path[i, X], path[i, Y] = cos * x - sin * y, sin * x + cos * y
        path[i, RADIUS] = max(path[i, RADIUS] + pen, min(path[i, RADIUS], amounts.thinnest))


@step
def _somewhere(state: Array) -> np.float32:
    return F(_FIELD_MARGIN + below(state, FIELD_SIDE - 2 * _FIELD_MARGIN))


@step
def _within(value: np.float32, limit: np.float32) -> np.float32:
    return min(max(value, -limit), limit)
