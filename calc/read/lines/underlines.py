"""Lines that are drawn under a sum or an answer. Lengths are in the heights of the symbols."""

import numpy as np

from inkcalc.calc.read.lines.shapes import COMPARING, Extents, Mask, labelled, taken_apart
from inkcalc.calc.reading import Line, Mark
from inkcalc.maths.tree import LIMITED
from inkcalc.strokes import Floats, unit_length

_LEAST_WIDTH = 0.5
_WIDE = 1.8  # a wider bar is no part of a digit, whatever it was grouped with
_UNDER_A_DIGIT = 0.7  # the least height of a digit, and the least width of its underline
_CLEAR = 0.06  # the least gap between the two; the foot of a 1 is nearer
_SPECK = 0.2  # smaller ink is no symbol to underline
_ABOVE = 1.0  # the most gap to what is underlined
_BELOW = 2.5  # the most gap to a denominator
_ACCENT_GAP = 0.5  # the most from a bar to the repeating digits or the letter under it
_BESIDE = 1.5  # the most gap from a minus or a fraction bar to the next symbol on its level
_PLAY = 0.15  # between things that are level
_COVERED = 0.35  # the least share of it that has writing above
_SERIF = 1.4  # a bar that touches one symbol, and is at most this many times as wide, is its foot
_FULL_ROW = 0.6  # the share of the bar that a line under it spans, if it is as central as a denominator
_NEXT_LINE, _NEXT_LINE_RATIO = 1.0, 4.0  # a gap under it this wide, and this many times the gap over it, ends the line
_TWO_PART = ("lt", "gt", "add", "sim", "subset")
"""With a bar under it, each of these is another sign."""


def underlines(line: Line, boxes: Floats) -> list[int]:
    """The strokes of a block that underline something. `boxes` (strokes, 4) are those of the whole page."""
    indices = sorted([*line.strokes, *line.ignored])
    ink, flat_symbols = Extents(boxes[indices]), Extents.of(line).flat
    if not ink.flat.any() or flat_symbols.all():
        return []
    unit = unit_length(np.array([mark.box for mark in line.marks])[~flat_symbols])
    end = max(mark.box[2] for mark in line.marks)

    def is_underlined(mark: Mark, parts: Extents) -> bool:
        """An answer of one digit, which was read as one symbol with its underline."""
        is_long = parts.flat[-1] and parts.width[-1] > max(_UNDER_A_DIGIT * unit, parts.width[0])
        is_clear = parts.top[-1] - parts.bottom[0] > _CLEAR * unit and parts.height[0] > _UNDER_A_DIGIT * unit
        return bool(is_long and is_clear and (mark.box[2] == end or mark.label not in ("leq", "geq", "pm")))

    line = taken_apart(line, boxes, is_underlined)
    symbols = Extents.of(line)
    flat = {indices[at] for at in np.flatnonzero(ink.flat)}
    owner = {stroke: mark for mark in line.marks for stroke in mark.strokes}
    found = []
    for at in np.flatnonzero(ink.flat & (ink.width > _LEAST_WIDTH * unit)).tolist():
        mark = owner.get(indices[at])
        stands_alone = not mark or flat >= set(mark.strokes) or ink.width[at] > _WIDE * unit
        if (
            stands_alone
            and not (mark and mark.label == "sqrt")
            and _is_an_underline(indices[at], boxes, line, symbols, unit)
        ):
            found.append(indices[at])
    return found


def _is_an_underline(stroke: int, boxes: Floats, line: Line, symbols: Extents, unit: float) -> bool:
    left, top, right, bottom = boxes[stroke]
    level, gaps = (top + bottom) / 2, symbols.gaps_to(left, right) / unit
    upright = (symbols.height > _SPECK * unit) & ~symbols.flat & ~labelled(line, "eq")
    over = upright & (gaps < 0) & (symbols.core_bottom < bottom) & (symbols.bottom > top - _ABOVE * unit)
    if not over.any() or labelled(line, *_TWO_PART)[over].all() or labelled(line, *LIMITED)[over].any():
        return False
    gap_over = level - symbols.bottom[over].max()
    if right - left > _WIDE * unit and _share_spanned(symbols, over, left, right) < _COVERED:
        return False
    if over.sum() == 1 and gap_over < _PLAY * unit and right - left < _SERIF * symbols.width[over].max():
        return False
    outside = ((symbols.x < left) | (symbols.x > right)) & (gaps < _BESIDE) & (symbols.size > _SPECK * unit)
    if (outside & symbols.level_with(level, _PLAY * unit)).any():
        return False
    under = upright & (gaps < _PLAY) & (symbols.y > top) & (symbols.top < bottom + _BELOW * unit) & ~over
    if not under.any():
        return True
    gap_under = symbols.top[under].min() - level
    if gap_under < min(gap_over, _ACCENT_GAP * unit):
        return False
    # It may be a fraction bar. But a numerator is no equation, and a denominator stands near and within its bar.
    row_over, row_under = (_row_of(symbols, some) & (gaps < _BESIDE) for some in (over, under))
    comparing = labelled(line, *COMPARING)
    if (comparing & row_over & ~outside).any():
        return True
    if (comparing & row_over).any() and (comparing & row_under).any():
        return True
    is_far = gap_under > max(_NEXT_LINE * unit, _NEXT_LINE_RATIO * gap_over)
    is_a_line = (row_under & outside).any() or _share_spanned(symbols, under, left, right) > _FULL_ROW
    starts_with_it = symbols.left[under].min() < left + unit
    return bool(is_far and (is_a_line or starts_with_it) and not (outside & ~row_over & ~row_under).any())


def _row_of(symbols: Extents, some: Mask) -> Mask:
    top, bottom = np.median(symbols.core_top[some]), np.median(symbols.core_bottom[some])
    return np.asarray((symbols.y > top) & (symbols.y < bottom))


def _share_spanned(symbols: Extents, some: Mask, left: float, right: float) -> float:
    return float(min(symbols.right[some].max(), right) - max(symbols.left[some].min(), left)) / (right - left)
