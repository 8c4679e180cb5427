"""Naming the symbols of one layout tree: a beam search under the token prior and the rules of notation."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

from inkcalc.calc.read.prior import EDGE, FRACTION, LETTER, Prior
from inkcalc.maths import tree
from inkcalc.maths.tree import ABOVE, BELOW, INSIDE, Edge

Choices = list[tuple[str, float]]
"""A symbol's likely classes with their log scores, best first."""

_BEAM = 8
_HOPELESS = 7.0
_MISFIT = 7.0
_SCHOOL_LETTERS = set("abcxyz")
_BRACKETS = {"lp": 1, "lbracket": 1, "lbrace": 1, "rp": -1, "rbracket": -1, "rbrace": -1}


@dataclass(frozen=True)
class Weights:
    """What each kind of evidence counts for, in nats beside the layout network's. Chosen on CROHME 2013."""

    vote: float = 0.5
    """The bitmap network."""
    adapted_vote: float = 0.65
    """A bitmap network that has been adapted to the writer's hand."""
    prior: float = 0.3
    new_letter: float = 0.9
    """Expressions reuse their letters."""
    first_letter: float = 2.0
    """More again for an expression's first letter: many have none at all."""
    rare_letter: float = 0.0
    """More again for a new letter other than a, b, c, x, y and z."""
    capital: float = 1.3
    """In favour of capitals, which the training set has too few of."""
    open_bracket: float = 1.2
    ungrammatical: float = 0.7
    structure: float = 0.6
    grouping: float = 0.75
    doubt: float = 4.5
    """Groupings that cost less than this are tried as well."""
    least_symbol: float = 0.08
    """In units of the writing: no digit or letter is smaller than this."""
    temperature: float = 1.2
    slip: float = 0.012
    """The chance that a symbol is wrong in a way that the search does not see."""


def names(
    choices: Sequence[Choices], edges: list[Edge], prior: Prior, weights: Weights, familiar: Container[str] = ()
) -> list[tuple[float, list[str]]]:
    """Labels for all the symbols, with log scores, best first. `familiar` letters do not count as new."""
    slots, index, rows = tree.children(edges), prior.index, prior.rows
    end, letter = index[EDGE], index[LETTER]
    steps = [step for first in tree.roots(edges) for step in (*tree.walk(slots, first), (first, EDGE))]
    # (score, the last two kinds, open brackets, labels so far)
    beam: list[tuple[float, int, int, int, tuple[str, ...]]] = [(0.0, end, end, 0, ())]
    for symbol, mark in steps:
        if mark:
            kind = index[mark]
            beam = [(s + weights.prior * rows[a][b][kind], b, kind, n, seen) for s, a, b, n, seen in beam]
            continue
        grown = beam[:0]
        holds = [(symbol, relation) in slots for relation in (ABOVE, BELOW, INSIDE)]
        for label, own in choices[symbol]:
            if grown and own < choices[symbol][0][1] - _HOPELESS and _fits(choices[symbol][0][0], *holds):
                break
            kind = index[FRACTION] if holds[1] else prior.number(label)
            own += weights.capital * label.startswith("cap_") - _MISFIT * (not _fits(label, *holds))
            novelty = weights.new_letter + weights.rare_letter * (label not in _SCHOOL_LETTERS)
            novelty *= kind == letter and label not in familiar
            for score, a, b, opened, seen in beam:
                score += own + weights.prior * rows[a][b][kind]
                score -= novelty * (label not in seen)
                score -= weights.first_letter * (novelty > 0 and letter not in map(prior.number, seen))
                depth = opened + _BRACKETS.get(label, 0)
                grown.append((score - weights.open_bracket * (depth < 0), b, kind, max(depth, 0), (*seen, label)))
        grown.sort(reverse=True)
        beam = [entry for entry in grown[:_BEAM] if entry[0] > grown[0][0] - _HOPELESS]
    place = {symbol: at for at, symbol in enumerate(symbol for symbol, mark in steps if not mark)}
    named = []
    for score, _, _, opened, seen in beam:
        unpaired = opened + seen.count("bar") % 2
        named.append((float(score - weights.open_bracket * unpaired), [seen[place[s]] for s in range(len(edges))]))
    return sorted(named, reverse=True)


def _fits(label: str, above: bool, below: bool, inside: bool) -> bool:
    """Only a radical holds something inside, and only a bar has rows both above and below it."""
    if inside or label == "sqrt":
        return inside and label == "sqrt" and not below
    return not (above or below) or (above and below and label == "minus")
