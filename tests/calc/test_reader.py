import itertools
import random

import numpy as np
import pytest
from helpers import written

from inkcalc.augment.synthesise.expressions import FormulaSupply
from inkcalc.calc.calculator import Calculator
from inkcalc.calc.read import gaps, grouping, structure
from inkcalc.errors import InkcalcError
from inkcalc.maths import tree
from inkcalc.progress import silent
from inkcalc.strokes import boxes, resample
from inkcalc.symbols import builtin
from inkcalc.train.evaluate.expressions import score_expressions


def texts(lines):
    return [line.text for line in lines]


@pytest.mark.parametrize("how", ["learned", "projection"])
def test_the_main_sum(how):
    (line,) = Calculator(grouping=how).ink(written("(3+2)÷2"))
    assert (line.latex, line.answer.value) == (r"(3+2)\div 2", 2.5)


def test_scale_place_rate_and_order_do_not_matter(calculator):
    strokes = written("47-8×2.5")
    late = [*strokes[1:], strokes[0]]
    sparse, dense = list(resample(strokes, 10)), list(resample(strokes, 400))
    for changed in ([s * 1e-3 for s in strokes], [s * 50 - 1e6 for s in strokes], sparse, dense, late):
        assert texts(calculator.ink(changed)) == ["47-8×2.5"]


def test_a_wrong_sum_reads_as_written(calculator):
    (line,) = calculator.ink(written("2+2=5"))
    assert (line.text, line.answer.correct, line.answer.value) == ("2+2=5", False, 4)


def test_an_open_bracket_is_neither_dropped_nor_closed(calculator):
    (line,) = calculator.ink(written("3×(4+2"))
    assert line.text == "3×(4+2"
    assert line.marks[line.answer.error_at].label == "lp"


def test_a_fraction_with_its_bar_drawn_last(calculator):
    below = [stroke + np.array([90, 170]) for stroke in written("4")]
    (line,) = calculator.ink([*written("3+5"), *below, np.linspace((-20, 75), (290, 78), 20)])
    assert (line.latex, line.answer.value) == (r"\frac{3+5}{4}", 2)


def placed(text, x, y, scale=1.0):
    return [stroke * scale + (x, y) for stroke in written(text)]


RADICAL = np.array([(-75.0, 10), (-55, 0), (-35, 55), (-15, -85), (190, -85)])


@pytest.mark.parametrize(
    ("strokes", "latex"),
    [
        ([*written("3"), *placed("2", 80, -75, 0.5), *placed("+4", 160, 0)], "3^{2}+4"),
        ([*written("35"), *placed("8", 190, 65, 0.5), *placed("+4", 270, 0)], "35_{8}+4"),
        ([*resample([RADICAL], 60), *written("36"), *placed("+4", 240, 0)], r"\sqrt{36}+4"),
    ],
    ids=["power", "subscript", "root"],
)
def test_layouts(calculator, strokes, latex):
    assert [line.latex for line in calculator.reader.read(strokes)] == [latex]


@pytest.mark.parametrize(
    ("first", "rest", "gap", "value"),
    [("2.", "5+3", 30, 5.5), ("2.", "5+3", 150, 8), ("2", "3/4", 30, 5.75), ("2", "3/4", 150, 2.75)],
)
def test_a_wide_space_ends_a_number(calculator, first, rest, gap, value):
    strokes = written(first)
    strokes += placed(rest, np.concatenate(strokes)[:, 0].max() + gap, 0)
    assert [line.answer.value for line in calculator.ink(strokes)] == [value]


def every_tree(parents, children, one_line):
    """(score, edges) of each tree, scored straight from the definition."""
    count, relations = len(parents), len(tree.RELATIONS)
    slots = [*itertools.product(range(count), range(relations)), (tree.ROOT, tree.RIGHT)]
    for chosen in itertools.product(range(len(slots)), repeat=count):
        edges = [slots[at] for at in chosen]
        firsts, held = tree.roots(edges), tree.children(edges)
        reached = {at for first in firsts for at, _ in tree.walk(held, first)}
        if len(reached) == count and not (one_line and len(firsts) > 1):
            score = sum(parents[child, at] for child, at in enumerate(chosen))
            score += structure.CHILD_WEIGHT * sum(children[slot][held.get(slot, count)] for slot in slots[:-1])
            yield score - structure.EXTRA_LINE * (len(firsts) - 1), edges


@pytest.mark.parametrize("one_line", [False, True])
def test_the_tree_search_agrees_with_brute_force(one_line, monkeypatch):
    for pruning in ("_BEAM", "_CANDIDATES", "_HOPELESS"):  # random scores are far flatter than a network's
        monkeypatch.setattr(structure, pruning, 10_000)
    rng, count, relations = np.random.default_rng(0), 3, len(tree.RELATIONS)
    for _ in range(8):
        parents = np.log(rng.dirichlet(np.full(count * relations + 1, 0.3), count))
        children = np.log(rng.dirichlet(np.ones(count + 1), (count, relations)))
        truth = {tuple(edges): score for score, edges in every_tree(parents, children, one_line)}
        found = structure.trees(parents, children, list(range(count)), one_line)
        assert {tuple(edges): score for score, edges in found} == pytest.approx(truth)
        assert found[0][0] == pytest.approx(max(truth.values()))


@pytest.mark.parametrize("tap", [(200.0, -190), (450, -80)])
def test_a_stray_tap_is_set_aside(calculator, tap):
    strokes = [*written("36+47"), np.array([tap], float)]
    (line,) = calculator.ink(strokes)
    assert (line.text, line.ignored) == ("36+47", (len(strokes) - 1,))


def test_a_page_of_thirty_lines(calculator):
    rng = random.Random(0)
    sums = [f"{rng.randint(20, 99)}{rng.choice('+-×')}{rng.randint(2, 99)}" for _ in range(30)]
    read = texts(calculator.ink(written(*sums)))
    assert len(read) == 30
    assert sum(a == b for a, b in zip(read, sums, strict=True)) >= 28


def test_white_space_parts_lines_but_not_fractions():
    fraction = [*written("3+5"), *placed("4+7", 0, 170), np.linspace((-20, 75), (290, 78), 20)]
    below = placed("36+47", 0, 480)
    assert [len(block) for block in gaps.blocks(boxes(fraction + below))] == [len(fraction), len(below)]


def test_a_correction_holds(calculator):
    strokes = written("3+5")
    five = calculator.ink(strokes)[0].marks[2]
    assert calculator.ink(strokes, {five.strokes: "8"})[0].answer.value == 11


def test_every_stroke_is_accounted_for_once(calculator):
    supply, rng = FormulaSupply([], [], builtin(), 1), np.random.default_rng(0)
    scribbles = [list(rng.random((n, 6, 2)).cumsum(1) + rng.random((n, 1, 2)) * 20) for n in range(1, 25, 3)]
    scribbles += [list(rng.integers(0, 3, (n, 2, 2)) * rng.choice([0, 1, 100], (n, 1, 1)) * 1.0) for n in range(2, 12)]
    scribbles.append([*written("1+2"), np.array([[1e11, 0.0]])])
    for strokes in [*(list(supply.lines(1 + n % 3).points) for n in range(20)), *scribbles, [np.zeros((1, 2))] * 3]:
        lines = calculator.reader.read(strokes)
        assert sorted(s for line in lines for s in (*line.strokes, *line.ignored)) == list(range(len(strokes)))
        for chances in ([reading.confidence for reading in line.readings] for line in lines):
            assert chances == sorted(chances, reverse=True)
            assert 0 <= sum(chances) <= 1


def test_ruler_straight_strokes_as_a_mouse_draws_them(calculator):
    strokes = [[(0, -60), (0, 100)], [(50, 20), (110, 20)], [(80, -10), (80, 50)], [(160, -40), (160, 80)]]
    assert texts(calculator.ink(strokes)) == ["1+1"]


def test_a_tangle_is_refused(calculator):
    with pytest.raises(InkcalcError, match="no gap"):
        calculator.ink(np.random.default_rng(0).random((500, 4, 2)))


def test_the_projection_rule_needs_more_than_a_tenth():
    spans = np.array([[0, 0, 10, 1], [9.5, 0, 19.5, 1], [17, 5, 27, 6], [5, 9, 5, 9]])
    assert grouping.by_projection(spans) == [(0, 3), (1, 2)]


def test_all_of_crohme_2013(calculator, crohme_2013):
    found = score_expressions(crohme_2013, calculator.reader, silent)
    assert found["count"] == 671
    assert found["whole_expressions"] > 0.676
    assert found["grouping"] > 0.993
    assert found["symbols"] > 0.943
    assert found["structure"] > 0.914
