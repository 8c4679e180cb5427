"""The window that holds the screens."""

import os
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

import pygame

from inkcalc.errors import InkcalcError
from inkcalc.ui import theme
from inkcalc.ui.touch import Gesture, Touch
from inkcalc.ui.widgets import Button, Frame, Screen

_FRAME_RATE = 60
_RESTING_RATE = 15
_BUSY_SECONDS = 3


class Window:
    """A kiosk is full screen, and shows one screen only."""

    def __init__(self, screens: Sequence[Screen], first: int = 0, kiosk: bool = False) -> None:
        self.screens, self.screen, self.kiosk, self.open = screens, screens[first], kiosk, True
        self._window, self._touch = _opened(kiosk), Touch()
        self._full, self._last_input = kiosk, 0.0
        self._presses: dict[int, tuple[pygame.Rect, Button] | None] = {}
        """Contacts that the screen does not get: on a button, or beside a dialog."""
        self.frame = Frame(self._window.get_surface(), 0)
        self.screen.enter()

    def run(self) -> None:
        clock = pygame.Clock()
        while self.open:
            now = time.monotonic()
            self.step(now)
            resting = now - self._last_input > _BUSY_SECONDS
            if resting and (event := pygame.event.wait(1000 // _RESTING_RATE)).type != pygame.NOEVENT:
                self._handle(event, time.monotonic())
            clock.tick(_FRAME_RATE)
        self.close()

    def close(self) -> None:
        self._window.destroy()

    def step(self, now: float) -> None:
        """Take the waiting events and draw one frame."""
        for event in pygame.event.get():
            self._handle(event, now)
        self.screen.tick(now, self._touch.writing(now))
        self._draw(now)
        self._window.flip()

    def _draw(self, now: float) -> None:
        pressed = next((press[0] for press in reversed(self._presses.values()) if press), None)
        self.frame = frame = Frame(self._window.get_surface(), now, pressed)
        frame.surface.fill(theme.BACK)
        area = frame.surface.get_rect().inflate(-1.6 * frame.em, -1.6 * frame.em)
        if not self.kiosk:
            bar = frame.take(area, "top", 2.6)
            tabs = [
                Button(s.title, partial(self._show, s), f"f{n}", s is self.screen)
                for n, s in enumerate(self.screens, 1)
            ]
            frame.row(frame.take(bar, "right", 24), tabs)
            frame.text("inkcalc", 1.5, bold=True, midleft=bar.midleft)
        self.screen.draw(frame, area)

    def _show(self, screen: Screen) -> None:
        self.screen = screen
        screen.enter()

    def _handle(self, event: pygame.Event, now: float) -> None:
        self._last_input = now
        if event.type in (pygame.QUIT, pygame.WINDOWCLOSE):
            self.open = False
        elif event.type == pygame.KEYDOWN:
            self._key(event, now)
        elif event.type == pygame.MOUSEWHEEL:
            self.screen.scroll(event.y)
        elif event.type == pygame.DROPFILE:
            self._show(self.screen if self.kiosk else self.screens[-1])
            self.screen.drop(Path(event.file))
        for gesture in self._touch.gestures(event, now, self.frame.surface.size, self._window.size):
            self._gesture(gesture, now)

    def _key(self, event: pygame.Event, now: float) -> None:
        name = "return" if event.key == pygame.K_KP_ENTER else pygame.key.name(event.key)
        if name == "q" and getattr(event, "mod", 0) & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
            self.open = False
        elif name == "f11" and not self.kiosk:
            self._full = not self._full
            self._window.set_fullscreen(True) if self._full else self._window.set_windowed()
        else:
            self._press(now, key=name)

    def _gesture(self, gesture: Gesture, now: float) -> None:
        if gesture.phase == "down":
            hit = next((pair for pair in self.frame.buttons if pair[0].collidepoint(gesture.at)), None)
            # A second contact on a button is the side of the writing hand.
            self._presses = {gesture.number: hit if gesture.alone else None} if hit or self.frame.modal else {}
        if gesture.number not in self._presses:
            self.screen.gesture(gesture, now)
        elif gesture.phase in ("up", "cancel"):
            press = self._presses.pop(gesture.number)
            if press and gesture.phase == "up" and press[0].collidepoint(gesture.at):
                self._press(now, rect=press[0])

    def _press(self, now: float, key: str | None = None, rect: pygame.Rect | None = None) -> None:
        # Earlier events of this frame may have changed what the buttons do.
        self._draw(now)
        for place, button in self.frame.buttons:
            if button.action and (button.key == key or (rect and place == rect)):
                button.action()
                self._draw(now)
                return


def _opened(kiosk: bool) -> pygame.Window:
    if not getattr(pygame, "IS_CE", False):
        raise InkcalcError("pygame is installed over pygame-ce; uninstall both, then install pygame-ce again")
    try:
        pygame.display.init()
        # With no display, SDL quietly draws nowhere.
        if pygame.display.get_driver() in ("offscreen", "dummy") and not os.environ.get("SDL_VIDEODRIVER"):
            raise pygame.error
    except pygame.error as error:
        raise InkcalcError(
            "there is no display to open the window on; `demo`, `calc FILE` and `serve` need none"
        ) from error
    pygame.font.init()
    desktop = pygame.display.get_desktop_sizes()[0]
    size = desktop if kiosk else (min(1180, desktop[0]), min(740, desktop[1]))
    window = pygame.Window("inkcalc", size, resizable=True, allow_high_dpi=True, fullscreen_desktop=kiosk)
    window.minimum_size = (480, 400)
    return window
