"""Each exported model runs in its real runtime, in a process that cannot import inkcalc."""

import json
import shutil
import subprocess
import sys
import zipfile
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import onnx
import pytest
from helpers import contents, missing, program, run, run_json

from inkcalc import InkcalcError, Model, Plan, export_model, load, model, train_model
from inkcalc.augment import starter
from inkcalc.data import store
from inkcalc.model.memory import Memory
from inkcalc.train.backend import seed_keras
from inkcalc.train.classifier.recipes import RECIPES
from inkcalc.train.export import keras_file, litert_file, probes

ELSEWHERE = """
import runpy, sys
import numpy as np
sys.modules["inkcalc"] = None
for folder in sys.argv[1:]:
    sys.path.insert(0, folder)
    probabilities = runpy.run_path(folder + "/check.py", run_name="__main__")["probabilities"]
    np.save(folder + ".npy", [probabilities(image) for image in np.load("images.npy")])
"""
FIRMWARE = """
#include <stdio.h>
#include "model.h"
int main(void) {
    fwrite(inkcalc_model, 1, sizeof inkcalc_model, stdout);
    fwrite(inkcalc_test_inputs[1], 1, 28 * 28, stdout);
    fwrite(inkcalc_test_outputs[1], 1, INKCALC_CLASS_COUNT, stdout);
    fprintf(stderr, "%s", inkcalc_classes[inkcalc_test_answers[1]]);
    for (int at = 0; at < INKCALC_CLASS_COUNT; at++) fprintf(stderr, "\\n%s", inkcalc_glyphs[at]);
    return (uintptr_t)inkcalc_model % 16;
}
"""
AWKWARD_GLYPH = '★"*/\\??/'


@pytest.fixture(scope="module")
def instant(tmp_path_factory):
    folder = tmp_path_factory.mktemp("instant")
    for sample in starter.samples(["add", "minus", "mul", "lp", "rp", "caret"], 5).samples:
        store.save(folder / "data", sample.label, store.Record(sample.strokes, sample.writer, "pen"))
    return train_model(folder / "data", folder / "model", Plan("instant"))


@pytest.fixture(scope="module")
def with_header(tmp_path_factory):
    """The shipped network as LiteRT and as C, with a glyph that would end a string, a comment or make a trigraph."""
    folder = tmp_path_factory.mktemp("header")
    shutil.copytree(model.SHIPPED, folder / "model", ignore=shutil.ignore_patterns("reader", "photo", "backbone"))
    (folder / "model/symbols.tsv").write_text(f"name\tglyph\ncaret\t{AWKWARD_GLYPH}\n", "utf-8")
    return Path(export_model(folder / "model", folder / "out", header=True)["folder"])


def elsewhere(images, *folders):
    """Each export's own check must pass. Returns what its program makes of `images`."""
    np.save("images.npy", images)
    done = subprocess.run([sys.executable, "-B", "-c", ELSEWHERE, *folders], capture_output=True, text=True)
    assert done.stdout.count("All 12 vectors pass.") == len(folders), done.stderr
    return [np.load(f"{folder}.npy") for folder in folders]


@pytest.mark.parametrize("form", ["onnx", "keras"])
def test_a_float_export_answers_as_the_original(form, instant):
    images, originals = starter.samples(["7", "add", "caret"], 1).images, [model.shipped(), instant]
    folders = [export_model(one.folder, form=form)["folder"] for one in originals]
    for original, found in zip(originals, elsewhere(images, *folders), strict=True):
        assert np.allclose(found, np.exp(original.scores(images)), atol=1e-3)


def accuracies(original, folder, data):
    """Of the original, and of its LiteRT export in the real runtime."""
    if not find_spec("ai_edge_litert"):
        missing("ai-edge-litert is not installed")
    data = data.where(lambda sample: sample.label in original.classes)
    outputs = original.scores(data.images), *elsewhere(data.images, folder)
    return [np.mean(one.argmax(1) == data.labels(original.classes)) for one in outputs]


def test_litert_is_within_half_a_point_of_the_shipped_model(with_header, validation_ink):
    before, after = accuracies(model.shipped(), with_header, load(validation_ink))
    assert after > before - 0.005


def test_litert_is_within_half_a_point_on_symbols_unlike_the_synthetic_ones(real):
    with zipfile.ZipFile(real / "strokes/omniglot.zip") as archive:
        rows = [json.loads(line) for line in archive.open("omniglot-strokes.jsonl") if b"Sanskrit" in line]
    taught = sorted({row["writer"] for row in rows})[:5]
    for file, wanted in (("taught.ndjson", True), ("strangers.ndjson", False)):
        Path(file).write_text("\n".join(json.dumps(row) for row in rows if (row["writer"] in taught) == wanted))
    made = train_model("taught.ndjson", "model", Plan("instant", mnist=False))
    found = export_model("model", form="litert", check="strangers.ndjson")
    before, after = accuracies(made, found["folder"], load("strangers.ndjson"))
    assert after > before - 0.005 > 0.9
    assert found["check"]["original"]["accuracy"] == pytest.approx(before)
    assert found["check"]["exported"]["accuracy"] == pytest.approx(after, abs=0.004)
    operators = Path(found["folder"], "README.md").read_text("utf-8").partition("register these")[2]
    assert "ELU, FULLY_CONNECTED" in operators  # in alphabetical order, so no EXP: microcontrollers lack it in int8


@pytest.mark.parametrize("recipe", ["default", "lenet", "deep-cnn"])
def test_every_recipes_layers_convert_and_the_default_is_small(recipe, tmp_path):
    seed_keras(0)
    network, images = RECIPES[recipe].network(101), probes.drawings().images[::20]
    head = network.get_layer("classes")
    spread = np.std(network(model.inputs_of(images))[0])
    head.set_weights([weights * 2 / spread for weights in head.get_weights()])  # so that it has opinions
    network.save_weights(tmp_path / model.WEIGHTS)
    features = np.asarray(network(model.inputs_of(images))[1])
    Memory(np.resize(features, (101, features.shape[1])), features).save(tmp_path)
    classes = [f"c{number}" for number in range(101)]
    model.write_manifest(tmp_path / model.MANIFEST, classes=classes, prior=[1.0] * 101, recipe=recipe)
    converted = litert_file.convert(Model(tmp_path), images)
    expected = np.asarray(keras_file.classifier(Model(tmp_path))(model.inputs_of(images)))
    assert np.abs(converted.probabilities(images) - expected).max() < 0.05 < expected.max()
    assert recipe != "default" or len(converted.content) < 300_000


@pytest.mark.parametrize("language", [["c", "-std=c11"], ["c++", "-std=c++11"]])
def test_the_header_compiles_to_the_same_bytes(language, with_header):
    Path("firmware.c").write_text(FIRMWARE)
    flags = ["-Wall", "-Wextra", "-Werror", "-pedantic", f"-I{with_header}"]
    subprocess.run([program("cc"), "-x", *language, *flags, "firmware.c", "-o", "firmware"], check=True)
    done = subprocess.run(["./firmware"], capture_output=True, check=True)
    vector = json.loads((with_header / "test-vectors.json").read_text())["vectors"][1]
    numbers = np.concatenate([np.ravel(vector["bitmap"]), np.round(256 * np.array(vector["probabilities"]))]) - 128
    assert done.stdout == (with_header / "model.tflite").read_bytes() + numbers.astype(np.int8).tobytes()
    answer, *glyphs = done.stderr.decode().split("\n")
    assert (answer, glyphs[model.shipped().classes.index("caret")]) == (vector["answer"], AWKWARD_GLYPH)


def test_onnx_carries_its_classes_and_needs_no_tensorflow():
    script = (
        "import sys; sys.modules.update(tensorflow=None, keras=None, onnx=None); import inkcalc.cli.main as m; m.main()"
    )
    subprocess.run([sys.executable, "-c", script, "export", "shipped", "-o", "named.onnx"], check=True)
    loaded = onnx.load("named.onnx")
    onnx.checker.check_model(loaded, full_check=True)
    assert json.loads({one.key: one.value for one in loaded.metadata_props}["classes"]) == model.shipped().classes
    assert [[one.name for one in side] for side in (loaded.graph.input, loaded.graph.output)] == [
        ["pixels"],
        ["probabilities"],
    ]
    vectors = json.loads((file := Path("named-onnx/test-vectors.json")).read_text())
    vectors["vectors"][3]["bitmap"] = vectors["vectors"][4]["bitmap"]
    file.write_text(json.dumps(vectors))
    done = subprocess.run([sys.executable, "named-onnx/check.py"], capture_output=True, text=True)
    assert (done.returncode, done.stdout.count("Vector"), done.stderr) == (1, 3, "Vector 3: the bitmap differs\n")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"out": "notes"}, "already exists"),
        ({"out": "notes/mine.onnx"}, "already exists"),
        ({"out": "model/out"}, "is inside"),
        ({"out": "model/out.onnx"}, "is inside"),
        ({"out": "out.keras", "form": "onnx"}, "ends in .onnx"),
        ({"form": "npz"}, "format is one of onnx, keras, litert"),
        ({"form": "onnx", "header": True}, "needs the format litert"),
        ({"check": "nowhere"}, "does not exist"),
    ],
)
def test_a_refusal_writes_nothing(arguments, message, instant, tmp_path):
    shutil.copytree(instant.folder, "model")
    Path("notes").mkdir()
    Path("notes/mine.onnx").write_text("mine")
    before = contents(tmp_path)
    with pytest.raises(InkcalcError, match=message):
        export_model("model", **arguments)
    assert contents(tmp_path) == before


def test_weights_from_another_model_are_noticed(with_header):
    mixed = Model(shutil.copytree(with_header.with_name("model"), "mixed"))
    RECIPES[mixed.facts["recipe"]].network(len(mixed.classes)).save_weights(mixed.folder / model.WEIGHTS)
    with pytest.raises(InkcalcError, match="does not answer as mixed does"):
        export_model("mixed", form="keras")
    assert not Path("mixed-keras").exists()


def test_the_command_tells_a_model_from_a_data_set(instant, starter_set):
    assert run_json("export", instant.folder)["file"] == f"{instant.folder.name}-onnx/model.onnx"
    assert "not a model folder" in run("export", starter_set, "--format", "keras", code=1).stderr
