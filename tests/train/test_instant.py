"""The backbone, the instant recipe and `Model.predict`. Only the comparison with Keras needs TensorFlow."""

import json
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import pytest
from helpers import contents, run, written
from PIL import Image

from inkcalc import Calculator, InkcalcError, Model, Plan, bitmap, evaluate, load, model, train_model
from inkcalc.augment import starter
from inkcalc.data import store
from inkcalc.model import backbone
from inkcalc.model.head import Head
from inkcalc.symbols import DIGITS, OPERATORS, SETS
from inkcalc.train.classifier.solving import useful


@pytest.fixture(scope="module")
def instant(tmp_path_factory):
    folder = tmp_path_factory.mktemp("instant")
    starter.write_starter_set(folder / "data", OPERATORS, 5)
    return train_model(folder / "data", folder / "model", Plan("instant"))


@pytest.fixture(scope="module")
def unknown_symbols(real):
    """Omniglot's three alphabets that the backbone never saw, each of shape (characters, writers, 28, 28)."""
    found = {"Balinese": {}, "Sanskrit": {}, "Tagalog": {}}
    with zipfile.ZipFile(real / "strokes/omniglot.zip") as archive:
        for row in map(json.loads, archive.open("omniglot-strokes.jsonl")):
            if row["alphabet"] in found:
                image = bitmap.from_strokes([np.array(stroke, float)[:, :2] for stroke in row["strokes"]])
                found[row["alphabet"]].setdefault(row["label"], []).append(image)
    return [np.array(list(characters.values())) for characters in found.values()]


def test_it_reads_a_sum_with_digits_that_no_one_collected(instant):
    assert instant.classes == list(SETS["default"])
    assert Calculator(instant.folder).ink(written("(3+2)÷2"))[0].answer.value == 2.5
    assert instant.facts["scores"]["own"]["strangers"]
    assert "Confusion" in (instant.folder / "report.html").read_text("utf-8")


def test_it_imports_neither_tensorflow_nor_numba_nor_onnx(starter_set):
    code = (
        "import sys, inkcalc; inkcalc.train_model(sys.argv[1], 'm', inkcalc.Plan('instant'));"
        "print({'tensorflow', 'keras', 'numba', 'onnx'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code, starter_set], text=True).strip() == "set()"


def test_without_mnist_it_has_only_the_users_classes_and_repeats_exactly(instant):
    data = instant.folder.parent / "data"
    first = train_model(data, "first", Plan("instant", mnist=False, folds=2))
    second = train_model(data, "second", Plan(**first.facts["settings"]))
    assert first.classes == list(OPERATORS)
    assert min(first.facts["scores"]["folds"]) > 0.8
    assert contents(first.folder)[model.NETWORK] == contents(second.folder)[model.NETWORK]


@pytest.mark.parametrize("plan", [{"epochs": 2}, {"reader_steps": 5}, {"start": "shipped"}])
def test_settings_that_it_has_no_use_for_are_refused(starter_set, plan):
    with pytest.raises(InkcalcError, match="instant model"):
        train_model(starter_set, "model", Plan("instant", **plan))


def test_adapting_it_adds_a_class_and_forgets_nothing(instant, starter_set, tmp_path):
    for sample in starter.samples(["caret"], 4).samples:
        store.save(tmp_path / "mine", "wedge_up", store.Record(sample.strokes, "me", "pen"))
    run("train", "mine", "-o", "model", "--from", instant.folder)
    assert Model("model").classes == [*instant.classes, "wedge_up"]
    assert Model("model").predict(starter.row(["caret"], 9)).label == "wedge_up"
    assert evaluate(starter_set, "model")["accuracy"] >= evaluate(starter_set, instant.folder)["accuracy"] - 0.01


def test_the_file_the_head_and_keras_agree(instant):
    from inkcalc.train.classifier.saving import keras_network

    data, images = load(instant.folder.parent / "data"), starter.samples(SETS["default"], 2, seed=3).images
    head = Head.fit(backbone.features(data.images), [sample.label for sample in data.samples], digits=True)
    expected = np.exp(instant.scores(images))
    assert np.allclose(np.exp(head.scores(images))[:, [*map(head.classes.index, instant.classes)]], expected, atol=1e-2)
    logits = np.asarray(keras_network(instant)(model.inputs_of(images))[0])
    assert np.allclose(np.exp(logits - np.logaddexp.reduce(logits, 1, keepdims=True)), expected, atol=1e-3)


def test_a_head_learns_a_class_that_is_written_in_two_ways():
    ways = {"add": "a", "3": "a", "mul": "b", "8": "b"}
    taught, tested = starter.samples(list(ways), 2), starter.samples(list(ways), 10, seed=1)
    head = Head.fit(backbone.features(taught.images), [ways[sample.label] for sample in taught.samples])
    answers = np.array(head.classes)[head.scores(tested.images).argmax(1)]
    assert np.mean(answers == [ways[sample.label] for sample in tested.samples]) > 0.95


def test_a_large_class_does_not_swamp_a_small_one_and_copies_do_no_harm():
    many, few = starter.samples(["1"], 300), starter.samples(["lp"], 3)
    features = backbone.features(np.concatenate([many.images, few.images]))
    head = Head.fit(np.tile(features, (4, 1)), (["1"] * 300 + ["lp"] * 3) * 4)
    assert np.mean(head.scores(starter.samples(["lp"], 40, seed=1).images).argmax(1)) > 0.9


def test_variants_are_used_only_for_a_class_with_no_original():
    data = starter.samples(["add", "mul"], 3)
    for sample in data.samples[2:]:
        sample.parent = "gone"
    assert [sample.file for sample in useful(data).samples] == ["add/0", "add/1", "mul/0", "mul/1", "mul/2"]


def test_five_drawings_teach_symbols_that_the_backbone_never_saw(unknown_symbols):
    errors = []
    for images in unknown_symbols:
        features, truth = backbone.features(images.reshape(-1, 28, 28)), np.arange(len(images)).repeat(20)
        taught = np.arange(len(truth)) % 20 < 5
        head = Head.fit(features[taught], [f"{label:02d}" for label in truth[taught]])
        errors.append(np.mean(head.judge(features[~taught]).argmax(1) != truth[~taught]))
    assert np.mean(errors) < 0.055


def test_predict_takes_a_symbol_in_any_form(instant, tmp_path):
    strokes = starter.row(["3"], 4)
    canvas = np.zeros((200, 160), np.uint8)
    bitmap.draw(canvas, [stroke + np.array([30, 100]) for stroke in strokes], 7)
    picture = Image.fromarray(255 - canvas).convert("RGB")
    picture.save(tmp_path / "3.jpg")
    forms = [strokes, [s.tolist() for s in strokes], canvas, canvas / 255, picture, np.array(picture), "3.jpg"]
    for reader in (instant, Model("shipped")):
        assert {reader.predict(form).label for form in forms} == {"3"}
        assert reader.predict(strokes).confidence > 0.8


@pytest.mark.parametrize("wrong", [[], np.zeros((30, 30)), np.zeros(5), "missing.png", None, [[1, 2]]])
def test_predict_names_what_is_wrong_with_its_input(instant, wrong):
    with pytest.raises(InkcalcError):
        instant.predict(wrong)


def test_foreign_symbols_are_unknown_and_known_ones_are_named(instant, unknown_symbols, real):
    foreign = np.concatenate([images[:, :5].reshape(-1, 28, 28) for images in unknown_symbols])
    known = load(real / "crohme/test2013.zip").where(lambda sample: sample.label in instant.classes).images[::4]
    for reader in (instant, Model("shipped")):
        answers = reader.predict_bitmaps(foreign)
        assert np.mean([answer.confidence > 0.9 for answer in answers]) < 0.03
        assert np.mean([answer.label is None for answer in answers]) > 0.6
        assert np.mean([answer.label is not None for answer in reader.predict_bitmaps(known)]) > 0.9


@pytest.mark.parametrize("name", ["features.npz", "symbols.onnx"])
def test_a_damaged_file_is_named(instant, starter_set, name, tmp_path):
    shutil.copytree(instant.folder, "broken")
    (tmp_path / "broken" / name).write_bytes((instant.folder / name).read_bytes()[:5000])
    with pytest.raises(InkcalcError, match=name):
        Model("broken").predict(starter.row(["3"]))
    with pytest.raises(InkcalcError, match=name):
        train_model(starter_set, "model", Plan(start="broken"))


def test_the_backbones_lessons_pair_drawings_of_one_symbol():
    from inkcalc.augment import originals
    from inkcalc.train.backbone.inventing import Inventor
    from inkcalc.train.backbone.lessons import Lessons
    from inkcalc.train.backbone.sources import Source

    glyphs = [originals.of_dataset(starter.samples([label], 8)) for label in (*DIGITS, *OPERATORS)]
    inventor = Inventor(glyphs, np.random.default_rng(0))
    invented = [one for _ in range(4) for one in inventor.marked() + inventor.paired()]
    lessons = Lessons([Source(glyphs, 1, 0.5, 0.5), Source(invented, 1, 0, 1)], seed=0)
    batch, resumed = list(lessons.batches(0, 2))[1], next(lessons.batches(1, 2))
    assert np.array_equal(batch["pixels"], resumed["pixels"])
    features = backbone.features(np.rint(batch["pixels"] * 255).astype(np.uint8))
    symbols, cosines = batch["classes"] * 8 + batch["poses"], features @ features.T
    np.fill_diagonal(cosines, -1)
    assert np.mean(symbols[cosines.argmax(1)] == symbols) > 0.6
