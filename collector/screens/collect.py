"""The Collect screen."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pygame
from pygame import Rect

from inkcalc import bitmap
from inkcalc.collector.prompts import UNIT
from inkcalc.collector.session import Session
from inkcalc.errors import explain
from inkcalc.ui import theme
from inkcalc.ui.pad import Pad
from inkcalc.ui.touch import Gesture
from inkcalc.ui.widgets import Button, Frame, Screen

_MOST_BARS = 48


class CollectScreen(Screen):
    title = "Collect"

    def __init__(self, session: Session, left_handed: bool = False, automatic: bool = True) -> None:
        self.session, self.pad, self.left_handed, self.automatic = session, Pad(2.2), left_handed, automatic
        self.message: tuple[str, theme.Colour] = ("", theme.FAINT)
        self._rest_began: float | None = None
        self._rested = 0.0
        """The share of the pause that has passed."""

    def gesture(self, gesture: Gesture, now: float) -> None:
        if self.pad.feed(gesture):
            self._rest_began = now

    def tick(self, now: float, writing: bool) -> None:
        self._rested = 0
        if self.automatic and self.pad.strokes and self._rest_began is not None and not writing:
            self._rested = (now - self._rest_began) / self.session.pause(len(self.pad.strokes))
            if self._rested >= 1:
                self._save()

    def enter(self) -> None:
        self._rest_began = None
        self.session.recount()

    def draw(self, frame: Frame, area: Rect) -> None:
        session, drawn, upright = self.session, bool(self.pad.strokes), area.height > area.width
        # The writing hand would hide whatever lies on its side, so the prompt goes on the other.
        free, busy = ("right", "left") if self.left_handed else ("left", "right")
        self._progress(frame, frame.take(area, "bottom", 6.8 if len(session.counts) > 20 or upright else 3.4))
        frame.row(frame.take(area, "bottom", 2.6), self._settings(), size=0.85)
        self._prompt(frame, frame.take(area, *(("top", 11) if upright else (free, 15))), upright)
        buttons = [
            Button("Save", self._save if drawn else None, "return", lit=True),
            Button("Undo stroke", self._undo if drawn else None, "z"),
            Button("Clear", self._clear if drawn else None, "c"),
            Button("Skip", self._skip, "space"),
            Button("Take back last", self._take_back if session.saved else None, "backspace"),
        ]
        frame.row(frame.take(area, *(("bottom", 4.5) if upright else (busy, 11))), buttons, 0 if upright else 1)
        self.pad.draw(frame, area)
        if not drawn:
            frame.text("Draw here", 1.3, theme.LINE, center=area.center)
        bar = Rect(area.x + frame.em, area.bottom - 8, (area.width - 2 * frame.em) * min(self._rested, 1), 4)
        pygame.draw.rect(frame.surface, theme.BLUE, bar, 0, 2)
        frame.text(
            self.message[0],
            1,
            self.message[1],
            wrap=area.width - 2 * frame.em,
            topleft=area.move(frame.em, frame.em * 0.7).topleft,
        )

    def _settings(self) -> list[Button]:
        def flip(name: str) -> None:
            setattr(self, name, not getattr(self, name))

        return [
            Button(f"New writer (W) · now {self.session.writer.id}", self._change_writer, "w"),
            Button(f"Auto-advance (A): {'on' if self.automatic else 'off'}", partial(flip, "automatic"), "a"),
            Button(f"Hand (H): {'left' if self.left_handed else 'right'}", partial(flip, "left_handed"), "h"),
        ]

    def _prompt(self, frame: Frame, area: Rect, upright: bool) -> None:
        prompt, em = self.session.prompt, frame.em
        preview = frame.take(area, *(("right", 11) if upright else ("bottom", 9)))
        frame.card(area, theme.PALE_BLUE, theme.PALE_BLUE)
        frame.text("Draw", 1, theme.FAINT, midtop=(area.centerx, area.y + 0.8 * em))
        frame.fitted(prompt.glyph, area, min(10, 0.55 * area.height / em), theme.BLUE)
        frame.fitted(prompt.name, Rect(area.x, area.bottom - 2.4 * em, area.width, 2 * em), 0.9, theme.FAINT)
        frame.card(preview)
        side = max(6.3 * em // bitmap.SIZE, 1) * bitmap.SIZE
        blank = np.zeros((bitmap.SIZE,) * 2, np.uint8)
        pixels = bitmap.of_class(prompt.name, self.pad.strokes, UNIT) if self.pad.strokes else blank
        frame.bitmap(pixels, Rect(0, 0, side, side).move_to(center=(preview.centerx, preview.centery - 0.6 * em)))
        frame.text("28×28, as it is saved", 0.72, theme.FAINT, midbottom=(preview.centerx, preview.bottom - 0.5 * em))

    def _progress(self, frame: Frame, area: Rect) -> None:
        session, em = self.session, frame.em
        names = list(session.counts)
        if len(names) > _MOST_BARS:
            names = sorted(names, key=session.counts.__getitem__)[:_MOST_BARS]
        columns = len(names) if area.height < 4 * em else -(-len(names) // 2)
        for cell, name in zip(frame.grid(area, len(names), columns), names, strict=True):
            count = session.counts[name]
            frame.card(cell, theme.PALE_BLUE if name == session.prompt.name else theme.CARD)
            frame.fitted(session.symbols[name].glyph, cell.move(0, -0.72 * em), 1.1)
            frame.fitted(str(count), cell.move(0, 0.4 * em), 0.7, theme.FAINT)
            bar = Rect(cell.x + 0.4 * em, cell.bottom - 0.6 * em, cell.width - 0.8 * em, 0.25 * em)
            pygame.draw.rect(frame.surface, theme.LINE, bar, 0, 2)
            bar.width = round(bar.width * min(count / session.goal, 1))
            pygame.draw.rect(frame.surface, theme.GREEN if count >= session.goal else theme.BLUE, bar, 0, 2)

    def _attempt(self, action: Callable[[], object], done: str, failed: str) -> None:
        self._rest_began = None
        try:
            action()
        except OSError as error:
            self.message = (f"{failed} {explain(error)}", theme.RED)
        else:
            self.message, self.pad.strokes = (done, theme.GREEN), []

    def _save(self) -> None:
        save = partial(self.session.save, self.pad.strokes, self.pad.device)
        done = f"✓ Saved {self.session.prompt.glyph} · {len(self.session.saved) + 1} so far"
        self._attempt(save, done, "Not saved; your drawing is kept.")

    def _take_back(self) -> None:
        self._attempt(self.session.take_back, "Taken back. Draw it again.", "Could not take it back.")

    def _change_writer(self) -> None:
        self._attempt(self.session.change_writer, "Welcome, new writer.", "")

    def _undo(self) -> None:
        self.pad.strokes, self._rest_began = self.pad.strokes[:-1], None

    def _clear(self) -> None:
        self.pad.strokes = []

    def _skip(self) -> None:
        self._attempt(self.session.skip, "", "")
