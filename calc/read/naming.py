"""Naming symbols: the likely classes of each, then a beam search under the token prior and the rules of notation."""

import string
from collections.abc import Container, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from inkcalc.calc.read.block import Block
from inkcalc.calc.read.evidence import Evidence
from inkcalc.calc.read.prior import EDGE, LETTER, Prior
from inkcalc.calc.read.weights import CERTAIN, Weights
from inkcalc.calc.reading import Group
from inkcalc.maths import tree
from inkcalc.maths.tree import ABOVE, BELOW, INSIDE, Edge
from inkcalc.strokes import Floats

Choices = list[tuple[str, float]]
"""A symbol's likely classes with their log scores, best first."""

_CHOICES = 6
_BEAM = 8
_HOPELESS = 7.0
"""In nats behind the best: context never makes up for this much."""
_MISFIT = 7.0
"""In nats: the cost of a label that cannot hold what hangs from its symbol."""
_SPECK = 0.35
"""In units of the writing. Larger ink is always read as something."""
_SMALL_CLASSES = ("dot", "cdot", "comma", "prime", "minus")
_SCHOOL_LETTERS = set("abcxyz")
_CAPITALS = {f"cap_{letter}": letter for letter in string.ascii_lowercase}
_OTHER_CASE = _CAPITALS | {small: capital for capital, small in _CAPITALS.items()}
_BRACKETS = {"lp": 1, "lbracket": 1, "lbrace": 1, "rp": -1, "rbracket": -1, "rbrace": -1}


@dataclass
class Symbols:
    """The groups of one grouping that are not stray. `kept` are their numbers in its `Evidence`."""

    kept: list[int]
    groups: list[Group]
    boxes: Floats
    choices: list[Choices]
    soundness: float
    """The log-probability that every group is a whole symbol."""


class _Hypothesis(NamedTuple):
    score: float
    before_last: int
    last: int
    """The prior's numbers for the last two tokens."""
    open_brackets: int
    labels: tuple[str, ...]


def symbols_of(evidence: Evidence, block: Block, classes: Sequence[str]) -> Symbols:
    everything = list(range(len(evidence.groups)))
    kept = [at for at in everything if not is_stray(evidence, at, block)] or everything
    groups = [evidence.groups[at] for at in kept]
    choices = [_choices(evidence.scores[at], classes, block.fixed.get(evidence.groups[at])) for at in kept]
    boxes = np.array([block.box_of(group) for group in groups])
    return Symbols(kept, groups, boxes, choices, float(evidence.soundness.sum()))


def is_stray(evidence: Evidence, at: int, block: Block) -> bool:
    if evidence.groups[at] in block.fixed:
        return False
    if evidence.sizes[at] < block.weights.least_symbol and evidence.first_choices[at] not in _SMALL_CLASSES:
        return True
    return bool(evidence.sizes[at] < _SPECK and evidence.stray[at])


def _choices(scores: Floats, classes: Sequence[str], fixed: str | None) -> Choices:
    best = [(classes[at], float(scores[at])) for at in np.argsort(-scores)[:_CHOICES]]
    if fixed:
        return [(fixed, 0.0), *((label, -CERTAIN) for label, _ in best if label != fixed)]
    return best


def labellings(
    choices: Sequence[Choices], edges: list[Edge], prior: Prior, weights: Weights, familiar: Container[str] = ()
) -> list[tuple[float, list[str]]]:
    """Labels for all the symbols of one tree, with log scores, best first. `familiar` letters do not count as new."""
    slots, rows = tree.children(edges), prior.rows
    steps = [step for first in tree.roots(edges) for step in (*tree.walk(slots, first), (first, EDGE))]
    beam = [_Hypothesis(0.0, prior.index[EDGE], prior.index[EDGE], 0, ())]
    for symbol, mark in steps:
        if mark:
            kind = prior.index[mark]
            beam = [
                _Hypothesis(score + weights.prior * rows[before][last][kind], last, kind, opened, labels)
                for score, before, last, opened, labels in beam
            ]
            continue
        above, below, inside = ((symbol, relation) in slots for relation in (ABOVE, BELOW, INSIDE))
        best_label, best_score = choices[symbol][0]
        grown: list[_Hypothesis] = []
        for label, score in choices[symbol]:
            if score < best_score - _HOPELESS and _fits(best_label, above, below, inside):
                break
            if label in _CAPITALS:
                score += weights.capital
            if not _fits(label, above, below, inside):
                score -= _MISFIT
            kind = prior.number(label, above, below)
            new_letter = kind == prior.index[LETTER] and label not in familiar
            for old in beam:
                gain = score + weights.prior * rows[old.before_last][old.last][kind]
                if new_letter:
                    gain -= _letter_cost(label, old.labels, prior, weights)
                opened = old.open_brackets + _BRACKETS.get(label, 0)
                if opened < 0:
                    gain -= weights.open_bracket
                grown.append(_Hypothesis(old.score + gain, old.last, kind, max(opened, 0), (*old.labels, label)))
        grown.sort(reverse=True)
        beam = [one for one in grown[:_BEAM] if one.score > grown[0].score - _HOPELESS]
    order = np.argsort([symbol for symbol, mark in steps if not mark])
    found = []
    for one in beam:
        unpaired = one.open_brackets + one.labels.count("bar") % 2
        found.append((one.score - weights.open_bracket * unpaired, [one.labels[at] for at in order]))
    return sorted(found, reverse=True)


def _letter_cost(letter: str, earlier: tuple[str, ...], prior: Prior, weights: Weights) -> float:
    if letter in earlier:
        return 0.0
    cost = weights.new_letter
    if letter not in _SCHOOL_LETTERS:
        cost += weights.rare_letter
    if _OTHER_CASE.get(letter) in earlier:
        cost += weights.both_cases
    if prior.index[LETTER] not in map(prior.number, earlier):
        cost += weights.first_letter
    return cost


def _fits(label: str, above: bool, below: bool, inside: bool) -> bool:
    """Only a radical holds something inside, a bar rows above and below, and an accent a row below."""
    if inside or label == "sqrt":
        return inside and label == "sqrt" and not below
    if above:
        return below and label == "minus"
    return not below or label in tree.AS_ACCENT
