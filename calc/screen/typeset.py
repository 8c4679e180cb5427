"""Formulas and words as pictures, and rows of them on one baseline. Matplotlib's mathtext sets the formulas."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pygame

from inkcalc.bitmap import Pixels
from inkcalc.calc.screen.drawing import tinted
from inkcalc.ui import theme
from inkcalc.ui.theme import Colour

_EM_PIXELS = 72
"""Formulas are set this large once, and scaled."""
_LONGEST = 400
"""Characters of LaTeX. More is slow to set, and too wide to read."""
_LONGEST_UNBROKEN = 60
"""Characters of plain text. More is a sentence or a vast number, and is wrapped."""
_SPACE = 0.35
"""In ems, between pieces and between rows."""

Formulas = dict[str, tuple[Pixels, float] | None]
"""By LaTeX: how much of each pixel the ink covers, and the height above the baseline. None if it cannot be set."""


@dataclass
class Slug:
    """A piece of set type. `baseline` is measured from its top."""

    picture: pygame.Surface
    baseline: float


def formulas_of(sources: Iterable[str]) -> Formulas:
    """Slow, and not safe for two threads at once."""
    return {latex: _set(latex) for latex in sources if latex}


@lru_cache(maxsize=512)
def _set(latex: str) -> tuple[Pixels, float] | None:
    from matplotlib.font_manager import FontProperties
    from matplotlib.mathtext import MathTextParser

    if len(latex) > _LONGEST:
        return None
    # Fractions are set at full size, but not those that may stand in a power.
    outside, caret, rest = latex.replace("$", "").partition("^")
    source = "$" + outside.replace(r"\frac", r"\dfrac") + caret + rest + "$"
    try:
        parsed = MathTextParser("agg").parse(source, 72, FontProperties(size=_EM_PIXELS))
    except (ValueError, RecursionError):
        return None
    return np.array(parsed.image, np.uint8), parsed.height - parsed.depth


def words(text: str, size: int, colour: Colour, width: int) -> Slug:
    """Wrapped, if it is wider than `width`."""
    return Slug(theme.rendered(text, size, colour, wrap=width), theme.font(size).get_ascent())


def formula(text: str, latex: str, formulas: Formulas, size: int, colour: Colour, width: int) -> Slug:
    """In one piece, even if that is wider than `width`. Where `latex` is not set, `text` stands for it."""
    if found := formulas.get(latex):
        cover, ascent = found
        scale = size / _EM_PIXELS
        return Slug(pygame.transform.smoothscale_by(tinted(cover, colour), scale), ascent * scale)
    return words(text, size, colour, width if len(text) > _LONGEST_UNBROKEN else 0)


def within(picture: pygame.Surface, size: tuple[float, float]) -> pygame.Surface:
    """Smaller, if it must be."""
    return pygame.transform.smoothscale_by(picture, min(size[0] / picture.width, size[1] / picture.height, 1))


def flowed(slugs: Sequence[Slug], size: int, width: int) -> tuple[Slug, list[pygame.Rect]]:
    """The slugs in rows no wider than `width`, on the first row's baseline, and the place of each."""
    rows, space, used = [list[Slug]()], round(_SPACE * size), 0
    for slug in slugs:
        if rows[-1] and used + slug.picture.width > width:
            rows.append([])
            used = 0
        rows[-1].append(slug)
        used += slug.picture.width + space
    places: list[pygame.Rect] = []
    for row in rows:
        top = max((place.bottom + space for place in places), default=0)
        left, baseline = 0, top + max(slug.baseline for slug in row)
        for slug in row:
            places.append(slug.picture.get_rect(topleft=(left, round(baseline - slug.baseline))))
            left = places[-1].right + space
    return Slug(pasted([slug.picture for slug in slugs], places), places[0].top + slugs[0].baseline), places


def pasted(pictures: Sequence[pygame.Surface], places: Sequence[pygame.Rect]) -> pygame.Surface:
    whole = pygame.Surface(places[0].unionall(places).bottomright, pygame.SRCALPHA)
    whole.blits(list(zip(pictures, places, strict=True)))
    return whole
