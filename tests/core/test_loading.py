import json
import shutil
import zipfile

import numpy as np
import pytest
from helpers import difference, written
from PIL import Image

from inkcalc.augment import photos
from inkcalc.data import cleaning
from inkcalc.errors import InkcalcError
from inkcalc.loading import load
from inkcalc.symbols import OPERATORS, builtin, folder_name, symbol_set

DARK = Image.fromarray(photos.rendered(written("4"), 6)[..., 0])
GREY = np.asarray(DARK)
SAVED = {
    "light.png": Image.fromarray(255 - GREY),
    "photo.JPG": DARK.convert("RGB"),
    "paint.bmp": DARK.convert("RGB"),
    "palette.png": DARK.convert("P"),
    "alpha.png": Image.fromarray(np.dstack([0 * GREY] * 3 + [255 - GREY])),
    "deep.png": Image.fromarray(GREY.astype(np.uint16) * 257),
    "framed.png": Image.fromarray(np.pad(GREY, ((0, 2), (1, 0)), constant_values=60)),
    "large.png": DARK.resize((DARK.width * 5, DARK.height * 5)),
}


@pytest.mark.parametrize("name", SAVED)
def test_any_way_of_saving_gives_the_same_bitmap(tmp_path, name):
    (tmp_path / "Train/FOUR").mkdir(parents=True)
    SAVED[name].save(tmp_path / "Train/FOUR" / name)
    found = load(tmp_path)
    assert found.classes == ["4"]
    assert difference(found.images[0], cleaning.from_grey(GREY)) < 9


def test_blank_and_broken_files_are_named_and_strays_passed_over(data):
    Image.new("L", (28, 28)).save(data / "add/blank.png")
    (data / "add/broken.png").write_bytes(b"\x89PNG nonsense")
    for stray in (".DS_Store", "Thumbs.db", "._x.png", "notes.txt"):
        (data / "add" / stray).write_bytes(b"x")
    found = load(data)
    assert len(found) == 192
    assert {s.file: s.reason for s in found.skipped} == {
        "add/blank.png": "blank",
        "add/broken.png": "not a readable picture",
    }


def test_a_zip_loads_as_its_folder_does(data):
    zipped = load(shutil.make_archive("set", "zip", data.parent, data.name))
    assert zipped.fingerprint() == load(data).fingerprint()


@pytest.mark.parametrize(("name", "size", "message"), [("../x.png", 1, "leaves"), ("a/x.png", 80 << 20, "unpacks")])
def test_hostile_archives_are_refused(name, size, message):
    with zipfile.ZipFile("set.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, bytes(size))
    with pytest.raises(InkcalcError, match=message):
        load("set.zip")


def test_ndjson_as_windows_saves_it(tmp_path):
    line = json.dumps({"Word": "PLUS", "drawing": [[[0, 9], [5, 5]], [[5, 5], [0, 9]]]})
    (tmp_path / "a.NDJSON").write_text(f"\ufeff{line}\r\n\r\n{line.replace('9', 'NaN')}\r\n", "utf-8", newline="")
    found = load(tmp_path / "a.NDJSON")
    assert found.classes == ["add"]
    assert "not a number" in found.skipped[0].reason


def test_symbol_lists_as_people_type_them(tmp_path):
    (tmp_path / "list.TXT").write_text("\ufeffPlus, x\r\n\r\nX;★\r\n", "utf-8", newline="")
    assert [s.name for s in symbol_set("list.TXT", builtin())] == ["add", "x", "cap_x", "u2605"]


def test_names_are_safe_and_distinct_on_any_disk():
    assert len({name.lower() for name in builtin().symbols}) == len(builtin().symbols)
    assert all(other in builtin().symbols for s in builtin().symbols.values() for other in s.lookalikes)
    assert not set("./\\") & set(folder_name("../../etc\\x"))


@pytest.mark.parametrize(
    ("name", "count", "classes"),
    [
        ("symbols/operators.zip", 5085, len(OPERATORS)),
        ("symbols/sagyam.zip", 2683, 19),
        ("symbols/usps-test.txt.gz", 2007, 10),
        ("strokes/detexify.zip", 39_494, 1102),
        ("symbols/omniglot.zip", 32_460, 1623),
        ("mnist", 70_000, 10),
    ],
)
def test_real_sets_load_as_they_are(real, name, count, classes):
    found = load(real / name)
    assert (len(found), len(found.classes)) == (count, classes)
    assert found.images[:, 0].mean() < 1


@pytest.mark.parametrize("each", [1, 2, 6, 30])
def test_a_set_loads_the_same_while_the_caller_does_other_work(starter_set, monkeypatch, each):
    plain, calls = load(starter_set), []
    monkeypatch.setattr("inkcalc.loading.contents._JOB_PICTURES", len(plain) // each)
    shared = load(starter_set, meanwhile=lambda: calls.append(1))
    assert calls == [1]
    assert [sample.file for sample in shared.samples] == [sample.file for sample in plain.samples]
    assert shared.fingerprint() == plain.fingerprint()
