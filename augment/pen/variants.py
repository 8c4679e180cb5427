"""From paths to variants: move the pen, draw, and check that the symbol is still itself."""

import math
from typing import NamedTuple

import numpy as np

from inkcalc import bitmap
from inkcalc.augment.compiling import Array, F, below, kernel, start, step, uniform
from inkcalc.augment.pen import drawing, guard, hand, posture
from inkcalc.augment.pen.chance import Signals, signals
from inkcalc.augment.pen.guard import Guards
from inkcalc.augment.pen.paths import DOWN, Paths, of_strokes
from inkcalc.augment.pen.posture import Amounts
from inkcalc.augment.settings import Settings
from inkcalc.bitmap import Pixels
from inkcalc.strokes import Stroke

_SPREAD = F(0.4)
"""Some hands are neater than others: a variant's freedom lies this far either side of 1."""
_TRIES = 10
"""A variant with the wrong Euler number is made again, ever more gently; after this many tries, unchanged."""
_THINNEST_RADIUS = 0.65


class _Order(NamedTuple):
    """What to make. Variant k has the number `first` + k, and is made from the sample `parents[k]`."""

    parents: Array
    strengths: Array
    seed: int
    first: int


class _Found(NamedTuple):
    """Of each variant: its Euler number, its bow, and how many points its path has."""

    eulers: Array
    bows: Array
    points: Array


class _Canvas(NamedTuple):
    """One thread's working memory."""

    fitted: int
    grids: Array
    pixels: Array
    state: Array


class Drawer:
    """Draws variants of samples. `limits` has each one's largest rotation in radians.

    `choices`, shape (samples, tracings), has the symbols of `paths` that a sample's variants may start from. Its first
    column has the surest, which decides what they must keep.
    """

    def __init__(self, paths: Paths, choices: Array, limits: Array, settings: Settings, size: int) -> None:
        self._paths, self._choices, self._size = paths, choices[:, :1].copy(), size
        pixel = size / bitmap.SIZE
        self._amounts = Amounts(
            rotation=F(math.radians(settings.rotation)),
            shear=F(settings.shear),
            scale=F(settings.scale),
            shift=F(settings.shift * pixel),
            elastic=F(settings.elastic / bitmap.FITTED),
            pen=F(settings.pen * pixel),
            noise=F(settings.noise),
            hand=F(settings.hand),
            thinnest=F(_THINNEST_RADIUS * pixel),
        )
        points, count = np.diff(paths.strokes[paths.symbols]), len(limits)
        self._room = int((points + 2 * np.diff(paths.symbols)).max())
        self._guards = guard.unguarded(limits)
        self.unchanged = np.zeros((count, size, size), np.uint8)
        """Each sample as it is drawn with no change."""
        found, _ = self._run(_Order(np.arange(count), np.zeros(count, F), 0, 0), self.unchanged, kept=1)
        self._guards = guard.guards(paths, choices[:, 0], limits, found.eulers, found.bows)
        # A bow can be held only where there is one stroke, and a closer look may find spurs.
        self._choices = np.where(self._guards.shallow[:, None], self._choices, choices)

    def draw(self, parents: Array, strengths: Array, seed: int, first: int, out: Pixels) -> None:
        """Draw a variant of each of `parents` into the black bitmaps `out`. They are numbered from `first`."""
        self._run(_Order(parents, strengths, seed, first), out, kept=1)

    def strokes(self, parents: Array, strengths: Array, seed: int, first: int) -> list[list[Stroke]]:
        """The strokes of the same variants, in pixels."""
        out = np.zeros((len(parents), self._size, self._size), np.uint8)
        found, moved = self._run(_Order(parents, strengths, seed, first), out, kept=len(parents))
        paths = (path[:length] for path, length in zip(moved, found.points, strict=True))
        return [np.split(path[:, :2], np.flatnonzero(path[:, DOWN])[1:]) for path in paths]

    def _run(self, order: _Order, out: Pixels, kept: int) -> tuple[_Found, Array]:
        """What was measured of each variant, and the last `kept` paths."""
        fitted, count = bitmap.fitted_side(self._size), len(out)
        grids = drawing.grids(fitted)
        canvas = _Canvas(fitted, grids, np.zeros(grids.shape[2], F), np.zeros(1, np.uint64))
        found = _Found(np.empty(count, np.int64), np.empty(count, F), np.empty(count, np.int64))
        moved = np.empty((kept, self._room, 4), F)
        _variants(self._paths, self._choices, self._guards, self._amounts, signals(), order, canvas, moved, found, out)
        return found, moved


def warm_up() -> None:
    """Compile the kernel, or read it from disk."""
    line = of_strokes([[np.eye(2)]], bitmap.SIZE)
    Drawer(line, np.zeros((1, 1), np.int64), np.zeros(1), Settings(), bitmap.SIZE)


@kernel
def _variants(
    paths: Paths,
    choices: Array,
    guards: Guards,
    amounts: Amounts,
    chance: Signals,
    order: _Order,
    canvas: _Canvas,
    moved: Array,
    found: _Found,
    out: Pixels,
) -> None:
    state = canvas.state
    for k in range(len(out)):
        parent, room = order.parents[k], moved[k % len(moved)]
        start(state, order.seed, order.first + k)
        for attempt in range(_TRIES + 1):
            strength = order.strengths[k] * F(1 - (attempt / _TRIES) ** 2)
            symbol = choices[parent, 0]
            # Another hand may take another way through a picture.
            if choices[parent, -1] != symbol and strength * amounts.hand > 0:
                symbol = choices[parent, below(state, choices.shape[1])]
            softness = paths.softness[symbol]
            path = room[: _move(paths, symbol, amounts, strength, guards.rotation[parent], chance, state, room)]
            guard.hold_bow(path, guards.least_bow[parent], guards.most_bow[parent])
            found.bows[k], found.points[k] = guard.bow(path), len(path)
            width, height = drawing.fit(path, canvas.fitted)
            columns = width // drawing.STRIDE_STEP
            grid, stride = canvas.grids[columns], (columns + 1) * drawing.STRIDE_STEP
            pixels = canvas.pixels[: drawing.blocks(drawing.blocks(height * stride) + stride + 1)]
            drawing.trail(path, softness, grid, stride, height, pixels)
            grain = chance.grain[below(state, len(chance.grain) - len(pixels)) :]
            noise = strength * amounts.noise * max(uniform(state), F(0))
            drawing.ink(pixels, softness, noise, grain, grid, width, height)
            found.eulers[k] = drawing.euler_number(pixels, stride, height)
            if guards.euler[parent] == guard.ANY_EULER or guards.euler[parent] == found.eulers[k]:
                break
        shift = order.strengths[k] * amounts.shift
        drawing.centre(pixels, grid, stride, width, height, shift * uniform(state), shift * uniform(state), out[k])


@step
def _move(
    paths: Paths,
    symbol: int,
    amounts: Amounts,
    strength: np.float32,
    limit: np.float32,
    chance: Signals,
    state: Array,
    room: Array,
) -> int:
    """Write the symbol's path into `room` as another hand would have drawn it. Returns its number of points."""
    first, last, count = paths.symbols[symbol], paths.symbols[symbol + 1], np.int64(0)
    freedom = strength * (F(1) + _SPREAD * uniform(state))
    looseness = freedom * amounts.hand * paths.trust[symbol]
    for number in range(first, last):
        stroke = paths.points[paths.strokes[number] : paths.strokes[number + 1]]
        count += hand.redraw(stroke, last - first > 1, looseness, chance.wave, state, room[count:])
    posture.bend(room[:count], freedom * amounts.elastic, chance.field, state)
    posture.pose(room[:count], amounts, strength, limit, state)
    return int(count)
