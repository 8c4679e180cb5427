"""Two fingers that scroll and zoom, told from a writing finger beside a resting hand."""

import math
from dataclasses import dataclass

import pygame

from inkcalc.ui.touch import TRAVEL, Point

_TOGETHER_SECONDS = 0.25
"""Two fingers of one hand land within this time."""
_LEAST_TRAVEL = 2.5 * TRAVEL
"""In pixels. The side of a writing hand slides less during one stroke."""


@dataclass(frozen=True)
class PinchStep:
    """How far the point between the fingers moved, and by what factor they spread."""

    centre: Point
    moved: Point
    spread: float


@dataclass
class _Finger:
    landed: float
    start: Point
    at: Point


class Pinch:
    """`active` from when two fingers that landed together have both moved, until both have lifted."""

    def __init__(self) -> None:
        self.active = False
        self._fingers: dict[int, _Finger] = {}

    def feed(self, event: pygame.Event, now: float, surface: Point) -> PinchStep | None:
        if event.type not in (pygame.FINGERDOWN, pygame.FINGERMOTION, pygame.FINGERUP):
            return None
        at = (event.x * surface[0], event.y * surface[1])
        if event.type == pygame.FINGERDOWN:
            self._fingers = {n: old for n, old in self._fingers.items() if now - old.landed < _TOGETHER_SECONDS}
            self._fingers[event.finger_id], self.active = _Finger(now, at, at), False
        elif event.type == pygame.FINGERUP:
            self._fingers.pop(event.finger_id, None)
            self.active &= bool(self._fingers)
        elif finger := self._fingers.get(event.finger_id):
            before, finger.at = finger.at, at
            others = [other for other in self._fingers.values() if other is not finger]
            if len(others) == 1:
                return self._step(before, finger, others[0])
        return None

    def _step(self, before: Point, finger: _Finger, other: _Finger) -> PinchStep | None:
        self.active |= all(math.dist(one.start, one.at) > _LEAST_TRAVEL for one in (finger, other))
        if not self.active:
            return None
        (x, y), (other_x, other_y) = finger.at, other.at
        spread = max(math.dist(finger.at, other.at), TRAVEL) / max(math.dist(before, other.at), TRAVEL)
        return PinchStep(((x + other_x) / 2, (y + other_y) / 2), ((x - before[0]) / 2, (y - before[1]) / 2), spread)
