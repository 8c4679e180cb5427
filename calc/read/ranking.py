"""Ranking whole readings, and turning their scores into chances."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np

from inkcalc.calc.read import gaps, naming
from inkcalc.calc.read.block import Block
from inkcalc.calc.read.evidence import Networks, log_sum_exp
from inkcalc.calc.read.naming import Symbols
from inkcalc.calc.reading import Group, Line, Mark, Reading, merged_readings
from inkcalc.calc.syntax.handwritten import as_meant
from inkcalc.calc.syntax.parser import Refusal, parse
from inkcalc.maths import tree
from inkcalc.maths.tree import Edge, Token
from inkcalc.symbols import SymbolTable

_TRIED_TREES = 4
_FINALISTS = 10
"""Only these are parsed, which is slow beside the search."""
_HOPELESS = 6.0
"""In nats behind the best: a chance under 1%."""


@dataclass
class Guess:
    """One grouping, one tree over it and one label for each symbol, with their log score."""

    score: float
    symbols: Symbols
    edges: list[Edge]
    labels: list[str]
    tokens: list[Token] = field(default_factory=list)


def guesses_of(
    symbols: Symbols, trees: list[tuple[float, list[Edge]]], grouping_cost: float, block: Block, networks: Networks
) -> list[Guess]:
    weights, choices = block.weights, symbols.choices
    if networks.bitmap_only:  # context must not correct a model under test
        choices = [options[:1] for options in choices]
    found = []
    for tree_score, edges in trees[:_TRIED_TREES]:
        if weights.structure * (trees[0][0] - tree_score) >= _HOPELESS:
            break
        base = symbols.soundness - weights.grouping * grouping_cost + weights.structure * tree_score
        for score, labels in naming.labellings(choices, edges, networks.prior, weights, block.writing.familiar):
            found.append(Guess(base + score, symbols, edges, labels))
    return found


def best_line(guesses: list[Guess], block: Block, networks: Networks) -> Line:
    """The best guess, with the others as its runners-up."""
    finalists = _finalists(guesses, block, networks.table)
    best, slip = finalists[0], block.weights.slip
    scores = np.array([guess.score for guess in finalists]) / block.weights.temperature
    chances = np.exp(scores - log_sum_exp(scores)).tolist()

    support: dict[tuple[Group, str], float] = defaultdict(float)
    for guess, chance in zip(finalists, chances, strict=True):
        for symbol in zip(guess.symbols.groups, guess.labels, strict=True):
            support[symbol] += chance * (1 - slip)
    marks = []
    symbols = best.symbols
    for group, box, label, choices in zip(symbols.groups, symbols.boxes, best.labels, symbols.choices, strict=True):
        if networks.bitmap_only or group in block.fixed:
            own = {name: float(np.exp(score)) for name, score in choices}
        else:
            own = {name: support[group, name] for name, _ in choices}
        confidence = min(own.pop(label), 1)
        others = sorted(own.items(), key=lambda pair: -pair[1])
        marks.append(Mark(label, block.in_writing(group), box, confidence, others))

    # What the search did not weigh: symbols wrong in ways that it cannot see, and a lone network's own doubt.
    trust = (1 - slip) ** sum(group not in block.fixed for group in best.symbols.groups)
    if networks.bitmap_only:
        trust *= float(np.prod([mark.confidence for mark in marks]))
    readings = [
        Reading(guess.tokens, chance * trust, _named_groups(guess, block))
        for guess, chance in zip(finalists, chances, strict=True)
    ]
    line = Line(best.tokens, marks, best.edges, merged_readings(readings))
    line.ignore(set(block.indices).difference(line.strokes))
    return line


def _finalists(guesses: list[Guess], block: Block, table: SymbolTable) -> list[Guess]:
    """Best first, with their tokens, once those that are not mathematics have paid for it."""
    guesses = sorted(guesses, key=lambda guess: -guess.score)
    finalists = [guess for guess in guesses[:_FINALISTS] if guess.score > guesses[0].score - _HOPELESS]
    for guess in finalists:
        lines = [tree.tokens(guess.labels, guess.edges, first, table) for first in tree.roots(guess.edges)]
        lines = [as_meant(gaps.with_spaces(line, guess.symbols.boxes)) for line in lines]
        guess.tokens = [token for line in lines for token in line]
        if _is_chosen(guess, block):
            return [guess]
        if len(finalists) > 1 and not all(map(_parses, lines)):
            guess.score -= block.weights.ungrammatical
    return sorted(finalists, key=lambda guess: -guess.score)


def _is_chosen(guess: Guess, block: Block) -> bool:
    if not block.writing.chosen:
        return False
    strokes = block.in_writing(sorted(stroke for group in guess.symbols.groups for stroke in group))
    return block.writing.chosen.get(strokes) == tree.latex(guess.tokens)


def _parses(tokens: list[Token]) -> bool:
    try:
        parse(tokens)
    except Refusal:
        return False
    return True


def _named_groups(guess: Guess, block: Block) -> dict[Group, str]:
    return dict(zip(map(block.in_writing, guess.symbols.groups), guess.labels, strict=True))
