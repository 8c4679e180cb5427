"""Each export is opened by its real consumer, and by inkcalc again."""

import gzip
import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import idx2numpy
import numpy as np
import pytest
from sets import rich_set, tree

from inkcalc.augment.grow import grow
from inkcalc.collector.importing import merge
from inkcalc.data import store
from inkcalc.data.terms import set_terms
from inkcalc.loading import load
from inkcalc.train.export import FORMATS, export


def described(data, form):
    """Everything about each sample that the format can hold."""
    by_file = {sample.file: image.tobytes() for image, sample in zip(data.images, data.samples, strict=True)}
    found = []
    for image, sample in zip(data.images, data.samples, strict=True):
        fields = store.Record.of(image, sample).fields()
        if form in ("npz", "idx"):
            fields = {
                name: value for name, value in fields.items() if name not in ("strokes", "times", "pressures", "pad")
            }
        found.append(repr((sample.label, fields, image.tobytes(), sample.parent and by_file[sample.parent])))
    return sorted(found)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("form", FORMATS)
def test_exporting_and_importing_gives_the_same_set(form, seed):
    before = load(rich_set("set", seed))
    assert export("set", "out", form, seed=seed) == {"train": 36, "val": 6, "test": 6}
    assert merge(["out"], "again").added == 48
    assert described(load("out"), form) == described(load("again"), form) == described(before, form)
    assert merge(["out"], "set").added == 0


@pytest.mark.parametrize("form", ["npz", "idx", "folders", "huggingface"])
def test_pictures_from_elsewhere_are_known_again(form):
    export(tree("set", "cross times 3 10"), "out", form)
    assert load("out").classes == load("set").classes
    assert merge(["out"], "set").added == 0


def test_times_and_pressures_are_written_in_each_formats_own_way():
    sample = load(rich_set("set")).samples[0]
    export("set", "lines", "ndjson")
    first = json.loads(Path("lines/test.ndjson").read_text("utf-8").splitlines()[0])
    assert first["drawing"][0] == [*sample.strokes[0].T.tolist(), sample.pen.times[0].tolist()]
    export("set", "ink", "inkml")
    root = ElementTree.parse("ink/test/7-000000.inkml")
    assert [channel.get("name") for channel in root.iterfind(".//{*}channel")] == list("XYTF")
    assert float(root.findtext("{*}trace").split(",")[1].split()[3]) == sample.pen.pressures[0][1]


def test_the_owners_terms_go_into_the_data_card_as_text():
    set_terms(rich_set("set"), asker="Hill School", terms="CC0 <img src=x>")
    export("set", "out", "huggingface")
    card = Path("out/README.md").read_text("utf-8")
    assert "Hill School" in card
    assert r"CC0 \<img src=x\>" in card


def test_writers_are_held_out_and_only_training_has_variants(starter_set):
    grow(starter_set, "grown", 960)
    assert export("grown", "out")["test"] == 32
    with np.load("out/data.npz") as arrays:
        assert not set(arrays["writers_train"]) & {*arrays["writers_val"], *arrays["writers_test"]}


def test_an_independent_idx_reader(starter_set):
    export(starter_set, "out", "idx", held_out=0)
    with gzip.open("out/train-images-idx3-ubyte.gz") as images, gzip.open("out/train-labels-idx1-ubyte.gz") as labels:
        assert (idx2numpy.convert_from_file(images) == load(starter_set).images).all()
        assert (idx2numpy.convert_from_file(labels) == load(starter_set).labels()).all()


def test_keras(starter_set):
    import keras

    export(starter_set, "out", "folders")
    found = keras.utils.image_dataset_from_directory("out/train", color_mode="grayscale", image_size=(28, 28))
    assert len(found.class_names) == 16
    assert np.median(next(iter(found))[0]) == 255


def test_hugging_face_datasets(starter_set, tmp_path):
    export(starter_set, "out", "huggingface")
    script = "import datasets; d = datasets.load_dataset('imagefolder', data_dir='out'); "
    script += "print(sorted(d.num_rows.items()), d['test'][0]['image'].size, len(set(d['train']['label']))); "
    script += (
        "t = datasets.load_dataset('out')['test']; print(t.features['label'].int2str(t[-1]['label']), t[-1]['label'])"
    )
    offline = os.environ | {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=offline)
    assert done.stdout.strip() == "[('test', 32), ('train', 128), ('validation', 32)] (28, 28) 16\nrp 15", done.stderr
