"""Laying a tree of symbols out as a person might, with drawings from a bank."""

import math
import random
from dataclasses import dataclass, field

import numpy as np

from inkcalc.augment.synthesise.decorate import accent_over
from inkcalc.augment.synthesise.formula import Bank, Formula, Glyph
from inkcalc.augment.synthesise.grammar import Node, Row
from inkcalc.augment.synthesise.metrics import BY_LONGER_SIDE, Metrics
from inkcalc.maths.tree import ABOVE, BELOW, INSIDE, LIMITED, RIGHT, ROOT, SUB, SUP, Edge
from inkcalc.strokes import Floats
from inkcalc.symbols import DIGITS, ZONE_METRICS, SymbolTable

_DOTS = ("dot", "cdot")
_CLOSERS = {"lp": "rp", "lbracket": "rbracket", "lbrace": "rbrace", "bar": "bar"}
SAME_DRAWING = 0.85
"""The chance that a hand writes a class as it did the last time."""

# Standard deviations, near those of CROHME's training part. Sizes are in the logarithm, places in digit heights.
_X_HEIGHT = 0.22  # of small letters, between hands
_CLASS_SIZE, _CLASS_PLACE = 0.11, 0.06  # of one class in one hand
_OWN_SIZE, _OWN_PLACE = 0.1, 0.055  # of one symbol
_GAP = 0.13


@dataclass
class _Block:
    """Drawn symbols from x = 0 to `width`, around an axis at y = 0: (symbol, drawing, x, y) each."""

    width: float = 0.0
    top: float = math.inf
    bottom: float = -math.inf
    parts: list[tuple[int, Floats, float, float]] = field(default_factory=list)

    def put(self, other: "_Block", x: float, y: float) -> "_Block":
        self.parts += [(symbol, points, px + x, py + y) for symbol, points, px, py in other.parts]
        self.width = max(self.width, x + other.width)
        self.top, self.bottom = min(self.top, other.top + y), max(self.bottom, other.bottom + y)
        return self


def handwrite(
    row: Row, bank: Bank, table: SymbolTable, metrics: Metrics, dice: random.Random, cramped: bool = False
) -> Formula:
    """The expression in one made-up hand, with digits about one unit high.

    A `cramped` hand squeezes its fractions on to short bars, as between the lines of an exercise book.
    """
    writer = _Writer(bank, table, metrics, dice, cramped)
    parts = writer.row(row, 1.0, (ROOT, RIGHT)).parts
    points = np.concatenate([drawing for _, drawing, _, _ in parts])
    counts = [len(part[1]) for part in parts]
    points += np.repeat(np.array([part[2:] for part in parts], np.float32), counts, 0)[:, None]
    return Formula(points, np.repeat([part[0] for part in parts], counts), writer.labels, writer.edges)


class _Writer:
    def __init__(self, bank: Bank, table: SymbolTable, metrics: Metrics, dice: random.Random, cramped: bool) -> None:
        self.labels: list[str] = []
        self.edges: list[Edge] = []
        self._bank, self._table, self._metrics, self._dice = bank, table, metrics, dice
        self._between, self._cramped = dice.uniform, cramped
        self._habits: dict[str, Glyph] = {}
        self._manners: dict[str, tuple[float, float]] = {}
        self._gap, self._padding = self._between(0.08, 0.45), self._between(0.05, 0.9) ** 2
        self._bracket, self._untrained = self._between(0.68, 1.25), dice.random() < 0.25
        """An untrained hand makes its letters about as tall as its digits, and sits them all on the line."""
        self._script, self._sign = self._between(0.42, 0.8), self._factor(_X_HEIGHT)
        self._x_height = self._factor(_X_HEIGHT)

    def _factor(self, spread: float) -> float:
        return math.exp(min(max(self._dice.gauss(), -2.3), 2.3) * spread)

    def row(self, row: Row, em: float, edge: Edge) -> _Block:
        first = len(self.labels)
        for at, node in enumerate(row):
            self.labels.append(node.label)
            self.edges.append((first + at - 1, RIGHT) if at else edge)
        blocks: dict[int, _Block] = {}
        opened: list[int] = []
        for at, node in enumerate(row):
            if opened and node.label == _CLOSERS[row[opened[-1]].label]:
                start = opened.pop()
                held = [blocks[inner] for inner in range(start + 1, at) if inner in blocks]
                span = (min(b.top for b in held), max(b.bottom for b in held)) if held else None
                blocks |= {end: self._node(row[end], first + end, em, span) for end in (start, at)}
            elif node.label in _CLOSERS:
                opened.append(at)
            else:
                blocks[at] = self._node(node, first + at, em, None)
        blocks |= {at: self._node(row[at], first + at, em, None) for at in opened}

        line, drift, spaced = _Block(), 0.0, False
        for at, node in enumerate(row):
            sign = self._table[node.label].zone == "middle"
            gap = self._gap * self._between(0.6, 1.4) + self._dice.gauss(0, _GAP)
            if sign or spaced:
                gap = max(gap, 0) + self._padding * self._between(0.5, 1.5)
            if at and {node.label, row[at - 1].label} & set(_DOTS):
                gap = max(gap, self._between(0.1, 0.3))
            drift += self._between(-0.07, 0.07) * em
            line.put(blocks[at], line.width + gap * em if at else 0, drift)
            spaced = sign
        return line

    def _node(self, node: Node, symbol: int, em: float, span: tuple[float, float] | None) -> _Block:
        if INSIDE in node.rows:
            return self._root(node, symbol, em)
        if ABOVE in node.rows:
            return self._fraction(node, symbol, em)
        base = self._accented(node, symbol, em) if BELOW in node.rows else self._glyph(node.label, symbol, em, span)
        small = max(em * self._script * self._between(0.85, 1.15), 0.3)
        scripts = {how: self.row(node.rows[how], small, (symbol, how)) for how in (SUB, SUP) if how in node.rows}
        if scripts and node.label in LIMITED and self._dice.random() < (0.25 if node.label == "int" else 0.85):
            return self._stack(base, scripts.get(SUP), scripts.get(SUB), em)
        width, top, bottom = base.width, base.top, base.bottom
        for relation, script in scripts.items():
            x = width + em * self._dice.triangular(-0.15, 0.5, 0.1)
            if relation == SUP:
                overlap = self._dice.triangular(-0.4, 0.55, 0.15) if top < -0.4 * em else self._between(-0.4, 0.2)
                base.put(script, x, min(top, -0.15 * em) + em * overlap - script.bottom)
            else:
                floor = bottom if node.label in LIMITED else min(bottom, 0.55 * em)
                base.put(script, x, floor - small * self._dice.triangular(-0.2, 0.8, 0.4) - script.top)
        return base

    def _drawing(self, label: str) -> Glyph:
        if label not in self._habits or self._dice.random() > SAME_DRAWING:
            self._habits[label] = self._bank.pick(label, self._dice)
        return self._habits[label]

    def _manner(self, label: str) -> tuple[float, float]:
        """This hand's size and place for a class, as in `Metrics`."""
        if label not in self._manners:
            zone, (size, drop) = self._table[label].zone, self._metrics[label]
            if zone == "small":  # its foot stays on the line
                grown = min(size * self._x_height, max(size, 1))
                size, drop = grown, drop - (grown - size) / 2
            if self._untrained and zone in ("small", "deep", "long"):
                pull = self._between(0.2, 1)
                size, drop = size + pull * (1 - size), drop + pull * (ZONE_METRICS["tall"][1] - drop)
            calm = 0.5 if label in DIGITS else 1
            size *= self._factor(calm * _CLASS_SIZE)
            self._manners[label] = size, drop + self._dice.gauss(0, calm * _CLASS_PLACE)
        return self._manners[label]

    def _glyph(self, label: str, symbol: int, em: float, span: tuple[float, float] | None) -> _Block:
        points, width, height = self._drawing(label)
        zone = self._table[label].zone
        wanted, y = (em * metric for metric in self._manner(label))
        wanted *= self._factor(_OWN_SIZE) * (self._bracket if zone == "bracket" else 1)
        y += em * self._dice.gauss(0, _OWN_PLACE)
        if span and span[1] - span[0] > wanted * 0.8:
            wanted, y = (span[1] - span[0]) * self._between(0.9, 1.3), (span[0] + span[1]) / 2
        if label in _DOTS:
            across = down = em * self._between(0, 0.38) ** 2
            y = em * (self._between(0.18, 0.5) if label == "dot" else self._between(-0.2, 0.14))
        elif label == "ldots":
            across = down = em * self._between(0.9, 1.6)
            y = em * self._between(0, 0.45)
        elif label == "prime":  # it stays long beside a small letter
            across = down = em * self._between(0.4, 1.1)
        elif zone in BY_LONGER_SIDE:
            across = down = wanted * (self._sign if zone == "middle" else 1)
        else:
            down = wanted / max(height, 0.3)
            across = min(down, 1.7 * em) if zone == "bracket" else down
        half = height * down / 2
        drawing = points * np.array([across, down], np.float32)
        return _Block(width * across, y - half, y + half, [(symbol, drawing, width * across / 2, y)])

    def _accented(self, node: Node, symbol: int, em: float) -> _Block:
        under = self.row(node.rows[BELOW], em, (symbol, BELOW))
        drawing = accent_over(self._drawing(node.label), node.label, under.width, em, self._dice)
        accent = _Block(0, float(drawing[..., 1].min()), 0, [(symbol, drawing, 0, 0)])
        return under.put(accent, under.width / 2, under.top)

    def _stack(self, middle: _Block, upper: _Block | None, lower: _Block | None, em: float) -> _Block:
        width = max(block.width for block in (upper, middle, lower) if block)
        block = _Block()
        for part in (upper, middle, lower):
            if part:
                gap = em * (self._between(-0.14, 0.2) if self._cramped else self._between(0.08, 0.45))
                y = 0 if part is middle else middle.top - gap - part.bottom
                y = middle.bottom + gap - part.top if part is lower else y
                block.put(part, (width - part.width) * self._between(0.25, 0.75), y)
        return block

    def _fraction(self, node: Node, symbol: int, em: float) -> _Block:
        inner = max(em * self._between(0.7, 1.0), 0.3)
        upper, lower = (self.row(node.rows[relation], inner, (symbol, relation)) for relation in (ABOVE, BELOW))
        length = max(upper.width, lower.width, 0.5 * em) * self._between(0.92, 1.15)
        length += em * (self._between(-0.05, 0.35) if self._cramped else self._between(0, 0.6))
        points, width, height = self._bank.pick("minus", self._dice)
        down = min(length, 0.2 * em / max(height, 1e-3))
        drawing = points * np.array([length / max(width, 0.5), down], np.float32)
        bar = _Block(length, -height * down / 2, height * down / 2, [(symbol, drawing, length / 2, 0)])
        raised = em * self._dice.gauss(0.1, 0.2) if self._cramped else 0
        return _Block().put(self._stack(bar, upper, lower, em), 0, -raised)

    def _root(self, node: Node, symbol: int, em: float) -> _Block:
        inner = self.row(node.rows[INSIDE], em * self._between(0.8, 1), (symbol, INSIDE))
        top, bottom = inner.top - em * self._between(0.2, 0.55), inner.bottom + em * self._between(-0.1, 0.25)
        points, width, height = self._bank.pick("sqrt", self._dice)
        xs, ys = points.reshape(-1, 2).T
        # The tick keeps its shape and the roof stretches; they meet a little right of the lowest point.
        knee = min(float(xs[ys.argmax()]) + 0.25 * height, width / 2 - 0.1 * width)
        down = (bottom - top) / max(height, 0.05)
        tick = min(max((knee + width / 2) * down, 0.35 * em), 1.1 * em)
        start = tick + em * self._between(0.05, 0.3)
        length = max(start + inner.width + em * self._between(-0.2, 0.4), tick + 0.3 * em)
        stretched = np.interp(points[..., 0], [-width / 2, knee, width / 2], [0, tick, length])
        drawing = np.stack([stretched, points[..., 1] * down], -1).astype(np.float32)
        block = _Block(length, top, bottom, [(symbol, drawing, 0, (top + bottom) / 2)]).put(inner, start, 0)
        if ABOVE not in node.rows:
            return block
        index = self.row(node.rows[ABOVE], em * self._between(0.4, 0.6), (symbol, ABOVE))
        y = top + (bottom - top) * self._between(0.15, 0.42) - index.bottom
        overhang = max(index.width - tick * self._between(0.4, 0.7), 0)
        return _Block().put(block, overhang, 0).put(index, 0, y)
