"""The curves of a page, on one pair of axes."""

import math
from collections.abc import Sequence

import numpy as np
import pygame
from pygame import Rect

from inkcalc.calc.screen.drawing import draw_ink
from inkcalc.strokes import Floats
from inkcalc.ui import theme
from inkcalc.ui.theme import Colour

_TICKS = 6  # the most steps along an axis
_BULK = (5, 95)  # percentiles of a curve's heights; what lies outside may be a pole...
_BEYOND = 0.4  # ...so the plot reaches only this much of their span further
_LARGEST = 1e300  # heights are cut off here, so that a span is still a number


def ticks(low: float, high: float) -> list[float]:
    """Evenly spaced round numbers that take in `low` and `high`."""
    least = (high - low) / _TICKS
    power = 10.0 ** math.floor(math.log10(least))
    step = next(power * digit for digit in (1, 2, 5, 10) if power * digit >= least)
    return [step * count for count in range(math.floor(low / step), math.ceil(high / step) + 1)]


def plotted(curves: Sequence[tuple[Floats, Colour]], size: tuple[int, int], small: int) -> pygame.Surface:
    """Each curve is (points, 2), with NaN for y where it breaks. `small` is the size of the labels."""
    curves = [(np.clip(points, -_LARGEST, _LARGEST), colour) for points, colour in curves]
    every = np.concatenate([points for points, _ in curves])
    spans = np.array([_span(points[:, 1]) for points, _ in curves])
    low, high = min(spans.min(), 0), max(spans.max(), 0)
    xs, ys = ticks(every[:, 0].min(), every[:, 0].max()), ticks(low, high) if high - low > 1e-12 else ticks(-1, 1)
    x_labels, y_labels = (
        [theme.rendered(f"{at:g}".replace("-", "−"), small, theme.FAINT) for at in row] for row in (xs, ys)
    )

    picture = pygame.Surface(size, pygame.SRCALPHA)
    pygame.draw.rect(picture, theme.CARD, picture.get_rect(), 0, small // 2)
    pygame.draw.rect(picture, theme.LINE, picture.get_rect(), 1, small // 2)
    left = max(label.width for label in y_labels) + small
    box = Rect(left, small, size[0] - left - 1.5 * small, size[1] - 3 * small)

    def pixels(points: Floats) -> Floats:
        shares = (points - (xs[0], ys[0])) / (xs[-1] - xs[0], ys[-1] - ys[0])
        return np.asarray(box.bottomleft + np.clip(shares, -10, 10) * (box.width, -box.height))

    for x, label in zip(xs, x_labels, strict=True):
        at = pixels(np.array([x, ys[0]]))[0]
        pygame.draw.line(picture, theme.LINE if x else theme.FAINT, (at, box.top), (at, box.bottom + small // 4))
        picture.blit(label, label.get_rect(midtop=(at, box.bottom + small // 3)))
    for y, label in zip(ys, y_labels, strict=True):
        at = pixels(np.array([xs[0], y]))[1]
        pygame.draw.line(picture, theme.LINE if y else theme.FAINT, (box.left - small // 4, at), (box.right, at))
        picture.blit(label, label.get_rect(midright=(box.left - small // 2, at)))
    picture.set_clip(box.inflate(2, 2))
    for points, colour in curves:
        line = pixels(points)
        joined = np.abs(np.diff(line[:, 1])) < box.height  # a longer step is a pole, and NaN is a gap
        if pieces := [piece for piece in np.split(line, np.flatnonzero(~joined) + 1) if len(piece) > 1]:
            draw_ink(picture, pieces, colour, max(small / 7, 1.5))
    picture.set_clip(None)
    return picture


def _span(heights: Floats) -> tuple[float, float]:
    known = heights[np.isfinite(heights)]
    if not known.size:
        return 0, 0
    low, high = np.percentile(known, _BULK)
    return max(known.min(), low - _BEYOND * (high - low)), min(known.max(), high + _BEYOND * (high - low))
