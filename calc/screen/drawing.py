"""Drawing squared paper and the ink on it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import cv2
import numpy as np
import pygame
from pygame import Rect

from inkcalc import bitmap
from inkcalc.calc.notebook.page import Page
from inkcalc.calc.reading import Line
from inkcalc.calc.screen.view import View
from inkcalc.strokes import Strokes, bounds, boxes, smooth, unit_length
from inkcalc.ui import theme
from inkcalc.ui.theme import Colour

PAPER = (255, 254, 250)
_RULING = (238, 239, 240)
_SQUARE = 2.5  # in the page's units, as is the pen
_PEN = 0.2
_PEN_SHARE = 0.06  # of a symbol's size, in a thumbnail
_DOT = 1.6  # times the pen, so that a point is seen
_LEAST_SQUARE = 12  # in pixels: finer ruling would be a grey wash
_FINER = 2  # ink is drawn this many times larger and scaled down, as OpenCV's thick lines have rough edges


class Paper:
    """Keeps its last picture, and each stroke's, until the page or the view changes."""

    def __init__(self) -> None:
        self._drawn: tuple[object, pygame.Surface] | None = None
        self._sprites: dict[tuple[int, Colour, float], tuple[object, pygame.Surface, tuple[int, int]]] = {}

    def picture(self, page: Page, colours: Mapping[int, Colour], view: View) -> pygame.Surface:
        """The part of `page` in `view`. `colours` are for the strokes, by index, that are not plain ink."""
        state = (page, colours, view.rect.size, view.scale, *view.corner)
        if self._drawn and self._drawn[0] == state:
            return self._drawn[1]
        surface, sprites = _ruled(view), {}
        origin, largest = np.rint(view.offset - view.rect.topleft), max(view.rect.size)
        each = boxes(page.strokes) if page.strokes else np.zeros((0, 4))
        showing = ((each[:, 2:] > view.corner - 1) & (each[:, :2] < view.corner + view.size + 1)).all(1)
        for at in np.flatnonzero(showing).tolist():
            stroke, colour = page.strokes[at], colours.get(at, theme.INK)
            if (each[at, 2:] - each[at, :2]).max() * view.scale > largest:  # only what shows of it is drawn
                draw_ink(surface, [stroke * view.scale + origin], colour, pen_of(view))
                continue
            key = (id(stroke), colour, view.scale)
            sprites[key] = self._sprites.get(key) or (stroke, *_sprite([stroke * view.scale], colour, pen_of(view)))
            surface.blit(sprites[key][1], (origin + sprites[key][2]).tolist())
        self._drawn, self._sprites = (state, surface), sprites
        return surface


def pen_of(view: View) -> float:
    return max(_PEN * view.scale, 1.5)


def _ruled(view: View) -> pygame.Surface:
    surface, step = pygame.Surface(view.rect.size), _SQUARE * view.scale
    surface.fill(PAPER)
    if step >= _LEAST_SQUARE:
        left, top = (view.offset - view.rect.topleft) % step
        for x in np.arange(left, surface.width, step).tolist():
            surface.fill(_RULING, (x, 0, 1, surface.height))
        for y in np.arange(top, surface.height, step).tolist():
            surface.fill(_RULING, (0, y, surface.width, 1))
    return surface


def draw_ink(surface: pygame.Surface, strokes: Strokes, colour: Colour, pen: float) -> None:
    """`strokes` are in the surface's pixels."""
    surface.blit(*_sprite(strokes, colour, pen, surface.get_clip()))


def _sprite(
    strokes: Strokes, colour: Colour, pen: float, within: Rect | None = None
) -> tuple[pygame.Surface, tuple[int, int]]:
    """A picture of the strokes, and its top left corner."""
    box = bounds(strokes) + np.array([-1, -1, 1, 1]) * (pen + 2)
    if within:
        box = np.clip(box, within.topleft * 2, within.bottomright * 2)
    left, top, right, bottom = np.floor(box).astype(int).tolist()
    size = (max(right - left, 1), max(bottom - top, 1))
    cover = np.zeros((size[1] * _FINER, size[0] * _FINER), np.uint8)
    for stroke in strokes:
        width = _DOT * pen if np.ptp(stroke, axis=0).max() < pen else pen
        bitmap.draw(cover, [(smooth(stroke) - (left, top)) * _FINER], max(round(width * _FINER), 1))
    return tinted(np.asarray(cv2.resize(cover, size, interpolation=cv2.INTER_AREA), np.uint8), colour), (left, top)


def tinted(cover: bitmap.Pixels, colour: Colour) -> pygame.Surface:
    """A picture of one colour, as opaque as `cover` (height, width) says."""
    picture = pygame.Surface(cover.shape[::-1], pygame.SRCALPHA)
    picture.fill(colour)
    pygame.surfarray.pixels_alpha(picture)[:] = cover.T
    return picture


def thumbnail(strokes: Strokes, size: tuple[int, int], colours: Mapping[int, Colour]) -> pygame.Surface:
    """The strokes, centred in a picture of this size."""
    picture = pygame.Surface(size, pygame.SRCALPHA)
    if strokes:
        box = bounds(strokes)
        scale = float(((np.array(size) * 0.9) / np.maximum(box[2:] - box[:2], 1e-9)).min())
        pen = float(np.clip(_PEN_SHARE * unit_length(boxes(strokes)) * scale, 1, min(size) / 30))
        by_colour = defaultdict(list)
        for at, stroke in enumerate(strokes):
            by_colour[colours.get(at, theme.INK)].append(
                (stroke - (box[:2] + box[2:]) / 2) * scale + np.divide(size, 2)
            )
        for colour, own in by_colour.items():
            draw_ink(picture, own, colour, pen)
    return picture


def draw_projections(surface: pygame.Surface, strokes: Strokes, lines: Sequence[Line], view: View) -> None:
    """Under each line, a bar for each stroke's span from left to right, in the colour of its group."""
    thickness = max(round(pen_of(view)), 2)
    for line in lines:
        floor = view.on_screen(np.max([mark.box[2:] for mark in line.marks], 0))[1] + 3 * thickness
        for at, mark in enumerate(line.marks):
            for row, index in enumerate(mark.strokes):
                xs = view.on_screen(strokes[index])[:, 0]
                bar = Rect(xs.min() - 1, floor + thickness * (2 * row + at % 2), float(np.ptp(xs)) + 3, thickness)
                surface.fill(theme.GROUPS[at % len(theme.GROUPS)], bar, pygame.BLEND_RGB_MULT)  # ink shows through
