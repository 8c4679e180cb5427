"""Which strokes make one symbol."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from inkcalc.calc.read.block import Block
from inkcalc.calc.reading import Group
from inkcalc.strokes import Floats

Groups = list[Group]

_OVERLAP = 0.1
_TRIED_CHANGES = 3
"""Each costs a run of the layout network, and a later one seldom wins."""
_SMALL_GROUP = 5
"""The most strokes for which every split is tried."""


class Change(NamedTuple):
    """A merge, a split or a move. `cost` is the sum of the logits that it goes against."""

    cost: float
    removed: Groups
    added: Groups

    def applied_to(self, groups: Groups) -> Groups:
        return [group for group in groups if group not in self.removed] + self.added


class GroupingSearch:
    """Yields (groups, cost): the likeliest, then doubtful changes one at a time, each kept if it reads better.

    `together` is (strokes, strokes), from the grouping network. With None, the only grouping is by projection.
    """

    def __init__(self, block: Block, together: Floats | None) -> None:
        self._block, self._together = block, together
        self._scores: list[float] = []

    def report(self, score: float) -> None:
        """How well the last grouping read."""
        self._scores.append(score)

    def __iter__(self) -> Iterator[tuple[Groups, float]]:
        if self._together is None:
            yield by_projection(self._block.boxes), 0.0
            return
        groups, cost = likeliest(self._together), 0.0
        yield groups, cost
        for change in changes(groups, self._together, self._block.weights.doubt)[:_TRIED_CHANGES]:
            if set(change.removed) <= set(groups):
                yield change.applied_to(groups), cost + change.cost
                if self._scores[-1] > max(self._scores[:-1]):
                    groups, cost = change.applied_to(groups), cost + change.cost


def by_projection(boxes: Floats) -> Groups:
    """The classic rule: boxes (strokes, 4) whose horizontal projections overlap by more than 10% are one symbol."""
    left, right = boxes[:, 0], boxes[:, 2]
    overlap = np.minimum(right[:, None], right) - np.maximum(left[:, None], left)
    narrower = np.minimum((right - left)[:, None], right - left)
    # A dot or an upright stroke has no width to take a share of; it joins whatever spans it.
    joined = (overlap > _OVERLAP * narrower) | ((narrower == 0) & (overlap == 0))
    owner = np.arange(len(boxes))
    while not np.array_equal(owner, lowest := np.where(joined, owner, owner[:, None]).min(1)):
        owner = lowest
    return [tuple(np.flatnonzero(owner == first).tolist()) for first in np.unique(owner)]


def likeliest(together: Floats) -> Groups:
    """Merge groups, best pair first, while the logits (strokes, strokes) between them add up to more than zero."""
    groups: dict[int, Group] = {stroke: (stroke,) for stroke in range(len(together))}
    between = together.astype(np.float64)
    np.fill_diagonal(between, -np.inf)
    while between.max() > 0:
        kept, gone = sorted(divmod(int(between.argmax()), len(between)))
        groups[kept] = tuple(sorted(groups[kept] + groups.pop(gone)))
        between[kept] = between[:, kept] = between[kept] + between[gone]
        between[gone] = between[:, gone] = -np.inf
    return list(groups.values())


def changes(grouping: Groups, together: Floats, doubt: float) -> list[Change]:
    """The changes that cost less than `doubt`, cheapest first. `together` is (strokes, strokes)."""
    member = np.zeros((len(grouping), len(together)))
    for index, group in enumerate(grouping):
        member[index, list(group)] = 1
    pull = member @ together
    between = pull @ member.T
    found = []
    for one, other in np.argwhere(np.triu(between > -doubt, 1)).tolist():
        pair = [grouping[one], grouping[other]]
        found.append(Change(-float(between[one, other]), pair, [tuple(sorted(pair[0] + pair[1]))]))
    for index, group in enumerate(grouping):
        for part, rest in _halves(group):
            bond = float(together[np.ix_(part, rest)].sum())
            found.append(Change(bond, [group], [part, rest]))
            for moved, stays in ((part, rest), (rest, part)):
                drawn = pull[:, moved].sum(1)
                drawn[index] = -np.inf
                if bond - drawn.max() < doubt:
                    target = grouping[int(drawn.argmax())]
                    joined = tuple(sorted(target + moved))
                    found.append(Change(bond - float(drawn.max()), [group, target], [stays, joined]))
    return sorted(change for change in found if change.cost < doubt)


def _halves(group: Sequence[int]) -> Iterator[tuple[Group, Group]]:
    """Every way to cut a small group in two; for a large one, each stroke from the rest."""
    masks = range(1, 1 << len(group) - 1) if len(group) <= _SMALL_GROUP else [1 << bit for bit in range(len(group))]
    for mask in masks:
        part = tuple(stroke for bit, stroke in enumerate(group) if mask >> bit & 1)
        yield part, tuple(stroke for stroke in group if stroke not in part)
