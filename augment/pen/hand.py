"""How another hand would have drawn a stroke.

Lengths are shares of the symbol's size and angles are radians. Amounts are standard deviations at `hand` = 1, chosen
by the errors of a plain network on other writers (benchmarks/strangers.py). A path has shape (points, 4).
"""

import math

import numpy as np

from inkcalc.augment.compiling import Array, F, below, normal, step, uniform
from inkcalc.augment.pen.chance import WAVE_SPAN, wave_at
from inkcalc.augment.pen.paths import DOWN, RADIUS, X, Y

_TURN = F(0.1)
"""Of the pen's direction, along a straight stroke."""
_CURLY_TURN = F(0.15)
"""That much more along a curly one, which people copy less exactly."""
_STRETCH = F(0.28)
"""Of the pen's steps, in the logarithm."""
_SPAN = F(0.3)
"""The length of stroke over which turning and stretching stay alike."""
_RETURN = F(0.8)
"""The share of the drift at a stroke's end that is taken back, so that loops stay about closed."""

_END = F(0.08)
"""By which each end is cut or extended."""
_MOST_OF_END = F(0.25)
"""As a share of the stroke, so that a dot stays a dot."""
_HOOK_CHANCE = F(0.1)
_HOOK = F(0.09)
_SHORTEST_HOOKED = F(0.3)
_SHARPEST_HOOK = F(4)
"""For `turned`, where this gives about 130°."""

_PART_SCALE = F(0.1)
_PART_STRETCH = F(0.06)
_PART_TURN = F(0.05)
_PART_MOVE = F(0.045)
"""Each of several strokes is scaled, stretched, turned and moved on its own."""

# Numba would compile a step once for each plain int that it is called with.
_BACKWARD, _FORWARD = np.array([-1, 1])


@step
def redraw(stroke: Array, several: bool, hand: np.float32, wave: Array, state: Array, path: Array) -> int:
    """Write `stroke`, shape (points, 3), into `path` in another hand. Returns its points, at most two more."""
    body = path[1 : len(stroke) + 1]
    length = _wander(stroke, hand, wave, state, body)
    _place(stroke, hand if several else F(0), state, body)
    first = _finish(path, _BACKWARD, len(stroke), length, hand, state)
    last = _finish(path, _FORWARD, len(stroke), length, hand, state)
    for i in range(last - first + 1):
        path[i, X], path[i, Y], path[i, RADIUS] = path[first + i, X], path[first + i, Y], path[first + i, RADIUS]
        path[i, DOWN] = i == 0
    return last - first + 1


@step
def _wander(stroke: Array, hand: np.float32, wave: Array, state: Array, path: Array) -> np.float32:
    """Retrace the stroke from (0, 0), with steps that turn and stretch smoothly. Returns the stroke's length."""
    last, length = len(stroke) - 1, F(1e-6)
    for i in range(last):
        length += _distance(stroke[i + 1, X] - stroke[i, X], stroke[i + 1, Y] - stroke[i, Y])
    chord_x, chord_y = stroke[last, X] - stroke[0, X], stroke[last, Y] - stroke[0, Y]
    curliness = min(F(3) * (F(1) - _distance(chord_x, chord_y) / length), F(1))
    turn = hand * (_TURN + curliness * _CURLY_TURN)
    turning, stretching, pace = below(state, len(wave)), below(state, len(wave)), length / F(last) * WAVE_SPAN / _SPAN
    x = y = path[0, X] = path[0, Y] = F(0)
    for i in range(last):
        dx, dy = stroke[i + 1, X] - stroke[i, X], stroke[i + 1, Y] - stroke[i, Y]
        along = int(F(i) * pace)
        dx, dy = turned(dx, dy, turn * wave_at(wave, turning + along))
        stretch = _grown(hand * _STRETCH * wave_at(wave, stretching + along))
        x, y = x + dx * stretch, y + dy * stretch
        path[i + 1, X], path[i + 1, Y] = x, y
    back_x, back_y = (x - chord_x) * _RETURN / F(last), (y - chord_y) * _RETURN / F(last)
    for i in range(last + 1):
        path[i, X] -= back_x * F(i)
        path[i, Y] -= back_y * F(i)
        path[i, RADIUS] = stroke[i, RADIUS]
    return length


@step
def _place(stroke: Array, freedom: np.float32, state: Array, path: Array) -> None:
    """Put the centre of `path` about where that of `stroke` is, and scale and turn it a little."""
    old_x = old_y = new_x = new_y = F(0)
    for i in range(len(stroke)):
        old_x, old_y, new_x, new_y = old_x + stroke[i, X], old_y + stroke[i, Y], new_x + path[i, X], new_y + path[i, Y]
    count = F(len(stroke))
    centre_x = old_x / count + freedom * _PART_MOVE * normal(state)
    centre_y = old_y / count + freedom * _PART_MOVE * normal(state)
    wide = _grown(freedom * _PART_STRETCH * normal(state))
    cos, sin = turned(_grown(freedom * _PART_SCALE * normal(state)), F(0), freedom * _PART_TURN * normal(state))
    for i in range(len(stroke)):
        x, y = (path[i, X] - new_x / count) * wide, (path[i, Y] - new_y / count) / wide
        path[i, X], path[i, Y] = centre_x + cos * x - sin * y, centre_y + sin * x + cos * y


@step
def _finish(path: Array, outward: int, points: int, length: np.float32, hand: np.float32, state: Array) -> int:
    """Cut, extend or hook one end of the stroke in `path[1 : points + 1]`. Returns that end's new last point."""
    tip = points if outward == _FORWARD else 1
    spacing = length / F(points - 1)
    steps = min(max(hand * _END * normal(state), -_MOST_OF_END * length), _MOST_OF_END * length) / spacing
    cut = min(max(math.ceil(-steps), 0), (points - 2) // 2)
    tip, steps = tip - outward * cut, max(steps + F(cut), F(0))
    dx, dy = path[tip, X] - path[tip - outward, X], path[tip, Y] - path[tip - outward, Y]
    if abs(uniform(state)) < hand * _HOOK_CHANCE and length > _SHORTEST_HOOKED:
        dx, dy = turned(dx, dy, _SHARPEST_HOOK * uniform(state))
        steps = _HOOK * (F(1) + uniform(state) / F(2)) / spacing
    path[tip + outward, X], path[tip + outward, Y] = path[tip, X] + dx * steps, path[tip, Y] + dy * steps
    path[tip + outward, RADIUS] = path[tip, RADIUS]
    return tip + outward


@step
def turned(x: np.float32, y: np.float32, amount: np.float32) -> tuple[np.float32, np.float32]:
    """(x, y) turned by 2·atan(amount / 2): about `amount` radians, with no sine or cosine to work out."""
    square = amount * amount * F(0.25)
    cos, sin = (F(1) - square) / (F(1) + square), amount / (F(1) + square)
    return cos * x - sin * y, sin * x + cos * y


@step
def _grown(logarithm: np.float32) -> np.float32:
    """About exp(logarithm), more quickly."""
    root = F(1) + logarithm * F(0.5) + logarithm * logarithm * F(0.125)
    return root * root


@step
def _distance(x: np.float32, y: np.float32) -> np.float32:
    return F(math.sqrt(x * x + y * y))
