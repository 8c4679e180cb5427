"""Training batches for the reader's networks, made from augmented expressions."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcalc import seeds
from inkcalc.augment.synthesise.distort import reorder
from inkcalc.augment.synthesise.expressions import FormulaSupply
from inkcalc.augment.synthesise.formula import Formula
from inkcalc.calc.read.features import JUNK, STRAY, stroke_inputs, symbol_inputs
from inkcalc.maths import tree
from inkcalc.maths.tree import RELATIONS, ROOT
from inkcalc.strokes import Floats, Ints

Example = dict[str, NDArray[Any]]
IGNORED = -1

_LONGEST = 56
# Shares of the examples, but for `_BACKWARDS`, which is of strokes
_TRACED, _SEVERAL_LINES, _UNFINISHED, _MISGROUPED, _SHUFFLED, _BACKWARDS = 0.22, 0.05, 0.06, 0.12, 0.04, 0.03


class Examples:
    """`pen` supplies expressions as written; `traced` supplies them as traced from pictures."""

    def __init__(self, pen: FormulaSupply, traced: FormulaSupply, classes: Sequence[str], seed: int) -> None:
        self._pen, self._traced, self._rng = pen, traced, seeds.generator(seed)
        self._number = {label: index for index, label in enumerate(classes)}

    def grouping(self) -> Example:
        formula, traced = self._formula()
        points, owner, labels = self._with_strays(formula, traced)
        order = reorder(owner, self._rng)
        targets = {"owner": owner[order], "labels": self._numbered(labels)[owner[order]]}
        return stroke_inputs(points[order], traced) | targets

    def layout(self) -> Example:
        formula, traced = self._formula()
        points, owner, labels = self._with_strays(formula, traced)
        edges = formula.edges
        if self._rng.random() < _MISGROUPED and (wrong := self._regrouped(points, owner, labels)):
            (owner, labels), edges = wrong, []
        count, kinds = len(labels), len(RELATIONS)
        parents, children = np.full(count, IGNORED), np.full((count, kinds), count if edges else IGNORED)
        for child, (parent, relation) in enumerate(edges):
            parents[child] = count * kinds if parent == ROOT else parent * kinds + relation
            if parent != ROOT:
                children[parent, relation] = child
        targets = {
            "labels": self._numbered(labels),
            "parents": parents,
            "children": children,
        }
        if self._rng.random() < _SHUFFLED:
            order = self._rng.permutation(len(owner))
            points, owner = points[order], owner[order]
        return symbol_inputs(points, owner, traced) | targets

    def _numbered(self, labels: Sequence[str]) -> Ints:
        return np.array([self._number[label] for label in labels])

    def _formula(self) -> tuple[Formula, bool]:
        traced = self._rng.random() < _TRACED
        supply = self._traced if traced else self._pen
        formula = (
            supply.lines(int(self._rng.choice([2, 2, 3]))) if self._rng.random() < _SEVERAL_LINES else supply.one()
        )
        if self._rng.random() < _UNFINISHED:
            formula = self._unfinished(formula)
        backwards = self._rng.random(len(formula.points)) < _BACKWARDS
        formula.points[backwards] = formula.points[backwards, ::-1]
        return formula, traced

    def _unfinished(self, formula: Formula) -> Formula:
        """As it was partway through writing, or with a closing bracket forgotten. Readers must not repair those."""
        main = list(tree.row(formula.slots, tree.roots(formula.edges)[-1]))
        closers = [index for index in main[1:] if formula.labels[index] in ("rp", "rbracket")]
        if len(main) < 2:
            return formula
        gone = set(formula.under(int(self._rng.choice(closers if closers and self._rng.random() < 0.6 else main[1:]))))
        return formula.only([index for index in range(len(formula.labels)) if index not in gone])

    def _with_strays(self, formula: Formula, traced: bool) -> tuple[Floats, Ints, list[str]]:
        """Now and then, a tap too far from the writing to be a decimal point or the dot of an i.

        Paper has more specks, and nearer ones: there, any that is level with no symbol is stray.
        """
        if self._rng.random() < (0.3 if traced else 0.08):
            reach = 0.8 if traced else 2
            spot = self._rng.uniform(formula.box[:2] - reach, formula.box[2:] + reach)
            apart = np.maximum(formula.boxes[:, :2] - spot, spot - formula.boxes[:, 2:])
            near = apart.max(1) < 0.7
            depth = (spot[1] - formula.boxes[:, 1]) / (formula.boxes[:, 3] - formula.boxes[:, 1] + 0.01)
            dotted = np.isin(formula.labels, ("minus", "1", "bar", "i", "j", "l")) & (apart[:, 0] < 0.15)
            meaningful = dotted | ((depth > 0.25) & (apart[:, 1] < 0.25)) | (apart.max(1) < 0.2)
            if not (near & (meaningful | (not traced))).any():
                flick = np.linspace(0, 1, formula.points.shape[1])[:, None] * self._rng.normal(0, 0.2, 2) ** 2
                at = int(self._rng.integers(len(formula.owner) + 1))
                points = np.insert(formula.points, at, spot + flick, 0)
                return points, np.insert(formula.owner, at, len(formula.labels)), [*formula.labels, STRAY]
        return formula.points, formula.owner, formula.labels

    def _regrouped(self, points: Floats, owner: Ints, labels: list[str]) -> tuple[Ints, list[str]] | None:
        """A mistake that the grouping network might make: a symbol split, or joined to its nearest neighbour."""
        stroke = int(self._rng.integers(len(owner)))
        own, wrong = owner == owner[stroke], owner.copy()
        chance = self._rng.random()
        if own.sum() > 1 and chance < 0.6:
            before = own & (np.arange(len(owner)) <= stroke)
            wrong[stroke if before.sum() == own.sum() else before] = len(labels)
        elif own.all():
            return None
        else:
            distance = np.abs(points[:, ::4, None] - points[stroke, ::4]).sum(-1).min((1, 2))
            nearest = np.where(own, np.inf, distance * self._rng.uniform(1, 1.6, len(owner))).argmin()
            wrong[own if chance < 0.85 else stroke] = owner[nearest]
        spoiled = set(wrong[wrong != owner].tolist()) | {int(owner[stroke])}
        kept, renumbered = np.unique(wrong, return_inverse=True)
        return renumbered, [JUNK if symbol in spoiled else labels[symbol] for symbol in kept.tolist()]


def batches(example: Callable[[], Example], size: int) -> Iterator[Example]:
    """Batches of about `size` strokes or symbols, each from expressions of one length."""
    waiting: dict[int, list[Example]] = defaultdict(list)
    while True:
        made = example()
        length = len(made["labels"])
        if length <= _LONGEST:
            waiting[length].append(made)
            # A batch of only very short or very long expressions is a poor sample, so those count for less.
            if len(waiting[length]) >= min(size // length, size // 6):
                ready = waiting.pop(length)
                yield {name: np.stack([one[name] for one in ready]) for name in made}
