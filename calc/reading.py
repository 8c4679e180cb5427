"""What the reader returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from itertools import accumulate
from typing import TYPE_CHECKING

from inkcalc.calc.answer import Answer
from inkcalc.calc.syntax.parser import RELATIONS
from inkcalc.maths import notation, tree
from inkcalc.maths.tree import Edge, Token

if TYPE_CHECKING:
    from inkcalc.strokes import Floats

Group = tuple[int, ...]
"""The indices of some strokes, in order."""

DOUBTFUL = 0.8
"""Symbols with less confidence than this are marked."""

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
class Reading:
    """One way to read a line, and the chance that it is the right one."""

    tokens: list[Token]
    confidence: float
    labels: Mapping[Group, str]

    @property
    def latex(self) -> str:
        return tree.latex(self.tokens)

    @property
    def text(self) -> str:
        return notation.text(self.tokens)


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
class Line:
    """One line: its best reading, the runners-up, and its answer once it is solved."""

    tokens: list[Token]
    marks: list[Mark] = field(default_factory=list)
    edges: list[Edge] = field(default_factory=list)
    readings: list[Reading] = field(default_factory=list)
    """Best first."""
    ignored: tuple[int, ...] = ()
    """Strokes beside this line that are no part of it: stray taps, or the brace of a system."""
    answer: Answer = field(default_factory=Answer)

    @property
    def latex(self) -> str:
        return tree.latex(self.tokens)

    @property
    def text(self) -> str:
        return notation.text(self.tokens)

    @property
    def mathml(self) -> str:
        return notation.mathml(self.tokens)

    @property
    def confidence(self) -> float:
        return self.readings[0].confidence if self.readings else 1.0

    @property
    def strokes(self) -> list[int]:
        return sorted(stroke for mark in self.marks for stroke in mark.strokes)

    def ignore(self, strokes: Iterable[int]) -> None:
        self.ignored = tuple(sorted({*self.ignored, *strokes}))

    @property
    def verdict(self) -> str:
        """The answer as it is shown beside the line, with a tick or a cross if the line states its own result."""
        result = self.answer.result or ""
        if self.answer.error or self.answer.correct is not None:
            return self.answer.error or f"{'✓' if self.answer.correct else '✗'} {result}"
        depths = accumulate((token.text == "{") - (token.text == "}") for token in self.tokens)
        relations = any(t.text in RELATIONS and not depth for t, depth in zip(self.tokens[:-1], depths, strict=False))
        return f"→ {result}" if relations else result if result.startswith("≈") else f"= {result}"
