import io
import itertools
import random
import subprocess
import zipfile
from pathlib import Path

import numpy as np
import pytest
from helpers import written

from inkcalc.augment.synthesise.expressions import FormulaSupply
from inkcalc.calc.calculator import Calculator
from inkcalc.calc.read import gaps, grouping, structure, weights
from inkcalc.calc.read.features import symbol_inputs
from inkcalc.calc.read.prior import EDGE, LETTER, Prior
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


def test_a_correction_teaches_the_same_shape_but_not_a_round_two(calculator):
    z = resample([np.array([(0.0, -30), (30, -42), (55, -30), (0, 45), (65, 45)])], 40)[0]
    rng, strokes = np.random.default_rng(0), []
    for row, rest in enumerate(["+4=7", "-3=8", "+25"]):
        strokes += [z + rng.normal(0, 0.5, z.shape) + (0, 260 * row), *placed(rest, 100, 260 * row)]
    before = calculator.ink(strokes)
    assert texts(before) == ["2+4=7", "2-3=8", "2+25"]
    assert texts(calculator.ink(strokes, {before[0].marks[0].strokes: "z"})) == ["z+4=7", "z-3=8", "z+25"]


def test_a_path_runs_through_the_strokes_in_order_and_shows_the_lift():
    bars = resample([np.array([(0.0, 0), (1, 0)]), np.array([(0.0, 1), (1, 1)]), np.array([(3.0, 1), (3, 0)])])
    equals, upright = symbol_inputs(bars[[0, 2, 1]].astype(np.float32), np.array([0, 1, 0]), False)["paths"]
    assert equals[[0, -1], :2] == pytest.approx(np.array([(-1, -1), (1, 1)]), abs=0.1)
    assert equals[:, 4].round().tolist() == [0] * 12 + [1] * 8 + [0] * 12
    assert upright[:, 2:] == pytest.approx(np.tile((0, -1, 0), (32, 1)), abs=0.12)


def test_a_prior_of_format_1_keeps_its_kinds():
    """The released code wrote it, when `partial` could only be a user's own class."""
    prior = Prior.load(Path(__file__).with_name("format-1"), ["0", "add", "x", "partial", "stray", "junk"])
    assert prior.number("partial") == prior.index[LETTER]
    assert prior.table[prior.index[EDGE], prior.number("partial")].argmax() == prior.number("add")


def test_the_released_model_still_reads_and_learns_from_a_correction():
    checkout = Path(__file__).parents[2]
    archive = subprocess.run(
        ["git", "archive", "--format=zip", "f120cb1:core/shipped"], cwd=checkout, capture_output=True
    )
    if archive.returncode:
        pytest.skip("this clone lacks the released commit")
    zipfile.ZipFile(io.BytesIO(archive.stdout)).extractall("released")
    calculator, strokes = Calculator("released"), written("(3+2)÷2")
    (line,) = calculator.ink(strokes)
    assert line.answer.value == 2.5
    assert calculator.ink(strokes, {line.marks[1].strokes: "8"})[0].answer.value == 5


@pytest.mark.parametrize("content", ["", "[]", '{"pen": {"votes": 1}, "picture": {}}', '{"pen": {"vote": "a"}}'])
def test_damaged_weights_are_named(content):
    Path(weights.FILE).write_text(content)
    with pytest.raises(InkcalcError, match="is damaged"):
        weights.load(Path())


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
    assert found["whole_expressions"] > 0.727
    assert found["grouping"] > 0.993
    assert found["symbols"] > 0.956
    assert found["structure"] > 0.89
