"""Advice on made-up writers whose right answer is known."""

import json
from pathlib import Path

import numpy as np
import pytest
from helpers import run

from inkcalc import Dataset, InkcalcError, bitmap
from inkcalc.augment import starter
from inkcalc.data import store
from inkcalc.data.dataset import Sample
from inkcalc.progress import silent
from inkcalc.symbols import builtin
from inkcalc.train import advice
from inkcalc.train.advice import sentences, trials


@pytest.fixture(autouse=True)
def few_variants(monkeypatch):
    monkeypatch.setattr(advice, "_MOST_VARIANTS", 100)


def collection(shape_of, writers, each, classes=4, slant=0):
    """`shape_of(class, writer)` chooses among random zigzags. Returns the advice on what they drew."""
    rng = np.random.default_rng(0)
    shapes = rng.random((64, 6, 2))
    rows = [(label, writer) for label in range(classes) for writer in range(writers) for _ in range(each)]
    drawn = (shapes[shape_of(label, writer)] @ [[1, 0], [slant * writer, 1]] for label, writer in rows)
    images = [bitmap.from_strokes([points + rng.normal(0, 0.01, (6, 2))]) for points in drawn]
    labels, names = zip(*((label, f"w{writer}") for label, writer in rows), strict=True)
    np.savez("set.npz", images=images, labels=labels, writers=names, classes=[f"c{at}" for at in range(classes)])
    return advice.advise("set.npz", "report.html")


def said(found):
    topics = sentences.topics(found, builtin()).values()
    return " ".join([*(" ".join([one.answer, *one.reasons]) for one in topics), *sentences.method(found, builtin())])


def test_where_writers_have_shapes_of_their_own_more_writers_help():
    found = collection(lambda label, writer: 4 * label + writer % 4, writers=12, each=4)
    assert found["collect"] == "writers"
    assert found["writers"]["doubling"]["gain"] > 0.1 > abs(found["samples"]["doubling"]["gain"])
    curve = found["writers"]["curve"]
    assert [point["writers_a_class"] for point in curve] == [1, 2, 3, 5, 10]
    assert [point["samples_each"] for point in found["samples"]["curve"]] == [1, 2, 4]
    assert all(point["spread"][0] <= point["mean_recall"] <= point["spread"][1] for point in curve[:-1])
    assert Path("report.html").read_text("utf-8").count("<polygon") == 2


def test_where_everyone_varies_alike_samples_help_too():
    rng = np.random.default_rng(1)
    found = collection(lambda label, writer: 4 * label + rng.integers(4), writers=3, each=4, classes=16)
    assert found["samples"]["curve"][0]["mean_recall"] < found["mean_recall"] - 0.05
    assert found["collect"] == "either"


def test_labels_that_mean_nothing_to_strangers_are_not_read():
    found = collection(lambda label, writer: (label + writer) % 4, writers=4, each=3)
    assert found["mean_recall"] < 0.1
    assert not found["augmenting"]["helps"]


def test_variants_teach_a_head_on_pixels_that_writers_slant(monkeypatch):
    monkeypatch.setattr(advice, "_MOST_VARIANTS", 500)
    found = collection(lambda label, writer: label, writers=2, each=3, classes=24, slant=0.5)["augmenting"]
    assert found["on_pixels"]["helps"]
    assert found["on_pixels"]["strength"] >= 1
    assert found["mean_recall"] > found["on_pixels"]["mean_recall"]


def test_with_nothing_to_gain_nothing_is_promised():
    found = collection(lambda label, writer: 7 * label, writers=4, each=2, classes=2)
    assert (found["mean_recall"], found["collect"], found["augmenting"]["strength"]) == (1, "unclear", 0)


@pytest.mark.parametrize(
    ("writers", "each", "sentence"),
    [(1, 4, "expect strangers to be read less well"), (2, 1, "until three have drawn"), (5, 1, "several times")],
)
def test_what_cannot_be_measured_is_said(writers, each, sentence):
    assert sentence in said(collection(lambda label, writer: label, writers, each))


@pytest.mark.parametrize("seed", range(8))
def test_no_trial_learns_from_a_writer_that_it_tests_or_lacks_a_class(seed):
    rng = np.random.default_rng(seed)
    names = ["", *"abcdefghi"][: 1 + seed]
    samples = [Sample(str(at), str(rng.integers(5)), writer=str(rng.choice(names))) for at in range(30)]
    chosen = trials.usable(Dataset(rng.integers(256, size=(30, 28, 28), dtype=np.uint8), samples), seed)
    writers, labels = np.array([sample.writer for sample in chosen.data.samples]), chosen.data.labels()
    for trial in trials.Trials(chosen, None, seed, silent)._trials:
        assert not (trial.taught & trial.tested).any()
        assert not (chosen.strangers and set(writers[trial.taught]) & set(writers[trial.tested]))
        assert set(labels[trial.tested]) <= set(labels[trials._part(trial, 1 / 16, 1 / 16)])


def test_copies_and_a_test_part_are_left_out_and_a_large_set_is_thinned(monkeypatch):
    monkeypatch.setattr(trials, "_MOST_SAMPLES", 40)
    data = Dataset.joined([starter.samples(["7", "add"], 40), starter.samples(["lp"], 10), starter.samples(["eq"], 1)])
    data.images[1], data.samples[2].split = data.images[0], "test"
    chosen = trials.usable(data, 0)
    assert (chosen.left_out, chosen.unmeasured) == ({"test_part": 1, "duplicates": 1, "thinned": 48}, ["eq"])
    assert np.bincount(chosen.data.labels()).tolist() == [15, 15, 10]


def test_too_little_is_refused_plainly():
    with pytest.raises(InkcalcError, match="at least two classes"):
        collection(lambda label, writer: label, writers=1, each=1)


def test_the_command_on_samples_with_no_writers(tmp_path):
    for sample in starter.samples(["7", "gt", "add"], 5).samples:
        store.save(tmp_path / "<set>", sample.label, store.Record(sample.strokes, "", "pen"))
    found = json.loads(run("advise", "<set>", "--json").stdout)
    assert (found["count"], found["writers"], found["strangers"]) == (15, None, False)
    page = Path("inkcalc-advice.html").read_text("utf-8")
    assert all(part in page for part in ("&lt;set&gt;", "the samples name none", "instant recipe"))
