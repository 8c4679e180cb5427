"""The token prior: how likely each kind of symbol is after the two before it.

All digits are one kind and all letters another, so the prior cannot prefer a sum that is true.
"""

import zipfile
from collections.abc import Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from inkcalc.errors import InkcalcError
from inkcalc.maths import tree
from inkcalc.strokes import Floats
from inkcalc.symbols import builtin

EDGE, FRACTION, LETTER = "|end|", "|fraction|", "|letter|"

_MARKS = (EDGE, FRACTION, LETTER, "0", *"{}[]^_")
_BACK_OFF = 4.0
"""How many observations the shorter context counts as."""


class Prior:
    """`table[a, b, c]` is the log-probability of kind c after a and b."""

    FILE = "prior.npz"

    def __init__(self, classes: Sequence[str], table: Floats | None = None) -> None:
        kinds = dict.fromkeys([*_MARKS, *map(kind_of, classes)])
        self.index = {kind: number for number, kind in enumerate(kinds)}
        self.table = np.zeros((len(kinds),) * 3) if table is None else table

    @cached_property
    def rows(self) -> list[list[list[float]]]:
        """`table` as lists, which a search indexes several times faster."""
        rows: list[list[list[float]]] = self.table.tolist()
        return rows

    def number(self, label: str) -> int:
        return self.index.get(kind_of(label), self.index[LETTER])

    @classmethod
    def learn(cls, classes: Sequence[str], expressions: Sequence[tuple[list[str], list[tree.Edge]]]) -> "Prior":
        prior = cls(classes)
        counts, index = prior.table, prior.index
        for labels, edges in expressions:
            slots = tree.children(edges)
            for first in tree.roots(edges):
                kinds = [
                    index[mark] if mark else index[FRACTION] if (at, tree.BELOW) in slots else prior.number(labels[at])
                    for at, mark in tree.walk(slots, first)
                ]
                row = np.array([index[EDGE], index[EDGE], *kinds, index[EDGE]])
                np.add.at(counts, (row[:-2], row[1:-1], row[2:]), 1)
        chances = np.full(len(index), 1 / len(index))
        for seen in (counts.sum((0, 1)), counts.sum(0), counts):
            chances = (seen + _BACK_OFF * chances) / (seen.sum(-1, keepdims=True) + _BACK_OFF)
        return cls(classes, np.log(chances))

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / self.FILE, table=self.table.astype(np.float16))

    @classmethod
    def load(cls, folder: Path, classes: Sequence[str]) -> "Prior":
        try:
            with np.load(folder / cls.FILE, allow_pickle=False) as saved:
                return cls(classes, saved["table"].astype(np.float64).reshape(cls(classes).table.shape))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InkcalcError(f"{folder / cls.FILE} is missing or damaged") from error


@cache
def kind_of(label: str) -> str:
    symbol = builtin().symbols.get(label)
    if not symbol or (len(symbol.glyph) == 1 and symbol.glyph.isalpha() and label != "pi"):
        return LETTER
    return "0" if label.isdigit() else label
