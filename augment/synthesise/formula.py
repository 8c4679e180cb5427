"""A labelled expression in the form that augmentation edits, and the bank of glyphs that it draws on."""

import random
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from inkcalc.augment import starter
from inkcalc.data.dataset import Dataset, Sample, part_named, part_of
from inkcalc.disk.entries import entries
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.formats.inkml import Ink
from inkcalc.maths import tree
from inkcalc.maths.tree import RIGHT, ROOT, SUB, SUP, Edge
from inkcalc.strokes import Floats, Ints, Strokes, group_boxes, standardise
from inkcalc.symbols import SymbolTable

Glyph = tuple[Floats, float, float]
"""A drawing (strokes, points, 2) centred on the origin with its longer side 1, then its width and its height."""


@dataclass
class Formula:
    """`points` has shape (strokes, points, 2), in writing order; `owner` is each stroke's symbol."""

    points: Floats
    owner: Ints
    labels: list[str]
    edges: list[Edge]

    @classmethod
    def of(cls, ink: Ink) -> "Formula | None":
        """The formula of fully labelled ink; None if its truth is missing or contradicts itself."""
        owners = sorted((stroke, symbol) for symbol, group in enumerate(ink.groups) for stroke in group)
        if not ink.edges or len(dict(owners)) < len(owners):
            return None
        points = standardise([ink.strokes[stroke] for stroke, _ in owners])
        return cls(points, np.array([symbol for _, symbol in owners]), ink.labels, ink.edges)

    def ink(self, table: SymbolTable) -> Ink:
        lines = [tree.latex(tree.tokens(self.labels, self.edges, first, table)) for first in tree.roots(self.edges)]
        groups = [np.flatnonzero(self.owner == symbol).tolist() for symbol in range(len(self.labels))]
        strokes = list(np.round((self.points - self.points.min((0, 1))) * 100.0, 1))
        return Ink(strokes, groups, self.labels, self.edges, {"truth": r" \\ ".join(lines)})

    @cached_property
    def boxes(self) -> Floats:
        return group_boxes(self.points, self.owner)

    @cached_property
    def box(self) -> Floats:
        return np.concatenate([self.boxes[:, :2].min(0), self.boxes[:, 2:].max(0)])

    @cached_property
    def slots(self) -> dict[Edge, int]:
        return tree.children(self.edges)

    def under(self, first: int) -> list[int]:
        """`first`, the rest of its row, and everything that hangs from them."""
        return [index for index, mark in tree.walk(self.slots, first) if not mark]

    def in_script(self, symbol: int) -> bool:
        parent, relation = self.edges[symbol]
        return parent != ROOT and (relation in (SUB, SUP) or self.in_script(parent))

    def only(self, symbols: Sequence[int]) -> "Formula":
        """Just these symbols, renumbered in this order. One whose parent is gone starts a line."""
        number = np.full(len(self.labels) + 1, ROOT)
        number[list(symbols)] = np.arange(len(symbols))
        kept = number[self.owner] != ROOT
        hung = [(int(number[self.edges[index][0]]), self.edges[index][1]) for index in symbols]
        edges = [(ROOT, RIGHT) if parent == ROOT else (parent, relation) for parent, relation in hung]
        return Formula(self.points[kept], number[self.owner[kept]], [self.labels[index] for index in symbols], edges)

    def moved(self, offset: Floats, scale: float | Floats = 1.0) -> "Formula":
        return replace(self, points=(self.points * scale + offset).astype(np.float32))

    def joined(self, other: "Formula", edge: Edge = (ROOT, RIGHT)) -> "Formula":
        """Both formulas, with the other's lines hung from `edge` and written right after that parent."""
        count = len(self.labels)
        edges = [edge if parent == ROOT else (parent + count, relation) for parent, relation in other.edges]
        last = edge[0] == ROOT or edge[1] == RIGHT
        at = len(self.owner) if last else int(np.flatnonzero(self.owner == edge[0])[-1]) + 1
        points = np.concatenate([self.points[:at], other.points, self.points[at:]])
        owner = np.concatenate([self.owner[:at], other.owner + count, self.owner[at:]])
        return Formula(points, owner, self.labels + other.labels, self.edges + edges)


def formulas_in(
    path: Path, table: SymbolTable, align: Callable[[Strokes, str], Ink | None] | None = None
) -> list[Formula]:
    """The fully labelled InkML files of a data set, but for its val and test parts. Loading reports unreadable ones.

    `align` labels the strokes of a file that has only its truth, or gives None where that is doubtful.
    """
    formulas = []
    with entries(path) as files:
        for entry in (entry for entry in files if entry.suffix == ".inkml"):
            with suppress(InkcalcError):
                ink = inkml.read(entry.read(), table)
                part = part_of(entry.folder) or part_named(ink.notes.get("splitTagOriginal", ""))
                if part not in ("", "train"):
                    continue
                if align and not ink.groups and ink.strokes and ink.notes.get("truth"):
                    ink = align(ink.strokes, ink.notes["truth"]) or ink
                if formula := Formula.of(ink):
                    formulas.append(formula)
    return formulas


def single_symbols(data: Dataset) -> list[Sample]:
    """The samples that have strokes and were not cut from an expression."""
    return [sample for sample in data.samples if sample.strokes and ".inkml#" not in sample.file.lower()]


class Bank:
    """Drawings of each class."""

    def __init__(self, formulas: Iterable[Formula], samples: Iterable[Sample], rng: np.random.Generator) -> None:
        self.glyphs: dict[str, list[Glyph]] = defaultdict(list)
        for formula in formulas:
            for symbol, label in enumerate(formula.labels):
                self._add(label, formula.points[formula.owner == symbol])
        for sample in samples:
            if sample.strokes:
                self._add(sample.label, standardise(sample.strokes))
        for label in starter.paths():
            # Classes that nobody drew are made up; the others get a few, so that being made up gives nothing away.
            for _ in range(len(self.glyphs[label]) // 25 if self.glyphs[label] else 200):
                self._add(label, starter.glyph(label, rng))
        self.glyphs = dict(self.glyphs)

    def __contains__(self, label: object) -> bool:
        return label in self.glyphs

    def pick(self, label: str, dice: random.Random) -> Glyph:
        return dice.choice(self.glyphs[label])

    def _add(self, label: str, points: Floats) -> None:
        low, high = points.min((0, 1)), points.max((0, 1))
        size = float((high - low).max()) or 1.0
        width, height = (high - low) / size
        self.glyphs[label].append(((points - (low + high) / 2) / np.float32(size), float(width), float(height)))
