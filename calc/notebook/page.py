"""One state of a page: its strokes and its corrections.

A page is measured in ems of the screen's type at the usual zoom, so it fits a resized window as it did before.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from inkcalc import limits
from inkcalc.calc.reading import Group, Line, Mark, Reading
from inkcalc.calc.scratch import scratched_out
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Floats, Stroke, Strokes, bounds, boxes, resample, unit_length

MARGIN = 2.5
"""Between the corner of a page and ink that is put there."""

_WRITING_SIZE = 3.2
"""Of a symbol from a file: about what a finger writes."""
_MOST_POINTS = limits.POINTS // 2
"""A page with more could outgrow the largest InkML file that can be opened."""

# Where a tap means a symbol, as shares of its size
_ON_INK = 0.1
_MIDDLE = 0.25  # each way from its centre; higher up in `lim` is the dot of the i
_BASELINE_ZONE = 0.3  # a tap this low is a decimal point
_LOW_CLASSES = ("dot", "cdot", "comma", "prime", "minus", "eq")
"""These have no baseline of their own for a point to sit on."""


@dataclass(frozen=True, eq=False)
class Page:
    """`fixed`, `chosen` and `traced` are what `Reader.read` takes."""

    strokes: tuple[Stroke, ...] = ()
    fixed: Mapping[Group, str] = field(default_factory=dict)
    chosen: Mapping[Group, str] = field(default_factory=dict)
    traced: bool = False

    def written_on(self, stroke: Stroke) -> "Page":
        """With one more stroke. If it scratches others out, they go and so does it."""
        if gone := set(scratched_out(stroke, self.strokes)):
            return self._keeping([at for at in range(len(self.strokes)) if at not in gone])
        if len(self.strokes) == limits.STROKES or sum(map(len, self.strokes)) + len(stroke) > _MOST_POINTS:
            raise InkcalcError("This page is full. Start a new one.")
        return replace(self, strokes=(*self.strokes, stroke))

    def with_labels(self, labels: Mapping[Group, str]) -> "Page":
        """These corrections replace any earlier ones of the same strokes."""
        named = {stroke for group in labels for stroke in group}
        fixed = {group: label for group, label in self.fixed.items() if named.isdisjoint(group)}
        return replace(self, fixed={**fixed, **labels})

    def with_reading(self, reading: Reading) -> "Page":
        strokes = tuple(sorted(stroke for group in reading.labels for stroke in group))
        return replace(self.with_labels(reading.labels), chosen={**self.chosen, strokes: reading.latex})

    def _keeping(self, kept: list[int]) -> "Page":
        """Corrections follow their strokes, and go when any of those does."""
        place = {old: new for new, old in enumerate(kept)}

        def moved(words: Mapping[Group, str]) -> dict[Group, str]:
            return {tuple(place[at] for at in own): word for own, word in words.items() if place.keys() >= set(own)}

        strokes = tuple(self.strokes[at] for at in kept)
        return Page(strokes, moved(self.fixed), moved(self.chosen), self.traced and bool(strokes))


def tapped(point: Floats, page: Page, lines: Sequence[Line]) -> Mark | None:
    """The symbol under a tap. Anywhere that a dot could be meant, there is none."""
    for line in lines:
        reach = _ON_INK * unit_length(np.array([mark.box for mark in line.marks]))
        for mark in line.marks:
            _, top, _, bottom = mark.box
            if mark.label not in _LOW_CLASSES and point[1] > bottom - _BASELINE_ZONE * (bottom - top):
                continue
            corners = mark.box.reshape(2, 2)
            within = mark.label != "sqrt" and (abs(point - corners.mean(0)) < _MIDDLE * np.ptp(corners, axis=0)).all()
            if within or np.hypot(*(resample([page.strokes[at] for at in mark.strokes], 100) - point).T).min() < reach:
                return mark
    return None


def at_page_size(strokes: Strokes) -> list[Stroke]:
    """Strokes in a file's own coordinates, scaled and moved to the top of a page."""
    corner, scale = bounds(strokes)[:2], _WRITING_SIZE / unit_length(boxes(strokes))
    return [(stroke - corner) * scale + MARGIN for stroke in strokes]
