"""The likeliest layout trees, from the layout network's scores."""

import math

import numpy as np

from inkcalc.maths.tree import RELATIONS, RIGHT, ROOT, Edge
from inkcalc.strokes import Floats

CHILD_WEIGHT = 0.5
"""What a parent's vote for its child counts for, beside the child's vote for its parent."""
EXTRA_LINE = 3.0
"""In nats: the cost of each line after the first, as white space has already parted most lines."""

_BEAM = 8
_CANDIDATES = 5
"""The slots tried for each symbol."""
_HOPELESS = 12.0
"""In nats behind the best. It is wide, as a slot that is taken early can force a costly one later."""


def trees(parents: Floats, children: Floats, kept: list[int], one_line: bool) -> list[tuple[float, list[Edge]]]:
    """Trees over the `kept` symbols, numbered as they stand in that list, with log scores, best first.

    `parents` is (n, n * relations + 1) and `children` (n, relations, n + 1), as in `Evidence`. No slot holds two
    symbols and nothing hangs from itself.
    """
    scores = slot_scores(parents, children, kept)
    ranking = np.argsort(-scores, 1)
    best, second = np.take_along_axis(scores, ranking[:, :2], 1).T
    extra_line = math.inf if one_line else EXTRA_LINE

    all_empty = CHILD_WEIGHT * float(children[kept, :, -1].sum())
    beam: list[tuple[float, dict[int, Edge]]] = [(all_empty, {})]
    for child in np.argsort(second - best).tolist():  # the surest first
        slots = list(zip(ranking[child].tolist(), scores[child, ranking[child]].tolist(), strict=True))
        grown = [
            (score + gain, edges | {child: edge})
            for score, edges in beam
            for gain, edge in _free_slots(child, slots, edges, extra_line)
        ]
        grown.sort(key=lambda entry: -entry[0])
        beam = [entry for entry in grown[:_BEAM] if entry[0] > grown[0][0] - _HOPELESS]
    return [(score, [edges[child] for child in range(len(kept))]) for score, edges in beam]


def slot_scores(parents: Floats, children: Floats, kept: list[int]) -> Floats:
    """(kept, kept * relations + 1): what each symbol gains in each slot. The last is the start of a line."""
    count, size = len(parents), len(kept)
    # An edge wins both the child's vote for its parent, and the parent's vote for it over leaving the slot empty.
    wanted = (children[kept][:, :, kept] - children[kept, :, -1:]).transpose(2, 0, 1)
    hung = parents[kept, :-1].reshape(size, count, len(RELATIONS))[:, kept] + CHILD_WEIGHT * wanted
    return np.concatenate([hung.reshape(size, -1), parents[kept, -1:]], 1)


def _free_slots(
    child: int, slots: list[tuple[int, float]], edges: dict[int, Edge], extra_line: float
) -> list[tuple[float, Edge]]:
    """The best few places for `child` beside `edges`, from all its (slot, gain), best first."""
    taken, found = set(edges.values()), list[tuple[float, Edge]]()
    for slot, gain in slots:
        if len(found) == _CANDIDATES or (found and gain < found[0][0] - _HOPELESS):
            break
        if slot == len(slots) - 1:
            edge = (ROOT, RIGHT)
            found.append((gain - extra_line if edge in taken else gain, edge))
        else:
            edge = divmod(slot, len(RELATIONS))
            if edge not in taken and not _descends(edge[0], child, edges):
                found.append((gain, edge))
    return found


def _descends(symbol: int, ancestor: int, edges: dict[int, Edge]) -> bool:
    while symbol != ancestor and symbol in edges:
        symbol = edges[symbol][0]
    return symbol == ancestor
