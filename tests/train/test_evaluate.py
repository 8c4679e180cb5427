"""Comparing models, and scoring only what a model has the classes for."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from helpers import run, written
from scipy import stats

from inkcalc import InkcalcError, evaluate, model
from inkcalc.calc.syntax import typed
from inkcalc.formats import inkml
from inkcalc.symbols import SETS, builtin
from inkcalc.train import headline, paired
from inkcalc.train.evaluate import compare
from inkcalc.train.evaluate.expressions import LabelledExpression


def renamed(folder, **names):
    """The shipped bitmap network, with some of its classes under other names."""
    shutil.copytree(model.SHIPPED, folder, ignore=shutil.ignore_patterns("reader", "photo", "backbone*"))
    facts = model.shipped().facts
    classes = [names.get(name, name) for name in facts["classes"]]
    model.write_manifest(Path(folder, model.MANIFEST), **facts | {"classes": classes})
    return folder


def sums(*texts):
    Path("ink").mkdir()
    for number, text in enumerate(texts):
        Path(f"ink/{number}.inkml").write_bytes(inkml.write(inkml.Ink(written(text), notes={"truth": text})))
    return "ink"


@pytest.mark.parametrize(("won", "lost"), [(4, 0), (6, 0), (15, 6), (40, 22), (3, 12), (0, 0)])
def test_with_one_class_and_no_writers_it_is_mcnemars_exact_test(won, lost):
    gained = np.repeat([1.0, -1, 0], [won, lost, 50])
    found = paired.difference(gained, np.zeros(len(gained), int), [""] * len(gained))
    exact = stats.binomtest(won, won + lost).pvalue if won else 1
    assert found.p_value == pytest.approx(exact, abs=0.01)
    assert (found.gain, found.beyond_chance) == (pytest.approx(gained.mean()), exact < 0.05)


def test_models_that_each_suit_some_writers_seldom_differ_beyond_chance():
    rng, writers, alarms = np.random.default_rng(0), np.arange(10).repeat(60), []
    for _ in range(40):
        liking = rng.uniform(-0.3, 0.3, 10)[writers]
        gained = 1.0 * (rng.random(600) < 0.6 + liking) - (rng.random(600) < 0.6 - liking)
        alarms.append(paired.difference(gained, np.arange(600) % 3, writers.astype(str)).beyond_chance)
    assert sum(alarms) <= 5


def test_models_are_compared_on_the_classes_that_all_have(starter_set):
    worse = renamed("<b>", add="lp", lp="add", div="wiggle")
    found = compare(starter_set, [worse, "shipped"], "report.html")
    best, other = found["symbols"]["ranking"]
    assert [(one["count"], one["unknown_classes"]) for one in found["models"]] == [(180, {"div": 12})] * 2
    assert (best["model"], best["score"]) == ("shipped", pytest.approx(found["models"][1]["mean_recall"]))
    assert other["lead"]["gain"] == pytest.approx(best["score"] - other["score"]) == pytest.approx(2 / 15, abs=0.02)
    assert other["lead"]["beyond_chance"] and other["lead"]["by_writer"]
    page = Path("report.html").read_text("utf-8")
    assert "shipped leads &lt;b&gt; by" in page
    assert "one of the models lacks their classes: 12 samples of div" in page


def test_the_command_compares_when_model_is_repeated(starter_set):
    said = run("evaluate", starter_set, "--model", "shipped", "--model", renamed("copy")).stdout
    assert "shipped and copy are right on just the same samples." in said


def test_expressions_that_need_other_classes_are_counted_and_left_out():
    ink, lacking = sums("3+2", "7-4", "8÷2", "6÷3=2"), renamed("lacking", div="wiggle", eq="waggle")
    found = evaluate(ink, lacking, "report.html")
    assert (found["accuracy"], found["count"], found["expressions"]["left_out"]) == (1, 2, 2)
    assert found["expressions"]["unknown_classes"] == {"div": 2, "eq": 1}
    assert "Scored: 2 of 4 expressions" in Path("report.html").read_text("utf-8")
    both = compare(ink, [lacking, "shipped"], "report.html")
    assert [one["count"] for one in both["models"]] == [2, 2]
    assert "of the same 2 expressions" in headline.of_comparison(both, builtin())[0]


def test_no_readable_expression_is_said_plainly():
    with pytest.raises(InkcalcError, match="no class for: div"):
        evaluate(sums("8÷2"), renamed("lacking", div="wiggle"))


@pytest.mark.parametrize(
    ("truth", "more", "lacking"),
    [
        ("(3+2)*4/5", "", ""),
        (r"\frac{1}{2^{3}}", "", ""),
        ("2x=1.5", "", "x eq dot"),
        (r"\sqrt[3]{8}", "sqrt", ""),
        ("[1]", "", "lbracket rbracket"),
        ("sqrt(4)+pi", "sqrt", "pi"),
        (r"\ln 2", "l", "n"),
        (r"\alpha", "a l p h", "alpha"),
        ("★+1", "u2605", ""),
    ],
)
def test_the_classes_that_a_typed_truth_takes(truth, more, lacking):
    problem = LabelledExpression("photo.png", typed.lines_of(truth), None)
    assert problem.lacking({*SETS["default"], *more.split()}, builtin()) == set(lacking.split())
