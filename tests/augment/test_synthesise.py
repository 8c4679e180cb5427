import random

import numpy as np
import pytest

from inkcalc.augment import starter
from inkcalc.augment.synthesise.distort import wobble
from inkcalc.augment.synthesise.expressions import FormulaSupply
from inkcalc.augment.synthesise.formula import Formula
from inkcalc.augment.synthesise.letters import Letters
from inkcalc.augment.synthesise.textbook import Textbook
from inkcalc.calc.read.alignment import truth_of
from inkcalc.data.dataset import Sample
from inkcalc.formats import inkml
from inkcalc.maths import tree
from inkcalc.maths.tree import ABOVE, BELOW, RIGHT, ROOT, SUP
from inkcalc.symbols import builtin


@pytest.fixture(scope="module")
def formulas():
    """Every class is drawn as a 3, which is enough to lay it out."""
    rng = np.random.default_rng(0)
    samples = [Sample(name, name, strokes=list(starter.glyph("3", rng))) for name in builtin().symbols]
    first = FormulaSupply([], samples, builtin(), 0)
    supply = FormulaSupply([first.one() for _ in range(100)], samples, builtin(), 1)
    return [supply.one() for _ in range(500)]


def test_every_formula_is_one_tree_that_inkml_keeps(formulas):
    for formula in formulas:
        assert sorted(formula.under(*tree.roots(formula.edges))) == sorted(set(formula.owner.tolist()))
        ink = formula.ink(builtin())
        again = Formula.of(inkml.read(inkml.write(ink, builtin())))
        assert again.ink(builtin()).notes["truth"] == ink.notes["truth"]


def test_accents_are_over_their_letters_and_primes_are_raised(formulas):
    over = [
        formula.boxes[parent, 1] < formula.boxes[child, 1]
        for formula in formulas
        for child, (parent, relation) in enumerate(formula.edges)
        if relation == BELOW and (parent, ABOVE) not in formula.slots
    ]
    assert len(over) > 10
    assert np.mean(over) > 0.9
    primes = [(f, at) for f in formulas for at, label in enumerate(f.labels) if label == "prime"]
    assert len(primes) > 10
    assert all(formula.in_script(at) for formula, at in primes)


def test_an_accent_goes_to_latex_and_back():
    labels, edges = ["caret", "x", "2", "eq"], [(ROOT, RIGHT), (0, BELOW), (0, SUP), (0, RIGHT)]
    tokens = tree.tokens(labels, edges, 0, builtin())
    assert tree.latex(tokens) == r"\hat{x}^{2}="
    truth = truth_of([tokens], builtin())
    assert (truth.labels, truth.edges) == (labels, edges)


def test_a_prime_on_the_baseline_is_raised():
    edges = [(ROOT, RIGHT), (0, RIGHT), (1, RIGHT)]
    assert tree.primes_raised(["f", "prime", "eq"], edges) == [(ROOT, RIGHT), (0, SUP), (0, RIGHT)]


def test_the_textbook_uses_only_the_classes_at_hand():
    def labels(row):
        return {label for node in row for label in (node.label, *labels(sum(node.rows.values(), [])))}  # noqa: RUF017

    classes, dice = {*starter.paths(), "x", "y"}, random.Random(0)
    textbook = Textbook(classes, Letters(classes, [], dice), dice)
    used = set().union(*(labels(textbook.expression("school")) for _ in range(300)))
    assert {"x", "y", "eq"} <= used <= classes


def test_wobble_bends_a_curve_but_keeps_its_ends_and_a_bar():
    rng = np.random.default_rng(0)
    curve, bar = starter.glyph("3", rng)[0], np.linspace((0, 0), (1, 0), 32)
    for _ in range(20):
        moved_curve, moved_bar = wobble(np.array([curve, bar], np.float32), rng)
        assert moved_curve[[0, -1]] == pytest.approx(curve[[0, -1]], abs=1e-5)
        assert 0.01 < np.abs(moved_curve - curve).max() < 0.5
        assert np.abs(moved_bar[:, 1]).max() < 0.02
