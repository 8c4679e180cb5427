import cv2
import numpy as np
import pytest
from helpers import difference, written

from inkcalc import bitmap
from inkcalc.augment import photos, starter
from inkcalc.data import cleaning
from inkcalc.symbols import SETS


@pytest.mark.parametrize("label", SETS["default"])
def test_a_bitmap_is_fitted_and_centred_as_mnist_is(label):
    for image in starter.samples([label], 5).images:
        rows, columns = np.nonzero(image)
        assert max(np.ptp(rows), np.ptp(columns)) + 1 == 20
        assert np.abs(np.average([rows, columns], 1, image[rows, columns]) - 14).max() < 1.6


def test_scale_and_place_do_not_matter():
    strokes = written("÷")
    moved = [stroke * 0.003 + 5e4 for stroke in strokes]
    assert np.abs(bitmap.from_strokes(strokes).astype(int) - bitmap.from_strokes(moved)).mean() < 1


def test_a_dot_stays_a_dot():
    disc = np.hypot(*np.mgrid[-20:20, -20:20]) < 17
    for image in (bitmap.from_strokes([np.array([[3.0, 4]])]), cleaning.from_grey(disc * 255)):
        assert 8 < np.count_nonzero(image) < 40


@pytest.mark.parametrize("seed", range(8))
def test_a_shadow_is_not_ink(seed):
    clean = photos.enlarged(bitmap.from_strokes(written("3")))
    shaded = photos.degraded(clean, "lighting", 0.55, np.random.default_rng(seed))
    assert difference(cleaning.from_grey(shaded[..., 0]), cleaning.from_grey(clean[..., 0])) < 6


@pytest.mark.parametrize("side", [16, 32])
def test_a_bold_symbol_that_fills_its_picture_is_not_taken_for_a_sheet(side):
    for image in starter.samples(list("023589"), 20).images:
        left, top, width, height = cv2.boundingRect(bold := cv2.dilate(image, np.ones((3, 3))))
        tight = cv2.resize(
            bold[top : top + height, left : left + width], (side - 4, side), interpolation=cv2.INTER_AREA
        )
        assert not cleaning.ink_in(np.pad(tight, ((0, 0), (2, 2))))[1]
