"""With real TensorFlow, on little data."""

import re
import shutil

import numpy as np
import pytest
from helpers import contents, run, run_json, written

from inkcalc import __version__, model
from inkcalc.augment import starter
from inkcalc.augment.synthesise.formula import formulas_in
from inkcalc.calc.calculator import Calculator
from inkcalc.data import store
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.loading import load
from inkcalc.progress import silent
from inkcalc.symbols import DIGITS, OPERATORS, SETS
from inkcalc.train import corpus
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
    done = run("train", folder / "data", "-o", folder / "model", "--mnist", folder / "mnist.npz")
    (folder / "stdout.txt").write_text(done.stdout, "utf-8")
    (folder / "stderr.txt").write_text(done.stderr, "utf-8")
    return model.Model(folder / "model")


def test_the_trained_model_reads_the_main_sum(trained):
    assert trained.classes == list(SETS["default"])
    assert trained.facts["scores"]["test"]["per_source"]["mnist"]["count"] == 50
    assert Calculator(trained.folder).ink(written("(3+2)÷2"))[0].answer.value == 2.5
    report = (trained.folder / "report.html").read_text("utf-8")
    assert all(part in report for part in ("<polyline", "Confusion", "F1", "per writer", "per source", "recall"))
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
    monkeypatch.setattr("inkcalc.train.loop._CHECKPOINT_SECONDS", 0)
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


def test_a_new_reader_learns_to_group_and_place(starter_set):
    run("augment", starter_set, "-o", "ink", "--expressions", "--count", 100)
    train(["ink"], "model", Plan(epochs=1, mnist=False, reader_steps=100))
    found = evaluate("ink", "model")["expressions"]
    assert found["grouping"] > 0.97
    assert found["structure"] > 0.85


def test_the_shipped_reader_trains_on_with_a_new_class(tmp_path):
    for sample in starter.samples(["caret"], 6).samples:
        store.save(tmp_path / "mine", "wedge_up", store.Record(sample.strokes, "me", "pen"))
    made = train("mine", "model", Plan(start="shipped", reader_steps=2))
    assert (made.folder / "reader/layout.npz").read_bytes() != (model.SHIPPED / "reader/layout.npz").read_bytes()
    assert "wedge_up" in made.classes
    assert Calculator("model").ink(written("(3+2)÷2"))[0].answer.value == 2.5


def test_the_reader_learns_from_ink_that_has_only_its_truth(tmp_path):
    for part, text in (("train", "3+2"), ("train", "7-4"), ("test", "8+5")):
        (tmp_path / "ink" / part).mkdir(parents=True, exist_ok=True)
        (tmp_path / "ink" / part / f"{text}.inkml").write_bytes(
            inkml.write(inkml.Ink(written(text), notes={"truth": text}))
        )
    data = corpus.own_samples([tmp_path / "ink"], True, silent)
    assert sorted(s.label for s in data.samples if s.split == "train") == ["2", "3", "4", "7", "add", "minus"]
    formulas = formulas_in(tmp_path / "ink", data.table, Calculator().reader.align)
    assert [formula.labels for formula in formulas] == [["3", "add", "2"], ["7", "minus", "4"]]


def test_the_report_leads_with_the_users_held_out_writers(trained):
    own, said = trained.facts["scores"]["own"], (trained.folder.parent / "stdout.txt").read_text("utf-8")
    assert (own["count"], own["writer_count"], own["strangers"], own["by_saved_model"]) == (48, 4, True, False)
    assert said.startswith(f"Mean recall over 6 classes: {own['mean_recall']:.1%} (95% interval")
    assert "MNIST, apart" in said
    assert trained.facts["data"]["data"] == 6 * 24
    assert not re.search("oneDNN|absl|cuda|tensorflow", (trained.folder.parent / "stderr.txt").read_text("utf-8"), re.I)


def test_a_model_folder_names_no_writer_and_no_path(trained):
    for content in contents(trained.folder).values():
        assert not re.search(rb"synthetic\d\d", content)
        assert str(trained.folder.parent).encode() not in content


def test_what_model_json_records_repeats_the_run(starter_set):
    first = train(starter_set, "first", Plan(epochs=0.3, seed=-5, mnist=False, held_out=0.2))
    second, images = train(starter_set, "second", Plan(**first.facts["settings"])), load(starter_set).images
    assert (first.facts["version"], first.facts["fingerprint"]) == (__version__, second.facts["fingerprint"])
    assert np.allclose(first.scores(images), second.scores(images), atol=1e-3)
    assert evaluate(starter_set, "first")["learned_from"]
    assert not evaluate(starter_set)["learned_from"]


def test_held_out_writers_are_measured_unseen_and_then_learned(tmp_path):
    # Two writers have swapped ideas of two classes, so a model that knows only one of them misreads the other.
    for writer, shapes in (("ann", {"a": "3", "b": "add"}), ("bob", {"a": "mul", "b": "8"})):
        for label, shape in shapes.items():
            for sample in starter.samples([shape], 10).samples:
                store.save(tmp_path / "data", label, store.Record(sample.strokes, writer, "pen"))
    made = train("data", "model", Plan(mnist=False))
    assert made.facts["scores"]["own"]["mean_recall"] < 0.6
    assert evaluate("data", "model")["mean_recall"] > 0.9


def test_a_test_part_that_the_data_names_is_never_learned(data, tmp_path):
    (tmp_path / "set").mkdir()
    data.rename(tmp_path / "set/train")
    starter.write_starter_set(tmp_path / "set/test", each=2, seed=1)
    facts = train("set", "model", Plan("small-cnn", 1, mnist=False)).facts
    assert (facts["data"], facts["scores"]["own"]["count"], facts["scores"]["own"]["by_saved_model"]) == (
        {"set": 192},
        32,
        True,
    )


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
    assert sum(path.stat().st_size for path in model.SHIPPED.rglob("*")) < 25_000_000
