"""The drawing pad. Its strokes are measured in hundredths of its height, so they survive a resize."""

from collections.abc import Mapping

import numpy as np
import pygame
from pygame import Rect

from inkcalc import bitmap
from inkcalc.strokes import Stroke, smooth
from inkcalc.ui import theme
from inkcalc.ui.touch import Gesture, Point
from inkcalc.ui.widgets import Frame

HEIGHT = 100


class Pad:
    def __init__(self, pen: float) -> None:
        self.rect, self.device, self._pen = Rect(0, 0, 1, 1), "mouse", pen
        self.strokes: list[Stroke] = []
        self._owned: dict[int, Stroke] = {}
        """The stroke that each contact drew. A stroke is replaced as it grows, never changed."""
        self._sprites: dict[tuple[int, theme.Colour, int], tuple[Stroke, pygame.Surface, Point]] = {}

    @property
    def scale(self) -> float:
        return self.rect.height / HEIGHT

    def on_screen(self, points: Stroke) -> Stroke:
        return np.asarray(points * self.scale + self.rect.topleft)

    def feed(self, gesture: Gesture) -> bool:
        """Returns whether the strokes changed. The stroke of a contact that lifts is then the last."""
        inside = np.clip(gesture.at, self.rect.topleft, self.rect.bottomright)
        point = ((inside - self.rect.topleft) / self.scale)[None]
        own = self._owned.get(gesture.number)
        others = [stroke for stroke in self.strokes if stroke is not own]
        if gesture.phase == "down" and self.rect.collidepoint(gesture.at):
            self.device, grown = gesture.device, point
            self._owned = {n: s for n, s in self._owned.items() if any(s is stroke for stroke in others)}
        elif own is None or len(others) == len(self.strokes):
            return False
        elif gesture.phase == "cancel":
            self.strokes = others
            return True
        else:
            grown = own if (own[-1] == point).all() else np.concatenate([own, point])
        self._owned[gesture.number], self.strokes = grown, [*others, grown]
        return True

    def draw(self, frame: Frame, rect: Rect, colours: Mapping[int, theme.Colour] | None = None) -> None:
        """`colours` are for the strokes, by index, that are not plain ink."""
        self.rect, sprites = rect, {}
        frame.card(rect)
        frame.surface.set_clip(rect.inflate(-2, -2))
        for index, stroke in enumerate(self.strokes):
            colour = (colours or {}).get(index, theme.INK)
            key = (id(stroke), colour, rect.height)
            sprites[key] = _, sprite, (x, y) = self._sprites.get(key) or self._sprite(stroke, colour)
            frame.surface.blit(sprite, (rect.x + x, rect.y + y))
        frame.surface.set_clip(None)
        self._sprites = sprites

    def _sprite(self, stroke: Stroke, colour: theme.Colour) -> tuple[Stroke, pygame.Surface, Point]:
        pen, points = max(round(self._pen * self.scale), 2), smooth(stroke) * self.scale
        corner = np.floor(points.min(0)) - pen - 2
        width, height = (points.max(0) - corner + pen + 3).astype(int).tolist()
        cover = np.zeros((height, width), np.uint8)
        bitmap.draw(cover, [points - corner], round(1.6 * pen) if len(stroke) == 1 else pen)
        sprite = pygame.Surface((width, height), pygame.SRCALPHA)
        sprite.fill(colour)
        pygame.surfarray.pixels_alpha(sprite)[:] = cover.T
        return stroke, sprite, (float(corner[0]), float(corner[1]))
