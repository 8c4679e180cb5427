"""Drawing strokes as a real pen leaves them: swelling, fading, and trailing from one to the next."""

from dataclasses import dataclass

import numpy as np

from inkcalc.augment.compiling import Array, F, kernel
from inkcalc.strokes import Floats, Ints

FAR = 99.0
"""The distance of a pixel that no stroke is near."""
_MEASURED = 2.5  # pixels from a stroke's middle within which distances are always measured


@dataclass
class Layer:
    """What one pen drew. Each array has shape (height, width)."""

    cover: Floats
    """From 0 for paper to 1 for full ink."""
    distance: Floats
    """In pixels, to the middle of the nearest stroke."""
    nearest: Ints
    """That stroke."""


def inked(points: Floats, weights: Floats, width: float, shape: tuple[int, int], rng: np.random.Generator) -> Layer:
    """Strokes (strokes, points, 2) in pixels, by a pen of this `width`. `weights` (strokes,) is how hard it pressed."""
    along = np.linspace(0, 1, points.shape[1], dtype=np.float32)
    phase, speed, lift, own = rng.random((4, len(points), 1), np.float32)
    unevenness, taper = rng.uniform(0, 0.3), rng.uniform(0, 0.75)
    pressure = 1 + unevenness * (np.sin(7 * phase + 12 * speed * along) + own - 0.8)
    pressure *= (1 - taper * lift * along**4) * weights[:, None]
    layer = Layer(np.zeros(shape, np.float32), np.full(shape, FAR, np.float32), np.zeros(shape, np.int32))
    radii, strengths = (pressure * (width / 2)).astype(np.float32), np.minimum(pressure, 1).astype(np.float32)
    _draw(np.ascontiguousarray(points, np.float32), radii, strengths, layer.cover, layer.distance, layer.nearest)
    return layer


def trails(points: Floats, owner: Ints, rng: np.random.Generator) -> tuple[Floats, Ints]:
    """The marks of a pen that is not quite lifted on its way to the next stroke, and the symbol of each."""
    within = owner[:-1] == owner[1:]
    haste = rng.random() ** 2
    chosen = np.flatnonzero(rng.random(len(within)) < haste * np.where(within, 0.35, 0.2))
    start, step = points[chosen, -1], points[chosen + 1, 0] - points[chosen, -1]
    whole = within[chosen] & (rng.random(len(chosen)) < 0.4)
    share = np.where(whole, 1, rng.uniform(0.05, 0.25, len(chosen)))
    along = np.linspace(0, 1, points.shape[1])[:, None]
    return (start[:, None] + along * (step * share[:, None])[:, None]).astype(np.float32), owner[chosen]


@kernel
def _draw(points: Array, radii: Array, strengths: Array, cover: Array, distance: Array, nearest: Array) -> None:
    height, width = cover.shape
    for stroke in range(points.shape[0]):
        for at in range(points.shape[1] - 1):
            x, y = points[stroke, at, 0], points[stroke, at, 1]
            across, down = points[stroke, at + 1, 0] - x, points[stroke, at + 1, 1] - y
            radius, inverse = radii[stroke, at], F(1) / (across * across + down * down + F(1e-6))
            reach, fullest = max(radius + F(1), F(_MEASURED)), min(F(2) * radius, F(1))
            left, right = max(int(x + min(across, 0) - reach) + 1, 0), min(int(x + max(across, 0) + reach) + 1, width)
            for row in range(max(int(y + min(down, 0) - reach), 0), min(int(y + max(down, 0) + reach) + 1, height)):
                for column in range(max(left - 1, 0), right):
                    u, v = F(column) - x, F(row) - y
                    t = min(max((u * across + v * down) * inverse, F(0)), F(1))
                    gap = np.sqrt((u - t * across) ** 2 + (v - t * down) ** 2)
                    covered = min(max(radius, F(0.5)) + F(0.5) - gap, F(1)) * fullest * strengths[stroke, at]
                    cover[row, column] = max(cover[row, column], covered)
                    if gap < distance[row, column]:
                        distance[row, column], nearest[row, column] = gap, stroke
