"""The Calculate screen: paper to write on, with each answer beside its line."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import pygame
from pygame import Rect

from inkcalc.calc.calculator import Calculator
from inkcalc.calc.notebook.book import Notebook
from inkcalc.calc.notebook.page import tapped
from inkcalc.calc.notebook.quiz import Quiz
from inkcalc.calc.screen import dialogs, typeset
from inkcalc.calc.screen.canvas import Canvas
from inkcalc.calc.screen.dialogs import ROW, Dialog, shortened
from inkcalc.data.writer import Writer
from inkcalc.strokes import Stroke
from inkcalc.ui import theme
from inkcalc.ui.pinch import Pinch
from inkcalc.ui.touch import Gesture
from inkcalc.ui.widgets import Button, Frame, Screen

_ZOOM_STEP = 1.25
_SCROLL_STEP = 0.5  # of the view's height, for a button
_LONGEST_STATUS = 100  # characters; more would have to be set too small
_RAIL = 4.6  # in ems, as is the next
_WHEEL_STEP = 4


class CalculateScreen(Screen):
    """Corrections can be saved as samples in `data`, and pages save themselves in `folder`."""

    title = "Calculate"

    def __init__(self, calculator: Calculator, data: Path, folder: Path, writer: Writer) -> None:
        self.book = Notebook(calculator, data, folder, writer)
        self.canvas = Canvas(self.book, self._tap)
        self.dialog: Dialog | None = None
        self._pinch = Pinch()

    @property
    def settled(self) -> bool:
        """Whether the answers on the screen are those of the page as it is."""
        return self.book.settled and self.canvas.settled

    def enter(self) -> None:
        self.book.attempt(self.book.resume)

    def tick(self, now: float, writing: bool) -> None:
        self.book.tick()
        self.canvas.tick(now, writing)

    def gesture(self, gesture: Gesture, now: float) -> None:
        self.canvas.gesture(gesture, now)

    def event(self, event: pygame.Event, now: float) -> None:
        step = self._pinch.feed(event, now, self.canvas.screen_size)
        if step and not self.dialog:
            self.canvas.drop_contacts()
            self.canvas.view.drag(*step.moved)
            self.canvas.view.magnify(step.spread, step.centre)

    def scroll(self, notches: float) -> None:
        view, keys = self.canvas.view, pygame.key.get_mods()
        if self.dialog:
            self.dialog.turn((notches < 0) - (notches > 0))
        elif keys & (pygame.KMOD_CTRL | pygame.KMOD_GUI):
            view.magnify(_ZOOM_STEP**notches, view.rect.center)
        elif keys & pygame.KMOD_SHIFT:
            view.drag(notches * _WHEEL_STEP * view.em, 0)
        else:
            view.drag(0, notches * _WHEEL_STEP * view.em)

    def drop(self, path: Path) -> None:
        self._do(partial(self.book.open, path))

    def draw(self, frame: Frame, area: Rect) -> None:
        book = self.book
        frame.row(frame.take(area, "bottom", ROW), self._page_buttons())
        frame.buttons += [(Rect(), button) for button in dialogs.copiers(book, self._do, book.lines)]  # keys only
        if book.quiz:
            self._question(frame, frame.take(area, "top", 4.4), book.quiz)
        if area.height > area.width:
            frame.row(frame.take(area, "bottom", ROW), self._view_buttons())
        else:
            frame.row(frame.take(area, "right", _RAIL), self._view_buttons(), 1)
        self._status(frame, area)
        self.canvas.draw(frame, area)
        if self.dialog:
            self.dialog.draw(frame)

    def _status(self, frame: Frame, area: Rect) -> None:
        """One line, cut off the bottom of `area`."""
        hint = "Tap a symbol to correct it, or an answer to copy it. Scratch out to erase."
        if not self.book.page.strokes:
            hint = "Pages save themselves. Open, or drop, a photo to have it read."
        if self.canvas.moving:
            hint = "Drag the page. Tap Move again to write."
        strip = frame.take(area, "bottom", 0.8)
        colour = theme.INK if self.book.message else theme.FAINT
        shown = theme.rendered(shortened(self.book.message or hint, _LONGEST_STATUS), round(0.95 * frame.em), colour)
        frame.show(typeset.within(shown, (strip.width, shown.height)), midleft=strip.midleft)

    def _page_buttons(self) -> list[Button]:
        book, canvas = self.book, self.canvas

        def button(
            label: str, key: str, action: Callable[[], object], able: object = True, lit: bool = False
        ) -> Button:
            return Button(label, partial(self._do, action) if able else None, key, lit)

        return [
            button("Undo", "z", book.undo, book.earlier),
            button("Redo", "y", book.redo, book.undone),
            button("New page", "delete", book.new_page, book.page.strokes),
            button("Pages", "h", partial(self._ask, dialogs.PagesDialog)),
            button("Open", "o", partial(self._ask, dialogs.FilesDialog)),
            button("Copy", "k", partial(self._ask, dialogs.CopyDialog), book.lines),
            button("Labels", "g", canvas.switch_labels, lit=canvas.labelled),
            button("Degrees", "d", self._switch_degrees, lit=book.calculator.degrees),
            button("Test", "t", book.switch_quiz, lit=bool(book.quiz)),
        ]

    def _view_buttons(self) -> list[Button]:
        canvas, view = self.canvas, self.canvas.view
        return [
            Button("▲", partial(view.drag, 0, _SCROLL_STEP * view.rect.height), "up"),
            Button("▼", partial(view.drag, 0, -_SCROLL_STEP * view.rect.height), "down"),
            Button("Move", canvas.switch_moving, "m", canvas.moving),
            Button("Larger", partial(view.magnify, _ZOOM_STEP, view.rect.topleft), "="),
            Button("Smaller", partial(view.magnify, 1 / _ZOOM_STEP, view.rect.topleft), "-"),
            Button("Fit", canvas.fit, "f"),
        ]

    def _question(self, frame: Frame, area: Rect, quiz: Quiz) -> None:
        hand_in = partial(self._do, self.book.hand_in) if self.book.settled and self.book.lines else None
        frame.button(frame.take(area, "right", 7), Button("Done", hand_in, "return", True))
        frame.card(area, theme.PALE_BLUE, theme.PALE_BLUE)
        frame.text("Write", 0.9, theme.FAINT, midleft=area.move(frame.em, 0).midleft)
        frame.text(f"{quiz.right} of {quiz.asked} right", 0.9, theme.FAINT, midright=area.move(-frame.em, 0).midright)
        prompt = typeset.formula(
            quiz.text, quiz.prompt, self.canvas.formulas, round(1.6 * frame.em), theme.BLUE, area.width // 2
        )
        frame.show(typeset.within(prompt.picture, (area.width / 2, area.height)), center=area.center)

    def _tap(self, dot: Stroke) -> bool:
        """Whether a tap was on an offered reading, an answer or a symbol. Otherwise it is ink."""
        book, canvas = self.book, self.canvas
        if not self.settled:
            return False
        caption, reading = canvas.caption_at(dot[0])
        if reading:
            book.change(book.page.with_reading(reading))
        elif caption:
            self.dialog = dialogs.LineDialog(book, self._do, caption.line, dot, canvas.formulas)
        elif mark := tapped(dot[0], book.page, book.lines):
            self.dialog = dialogs.SymbolDialog(book, self._do, mark, dot, canvas.device)
        return bool(caption or self.dialog)

    def _switch_degrees(self) -> None:
        self.book.calculator.degrees = not self.book.calculator.degrees

    def _ask(self, kind: Callable[[Notebook, dialogs.Do], Dialog]) -> None:
        self.dialog = kind(self.book, self._do)

    def _do(self, action: Callable[[], object]) -> None:
        self.dialog = None
        self.book.attempt(action)
