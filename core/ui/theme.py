"""Colours and type."""

from functools import cache, lru_cache

import pygame

from inkcalc import fonts
from inkcalc.errors import InkcalcError

if not getattr(pygame, "IS_CE", False):  # the annotations below would fail first, with a traceback
    raise InkcalcError("pygame is installed over pygame-ce; uninstall both, then install pygame-ce again")

Colour = tuple[int, int, int]

BACK = (240, 242, 247)
CARD = (255, 255, 255)
LINE = (216, 220, 231)
INK = (26, 33, 52)
FAINT = (104, 113, 136)
GREYED = (170, 176, 192)
BLUE = (52, 91, 230)
PALE_BLUE = (226, 233, 255)
GREEN = (22, 132, 78)
AMBER = (206, 112, 0)
PALE_AMBER = (255, 243, 223)
RED = (206, 48, 48)
GROUPS = (BLUE, RED, GREEN, AMBER, (142, 68, 200), (0, 146, 168))


@cache
def font(size: int, bold: bool = False) -> pygame.Font:
    return pygame.Font(fonts.path(bold), max(size, 6))


@lru_cache(maxsize=1024)
def rendered(text: str, size: int, colour: Colour, bold: bool = False, wrap: int = 0) -> pygame.Surface:
    shown = "".join(character if character.isprintable() else " " for character in text[:400])
    return font(size, bold).render(shown, True, colour, None, max(wrap, 0))
