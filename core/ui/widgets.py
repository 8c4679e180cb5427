"""What screens draw with. Each frame lists its buttons afresh, and taps and keys go to the last frame's."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from textwrap import wrap as wrapped

import pygame
from pygame import Rect

from inkcalc.bitmap import SIZE, Pixels
from inkcalc.ui import theme
from inkcalc.ui.theme import Colour
from inkcalc.ui.touch import Gesture

_FINGER = 40
"""Pixels. A smaller button is hard to hit."""
_SMALL_TYPE = 11
_SHEET_EMS = 8.8
"""The height of a dialog's title, actions and margins."""


@dataclass
class Button:
    """`key` is a pygame key name such as `return` or `z`; an `action` of None greys it out."""

    label: str
    action: Callable[[], object] | None
    key: str = ""
    lit: bool = False


class Frame:
    """One frame's drawing surface. `em` is the size of ordinary text, from which all other sizes follow."""

    def __init__(self, surface: pygame.Surface, now: float, pressed: Rect | None = None) -> None:
        self.surface, self.now, self._pressed = surface, now, pressed
        self.em = max(12, round(min(max(surface.size) / 68, min(surface.size) / 40)))
        self.buttons: list[tuple[Rect, Button]] = []
        self.modal = False
        self.button_ems = max(2.6, _FINGER / self.em)
        """The least height of a button."""

    def card(self, rect: Rect, fill: Colour = theme.CARD, edge: Colour = theme.LINE) -> None:
        radius = round(self.em * 0.6)
        pygame.draw.rect(self.surface, edge, rect, 0, radius)
        pygame.draw.rect(self.surface, fill, rect.inflate(-2, -2), 0, radius - 1)

    def text(
        self, text: str, size: float = 1, colour: Colour = theme.INK, bold: bool = False, wrap: int = 0, **place: object
    ) -> Rect:
        """`place` is a Rect's attribute, such as `center=(x, y)`."""
        return self.show(theme.rendered(text, round(size * self.em), colour, bold, wrap), **place)

    def fitted(self, text: str, rect: Rect, size: float, colour: Colour = theme.INK, bold: bool = False) -> None:
        """Centred in `rect`, and smaller than `size` if it must be."""
        width = theme.rendered(text, round(size * self.em), colour, bold).width
        self.text(text, size * min(1, 0.88 * rect.width / max(width, 1)), colour, bold, center=rect.center)

    def show(self, picture: pygame.Surface, **place: object) -> Rect:
        rect = picture.get_rect(**place)
        self.surface.blit(picture, rect)
        return rect

    def bitmap(self, pixels: Pixels, rect: Rect) -> None:
        grey = pygame.image.frombytes(pixels.repeat(3).tobytes(), (SIZE, SIZE), "RGB")
        self.surface.blit(pygame.transform.scale(grey, rect.size), rect)

    def button(self, rect: Rect, button: Button, size: float = 1) -> None:
        lit = button.lit and button.action is not None
        fill = theme.PALE_BLUE if rect == self._pressed else theme.BLUE if lit else theme.CARD
        self.card(rect, fill, theme.BLUE if lit else theme.LINE)
        colour = theme.CARD if fill == theme.BLUE else theme.INK if button.action else theme.GREYED
        hinted = bool(button.key) and rect.height > max(2.7 * self.em, _FINGER)
        self.fitted(button.label, rect.move(0, -0.42 * self.em) if hinted else rect, size, colour, lit)
        if hinted:
            hint = button.key.title().replace("Return", "Enter")
            self.fitted(hint, rect.move(0, 0.72 * self.em), 0.66, theme.PALE_BLUE if lit else theme.FAINT)
        self.buttons.append((rect, button))

    def shortcuts(self, buttons: Sequence[Button]) -> None:
        """Buttons that have no room on the screen, and answer only to their keys."""
        self.buttons += [(Rect(), button) for button in buttons]

    def row(self, rect: Rect, buttons: Sequence[Button], columns: int = 0, size: float = 1) -> None:
        for cell, button in zip(self.grid(rect, len(buttons), columns), buttons, strict=True):
            self.button(cell, button, size)

    def grid(self, rect: Rect, count: int, columns: int = 0) -> list[Rect]:
        columns, gap = columns or count, self.em // 2
        width, height = (rect.width + gap) / columns, (rect.height + gap) / -(-count // columns)
        return [
            Rect(rect.x + at % columns * width, rect.y + at // columns * height, width - gap, height - gap)
            for at in range(count)
        ]

    def take(self, area: Rect, side: str, ems: float) -> Rect:
        """Cut a strip off one side of `area`, which shrinks by it and a gap."""
        strip, size = area.copy(), "width" if side in ("left", "right") else "height"
        opposite = {"left": "right", "right": "left", "top": "bottom", "bottom": "top"}[side]
        setattr(strip, size, round(ems * self.em))
        setattr(strip, side, getattr(area, side))
        kept = getattr(area, opposite)
        setattr(area, size, max(getattr(area, size) - getattr(strip, size) - round(0.7 * self.em), 1))
        setattr(area, opposite, kept)
        return strip

    def dialog(self, title: str, choices: Sequence[Button], actions: Sequence[Button], wide: bool = False) -> None:
        """A choice over the rest of the screen, which it alone then answers for."""
        columns = 2 if wide else max(6, round((1.7 * len(choices)) ** 0.5))
        rows = -(-len(choices) // columns)
        box = self._sheet(title, actions, max(4.4 * columns, 36), rows * (self.button_ems + 0.5 if wide else 4))
        if choices:
            self.row(box, choices, columns, 1 if wide else 1.5)

    def notice(self, title: str, paragraphs: Sequence[tuple[str, str]], actions: Sequence[Button]) -> None:
        """A dialog of text: each paragraph is a heading and its words.

        To fit, the headings are run in with the words, and then all is set smaller.
        """
        width = min(50 * self.em, self.surface.width - 16) - 2 * self.em
        run_in = [("", f"{heading}: {words}") for heading, words in paragraphs]
        settings = [(size, paragraphs) for size in range(self.em, _SMALL_TYPE - 1, -1)]
        for size, text in [*settings, *((size, run_in) for size in range(_SMALL_TYPE + 1, 5, -1))]:
            lines, height = _set(text, size, width)
            if height < self.surface.height - 16 - _SHEET_EMS * self.em:
                break
        box = self._sheet(title, actions, 50, height / self.em)
        for top, line in lines:
            self.show(line, topleft=(box.x, box.y + top))

    def _sheet(self, title: str, actions: Sequence[Button], width: float, height: float) -> Rect:
        """Shades the screen and draws a dialog's frame. Returns the room inside, of about this size in ems."""
        shade = pygame.Surface(self.surface.size, pygame.SRCALPHA)
        shade.fill((*theme.INK, 110))
        self.surface.blit(shade, (0, 0))
        self.buttons, self.modal = [], True
        box = Rect(0, 0, width * self.em, (_SHEET_EMS + height) * self.em)
        box = box.move_to(center=self.surface.get_rect().center).clip(self.surface.get_rect().inflate(-16, -16))
        self.card(box, theme.BACK)
        box.inflate_ip(-2 * self.em, -2 * self.em)
        self.text(title, 1.1, bold=True, midleft=self.take(box, "top", 2).midleft)
        self.row(self.take(box, "bottom", 3.4), actions)
        return box


def _set(
    paragraphs: Sequence[tuple[str, str]], size: int, width: int
) -> tuple[list[tuple[float, pygame.Surface]], float]:
    """Each line with its distance from the top, and the height of them all."""
    lines, top = [], 0.0
    for heading, words in paragraphs:
        pictures = [theme.rendered(heading, size, theme.FAINT, True)] if heading else []
        pictures += [theme.rendered(line, size, theme.INK) for line in wrapped(words, int(width / size / 0.56))]
        lines += [(top + 1.3 * size * at, picture) for at, picture in enumerate(pictures)]
        top += 1.3 * size * (len(pictures) + 0.3)
    return lines, top


class Screen:
    """A screen only draws, and passes input on to its state."""

    title = ""

    def draw(self, frame: Frame, area: Rect) -> None:
        raise NotImplementedError

    def gesture(self, gesture: Gesture, now: float) -> None:
        """A contact that did not begin on a button."""

    def event(self, event: pygame.Event, now: float) -> None:
        """Every event as SDL gave it, before any gesture that it makes."""

    def tick(self, now: float, writing: bool) -> None:
        """Called before every frame."""

    def scroll(self, notches: float) -> None:
        """The mouse wheel."""

    def drop(self, path: Path) -> None:
        """A file dropped on the window."""

    def enter(self) -> None:
        """The screen has come to the front."""
