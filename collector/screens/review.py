"""The Review screen: a grid of samples, of which only the visible ones are drawn."""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

import pygame
from pygame import Rect

from inkcalc.collector.review import Item, Review, Suspicion
from inkcalc.errors import InkcalcError, explain
from inkcalc.ui import theme
from inkcalc.ui.background import in_background
from inkcalc.ui.touch import Gesture
from inkcalc.ui.widgets import Button, Frame, Screen


class ReviewScreen(Screen):
    title = "Review"

    def __init__(self, data: Path, suspicion: Suspicion) -> None:
        self._open = partial(Review, data, suspicion)
        self._loading: Future[Review] | None = None
        self.review: Review | None = None
        self.shown: list[Item] = []
        self.chosen: list[Item] = []
        self.cells: list[tuple[Rect, Item]] = []
        self._top, self._page, self._grip = 0.0, 1, 0.0
        self._asking, self._filter, self._message = "", "All", ""

    def enter(self) -> None:
        if not self._loading:
            self._loading, self.review, self.shown, self.chosen = in_background(self._open), None, [], []

    def tick(self, now: float, writing: bool) -> None:
        if self._loading and self._loading.done():
            loading, self._loading = self._loading, None
            self._attempt(lambda: setattr(self, "review", loading.result()))
            self._show("All")

    def gesture(self, gesture: Gesture, now: float) -> None:
        if gesture.phase == "move":
            self._top += self._grip - gesture.at[1]
        self._grip = gesture.at[1]
        for cell, item in self.cells if gesture.phase == "up" and gesture.tap else ():
            if cell.collidepoint(gesture.at):
                if item in self.chosen:
                    self.chosen.remove(item)
                else:
                    self.chosen.append(item)
                self._message = f"{item.file}  {item.reason}"

    def scroll(self, notches: float) -> None:
        self._top -= notches * self._page / 4

    def draw(self, frame: Frame, area: Rect) -> None:
        review, chosen = self.review, self.chosen
        if not review or not review.items:
            waiting = "Loading and checking the samples…" if self._loading else "There are no samples yet."
            frame.text(self._message or waiting, 1.3, theme.FAINT, wrap=area.width, center=area.center)
            return
        kept, rejected = ([item for item in chosen if item.rejected == wanted] for wanted in (False, True))
        buttons = [
            Button("▲", partial(self.scroll, 4), "page up"),
            Button("▼", partial(self.scroll, -4), "page down"),
            Button(f"Show: {self._filter}", partial(self._ask, "show"), "s"),
            Button("Relabel", partial(self._ask, "relabel") if chosen else None, "l", lit=True),
            Button("Reject", partial(self._change, review.reject) if kept else None, "delete"),
            Button("Restore", partial(self._change, review.restore) if rejected else None, "r"),
        ]
        frame.row(frame.take(area, "bottom", 3.6), buttons)
        summary = f"{len(self.shown):,} samples, suspects first. Tap to choose, drag to scroll."
        frame.text(self._message or summary, 0.9, theme.FAINT, midleft=frame.take(area, "bottom", 1.2).midleft)
        self._grid(frame, area, review)
        cancel = Button("Cancel", partial(self._ask, ""), "escape")
        glyphs = {name: review.table[name].glyph for name in review.classes}
        if self._asking == "relabel":
            choices = [Button(glyphs[n], partial(self._change, partial(review.relabel, label=n))) for n in glyphs]
            frame.dialog(f"Relabel {len(chosen)} as", choices, [cancel])
        elif self._asking:
            views = [Button(name, partial(self._show, name)) for name in ("All", "Suspects", "Rejected")]
            frame.dialog("Show", [Button(glyphs[n], partial(self._show, n)) for n in glyphs], [*views, cancel])

    def _grid(self, frame: Frame, area: Rect, review: Review) -> None:
        em, columns = frame.em, max(area.width // round(5.4 * frame.em), 1)
        width = area.width / columns
        height, self._page = width + 1.3 * em, area.height
        self._top = max(min(self._top, -(-len(self.shown) // columns) * height - area.height), 0)
        first, last = int(self._top // height) * columns, int((self._top + area.height) // height + 1) * columns
        frame.surface.set_clip(area)
        self.cells = []
        for at, item in enumerate(self.shown[first:last], first):
            cell = Rect(
                area.x + at % columns * width, area.y + at // columns * height - self._top, width - 6, height - 6
            )
            picked = item in self.chosen
            colour = theme.RED if item.rejected else theme.AMBER if item.reason else theme.INK
            frame.card(cell, theme.BLUE if picked else theme.CARD, theme.LINE if colour == theme.INK else colour)
            picture = Rect(cell.x + 6, cell.y + 6, cell.width - 12, cell.width - 12)
            frame.bitmap(item.image // 3 if item.rejected else item.image, picture)
            note = " ✗" if item.rejected else " ?" if item.reason else ""
            caption = Rect(cell.x, picture.bottom, cell.width, cell.bottom - picture.bottom)
            frame.fitted(review.table[item.label].glyph + note, caption, 1.1, theme.CARD if picked else colour)
            self.cells.append((cell.clip(area), item))
        frame.surface.set_clip(None)
        share = min(first / max(len(self.shown), 1), 1)
        pygame.draw.rect(frame.surface, theme.FAINT, (area.right, area.y + share * (area.height - 40), 4, 40), 0, 2)

    def _ask(self, question: str) -> None:
        self._asking = question

    def _show(self, name: str) -> None:
        tests: dict[str, Callable[[Item], object]] = {
            "All": bool,
            "Suspects": lambda i: i.reason,
            "Rejected": lambda i: i.rejected,
        }
        self.shown = list(filter(tests.get(name, lambda i: i.label == name), self.review.items if self.review else []))
        self._filter, self._asking, self._top, self.chosen = name, "", 0, []

    def _change(self, change: Callable[[list[Item]], None]) -> None:
        self._attempt(partial(change, self.chosen))
        self._asking, self.chosen = "", []

    def _attempt(self, action: Callable[[], object]) -> None:
        self._message = ""
        try:
            action()
        except (InkcalcError, OSError) as error:
            self._message = explain(error)
