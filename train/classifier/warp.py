"""The compiled warp that training puts every bitmap through, once: move it, change its pen, blur it, add noise.

Unlike `augment`, it changes how a bitmap was made, and it does so to all sources alike. That leaves the network
nothing but shape to tell them apart by. Bitmaps are worked on as padded rows of `_ROW` floats.
"""

import math
from functools import cache

import numpy as np

from inkcalc import seeds
from inkcalc.augment.compiling import Array, F, below, kernel, start, step, uniform
from inkcalc.bitmap import SIZE, Pixels

KNOTS = 6
"""The elastic field is a Gaussian blend of `KNOTS`×`KNOTS` random displacements."""

_ROW = 32
_PAD = 2
_FIRST, _COUNT = _PAD * _ROW, SIZE * _ROW
_KNOT_REACH = 4.5
"""Pixels: the standard deviation of a knot's pull."""

_SHEAR = 0.2
_ELASTIC = 0.7
_SCALE = 0.12
_SHIFT = 1.2
_PEN_WIDTH, _PEN_RANGE = 2.4, 1.6
"""Pixels. Each pen is brought to a width in this range, whatever it was: MNIST's are wider than a screen's."""
_OWN_PEN_SHARE = 0.1
_SHARPENING = 0.25
_SHARPENED_SHARE = 0.5
"""The others stay as faint as narrowing has left them."""
_NOISE = 0.1
_BLUR = 0.3
"""The most that a pixel gives to each neighbour: about a Gaussian of 0.8 pixels."""
_STILL_SHARE = 0.2
"""Any movement softens a bitmap a little, so this share stays where it is."""
_BLURRED_SHARE = 0.25


def warped(images: Pixels, rotations: Array, shaping: Array, strength: float, seed: int, first: int) -> Pixels:
    """`images`, shape (samples, 28, 28), each changed at random. The seed and `first` + its place fix its bytes.

    `rotations` has each one's limit in radians, and `shaping` how much its shape may change, from 0 to 1.
    `strength`, from 0 to 1, scales every movement.
    """
    out, work = np.empty_like(images), np.zeros((3, _ROW * _ROW), F)
    scratch = np.empty((2, 3), F), np.empty((2, KNOTS, KNOTS), F), np.empty((2, _COUNT), F), np.empty(KNOTS * _ROW, F)
    amounts = rotations.astype(F), shaping.astype(F), strength
    state = np.empty(1, np.uint64)
    _warp(images, *amounts, seeds.safe(seed), first, elastic_basis(), _grain(), state, *scratch, work, out)
    return out


@cache
def _grain() -> Array:
    return np.random.default_rng(0).standard_normal(1 << 14, F).clip(-3, 3)


@cache
def elastic_basis() -> Array:
    """How much each knot moves each pixel along one axis, scaled to keep unit variance. Shape (KNOTS, _ROW)."""
    basis = np.exp(-0.5 * ((np.arange(_ROW) - _PAD - np.linspace(0, SIZE - 1, KNOTS)[:, None]) / _KNOT_REACH) ** 2)
    return np.asarray(basis / np.sqrt((basis**2).sum(0)), F)


@kernel
def sampling_map(matrix: Array, knots: Array, basis: Array, at: Array, partial: Array) -> None:
    """Fill `at` with the padded source x and y of every output pixel: `matrix` about the centre, plus the field."""
    centre = F((SIZE - 1) / 2)
    for axis in range(2):
        partial[:] = 0
        for down in range(KNOTS):
            for across in range(KNOTS):
                for x in range(_ROW):
                    partial[down * _ROW + x] += knots[axis, down, across] * basis[across, x]
        pace = matrix[axis, 0]
        for y in range(SIZE):
            first = centre + F(_PAD) + matrix[axis, 2] + matrix[axis, 1] * (F(y) - centre) - pace * (centre + F(_PAD))
            w0, w1, w2 = basis[0, y + _PAD], basis[1, y + _PAD], basis[2, y + _PAD]
            w3, w4, w5 = basis[3, y + _PAD], basis[4, y + _PAD], basis[5, y + _PAD]
            row = at[axis, y * _ROW : (y + 1) * _ROW]
            for x in range(len(row)):
                place = first + pace * F(x) + w0 * partial[x] + w1 * partial[_ROW + x] + w2 * partial[2 * _ROW + x]
                place += w3 * partial[3 * _ROW + x] + w4 * partial[4 * _ROW + x] + w5 * partial[5 * _ROW + x]
                row[x] = min(max(place, F(0)), F(_ROW - 1.001))


@kernel
def resample(source: Array, at: Array, out: Array) -> None:
    """Bilinear sampling of `source` at the places in `at`. Both pictures are padded."""
    xs, ys, inner = at[0], at[1], out[_FIRST:]
    for i in range(_COUNT):
        corner = np.uint64(np.int32(ys[i]) * np.int32(_ROW) + np.int32(xs[i]))
        a, b = source[corner], source[corner + np.uint64(1)]
        c, d = source[corner + np.uint64(_ROW)], source[corner + np.uint64(_ROW + 1)]
        across, down = xs[i] - np.floor(xs[i]), ys[i] - np.floor(ys[i])
        upper = a + across * (b - a)
        inner[i] = upper + down * (c + across * (d - c) - upper)


@step
def _cross(values: Array) -> tuple[Array, Array, Array, Array, Array]:
    """The picture's rows, and the same shifted left, right, up and down."""
    return values[_FIRST:], values[_FIRST - 1 :], values[_FIRST + 1 :], values[_FIRST - _ROW :], values[_FIRST + _ROW :]


@step
def _pen_width(values: Array) -> np.float32:
    """Twice the ink's area over the length of its outline."""
    own, _, right, _, down = _cross(values)
    area, outline = F(0), F(1)
    for i in range(_COUNT):
        area, outline = area + own[i], outline + F(math.sqrt((right[i] - own[i]) ** 2 + (down[i] - own[i]) ** 2))
    return F(2) * area / outline


@step
def _change_pen(values: Array, pixels: np.float32, between: Array) -> None:
    """Widen the ink by up to 2 `pixels`, or narrow it, in place: the first pixel on one side, the second opposite."""
    sign = F(1) if pixels > 0 else F(-1)
    first, second = min(abs(pixels), F(1)), min(max(abs(pixels) - F(1), F(0)), F(1))
    own, _, right, _, down = _cross(values)
    middle, left, _, up, _ = _cross(between)
    down_right, up_left = down[1:], between[_FIRST - _ROW - 1 :]
    for i in range(_COUNT):
        reached = max(sign * own[i], sign * right[i], sign * down[i], sign * down_right[i])
        middle[i] = own[i] + first * (sign * reached - own[i])
    for i in range(_COUNT):
        reached = max(sign * middle[i], sign * left[i], sign * up[i], sign * up_left[i])
        own[i] = middle[i] + second * (sign * reached - middle[i])


@step
def _sharpen(values: Array, cut: np.float32) -> None:
    """Drop the faintest share `cut` of the ink's range, and bring the lightest pixel back to 255, as fitting does."""
    peak = F(1)
    for i in range(len(values)):
        peak = max(peak, values[i])
    for i in range(len(values)):
        values[i] = max(values[i] / peak - cut, F(0)) * (F(255) / (F(1) - cut))


@step
def _blur(values: Array, share: np.float32, between: Array) -> None:
    """Give each neighbour `share` of every pixel, across and then down, in place."""
    own, left, right, _, _ = _cross(values)
    middle, _, _, up, down = _cross(between)
    for i in range(_COUNT):
        middle[i] = own[i] + share * (left[i] + right[i] - F(2) * own[i])
    for i in range(_COUNT):
        own[i] = middle[i] + share * (up[i] + down[i] - F(2) * middle[i])


@step
def _choose_movement(
    rotation: float, shaping: float, strength: float, state: Array, matrix: Array, knots: Array
) -> None:
    """Fill the `matrix` and `knots` that `sampling_map` takes."""
    angle = uniform(state) * rotation * shaping * strength
    slant = uniform(state) * min(_SHEAR, math.tan(min(rotation, 1))) * shaping * strength
    size, aspect = uniform(state) * _SCALE * strength, uniform(state) * _SCALE * strength / 2
    wide, high, cos, sin = math.exp(aspect - size), math.exp(-size), math.cos(angle), math.sin(angle)
    matrix[0, 0], matrix[0, 1] = wide * (cos - slant * sin), wide * (sin + slant * cos)
    matrix[1, 0], matrix[1, 1] = -high * sin, high * cos
    for axis in range(2):
        matrix[axis, 2] = uniform(state) * _SHIFT * strength
        for down in range(KNOTS):
            for across in range(KNOTS):
                knots[axis, down, across] = uniform(state) * 3**0.5 * _ELASTIC * shaping * strength


@kernel
def _warp(
    images: Pixels,
    rotations: Array,
    shaping: Array,
    strength: float,
    seed: int,
    first: int,
    basis: Array,
    grain: Array,
    state: Array,
    matrix: Array,
    knots: Array,
    at: Array,
    partial: Array,
    work: Array,
    out: Pixels,
) -> None:
    source, moved, between = work[0], work[1], work[2]
    for k in range(len(images)):
        start(state, seed, first + k)
        for i in range(len(source)):
            source[i] = 0
        for y in range(SIZE):
            for x in range(SIZE):
                source[_FIRST + y * _ROW + _PAD + x] = images[k, y, x]
        chosen, noise = source, F(0)
        if abs(uniform(state)) > _STILL_SHARE:
            _choose_movement(rotations[k], shaping[k], strength, state, matrix, knots)
            sampling_map(matrix, knots, basis, at, partial)
            resample(source, at, moved)
            chosen, noise = moved, F(_NOISE) * abs(uniform(state))
        if abs(uniform(state)) > _OWN_PEN_SHARE:
            _change_pen(chosen, F(_PEN_WIDTH) + uniform(state) * F(_PEN_RANGE) - _pen_width(chosen), between)
            if abs(uniform(state)) < _SHARPENED_SHARE:
                _sharpen(chosen, F(_SHARPENING) * abs(uniform(state)))
        if abs(uniform(state)) < _BLURRED_SHARE:
            _blur(chosen, abs(uniform(state)) * F(_BLUR), between)
        speckle = grain[below(state, len(grain) - SIZE * SIZE) :]
        for y in range(SIZE):
            values, spots, row = chosen[_FIRST + y * _ROW + _PAD :], speckle[y * SIZE :], out[k, y]
            for x in range(len(row)):
                value = values[x] * (F(1) + noise * spots[x]) + F(0.5)
                row[x] = np.uint8(np.int32(min(max(value, F(0)), F(255))))
