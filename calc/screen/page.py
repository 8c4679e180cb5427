"""The calculator's page, with no display: its strokes, corrections, undo and history."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from inkcalc.calc.reading import Line, Mark
from inkcalc.calc.scratch import scratched_out
from inkcalc.formats.inkml import Ink
from inkcalc.maths.tree import ROOT
from inkcalc.strokes import Floats, Stroke, bounds, resample

_HISTORY = 50


@dataclass(frozen=True, eq=False)
class Page:
    """One state of the page. `fixed` holds corrections; `traced` strokes came from a picture."""

    strokes: tuple[Stroke, ...] = ()
    fixed: Mapping[tuple[int, ...], str] = field(default_factory=dict)
    traced: bool = False

    def with_strokes(self, strokes: Sequence[Stroke]) -> "Page":
        """Corrections follow their strokes, and go when any of those does."""
        place = {id(stroke): index for index, stroke in enumerate(strokes)}
        moved = {tuple(sorted(place.get(id(self.strokes[s]), -1) for s in g)): label for g, label in self.fixed.items()}
        fixed = {group: label for group, label in moved.items() if -1 not in group}
        return Page(tuple(strokes), fixed, self.traced and bool(strokes))


class Sheet:
    def __init__(self) -> None:
        self.page = Page()
        self.undone: list[Page] = []
        self.earlier: list[Page] = []
        self.history: list[tuple[str, Page]] = []
        """Pages that were cleared away, newest first, each with what it said."""

    def turn_to(self, page: Page) -> None:
        self.earlier.append(self.page)
        self.page, self.undone = page, []

    def write(self, strokes: Sequence[Stroke]) -> None:
        """The page now has these strokes. If the last scratches others out, they go and so does it."""
        gone = scratched_out(strokes[-1], strokes[:-1]) if len(strokes) > len(self.page.strokes) else []
        self.turn_to(
            self.page.with_strokes([s for at, s in enumerate(strokes[:-1]) if at not in gone] if gone else strokes)
        )

    def correct(self, mark: Mark, label: str) -> None:
        self.turn_to(Page(self.page.strokes, {**self.page.fixed, mark.strokes: label}, self.page.traced))

    def replace(self, page: Page, lines: Sequence[Line]) -> None:
        """Start another page; this one, which reads as `lines`, goes into the history."""
        if self.page.strokes:
            said = "; ".join(f"{line.text} {line.verdict}" for line in lines) or "…"
            self.history = [(said, self.page), *(old for old in self.history if old[1] is not self.page)][:_HISTORY]
        self.turn_to(page)

    def undo(self) -> None:
        self.undone.append(self.page)
        self.page = self.earlier.pop()

    def redo(self) -> None:
        self.earlier.append(self.page)
        self.page = self.undone.pop()


def tapped(point: Floats, page: Page, lines: Sequence[Line], reach: float) -> Mark | None:
    """The symbol under a tap: on its ink, or in the middle of it. Anywhere else, a tap is a dot."""
    for mark in (mark for line in lines for mark in line.marks):
        ink = resample([page.strokes[index] for index in mark.strokes], 100)
        central = (np.abs(point - (mark.box[:2] + mark.box[2:]) / 2) < 0.25 * (mark.box[2:] - mark.box[:2])).all()
        if np.hypot(*(ink - point).T).min() < reach or (central and mark.label != "sqrt"):
            return mark
    return None


def fitted(strokes: Sequence[Stroke], width: float, height: float, unit: float) -> tuple[Stroke, ...]:
    """Strokes from a file, centred on a pad of this size. `unit` is the size of their writing."""
    box = bounds(strokes)
    scale = float(min(*(0.85 * np.array([width, height]) / np.maximum(box[2:] - box[:2], 1e-12)), 0.16 * height / unit))
    return tuple((stroke - (box[:2] + box[2:]) / 2) * scale + (width / 2, height / 2) for stroke in strokes)


def labelled(page: Page, lines: Sequence[Line], notes: dict[str, str]) -> Ink:
    """The page as InkML, with the groups, labels and layout of `lines`."""
    ink, edges = Ink(list(page.strokes), notes=notes), list[tuple[int, int]]()
    for line in lines:
        edges += [(parent if parent == ROOT else parent + len(ink.groups), how) for parent, how in line.edges]
        ink.groups += [list(mark.strokes) for mark in line.marks]
        ink.labels += [mark.label for mark in line.marks]
    ink.edges = edges or None
    return ink
