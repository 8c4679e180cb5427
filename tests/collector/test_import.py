import json
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import pytest
from helpers import contents, run, run_json, written
from PIL import Image
from sets import tree, write

from inkcalc import bitmap
from inkcalc.augment import photos as photos
from inkcalc.augment import starter
from inkcalc.augment.grow import grow
from inkcalc.collector import paper
from inkcalc.collector.importing import merge
from inkcalc.data import store
from inkcalc.data.pen import Pen
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.loading import load
from inkcalc.model import shipped
from inkcalc.symbols import builtin, symbol_set
from inkcalc.train.scoring import score


def filled_sheet(rng):
    """The first 60 boxes filled in synthetic handwriting."""
    symbols = symbol_set("default", builtin())
    page = np.array(paper.sheet_pictures(symbols)[0].convert("L"))
    listed = cv2.QRCodeDetector().detectAndDecode(page[150:560, 1450:1850])[0].split()[1:]
    for number, corner in enumerate(paper.BOXES[:60]):
        points = starter.glyph(listed[number % 16], rng)
        points -= (points.min((0, 1)) + points.max((0, 1))) / 2
        bitmap.draw(page, list(points * 90 + (np.array(corner) + (12, 20.5) + paper.BOX / 2) * 10), 4, 70)
    return np.dstack([page] * 3)


@pytest.mark.parametrize("turns", [0, 1, 2])
def test_a_skewed_photo_of_a_sheet(tmp_path, turns):
    rng = np.random.default_rng(turns)
    corners = np.float32([[0, 0], [2100, 0], [2100, 2970], [0, 2970]])
    skew = cv2.getPerspectiveTransform(corners, np.float32(corners * 0.6 + 170 + rng.uniform(-130, 130, (4, 2))))
    photo = cv2.warpPerspective(filled_sheet(rng), skew, (1600, 2130), borderValue=(90, 60, 30))
    for kind, level in (("lighting", 0.5), ("blur", 0.9), ("noise", 4)):
        photo = photos.degraded(photo, kind, level, rng)
    Image.fromarray(np.rot90(photo, turns)).save("sheet.jpg")
    assert merge(["sheet.jpg"], "data").added == 60
    assert score(load("data"), shipped()).brief()["accuracy"] > 0.93


def test_a_picture_that_is_no_sheet():
    Image.new("L", (500, 500), 255).save("wall.png")
    with pytest.raises(InkcalcError, match="corner squares"):
        merge(["wall.png"], "data")


def test_the_sheet_is_a_pdf_with_enough_pages(tmp_path):
    run("sheet", "--symbols", "calculator", "--paper", "Letter")
    assert (tmp_path / "sheet.pdf").read_bytes().count(b"/Type /Page\n") == 3


def test_merging_leaves_out_duplicates_and_what_was_rejected(data, tmp_path):
    shutil.copytree(data, "copy")
    shutil.rmtree(data / "7")
    assert run_json("import", data, "-o", "all")["added"] == 180
    file = min(tmp_path.glob("all/3/*")).relative_to(tmp_path / "all")
    store.move(tmp_path / "all", str(file), f"{store.REJECTED}/{file}")
    done = run_json("import", data, "copy", "-o", "all")
    assert (done["added"], done["duplicates"]) == (12, 360)
    assert all(sample.strokes and sample.writer for sample in load("all").samples)


def test_inkml_is_cut_into_symbols(validation_ink):
    done = merge([validation_ink], "data")
    assert done.added == len(load("data")) > 800


@pytest.mark.parametrize("name", ["scan.pdf", "scan.tiff"])
def test_every_page_of_a_scan(name):
    first, second = (Image.fromarray(filled_sheet(np.random.default_rng(seed))).convert("L") for seed in (0, 1))
    first.save(name, save_all=True, append_images=[Image.new("L", (500, 700), 255), second])
    done = merge([name], "data")
    assert (done.added, [one.file for one in done.skipped]) == (120, [f"{name}/page-2"])
    assert len({sample.writer for sample in load("data").samples}) == 2


def test_dots_and_other_drawings_with_equal_bitmaps_are_no_duplicates():
    page = np.array(paper.sheet_pictures(symbol_set("dot", builtin()))[0].convert("L"))
    for corner in paper.BOXES:
        cv2.circle(page, np.int32((np.array(corner) + (12, 20.5) + paper.BOX / 2) * 10), 6, 0, -1)
    Image.fromarray(page).save("sheet.png")
    np.savez("dots.npz", images=[bitmap.dot()] * 5, labels=["dot"] * 5)
    write("lines.jsonl", "\n".join(json.dumps({"label": "-", "strokes": [[[n, 0], [n + 9, 0]]]}) for n in (0, 1, 1)))
    sources = ["sheet.png", "dots.npz", "lines.jsonl"]
    assert (merge(sources, "data").added, merge(sources, "data").added) == (107, 0)


def test_a_relabelled_sample_does_not_return(starter_set):
    merge([starter_set], "all")
    file = min(Path("all/3").iterdir())
    store.move(Path("all"), f"3/{file.name}", f"8/{file.name}")
    assert merge([starter_set], "all").added == 0


def test_the_collections_own_table_is_kept():
    write(tree("new", "heart") / "symbols.tsv", "name\tglyph\nheart\t♥\nstar\tS\n")
    own = "Our symbols\r\nName;Notes;Rotation\r\nstar;ask Ann;30\r\n"
    write("data/symbols.tsv", own.replace("30", "3O"))
    with pytest.raises(InkcalcError, match="rotation"):
        merge(["new"], "data")
    assert contents(Path("data")) == {"symbols.tsv": own.replace("30", "3O").encode()}
    write("data/symbols.tsv", own)
    merge(["new"], "data")
    table = load("data").table
    assert (table["star"].rotation, table["heart"].glyph) == (30, "♥")
    assert b"\r\nstar;ask Ann;30\r\n" in Path("data/symbols.tsv").read_bytes()


def test_samples_join_the_folder_that_their_class_has():
    merge([tree("new", "add minus")], tree("data", "plus"))
    assert {path.name: len(list(path.iterdir())) for path in Path("data").iterdir()} == {"plus": 4, "minus": 2}


def test_imports_at_once(starter_set):
    with ThreadPoolExecutor(3) as pool:
        added = list(pool.map(lambda _: merge([starter_set], "all").added, range(3)))
    assert (sorted(added), len(load("all")), [path.name for path in Path().iterdir()]) == ([0, 0, 192], 192, ["all"])


def test_choosing_writers_and_classes(starter_set):
    writer = load(starter_set).samples[0].writer
    assert run_json("import", starter_set, "-o", "some", "--writer", writer, "--classes", "+ 7")["added"] == 2
    with pytest.raises(InkcalcError, match="by nobody"):
        merge([starter_set], "some", writers=["nobody"])


def test_an_augmented_set_gives_its_originals_unless_asked(starter_set):
    grow(starter_set, "grown", 400)
    assert merge(["grown"], "all").added == 192
    assert merge(["grown", starter_set], "all", variants=True).added == 208
    assert len(load("all").originals()) == 192


def test_inkml_with_a_truth_and_no_groups_is_cut_by_the_reader():
    strokes = written("12+7")
    pen = Pen.checked(strokes, [100 * at + np.arange(len(stroke)) for at, stroke in enumerate(strokes)])
    write("ink/train/a.inkml", inkml.write(inkml.Ink(strokes, notes={"normalizedLabel": "12+7"}, pen=pen)))
    write("ink/train/b.inkml", inkml.write(inkml.Ink(strokes, notes={"label": r"\frac{x}{y}"})))
    assert [one["file"] for one in run_json("import", "ink", "-o", "data")["skipped"]] == ["train/b.inkml"]
    found = [(s.label, s.split, s.pen.times[0][0]) for s in load("data").samples]
    assert found == [(label, "train", 0) for label in ("1", "2", "7", "add")]
