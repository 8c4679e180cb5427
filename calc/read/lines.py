"""Cutting a page into lines and columns by its white space. What is not clear-cut is left to the layout network."""

from collections.abc import Sequence

import numpy as np

from inkcalc.calc.reading import Line
from inkcalc.calc.syntax.parser import OVER, RELATIONS, SIGNS, TIMES
from inkcalc.maths import tree
from inkcalc.strokes import Floats, Ints, unit_length

_CROWDED = 55
_CLEAR = 1.2
_OPERATORS = {*SIGNS, *TIMES, *OVER, *RELATIONS}


def blocks(boxes: Floats) -> list[Ints]:
    """The strokes of each line or tangle of lines, from the top down."""
    boxes = boxes / unit_length(boxes)
    todo, found = [np.arange(len(boxes))], list[Ints]()
    while todo:
        block = todo.pop()
        if (upper := _cut(boxes[block])) is None:
            found.append(block)
        else:
            todo += [block[~upper], block[upper]]
    return found


def _cut(boxes: Floats) -> Ints | None:
    """A mask of the strokes above a gap that surely lies between two lines."""
    top, bottom = boxes[:, 1], boxes[:, 3]
    # Tails and loops reach into the next line; the middles of strokes do not.
    trim = 0.25 * (bottom - top) * (bottom - top < 2.5)
    order = np.argsort(top + trim)
    reach = np.maximum.accumulate((bottom - trim)[order])
    gaps = (top + trim)[order][1:] - reach[:-1]
    cuts = [at for at in np.argsort(np.abs(np.arange(len(gaps)) - len(gaps) / 2)).tolist() if gaps[at] > 0.25]
    for at in cuts:
        upper, y = top + trim <= reach[at], reach[at] + gaps[at] / 2
        near_above, near_below = bottom > reach[at] - 1.0, top < reach[at] + gaps[at] + 1.0
        if _separate(boxes[upper & near_above], boxes[~upper & near_below], boxes, y, gaps[at], len(boxes) > _CROWDED):
            return np.asarray(upper)
    return None


def _separate(above: Floats, below: Floats, every: Floats, y: float, gap: float, crowded: bool) -> bool:
    """Whether ink is stacked across the gap with no fraction bar, radical or large operator to explain it."""
    width, height = (every[:, 2:] - every[:, :2]).T
    flat = (width > 0.6) & (height < 0.35 * width)
    rows = [row[(row[:, 2:] - row[:, :2]).max(1) > 0.3] for row in (above, below)]
    if min(len(row) and row[:, 3].max() - row[:, 1].min() for row in rows) < 0.5:
        return False
    centre = (every[:, :2] + every[:, 2:]) / 2
    for bar in every[(flat | (width > 1.8)) & (np.abs(centre[:, 1] - y) < gap / 2 + 0.6 + height / 2)]:
        spanned = (centre[:, 0] > bar[0]) & (centre[:, 0] < bar[2]) & (height > 0.3)
        over = spanned & (centre[:, 1] < bar[1]) & (every[:, 3] > bar[1] - 1.3)
        under = spanned & (centre[:, 1] > bar[3]) & (every[:, 1] < bar[3] + 1.3)
        if over.any() and under.any():
            return False
    spans = np.array([[row[:, 0].min(), row[:, 2].max()] for row in rows])
    shared, widest = spans[:, 1].min() - spans[:, 0].max(), (spans[:, 1] - spans[:, 0]).max()
    solid = min(map(len, rows)) >= 3 and min(np.median((row[:, 2:] - row[:, :2]).max(1)) for row in rows) > 0.6
    stacked = min(_covered(*rows), _covered(*rows[::-1]))
    return bool(
        gap > 3 or (solid and stacked > 0.5 and shared > 2 and (crowded or (gap > _CLEAR and shared > 0.55 * widest)))
    )


def _covered(row: Floats, other: Floats) -> float:
    """The share of `row`'s strokes that have ink of `other` over or under them, or nearly."""
    return float(((row[:, None, 0] < other[:, 2] + 0.3) & (row[:, None, 2] > other[:, 0] - 0.3)).any(1).mean())


def brace(boxes: Floats) -> Ints | None:
    """A mask of the tall, narrow ink at the left with nothing like it further on. It may be a system's brace."""
    boxes = boxes / unit_length(boxes)
    width, height = (boxes[:, 2:] - boxes[:, :2]).T
    middle = (boxes[:, 0] + boxes[:, 2]) / 2
    long = (height > 1.5) & (width < 0.5 * height)
    first = boxes[np.where(long, middle, np.inf).argmin()]
    own = (boxes[:, 0] <= first[2]) & (boxes[:, 2] < first[2] + 0.3) & (long | (np.maximum(width, height) < 0.5))
    if own.all() or not long.any() or (middle[~own] < first[0]).any():
        return None
    tall = boxes[own, 3].max() - boxes[own, 1].min()
    unbroken = height[own].sum() > 0.93 * tall
    return np.asarray(own) if tall > 2.2 and unbroken and not (height[~own] > 0.7 * tall).any() else None


def columns(line: Line, others: Sequence[Line], unit: float) -> list[list[int]]:
    """The strokes of each of the separate sums on one line.

    Two sums meet at a wide gap with no operator beside it. The gap may be narrower if the page's `others` share it.
    """
    slots = tree.children(line.edges)
    row = list(tree.row(slots, tree.roots(line.edges)[0]))
    hanging = {edge: child for edge, child in slots.items() if edge[1] != tree.RIGHT or edge[0] not in row}
    owned = [[at for at, mark in tree.walk(hanging, head) if not mark] for head in row]
    spans = np.array(
        [[min(line.marks[at].box[0] for at in own), max(line.marks[at].box[2] for at in own)] for own in owned]
    )
    gaps = (spans[1:, 0] - spans[:-1, 1]) / unit
    signs = {token.at for token in line.tokens if token.text in _OPERATORS}
    asks = {token.at for token in line.tokens if token.text == "="}
    starts = [0]
    for at, gap in enumerate(gaps.tolist(), 1):
        if gap < 0.45:
            continue
        near = [[m.box for m in other.marks] for other in others if other is not line]
        beside = [np.array(ink) for ink in near if ink[0][0] < spans[at, 0] and max(b[2] for b in ink) > spans[at, 0]]
        channel = (
            len(beside) >= 2 and np.mean([_has_gap(ink, spans[at - 1, 1], spans[at, 0], unit) for ink in beside]) > 0.6
        )
        wide = gap > 1.5 * np.median(gaps) if channel else gap > max(1.8, 3.5 * np.median(gaps))
        ended = row[at - 1] not in signs or (row[at - 1] in asks and (channel or gap > 3) and asks & set(row[at:]))
        whole = signs & set(row[starts[-1] + 1 : at]) and signs & set(row[at + 1 :])
        if wide and ended and whole and row[at] not in signs:
            starts.append(at)
    pieces = [owned[start:end] for start, end in zip(starts, [*starts[1:], len(row)], strict=True)]
    return [sorted(stroke for own in piece for at in own for stroke in line.marks[at].strokes) for piece in pieces]


def _has_gap(ink: Floats, left: float, right: float, unit: float) -> bool:
    """Whether a line's symbols leave a wide gap that meets the span from `left` to `right`."""
    ink = ink[np.argsort(ink[:, 0])]
    starts, ends = np.maximum.accumulate(ink[:-1, 2]), ink[1:, 0]
    return bool(((ends - starts > 0.45 * unit) & (starts < right) & (ends > left)).any())


def without_smudges(page: list[Line], traced: bool) -> list[Line]:
    """Beside real lines, a line of a speck or two is set aside. In a picture, so is a mark or two that reads badly."""
    real = [line for line in page if len(line.marks) > 2]
    if not real:
        return page
    unit, kept = unit_length(np.array([mark.box for line in real for mark in line.marks])), []
    for line in page:
        width, height = np.max([mark.box[2:] - mark.box[:2] for mark in line.marks], 0) / unit
        poor = height < 0.6 or line.confidence < 0.7 or not line.text.isalnum()
        if len(line.marks) <= 2 and (poor if traced else max(width, height) < 0.25):
            real[0].ignored += (*line.strokes, *line.ignored)
        else:
            kept.append(line)
    return kept
