"""What the reader returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from inkcalc.calc.answer import Answer
from inkcalc.maths import notation, tree
from inkcalc.maths.tree import Edge, Token

if TYPE_CHECKING:
    from inkcalc.strokes import Floats

Group = tuple[int, ...]
"""The indices of some strokes, in order."""

DOUBTFUL = 0.8
"""Symbols with less confidence than this are marked."""

UNSURE = 0.5
"""Lines with less confidence are called unsure. Such a reading is more often wrong than right."""
OFFERED = 3
"""How many readings of an unsure line are offered, its own among them."""

_READINGS = 5


@dataclass
class Mark:
    """One symbol as it was read. `box` is (left, top, right, bottom); `strokes` index the input."""

    label: str
    strokes: Group
    box: "Floats"
    confidence: float
    alternatives: list[tuple[str, float]]
    """Other classes that it may be, with their chances."""


@dataclass
class Spelled:
    """LaTeX tokens, in each way of writing them."""

    tokens: list[Token]

    @property
    def latex(self) -> str:
        return tree.latex(self.tokens)

    @property
    def text(self) -> str:
        return notation.text(self.tokens)

    @property
    def mathml(self) -> str:
        return notation.mathml(self.tokens)


@dataclass
class Reading(Spelled):
    """One way to read a line, and the chance that it is the right one."""

    confidence: float
    labels: Mapping[Group, str]
    """The class of each symbol, by its strokes."""


def merged_readings(readings: Iterable[Reading]) -> list[Reading]:
    """The best few, with the chances of equal ones added up. The first stays first, and none is given more than it."""
    merged: dict[str, Reading] = {}
    for reading in readings:
        merged.setdefault(reading.latex, replace(reading, confidence=0.0)).confidence += reading.confidence
    first, *rest = merged.values()
    for reading in rest:
        reading.confidence = min(reading.confidence, first.confidence)
    return [first, *sorted(rest, key=lambda reading: -reading.confidence)][:_READINGS]


@dataclass
class Line(Spelled):
    """One line: its best reading, the runners-up, and its answer once it is solved."""

    marks: list[Mark] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    """Best first."""
    ignored: tuple[int, ...] = ()
    """Strokes by this line that are no part of it: stray taps, a box or an underline, or the brace of a system."""
    answer: Answer = field(default_factory=Answer)
    passed_over: int = 0
    """How many pieces of ink lie inside the line and were not read."""

    @property
    def confidence(self) -> float:
        return self.readings[0].confidence if self.readings else 1.0

    @property
    def strokes(self) -> list[int]:
        return sorted(stroke for mark in self.marks for stroke in mark.strokes)

    @property
    def box(self) -> "Floats":
        """(left, top, right, bottom) round its symbols."""
        from inkcalc.strokes import bounds  # typed text is answered without NumPy

        return bounds([mark.box.reshape(2, 2) for mark in self.marks])

    def renumbered(self, place: Mapping[int, int]) -> "Line":
        """A copy in which each stroke has the number that `place` gives it."""

        def moved(group: Group) -> Group:
            return tuple(place[index] for index in group)

        return replace(
            self,
            marks=[replace(mark, strokes=moved(mark.strokes)) for mark in self.marks],
            readings=[replace(one, labels={moved(g): x for g, x in one.labels.items()}) for one in self.readings],
            ignored=moved(self.ignored),
        )

    def ignore(self, strokes: Iterable[int]) -> None:
        self.ignored = tuple(sorted({*self.ignored, *strokes}))

    @property
    def unsure(self) -> bool:
        return self.confidence < UNSURE

    @property
    def verdict(self) -> str:
        return self.answer.verdict

    @property
    def omission(self) -> str | None:
        """Says that ink inside the line was left out, if any was."""
        if self.passed_over > 1:
            return f"{self.passed_over} marks inside this line were not read"
        return "a mark inside this line was not read" if self.passed_over else None

    @property
    def notes(self) -> list[str]:
        return [self.omission, *self.answer.notes] if self.omission else self.answer.notes

    @property
    def remarks(self) -> list[str]:
        """What belongs under the verdict wherever it is written out: any doubt of the reading, and the notes."""
        if not self.unsure:
            return self.notes
        doubt = f"the reading {self.text} is unsure ({self.confidence:.0%})"
        if others := [reading.text for reading in self.readings[1:OFFERED]]:
            doubt += f"; it may be {'  or  '.join(others)}"
        return [doubt, *self.notes]
