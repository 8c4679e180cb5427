"""The likeliest layout trees, from the layout network's scores."""

import numpy as np

from inkcalc.maths.tree import RELATIONS, RIGHT, ROOT, Edge
from inkcalc.strokes import Floats

_BEAM = 8
_CANDIDATES = 5
_HOPELESS = 12.0
_CHILD_WEIGHT = 0.5


def trees(parents: Floats, children: Floats, kept: list[int], extra_line: float) -> list[tuple[float, list[Edge]]]:
    """Trees over the `kept` symbols, numbered as they stand in that list, with log scores, best first.

    No slot holds two symbols and nothing hangs from itself. Each line after the first costs `extra_line`.
    """
    count, kinds, size = len(parents), len(RELATIONS), len(kept)
    empty = children[kept, :, count]
    # An edge wins both the child's vote for its parent, and the parent's vote for it over leaving the slot empty.
    wanted = (children[kept][:, :, kept] - empty[..., None]).transpose(2, 0, 1)
    hung = parents[kept, :-1].reshape(size, count, kinds)[:, kept] + _CHILD_WEIGHT * wanted
    scores = np.concatenate([hung.reshape(size, -1), parents[kept, -1:]], 1)
    ranking = np.argsort(-scores, 1)
    ranked = np.take_along_axis(scores, ranking[:, :2], 1)

    beam: list[tuple[float, dict[int, Edge]]] = [(_CHILD_WEIGHT * float(empty.sum()) + extra_line, {})]
    for child in np.argsort(ranked[:, 1] - ranked[:, 0]).tolist():
        grown = []
        row = scores[child].tolist()
        for score, edges in beam:
            taken, options = set(edges.values()), list[tuple[float, Edge]]()
            for slot in ranking[child].tolist():
                if len(options) == _CANDIDATES or (options and row[slot] < options[0][0] - _HOPELESS):
                    break
                edge = (ROOT, RIGHT) if slot == size * kinds else divmod(slot, kinds)
                if edge[0] == ROOT:
                    options.append((row[slot] - extra_line * (edge in taken), edge))
                elif edge not in taken and not _descends(edge[0], child, edges):
                    options.append((row[slot], edge))
            grown += [(score + gain, edges | {child: edge}) for gain, edge in options]
        grown.sort(key=lambda entry: -entry[0])
        beam = [entry for entry in grown[:_BEAM] if entry[0] > grown[0][0] - _HOPELESS]
    return [(score - extra_line, [edges[child] for child in range(size)]) for score, edges in beam]


def _descends(symbol: int, ancestor: int, edges: dict[int, Edge]) -> bool:
    while symbol != ancestor and symbol in edges:
        symbol = edges[symbol][0]
    return symbol == ancestor
