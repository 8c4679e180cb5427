"""Matrices, vectors, determinants and binomials: entries between tall brackets, with no bar or base to join them.

The reader's names for the symbols are used, but not its layout, which knows no such thing.
"""

from dataclasses import dataclass

import numpy as np

from inkcalc.calc.read.lines.shapes import COMPARING, Extents, Mask, labelled, runs, taken_apart
from inkcalc.calc.reading import Line, Mark
from inkcalc.maths.tree import LIMITED
from inkcalc.strokes import Floats, Ints

# As shares of a bracket's height
_NARROW = 0.75  # its most width
_MATCHED = 0.7  # how much of it its partner stands beside
_UNEVEN = 0.45  # the same for the taller of two that were drawn in haste
_LEAST_ENTRY, _MOST_ENTRY = 0.07, 0.6  # the height of an entry
_LEAST_PITCH = 0.18  # from one row to the next
_FILLED = 0.5  # the least height of all the entries

# As shares of an entry's height
_SPECK = 0.2
_LEAST_PART = 0.35  # the least height of another entry; dots and primes are smaller
_LEAST_WIDTH = 0.6  # the room that even a 1 takes
_LONGEST_MINUS = 1.2
_CLEAR = 0.3  # a gap between rows that no symbol has inside it, nor between itself and its index
_TOUCHING = 0.1  # how far an entry may reach into the row under it
_ENTRY_GAP = 1.2  # between the numbers of a single row; the digits of one number stand closer
_SUM_GAP = 4.0  # between a matrix and another sum on its row

_STACKED = 0.45  # the share of the narrower of two entries that stands over the other
_SLOPE = 0.5  # the most that an entry stands aside, as a share of the pitch; an index stands further
_OFF_CENTRE = 0.3  # the most between the middles of two rows, as a share of the width of both
_MIDDLE = 0.25  # ink that is further than this share of the pitch from both rows is between them
_LINE_SYMBOLS = 3  # fewer, over or under a matrix, are its power or its index
_OPENERS, _CLOSERS = ("lp", "lbracket", "lbrace"), ("rp", "rbracket", "rbrace")
_LIKE_OPENERS = (*_OPENERS, "bar", "1", "l", "slash", "lt", "c", "cap_c", "cap_l", "cap_gamma")
_LIKE_CLOSERS = (*_CLOSERS, "bar", "1", "l", "slash", "gt", "7", "j", "cap_j", "comma")
_NO_ENTRIES = ("add", "dot", "cdot", "comma", "prime", "caret", "sim", "rightarrow", *COMPARING)


@dataclass
class Matrix:
    """Each list holds strokes. `line` is all that stands on the matrix's row."""

    brackets: list[int]
    line: list[int]
    holds_equations: bool
    """Then it is a system between bars or brackets, and can be read."""


def matrix(line: Line, boxes: Floats) -> Matrix | None:
    """The first in a block, if it has any. `boxes` (strokes, 4) are those of the whole page."""
    if labelled(line, *_LIKE_OPENERS, *_LIKE_CLOSERS).sum() < 2:
        return None
    line = taken_apart(line, boxes, _are_entries)
    symbols = Extents.of(line)
    narrow = symbols.width < _NARROW * symbols.height
    closers = narrow & labelled(line, *_LIKE_CLOSERS)
    for opener in np.flatnonzero(narrow & labelled(line, *_LIKE_OPENERS)).tolist():
        shared = np.minimum(symbols.bottom, symbols.bottom[opener]) - np.maximum(symbols.top, symbols.top[opener])
        taller, shorter = (pick(symbols.height, symbols.height[opener]) for pick in (np.maximum, np.minimum))
        partners = closers & (symbols.x > symbols.x[opener]) & (shared > _MATCHED * shorter)
        matched = partners & (shared > _MATCHED * taller)
        partners = matched if matched.any() else partners & (shared > _UNEVEN * taller)
        if not partners.any():
            continue
        closer = int(np.where(partners, symbols.x, np.inf).argmin())
        pair = [opener, closer]
        top, bottom = symbols.top[pair].min(), symbols.bottom[pair].max()
        inside = (symbols.x > symbols.x[opener]) & (symbols.x < symbols.x[closer])
        inside &= (symbols.y > top) & (symbols.y < bottom)
        if inside.sum() >= 2 and (_has_rows(line, symbols, inside, bottom - top) or _is_a_row(line, pair, inside)):
            equations = inside & labelled(line, *COMPARING)
            rows = runs(symbols.top[equations], symbols.bottom[equations])
            brackets = [stroke for at in pair for stroke in line.marks[at].strokes]
            return Matrix(brackets, _on_the_row(line, symbols, pair, inside), bool(rows.any()))
    return None


def _are_entries(mark: Mark, parts: Extents) -> bool:
    """As the parts of an i, a ÷, a ≤ or a hasty Y are not."""
    is_upright = ~parts.flat & (parts.height > _LEAST_PART * parts.size.max())
    is_clear = (parts.top[1:] - parts.bottom[:-1]).max() > _CLEAR * parts.height.max()
    return bool(mark.label not in COMPARING and is_upright.sum() > 1 and is_clear)


def _has_rows(line: Line, symbols: Extents, inside: Mask, height: float) -> bool:
    bars = inside & (symbols.flat | (labelled(line, "minus") & (symbols.height < symbols.width)))
    sized = (symbols.height > _LEAST_ENTRY * height) & (symbols.height < _MOST_ENTRY * height)
    sized &= symbols.height > _LEAST_PART * symbols.height[inside & sized].max(initial=0)
    entries = np.flatnonzero(inside & sized & ~bars & ~labelled(line, *_NO_ENTRIES))
    if len(entries) < 2 or labelled(line, *LIMITED, "rightarrow")[inside].any():
        return False
    if symbols.bottom[inside].max() - symbols.top[inside].min() < _FILLED * height:
        return False
    for upper in entries.tolist():
        touching = _TOUCHING * np.minimum(symbols.height, symbols.height[upper])
        under = symbols.y > symbols.y[upper] + _LEAST_PITCH * height
        under &= symbols.top > symbols.bottom[upper] - touching
        for lower in entries[under[entries]].tolist():
            if _are_stacked(upper, lower, symbols, inside) and _are_unjoined(upper, lower, symbols, inside, bars):
                return True
    return False


def _are_stacked(upper: int, lower: int, symbols: Extents, inside: Mask) -> bool:
    """Whether the entries that these two symbols are part of, such as -12, stand one over the other.

    Where the rows are close, the symbols themselves must: a power stands over the middle of its whole line.
    """
    over, under = _entry_of(upper, symbols, inside), _entry_of(lower, symbols, inside)
    gap = symbols.top[under].min() - symbols.bottom[over].max()
    is_clear = gap > _CLEAR * symbols.height[[*over, *under]].max()
    middles, widths = [], []
    for own in (over, under) if is_clear else (np.array([upper]), np.array([lower])):
        left, right = symbols.left[own].min(), symbols.right[own].max()
        middles.append((left + right) / 2)
        widths.append(max(right - left, _LEAST_WIDTH * symbols.height[own].max()))
    aside = abs(middles[0] - middles[1])
    overlaps = sum(widths) / 2 - aside > (0 if is_clear else _STACKED * min(widths))
    return bool(overlaps and aside < _SLOPE * (symbols.y[lower] - symbols.y[upper]))


def _entry_of(at: int, symbols: Extents, inside: Mask) -> Ints:
    """The symbols that stand in a run with this one."""
    height = symbols.height[at]
    row = inside & symbols.level_with(symbols.y[at], _SPECK * height)
    level = np.flatnonzero(row & (~symbols.flat | (symbols.width < _LONGEST_MINUS * height)))
    entries = runs(symbols.left[level], symbols.right[level], _ENTRY_GAP * height)
    return np.asarray(level[entries == entries[level == at]])


def _are_unjoined(upper: int, lower: int, symbols: Extents, inside: Mask, bars: Mask) -> bool:
    """Whether two stacked symbols have no fraction bar between them, and no base before them whose scripts they are."""
    pair, high, low = [upper, lower], symbols.y[upper], symbols.y[lower]
    left, right = symbols.left[pair].min(), symbols.right[pair].max()
    room = _SPECK * symbols.height[pair].max()
    between = (symbols.y > high + _MIDDLE * (low - high)) & (symbols.y < low - _MIDDLE * (low - high))
    dividing = bars & (symbols.y > symbols.core_bottom[upper]) & (symbols.y < symbols.core_top[lower])
    dividing &= between | (symbols.gaps_to(left, right) < 0)
    spanning = (symbols.left < symbols.x[pair].min()) & (symbols.right > symbols.x[pair].max())
    dividing |= bars & spanning & (symbols.y > high) & (symbols.y < low)
    channel = (symbols.bottom[upper] + symbols.top[lower]) / 2
    bases = inside & (symbols.left < right) & (between | ((symbols.top < channel) & (symbols.bottom > channel)))
    bases |= inside & symbols.level_with(channel, 0)
    bases[pair] = False
    if dividing.any() or (bases & (symbols.size > _SPECK * symbols.height[pair].min())).any():
        return False
    rows = (inside & (symbols.y <= channel), inside & (symbols.y > channel))
    if not all(row.any() for row in rows):
        return False
    over, under = ((symbols.left[row].min() + symbols.right[row].max()) / 2 for row in rows)
    return bool(abs(over - under) < _OFF_CENTRE * (symbols.right[inside].max() - symbols.left[inside].min()) + room)


def _is_a_row(line: Line, pair: list[int], inside: Mask) -> bool:
    """`[1  2  3]`, which is not 123."""
    entries = sorted((line.marks[at] for at in np.flatnonzero(inside)), key=lambda mark: mark.box[0])
    opener, closer = (line.marks[at].label for at in pair)
    if opener not in _OPENERS or closer not in _CLOSERS or not all(mark.label.isdigit() for mark in entries):
        return False
    digits = Extents(np.array([mark.box for mark in entries]))
    return bool(runs(digits.left, digits.right, _ENTRY_GAP * digits.height.max()).any())


def _on_the_row(line: Line, symbols: Extents, pair: list[int], inside: Mask) -> list[int]:
    tops, bottoms = symbols.core_top.copy(), symbols.core_bottom.copy()
    tops[pair], bottoms[pair] = symbols.top[pair], symbols.bottom[pair]
    rows = runs(tops, bottoms)
    counts, own = np.bincount(rows), rows[pair[0]]
    near = np.flatnonzero((rows == own) | ((np.abs(rows - own) == 1) & (counts[rows] < _LINE_SYMBOLS)))
    rights = symbols.right.copy()
    rights[pair[0]] = symbols.right[pair[1]]
    sums = runs(symbols.left[near], rights[near], _SUM_GAP * float(np.median(symbols.size[inside])))
    return sorted(stroke for at in near[sums == sums[near == pair[0]]] for stroke in line.marks[at].strokes)
