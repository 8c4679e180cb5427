"""Boxes by their sides, and the runs that white space leaves between them."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from inkcalc.calc.reading import Line, Mark
from inkcalc.strokes import Floats, Ints, bounds

Mask = NDArray[np.bool_]

COMPARING = ("eq", "lt", "gt", "leq", "geq", "neq", "approx")
"""The classes that make a row an equation or an inequality."""

_TAIL = 0.25
"""The share of a box, at its top and its bottom, that may reach into the next row."""
_FLAT = 0.25
"""The most height of a bar, as a share of its width."""


class Extents:
    """Of strokes or of symbols, from shape (n, 4). Each attribute has shape (n,); `x` and `y` are the centres."""

    def __init__(self, boxes: Floats) -> None:
        self.left, self.top, self.right, self.bottom = boxes.T
        self.width, self.height = self.right - self.left, self.bottom - self.top
        self.x, self.y = (self.left + self.right) / 2, (self.top + self.bottom) / 2
        self.size = np.maximum(self.width, self.height)
        self.flat = self.height < _FLAT * self.width
        self.core_top, self.core_bottom = self.top + _TAIL * self.height, self.bottom - _TAIL * self.height

    @classmethod
    def of(cls, line: Line) -> "Extents":
        return cls(np.array([mark.box for mark in line.marks]))

    def gaps_to(self, left: float, right: float) -> Floats:
        """Sideways, to a span. Below zero where they overlap it."""
        return np.asarray(np.maximum(self.left - right, left - self.right))

    def distances(self, box: Floats) -> Floats:
        """To (left, top, right, bottom); zero where they touch it."""
        down = np.maximum(self.top - box[3], box[1] - self.bottom)
        return np.asarray(np.hypot(self.gaps_to(box[0], box[2]).clip(0), down.clip(0)))

    def level_with(self, y: float, play: float) -> Mask:
        """Those whose middle half reaches to within `play` of this height."""
        return np.asarray((self.core_top < y + play) & (self.core_bottom > y - play))


def runs(starts: Floats, ends: Floats, gap: float = 0.0) -> Ints:
    """For spans (n,) along one axis, the number of each one's run. More white space than `gap` ends a run."""
    order = np.argsort(starts)
    breaks = starts[order][1:] - np.maximum.accumulate(ends[order])[:-1] > gap
    numbers = np.zeros(len(starts), int)
    numbers[order[1:]] = np.cumsum(breaks)
    return numbers


def taken_apart(line: Line, boxes: Floats, are_apart: Callable[[Mark, Extents], bool]) -> Line:
    """The reader knows no columns, so it may take stacked things for one symbol. Those become marks with no label.

    `are_apart` is given each mark that white space cuts, and its parts from the top down. `boxes` are the page's.
    """
    marks = []
    for mark in line.marks:
        own = np.array(mark.strokes)
        rows = runs(boxes[own, 1], boxes[own, 3]) if len(own) > 1 else np.zeros(1, int)
        groups = [own[rows == row] for row in range(rows.max() + 1)] if rows.any() else []
        parts = [Mark("", tuple(group.tolist()), bounds([boxes[group].reshape(-1, 2)]), 0.0, []) for group in groups]
        marks += parts if parts and are_apart(mark, Extents(np.array([part.box for part in parts]))) else [mark]
    return replace(line, marks=marks)


def labelled(line: Line, *labels: str) -> Mask:
    """(symbols,): those of these classes."""
    return np.array([mark.label in labels for mark in line.marks])
