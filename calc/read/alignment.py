"""Cutting ink into symbols when it is known what was written.

Groupings are tried cheapest first. In each that has as many symbols as the truth, a beam search gives every symbol of
the truth a group, by its class and by how it hangs from its parent.
"""

import heapq
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from inkcalc.calc.read import grouping, naming
from inkcalc.calc.read.block import Block
from inkcalc.calc.read.evidence import UNSEEN, Evidence, Networks
from inkcalc.calc.read.grouping import Groups
from inkcalc.calc.reading import Group
from inkcalc.maths.glyphs import SPACE
from inkcalc.maths.tree import ABOVE, AS_ACCENT, BELOW, INSIDE, RELATIONS, RIGHT, ROOT, SUB, SUP, Edge, Token
from inkcalc.strokes import Floats, unit_length
from inkcalc.symbols import SymbolTable

_SCRIPTS = {"^": SUP, "_": SUB}
_ACCENTS = {latex: label for label, latex in AS_ACCENT.items()}
_NO_SYMBOL = ("", "}", SPACE, r"\mathrm")

# The search. Costs and scores are in nats.
_MOST_COST = 3.0  # of a grouping; with more, a symbol too many in the ink is merged into its neighbour
_VISITED, _TRIED = 30, 6  # groupings that are counted, and of those with the right count, that are scored
_BEAM = 24
_WORST_EDGE = -8.0  # writers place primes, limits and scripts in ways of their own, and the label must still decide
_TAP = 0.1  # in units of the writing: a smaller group may be a stray tap

# What makes a match doubtful. Set on CROHME 2013.
_MOST_SHORTFALL = 7.0  # of a symbol's class behind the likeliest one
_LEAST_MARGIN = 2.0  # over the best match that cuts or names the ink differently


@dataclass
class Truth:
    """The symbols of an expression, with each parent before its children."""

    labels: list[str]
    edges: list[Edge]
    whole: bool = True
    """False if it has a typeface or another command that a layout tree cannot hold."""


@dataclass
class _Match:
    score: float
    groups: Groups
    """One for each symbol of the truth."""
    shortfall: float
    """How far the worst symbol's class is behind its likeliest, counting the chance that it is no symbol at all."""


def truth_of(lines: Sequence[Sequence[Token]], table: SymbolTable) -> Truth:
    """The layout tree that these tokens spell."""
    truth, todo = Truth([], []), list[str]()
    spellings = {symbol.latex for symbol in table.symbols.values()}

    def add(label: str, edge: Edge) -> int:
        truth.labels.append(label)
        truth.edges.append(edge)
        return len(truth.labels) - 1

    # Each of these fills the slot `edge`, and returns the free slot to the right of what it took.
    def row(edge: Edge, closer: str) -> Edge:
        while todo and todo[-1] != closer:
            edge = item(edge)
        del todo[-1:]
        return edge

    def item(edge: Edge) -> Edge:
        text = todo.pop() if todo else ""
        if text == "{":
            return row(edge, "}")
        if text in _SCRIPTS and edge[0] != ROOT:
            item((edge[0], _SCRIPTS[text]))
            return edge
        if text in _NO_SYMBOL:
            return edge
        if text[0] != "\\" and len(text) > 1:  # the exponent of 1e5
            todo.extend(reversed(text))
            return item(edge)
        own = add("minus" if text == r"\frac" else _ACCENTS.get(text) or table[text].name, edge)
        if text in _ACCENTS:
            item((own, BELOW))
        elif text == r"\frac":
            item((own, ABOVE))
            item((own, BELOW))
        elif text == r"\sqrt":
            if todo[-1:] == ["["]:
                todo.pop()
                row((own, ABOVE), "]")
            item((own, INSIDE))
        elif todo[-1:] == ["{"] and text[0] == "\\" and text not in spellings:
            truth.whole = False
        return own, RIGHT

    for tokens in lines:
        todo += [token.text for token in reversed(tokens)]
        row((ROOT, RIGHT), closer="")
    return truth


def groups_for(truth: Truth, block: Block, networks: Networks) -> Groups | None:
    """The strokes of each symbol of `truth`; None if that is in doubt, or the ink says something else."""
    matches = []
    for groups, cost in _groupings(block, networks.together(block), len(truth.labels)):
        evidence = networks.evidence(block, groups)
        kept = list(range(len(groups)))
        if len(groups) > len(truth.labels):
            kept = [at for at in kept if not naming.is_stray(evidence, at, block)]
        if len(kept) == len(truth.labels):
            base = float(evidence.soundness.sum()) - block.weights.grouping * cost
            matches += _matches(truth, evidence, kept, base, block.weights.structure, networks.classes)
    if not matches:
        return None
    best = max(matches, key=lambda match: match.score)

    def samples(match: _Match) -> set[tuple[Group, str]]:
        return set(zip(match.groups, truth.labels, strict=True))

    rivals = (match for match in matches if match.score > best.score - _LEAST_MARGIN)
    if best.shortfall > _MOST_SHORTFALL or any(samples(rival) != samples(best) for rival in rivals):
        return None
    return best.groups if _in_order(truth, best.groups, block) else None


def _in_order(truth: Truth, groups: Groups, block: Block) -> bool:
    """Whether each symbol reaches further right than the one before it on its baseline starts."""
    boxes = [block.box_of(group) for group in groups]
    return all(
        boxes[child][2] > boxes[parent][0]
        for child, (parent, relation) in enumerate(truth.edges)
        if parent != ROOT and relation == RIGHT
    )


def _groupings(block: Block, together: Floats, count: int) -> Iterator[tuple[Groups, float]]:
    """The cheapest groupings that have `count` symbols, besides any taps, with their costs."""
    tap = _TAP * unit_length(block.boxes)
    taps = {(at,) for at, box in enumerate(block.boxes) if (box[2:] - box[:2]).max() < tap}

    def miscount(groups: Groups) -> int:
        return max(count - len(groups), len(set(groups) - taps) - count, 0)

    first = sorted(grouping.likeliest(together))
    queue, seen, tried = [(miscount(first), 0.0, first)], {tuple(first)}, 0
    for _ in range(_VISITED):
        if not queue or tried == _TRIED:
            return
        wrong, cost, groups = heapq.heappop(queue)
        if not wrong:
            tried += 1
            yield groups, cost
        for change in grouping.changes(groups, together, _MOST_COST - cost):
            changed = sorted(change.applied_to(groups))
            if tuple(changed) not in seen:
                seen.add(tuple(changed))
                heapq.heappush(queue, (miscount(changed), cost + change.cost, changed))


def _matches(
    truth: Truth, evidence: Evidence, kept: list[int], base: float, edge_weight: float, classes: list[str]
) -> list[_Match]:
    """The best ways to share the `kept` groups among the symbols of the truth."""
    count, scores = len(kept), evidence.scores[kept]
    # (symbols, groups); a class that the networks lack fits every group alike
    fits = np.array([scores[:, classes.index(x)] if x in classes else np.full(count, UNSEEN) for x in truth.labels])
    # (parent group, relation, child group)
    hung = evidence.parents[kept, :-1].reshape(count, -1, len(RELATIONS))[:, kept].transpose(1, 2, 0)
    totals, beam = np.array([base]), np.zeros((1, 0), int)  # (ways,) and (ways, symbols so far)
    for symbol, (parent, relation) in enumerate(truth.edges):
        edges = evidence.parents[kept, -1] if parent == ROOT else hung[beam[:, parent], relation]
        grown = totals[:, None] + fits[symbol] + edge_weight * np.maximum(edges, _WORST_EDGE)
        np.put_along_axis(grown, beam, -np.inf, 1)
        best = np.argsort(-grown, None)[: min(_BEAM, len(beam) * (count - symbol))]
        ways, groups = np.unravel_index(best, grown.shape)
        totals, beam = grown[ways, groups], np.column_stack([beam[ways], groups])
    shortfalls = (scores.max(1) - evidence.soundness[kept] - fits)[np.arange(count), beam].max(1)
    return [
        _Match(total, [evidence.groups[kept[at]] for at in way], shortfall)
        for total, way, shortfall in zip(totals.tolist(), beam.tolist(), shortfalls.tolist(), strict=True)
    ]
