"""Which strokes make one symbol."""

from collections.abc import Iterator, Sequence

import numpy as np

from inkcalc.strokes import Floats

Group = tuple[int, ...]
Grouping = list[Group]

_OVERLAP = 0.1


def by_projection(boxes: Floats) -> Grouping:
    """The classic rule: strokes whose horizontal projections overlap by more than 10% are one symbol."""
    left, right = boxes[:, 0], boxes[:, 2]
    overlap = np.minimum(right[:, None], right) - np.maximum(left[:, None], left)
    narrower = np.minimum((right - left)[:, None], right - left)
    # A dot or an upright stroke has no width to take a share of; it joins whatever spans it.
    joined = (overlap > _OVERLAP * narrower) | ((narrower == 0) & (overlap == 0))
    owner = np.arange(len(boxes))
    while not np.array_equal(owner, lowest := np.where(joined, owner, owner[:, None]).min(1)):
        owner = lowest
    return [tuple(np.flatnonzero(owner == first).tolist()) for first in np.unique(owner)]


def likeliest(together: Floats) -> Grouping:
    """Merge groups, best pair first, while the logits between them add up to more than zero."""
    groups: dict[int, Group] = {stroke: (stroke,) for stroke in range(len(together))}
    between = together.astype(np.float64)
    np.fill_diagonal(between, -np.inf)
    while between.max() > 0:
        kept, gone = sorted(divmod(int(between.argmax()), len(between)))
        groups[kept] = tuple(sorted(groups[kept] + groups.pop(gone)))
        between[kept] = between[:, kept] = between[kept] + between[gone]
        between[gone] = between[:, gone] = -np.inf
    return list(groups.values())


def changes(grouping: Grouping, together: Floats, doubt: float) -> list[tuple[float, Grouping, Grouping]]:
    """Merges, splits and moves that cost less than `doubt`, cheapest first: (cost, groups removed, groups added)."""
    member = np.zeros((len(grouping), len(together)))
    for index, group in enumerate(grouping):
        member[index, list(group)] = 1
    pull = member @ together
    between = pull @ member.T
    found = []
    for one, other in np.argwhere(np.triu(between > -doubt, 1)).tolist():
        pair = [grouping[one], grouping[other]]
        found.append((-float(between[one, other]), pair, [tuple(sorted(pair[0] + pair[1]))]))
    for index, group in enumerate(grouping):
        for part, rest in _halves(group):
            bond = float(together[np.ix_(part, rest)].sum())
            found.append((bond, [group], [part, rest]))
            for moved, stays in ((part, rest), (rest, part)):
                drawn = pull[:, moved].sum(1)
                drawn[index] = -np.inf
                if bond - drawn.max() < doubt:
                    target = grouping[int(drawn.argmax())]
                    found.append((bond - float(drawn.max()), [group, target], [stays, tuple(sorted(target + moved))]))
    return sorted(change for change in found if change[0] < doubt)


def _halves(group: Sequence[int]) -> Iterator[tuple[Group, Group]]:
    """Every way to cut a small group in two; for a large one, each stroke from the rest."""
    masks = range(1, 1 << len(group) - 1) if len(group) <= 5 else [1 << bit for bit in range(len(group))]
    for mask in masks:
        part = tuple(stroke for bit, stroke in enumerate(group) if mask >> bit & 1)
        yield part, tuple(stroke for stroke in group if stroke not in part)
