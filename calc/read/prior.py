"""The token prior: how likely each kind of symbol is after the two before it.

All digits are one kind and all letters another, so the prior cannot prefer a sum that is true.
"""

import zipfile
from collections.abc import Iterable, Sequence
from functools import cache, cached_property
from pathlib import Path

import numpy as np

from inkcalc.errors import InkcalcError
from inkcalc.maths import tree
from inkcalc.strokes import Floats
from inkcalc.symbols import builtin

EDGE, FRACTION, ACCENT, LETTER = "|end|", "|fraction|", "|accent|", "|letter|"

_MARKS = (EDGE, FRACTION, LETTER, "0", *"{}[]^_")
_BACK_OFF = 4.0
"""How many observations the shorter context counts as."""


class Prior:
    """`table[a, b, c]` is the log-probability of kind c after a and b."""

    FILE = "prior.npz"

    def __init__(self, kinds: Iterable[str], table: Floats | None = None) -> None:
        self.index = {kind: number for number, kind in enumerate(dict.fromkeys([*_MARKS, *kinds]))}
        shape = (len(self.index),) * 3
        self.table = np.zeros(shape) if table is None else table.reshape(shape)

    @cached_property
    def rows(self) -> list[list[list[float]]]:
        """`table` as lists, which a search indexes several times faster."""
        rows: list[list[list[float]]] = self.table.tolist()
        return rows

    def number(self, label: str, above: bool = False, below: bool = False) -> int:
        """The kind of a symbol that has rows `above` or `below` it."""
        if below:
            return self.index[FRACTION] if above else self.index.get(ACCENT, self.index[FRACTION])
        return self.index.get(kind_of(label), self.index[LETTER])

    @classmethod
    def learn(cls, classes: Sequence[str], expressions: Sequence[tuple[list[str], list[tree.Edge]]]) -> "Prior":
        prior = cls([ACCENT, *map(kind_of, classes)])
        counts, index = prior.table, prior.index
        for labels, edges in expressions:
            slots = tree.children(edges)
            for first in tree.roots(edges):
                kinds = []
                for at, mark in tree.walk(slots, first):
                    above, below = (at, tree.ABOVE) in slots, (at, tree.BELOW) in slots
                    kinds.append(index[mark] if mark else prior.number(labels[at], above, below))
                row = np.array([index[EDGE], index[EDGE], *kinds, index[EDGE]])
                np.add.at(counts, (row[:-2], row[1:-1], row[2:]), 1)
        chances = np.full(len(index), 1 / len(index))
        for seen in (counts.sum((0, 1)), counts.sum(0), counts):
            chances = (seen + _BACK_OFF * chances) / (seen.sum(-1, keepdims=True) + _BACK_OFF)
        return cls(index, np.log(chances))

    def save(self, folder: Path) -> None:
        np.savez_compressed(folder / self.FILE, table=self.table.astype(np.float16), kinds=list(self.index))

    @classmethod
    def load(cls, folder: Path, classes: Sequence[str]) -> "Prior":
        try:
            with np.load(folder / cls.FILE, allow_pickle=False) as saved:
                kinds = saved["kinds"].tolist() if "kinds" in saved else map(_format_1_kind, classes)
                return cls(kinds, saved["table"].astype(np.float64))
        except (OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile) as error:
            raise InkcalcError(f"{folder / cls.FILE} is missing or damaged") from error


@cache
def kind_of(label: str) -> str:
    symbol = builtin().symbols.get(label)
    if not symbol or (len(symbol.glyph) == 1 and symbol.glyph.isalpha() and label != "pi"):
        return LETTER
    return "0" if label.isdigit() else label


def _format_1_kind(label: str) -> str:
    """Those files do not list their kinds. To them, a class that the symbol table gained later is a letter."""
    names = list(builtin().symbols)
    return kind_of(label) if label in names[: names.index("cap_z")] else LETTER
