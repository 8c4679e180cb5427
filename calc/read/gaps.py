"""What white space says about lines and columns.

Boxes have shape (strokes, 4) and masks (strokes,). Lengths are in units of the writing, about a digit's height.
"""

import re
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from inkcalc.calc.reading import Line
from inkcalc.calc.syntax.parser import COMPARISONS, OVER, SIGNS, TIMES
from inkcalc.maths import tree
from inkcalc.maths.glyphs import SPACE
from inkcalc.maths.tree import Token
from inkcalc.strokes import Floats, Ints, unit_length

OPERATORS = {*SIGNS, *TIMES, *OVER, *COMPARISONS}

# Between lines
_TAIL = 0.25  # the share of a stroke, at its top and its bottom, that may reach into the next line
_TALL = 2.5  # a taller stroke is a bracket or a radical, and all of it counts
_LEAST_GAP = 0.25  # narrower gaps occur inside any line
_CLEAR_GAP = 1.2  # wider than the gap under a power or a limit
_VAST_GAP = 3  # wider than any gap inside one expression
_CROWDED = 55  # more strokes than the layout network untangles well, so narrow gaps are cut too
_WHITE_GAP = 0.25  # there, this much with no ink at all parts even a short line from a long one
_ROW_DEPTH = 1.0  # how far from a gap ink still belongs to the row beside it
_DOT = 0.3  # smaller ink says nothing about rows; it is also the play allowed between edges that line up
_LEAST_ROW_HEIGHT = 0.5  # a flatter row is a bar or an underline
_FULL_SIZE = 0.6  # scripts and limits are smaller than this
_LEAST_ROW_STROKES = 3  # fewer may be the limit of a sum
_LEAST_STACKED = 0.5  # the share of each row that lies over the other, which a power does not
_LEAST_SHARED = 2  # the width that two lines have in common...
_SHARED_PART = 0.55  # ...and its share of the wider one, where they are not crowded

# Fraction bars
_FLAT = 0.35  # the most height of a bar, as a share of its width
_WIDE = 1.8  # wider ink is a bar, a radical or a large operator, however steep
_BAR_REACH = 1.3  # from a bar to its numerator or denominator
_SHORT_BAR, _SHORT_BAR_REACH = 1.2, 0.8  # with more, any minus or top of a 5 would tie close lines together

# Between columns
_USUAL_GAP = 0.45  # narrower gaps are those between any two symbols
_COLUMN_GAP = 1.8  # the least gap between sums on a row by itself...
_COLUMN_GAP_RATIO = 3.5  # ...and how many usual gaps it is
_CHANNEL_GAP_RATIO = 1.5  # the same where other rows have a gap there too
_CHANNEL_SHARE = 0.6  # the share of the rows nearby that makes it such a channel

# Inside a line
_SPACE_MATTERS = re.compile(
    r"^\d{1,2}\.(?=.)|^\(\d{1,2}\)(?=.)|\d(?=\d+/\d)"
)  # after a question's number, or a whole one
_WORD_SPACE, _WORD_SPACE_RATIO = 1.0, 2.5  # the least space, and how many of the line's usual gaps it is


def blocks(boxes: Floats) -> list[Ints]:
    """The indices of each line or tangle of lines, from the top down."""
    boxes = boxes / unit_length(boxes)
    # It is the page that is crowded, not a part of it: one more stroke must not move the cuts between other lines.
    todo, found, crowded = [np.arange(len(boxes))], list[Ints](), len(boxes) > _CROWDED
    while todo:
        block = todo.pop()
        if (upper := _cut(boxes[block], crowded)) is None:
            found.append(block)
        else:
            todo += [block[~upper], block[upper]]
    return found


def _cut(boxes: Floats, crowded: bool) -> Ints | None:
    """A mask of the strokes above a gap that surely lies between two lines."""
    top, bottom = boxes[:, 1], boxes[:, 3]
    tails = np.where(bottom - top < _TALL, _TAIL * (bottom - top), 0)
    order = np.argsort(top + tails)
    reach = np.maximum.accumulate((bottom - tails)[order])
    gaps = (top + tails)[order][1:] - reach[:-1]
    middle_first = np.argsort(np.abs(np.arange(len(gaps)) - len(gaps) / 2))
    for at in middle_first[gaps[middle_first] > _LEAST_GAP]:
        upper = top + tails <= reach[at]
        inked = _sizes(boxes) > _DOT
        above = boxes[upper & inked & (bottom > reach[at] - _ROW_DEPTH)]
        below = boxes[~upper & inked & (top < reach[at] + gaps[at] + _ROW_DEPTH)]
        is_white = crowded and top[~upper].min() - bottom[upper].max() > _WHITE_GAP
        parts_lines = _are_lines(above, below, gaps[at], crowded) or (is_white and _are_writing(above, below))
        if parts_lines and not _is_fraction(boxes, reach[at], gaps[at]):
            return np.asarray(upper)
    return None


def _are_lines(above: Floats, below: Floats, gap: float, crowded: bool) -> bool:
    """Whether two rows of ink are stacked as lines are, and not as powers or limits are."""
    rows = (above, below)
    if any(not len(row) or row[:, 3].max() - row[:, 1].min() < _LEAST_ROW_HEIGHT for row in rows):
        return False
    if gap > _VAST_GAP:
        return True
    if any(len(row) < _LEAST_ROW_STROKES or np.median(_sizes(row)) <= _FULL_SIZE for row in rows):
        return False
    lefts, rights = np.array([[row[:, 0].min(), row[:, 2].max()] for row in rows]).T
    shared = rights.min() - lefts.max()
    if shared <= _LEAST_SHARED or min(_covered(above, below), _covered(below, above)) <= _LEAST_STACKED:
        return False
    return crowded or bool(gap > _CLEAR_GAP and shared > _SHARED_PART * (rights - lefts).max())


def _are_writing(above: Floats, below: Floats) -> bool:
    """Whether the rows on both sides of a gap are of full size, as limits are not, with no bar at the gap's edge."""
    if not len(above) or not len(below):
        return False
    for row, depths in ((above, above[:, 3].max() - above[:, 3]), (below, below[:, 1] - below[:, 1].min())):
        width, height = (row[:, 2:] - row[:, :2]).T
        has_a_bar = ((width > _SHORT_BAR) & (height < _FLAT * width) & (depths < _DOT)).any()
        if has_a_bar or height.max() <= _FULL_SIZE or np.median(_sizes(row)) <= _FULL_SIZE:
            return False
    return True


def _is_fraction(boxes: Floats, top: float, gap: float) -> bool:
    """Whether a bar, radical or large operator by the gap that starts at `top` has ink both over and under it."""
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    x, y = ((boxes[:, :2] + boxes[:, 2:]) / 2).T
    flat = (width > _FULL_SIZE) & (height < _FLAT * width)
    near = np.abs(y - (top + gap / 2)) < gap / 2 + _FULL_SIZE + height / 2
    for bar_left, bar_top, bar_right, bar_bottom in boxes[(flat | (width > _WIDE)) & near]:
        spanned = (x > bar_left) & (x < bar_right) & (height > _DOT)
        reach = _BAR_REACH if bar_right - bar_left > _SHORT_BAR else _SHORT_BAR_REACH
        over = spanned & (y < bar_top) & (boxes[:, 3] > bar_top - reach)
        under = spanned & (y > bar_bottom) & (boxes[:, 1] < bar_bottom + reach)
        if over.any() and under.any():
            return True
    return False


def _covered(row: Floats, other: Floats) -> float:
    """The share of `row`'s strokes that have ink of `other` over or under them, or nearly."""
    return float(((row[:, None, 0] < other[:, 2] + _DOT) & (row[:, None, 2] > other[:, 0] - _DOT)).any(1).mean())


def _sizes(boxes: Floats) -> Floats:
    return np.asarray((boxes[:, 2:] - boxes[:, :2]).max(1))


def columns(line: Line, others: Sequence[Line]) -> list[list[int]]:
    """The strokes of each of the separate sums on one line.

    Two sums meet at a wide gap with no operator beside it. The gap may be narrower if the `others` share it.
    """
    boxes = np.array([mark.box for mark in line.marks])
    unit, slots = unit_length(boxes), tree.children(line.edges)
    row = list(tree.row(slots, tree.roots(line.edges)[0]))
    hanging = {edge: child for edge, child in slots.items() if edge[1] != tree.RIGHT or edge[0] not in row}
    terms = [[at for at, mark in tree.walk(hanging, head) if not mark] for head in row]
    lefts, rights = np.array([[boxes[term, 0].min(), boxes[term, 2].max()] for term in terms]).T
    gaps = (lefts[1:] - rights[:-1]) / unit
    operators = {token.at for token in line.tokens if token.text in OPERATORS}
    equals = {token.at for token in line.tokens if token.text == "="}
    starts = [0]
    for at, gap in enumerate(gaps.tolist(), 1):
        if gap < _USUAL_GAP or row[at] in operators:
            continue
        channel = _is_channel(others, rights[at - 1], lefts[at], unit)
        usual = np.median(gaps)
        wide = gap > (_CHANNEL_GAP_RATIO * usual if channel else max(_COLUMN_GAP, _COLUMN_GAP_RATIO * usual))
        # On a worksheet a sum ends in =, with room left for its answer.
        asked = row[at - 1] in equals and (channel or gap > _VAST_GAP) and equals & set(row[at:])
        both_sums = operators & set(row[starts[-1] + 1 : at]) and operators & set(row[at + 1 :])
        if wide and both_sums and (asked or row[at - 1] not in operators):
            starts.append(at)
    return [
        sorted(stroke for term in terms[start:end] for at in term for stroke in line.marks[at].strokes)
        for start, end in pairwise([*starts, len(row)])
    ]


def with_spaces(tokens: list[Token], boxes: Floats) -> list[Token]:
    """With a space where one changes the meaning, as in `1. 2+3` and `2 1/2`. `boxes` are those of the symbols."""
    spelling = "".join(token.text if len(token.text) == 1 else "?" for token in tokens)
    spaced = list(tokens)
    for match in reversed(list(_SPACE_MATTERS.finditer(spelling))):
        at = match.end()
        gaps = [boxes[after.at, 0] - boxes[before.at, 2] for before, after in pairwise(tokens)]
        usual = np.median([gap for gap in gaps[: at - 1] + gaps[at:] if gap > 0] or [0])
        if gaps[at - 1] > max(_WORD_SPACE * unit_length(boxes), _WORD_SPACE_RATIO * usual):
            spaced.insert(at, Token(SPACE, tokens[at].at))
    return spaced


def _is_channel(lines: Sequence[Line], left: float, right: float, unit: float) -> bool:
    """Whether most of the lines that pass the span from `left` to `right` leave a gap that meets it."""
    each = [np.array([mark.box for mark in line.marks]) for line in lines]
    passing = [boxes[np.argsort(boxes[:, 0])] for boxes in each if boxes[0, 0] < right < boxes[:, 2].max()]
    gapped = 0
    for boxes in passing:
        starts, ends = np.maximum.accumulate(boxes[:-1, 2]), boxes[1:, 0]
        gapped += ((ends - starts > _USUAL_GAP * unit) & (starts < right) & (ends > left)).any()
    return len(passing) >= 2 and gapped / len(passing) > _CHANNEL_SHARE
