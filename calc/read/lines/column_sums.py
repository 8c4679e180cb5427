"""Column sums: numbers stacked over a rule, with a sign, and perhaps carries and a result.

Lengths are in the heights of the digits.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from inkcalc import limits
from inkcalc.calc.read.lines.memory import Read
from inkcalc.calc.read.lines.shapes import COMPARING, Extents, Mask, runs
from inkcalc.strokes import Floats, Ints, unit_length

_LEAST_RULE = 0.9  # a minus is shorter
_SURELY_A_RULE = 1.5  # no minus is longer, nor the top of a 5 or a 7
_DIGIT = 0.6  # a stroke this tall starts a row; carries and signs are smaller
_DIGIT_SHARE = 0.75  # the quantile of the heights over a rule that is a whole digit's
_SPECK = 0.3
_TOUCHING = 0.15  # how far a row may reach into the next
_CLEAR = 0.08  # the least gap between a fraction bar and its digits
_ROW_GAP = 1.3  # the most between two rows, or a row and a rule
_ROW_MARGIN = 0.4  # ink whose centre is this far over or under a row still belongs to it, as a sign between two does
_SIDE_GAP = 1.4  # the most between a sign and its number; ink this near carries a row on
_BAR_GAP = 0.8  # a row this near under a bar is a denominator
_ALIGNED = 0.6  # the play between the last digits of two rows
_WINDOW = (4, 16)  # how far from a rule ink is looked at: sideways, and up or down
_CARRY_GAP = 1.0  # the most from the top row to the centre of a carry
_MOSTLY_DIGITS = 0.5  # of a row's symbols; the rest are points, carries and misreadings

_SIGNS = ("add", "minus", "mul", "div", "ast")
_LIKE_SIGNS = ("cdot", "colon", "x", "cap_x", "t")
_LIKE_DIGITS = ("b", "g", "l", "o", "q", "s", "z", "cap_o", "cap_s", "cap_z", "bar", "slash")
_NOT_IN_A_NUMBER = ("add", "minus", "mul", "div", "sqrt", *COMPARING)


@dataclass
class _Row:
    strokes: Mask
    top: float
    bottom: float
    sign_before: bool = False
    sign_after: bool = False
    """As some countries write it, or as a sign does that stands between two rows."""
    digits: int = 0
    """None are in a rule, or in a sign on a row of its own."""


def column_sums(boxes: Floats, indices: Ints, read: Read) -> Iterator[Ints]:
    """The strokes of each, among these `indices` of `boxes` (strokes, 4)."""
    if not len(indices):
        return
    boxes = boxes[indices]
    ink, unit = Extents(boxes), unit_length(boxes)
    free = np.ones(len(indices), bool)
    rules = np.flatnonzero(ink.flat & (ink.width > _LEAST_RULE * unit))
    for rule in rules[np.argsort(ink.y[rules])].tolist():
        near = (ink.gaps_to(ink.left[rule], ink.right[rule]) < 0) & (ink.y < ink.y[rule]) & ~ink.flat & free
        near &= ink.bottom > ink.top[rule] - (2 * _ROW_GAP + 1) * unit
        if free[rule] and runs(ink.core_top[near], ink.core_bottom[near]).any():
            digit = float(np.quantile(ink.height[near], _DIGIT_SHARE))
            beside = ink.gaps_to(ink.left[rule], ink.right[rule]) < _WINDOW[0] * digit
            local = np.flatnonzero(free & beside & (np.abs(ink.y - ink.y[rule]) < _WINDOW[1] * digit))
            if rule not in local or len(local) > limits.LINE_STROKES:
                continue
            column = _Column(
                _symbol_boxes(boxes[local], digit), int(local.searchsorted(rule)), digit, indices[local], read
            )
            if len(own := local[column.strokes()]):
                free[own] = False
                yield indices[own]


def _symbol_boxes(boxes: Floats, digit: float) -> Extents:
    """For each of the boxes (strokes, 4), one round it and the strokes that it crosses, so that no × is cut in two."""
    ink = Extents(boxes)
    crosses = (ink.x[:, None] > ink.left) & (ink.x[:, None] < ink.right)
    crosses = (crosses | crosses.T) & (np.abs(ink.y[:, None] - ink.y) < np.maximum(ink.height[:, None], ink.height) / 2)
    is_short = ink.size < _SURELY_A_RULE * digit
    crosses = (crosses & is_short & is_short[:, None]) | np.eye(len(boxes), dtype=bool)
    corners = np.where(crosses[..., None], boxes, boxes[:, None])
    return Extents(np.concatenate([corners[..., :2].min(1), corners[..., 2:].max(1)], 1))


class _Column:
    """The ink over and under one rule. Masks have shape (strokes,)."""

    def __init__(self, ink: Extents, rule: int, digit: float, indices: Ints, read: Read) -> None:
        self._ink, self._rule, self._digit, self._indices, self._read = ink, rule, digit, indices, read
        self._gaps = ink.gaps_to(ink.left[rule], ink.right[rule]) / digit
        self._rules = ink.flat & (ink.width > _LEAST_RULE * digit)
        self._wide = ink.flat & (ink.width > _SURELY_A_RULE * digit)
        # Of sums side by side, each has the ink that is nearest to its own rule.
        self._free = np.ones(len(indices), bool)
        beside = self._rules & (self._gaps > _SPECK) & ink.level_with(ink.y[rule], _SPECK * digit)
        for other in np.flatnonzero(beside):
            self._free &= self._gaps * digit <= ink.gaps_to(ink.left[other], ink.right[other])
        self._free[rule] = False

    def strokes(self) -> Mask:
        """Those of its column sum; none if the rule is anything else."""
        ink, rule, digit = self._ink, self._rule, self._digit
        nothing = np.zeros(len(self._free), bool)
        beside = ((ink.x < ink.left[rule]) | (ink.x > ink.right[rule])) & (self._gaps < _SIDE_GAP) & ~self._rules
        if (beside & (ink.size > _SPECK * digit) & ink.level_with(ink.y[rule], 0) & self._free).any():
            return nothing  # a minus, or a fraction inside a line
        above = self._rows(ink.top[rule], upwards=True)
        numbers = [row for row in above if row.digits]
        if len(numbers) < 2 or (len(numbers) == 2 and self._is_a_denominator(numbers[1])):
            return nothing
        if not self._wide[rule] and numbers[0].bottom > ink.top[rule] - _CLEAR * digit:
            return nothing  # the foot of a 2, which tracing has cut off
        if not self._stand_stacked(*numbers[:2]) or self._has_a_fraction(numbers[1].top):
            return nothing
        below = self._rows(ink.bottom[rule], upwards=False)
        # A sign before the top number is only that number's own.
        is_signed = any(row.sign_after or (row.sign_before and row is not numbers[-1]) for row in above)
        if not is_signed and (numbers[-1].sign_before or not self._line_up([*numbers[:2], *below[:1]])):
            return nothing
        own = np.any([row.strokes for row in (*above, *below)], 0)
        own[rule] = True
        top, bottom = ink.top[own].min(), ink.bottom[own].max()
        small = (ink.size < digit) & (ink.y > top - _CARRY_GAP * digit) & (ink.y < bottom + _ROW_MARGIN * digit)
        within = (ink.x > ink.left[own].min()) & (ink.x < ink.right[own].max())
        carries = within & (small | ((ink.y > top) & (ink.y < bottom))) & self._free
        return np.asarray(own | carries)

    def _rows(self, edge: float, upwards: bool) -> list[_Row]:
        """From the rule outwards, while they are numbers. Under it there may be more rules, as in a long product."""
        found: list[_Row] = []
        ink, free = self._ink, self._free.copy()
        starters = (self._gaps < 0) & ((ink.height > _DIGIT * self._digit) | self._wide)
        while True:
            ahead = starters & free & ((ink.y < edge) if upwards else (ink.y > edge))
            distances = np.where(ahead, edge - ink.bottom if upwards else ink.top - edge, np.inf)
            first = int(distances.argmin())
            if distances[first] > _ROW_GAP * self._digit or (upwards and self._rules[first]):
                return found
            row = self._row_of(first, ahead, free)
            if not row:
                return found
            found.append(row)
            free &= ~row.strokes
            edge = row.top if upwards else row.bottom

    def _row_of(self, first: int, starters: Mask, free: Mask) -> _Row | None:
        """None if it is more than a number and its sign."""
        ink, margin = self._ink, _ROW_MARGIN * self._digit
        own = np.zeros(len(free), bool)
        if self._rules[first]:
            own[first] = True
            return _Row(own, ink.top[first], ink.bottom[first])
        level = starters & ~self._rules & (ink.y >= ink.top[first]) & (ink.y <= ink.bottom[first])
        top, bottom = float(np.median(ink.top[level])), float(np.median(ink.bottom[level]))
        reach = np.where(ink.height > _DIGIT * self._digit, margin / 2, margin)
        band = np.flatnonzero(free & ~self._wide & (ink.y > top - reach) & (ink.y < bottom + reach))
        with_the_rule = np.append(band, self._rule)
        joined = runs(ink.left[with_the_rule], ink.right[with_the_rule], _SIDE_GAP * self._digit)
        own[band[joined[:-1] == joined[-1]]] = True
        if not 0 < own.sum() <= limits.LINE_STROKES:
            return None
        marks = sorted(self._read(self._indices[own].tolist(), True).marks, key=lambda mark: mark.box[0])
        labels, row = [mark.label for mark in marks], _Row(own, top, bottom)
        if _is_a_sign(labels[0], labels[1:]) or (labels[0] == "eq" and top > ink.y[self._rule]):
            is_lower = (marks[0].box[1] + marks[0].box[3]) / 2 > bottom
            labels, row.sign_before, row.sign_after = labels[1:], not is_lower, is_lower
        elif _is_a_sign(labels[-1], labels[:-1]) or labels[-1] == "eq":
            labels, row.sign_after = labels[:-1], True
        row.digits = sum(map(_is_like_a_digit, labels))
        is_the_result = 0 < (top + bottom) / 2 - ink.y[self._rule] < _ROW_GAP * self._digit  # a 4 may read as + there
        if any(label in (COMPARING if is_the_result else _NOT_IN_A_NUMBER) for label in labels):
            return None
        return row if row.digits >= _MOSTLY_DIGITS * len(labels) else None

    def _stand_stacked(self, lower: _Row, upper: _Row) -> bool:
        """As numbers do, and a power or a fraction's parts do not."""
        heights = sorted(row.bottom - row.top for row in (lower, upper))
        if heights[0] < _DIGIT * heights[1] or upper.bottom > lower.top + _TOUCHING * self._digit:
            return False
        ink, play = self._ink, _ROW_MARGIN * self._digit
        return not (self._wide & (self._gaps < 0) & (ink.y > upper.bottom - play) & (ink.y < lower.top + play)).any()

    def _has_a_fraction(self, top: float) -> bool:
        """Between this height and the rule. The top of a 5 touches its digit, and a minus has no digit close by."""
        ink, clear, reach = self._ink, _CLEAR * self._digit, _BAR_GAP * self._digit
        is_tall = ink.height > _DIGIT * self._digit
        for bar in np.flatnonzero(ink.flat & (self._gaps < 0) & (ink.y > top) & (ink.y < ink.top[self._rule])):
            spanned, level = is_tall & (ink.x > ink.left[bar]) & (ink.x < ink.right[bar]), ink.y[bar]
            gap_over = (level - ink.bottom[spanned & (ink.y < level)]).min(initial=np.inf)
            gap_under = (ink.top[spanned & (ink.y > level)] - level).min(initial=np.inf)
            if clear < gap_over < reach and clear < gap_under < reach:
                return True
        return False

    def _is_a_denominator(self, row: _Row) -> bool:
        ink = self._ink
        over = ink.gaps_to(ink.left[row.strokes].min(), ink.right[row.strokes].max()) < 0
        near = (ink.y < row.top) & (ink.y > row.top - _BAR_GAP * self._digit)
        return bool((over & near & self._rules & ~row.strokes).any())

    def _line_up(self, rows: list[_Row]) -> bool:
        """With no sign, or a misread one, it takes two numbers and a result that all end in one column."""
        ends = [self._ink.right[row.strokes].max() for row in rows]
        return len(rows) == 3 and all(row.digits > 1 for row in rows) and bool(np.ptp(ends) < _ALIGNED * self._digit)


def _is_a_sign(label: str, number: list[str]) -> bool:
    return label in _SIGNS or (label in _LIKE_SIGNS and all(map(_is_like_a_digit, number)))


def _is_like_a_digit(label: str) -> bool:
    return label.isdigit() or label in _LIKE_DIGITS
