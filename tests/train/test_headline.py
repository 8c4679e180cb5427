import numpy as np
import pytest
from helpers import run
from scipy import stats

from inkcalc import Dataset, InkcalcError, evaluate, load, model
from inkcalc.data.dataset import Sample
from inkcalc.train import headline
from inkcalc.train.scoring import Scored, score

CLASSES = ["add", "minus", "lp"]


def scored(truth, right, writers):
    truth, answers = np.array(truth), np.where(right, truth, (np.array(truth) + 1) % 3)
    samples = [Sample("", CLASSES[label], writer=str(writer)) for label, writer in zip(truth, writers, strict=True)]
    data = Dataset(np.zeros((len(truth), 28, 28), np.uint8), samples)
    return Scored(data, CLASSES, truth, answers, np.ones(len(truth)), answers, {})


def test_a_small_class_counts_as_much_as_a_large_one():
    found = headline.of(scored([0] * 990 + [2] * 10, [True] * 990 + [False] * 10, [0] * 1000))
    assert found["mean_recall"] == 0.5
    assert found["unread"] == [found["worst"]] == [{"class": "lp", "recall": 0, "count": 10}]


@pytest.mark.parametrize("hits", [0, 7, 12])
def test_one_class_of_one_writer_gets_wilsons_interval(hits):
    found = headline.of(scored([0] * 12, np.arange(12) < hits, [0] * 12))
    assert found["interval"] == pytest.approx(stats.binomtest(hits, 12).proportion_ci(method="wilson"), abs=1e-4)


def test_the_interval_mostly_holds_the_truth_though_writers_differ():
    rng, held = np.random.default_rng(0), []
    for _ in range(300):
        skill = rng.beta(4, 1, 8).repeat(30)
        low, high = headline.of(scored(np.arange(240) % 3, rng.random(240) < skill, np.arange(8).repeat(30)))[
            "interval"
        ]
        held.append(low < 0.8 < high)
    assert 0.9 < np.mean(held) < 0.99


def test_a_class_that_is_not_read_is_said_first(data, tmp_path):
    (data / "lp").rename(tmp_path / "aside")
    (data / "8").rename(data / "lp")
    (tmp_path / "aside").rename(data / "8")
    warning = "The model cannot read 8, found in 0 of 12; lp “(”, found in 0 of 12."
    assert run("evaluate", data).stdout.splitlines()[0] == warning
    page = (tmp_path / "inkcalc-evaluation.html").read_text("utf-8")
    assert page.index(warning) < page.index("mean recall")


def test_evaluate_scores_only_a_test_part(data, tmp_path):
    (tmp_path / "set/test").mkdir(parents=True)
    (data / "7").rename(tmp_path / "set/test/7")
    data.rename(tmp_path / "set/train")
    assert evaluate("set")["count"] == 12


@pytest.mark.parametrize(
    "images", [np.zeros((2, 28, 28)), np.zeros((1, 56, 56), np.uint8), np.zeros((28, 28), np.uint8)]
)
def test_a_model_refuses_what_is_not_bitmaps(images):
    with pytest.raises(InkcalcError, match="takes bitmaps"):
        model.shipped().scores(images)


def test_the_shipped_classifier_reads_crohme_2013(real):
    found = score(load(real / "crohme/test2013.zip"), model.shipped())
    assert found.accuracy > 0.86
    assert headline.of(found)["mean_recall"] > 0.84
