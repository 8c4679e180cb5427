import numpy as np
import pytest
from scipy import ndimage

from inkcalc.augment import starter
from inkcalc.symbols import SETS
from inkcalc.train.classifier import warp

IMAGES = starter.samples(SETS["default"], 6).images


@pytest.mark.parametrize("seed", range(5))
def test_the_warp_agrees_with_scipy(seed):
    rng = np.random.default_rng(seed)
    image, knots = IMAGES[rng.integers(len(IMAGES))], rng.normal(0, 1, (2, 6, 6)).astype(np.float32)
    matrix = (np.eye(2, 3) + rng.normal(0, 0.15, (2, 3))).astype(np.float32)
    at, out = np.empty((2, 28 * 32), np.float32), np.zeros(32 * 32, np.float32)
    warp.sampling_map(matrix, knots, warp.elastic_basis(), at, np.empty(6 * 32, np.float32))
    warp.resample(np.pad(image, 2).astype(np.float32).ravel(), at, out)

    near = np.exp(-((np.arange(28)[:, None] - np.linspace(0, 27, 6)) ** 2) / (2 * 4.5**2))
    near /= np.linalg.norm(near, axis=1, keepdims=True)
    y, x = np.mgrid[:28, :28] - 13.5
    xs, ys = (m[0] * x + m[1] * y + m[2] + 13.5 + near @ k @ near.T for m, k in zip(matrix, knots, strict=True))
    reference = ndimage.map_coordinates(image.astype(float), [ys, xs], order=1, mode="grid-constant")
    assert np.abs(out.reshape(32, 32)[2:30, 2:30] - reference).max() < 0.1


def test_a_bitmaps_warp_depends_on_its_number_and_not_on_its_batch():
    ones = np.ones(len(IMAGES))
    whole = warp.warped(IMAGES, ones / 5, ones, 1.0, 7, 0)
    assert (warp.warped(IMAGES[40:], ones[40:] / 5, ones[40:], 1.0, 7, 40) == whole[40:]).all()


def test_wide_and_narrow_pens_come_out_alike():
    wide, ones = ndimage.grey_dilation(IMAGES, (1, 2, 2)), np.ones(len(IMAGES))
    after = [warp.warped(images, ones / 5, ones, 1.0, 7, 0).mean() for images in (wide, IMAGES)]
    assert wide.mean() / IMAGES.mean() > 1.35
    assert after[0] / after[1] < 1.18
