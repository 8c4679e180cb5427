"""Which part of the page is on the screen, and how large."""

import numpy as np
from pygame import Rect

from inkcalc.strokes import Floats
from inkcalc.ui.touch import Point

_ZOOMS = (0.15, 4.0)
_KEPT_IN_SIGHT = 0.25
"""The share of the view that still shows the writing when it is scrolled to the end."""


class View:
    def __init__(self) -> None:
        self.rect, self.em, self.zoom = Rect(0, 0, 1, 1), 1, 1.0
        self.corner: Floats = np.zeros(2)
        """The point of the page at the top left of `rect`."""
        self.extent: Floats = np.zeros(4)
        """(left, top, right, bottom) of what is on the page."""

    @property
    def scale(self) -> float:
        """Pixels to the page's unit."""
        return self.em * self.zoom

    @property
    def size(self) -> Floats:
        """(width, height) of the part of the page that shows."""
        return np.asarray(np.divide(self.rect.size, self.scale))

    @property
    def offset(self) -> Floats:
        """Where the page's origin is on the screen."""
        return np.asarray(self.rect.topleft - self.corner * self.scale)

    def on_screen(self, points: Floats) -> Floats:
        """(..., 2), from the page."""
        return np.asarray(points * self.scale + self.offset)

    def on_page(self, at: Point) -> Floats:
        return np.asarray((at - self.offset) / self.scale)

    def drag(self, across: float, down: float) -> None:
        """Move the page by so many pixels, but never all of its writing out of sight."""
        first = np.minimum(self.extent[:2], 0)
        last = np.maximum(self.extent[2:] - _KEPT_IN_SIGHT * self.size, first)
        self.corner = np.clip(self.corner - np.array([across, down]) / self.scale, first, last)

    def magnify(self, factor: float, about: Point) -> None:
        held = self.on_page(about)
        self.zoom = float(np.clip(self.zoom * factor, *_ZOOMS))
        self.drag(*(about - self.on_screen(held)))

    def fit(self, extent: Floats) -> None:
        """Show all of `extent`, no larger than usual."""
        self.corner = np.minimum(extent[:2], 0)
        needed = np.maximum(extent[2:] - self.corner, 1) * self.em
        self.zoom = float(np.clip((self.rect.size / needed).min(), _ZOOMS[0], 1))
