"""The window that holds the screens."""

import math
import os
import time
from collections.abc import Sequence
from functools import partial
from pathlib import Path

os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
os.environ.setdefault("SDL_WINDOWS_DPI_SCALING", "1")

import pygame

from inkcalc.errors import InkcalcError
from inkcalc.ui import theme
from inkcalc.ui.touch import Gesture, Touch
from inkcalc.ui.widgets import Button, Frame, Screen

_FRAME_RATE = 60
_RESTING_RATE = 15
_BUSY_SECONDS = 3
_QUIT_SECONDS = 5
"""A kiosk closes when its top left corner has been held this long, which no visitor does by chance."""


class Window:
    """A kiosk is full screen, and shows one screen only."""

    def __init__(self, screens: Sequence[Screen], first: int = 0, kiosk: bool = False) -> None:
        self.screens, self.screen, self.kiosk, self.open = screens, screens[first], kiosk, True
        self._window, self._touch = _opened(kiosk), Touch()
        self._full, self._last_input = kiosk, 0.0
        self._presses: dict[int, tuple[pygame.Rect, Button] | None] = {}
        """Contacts that the screen does not get: on a button, or beside a dialog."""
        self._corner: Gesture | None = None
        self.frame = Frame(self._window.get_surface(), 0)
        self.screen.enter()

    def run(self) -> None:
        while self.open:
            began = time.monotonic()
            self.step(began)
            # Events are taken as they come between frames, so that each point of a stroke gets its own time.
            while (left := began + 1 / self._rate() - time.monotonic()) > 0:
                if (event := pygame.event.wait(math.ceil(1000 * left))).type != pygame.NOEVENT:
                    self._handle(event, time.monotonic())
        self.close()

    def close(self) -> None:
        self._window.destroy()

    def resize(self, size: tuple[int, int]) -> None:
        self._window.size = size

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
            self._bar(frame, frame.take(area, "top", frame.button_ems))
        self.screen.draw(frame, area)

    def _rate(self) -> int:
        return _RESTING_RATE if time.monotonic() - self._last_input > _BUSY_SECONDS else _FRAME_RATE

    def _bar(self, frame: Frame, bar: pygame.Rect) -> None:
        own = [
            Button("Window" if self._full else "Full screen", self._switch_full_screen, "f11"),
            Button("Quit", self._quit),
        ]
        frame.row(frame.take(bar, "right", 12), own, size=0.85)
        tabs = [
            Button(screen.title, partial(self._show, screen), f"f{number}", screen is self.screen)
            for number, screen in enumerate(self.screens, 1)
        ]
        if bar.width > 33 * frame.em:
            frame.text("inkcalc", 1.5, bold=True, midleft=frame.take(bar, "left", 7.5).midleft)
        frame.row(frame.take(bar, "left", 24), tabs)

    def _switch_full_screen(self) -> None:
        self._full = not self._full
        if self._full:
            self._window.set_fullscreen(True)
        else:
            self._window.set_windowed()

    def _quit(self) -> None:
        self.open = False

    def _show(self, screen: Screen) -> None:
        self.screen = screen
        screen.enter()

    def _handle(self, event: pygame.Event, now: float) -> None:
        self._last_input = now
        self.screen.event(event, now)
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
        name = _key_name(event)
        if name == "q" and getattr(event, "mod", 0) & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
            self._quit()
        elif name:
            self._press(now, key=name)

    def _watch_corner(self, gesture: Gesture) -> None:
        if gesture.phase == "down":
            self._corner = gesture if max(gesture.at) < 4 * self.frame.em else None
        elif gesture.phase == "up" and gesture.tap and self._corner and self._corner.number == gesture.number:
            self.open = gesture.time - self._corner.time < _QUIT_SECONDS

    def _gesture(self, gesture: Gesture, now: float) -> None:
        if self.kiosk:
            self._watch_corner(gesture)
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


def _key_name(event: pygame.Event) -> str:
    """Empty for a key with no name. On a layout without Latin letters, a letter is known by its place."""
    name = "return" if event.key == pygame.K_KP_ENTER else pygame.key.name(event.key)
    place = getattr(event, "scancode", 0)
    if (not name or not name.isascii()) and pygame.KSCAN_A <= place <= pygame.KSCAN_Z:
        return chr(ord("a") + place - pygame.KSCAN_A)
    return name


def _opened(kiosk: bool) -> pygame.Window:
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
    if not kiosk:
        window.minimum_size = (min(480, size[0]), min(400, size[1]))
    return window
