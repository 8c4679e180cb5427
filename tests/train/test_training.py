"""With real TensorFlow, on little data."""

import shutil

import numpy as np
import pytest
from helpers import run, run_json, written

from inkcalc import model
from inkcalc.augment import starter
from inkcalc.calc.calculator import Calculator
from inkcalc.data import store
from inkcalc.errors import InkcalcError
from inkcalc.loading import load
from inkcalc.symbols import DIGITS, OPERATORS, SETS
from inkcalc.train.classifier.recipes import RECIPES
from inkcalc.train.evaluate import evaluate
from inkcalc.train.training import Plan, train


@pytest.fixture(scope="module")
def trained(tmp_path_factory):
    """Operators only, with synthetic digits laid out as mnist.npz is."""
    folder = tmp_path_factory.mktemp("training")
    starter.write_starter_set(folder / "data", OPERATORS, 24)
    taught, tested = starter.samples(DIGITS, 30, 1), starter.samples(DIGITS, 5, 2)
    arrays = {"x_train": taught.images, "y_train": taught.labels(), "x_test": tested.images, "y_test": tested.labels()}
    np.savez(folder / "mnist.npz", **arrays)
    run("train", folder / "data", "-o", folder / "model", "--mnist", folder / "mnist.npz")
    return model.Model(folder / "model")


def test_the_trained_model_reads_the_main_sum(trained):
    assert trained.classes == list(SETS["default"])
    assert trained.facts["scores"]["test"]["per_source"]["mnist"]["count"] == 50
    assert Calculator(trained.folder).ink(written("(3+2)÷2"))[0].answer.value == 2.5
    report = (trained.folder / "report.html").read_text("utf-8")
    assert all(part in report for part in ("<polyline", "Confusion", "F1", "per writer", "per source", "Worst"))
    assert "http" not in report


def test_onnx_agrees_with_keras(trained, starter_set):
    network, images = RECIPES["default"].network(16), load(starter_set).images
    network.load_weights(trained.folder / model.WEIGHTS)
    logits = np.asarray(network(model.inputs_of(images))[0])
    assert np.allclose(trained.scores(images), logits - np.logaddexp.reduce(logits, 1, keepdims=True), atol=1e-3)


def test_the_users_model_alone_names_the_symbols(trained, tmp_path):
    shutil.copytree(trained.folder, "swapped")
    swapped = [{"3": "8", "8": "3"}.get(name, name) for name in trained.classes]
    model.write_manifest(tmp_path / "swapped" / model.MANIFEST, **trained.facts | {"classes": swapped})
    assert Calculator("swapped").ink(written("3+2"))[0].text == "8+2"


def test_an_interrupted_run_resumes(starter_set, monkeypatch, tmp_path):
    monkeypatch.setattr("inkcalc.train.classifier.fit._CHECKPOINT_SECONDS", 0)
    plan, steps = Plan("small-cnn", 8, mnist=False), []

    def watch(task, done, total):
        steps.extend([done] * (task == "Training"))
        if task == "Training" and steps == list(range(1, 11)):
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        train(starter_set, "model", plan, watch)
    assert not (tmp_path / "model").exists()
    resumed, images = train(starter_set, "model", plan, watch), load(starter_set).images
    assert steps[9:12] == [10, 10, 11]
    assert np.allclose(resumed.scores(images), train(starter_set, "whole", plan).scores(images), atol=1e-3)


@pytest.mark.parametrize(("recipe", "parameters"), [("lenet", 1_663_370), ("small-cnn", 93_322), ("deep-cnn", 800_230)])
def test_the_classics_have_their_published_shapes(recipe, parameters):
    assert RECIPES[recipe].network(10).count_params() == parameters


def test_folds(starter_set):
    folds = train(starter_set, "model", Plan("lenet", 6, mnist=False, folds=2)).facts["scores"]["folds"]
    assert len(folds) == 2
    assert min(folds) > 0.25


def test_adapting_learns_a_new_hand_and_forgets_nothing(starter_set, tmp_path):
    # This writer's 7 looks like anyone else's >, and they have a symbol of their own.
    for label, drawn in (("7", "gt"), ("wedge_up", "caret")):
        for sample in starter.samples([drawn], 8).samples:
            store.save(tmp_path / "mine", label, store.Record(sample.strokes, "me", "pen"))
    adapted = train("mine", "model", Plan(start="shipped"))
    unseen = starter.samples(["gt", "caret"], 10, seed=9).images
    assert (
        np.mean(np.array(adapted.classes)[adapted.scores(unseen).argmax(1)] == np.repeat(["7", "wedge_up"], 10)) > 0.8
    )
    assert evaluate(starter_set, "model")["accuracy"] >= evaluate(starter_set)["accuracy"] - 0.02
    assert Calculator("model").ink(written("(3+2)÷2"))[0].answer.value == 2.5


def test_the_reader_retrains(starter_set):
    run("augment", starter_set, "-o", "ink", "--expressions", "--count", 30)
    made = train(["ink"], "model", Plan(epochs=0.2, mnist=False, reader_steps=3))
    assert (made.folder / "reader/layout.onnx").read_bytes() != (model.SHIPPED / "reader/layout.onnx").read_bytes()
    assert Calculator("model").ink(written("3+2"))[0].marks


def test_evaluate_chooses_among_the_classes_held(data, tmp_path):
    (data / "7").rename(data / "<script>")
    found = run_json("evaluate", data, "--robustness")
    assert (found["count"], sum(found["unknown_classes"].values())) == (180, 12)
    assert found["accuracy"] >= max(found["accuracy_all_classes"], 0.95)
    assert set(found["robustness"]) == {"none", "blur", "noise", "lighting", "colour", "rotation", "size"}
    assert "<script" not in (tmp_path / "inkcalc-evaluation.html").read_text("utf-8")


def test_a_model_from_a_newer_inkcalc_is_named_as_such(tmp_path):
    (tmp_path / model.MANIFEST).write_text('{"format": 99}')
    with pytest.raises(InkcalcError, match="newer"):
        model.Model(tmp_path)


def test_the_shipped_models_are_small():
    assert sum(path.stat().st_size for path in model.SHIPPED.rglob("*")) < 15_000_000
