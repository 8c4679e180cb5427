import numpy as np
import pytest

from inkcalc.augment.grow import grow
from inkcalc.data import splits
from inkcalc.data.dataset import Dataset
from inkcalc.loading import load


@pytest.fixture(scope="module")
def grown(starter_set, tmp_path_factory):
    out = tmp_path_factory.mktemp("grown") / "out"
    grow(starter_set, out, 800)
    return out


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("writers", [True, False])
def test_relatives_never_straddle_a_split(starter_set, grown, seed, writers):
    data = Dataset.joined([load(grown), load(starter_set)])
    for sample in [] if writers else data.samples:
        sample.writer = ""
    for parts in (splits.split(data, seed), splits.folds(data, 3, seed)):
        homes = {}
        for image, sample, part in zip(data.images, data.samples, parts, strict=True):
            for key in (image.tobytes(), (sample.source, sample.parent or sample.file), sample.writer):
                assert not key or homes.setdefault(key, part) == part
        assert all(len(set(data.labels()[parts == part])) == 16 for part in range(3))


def test_every_class_keeps_training_samples(starter_set):
    data = load(starter_set)
    for sample in data.samples:
        sample.writer = sample.label
    assert (splits.split(data) == splits.TRAIN).all()


def test_mnists_test_part_is_never_trained_on(real):
    data = load(real / "mnist")
    tested = np.array(["t10k" in sample.file for sample in data.samples])
    assert ((splits.split(data) == splits.TEST) == tested).all()
