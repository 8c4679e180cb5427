"""The same digits, in each of the forms that people bring."""

import gzip
import io
import json
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest
from helpers import difference
from PIL import Image, ImageOps
from sets import digits, idx, rich_set, write

from inkcalc.data import cleaning, store
from inkcalc.errors import InkcalcError
from inkcalc.formats import png
from inkcalc.loading import load, workers

IMAGES, LABELS = digits().images, digits().labels()
FLAT = IMAGES.reshape(len(IMAGES), -1)


def assert_the_digits(found, exact=True):
    assert ([sample.label for sample in found.samples], found.skipped) == (list(map(str, LABELS)), [])
    if exact:
        assert np.array_equal(found.images, IMAGES)
    else:
        assert max(map(difference, found.images, IMAGES)) < 12


ARRAYS = {
    "from 0 to 1": IMAGES / 255,
    "from -1 to 1": IMAGES / 127.5 - 1,
    "standardised": np.float32((IMAGES / 255 - 0.1307) / 0.3081),
    "standardised one by one": (IMAGES - IMAGES.mean((1, 2), keepdims=True)) / IMAGES.std((1, 2), keepdims=True),
    "16 bits": IMAGES.astype(np.uint16) * 257,
    "flat": FLAT,
    "one channel first": IMAGES[:, None],
    "colours last": np.stack([IMAGES] * 3, 3),
    "colours first": np.stack([IMAGES] * 3, 1),
}


@pytest.mark.parametrize("form", ARRAYS)
def test_arrays(form):
    np.savez("set.npz", images=ARRAYS[form], labels=LABELS)
    assert_the_digits(load("set.npz"))


@pytest.mark.parametrize(("x", "y"), [("X_train", "y_train"), ("train_images", "train_labels"), ("trainX", "trainY")])
def test_every_part_of_an_npz(x, y):
    other = {name.replace("train", "valid"): array[20:] for name, array in ((x, IMAGES), (y, np.eye(10)[LABELS]))}
    np.savez("set.npz", **{x: IMAGES[:20], y: LABELS[:20, None]}, **other, classes=np.array(list("0123456789"), "S"))
    assert_the_digits(found := load("set.npz"))
    assert [sample.split for sample in found.samples] == ["train"] * 20 + ["val"] * 10


def test_a_list_beside_an_npz_names_its_classes():
    np.savez("set.npz", images=IMAGES[:3], labels=[2, 1, 0])
    write("classes.txt", "heart\nstar\nmoon\n")
    assert [sample.label for sample in load("set.npz").samples] == ["moon", "star", "heart"]


def test_lineage_in_an_npz():
    np.savez("set.npz", images=IMAGES[:3], labels=[0, 0, 0], parents=[-1, 0, -1], splits=["val", "val", ""])
    found = load("set.npz").samples
    assert [(s.parent, s.split) for s in found] == [("", "val"), (found[0].file, "val"), ("", "")]
    assert len(load("set.npz", variants=False)) == 2


def test_emnist_is_upright_and_each_set_has_its_own_mapping():
    for name, first in (("letters", 65), ("digits", 48)):
        write(f"set/emnist-{name}-test-images-idx3-ubyte.gz", gzip.compress(idx(IMAGES.transpose(0, 2, 1))))
        write(f"set/emnist-{name}-test-labels-idx1-ubyte.gz", gzip.compress(idx(LABELS + 1)))
        write(f"set/emnist-{name}-mapping.txt", "".join(f"{n + 1} {first + n} 97\n" for n in range(10)))
    found = load("set")
    assert_the_digits(found.take(range(30)))
    assert [found.samples[at].label for at in (30, 59)] == ["cap_a", "cap_j"]


def table(header, rows, delimiter=","):
    return "".join(delimiter.join(map(str, row)) + "\r\n" for row in [*header, *rows])


FIRST, LAST = np.column_stack([LABELS, FLAT]).tolist(), np.column_stack([FLAT, LABELS]).tolist()
TABLES = {
    "kaggle": table([["label", *(f"pixel{n}" for n in range(784))]], FIRST),
    "pandas": table([["", *range(784), "Class"]], [[at, *row] for at, row in enumerate(LAST)]),
    "columns reversed": table([[*(f"pixel{n}" for n in range(783, -1, -1)), "label"]], [row[::-1] for row in FIRST]),
    "numbered header": table([range(785)], FIRST),
    "no header": table([], FIRST),
    "no header, label last": table([], LAST),
    "title, semicolons and decimal commas": "Digits\n\n"
    + table(
        [["Label", *(f"{n // 28}x{n % 28}" for n in range(784))]],
        [[r[0], *(v / 255 for v in r[1:])] for r in FIRST],
        ";",
    ).replace(".", ","),
}


@pytest.mark.parametrize("form", TABLES)
def test_tables_of_pixels(form):
    write("set.csv", TABLES[form].encode("utf-8-sig"))
    assert_the_digits(load("set.csv"))


def test_a_table_with_no_labels():
    write("test.csv", table([[f"pixel{n}" for n in range(784)]], FLAT.tolist()))
    with pytest.raises(InkcalcError, match="no column named label"):
        load("test.csv")


def test_parquet_as_datasets_writes_it():
    import pyarrow
    import pyarrow.parquet

    features = {"label": {"_type": "ClassLabel", "names": list("9876543210")}}
    columns = {"image": [{"bytes": png.write(255 - image), "path": None} for image in IMAGES], "label": 9 - LABELS}
    metadata = {"huggingface": json.dumps({"info": {"features": features}})}
    pyarrow.parquet.write_table(pyarrow.table(columns, metadata=metadata), "test-00000-of-00001.parquet")
    assert_the_digits(load("test-00000-of-00001.parquet"), exact=False)
    shutil.copy("test-00000-of-00001.parquet", "train-00000-of-00001.parquet")
    assert [sample.split for sample in load(".").samples] == ["test"] * 30 + ["train"] * 30


def test_json_arrays_with_times_and_y_pointing_up():
    strokes = [[[x, -y, 1000 + 10 * at] for at, (x, y) in enumerate(s.tolist())] for s in digits().samples[21].strokes]
    write("set.json", json.dumps([{"label": 7, "strokes": strokes, "quality": "good"}], indent=1))
    write("settings.json", '{"name": "unrelated"}')
    upright = load(".", y_up=True)
    assert difference(upright.images[0], IMAGES[21]) < 1 < 10 < difference(load(".").images[0], IMAGES[21])
    assert (upright.samples[0].pen.times[0][:2].tolist(), upright.skipped) == ([0, 10], [])


def framed(picture):
    return {
        "box": ImageOps.expand(picture.crop((4, 4, 108, 108)), 4, 0),
        "box at 28 pixels": ImageOps.expand(picture.resize((26, 26)), 1, 0),
        "box inside a margin": ImageOps.expand(ImageOps.expand(picture, 3, 90), 9, 255),
        "box askew": ImageOps.expand(ImageOps.expand(picture, 2, 0), 9, 255).rotate(
            3, Image.Resampling.BICUBIC, fillcolor=255
        ),
        "white margin round light ink": ImageOps.expand(ImageOps.invert(picture), 12, 255),
        "black corners": picture.rotate(-12, Image.Resampling.BICUBIC, fillcolor=255).rotate(
            12, Image.Resampling.BICUBIC
        ),
        "black corners, enlarged": picture.rotate(-30, Image.Resampling.BICUBIC, fillcolor=255).rotate(
            30, Image.Resampling.BICUBIC, expand=True
        ),
    }


def test_frames_are_no_part_of_the_symbol():
    for image in IMAGES[::2]:
        plain = Image.fromarray(255 - image).resize((112, 112), Image.Resampling.BICUBIC)
        for kind, picture in framed(plain).items():
            assert difference(cleaning.from_grey(np.asarray(picture)), cleaning.from_grey(np.asarray(plain))) < 14, kind


@pytest.mark.parametrize("degrees", [-4, 8])
def test_thin_black_corners(degrees):
    for picture in map(Image.fromarray, 255 - IMAGES):
        black, white = (cleaning.from_grey(np.asarray(picture.rotate(degrees, fillcolor=fill))) for fill in (0, 255))
        assert difference(black, white) < 1


def test_bold_and_square_symbols_are_no_frames():
    ring, square, bars = np.zeros((3, 40, 40), np.uint8)
    ring[(np.hypot(*np.mgrid[-20:20, -20:20]) - 12) ** 2 < 36] = 255
    square[2:-2, 2:-2], square[5:-5, 5:-5] = 255, 0
    bars[6:16, 2:-2] = bars[24:34, 2:-2] = 255
    for shape in (ring, square, bars):
        assert np.array_equal(cleaning.ink_in(shape)[0], shape)


@pytest.mark.parametrize("side", [16, 28, 63, 64, 128])
def test_own_pngs_are_what_pillow_reads(side):
    pixels = np.random.default_rng(side).integers(0, 256, (side, side), np.uint8)
    content = store.encode(pixels, store.Record([], "ann", "pen"))
    with Image.open(io.BytesIO(content)) as picture:
        assert np.array_equal(picture, pixels)
        assert json.loads(picture.info["inkcalc"])["writer"] == "ann"
    assert np.array_equal(png.read(content), pixels) if side < 64 else png.read(content) is None
    assert png.read(content[:-30] + b"?" + content[-29:]) is None


def test_workers_give_what_one_process_does(monkeypatch):
    shutil.make_archive("set", "zip", rich_set("set"))
    np.savez("set/more.npz", images=255 - IMAGES, labels=LABELS)
    alone = [load(path) for path in ("set", "set.zip")]
    monkeypatch.setattr("inkcalc.loading.contents._JOB_PICTURES", 5)
    for name, value in (("ALONE_SECONDS", 0), ("_WORTH_SENDING_SECONDS", 0), ("cores", lambda: 2)):
        monkeypatch.setattr(workers, name, value)
    monkeypatch.setattr("inkcalc.formats.folders.add_file", None)  # so that only the workers can read a picture
    for path, expected in zip(("set", "set.zip"), alone, strict=True):
        found = load(path)
        assert (found.fingerprint(), [s.parent for s in found.samples]) == (
            expected.fingerprint(),
            [s.parent for s in expected.samples],
        )


def test_sets_that_format_1_stored_open_whole():
    """The archive holds small synthetic sets that inkcalc 0.1.0 wrote, and the bitmaps that it loaded from them."""
    subprocess.run(["tar", "xzf", Path(__file__).with_name("format-1.tar.gz")], check=True)
    for name, count in {"collection": 9, "grown": 18, "npz": 9, "idx": 9, "ndjson": 9, "huggingface": 18}.items():
        found = load(name)
        assert (len(found), found.classes, found.skipped) == (count, ["add", "delta", "u2605"], []), name
        assert (found.table["u2605"].rotation, found.table["ditto"].glyph, found.table["delta"].glyph) == (30, '"', "Δ")
        assert len(found.originals()) == 9
        assert len({sample.writer for sample in found.samples} - {""}) == (0 if name == "idx" else 3)
    with np.load("as-loaded.npz") as then:
        assert all(np.array_equal(load(name).images, then[name]) for name in then)
    grown = load("grown")
    assert {s.parent for s in grown.samples if s.parent} == {s.file for s in grown.originals().samples}
    assert all(sample.strokes for sample in load("collection").samples)
