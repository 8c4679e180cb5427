"""Drawing a path straight into a bitmap, fitted and centred by the rule of `bitmap.fit`.

The canvas is flat, in rows of `stride` floats, and the symbol's box starts at its top left corner. Loops run over
whole blocks of it, so that they vectorise; a grid, shape (2, pixels), gives each pixel's x and y.
"""

import math
from functools import cache

import numpy as np

from inkcalc.augment.compiling import Array, F, step
from inkcalc.augment.pen.paths import DOWN, RADIUS, X, Y
from inkcalc.bitmap import Pixels

STRIDE_STEP = 4
"""Strides are multiples of this."""

_BLOCK = 32
_OUTSIDE = F(-100)
_SOLID = F(0.4)
"""Ink at least this light counts when pieces and holes are counted."""
_FITTING_ROUNDS = 3


@cache
def grids(fitted: int) -> Array:
    """The grid for each stride that a symbol `fitted` pixels long can need, shape (strides, 2, pixels)."""
    strides = np.arange(1, fitted // STRIDE_STEP + 2)[:, None] * STRIDE_STEP
    rows, columns = np.divmod(np.arange((fitted + 2) * strides.max() + 3 * _BLOCK), strides)
    return np.stack([columns, rows], 1).astype(F)


@step
def fit(path: Array, fitted: int) -> tuple[int, int]:
    """Scale `path`, shape (points, 4), so that its ink fills a box of whole pixels, `fitted` long. Returns the box."""
    scale = F(fitted - 2)
    left, top, right, bottom = _bounds(path, scale)
    # The pen keeps its width while the path is scaled, so the right scale is approached in rounds.
    for _ in range(_FITTING_ROUNDS - 1):
        scale *= F(fitted) / max(right - left, bottom - top)
        left, top, right, bottom = _bounds(path, scale)
    rest = F(fitted) / max(right - left, bottom - top)
    width, height = max(int((right - left) * rest + F(0.5)), 1), max(int((bottom - top) * rest + F(0.5)), 1)
    across, down = F(width) / (right - left), F(height) / (bottom - top)
    for i in range(len(path)):
        path[i, X] = (path[i, X] * scale - left) * across - F(0.5)
        path[i, Y] = (path[i, Y] * scale - top) * down - F(0.5)
        path[i, RADIUS] *= across if width < height else down
    return width, height


@step
def _bounds(path: Array, scale: np.float32) -> tuple[np.float32, np.float32, np.float32, np.float32]:
    left = top = F(1e9)
    right = bottom = F(-1e9)
    for i in range(len(path)):
        x, y, radius = path[i, X] * scale, path[i, Y] * scale, path[i, RADIUS]
        left, right = min(left, x - radius), max(right, x + radius)
        top, bottom = min(top, y - radius), max(bottom, y + radius)
    return left, top, right, bottom


@step
def blocks(pixels: int) -> int:
    """That many pixels, rounded up to whole blocks."""
    return (pixels + _BLOCK - 1) // _BLOCK * _BLOCK


@step
def trail(path: Array, softness: np.float32, grid: Array, stride: int, height: int, canvas: Array) -> None:
    """Fill `canvas` with how deep each pixel lies inside the pen's trail."""
    for i in range(len(canvas)):
        canvas[i] = _OUTSIDE
    for i in range(1, len(path)):
        if path[i, DOWN]:
            continue
        x, y, radius = path[i - 1, X], path[i - 1, Y], (path[i - 1, RADIUS] + path[i, RADIUS]) * F(0.5)
        across, down, reach = path[i, X] - x, path[i, Y] - y, radius + softness * F(0.5)
        first = max(int(y + min(down, F(0)) - reach + F(1)), 0) * stride // _BLOCK * _BLOCK
        last = blocks(min(int(y + max(down, F(0)) + reach + F(1)), height) * stride)
        inverse = F(1) / (across * across + down * down + F(1e-9))
        depths, xs, ys = canvas[first:last], grid[X, first:], grid[Y, first:]
        for at in range(len(depths)):
            dx, dy = xs[at] - x, ys[at] - y
            along = min(max((dx * across + dy * down) * inverse, F(0)), F(1))
            dx, dy = dx - along * across, dy - along * down
            depths[at] = max(depths[at], radius - F(math.sqrt(dx * dx + dy * dy)))


@step
def ink(
    canvas: Array, softness: np.float32, noise: np.float32, grain: Array, grid: Array, width: int, height: int
) -> None:
    """Turn depths into ink from 0 to 1, with none outside the box. `noise` times `grain` roughens its edges."""
    steepness, xs, ys = F(1) / softness, grid[X], grid[Y]
    for i in range(len(canvas)):
        value = min(max((canvas[i] * steepness + F(0.5)) * (F(1) + noise * grain[i]), F(0)), F(1))
        canvas[i] = value if (xs[i] < F(width)) & (ys[i] < F(height)) else F(0)


@step
def euler_number(canvas: Array, stride: int, height: int) -> int:
    """The pieces of ink less the holes in them. `canvas` has an empty last column, and an empty row below the box."""
    total, right, under, diagonal = np.int32(0), canvas[1:], canvas[stride:], canvas[stride + 1 :]
    for i in range(blocks(height * stride)):
        a, b, c, d = canvas[i] > _SOLID, right[i] > _SOLID, under[i] > _SOLID, diagonal[i] > _SOLID
        total = np.int32(total + np.int32(a & ~(b | c | d)) - np.int32(b & c & ~d))
    return int(total)


@step
def centre(
    canvas: Array, grid: Array, stride: int, width: int, height: int, off_x: float, off_y: float, out: Pixels
) -> None:
    """Copy the box into the black bitmap `out`, with its centre of mass that far from the middle."""
    mass, across, down, xs, ys = F(1e-6), F(0), F(0), grid[X], grid[Y]
    for i in range(len(canvas)):
        mass, across, down = mass + canvas[i], across + canvas[i] * xs[i], down + canvas[i] * ys[i]
    size = len(out)
    left = min(max(int(size / 2 - across / mass + off_x + 0.5), 1), size - 1 - width)
    top = min(max(int(size / 2 - down / mass + off_y + 0.5), 1), size - 1 - height)
    for y in range(height):
        row, values = out[top + y, left : left + width], canvas[y * stride :]
        for x in range(len(row)):
            row[x] = np.uint8(np.int32(values[x] * F(255) + F(0.5)))
