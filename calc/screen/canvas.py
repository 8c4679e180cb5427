"""The paper of the Calculate screen: contacts become strokes on it, and it shows the ink and the answers."""

from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial

import numpy as np
import pygame
from pygame import Rect

from inkcalc.calc.notebook.book import Notebook, Solved
from inkcalc.calc.notebook.page import MARGIN, Page
from inkcalc.calc.reading import DOUBTFUL, Line, Reading
from inkcalc.calc.screen import captions, drawing, placing, typeset
from inkcalc.calc.screen.captions import Caption
from inkcalc.calc.screen.placing import Placed, rect_of
from inkcalc.calc.screen.typeset import Formulas
from inkcalc.calc.screen.view import View
from inkcalc.strokes import Floats, Stroke, bounds
from inkcalc.ui import theme
from inkcalc.ui.background import in_background
from inkcalc.ui.theme import Colour
from inkcalc.ui.touch import Gesture, Point
from inkcalc.ui.widgets import Frame

_PAUSE_SECONDS = 1.2
"""Errors, crosses and doubts wait this long after a stroke, as a half-written line is full of them."""
_STILL_WRITING_SECONDS = 0.7
"""Sooner than this after a stroke, a tap is a dot wherever it falls."""
_ANSWER_ROOM = 16
"""In the page's units: what is left free on the right of a page that has just been opened."""
_FIT_STEPS, _FIT_STEP = 12, 0.88
"""Fitting shrinks the page by this much at a time, down to a fifth of the size at which its ink alone fits."""


class Canvas:
    """`on_tap` is given each tap as a stroke, and says whether it has used it."""

    def __init__(self, book: Notebook, on_tap: Callable[[Stroke], bool]) -> None:
        self._book, self._on_tap, self._paper = book, on_tap, drawing.Paper()
        self.view, self.screen_size, self.device = View(), (1, 1), "mouse"
        self.moving = self.labelled = False
        self.formulas: Formulas = {}
        self.placed = Placed()
        self._shown = Solved(Page())
        """The latest reading whose formulas have been set."""
        self._setting: tuple[Solved, Future[Formulas]] | None = None
        self._placed_for: tuple[object, ...] = ()
        self._wet: dict[int, Stroke] = {}
        """The stroke of each contact that is down."""
        self._last: tuple[int, Stroke, Page] | None = None
        """The contact that wrote last, its stroke, and the page that this gave."""
        self._dragged: dict[int, Point] = {}
        self._turns, self._written_at, self._paused = 0, -np.inf, True

    @property
    def settled(self) -> bool:
        return self._shown is self._book.solved

    def switch_moving(self) -> None:
        self.moving = not self.moving

    def switch_labels(self) -> None:
        self.labelled = not self.labelled

    def fit(self) -> None:
        """Answers do not shrink as fast as the ink, so they are placed again at each zoom."""
        view = self.view
        self._fit_ink(0)
        for _ in range(_FIT_STEPS):
            self._place()
            if (view.extent[2:] <= view.corner + view.size).all():
                break
            view.magnify(_FIT_STEP, view.rect.topleft)

    def _fit_ink(self, room: float) -> None:
        strokes = self._book.page.strokes
        self.view.fit(bounds(strokes) + np.array([0, 0, room, MARGIN]) if strokes else np.zeros(4))

    def tick(self, now: float, writing: bool) -> None:
        if not writing:  # a finger-up has gone missing
            for number in list(self._wet):
                self._dry(number)
        self._paused = now - self._written_at > _PAUSE_SECONDS
        if self._setting and self._setting[1].done():
            self._shown, self.formulas, self._setting = self._setting[0], self._setting[1].result(), None
        if not self._setting and not self.settled:
            solved, quiz = self._book.solved, self._book.quiz
            # Something is always set, which loads the typesetter before the first answer needs it.
            wanted = [
                quiz.prompt if quiz else "0",
                *(latex for line in solved.lines for latex in captions.latex_of(line)),
            ]
            self._setting = solved, in_background(partial(typeset.formulas_of, wanted))

    # Input

    def gesture(self, gesture: Gesture, now: float) -> None:
        number, rect = gesture.number, self.view.rect
        if gesture.phase == "down" and not rect.collidepoint(gesture.at):
            return
        if self.moving:
            self._drag(gesture)
            return
        point = self.view.on_page(tuple(np.clip(gesture.at, rect.topleft, rect.bottomright)))[None]
        if gesture.phase == "down":
            self._wet[number], self.device = point, gesture.device
        elif self._last and self._last[0] == number and self._last[2] is self._book.page:
            # It was taken to have lifted, and goes on.
            self._wet[number], self._last = self._last[1], None
            self._book.undo()
            self._book.undone.clear()
        if number not in self._wet:
            return
        if (self._wet[number][-1] != point).any():
            self._wet[number] = np.concatenate([self._wet[number], point])
        if not gesture.tap:
            self._written_at = now
        asks = gesture.phase == "up" and gesture.tap and now - self._written_at > _STILL_WRITING_SECONDS
        if gesture.phase == "cancel" or (asks and self._on_tap(self._wet[number])):
            del self._wet[number]
        elif gesture.phase == "up":
            self._dry(number)
            self._written_at = now

    def drop_contacts(self) -> None:
        """The contacts that are down are not writing after all."""
        self._wet, self._dragged = {}, {}

    def _drag(self, gesture: Gesture) -> None:
        if gesture.phase == "down":
            self._dragged = {gesture.number: gesture.at}
        elif before := self._dragged.get(gesture.number):
            self.view.drag(gesture.at[0] - before[0], gesture.at[1] - before[1])
            self._dragged[gesture.number] = gesture.at

    def _dry(self, number: int) -> None:
        stroke, before = self._wet.pop(number), self._book.page
        self._book.attempt(partial(self._book.write, stroke))
        self._last = None if self._book.page is before else (number, stroke, self._book.page)

    def caption_at(self, point: Floats) -> tuple[Caption | None, Reading | None]:
        """The answer that shows at a point of the page, and the reading that it offers there."""
        x, y = (point * self.view.scale).tolist()
        for caption in self.placed.captions:
            if caption.rect.collidepoint(x, y) and self._is_due(caption.line):
                inside = (x - caption.rect.x, y - caption.rect.y)
                return caption, next((reading for rect, reading in caption.offers if rect.collidepoint(inside)), None)
        return None, None

    # Drawing

    def draw(self, frame: Frame, rect: Rect) -> None:
        view, page, surface = self.view, self._book.page, frame.surface
        view.rect, view.em, self.screen_size = rect, frame.em, surface.size
        if self._turns != self._book.turns:
            self._turns, self.moving = self._book.turns, False
            self._fit_ink(_ANSWER_ROOM)
        self._place()
        view.drag(0, 0)
        # Until the page has been read again, the last reading stands for the lines that are still whole.
        place, read = {id(stroke): at for at, stroke in enumerate(page.strokes)}, self._shown.page.strokes
        lines = [line for line in self._shown.lines if all(id(read[at]) in place for at in line.strokes)]
        colours = {place[id(read[at])]: colour for at, colour in self._colours(lines).items() if id(read[at]) in place}
        known = set(map(id, read))
        unread = [stroke for stroke in (*page.strokes, *self._wet.values()) if id(stroke) not in known]

        surface.set_clip(rect)
        surface.blit(self._paper.picture(page, colours, view), rect)
        if self.labelled:
            drawing.draw_projections(surface, read, lines, view)
        self._draw_answers(surface, lines, [rect_of(bounds([stroke]), view.scale) for stroke in unread])
        for stroke in self._wet.values():
            drawing.draw_ink(surface, [view.on_screen(stroke)], theme.INK, drawing.pen_of(view))
        if not page.strokes and not self._wet:
            frame.text("Write a sum anywhere", 1.5, theme.FAINT, center=rect.center)
        self._draw_thumbs(frame)
        surface.set_clip(None)
        pygame.draw.rect(surface, theme.LINE, rect, 1)

    def _place(self) -> None:
        view, strokes = self.view, self._book.page.strokes
        wanted = (self._shown, view.scale, view.rect.width, self.labelled)
        if wanted != self._placed_for:
            table = self._book.calculator.reader.table if self.labelled and self._shown.lines else None
            self.placed, self._placed_for = placing.placed(self._shown, self.formulas, view, table), wanted
        corners = [np.array([rect.topleft, rect.bottomright]) / view.scale for rect in self.placed.rects]
        view.extent = bounds([*strokes, *corners]) if strokes else np.zeros(4)

    def _is_due(self, line: Line) -> bool:
        """Whether a line's answer shows yet. Only the line that is being written keeps its bad news back."""
        troubled = line.unsure or line.answer.error or line.answer.correct is False
        return self._paused or not troubled or len(self._shown.page.strokes) - 1 not in line.strokes

    def _colours(self, lines: Sequence[Line]) -> dict[int, Colour]:
        colours = {stroke: theme.FAINT for line in lines for stroke in line.ignored}
        for line in filter(self._is_due, lines):
            for at, mark in enumerate(line.marks):
                if self.labelled:
                    colours |= dict.fromkeys(mark.strokes, theme.GROUPS[at % len(theme.GROUPS)])
                elif line.unsure and mark.confidence < DOUBTFUL:
                    colours |= dict.fromkeys(mark.strokes, theme.AMBER)
                elif not line.unsure and at in (line.answer.error_at, line.answer.wrong_at):
                    colours |= dict.fromkeys(mark.strokes, theme.RED)
        return colours

    def _draw_answers(self, surface: pygame.Surface, lines: Sequence[Line], new_ink: list[Rect]) -> None:
        standing = {id(line) for line in lines if self._is_due(line)}
        pictures = [(caption.picture, caption.rect) for caption in self.placed.captions if id(caption.line) in standing]
        if self.placed.plot and any(line.answer.plot for line in lines):
            pictures.append(self.placed.plot)
        for picture, rect in pictures:
            if rect.collidelist(new_ink) < 0:
                surface.blit(picture, rect.move(np.rint(self.view.offset).tolist()))

    def _draw_thumbs(self, frame: Frame) -> None:
        """Along the edges, where the view is within a page that does not all show."""
        view, thickness = self.view, max(frame.em // 3, 4)
        first = np.minimum(view.extent[:2], view.corner)
        whole = np.maximum(view.extent[2:], view.corner + view.size) - first
        x, y = (view.rect.topleft + (view.corner - first) / whole * view.rect.size).tolist()
        width, height = (view.size / whole * view.rect.size).tolist()
        if width < view.rect.width - 1:
            pygame.draw.rect(frame.surface, theme.LINE, (x, view.rect.bottom - 2 * thickness, width, thickness), 0, 3)
        if height < view.rect.height - 1:
            pygame.draw.rect(frame.surface, theme.LINE, (view.rect.right - 2 * thickness, y, thickness, height), 0, 3)
