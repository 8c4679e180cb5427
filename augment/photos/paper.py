"""What surrounds the writing: paper, ruling, a desk, light and a camera.

A picture here is (height, width, 3) of float32 from 0 to 1, and `unit` is a digit's height in pixels. The numbers are
the ranges of things that vary, set by eye against real photos.
"""

import math
from functools import cache

import cv2
import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.strokes import Floats

Shape = tuple[int, int]
Rng = np.random.Generator

_NOISE_SIDE = 512


@cache
def _noise() -> Floats:
    return np.random.default_rng(0).standard_normal((_NOISE_SIDE, _NOISE_SIDE), np.float32)


def texture(shape: Shape, grain: tuple[float, float], rng: Rng) -> Floats:
    """(height, width): noise of about unit strength whose grains are this many pixels high and wide."""
    rows, columns = (min(math.ceil(side / size) + 1, _NOISE_SIDE) for side, size in zip(shape, grain, strict=True))
    top, left = int(rng.random() * (_NOISE_SIDE - rows)), int(rng.random() * (_NOISE_SIDE - columns))
    return np.asarray(cv2.resize(_noise()[top : top + rows, left : left + columns], shape[::-1]), np.float32)


def coloured(plane: Floats, colour: Floats) -> Floats:
    """A plane (height, width) times a colour."""
    return np.asarray(cv2.merge([plane * float(channel) for channel in colour]), np.float32)


def stained(picture: Floats, cover: Floats, colour: Floats) -> Floats:
    """Ink takes light away. `colour` is the share of each channel that full cover lets through."""
    return picture * (1 - coloured(cover, 1 - colour))


def sheet(shape: Shape, unit: float, rng: Rng) -> Floats:
    """Blank paper, with its grain and its creases."""
    tint = 1 - rng.random(3) * rng.choice([0.04, 0.15, 0.25, 0.55], p=[0.4, 0.35, 0.18, 0.07])
    grain = rng.uniform(1, 1 + unit / 8)
    plane = 1 + texture(shape, (grain, grain), rng) * (0.035 * rng.random() ** 3)
    if rng.random() < 0.3:
        plane += texture(shape, (unit * rng.uniform(0.2, 1), unit * rng.uniform(0.2, 2)), rng) * rng.uniform(0, 0.035)
    return coloured(plane, tint)


def ruling(shape: Shape, unit: float, tilt: float, foot: float, rng: Rng) -> Floats:
    """(height, width): the cover of lines, squares or dots, one line of which passes through (0, `foot`)."""
    rows, columns = np.arange(shape[0], dtype=np.float32)[:, None], np.arange(shape[1], dtype=np.float32)
    tilt += rng.normal(0, 0.012)
    down = rows - foot - columns * math.tan(tilt) + rng.normal(0, 0.05) * unit * (2 * columns / shape[1] - 1) ** 2
    across = columns - rng.uniform(0, shape[1]) + rows * math.tan(tilt)
    width = unit * rng.uniform(0.02, 0.09)

    def lines(place: Floats, spacing: float) -> Floats:
        gap = np.abs(place - np.rint(place / spacing) * spacing)
        return np.asarray(np.clip(max(width, 1) / 2 + 0.5 - gap, 0, 1) * min(width, 1), np.float32)

    kind = rng.choice(["lined", "dashed", "squared", "dotted", "margin"], p=[0.5, 0.15, 0.23, 0.04, 0.08])
    spacing = unit * (rng.uniform(0.45, 1.8) if kind in ("squared", "dotted") else rng.uniform(1.1, 3.6))
    cover = lines(down, spacing)
    if kind == "dashed":
        return np.asarray(cover * (np.sin(columns * (2 * math.pi / unit / rng.uniform(0.15, 0.6))) > -0.3), np.float32)
    if kind == "dotted":
        return np.asarray(cv2.dilate(cover * lines(across, spacing), np.ones((2, 2), np.uint8)), np.float32)
    if kind == "lined":
        return cover
    return np.maximum(cover, lines(across, spacing if kind == "squared" else 2.0 * shape[1]))


def printed(shape: Shape, unit: float, rng: Rng) -> Floats:
    """(height, width): the cover of print or writing that shows through from the other side."""
    canvas = np.zeros(shape, np.uint8)
    for top in np.arange(rng.uniform(0, unit), shape[0] + unit, unit * rng.uniform(1, 2.5)):
        text = bytes(rng.integers(40, 123, 40, np.uint8)).decode()
        corner = (int(rng.uniform(-0.5, 0.5) * shape[1]), int(top))
        cv2.putText(canvas, text, corner, int(rng.integers(8)), unit / rng.uniform(20, 40), (255,), 1 + int(unit / 20))
    return np.asarray(cv2.GaussianBlur(canvas[:, ::-1] * np.float32(1 / 255), (0, 0), unit * rng.uniform(0.03, 0.08)))


def things(shape: Shape, unit: float, rng: Rng) -> Floats:
    """A desk, or anything else that is not paper: grain, cloth, keys, cables and clutter."""
    colour = rng.uniform(0.05, 0.9) * (1 - rng.random(3) * rng.uniform(0, 0.7))
    grain = np.exp(rng.uniform(0, 3.5, 2)).tolist()
    plane = 1 + texture(shape, (grain[0], grain[1]), rng) * rng.uniform(0, 0.3)
    plane += texture(shape, (2, 2), rng) * (0.2 * rng.random() ** 2)
    picture = coloured(plane, colour)
    for _ in range(rng.choice([0, 2, 6, 25])):
        x, y = int(rng.random() * shape[1]), int(rng.random() * shape[0])
        wide, high = (unit * np.exp(rng.uniform(-1.8, 1.5, 2))).astype(int).tolist()
        paint, kind = (rng.random() * (1 - 0.5 * rng.random(3))).tolist(), rng.random()
        if kind < 0.4:
            cv2.ellipse(picture, (x, y), (wide, high), rng.uniform(0, 180), 0, 360, paint, -1)
        elif kind < 0.6:
            cv2.ellipse(
                picture, (x, y), (4 * wide, 4 * high), rng.uniform(0, 180), 0, 200, paint, int(rng.integers(1, 6))
            )
        else:
            for key in range(rng.choice([1, 1, 8])):
                left = x + key * (wide + 3)
                cv2.rectangle(picture, (left, y), (left + wide, y + high), paint, int(rng.choice([-1, -1, 2])))
    if rng.random() < 0.3:  # light letters, as on keys
        picture += coloured(printed(shape, unit * rng.uniform(0.4, 1.2), rng), np.full(3, rng.uniform(0.05, 0.6)))
    return picture


def on_a_desk(picture: Floats, outside: Floats, unit: float, rng: Rng) -> Floats:
    """With things where `outside` (height, width) is 1, and the shadow of the sheet's edge between."""
    picture = picture + (things((picture.shape[0], picture.shape[1]), unit, rng) - picture) * outside[..., None]
    soft = cv2.GaussianBlur(outside, (0, 0), unit * rng.uniform(0.03, 0.12))
    return stained(picture, np.asarray(4 * soft * (1 - soft) * rng.random() ** 2, np.float32), np.zeros(3))


def crease(shape: Shape, unit: float, rng: Rng) -> Floats:
    """(height, width): the cover of a fold's shadow, which fades in and out along its length."""
    rows, columns = np.arange(shape[0], dtype=np.float32)[:, None], np.arange(shape[1], dtype=np.float32)
    angle, x, y = rng.uniform(0, math.pi), rng.uniform(0, shape[1]), rng.uniform(0, shape[0])
    gap = np.abs((columns - x) * math.cos(angle) + (rows - y) * math.sin(angle)) / (unit * rng.uniform(0.05, 0.2))
    return np.asarray(np.maximum(1 - gap, 0) * np.clip(0.7 + texture(shape, (2 * unit, 2 * unit), rng), 0, 1))


def beyond(shape: Shape, box: Floats, tilt: float, rng: Rng) -> Floats:
    """(height, width): 1 past the edges of a sheet that holds `box`, and 0 on it."""
    rows, columns = np.arange(shape[0], dtype=np.float32)[:, None], np.arange(shape[1], dtype=np.float32)
    corners, outside = box[[0, 1, 0, 3, 2, 1, 2, 3]].reshape(4, 2), np.zeros(shape, np.float32)
    for side in rng.permutation(4)[: rng.integers(1, 5)]:
        angle = side * math.pi / 2 + tilt + rng.normal(0, 0.08)
        cos, sin = math.cos(angle), math.sin(angle)
        edge = float((corners @ [cos, sin]).max()) + rng.uniform(0.03, 0.25) * min(shape)
        outside = np.maximum(outside, np.clip(columns * cos + rows * sin - edge, 0, 1))
    return outside


def lit(picture: Floats, unit: float, rng: Rng) -> Floats:
    """Under uneven light, and perhaps the shadow of a hand or a phone."""
    shape = (picture.shape[0], picture.shape[1])
    light = np.exp(texture(shape, (5 * unit, 5 * unit), rng) * rng.uniform(0, 0.13)) * (1 - 0.6 * rng.random() ** 1.5)
    if rng.random() < 0.1:
        field = texture(shape, (unit * rng.uniform(2, 8), unit * rng.uniform(2, 8)), rng)
        light *= 1 - rng.uniform(0.15, 0.65) * np.clip((field - 0.3) * math.exp(rng.uniform(0.5, 3.5)), 0, 1)
    return picture * coloured(light, np.ones(3))


def shot(picture: Floats, unit: float, softest: float, rng: Rng) -> Pixels:
    """As a phone gives it: blurred by up to `softest` units, shaken, noisy, sharpened and compressed."""
    shape = (picture.shape[0], picture.shape[1])
    across, down = (0.3 + unit * softest * rng.random() ** 1.5 * rng.uniform(0.6, 1.2, 2)).tolist()
    picture = np.asarray(cv2.GaussianBlur(picture, (0, 0), sigmaX=across, sigmaY=down), np.float32)
    picture += coloured(texture(shape, (1, 1), rng), np.full(3, 0.025 * rng.random() ** 3))
    pixels = cv2.convertScaleAbs(np.maximum(picture, 0), alpha=255)
    if rng.random() < 0.25:
        amount = rng.uniform(0.3, 1.5)
        pixels = cv2.addWeighted(pixels, 1 + amount, cv2.GaussianBlur(pixels, (0, 0), unit / 16), -amount, 0)
    if rng.random() < 0.35:
        _, content = cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(35, 95))])
        return np.asarray(cv2.imdecode(content, cv2.IMREAD_COLOR), np.uint8)
    return np.asarray(pixels, np.uint8)
