"""The fused, compiled step that turns one bitmap into one variant: warp, pen width, check, noise.

All of a variant's randomness comes from a hash of (seed, its number), so it is the same
whichever thread or shard makes it. Bitmaps are worked on as padded rows of `_ROW` floats.
"""

import math
from typing import Any

import numpy as np
from numba import njit
from numpy.typing import NDArray

from inkcalc.bitmap import SIZE, Pixels

Array = NDArray[Any]

KNOTS = 6
"""The elastic field is a Gaussian blend of `KNOTS`×`KNOTS` random displacements."""
SOLID = 80
"""Ink at least this light counts when pieces are counted."""

_ROW = 32
_PAD = 2
_FIRST, _COUNT = _PAD * _ROW, SIZE * _ROW
_TRIES = 7
_F = np.float32

_compiled = njit(cache=True, nogil=True, fastmath=True, error_model="numpy")


def elastic_basis() -> Array:
    """How much each knot moves each pixel along one axis, scaled to keep unit variance. Shape (KNOTS, _ROW)."""
    basis = np.exp(-0.5 * ((np.arange(_ROW) - _PAD - np.linspace(0, SIZE - 1, KNOTS)[:, None]) / 4.5) ** 2)
    return np.asarray(basis / np.sqrt((basis**2).sum(0)), _F)


@_compiled
def _uniform(state: Array) -> float:
    """The next number from -1 to 1 (SplitMix64)."""
    state[0] += np.uint64(0x9E3779B97F4A7C15)
    z = (state[0] ^ (state[0] >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float(np.int64(z >> np.uint64(11)) * 2.0**-52 - 1)


@_compiled
def sampling_map(matrix: Array, knots: Array, basis: Array, at: Array, partial: Array) -> None:
    """Fill `at` with the padded source x and y of every output pixel: `matrix` about the centre, plus the field."""
    centre = _F((SIZE - 1) / 2)
    for axis in range(2):
        partial[:] = 0
        for down in range(KNOTS):
            for across in range(KNOTS):
                for x in range(_ROW):
                    partial[down * _ROW + x] += knots[axis, down, across] * basis[across, x]
        step = matrix[axis, 0]
        for y in range(SIZE):
            start = (
                centre + _F(_PAD) + matrix[axis, 2] + matrix[axis, 1] * (_F(y) - centre) - step * (centre + _F(_PAD))
            )
            w0, w1, w2 = basis[0, y + _PAD], basis[1, y + _PAD], basis[2, y + _PAD]
            w3, w4, w5 = basis[3, y + _PAD], basis[4, y + _PAD], basis[5, y + _PAD]
            row = at[axis, y * _ROW : (y + 1) * _ROW]
            for x in range(len(row)):
                place = start + step * _F(x) + w0 * partial[x] + w1 * partial[_ROW + x] + w2 * partial[2 * _ROW + x]
                place += w3 * partial[3 * _ROW + x] + w4 * partial[4 * _ROW + x] + w5 * partial[5 * _ROW + x]
                row[x] = min(max(place, _F(0)), _F(_ROW - 1.001))


@_compiled
def resample(source: Array, at: Array, corners: Array, out: Array) -> None:
    """Bilinear sampling of `source` at the places in `at`. Both pictures are padded."""
    xs, ys = at[0], at[1]
    for i in range(_COUNT):
        corners[i] = np.int32(ys[i]) * np.int32(_ROW) + np.int32(xs[i])
    inner = out[_FIRST:]
    for i in range(_COUNT):
        corner = np.uint64(corners[i])
        a, b = source[corner], source[corner + np.uint64(1)]
        c, d = source[corner + np.uint64(_ROW)], source[corner + np.uint64(_ROW + 1)]
        across, down = xs[i] - np.floor(xs[i]), ys[i] - np.floor(ys[i])
        upper = a + across * (b - a)
        inner[i] = upper + down * (c + across * (d - c) - upper)


@_compiled
def _cross(values: Array) -> tuple[Array, Array, Array, Array, Array]:
    """The picture's rows, and the same shifted left, right, up and down."""
    return values[_FIRST:], values[_FIRST - 1 :], values[_FIRST + 1 :], values[_FIRST - _ROW :], values[_FIRST + _ROW :]


@_compiled
def _change_pen(warped: Array, change: float, blurred: Array, out: Array) -> None:
    """Widen the ink, or narrow it from its edges while its ridge stays, so that thin lines and dots survive."""
    amount, inner = _F(change), out[_FIRST:]
    own, left, right, up, down = _cross(warped)
    if change >= 0:
        for i in range(_COUNT):
            inner[i] = own[i] + amount * (max(own[i], left[i], right[i], up[i], down[i]) - own[i])
        return
    soft, soft_left, soft_right, soft_up, soft_down = _cross(blurred)
    for i in range(_COUNT):
        soft[i] = own[i] + left[i] + right[i] + up[i] + down[i]
    for i in range(_COUNT):
        ridge = max(soft[i], soft_left[i], soft_right[i], soft_up[i], soft_down[i]) + _F(1)
        inner[i] = own[i] * max(_F(1) + _F(4) * amount * (_F(1) - soft[i] / ridge), _F(0))


@_compiled
def _shape(values: Array, rows: Array, piece: Array) -> int:
    """Twice the number of separate pieces of ink, plus one if any reaches the frame's edge."""
    columns = 0
    for y in range(_ROW):
        bits, row = np.uint32(0), values[y * _ROW : (y + 1) * _ROW]
        for x in range(len(row)):
            bits |= np.uint32(row[x] >= _F(SOLID - 0.5)) << np.uint32(x)
        rows[y] = bits
        columns |= rows[y]
    at_edge = (rows[_PAD] | rows[_PAD + SIZE - 1] | (columns & ~((1 << SIZE + 1) - (1 << _PAD + 1)))) != 0
    pieces = 0
    for first in range(_PAD, _PAD + SIZE):
        while rows[first]:
            pieces += 1
            piece[:] = 0
            piece[first] = rows[first] & -rows[first]
            y = first
            while y < _PAD + SIZE:  # flood the piece, stepping back up a row whenever this one grows
                near = piece[y - 1] | piece[y] | piece[y + 1]
                found, before = (near | near << 1 | near >> 1) & rows[y], 0
                while found != before:
                    found, before = (found | found << 1 | found >> 1) & rows[y], found
                piece[y] |= found
                rows[y] &= ~found
                y += -1 if (found | found << 1 | found >> 1) & rows[y - 1] else 1
    return 2 * pieces + int(at_edge)


@_compiled
def variants(
    images: Pixels, parents: Array, amounts: Array, first: int, seed: int, basis: Array, grain: Array, out: Pixels
) -> None:
    """Fill `out[k]` with variant number `first + k`, made from `images[parents[k]]`.

    `amounts[k]` is its largest rotation (radians), shear, scale, shift, elastic, pen and noise.
    A try that loses, joins or splits a piece of ink, or pushes ink to the edge, is made again more gently.
    """
    source, warped = np.zeros(_ROW * _ROW, _F), np.zeros(_ROW * _ROW, _F)
    blurred, result = np.zeros(_ROW * _ROW, _F), np.zeros(_ROW * _ROW, _F)
    at, corners, partial = np.empty((2, _COUNT), _F), np.empty(_COUNT, np.int32), np.empty(KNOTS * _ROW, _F)
    matrix, knots = np.empty((2, 3), _F), np.empty((2, KNOTS, KNOTS), _F)
    rows, piece, state = np.empty(_ROW, np.int64), np.empty(_ROW, np.int64), np.empty(1, np.uint64)
    wanted = 0
    for k in range(len(parents)):
        if k == 0 or parents[k] != parents[k - 1]:
            image = images[parents[k]]
            for y in range(SIZE):
                for x in range(SIZE):
                    source[_FIRST + y * _ROW + _PAD + x] = image[y, x]
            wanted = _shape(source, rows, piece)
        state[0] = np.uint64(seed) * np.uint64(0xD1342543DE82EF95) + np.uint64(first + k) * np.uint64(
            0xDA942042E4DD58B5
        )
        rotation, shear, scale, shift, elastic, pen, noise = amounts[k]
        chosen, strength = source, 1.0
        for _ in range(_TRIES):
            angle, slant = _uniform(state) * rotation * strength, _uniform(state) * shear * strength
            size, aspect = _uniform(state) * scale * strength, _uniform(state) * scale * strength / 2
            wide, high, cos, sin = math.exp(aspect - size), math.exp(-size), math.cos(angle), math.sin(angle)
            matrix[0, 0], matrix[0, 1] = wide * (cos - slant * sin), wide * (sin + slant * cos)
            matrix[1, 0], matrix[1, 1] = -high * sin, high * cos
            for axis in range(2):
                matrix[axis, 2] = _uniform(state) * shift * strength
                for down in range(KNOTS):
                    for across in range(KNOTS):
                        knots[axis, down, across] = _uniform(state) * 3**0.5 * elastic * strength
            sampling_map(matrix, knots, basis, at, partial)
            resample(source, at, corners, warped)
            _change_pen(warped, _uniform(state) * pen * strength, blurred, result)
            made = _shape(result, rows, piece)
            if made in (wanted, wanted & ~1):
                chosen = result
                break
            strength *= 0.85
        speckle = grain[int((_uniform(state) + 1) / 2 * (len(grain) - SIZE * SIZE)) :]
        for y in range(SIZE):
            values, spots, row = chosen[_FIRST + y * _ROW + _PAD :], speckle[y * SIZE :], out[k, y]
            for x in range(len(row)):
                value = values[x] * (_F(1) + noise * spots[x]) + _F(0.5)
                row[x] = np.uint8(np.int32(min(max(value, _F(0)), _F(255))))
        out[k, 0, 0] = 0
