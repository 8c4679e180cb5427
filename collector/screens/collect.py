"""The Collect screen."""

from functools import partial

import pygame
from pygame import Rect

from inkcalc import bitmap
from inkcalc.collector import checks
from inkcalc.collector.collection import facts_for_writers
from inkcalc.collector.screens.boxes import Boxes
from inkcalc.collector.session import Session
from inkcalc.collector.words import nickname
from inkcalc.ui import theme
from inkcalc.ui.touch import Gesture
from inkcalc.ui.widgets import Button, Frame, Screen

_MOST_BARS = 48
_BARS_IN_A_ROW = 24
_BOX_PIXELS = 360
"""A window has another box for each so many pixels of its length, from two up to `_MOST_BOXES`."""
_MOST_BOXES = 4


class CollectScreen(Screen):
    """Unless it is `automatic`, there is one box, and only Save saves. In a `kiosk`, each visitor sees the terms."""

    title = "Collect"

    def __init__(
        self, session: Session, left_handed: bool = False, automatic: bool = True, kiosk: bool = False
    ) -> None:
        self.session, self.state = session, Boxes(session)
        self.left_handed, self.automatic, self._kiosk = left_handed, automatic, kiosk
        self._facts = facts_for_writers(session.collection.data)
        self._explaining = kiosk

    def gesture(self, gesture: Gesture, now: float) -> None:
        self.state.feed(gesture)

    def enter(self) -> None:
        self.session.recount()

    def draw(self, frame: Frame, area: Rect) -> None:
        self._header(frame, area)
        if not self._kiosk:
            self._progress(frame, area)
        keys = self._keys()
        frame.row(frame.take(area, "bottom", 3.6), keys[::-1] if self.left_handed else keys)
        text, colour = self._message()
        frame.fitted(text, frame.take(area, "bottom", 1.2), 0.95, colour)
        sums = self.session.collection.sums
        number = 2 if sums else min(max(max(area.size) // _BOX_PIXELS, 2), _MOST_BOXES)
        self.state.set_number(number if self.automatic else 1)
        number = len(self.state.boxes)
        for at, cell in enumerate(frame.grid(area, number, 1 if sums or area.height > area.width else number)):
            self._box(frame, cell, at)
        if self._explaining:
            close = Button("Agree and start" if self._kiosk else "Close", partial(self._flip, "_explaining"), "return")
            close.lit = True
            frame.notice("Lend us your handwriting", self._facts, [close])

    def _flip(self, setting: str) -> None:
        setattr(self, setting, not getattr(self, setting))

    def _change_writer(self) -> None:
        before = self.session.writer.id
        self.state.change_writer()
        self._explaining = self._kiosk and self.session.writer.id != before

    def _header(self, frame: Frame, area: Rect) -> None:
        session, em, sums = self.session, frame.em, self.session.collection.sums
        settings = [
            Button("Next person" if self._kiosk else "New writer", self._change_writer, "w"),
            Button(f"Hand: {'left' if self.left_handed else 'right'}", partial(self._flip, "left_handed"), "h"),
        ]
        if not self._kiosk:
            inked = any(box.pad.strokes for box in self.state.boxes)
            switch = self.state.switch_mode if session.collection.reader and not inked else None
            settings.append(Button(f"Ask: {'sums' if sums else 'symbols'}", switch, "m"))
            settings.append(
                Button(f"Boxes: {'many' if self.automatic else 'one'}", partial(self._flip, "automatic"), "a")
            )
        settings.append(Button("What is kept?", partial(self._flip, "_explaining"), "i"))
        strip, width = frame.take(area, "top", frame.button_ems), 7.6 * len(settings)
        narrow = strip.width < (width + 24) * em
        row = frame.take(area, "top", frame.button_ems) if narrow else frame.take(strip, "right", width)
        frame.row(row, settings, size=0.8)
        if session.writer_before:
            frame.button(frame.take(strip, "right", 9), Button("Undo new writer", self.state.change_writer_back), 0.8)
        given, share = session.given, session.collection.share
        name = frame.text(nickname(session.writer.id), 0.95, bold=True, topleft=strip.move(0, 0.25 * em).topleft)
        count = f"{given} of {share}" if given < share else f"{given:,} saved"
        frame.text(count, 0.95, theme.FAINT, topleft=(name.right + 0.7 * em, name.top))
        _bar(frame, Rect(strip.x, name.bottom + 0.4 * em, min(strip.width, 16 * em), 0.4 * em), given / share)

    def _keys(self) -> list[Button]:
        state, saved = self.state, self.session.saved
        drawn = bool(state.boxes[state.current].pad.strokes)
        last = f"Take back {saved[-1][0].glyph}" if saved else "Take back"
        return [
            Button(last, state.take_back if saved else None, "backspace"),
            Button("Undo stroke", state.undo_stroke if drawn else None, "z"),
            Button("Clear", state.clear if drawn else None, "c"),
            Button("Skip", state.skip, "space"),
            Button("Save", state.save if drawn else None, "return", lit=True),
        ]

    def _message(self) -> tuple[str, theme.Colour]:
        state = self.state
        if state.failure:
            return state.failure, theme.RED
        if any(box.query for box in state.boxes):
            return "One is not saved yet. Is it as you meant it?", theme.AMBER
        if state.note:
            return state.note, theme.INK
        if self.session.given >= self.session.collection.share:
            return "Thank you! That is your share. Draw more if you like, or let the next person in.", theme.GREEN
        if not any(box.pad.strokes for box in state.boxes):
            return "Copy what the box shows, in your own hand.", theme.FAINT
        return (
            "Starting in the next box saves this one." if self.automatic else "Done? Save it.",
            theme.FAINT,
        )

    def _box(self, frame: Frame, cell: Rect, at: int) -> None:
        box, prompt, em = self.state.boxes[at], self.session.prompts[at], frame.em
        current = at == self.state.current
        fill = theme.PALE_AMBER if box.query else theme.PALE_BLUE if current else theme.CARD
        frame.card(cell, fill, theme.AMBER if box.query else theme.BLUE if current else theme.LINE)
        inside = cell.inflate(-em, -em)
        # The writing hand would hide whatever lies on its side, so the prompt goes above or on the other.
        if inside.width > 1.3 * inside.height:
            label = frame.take(inside, "right" if self.left_handed else "left", max(0.22 * inside.width / em, 10.5))
        else:
            label = frame.take(inside, "top", 6)
        box.pad.draw(frame, inside)
        if box.query:
            self._query(frame, label, at)
        else:
            size = 3 if prompt.is_sum else min(0.55 * label.height / em, 6)
            frame.fitted(prompt.glyph, label.move(0, -0.7 * em), size, theme.BLUE)
            frame.fitted(prompt.words, label.move(0, (0.5 * size + 0.6) * em), 1.05, theme.FAINT)
        corner = inside.inflate(-em, -em)
        if not box.pad.strokes:
            following = at == (self.state.current + 1) % len(self.state.boxes)
            invitation = "Draw it here" if current else "Then go on here" if following else ""
            frame.text(invitation, 1.1, theme.GREYED, center=inside.center)
            frame.text(box.receipt, 0.9, theme.GREEN, bottomright=corner.bottomright)
        elif not prompt.is_sum and not self._kiosk and not box.query:
            side = max(3 * em // bitmap.SIZE, 1) * bitmap.SIZE
            preview = Rect(0, 0, side, side).move_to(topright=label.topright)
            frame.bitmap(bitmap.of_class(prompt.name, box.pad.strokes, checks.UNIT), preview)

    def _query(self, frame: Frame, area: Rect, at: int) -> None:
        """Beside the ink, which stays, so that a missing stroke can simply be added."""
        box, beside = self.state.boxes[at], area.height > 12 * frame.em
        answers = [
            Button("Yes, keep it", partial(self.state.save, at, True)),
            Button("Draw again", box.clear, lit=True),
        ]
        frame.row(frame.take(area, "bottom", frame.button_ems * (2.2 if beside else 1)), answers, 1 if beside else 2)
        question = f"Is this your {self.session.prompts[at].glyph} ?"
        frame.fitted(question, area.move(0, -0.6 * frame.em), 1.1, theme.AMBER, bold=True)
        frame.fitted(box.query, area.move(0, 0.75 * frame.em), 0.9)

    def _progress(self, frame: Frame, area: Rect) -> None:
        counts, collection, em = self.session.counts, self.session.collection, frame.em
        names = list(counts) if len(counts) <= _MOST_BARS else sorted(counts, key=counts.__getitem__)[:_MOST_BARS]
        rows = 1 if len(names) <= min(_BARS_IN_A_ROW, area.width / (3.4 * em)) else 2
        cells = frame.grid(frame.take(area, "bottom", 2.1 * rows), len(names), -(-len(names) // rows))
        for cell, name in zip(cells, names, strict=True):
            glyph, number = frame.grid(cell.move(0, -0.25 * em), 2)
            frame.fitted(collection.symbols[name].glyph, glyph, 1, bold=True)
            frame.fitted(str(counts[name]), number.inflate(em // 2, 0), 0.7, theme.FAINT)
            _bar(frame, Rect(cell.x, cell.bottom - 0.3 * em, cell.width, 0.25 * em), counts[name] / collection.goal)


def _bar(frame: Frame, rect: Rect, share: float) -> None:
    pygame.draw.rect(frame.surface, theme.LINE, rect, 0, 3)
    filled = Rect(rect.topleft, (rect.width * min(share, 1), rect.height))
    pygame.draw.rect(frame.surface, theme.GREEN if share >= 1 else theme.BLUE, filled, 0, 3)
