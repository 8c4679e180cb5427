"""Stroke augmentation: the same symbols as another hand would have drawn them."""

from dataclasses import dataclass

import numpy as np

from inkcalc.strokes import Floats, Ints, group_boxes

_WAVES = 6
_STRETCH, _TURN = 0.3, 0.2
"""The size of the wobble: a share of each step's length, and radians."""


@dataclass(frozen=True)
class Hand:
    """What all of one writer's symbols have in common."""

    slant: float = 0.0
    stretch: float = 1.0
    tilt: float = 0.0
    """Radians by which the whole line is turned."""

    @classmethod
    def random(cls, rng: np.random.Generator, strength: float = 1.0) -> "Hand":
        slant, stretch, tilt = rng.standard_normal(3).clip(-2.2, 2.2) * strength
        return cls(0.11 * slant, float(np.exp(0.13 * stretch)), 0.03 * tilt)


def distort(points: Floats, owner: Ints, rng: np.random.Generator, hand: Hand, strength: float = 1.0) -> Floats:
    """Bend, turn, resize and nudge each symbol on its own, and each stroke a little.

    `points` has shape (strokes, points, 2), in units of the writing's size; `owner` is each stroke's symbol.
    """
    box = group_boxes(points, owner)
    size = np.maximum((box[:, 2:] - box[:, :2]).max(1), 1e-3)
    # A long bar or radical must not swing into what it spans.
    calm = strength * np.minimum(1, 1.6 / size)
    noise = (rng.standard_normal((len(box), 11)).clip(-2.2, 2.2) * calm[:, None])[owner]
    centre, size, calm = (box[owner, :2] + box[owner, 2:]) / 2, size[owner], calm[owner]

    turn, grow = 0.055 * noise[:, 0], 1 + 0.06 * noise[:, 1]
    linear = np.empty((len(points), 2, 2))
    linear[:, 0, 0], linear[:, 1, 1] = grow * (1 + 0.07 * noise[:, 2]), grow * (1 + 0.05 * noise[:, 3])
    linear[:, 0, 1], linear[:, 1, 0] = turn, 0.06 * noise[:, 4] - turn - hand.slant * np.minimum(1, 1.6 / size)

    local = ((points - centre[:, None]) / size[:, None, None]).astype(np.float32)
    waves = rng.standard_normal((len(box), 3, 2), np.float32)[owner] * 2.6
    bend = np.sin(local @ waves[:, :2] + waves[:, 2:]) * (0.04 * noise[:, None, 5:7])
    shared = (np.bincount(owner)[owner] > 1) * calm
    slip = rng.standard_normal((len(points), 1, 2)) * (0.018 * shared)[:, None, None]
    moved = (local + bend + slip) @ linear * size[:, None, None]
    moved += (centre + 0.035 * np.minimum(size, 1)[:, None] ** 0.5 * noise[:, 7:9])[:, None]

    cos, sin = np.cos(hand.tilt), np.sin(hand.tilt)
    return np.asarray(moved @ np.array([[cos * hand.stretch, sin], [-sin, cos]]), np.float32)


def wobble(points: Floats, rng: np.random.Generator, strength: float = 1.0) -> Floats:
    """The same strokes (strokes, points, 2) by a pen that turns and hurries at other places. Their ends stay put."""
    pen = np.ascontiguousarray(points, np.float32).view(np.complex64)[..., 0]
    along = np.linspace(0, 1, pen.shape[1], dtype=np.float32)
    waves = np.cos(np.pi * np.arange(1, _WAVES + 1, dtype=np.float32)[:, None] * along[1:])
    stretch, turn = rng.standard_normal((2, len(pen), _WAVES), np.float32) @ waves * np.float32(strength / _WAVES**0.5)
    steps = np.diff(pen)
    # A straight stroke stays straight: a bar must not become a bracket.
    curl = 1 - np.abs(pen[:, -1:] - pen[:, :1]) / (np.abs(steps).sum(1, keepdims=True) + 1e-6)
    drift = np.zeros_like(pen)
    drift[:, 1:] = np.cumsum(steps * (_STRETCH * stretch + 1j * _TURN * turn) * np.minimum(4 * curl + 0.1, 1), 1)
    moved = pen + drift - along * drift[:, -1:]
    return np.stack([moved.real, moved.imag], -1)


def reorder(owner: Ints, rng: np.random.Generator) -> Ints:
    """A new writing order: mostly the old one, sometimes with late strokes or symbols, now and then any at all."""
    time = np.arange(len(owner), dtype=np.float64)
    chance = rng.random()
    if chance < 0.12:
        time += (rng.random(owner.max() + 1) < 0.2)[owner] * len(owner)
    elif chance < 0.2:
        time += (rng.random(len(owner)) < 0.12) * rng.uniform(1, len(owner) + 1, len(owner))
    elif chance < 0.24:
        time += rng.permutation(owner.max() + 1)[owner] * len(owner)
    elif chance < 0.26:
        time = rng.random(len(owner))
    return np.argsort(time, kind="stable")
