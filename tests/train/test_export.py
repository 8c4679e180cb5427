"""Each export is opened by its real consumer, and by inkcalc again."""

import gzip
import os
import subprocess
import sys

import idx2numpy
import numpy as np
import pytest

from inkcalc.augment.grow import grow
from inkcalc.loading import load
from inkcalc.train.export import FORMATS, export


@pytest.mark.parametrize("form", FORMATS)
def test_it_loads_again(starter_set, form):
    assert export(starter_set, "out", form) == {"train": 128, "val": 32, "test": 32}
    before, after = load(starter_set), load("out")
    assert (sorted(after.labels()), after.skipped) == (sorted(before.labels()), [])
    assert np.abs(after.images.mean(0) - before.images.mean(0)).mean() < 3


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
    script += "print(sorted(d.num_rows.items()), d['test'][0]['image'].size, len(set(d['train']['label'])))"
    offline = os.environ | {"HF_HOME": str(tmp_path / "cache"), "HF_HUB_OFFLINE": "1"}
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, env=offline)
    assert done.stdout.strip() == "[('test', 32), ('train', 128), ('validation', 32)] (28, 28) 16", done.stderr
