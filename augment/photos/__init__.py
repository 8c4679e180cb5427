"""Synthetic photos. `scenes` makes lifelike ones to train on, and `writing` a folder of them.

The plain pictures here, and the ways in which they can be poor, share no code with those, so they can test a network
that learned from them.

May import: the core and `augment`.
"""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from inkcalc import bitmap
from inkcalc.bitmap import Pixels
from inkcalc.strokes import Strokes, bounds, boxes, unit_length

UNIT = 64
"""The size of the writing, in pixels."""
LEVELS = {
    "blur": (1, 2, 3), "noise": (8, 16, 32), "lighting": (0.3, 0.5, 0.7), "colour": (0.3, 0.55, 0.8),
    "rotation": (4, 8, 15), "size": (0.3, 0.5, 3),
}  # fmt: skip
"""Blur in pixels, noise in grey levels, the share of light or contrast lost, degrees, and a zoom."""

_LARGEST_SIDE = 3000


def rendered(strokes: Strokes, pen: int = 3) -> Pixels:
    """Black ink on white, as RGB."""
    box = bounds(strokes)
    scale = min(UNIT / unit_length(boxes(strokes)), _LARGEST_SIDE / (float((box[2:] - box[:2]).max()) or 1))
    width, height = ((box[2:] - box[:2]) * scale + 2 * UNIT).astype(int)
    canvas = np.zeros((height, width), np.uint8)
    bitmap.draw(canvas, [(stroke - box[:2]) * scale + UNIT for stroke in strokes], pen)
    return np.repeat(255 - canvas[..., None], 3, 2)


def enlarged(image: Pixels) -> Pixels:
    """A bitmap as a picture of one symbol, dark on white."""
    large = cv2.resize(np.pad(image, 4), None, fx=3, fy=3, interpolation=cv2.INTER_LINEAR)
    return np.repeat(255 - large[..., None], 3, 2).astype(np.uint8)


def photographed(strokes: Strokes, rng: np.random.Generator) -> Pixels:
    """The ink on plain, lined or squared paper, with one or two things wrong with the picture."""
    picture = degraded(
        np.pad(rendered(strokes, int(rng.integers(2, 6))), ((UNIT, UNIT), (0, 0), (0, 0)), "edge"),
        "colour",
        rng.uniform(0, 0.5),
        rng,
    )
    ruling, spacing = np.full_like(picture, 255), int(UNIT * rng.uniform(0.8, 1.8))
    tint = 255 - rng.uniform(15, 70) * np.array([1, 0.8, 0.4])
    for lines in (ruling, ruling.transpose(1, 0, 2))[: rng.integers(3)]:
        first = int(rng.integers(spacing))
        lines[first::spacing] = lines[first + 1 :: spacing] = tint
    picture = np.asarray(cv2.multiply(picture, ruling, scale=1 / 255), np.uint8)
    for kind, most in (("rotation", 4), ("lighting", 0.6), ("blur", 1.5), ("noise", 6)):
        picture = degraded(picture, kind, rng.uniform(0.1, 1) * most, rng)
    return picture


def degraded(picture: Pixels, kind: str, level: float, rng: np.random.Generator) -> Pixels:
    """An RGB picture with one of the changes in `LEVELS`."""
    height, width = picture.shape[:2]
    changed: NDArray[Any]
    if kind == "blur":
        changed = cv2.GaussianBlur(picture, (0, 0), level)
    elif kind == "noise":
        changed = picture * np.float32(0.85) + rng.standard_normal((height, width, 1), np.float32) * level
    elif kind == "lighting":
        light = cv2.resize(rng.random((3, 3), np.float32), (width, height), interpolation=cv2.INTER_CUBIC)
        changed = picture * (1 - level * (light - light.min()) / (np.ptp(light) or 1))[..., None]
    elif kind == "colour":
        paper, hue = 255 - rng.uniform(0, 60, 3) * level, rng.permutation([0.55, 1, 1.2])
        ink = paper * np.minimum(level * hue, 0.95)
        changed = ink + picture * ((paper - ink) / 255).astype(np.float32)
    elif kind == "rotation":
        margin = round(max(width, height) * np.sin(np.radians(level)) / 2)
        turn = cv2.getRotationMatrix2D((width / 2, height / 2), level * rng.choice([-1, 1]), 1)
        turn[1, 2] += margin
        changed = cv2.warpAffine(
            picture, turn, (width, height + 2 * margin), borderValue=np.median(picture[::5, ::5], (0, 1)).tolist()
        )
    else:
        size = (max(round(width * level), 1), max(round(height * level), 1))
        changed = cv2.resize(picture, size, interpolation=cv2.INTER_AREA if level < 1 else cv2.INTER_CUBIC)
    return np.asarray(np.clip(changed, 0, 255), np.uint8)
