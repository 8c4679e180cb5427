"""How large each class is written, and how high on the line."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from inkcalc.augment.synthesise.formula import Formula
from inkcalc.maths import tree
from inkcalc.symbols import DIGITS, ZONE_METRICS, SymbolTable

BY_LONGER_SIDE = ("middle", "low", "high")
"""In these zones a symbol's size is its longer side. In the others it is its height."""

_AS_TALL_AS_DIGITS = (*DIGITS[1:], *"bdhk")
_REACH = 3
"""A symbol is measured against the digits that stand at most this many places from it."""
_LEAST_SEEN = 25
_STRETCHED = ("bracket",)
"""These grow with what they hold, so their own size cannot be measured."""
_LIKE = {"approx": "eq", "equiv": "div", "notin": "neq", "subset": "lt", "prod": "sum", "rho": "p", "eta": "p"}
_WIDE = ("rightarrow", "leftarrow", "leftrightarrow", "cap_rightarrow", "cap_leftrightarrow")
_ARROW_LENGTH = 1.25


class Metrics:
    """Measured on the `formulas`. A class that is rare in them takes those of a like class, or of its zone."""

    def __init__(self, formulas: Iterable[Formula], table: SymbolTable) -> None:
        self._table = table
        seen: dict[str, list[tuple[float, float]]] = defaultdict(list)
        for formula in formulas:
            self._measure(formula, seen)
        self._known = {
            label: (float(np.median([size for size, _ in pairs])), float(np.median([drop for _, drop in pairs])))
            for label, pairs in seen.items()
            if len(pairs) >= _LEAST_SEEN and table[label].zone not in _STRETCHED
        }

    def __getitem__(self, label: str) -> tuple[float, float]:
        """The size, and how far the centre lies under the line's axis, in digit heights."""
        if label in _WIDE:
            return _ARROW_LENGTH, 0.0
        return self._known.get(label) or self._known.get(_LIKE.get(label, "")) or ZONE_METRICS[self._table[label].zone]

    def _measure(self, formula: Formula, seen: dict[str, list[tuple[float, float]]]) -> None:
        main = list(tree.row(formula.slots, tree.roots(formula.edges)[0]))
        boxes = formula.boxes[main].tolist()
        for at, symbol in enumerate(main):
            label = formula.labels[symbol]
            near = range(max(at - _REACH, 0), min(at + _REACH + 1, len(main)))
            digits = [boxes[n] for n in near if n != at and formula.labels[main[n]] in _AS_TALL_AS_DIGITS]
            em = sum(box[3] - box[1] for box in digits) / max(len(digits), 1)
            if em and (symbol, tree.BELOW) not in formula.slots:
                left, top, right, bottom = boxes[at]
                size = max(right - left, bottom - top) if self._table[label].zone in BY_LONGER_SIDE else bottom - top
                centre = sum(box[1] + box[3] for box in digits) / (2 * len(digits))
                seen[label].append((size / em, ((top + bottom) / 2 - centre) / em + ZONE_METRICS["tall"][1]))
