"""The Review screen: a grid of samples, of which only the visible ones are drawn."""

from collections import Counter
from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from pathlib import Path

import pygame
from pygame import Rect

from inkcalc.collector.review import Edits, Item, Review, Suspicion
from inkcalc.collector.words import counted, nickname
from inkcalc.errors import InkcalcError, explain
from inkcalc.ui import theme
from inkcalc.ui.background import in_background
from inkcalc.ui.touch import Gesture
from inkcalc.ui.widgets import Button, Frame, Screen

_VIEWS: dict[str, Callable[[Item], bool]] = {
    "All": lambda item: True,
    "Suspects": lambda item: bool(item.reason),
    "Rejected": lambda item: item.rejected,
}
_WRITERS_A_PAGE = 12


class ReviewScreen(Screen):
    title = "Review"

    def __init__(self, data: Path, suspicion: Suspicion) -> None:
        self._open = partial(Review, Edits(data), suspicion)
        self._loading: Future[Review] | None = None
        self.review: Review | None = None
        self.shown: list[Item] = []
        self.chosen: list[Item] = []
        self.cells: list[tuple[Rect, Item]] = []
        self._top, self._page = 0.0, 1
        self._grip: Gesture | None = None
        self._asking, self._message = "", ""
        self._view, self._writer = "All", ""
        self._writers: list[tuple[str, int]] = []
        """With their numbers of samples. The dialog shows the first few, and More turns the list."""

    def enter(self) -> None:
        if not self._loading:
            self._loading, self.review, self.shown, self.chosen = in_background(self._open), None, [], []

    def tick(self, now: float, writing: bool) -> None:
        if self._loading and self._loading.done():
            self._attempt(self._take_loaded)

    def gesture(self, gesture: Gesture, now: float) -> None:
        if gesture.phase == "down":
            self._grip = gesture
        elif gesture.phase == "move" and self._grip and self._grip.number == gesture.number:
            self._top += self._grip.at[1] - gesture.at[1]
            self._grip = gesture
        if gesture.phase == "up" and gesture.tap:
            for cell, item in self.cells:
                if cell.collidepoint(gesture.at):
                    self._choose(item)

    def scroll(self, notches: float) -> None:
        self._top -= notches * self._page / 4

    def draw(self, frame: Frame, area: Rect) -> None:
        review, chosen = self.review, self.chosen
        if not review or not review.items:
            waiting = "Loading and checking the samples…" if self._loading else "There are no samples yet."
            frame.text(self._message or waiting, 1.3, theme.FAINT, wrap=area.width, center=area.center)
            return
        kept, rejected = ([item for item in chosen if item.rejected == wanted] for wanted in (False, True))
        view = self._view if self._view in _VIEWS else review.table[self._view].glyph
        buttons = [
            Button("▲", partial(self.scroll, 4), "page up"),
            Button("▼", partial(self.scroll, -4), "page down"),
            Button(f"Show: {view}", partial(self._ask, "show"), "s"),
            Button(nickname(self._writer) if self._writer else "Everyone", partial(self._ask, "writer"), "w"),
            Button("Relabel", partial(self._ask, "relabel") if chosen else None, "l", lit=True),
            Button("Reject", partial(self._change, review, review.edits.reject) if kept else None, "delete"),
            Button("Restore", partial(self._change, review, review.edits.restore) if rejected else None, "r"),
            Button("Undo", partial(self._attempt, review.undo) if review.edits.history else None, "z"),
        ]
        rows = 2 if area.width < 50 * frame.em else 1
        frame.row(frame.take(area, "bottom", 3.6 * rows), buttons, len(buttons) // rows)
        summary = f"{counted(len(self.shown), 'sample')}, suspects first. Tap to choose, drag to scroll."
        frame.text(self._message or summary, 0.9, theme.FAINT, midleft=frame.take(area, "bottom", 1.2).midleft)
        self._grid(frame, area, review)
        if self._asking:
            self._dialog(frame, review)

    def _dialog(self, frame: Frame, review: Review) -> None:
        cancel = Button("Cancel", partial(self._ask, ""), "escape")
        symbols = [review.table[name] for name in review.classes]
        if self._asking == "relabel":
            choices = [
                Button(symbol.glyph, partial(self._change, review, partial(review.edits.relabel, symbol=symbol)))
                for symbol in symbols
            ]
            frame.dialog(f"Relabel {counted(len(self.chosen), 'sample')} as", choices, [cancel])
        elif self._asking == "show":
            choices = [Button(symbol.glyph, partial(self._show, symbol.name, self._writer)) for symbol in symbols]
            views = [Button(view, partial(self._show, view, self._writer)) for view in _VIEWS]
            frame.dialog("Show", choices, [*views, cancel])
        else:
            choices = [
                Button(f"{nickname(writer)} · {counted(count, 'sample')}", partial(self._show, self._view, writer))
                for writer, count in self._writers[:_WRITERS_A_PAGE]
            ]
            more = Button("More", self._turn_writers if len(self._writers) > _WRITERS_A_PAGE else None, "space")
            everyone = Button("Everyone", partial(self._show, self._view, ""))
            frame.dialog("Whose samples?", choices, [everyone, more, cancel], wide=True)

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

    def _turn_writers(self) -> None:
        self._writers = self._writers[_WRITERS_A_PAGE:] + self._writers[:_WRITERS_A_PAGE]

    def _take_loaded(self) -> str:
        assert self._loading
        loading, self._loading = self._loading, None
        self.review = loading.result()
        writers = Counter(item.writer for item in self.review.items if item.writer)
        self._writers = sorted(writers.items(), key=lambda pair: nickname(pair[0]))
        self._show("All", "")
        return ""

    def _choose(self, item: Item) -> None:
        if item in self.chosen:
            self.chosen.remove(item)
        else:
            self.chosen.append(item)
        by = f"By {nickname(item.writer)}" if item.writer else ""
        self._message = " · ".join(filter(None, [by, item.reason, item.file]))

    def _show(self, view: str, writer: str) -> None:
        """`view` is one of `_VIEWS` or a class; an empty `writer` is everyone."""
        wanted = _VIEWS.get(view, lambda item: item.label == view)
        items = self.review.items if self.review else []
        self.shown = [item for item in items if wanted(item) and writer in ("", item.writer)]
        self._view, self._writer, self._asking, self._top, self.chosen, self._message = view, writer, "", 0, [], ""

    def _change(self, review: Review, edit: Callable[[list[str]], None]) -> None:
        self._attempt(partial(review.change, edit, self.chosen))
        self._asking, self.chosen = "", []

    def _attempt(self, action: Callable[[], str]) -> None:
        """Shows what `action` says, or why it failed."""
        try:
            self._message = action()
        except (InkcalcError, OSError) as error:
            self._message = explain(error)
