import numpy as np
import pytest
from helpers import written

from inkcalc.formats import inkml
from inkcalc.maths import tree
from inkcalc.symbols import builtin


def test_a_fraction_is_cut_into_labelled_ink(calculator):
    below = [stroke + np.array([90, 170]) for stroke in written("4")]
    strokes = [*written("3+5"), *below, np.linspace((-20, 75), (290, 78), 20), np.array([[200.0, -190]])]
    ink = inkml.read(inkml.write(calculator.reader.align(strokes, r"\frac{3+5}{4}")))
    assert ink.labels == ["minus", "3", "add", "5", "4"]
    assert ink.groups[0] == [len(strokes) - 2]
    assert sorted(stroke for group in ink.groups for stroke in group) == list(range(len(strokes) - 1))
    assert tree.latex(tree.tokens(ink.labels, ink.edges, 0, builtin())) == r"\frac{3+5}{4}"


@pytest.mark.parametrize(("prompt", "label"), [("7×2+4", "mul"), ("7★2+4", "u2605")])
def test_the_prompt_can_name_a_new_class(calculator, prompt, label):
    assert calculator.reader.align(written("7×2+4"), prompt).labels == ["7", label, "2", "add", "4"]


@pytest.mark.parametrize("prompt", ["36+48", "63+47", "36+4", "36+477", r"3\mathbb{6}47", "", "{" * 5000])
def test_ink_that_says_something_else_is_not_cut(calculator, prompt):
    assert calculator.reader.align(written("36+47"), prompt) is None


def test_likeness_tells_a_slip_from_another_sum(calculator):
    likeness = [calculator.reader.likeness(written("36+47"), prompt) for prompt in ("36+47", "36+48", "9×(2-5)")]
    assert likeness == [1, 0.8, 0]


def test_all_of_crohme_2013_with_its_truth_as_the_prompt(calculator, crohme_2013):
    cut, right = 0, []
    for truth in (problem.ink for problem in crohme_2013):
        if ink := calculator.reader.align(truth.strokes, truth.notes.get("truth", "")):
            cut += 1
            samples = list(zip(truth.groups, truth.labels, strict=True))
            right += [sample in samples for sample in zip(ink.groups, ink.labels, strict=True)]
    assert cut / len(crohme_2013) > 0.905
    assert np.mean(right) > 0.999


def test_a_symbol_too_many_is_not_merged_into_its_neighbour(calculator, crohme_2013):
    inks = [problem.ink for problem in crohme_2013[::3] if "2" in problem.ink.notes.get("truth", "")]
    cut = [calculator.reader.align(ink.strokes, ink.notes["truth"].replace("2", "{}", 1)) for ink in inks]
    assert len(cut) > 50
    assert sum(ink is not None for ink in cut) <= 1
