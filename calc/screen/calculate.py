"""The Calculate screen. Reading, solving and typesetting happen off the drawing thread."""

import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np
import pygame
from pygame import Rect

from inkcalc.bitmap import Pixels
from inkcalc.calc.calculator import Calculator
from inkcalc.calc.photo import picture
from inkcalc.calc.reading import Line, Mark
from inkcalc.calc.screen import cards
from inkcalc.calc.screen.page import Page, Sheet, fitted, labelled, tapped
from inkcalc.calc.screen.quiz import Quiz
from inkcalc.calc.screen.typeset import typeset
from inkcalc.calc.syntax import typed
from inkcalc.data import store
from inkcalc.data.writer import Writer
from inkcalc.disk.entries import read_file
from inkcalc.disk.files import write_whole
from inkcalc.errors import InkcalcError, explain
from inkcalc.formats import inkml
from inkcalc.strokes import boxes, unit_length
from inkcalc.ui import theme
from inkcalc.ui.background import in_background
from inkcalc.ui.pad import HEIGHT, Pad
from inkcalc.ui.touch import Gesture
from inkcalc.ui.widgets import Button, Frame, Screen

_LISTED = 12
_SETTLE_SECONDS = 0.7
"""Sooner than this after a stroke, a tap is still writing."""


@dataclass
class _Result:
    page: Page
    degrees: bool = False
    lines: list[Line] = field(default_factory=list)
    formulas: dict[str, Pixels | None] = field(default_factory=dict)
    cards: dict[int, list[pygame.Surface]] = field(default_factory=dict)
    """Drawn once for each width."""


class CalculateScreen(Screen):
    """Corrections are saved as samples in `data`, and pages as InkML in `folder`."""

    title = "Calculate"

    def __init__(self, calculator: Calculator, data: Path, folder: Path, writer: Writer) -> None:
        self.calculator, self._data, self._folder, self._writer = calculator, data, folder, writer
        self.sheet, self.pad, self.groups, self.message = Sheet(), Pad(0.7), False, ""
        self.result = _Result(Page())
        self.quiz: Quiz | None = None
        self._reading: tuple[Page, Future[_Result]] | None = None
        self._opening: Future[Page] | None = None
        self._dialog: Callable[[Frame], None] | None = None
        self._keep, self._lifted, self._top = False, 0.0, 0.0

    @property
    def lines(self) -> list[Line]:
        """The reading of the page as it is now; none while that is still being made."""
        return self.result.lines if self.result.page is self.sheet.page else []

    @property
    def settled(self) -> bool:
        return (self.result.page, self.result.degrees) == (
            self.sheet.page,
            self.calculator.degrees,
        ) and not self._opening

    def gesture(self, gesture: Gesture, now: float) -> None:
        if not self.pad.feed(gesture) or gesture.phase not in ("up", "cancel"):
            return
        asks = gesture.phase == "up" and gesture.tap and now - self._lifted > _SETTLE_SECONDS
        if asks and (mark := tapped(self.pad.strokes[-1][0], self.sheet.page, self.lines, 1.3)):
            self._dialog = partial(self._correction, mark, False)
        else:
            self.sheet.write(self.pad.strokes)
            self._lifted, self.message = now, ""
        self.pad.strokes = list(self.sheet.page.strokes)

    def tick(self, now: float, writing: bool) -> None:
        if self._opening and self._opening.done():
            opening, self._opening = self._opening, None
            self._do(lambda: self.sheet.replace(opening.result(), self.lines))
        if self._reading and self._reading[1].done():
            (page, reading), self._reading = self._reading, None
            try:
                self.result = reading.result()
            except (InkcalcError, OSError) as error:
                self.result, self.message = _Result(page, self.calculator.degrees), explain(error)
        if not writing and len(self.pad.strokes) > len(self.sheet.page.strokes):  # a finger-up went missing
            self.sheet.write(self.pad.strokes)
            self.pad.strokes = list(self.sheet.page.strokes)
        if not self._reading and not self._opening and not self.settled:
            self._reading = self.sheet.page, in_background(partial(self._read, self.sheet.page))

    def scroll(self, notches: float) -> None:
        self._top -= 60 * notches

    def drop(self, path: Path) -> None:
        self._dialog, self._opening = None, in_background(partial(self._opened, path))

    def draw(self, frame: Frame, area: Rect) -> None:
        upright = area.height > area.width
        frame.row(frame.take(area, "bottom", 7.2 if upright else 3.4), self._buttons(), 6 if upright else 0, 0.9)
        self._answers(frame, frame.take(area, *(("bottom", 14) if upright else ("right", 21))))
        if self.quiz:
            self._question(frame, frame.take(area, "top", 4), self.quiz)
        # Marks stay up while strokes are only being added.
        old = self.result.page.strokes
        standing = len(old) <= len(self.pad.strokes) and all(
            a is b for a, b in zip(old, self.pad.strokes, strict=False)
        )
        lines = self.result.lines if standing else []
        self.pad.draw(frame, area, cards.ink_colours(lines, self.groups))
        if lines:
            cards.draw_marks(frame, self.pad, lines, self.calculator.reader.table, self.groups)
        if not self.pad.strokes:
            frame.text("Write here, or drop a photo", 1.3, theme.LINE, center=area.center)
        note = self.message or ("Tap a symbol to correct it. Scratch it out to erase it." if lines else "")
        frame.text(
            note,
            0.8,
            theme.INK if self.message else theme.FAINT,
            wrap=area.width - 2 * frame.em,
            bottomleft=area.move(frame.em, -frame.em // 2).bottomleft,
        )
        if self._dialog:
            self._dialog(frame)

    def _read(self, page: Page) -> _Result:
        degrees = self.calculator.degrees
        lines = self.calculator.solve(self.calculator.reader.read(page.strokes, page.traced, page.fixed))
        wanted = [text for line in lines for text in (line.latex.removesuffix("="), cards.answer_latex(line)) if text]
        wanted += [quiz.prompt] if (quiz := self.quiz) else []
        # An empty page is read at start-up, which loads the networks and the typesetter before they are needed.
        return _Result(page, degrees, lines, {text: typeset(text) for text in wanted or ["0"]})

    def _opened(self, path: Path) -> Page:
        content = read_file(path)
        traced = not inkml.is_xml(content)
        strokes = (
            picture.levelled(picture.best_tracing(picture.open_photo(content)[0], self.calculator.reader).strokes)
            if traced
            else inkml.read(content).strokes
        )
        if not strokes:
            raise InkcalcError(f"{path.name} holds no strokes")
        width = HEIGHT * self.pad.rect.width / self.pad.rect.height
        return Page(fitted(strokes, width, HEIGHT, unit_length(boxes(strokes))), traced=traced)

    def _buttons(self) -> list[Button]:
        def button(
            label: str, key: str, action: Callable[[], object], able: object = True, lit: bool = False
        ) -> Button:
            return Button(label, partial(self._do, action) if able else None, key, lit)

        own, lines, degrees = self.sheet, self.lines, self.calculator.degrees
        return [
            button("Undo", "z", own.undo, own.earlier),
            button("Redo", "y", own.redo, own.undone),
            button("Clear", "delete", lambda: own.replace(Page(), lines), own.page.strokes),
            button("History", "h", lambda: self._ask(self._history), own.history),
            button("Copy text", "c", partial(self._copy, "\n".join(line.text for line in lines)), lines),
            button("Copy LaTeX", "l", partial(self._copy, r" \\ ".join(line.latex for line in lines)), lines),
            button("Save", "s", partial(self._save, [], {}), own.page.strokes),
            button("Open", "o", lambda: self._ask(partial(self._files, sorted(self._folder.glob("*.inkml"))))),
            button("Groups", "g", lambda: setattr(self, "groups", not self.groups), lit=self.groups),
            button("Degrees", "d", lambda: setattr(self.calculator, "degrees", not degrees), lit=degrees),
            button("Test", "t", self._switch_quiz, lit=bool(self.quiz)),
        ]

    def _answers(self, frame: Frame, area: Rect) -> None:
        result, gap = self.result, frame.em // 2
        if area.width not in result.cards:
            result.cards = {area.width: [cards.line_card(frame, x, result.formulas, area.width) for x in result.lines]}
        drawn = result.cards[area.width]
        if not drawn:
            frame.text("Answers appear here", 1, theme.FAINT, center=area.center)
        hidden = sum(card.height + gap for card in drawn) - area.height
        if hidden > 0:
            pages = [
                Button("▲", partial(self.scroll, 4), "page up"),
                Button("▼", partial(self.scroll, -4), "page down"),
            ]
            frame.row(frame.take(area, "bottom", 2.4), pages)
        self._top = max(min(self._top, hidden + 3 * frame.em), 0) * (hidden > 0)
        frame.surface.set_clip(area)
        y = area.y - self._top
        for card in drawn:
            y = frame.show(card, topleft=(area.x, y)).bottom + gap
        frame.surface.set_clip(None)

    def _question(self, frame: Frame, area: Rect, quiz: Quiz) -> None:
        able = self.settled and self.lines
        frame.button(
            frame.take(area, "right", 7),
            Button("Done", partial(self._do, self._hand_in) if able else None, "return", True),
        )
        frame.card(area, theme.PALE_BLUE, theme.PALE_BLUE)
        frame.text("Write", 0.9, theme.FAINT, midleft=area.move(frame.em, 0).midleft)
        frame.text(f"{quiz.right} of {quiz.asked} right", 0.9, theme.FAINT, midright=area.move(-frame.em, 0).midright)
        plain = Line(typed.lines_of(quiz.prompt)[0]).text
        frame.show(
            cards.formula(frame, quiz.prompt, plain, self.result.formulas, theme.BLUE, area.width // 2),
            center=area.center,
        )

    def _correction(self, mark: Mark, everything: bool, frame: Frame) -> None:
        reader = self.calculator.reader
        labels = reader.classes if everything else [mark.label, *(label for label, _ in mark.alternatives)]
        choices = [
            Button(reader.table[x].glyph, partial(self._do, partial(self._correct, mark, x)), lit=x == mark.label)
            for x in labels
        ]
        actions = [
            Button("All symbols", partial(self._ask, partial(self._correction, mark, True)), "a"),
            Button(
                f"{'☑' if self._keep else '☐'} Save as a sample", lambda: setattr(self, "_keep", not self._keep), "s"
            ),
            self._cancel(),
        ]
        frame.dialog("Which symbol is this?", choices, actions)

    def _history(self, frame: Frame) -> None:
        back = [
            (said[:40], partial(self.sheet.replace, page, self.lines)) for said, page in self.sheet.history[:_LISTED]
        ]
        frame.dialog("History", [Button(said, partial(self._do, go)) for said, go in back], [self._cancel()], wide=True)

    def _files(self, paths: list[Path], frame: Frame) -> None:
        choices = [Button(path.stem, partial(self.drop, path)) for path in paths[::-1][:_LISTED]]
        frame.dialog("Open a saved page, or drop a file on the window", choices, [self._cancel()], wide=True)

    def _cancel(self) -> Button:
        return Button("Cancel", partial(self._ask, None), "escape")

    def _ask(self, dialog: Callable[[Frame], None] | None) -> None:
        self._dialog = dialog

    def _do(self, action: Callable[[], object]) -> None:
        self._dialog, self.message = None, ""
        try:
            action()
        except (InkcalcError, OSError, pygame.error) as error:
            self.message = explain(error)
        self.pad.strokes = list(self.sheet.page.strokes)

    def _correct(self, mark: Mark, label: str) -> None:
        self.sheet.correct(mark, label)
        if self._keep:
            strokes = self.sheet.page.strokes
            record = store.Record([strokes[index] for index in mark.strokes], self._writer.id, self.pad.device)
            self.message = f"Saved as {store.save(self._data, label, record, unit_length(boxes(strokes)))}"

    def _copy(self, text: str) -> None:
        pygame.scrap.put_text(text)
        self.message = f"Copied {text}"

    def _save(self, lines: list[Line], notes: dict[str, str]) -> None:
        path = self._folder / f"{time.strftime('%Y-%m-%d-%H%M%S')}-{np.random.default_rng().bytes(2).hex()}.inkml"
        ink = labelled(self.sheet.page, lines, notes | {"writer": self._writer.id})
        write_whole(path, inkml.write(ink, self.calculator.reader.table))
        self.message = f"Saved as {path}"

    def _switch_quiz(self) -> None:
        self.quiz = None if self.quiz else Quiz(self.calculator.reader.classes)
        self.sheet.replace(Page(), self.lines)

    def _hand_in(self) -> None:
        """Symbols are labelled only if the reading matches the prompt. A corrected reading does not score."""
        assert self.quiz
        lines, prompt = self.lines, self.quiz.prompt
        self._save(
            lines if self.quiz.is_right(lines) else [], {"truth": prompt, "labels": "prompted; model-labelled groups"}
        )
        right = self.quiz.mark([] if self.sheet.page.fixed else lines)
        self.message = "✓ Read right" if right else "✗ Not read right unaided"
        self.sheet.replace(Page(), lines)
