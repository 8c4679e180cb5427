import multiprocessing
import pickle
from dataclasses import asdict, replace

import cv2
import numpy as np
import pytest
from PIL import Image
from scipy import ndimage

from inkcalc import Augmenter, Dataset, InkcalcError, Settings, batches, bitmap, load
from inkcalc.augment import photos, starter
from inkcalc.symbols import SETS

NONE = {name: 0 for name in asdict(Settings()) if name != "strength"}
DATA = starter.samples(SETS["default"], 6)
both_forms = pytest.mark.parametrize("form", ["strokes", "pictures"])


def given(data, form):
    return data if form == "strokes" else Dataset(data.images, [replace(s, strokes=None) for s in data.samples])


def varied(label, form, count=400, **amounts):
    data = given(starter.samples([label], 1), form)
    settings = Settings(**NONE | amounts) if amounts else None
    return data.images[0], Augmenter(data, settings).variants(np.zeros(count, int))


def angle(image):
    rows, columns = np.nonzero(image)
    spread = np.cov([columns, rows], aweights=image[rows, columns])
    return np.degrees(np.arctan2(2 * spread[0, 1], spread[0, 0] - spread[1, 1]) / 2)


def bow(image):
    """How many pixels the middle of an upright stroke lies to the right of its ends."""
    rows, columns = np.nonzero(image > 128)
    return -np.polyfit((rows - rows.mean()) / np.ptp(rows) * 2, columns, 2)[0]


def making(images):
    """What could give away how bitmaps were made: the share of their ink that is grey, and how much ink there is."""
    values = images / 255
    return (values * (1 - values)).sum() / values.sum(), values.mean()


@both_forms
@pytest.mark.parametrize("size", [16, 28, 45, 128])
def test_variants_are_fitted_and_centred_as_originals_are(form, size):
    made = Augmenter(given(DATA, form), size=size).variants(np.arange(len(DATA)).repeat(3))
    assert made.shape[1:] == (size, size)
    for image in made:
        rows, columns = np.nonzero(image)
        assert max(np.ptp(rows), np.ptp(columns)) + 1 == round(size * 20 / 28)
        off_centre = np.abs(np.average([rows, columns], 1, image[rows, columns]) - size / 2).max()
        assert off_centre < 0.51 or min(rows.min(), columns.min()) == 1 or max(rows.max(), columns.max()) == size - 2


@pytest.mark.parametrize("name", ["crohme/test2013.zip", "symbols/operators.zip", "symbols/mdas.zip"])
def test_real_variants_are_as_sharp_and_as_heavy_as_their_originals(real, name):
    data = load(real / name)
    data = data.take(np.random.default_rng(0).permutation(len(data))[:1000])
    assert making(Augmenter(data).variants()) == pytest.approx(making(data.images), rel=0.12)


@both_forms
def test_with_everything_off_a_sample_is_drawn_as_it_was(form):
    made = Augmenter(given(DATA, form), Settings(**NONE)).variants().astype(int)
    shifted = [np.roll(made, (down, across), (1, 2)) for down in (-1, 0, 1) for across in (-1, 0, 1)]
    differences = np.abs(np.array(shifted) - DATA.images).mean((2, 3)).min(0)
    assert differences.mean() < {"strokes": 3.5, "pictures": 6}[form]


@both_forms
@pytest.mark.parametrize("name", NONE)
def test_each_setting_acts_on_its_own(form, name):
    still, made = (varied("8", form, **{name: amount})[1] for amount in (0, getattr(Settings(), name) or 1))
    assert (still == still[0]).all()
    assert (made != still).any((1, 2)).mean() > 0.4


@both_forms
def test_rotation_stays_within_the_class_limit_and_says_so(form):
    image, made = varied("minus", form, rotation=90)
    assert 8 < max(abs(angle(one) - angle(image)) for one in made) < 12
    assert Augmenter(starter.samples(["minus", "8"], 1), Settings(rotation=12)).capped == {"minus": 10}


@both_forms
def test_division_keeps_its_dots_and_six_its_loop_under_strong_changes(form):
    strong = asdict(Settings(hand=2, elastic=2, pen=0.8))
    pieces = [ndimage.label(one > 102, np.ones((3, 3)))[1] for one in varied("div", form, 1000, **strong)[1]]
    holes = [ndimage.label(one <= 102)[1] - 1 for one in varied("6", form, 1000, **strong)[1]]
    assert min(pieces) == 3
    assert min(holes) == 1


@both_forms
def test_brackets_do_not_flatten_nor_a_line_bend(form):
    assert max(map(bow, varied("lp", form)[1])) < -1
    assert min(map(bow, varied("rp", form)[1])) > 1
    line = [np.array([[0.0, 0], [0, 100]])]
    made = Augmenter([line if form == "strokes" else bitmap.from_strokes(line)], labels=["1"]).variants([0] * 400)
    assert np.percentile(np.abs([bow(one) for one in made]), 95) < 1


@pytest.mark.parametrize("gap", [7, 9, 11])
def test_strokes_that_run_together_in_a_picture_are_traced_apart(gap):
    hairpin = [np.array([[0.0, 0], [0, 100], [gap, 100], [gap, 0]]), np.array([[0.0, 0], [-60, 0], [-60, 100]])]
    augmenter = Augmenter([bitmap.from_strokes(hairpin)], Settings(**NONE | {"hand": 0.01}))
    lengths = [sum(np.hypot(*np.diff(s, axis=0).T).sum() for s in one) for one in augmenter.strokes([0] * 100, 0)]
    # The symbol is 18 pixels high, and its pen travels 3.7 times that; 2.6 times if the two lines are taken for one.
    assert np.percentile(lengths, 70) > 3.2 * 18


def test_a_filled_shape_stays_filled_beside_a_thin_stem():
    note = np.zeros((120, 120), np.uint8)
    cv2.ellipse(note, (50, 90), (24, 17), -20, 0, 360, 255, -1)
    cv2.line(note, (71, 85), (71, 10), 255, 4)
    augmenter = Augmenter([note])
    made = augmenter.variants([0] * 300)
    depths = np.array([ndimage.distance_transform_edt(one > 127).max() for one in [augmenter.originals[0], *made]])
    assert np.percentile(depths[1:], 5) > 0.65 * depths[0]
    assert np.mean([ndimage.label(one <= 102)[1] > 1 for one in made]) < 0.02


def test_a_dot_stays_the_dot():
    assert (Augmenter([[[(5, 5)]], bitmap.dot()]).variants([0, 1, 0]) == bitmap.dot()).all()


def test_no_ink_reaches_the_edge():
    made = Augmenter(DATA, Settings(shift=6)).variants(np.arange(len(DATA)).repeat(30))
    assert made[:, [0, -1]].max() == made[:, :, [0, -1]].max() == 0


@pytest.mark.parametrize("seed", range(6))
def test_any_ink_at_any_settings_gives_a_bitmap(seed):
    rng = np.random.default_rng(seed)
    drawings = [
        [
            rng.normal(0, 10.0 ** rng.integers(-6, 9), (rng.integers(1, 60), 2)) * rng.integers(2, size=2)
            for _ in range(n)
        ]
        for n in rng.integers(1, 30, 40)
    ]
    pictures = [np.pad(rng.random(rng.integers(4, 90, 2)) < share, 3) for share in rng.uniform(0.2, 1, 40)]
    wild = Settings(180, 1, 1, 6, 4, 1, 0.5, 3)
    made = Augmenter(drawings + pictures, wild, size=int(rng.integers(16, 129))).variants(np.arange(80).repeat(5))
    assert made.any((1, 2)).all()
    assert made[:, [0, -1]].max() == made[:, :, [0, -1]].max() == 0


def test_plain_arrays_of_any_kind_give_the_same_originals():
    dark = photos.enlarged(DATA.images[20])
    kinds = [dark, dark[..., 0], 255 - dark[..., :1], dark.transpose(2, 0, 1) / 255, (dark[..., 0] - 120.0) / 50]
    clear = np.dstack([np.zeros_like(dark), 255 - dark[..., 0]])  # black ink on nothing, as a canvas gives it
    kinds += [clear, clear / 255, Image.fromarray(clear), Image.fromarray(dark)]
    originals = Augmenter(kinds).originals.astype(int)
    assert np.abs(originals - originals[0]).max() <= 2
    assert (Augmenter([[stroke.tolist() for stroke in DATA.samples[20].strokes]]).originals == DATA.images[20]).all()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"data": []}, "at least one"),
        ({"data": [DATA.images[0], np.zeros((28, 28))]}, "sample 1: blank"),
        ({"data": [np.zeros(784)]}, "its shape is"),
        ({"data": [{"image": 1}]}, "a dict is neither"),
        ({"data": DATA.images, "labels": [1]}, "one for each"),
        ({"data": DATA, "size": 129}, "from 16 to 128"),
    ],
)
def test_what_cannot_be_augmented_is_named(arguments, said):
    with pytest.raises(InkcalcError, match=said):
        Augmenter(**arguments)


def test_each_call_gives_new_variants_unless_they_are_numbered():
    parents, one = np.arange(3000) % len(DATA), Augmenter(DATA, seed=1, workers=1)
    first, second = one.variants(parents), one.variants(parents)
    assert (first != second).any((1, 2)).mean() > 0.99
    assert (Augmenter(DATA, seed=1, workers=5).variants(parents) == first).all()
    assert (Augmenter(DATA, seed=2).variants(parents) != first).any((1, 2)).mean() > 0.99
    assert (pickle.loads(pickle.dumps(one)).variants(parents[100:], first=100) == first[100:]).all()


def test_a_setting_of_strength_is_that_of_a_call():
    gentle = Augmenter(DATA, Settings(strength=0.5)).variants(first=0)
    assert (gentle == Augmenter(DATA).variants(first=0, strength=0.5)).all()
    assert (gentle != Augmenter(DATA).variants(first=0)).any((1, 2)).mean() > 0.9


def test_a_parent_out_of_range_is_refused():
    with pytest.raises(IndexError):
        Augmenter(DATA).variants([len(DATA)])


def test_spawned_workers_do_not_repeat_each_other():
    augmenter = Augmenter(DATA)
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        made = pool.map(augmenter.__getitem__, [50] * 4, 1)
    assert len({image.tobytes() for image, _ in made}) == 4
    assert {label for _, label in made} == {DATA.labels()[50]}


def test_batches_feed_tf_data():
    import tensorflow as tf

    shapes = (tf.TensorSpec((64, 28, 28), tf.uint8), tf.TensorSpec((64,), tf.int64))
    supply = tf.data.Dataset.from_generator(lambda: batches(DATA, 64), output_signature=shapes)
    labels = np.concatenate([labels for _, labels in supply.take(64)])
    assert np.bincount(labels).tolist() == [256] * 16
