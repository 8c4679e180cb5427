"""What the window's screens share: touch, the pad, widgets and the theme.

May import: the rest of the core.
"""

import pygame

from inkcalc.errors import InkcalcError

if not getattr(pygame, "IS_CE", False):
    raise InkcalcError("pygame is installed over pygame-ce; uninstall both, then install pygame-ce again")
