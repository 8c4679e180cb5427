from dataclasses import asdict

import numpy as np
import pytest
from scipy import ndimage

from inkcalc.augment import kernel, starter
from inkcalc.augment.bitmaps import Augmenter, batches
from inkcalc.augment.settings import Settings
from inkcalc.symbols import SETS

NONE = dict.fromkeys(asdict(Settings()), 0)
DATA = starter.samples(SETS["default"], 6)


def varied(label, count=400, **amounts):
    data = starter.samples([label], 1)
    settings = Settings(**NONE | amounts) if amounts else None
    return data.images[0], Augmenter(data, settings).variants(np.zeros(count, int))


def angle(image):
    rows, columns = np.nonzero(image)
    spread = np.cov([columns, rows], aweights=image[rows, columns])
    return np.degrees(np.arctan2(2 * spread[0, 1], spread[0, 0] - spread[1, 1]) / 2)


@pytest.mark.parametrize("seed", range(5))
def test_the_warp_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    image, knots = DATA.images[rng.integers(len(DATA))], rng.normal(0, 1, (2, 6, 6)).astype(np.float32)
    matrix = (np.eye(2, 3) + rng.normal(0, 0.15, (2, 3))).astype(np.float32)
    at, out = np.empty((2, 28 * 32), np.float32), np.zeros(32 * 32, np.float32)
    kernel.sampling_map(matrix, knots, kernel.elastic_basis(), at, np.empty(6 * 32, np.float32))
    kernel.resample(np.pad(image, 2).astype(np.float32).ravel(), at, np.empty(28 * 32, np.int32), out)

    near = np.exp(-((np.arange(28)[:, None] - np.linspace(0, 27, 6)) ** 2) / (2 * 4.5**2))
    near /= np.linalg.norm(near, axis=1, keepdims=True)
    y, x = np.mgrid[:28, :28] - 13.5
    xs, ys = (m[0] * x + m[1] * y + m[2] + 13.5 + near @ k @ near.T for m, k in zip(matrix, knots, strict=True))
    reference = ndimage.map_coordinates(image.astype(float), [ys, xs], order=1, mode="grid-constant")
    assert np.abs(out.reshape(32, 32)[2:30, 2:30] - reference).max() < 0.1


def test_a_rotated_variant_is_one_of_scipys_rotations():
    image, made = varied("7", 10, rotation=10)
    turned = np.array([ndimage.rotate(image.astype(float), a / 10, reshape=False, order=1) for a in range(-100, 101)])
    assert all(np.abs(turned - one).max((1, 2)).min() < 4 for one in made)


def test_with_everything_off_nothing_changes():
    image, made = varied("8", **NONE)
    assert (made == image).all()


@pytest.mark.parametrize("name", NONE)
def test_each_change_acts_on_its_own(name):
    image, made = varied("8", **{name: getattr(Settings(), name)})
    assert np.abs(made.astype(int) - image).mean() > 0.8


def test_rotation_stays_within_the_class_limit():
    image, made = varied("minus", rotation=90)
    assert 8 < max(abs(angle(one) - angle(image)) for one in made) < 10.6


def test_division_keeps_its_dots_under_strong_changes():
    _, made = varied("div", 2000, rotation=15, scale=0.3, elastic=2, pen=1, shift=4, shear=0.3)
    assert {ndimage.label(one >= kernel.SOLID, np.ones((3, 3)))[1] for one in made} == {3}


def test_no_ink_reaches_the_edge():
    made = Augmenter(DATA, Settings(shift=6, scale=0.4, noise=0)).variants(np.arange(len(DATA)).repeat(30))
    assert max(made[:, [0, -1]].max(), made[:, :, [0, -1]].max()) <= kernel.SOLID


def test_bytes_depend_on_the_seed_and_not_on_the_workers():
    parents = np.arange(3000) % len(DATA)
    one, many, other = (Augmenter(DATA, None, *how).variants(parents) for how in ((1, 1), (1, 5), (2, 1)))
    assert (one == many).all()
    assert (one != other).any((1, 2)).all()


def test_batches_feed_tf_data():
    import tensorflow as tf

    shapes = (tf.TensorSpec((64, 28, 28), tf.uint8), tf.TensorSpec((64,), tf.int64))
    supply = tf.data.Dataset.from_generator(lambda: batches(DATA, 64), output_signature=shapes)
    labels = np.concatenate([labels for _, labels in supply.take(64)])
    assert np.bincount(labels).tolist() == [256] * 16
