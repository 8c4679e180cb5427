import shutil

import cv2
import numpy as np
import pytest
from helpers import run, run_json
from PIL import Image

from inkcalc import bitmap
from inkcalc.augment import photos as photos
from inkcalc.augment import starter
from inkcalc.collector import paper
from inkcalc.collector.importing import merge
from inkcalc.data import store
from inkcalc.errors import InkcalcError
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
