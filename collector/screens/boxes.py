"""The Collect screen's state: a pad for each prompt. A stroke in one box hands in the drawing in any other."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from inkcalc.collector import checks
from inkcalc.collector.session import Session
from inkcalc.collector.words import nickname
from inkcalc.errors import explain
from inkcalc.strokes import Stroke
from inkcalc.ui.pad import Pad
from inkcalc.ui.touch import Gesture

_PEN = 2.2
_SLIDE = 30
"""Hundredths of the pad. A contact that is still down and has gone no further may be a palm that has settled."""
_STILL_DOWN = "A hand may be resting here."


@dataclass(eq=False)
class Box:
    pad: Pad = field(default_factory=lambda: Pad(_PEN))
    query: str = ""
    """Why the drawing waits for the writer's word."""
    receipt: str = ""
    """What was saved from here, until something new is drawn."""
    unlifted: dict[int, Stroke] = field(default_factory=dict)
    """The strokes of contacts that are down, or whose finger-up went missing."""

    @property
    def ink(self) -> list[Stroke]:
        """The strokes, without those that are likely to be a resting palm."""
        resting = [id(stroke) for stroke in self.unlifted.values() if np.ptp(stroke, axis=0).max() < _SLIDE]
        return [stroke for stroke in self.pad.strokes if id(stroke) not in resting]

    @property
    def is_touched(self) -> bool:
        """Whether some of the `ink` has not lifted: a palm that slid far, or a stroke whose finger-up went missing."""
        return any(stroke is own for stroke in self.unlifted.values() for own in self.ink)

    def feed(self, gesture: Gesture) -> bool:
        """Returns whether the strokes changed."""
        if not self.pad.feed(gesture):
            return False
        self.receipt = ""
        if self.query == _STILL_DOWN:
            self.query = ""
        self.unlifted.pop(gesture.number, None)
        if gesture.phase in ("down", "move"):
            self.unlifted[gesture.number] = self.pad.strokes[-1]
        elif not self.pad.strokes:
            self.clear()
        return True

    def clear(self) -> None:
        self.pad.strokes, self.query, self.unlifted = [], "", {}


class Boxes:
    """`boxes[n]` is for `session.prompts[n]`, and the writer is at `boxes[current]`."""

    def __init__(self, session: Session) -> None:
        self.session, self.boxes, self.current = session, [Box()], 0
        self.note, self.failure = "", ""
        self._paths: dict[int, list[Gesture]] = {}
        """What each contact that is down has done so far."""

    def set_number(self, number: int) -> None:
        """A box that holds ink stays."""
        number = max([number, *(at + 1 for at, box in enumerate(self.boxes) if box.pad.strokes)])
        if number != len(self.boxes):
            self.boxes = [*self.boxes[:number], *(Box() for _ in range(number - len(self.boxes)))]
            self.current = min(self.current, number - 1)
            self.session.set_boxes(number)

    def feed(self, gesture: Gesture) -> None:
        self._paths.setdefault(gesture.number, []).append(gesture)
        if gesture.phase == "up":
            self._move_to_its_box(self._paths.pop(gesture.number))
        elif gesture.phase == "cancel":
            del self._paths[gesture.number]
        for at, box in enumerate(self.boxes):
            if not box.feed(gesture):
                continue
            # Only a finished stroke counts: until then it may turn out to be a palm.
            if gesture.phase == "up" and checks.is_drawing(self.session.prompts[at], box.pad.strokes[-1:]):
                box.query, self.current, self.note, self.failure = "", at, "", ""
                self._hand_in_others()
            elif not any(map(self._is_drawing, range(len(self.boxes)))):
                self.current = at

    def save(self, at: int | None = None, sure: bool = False) -> None:
        """Hand in one box's drawing, by default the current one's."""
        at = self.current if at is None else at
        box, prompt = self.boxes[at], self.session.prompts[at]
        self.note, self.failure, box.pad.strokes = "", "", box.ink or box.pad.strokes
        try:
            box.query = self.session.hand_in(box.pad.strokes, box.pad.device, box.pad.pen(), at, sure)
        except OSError as error:
            self.failure = f"Not saved; your drawing is kept. {explain(error)}"
            return
        if not box.query:
            box.clear()
            box.receipt = f"✓ Saved {prompt.glyph}"
            if at == self.current:
                self.current = (at + 1) % len(self.boxes)

    def undo_stroke(self) -> None:
        box = self.boxes[self.current]
        box.pad.strokes, box.query = box.pad.strokes[:-1], ""

    def clear(self) -> None:
        self.boxes[self.current].clear()

    def skip(self) -> None:
        self.clear()
        self.session.skip(self.current)

    def take_back(self) -> None:
        """The symbol is asked again in an empty box, so a drawing in progress stays."""
        in_turn = [*range(self.current, len(self.boxes)), *range(self.current)]
        empty = next((at for at in in_turn if not self.boxes[at].pad.strokes), None)
        self._attempt(lambda: f"Took {self.session.take_back(empty).glyph} back.")

    def change_writer(self) -> None:
        """What the last writer left in a box is theirs, so it is saved first, or settled if it is queried."""
        for at in filter(self._is_drawing, range(len(self.boxes))):
            self.save(at)
        if not any(map(self._is_drawing, range(len(self.boxes)))):
            self._clear_all()
            self.session.change_writer()
            self._attempt(lambda: f"Welcome! You are {nickname(self.session.writer.id)}.")

    def change_writer_back(self) -> None:
        self.session.change_writer_back()
        self._attempt(lambda: f"Welcome back, {nickname(self.session.writer.id)}.")

    def switch_mode(self) -> None:
        """Between single symbols and whole sums."""
        self.session.collection.sums = not self.session.collection.sums
        self._clear_all()
        self.session.set_boxes(0)
        self.session.set_boxes(len(self.boxes))

    def _move_to_its_box(self, path: list[Gesture]) -> None:
        """A stroke that began just outside a pad, or in the next one, belongs to the pad that its middle is on."""
        first, points = path[0], np.array([step.at for step in path])
        middle = ((points.min(0) + points.max(0)) / 2).tolist()
        home = next((box for box in self.boxes if box.pad.rect.collidepoint(middle)), None)
        if not home or first.phase != "down" or home.pad.rect.collidepoint(first.at):
            return
        for box in self.boxes:
            box.feed(replace(first, phase="cancel"))
        inside = [step for step in path if home.pad.rect.collidepoint(step.at)]
        for at, step in enumerate(inside):
            home.feed(replace(step, phase="move" if at else "down"))

    def _is_drawing(self, at: int) -> bool:
        return checks.is_drawing(self.session.prompts[at], self.boxes[at].ink)

    def _hand_in_others(self) -> None:
        for at, box in enumerate(self.boxes):
            if at == self.current or box.query:
                continue
            if box.is_touched:
                box.query = _STILL_DOWN
            elif self._is_drawing(at):
                self.save(at)
            else:
                box.clear()

    def _clear_all(self) -> None:
        for box in self.boxes:
            box.clear()

    def _attempt(self, action: Callable[[], str]) -> None:
        """Does something that outdates the receipts, and notes what `action` says of it."""
        for box in self.boxes:
            box.receipt = ""
        try:
            self.note, self.failure = action(), ""
        except OSError as error:
            self.note, self.failure = "", explain(error)
