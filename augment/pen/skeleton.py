"""From ink to strokes: thin it, follow its skeleton, and measure its width on the way.

`inkcalc.tracing` does the like for a photo, with more care for junctions and without Numba's start-up time. It would
take seconds over the thousands of small bitmaps that come through here.
"""

import math

import numpy as np

from inkcalc import tracing
from inkcalc.augment.compiling import Array, F, kernel, step
from inkcalc.augment.pen.paths import RADIUS, X, Y, starts
from inkcalc.bitmap import Pixels

MARGIN = 6
"""Empty pixels that a picture needs on every side."""

_REACH = 4
"""Pixels that the pen moves in a step: enough to carry it straight over a crossing."""
_PEN_TIP = 1.6
"""Skeleton this near to the pen's path counts as drawn."""
_OFF_CENTRE = 0.5
"""Pixels by which the skeleton may lie beside the middle of the ink."""
_STRAIGHT = 0.75
"""The cosine of the sharpest turn that the pen takes at a junction with ways to both sides."""
_MOST_RECENTRING = F(0.7)
"""Steps by which a point may move towards the middle of the ink."""

# Numba would compile a step once for each plain int that it is called with.
_PAPER, _UNDRAWN, _DRAWN = np.arange(3)


def trace(greys: Pixels, inks: Pixels, followed: Pixels) -> tuple[Array, Array, Array]:
    """The `points`, `strokes` and `symbols` of `Paths`, in pixels. Each argument has shape (pictures, side, side).

    `inks` is 1 where there is ink, and `followed`, which is used up, where a path may run.
    """
    count, side, _ = greys.shape
    steps = np.array([down * side + across for down, across in tracing.AROUND])
    removable, scratch = np.array(tracing.removable_codes()), np.empty((2, side * side), np.int64)
    room = 2 * np.count_nonzero(inks)
    points, lengths, counts = np.empty((room, 3), F), np.empty(room, np.int64), np.zeros(count, np.int64)
    greys, inks, followed = (pictures.reshape(count, -1) for pictures in (greys, inks, followed))
    strokes = _trace(greys, inks, followed, side, steps, removable, scratch, points, lengths, counts)
    return points[: lengths[:strokes].sum()], starts(lengths[:strokes]), starts(counts)


@kernel
def _trace(
    greys: Pixels,
    inks: Pixels,
    skeletons: Pixels,
    stride: int,
    steps: Array,
    removable: Array,
    scratch: Array,
    points: Array,
    lengths: Array,
    counts: Array,
) -> int:
    """Fill `points`, each stroke's number of them, and each picture's number of strokes. Returns the strokes in all."""
    used = strokes = 0
    for number in range(len(greys)):
        skeleton, pixels, route = skeletons[number], scratch[0], scratch[1]
        left = _thin(skeleton, steps, removable, pixels, route)
        # Strokes begin at free ends, then where others left off, and last anywhere on a loop.
        for most_neighbours, among in ((1, _DRAWN), (1, _UNDRAWN), (8, _UNDRAWN)):
            for pixel in pixels[:left]:
                if skeleton[pixel] != _UNDRAWN or _neighbours(skeleton, pixel, steps, among) > most_neighbours:
                    continue
                attached = _neighbours(skeleton, pixel, steps, _DRAWN) > _neighbours(skeleton, pixel, steps, _UNDRAWN)
                length = _follow(skeleton, inks[number], stride, steps, pixel, route)
                if length > 2 or not attached:
                    _measure(greys[number], inks[number], stride, steps, route[:length], points[used:])
                    lengths[strokes] = length
                    used, strokes = used + length, strokes + 1
                    counts[number] += 1
    return strokes


@step
def _thin(skeleton: Pixels, steps: Array, removable: Array, pixels: Array, gone: Array) -> int:
    """Thin the ink in place, as `tracing.thin` does. Lists what is left in `pixels`, and returns how many."""
    count, before = 0, -1
    for pixel in range(len(skeleton)):
        pixels[count] = pixel
        count += skeleton[pixel]
    while count != before:
        before = count
        for turn in range(2):
            kept = removed = 0
            for index in range(count):
                pixel, code = pixels[index], 0
                for bit in range(8):
                    code |= int(np.int64(skeleton[np.uint64(pixel + steps[bit])])) << bit
                pixels[kept] = gone[removed] = pixel
                removed += removable[turn, code]
                kept += not removable[turn, code]
            for index in range(removed):
                skeleton[gone[index]] = _PAPER
            count = kept
    return count


@step
def _neighbours(skeleton: Pixels, pixel: int, steps: Array, among: np.integer) -> int:
    """How many neighbours are undrawn skeleton, or with `among` = `_DRAWN`, any skeleton."""
    count = 0
    for bit in range(8):
        count += _PAPER < skeleton[pixel + steps[bit]] <= among
    return count


@step
def _follow(skeleton: Pixels, ink: Pixels, stride: int, steps: Array, pixel: int, route: Array) -> int:
    """Draw one stroke from `pixel`, going as straight as the skeleton allows. Returns the length of its `route`."""
    route[0], length, heading_x, heading_y = pixel, 1, 0.0, 0.0
    skeleton[pixel] = _DRAWN
    while True:
        across, down = _ahead(skeleton, ink, stride, pixel, heading_x, heading_y, _UNDRAWN)
        if not (across or down):
            break
        _mark_drawn(skeleton, stride, pixel, across, down)
        pixel += down * stride + across
        route[length], length = pixel, length + 1
        heading_x, heading_y = heading_x + across / _REACH, heading_y + down / _REACH
        norm = math.sqrt(heading_x**2 + heading_y**2) + 1e-9
        heading_x, heading_y = heading_x / norm, heading_y / norm
    if _neighbours(skeleton, pixel, steps, _DRAWN) > 1:  # not a free end, so run on into the stroke that it meets
        across, down = _ahead(skeleton, ink, stride, pixel, heading_x, heading_y, _DRAWN)
        if across * heading_x + down * heading_y > 0:
            route[length], length = pixel + down * stride + across, length + 1
    return length


@step
def _ahead(
    skeleton: Pixels, ink: Pixels, stride: int, pixel: int, heading_x: float, heading_y: float, wanted: np.integer
) -> tuple[int, int]:
    """The step to the `wanted` skeleton that is straightest and longest; (0, 0) if none, or at the top of a T."""
    best, best_across, best_down, leftmost, rightmost, straight = -9.0, 0, 0, 0.0, 0.0, 0.0
    for down in range(-_REACH, _REACH + 1):
        for across in range(-_REACH, _REACH + 1):
            if skeleton[np.uint64(pixel + down * stride + across)] != wanted:
                continue
            distance = math.sqrt(across * across + down * down)
            if 0 < distance < _REACH + 0.5 and ink[pixel + down // 2 * stride + across // 2]:
                forward = (across * heading_x + down * heading_y) / distance
                sideways = across * heading_y - down * heading_x
                leftmost, rightmost = min(leftmost, sideways), max(rightmost, sideways)
                if forward + 2 * distance / _REACH > best:
                    best, best_across, best_down, straight = forward + 2 * distance / _REACH, across, down, forward
    if wanted == _UNDRAWN and straight < _STRAIGHT and min(-leftmost, rightmost) > _REACH / 2:
        return 0, 0
    return best_across, best_down


@step
def _mark_drawn(skeleton: Pixels, stride: int, pixel: int, across: int, down: int) -> None:
    """Mark the skeleton beside a step, but none that lies beyond its end."""
    inverse = 1 / (across * across + down * down)
    for y in range(min(down, 0) - 1, max(down, 0) + 2):
        for x in range(min(across, 0) - 1, max(across, 0) + 2):
            if skeleton[np.uint64(pixel + y * stride + x)] == _UNDRAWN:
                along = max((x * across + y * down) * inverse, 0.0)
                if along < 1.01 and (x - along * across) ** 2 + (y - along * down) ** 2 < _PEN_TIP**2:
                    skeleton[pixel + y * stride + x] = _DRAWN


@step
def _measure(grey: Pixels, ink: Pixels, stride: int, steps: Array, route: Array, points: Array) -> None:
    """Give each pixel of a route the pen's radius: half the ink on the shortest line across it, and its middle."""
    for index in range(len(route)):
        pixel, least, nearest = route[index], F(1e9), F(1e9)
        for direction in range(4):
            mass, moment, pace = F(0), F(0), F(2**0.5 / 255 if direction % 2 else 1 / 255)
            for sign in (-1, 1):
                at, distance, lighter = pixel + sign * steps[direction], 1, grey[pixel]
                side = F(grey[pixel]) / F(2)
                while ink[at] or 0 < grey[at] < lighter:  # through the ink, and down its soft edge
                    side, moment, lighter = side + F(grey[at]), moment + F(sign * distance * grey[at]), grey[at]
                    if not ink[at] and ink[at + sign * steps[direction]]:
                        break
                    at, distance = at + sign * steps[direction], distance + 1
                mass, nearest = mass + side, min(nearest, side * pace)
            width = mass * pace
            if width < least:
                least, off_centre = width, min(max(moment / mass, -_MOST_RECENTRING), _MOST_RECENTRING)
                row = (steps[direction] + 1) // stride
                points[index, X] = pixel % stride + off_centre * (steps[direction] - row * stride)
                points[index, Y] = pixel // stride + off_centre * row
        points[index, RADIUS] = min(least / F(2), nearest + F(_OFF_CENTRE))
    # Where strokes cross, every line across is too long, so a point is no wider than the mean of its neighbours.
    for index in range(1, len(route) - 1):
        beside = (points[index - 1, RADIUS] + points[index + 1, RADIUS]) / 2
        points[index, RADIUS] = min(points[index, RADIUS], beside)
