"""The drawing pad. Its strokes are measured in hundredths of its height, so they survive a resize."""

import numpy as np
import pygame
from pygame import Rect

from inkcalc import bitmap
from inkcalc.data.pen import Pen
from inkcalc.strokes import Stroke, smooth
from inkcalc.ui import theme
from inkcalc.ui.touch import Gesture, Point
from inkcalc.ui.widgets import Frame

_HEIGHT = 100


class Pad:
    def __init__(self, pen: float) -> None:
        self.rect, self.device, self._pen = Rect(0, 0, 1, 1), "mouse", pen
        self.strokes: list[Stroke] = []
        self._owned: dict[int, Stroke] = {}
        """The stroke that each contact drew. A stroke is replaced as it grows, never changed."""
        self._steps: dict[int, list[Gesture]] = {}
        """The gesture behind each point of those strokes."""
        self._sprites: dict[tuple[int, float], tuple[Stroke, pygame.Surface, Point]] = {}
        self.scale = 1 / _HEIGHT
        """Pixels to a unit."""
        self._width = 0.0
        """The pad's width in units when it was last empty."""
        self._corner = np.zeros(2)
        """Where the units' origin is on the screen."""

    def pen(self) -> Pen | None:
        """What is known beside x and y. A screen that feels no pressure reports a constant, which is left out."""
        numbers = {id(stroke): number for number, stroke in self._owned.items()}
        if not all(id(stroke) in numbers for stroke in self.strokes):
            return None
        steps = [self._steps[numbers[id(stroke)]] for stroke in self.strokes]
        felt = {step.pressure for stroke in steps for step in stroke} - {None}
        times = [[round(1000 * step.time) for step in stroke] for stroke in steps]
        pressures = [_pressures(stroke) for stroke in steps] if len(felt) > 1 else None
        return Pen.checked(self.strokes, times, pressures, (round(self._width, 2), _HEIGHT))

    def feed(self, gesture: Gesture) -> bool:
        """Returns whether the strokes changed. The stroke of a contact that lifts is then the last."""
        inside = np.clip(gesture.at, self.rect.topleft, self.rect.bottomright)
        point = ((inside - self._corner) / self.scale)[None]
        own = self._owned.get(gesture.number)
        others = [stroke for stroke in self.strokes if stroke is not own]
        if gesture.phase == "down" and self.rect.collidepoint(gesture.at):
            grown = point
            self._owned = {n: s for n, s in self._owned.items() if any(s is stroke for stroke in others)}
            self._steps = {number: self._steps[number] for number in self._owned} | {gesture.number: []}
        elif own is None or len(others) == len(self.strokes):
            return False
        elif gesture.phase == "cancel":
            self.strokes = others
            return True
        else:
            grown = own if (own[-1] == point).all() else np.concatenate([own, point])
        if grown is not own:
            self._steps[gesture.number].append(gesture)
        self._owned[gesture.number], self.strokes, self.device = grown, [*others, grown], gesture.device
        return True

    def draw(self, frame: Frame, rect: Rect) -> None:
        self._place(rect)
        sprites = {}
        frame.card(rect)
        frame.surface.set_clip(rect.inflate(-2, -2))
        for stroke in self.strokes:
            key = (id(stroke), self.scale)
            sprites[key] = _, sprite, (x, y) = self._sprites.get(key) or self._sprite(stroke)
            frame.surface.blit(sprite, (self._corner[0] + x, self._corner[1] + y))
        frame.surface.set_clip(None)
        self._sprites = sprites

    def _place(self, rect: Rect) -> None:
        """Ink keeps its coordinates when the pad changes shape. It stays centred, and shrinks if it would not fit."""
        self.rect, self.scale = rect, max(rect.height, 1) / _HEIGHT
        if not self.strokes or not self._width:
            self._width = max(rect.width, 1) / self.scale
        reach = max((float(np.abs(stroke[:, 0] - self._width / 2).max()) for stroke in self.strokes), default=0)
        self.scale = min(self.scale, max(rect.width, 1) / max(2 * reach, 1))
        self._corner = rect.topleft + (np.array(rect.size) - np.array([self._width, _HEIGHT]) * self.scale) / 2

    def _sprite(self, stroke: Stroke) -> tuple[Stroke, pygame.Surface, Point]:
        pen, points = max(round(self._pen * self.scale), 2), smooth(stroke) * self.scale
        corner = np.floor(points.min(0)) - pen - 2
        width, height = (points.max(0) - corner + pen + 3).astype(int).tolist()
        cover = np.zeros((height, width), np.uint8)
        bitmap.draw(cover, [points - corner], round(1.6 * pen) if len(stroke) == 1 else pen)
        sprite = pygame.Surface((width, height), pygame.SRCALPHA)
        sprite.fill(theme.INK)
        pygame.surfarray.pixels_alpha(sprite)[:] = cover.T
        return stroke, sprite, (float(corner[0]), float(corner[1]))


def _pressures(steps: list[Gesture]) -> list[float]:
    """Points that only the mouse reported get the pressure of their neighbours."""
    known = {at: step.pressure for at, step in enumerate(steps) if step.pressure is not None} or {0: 1.0}
    return list(np.interp(range(len(steps)), list(known), list(known.values())))
