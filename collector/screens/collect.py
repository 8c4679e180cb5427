"""The Collect screen."""

from dataclasses import replace
from functools import partial
from textwrap import wrap as wrapped

import pygame
from pygame import Rect

from inkcalc import bitmap
from inkcalc.collector import checks
from inkcalc.collector.collection import facts_for_writers
from inkcalc.collector.live import LiveModel
from inkcalc.collector.outlook import Outlook
from inkcalc.collector.prompts import Prompt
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
_SHORT = 30
"""Ems. In less height, the class counts are left out."""
_FLAT = 26
"""In less than this, the keys stand at the side as well."""
_SMALL_BOX = 22
"""A box with a shorter side has a small prompt, and its query's buttons lie over the pad."""


class CollectScreen(Screen):
    """Unless it is `automatic`, there is one box, and only Save saves. In a `kiosk`, each visitor sees the terms."""

    title = "Collect"

    def __init__(
        self, session: Session, left_handed: bool = False, automatic: bool = True, kiosk: bool = False
    ) -> None:
        self.session, self.state = session, Boxes(session)
        self.left_handed, self.automatic, self._kiosk = left_handed, automatic, kiosk
        self._facts = facts_for_writers(session.collection.data)
        self._live = LiveModel(session.collection)
        self.outlook: Outlook | None = None
        self._dialog = "terms" if kiosk else ""

    def gesture(self, gesture: Gesture, now: float) -> None:
        self.state.feed(gesture)

    def enter(self) -> None:
        self.session.recount()

    def tick(self, now: float, writing: bool) -> None:
        if not self._kiosk:
            self.outlook = self._live.outlook()

    def draw(self, frame: Frame, area: Rect) -> None:
        keys, ems = self._keys(), area.height / frame.em
        if ems < _FLAT:
            frame.row(frame.take(area, "left" if self.left_handed else "right", 7), keys, 1, 0.9)
        self._header(frame, area)
        if not self._kiosk:
            if ems >= _SHORT:
                self._progress(frame, area)
            frame.fitted(self._outlook_line(), frame.take(area, "bottom", 0.9), 0.85, theme.FAINT)
        if ems >= _FLAT:
            frame.row(frame.take(area, "bottom", 3.6), keys[::-1] if self.left_handed else keys)
        text, colour = self._message()
        frame.fitted(text, frame.take(area, "bottom", 1.2), 0.95, colour)
        sums = self.session.collection.sums
        number = 2 if sums else min(max(max(area.size) // _BOX_PIXELS, 2), _MOST_BOXES)
        self.state.set_number(number if self.automatic else 1)
        number = len(self.state.boxes)
        for at, cell in enumerate(frame.grid(area, number, 1 if sums or area.height > area.width else number)):
            self._box(frame, cell, at)
        self._draw_dialog(frame)

    def _draw_dialog(self, frame: Frame) -> None:
        close = Button("Close", partial(self._open, ""), "return", lit=True)
        if self._dialog == "terms":
            agree = replace(close, label="Agree and start") if self._kiosk else close
            frame.notice("Lend us your handwriting", self._facts, [agree])
        elif self._dialog == "outlook":
            frame.notice("Is it good enough yet?", self._outlook_paragraphs(), [close])
        elif self._dialog == "more":
            frame.dialog("More", [*self._settings(), *self._undoing()], [close], wide=True)

    def _open(self, dialog: str) -> None:
        self._dialog = dialog

    def _flip(self, setting: str) -> None:
        setattr(self, setting, not getattr(self, setting))

    def _change_writer(self) -> None:
        before = self.session.writer.id
        self.state.change_writer()
        if self._kiosk and self.session.writer.id != before:
            self._open("terms")

    def _outlook_line(self) -> str:
        if not self.outlook:
            return ""
        pairs = [pair for pair, _ in self.outlook.mix_ups(self.session.collection.table)[:2]]
        return f"{self.outlook.headline}. Mixes up {'; '.join(pairs)}" if pairs else f"{self.outlook.headline}."

    def _outlook_paragraphs(self) -> list[tuple[str, str]]:
        outlook, collection = self.outlook, self.session.collection
        if not outlook:
            return [("One moment", "The samples are being tried out.")]
        paragraphs = [
            ("How well it reads", f"{outlook.headline}."),
            ("How sure that is", " ".join(outlook.notes(list(collection.symbols), collection.table))),
        ]
        if mix_ups := outlook.mix_ups(collection.table):
            paragraphs.append(("What it mixes up", "; ".join(f"{pair} in {often}" for pair, often in mix_ups)))
        return paragraphs

    def _settings(self) -> list[Button]:
        collection = self.session.collection
        hand = Button(f"Hand: {'left' if self.left_handed else 'right'}", partial(self._flip, "left_handed"), "h")
        terms = Button("What is kept?", partial(self._open, "terms"), "i")
        if self._kiosk:
            return [hand, terms]
        inked = any(box.pad.strokes for box in self.state.boxes)
        switch = self.state.switch_mode if collection.reader and not inked else None
        return [
            hand,
            Button(f"Ask: {'sums' if collection.sums else 'symbols'}", switch, "m"),
            Button(f"Boxes: {'many' if self.automatic else 'one'}", partial(self._flip, "automatic"), "a"),
            terms,
            Button("Good enough?", partial(self._open, "outlook"), "g"),
        ]

    def _undoing(self) -> list[Button]:
        return [Button("Undo new writer", self.state.change_writer_back)] if self.session.writer_before else []

    def _header(self, frame: Frame, area: Rect) -> None:
        session, em = self.session, frame.em
        strip, settings = frame.take(area, "top", frame.button_ems), self._settings()
        buttons = [Button("Next person" if self._kiosk else "New writer", self._change_writer, "w")]
        if strip.width > (7 * len(settings) + 29) * em:
            frame.row(frame.take(strip, "right", 7 * len(settings) + 7), buttons + settings, size=0.8)
            for undo in self._undoing():
                frame.button(frame.take(strip, "right", 8), undo, 0.8)
        else:
            buttons.append(Button("More…", partial(self._open, "more")))
            frame.row(frame.take(strip, "right", 12), buttons, size=0.9)
            frame.shortcuts(settings)
        given, share = session.given, session.collection.share
        name = frame.text(nickname(session.writer.id), 0.95, bold=True, topleft=strip.topleft)
        count = f"{given} of {share}" if given < share else f"{given:,} saved"
        words = frame.text(count, 0.85, theme.FAINT, topleft=name.bottomleft)
        bar = Rect(0, 0, min(strip.width - 5.5 * em, 10 * em), 0.4 * em)
        _bar(frame, bar.move_to(midleft=(strip.x + 5.5 * em, words.centery)), given / share)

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
        for box, prompt in zip(state.boxes, self.session.prompts, strict=False):
            if box.query:
                return f"Not saved yet. Is this your {prompt.glyph} ? {box.query}", theme.AMBER
        if state.note:
            return state.note, theme.INK
        if self.session.given >= self.session.collection.share:
            return "Thank you! That is your share. More are welcome.", theme.GREEN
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
        inside, small = cell.inflate(-em, -em), min(cell.size) < _SMALL_BOX * em
        # The writing hand would hide whatever lies on its side, so the prompt goes above or on the other.
        if inside.width > (2.5 if prompt.is_sum else 1.3) * inside.height:
            least = 5.5 if small and not prompt.is_sum else 10.5
            label = frame.take(inside, "right" if self.left_handed else "left", max(0.22 * inside.width / em, least))
        else:
            label = frame.take(inside, "top", 3.2 if small else 6)
        box.pad.draw(frame, inside)
        if box.query and not small:
            self._query(frame, label, at)
        else:
            _prompt(frame, label, prompt)
        if box.query and small:
            frame.row(frame.take(inside.copy(), "bottom", frame.button_ems), self._answers(at))
        corner = inside.inflate(-em, -em)
        if not box.pad.strokes:
            following = at == (self.state.current + 1) % len(self.state.boxes)
            invitation = "Draw it here" if current else "Then go on here" if following else ""
            frame.fitted(invitation, inside, 1.1, theme.GREYED)
            frame.text(box.receipt, 0.9, theme.GREEN, bottomright=corner.bottomright)
        elif not (prompt.is_sum or self._kiosk or box.query or small):
            side = max(3 * em // bitmap.SIZE, 1) * bitmap.SIZE
            preview = Rect(0, 0, side, side).move_to(topright=label.topright)
            frame.bitmap(bitmap.of_class(prompt.name, box.pad.strokes, checks.UNIT), preview)

    def _answers(self, at: int) -> list[Button]:
        return [
            Button("Yes, keep it", partial(self.state.save, at, True)),
            Button("Draw again", self.state.boxes[at].clear, lit=True),
        ]

    def _query(self, frame: Frame, area: Rect, at: int) -> None:
        """Beside the ink, which stays, so that a missing stroke can simply be added."""
        box, beside = self.state.boxes[at], area.height > 12 * frame.em
        row = frame.take(area, "bottom", frame.button_ems * (2.2 if beside else 1))
        frame.row(row, self._answers(at), 1 if beside else 2)
        question = f"Is this your {self.session.prompts[at].glyph} ?"
        frame.fitted(question, area.move(0, -0.6 * frame.em), 1.1, theme.AMBER, bold=True)
        frame.fitted(box.query, area.move(0, 0.75 * frame.em), 0.9)

    def _progress(self, frame: Frame, area: Rect) -> None:
        counts, collection, em = self.session.counts, self.session.collection, frame.em
        names = list(counts) if len(counts) <= _MOST_BARS else sorted(counts, key=counts.__getitem__)[:_MOST_BARS]
        rows = 1 if len(names) <= min(_BARS_IN_A_ROW, area.width / (3.4 * em)) else 2
        cells = frame.grid(frame.take(area, "bottom", 2.1 * rows), len(names), -(-len(names) // rows))
        for cell, name in zip(cells, names, strict=True):
            glyph = Rect(cell.x, cell.y - 0.25 * em, 0.35 * cell.width, cell.height)
            number = Rect(glyph.topright, (cell.width - glyph.width, cell.height))
            frame.fitted(collection.symbols[name].glyph, glyph, 1, bold=True)
            frame.fitted(f"{counts[name]}/{collection.goal}", number, 0.7, theme.FAINT)
            _bar(frame, Rect(cell.x, cell.bottom - 0.3 * em, cell.width, 0.25 * em), counts[name] / collection.goal)


def _prompt(frame: Frame, area: Rect, prompt: Prompt) -> None:
    em = frame.em
    size = min(0.55 * area.height / em, 3 if prompt.is_sum else 6, 0.6 * area.width / em)
    frame.fitted(prompt.glyph, area.move(0, -0.7 * em), size, theme.BLUE)
    words = area.move(0, min((0.5 * size + 0.6) * em, area.height / 2 - 0.4 * em))
    # Beside a pad there is height for a second line, but little width.
    lines = wrapped(prompt.words, 12) if area.width < 9 * em else [prompt.words]
    for at, line in enumerate(lines):
        frame.fitted(line, words.move(0, 1.2 * em * at), 1.05, theme.FAINT)


def _bar(frame: Frame, rect: Rect, share: float) -> None:
    pygame.draw.rect(frame.surface, theme.LINE, rect, 0, 3)
    filled = Rect(rect.topleft, (rect.width * min(share, 1), rect.height))
    pygame.draw.rect(frame.surface, theme.GREEN if share >= 1 else theme.BLUE, filled, 0, 3)
