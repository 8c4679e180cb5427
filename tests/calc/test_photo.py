import csv
import io
from itertools import pairwise

import cv2
import numpy as np
import pytest
from helpers import contents, run, written
from matplotlib.cbook import get_sample_data
from PIL import Image

from inkcalc.augment import photos
from inkcalc.disk.entries import entries
from inkcalc.errors import InkcalcError
from inkcalc.loading import load
from inkcalc.strokes import bounds
from inkcalc.symbols import builtin
from inkcalc.train.evaluate import evaluate
from inkcalc.train.evaluate.expressions import lines_in, problems_in
from inkcalc.train.evaluate.morphology import Morphology
from inkcalc.train.scoring import score

RGB = photos.rendered(written("36+47"))
GREY = RGB[..., 0]


def turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    return Image.fromarray(np.rot90(RGB)), {"exif": exif}


SAVED = {
    **{f"sum.{suffix}": (Image.fromarray(RGB), {}) for suffix in ("png", "JPG", "bmp", "tiff", "webp", "heic")},
    "turned.jpg": turned(),
    "clear.png": (Image.fromarray(np.dstack([0 * RGB, 255 - GREY])), {}),
    "deep.png": (Image.fromarray(GREY.astype(np.uint16) * 257), {}),
    "chalk.png": (Image.fromarray(255 - RGB), {}),
    "cmyk.jpg": (Image.fromarray(RGB).convert("CMYK"), {}),
}


@pytest.mark.parametrize("name", SAVED)
def test_any_way_of_saving_reads_the_same(calculator, name):
    SAVED[name][0].save(name, **SAVED[name][1])
    assert [line.answer.value for line in calculator.file(name)] == [83]


@pytest.mark.parametrize("seed", range(6))
def test_lines_on_synthetic_paper(calculator, seed):
    photo = photos.photographed(written("72-38=34", "5×6+9"), np.random.default_rng(seed))
    assert [line.text for line in calculator.picture(photo)] == ["72-38=34", "5×6+9"]


def test_dark_ruling_through_the_writing(calculator):
    ruled = np.pad(RGB, ((100, 100), (0, 0), (0, 0)), "edge")
    ruled[20::45] = ruled[21::45] = 110
    assert [line.text for line in calculator.picture(ruled)] == ["36+47"]


@pytest.mark.parametrize("text", ["(3+2)/4", "9×1-(3+5)", "2+2"])
def test_a_tight_crop(calculator, text):
    picture = photos.rendered(written(text), 4)[photos.UNIT - 2 : -photos.UNIT + 3, photos.UNIT - 2 : -photos.UNIT + 3]
    assert [line.text for line in calculator.picture(picture)] == [text]


def texts(calculator, picture):
    return [line.text for line in calculator.picture(picture)]


def squeezed(text, by):
    """With each symbol moved this much nearer to the one before it."""
    return [stroke - (by * at, 0) for at, symbol in enumerate(symbols_of(text)) for stroke in symbol]


def symbols_of(text):
    counts = [len(written(text[:end])) for end in range(1, len(text) + 1)]
    return [written(text)[start:end] for start, end in pairwise([0, *counts])]


def with_sign(sign, left="36", right="4"):
    """Strokes about the origin, between two numbers."""
    before = written(left)
    middle, gap = np.array([bounds(before)[2] + 60, 0]), np.array([60, 0])
    return [*before, *(middle + stroke for stroke in sign), *(middle + gap + stroke for stroke in written(right))]


@pytest.mark.parametrize("text", ["36+47", "508-29=479"])
def test_symbols_that_touch(calculator, text):
    assert texts(calculator, photos.rendered(squeezed(text, 34), 5)) == [text]


@pytest.mark.parametrize("text", ["8×6", "23×5×7"])
def test_a_bold_marker(calculator, text):
    assert texts(calculator, photos.rendered(written(text), 12)) == [text]


@pytest.mark.parametrize("text", ["25+73(", "8)-46"])
def test_a_stray_bracket_is_read_as_written(calculator, text):
    assert texts(calculator, photos.rendered(written(text))) == [text]


def test_a_slash_that_reaches_the_edge(calculator):
    picture = photos.rendered(with_sign([[(40, -110), (-40, 110)]], "8"))
    assert texts(calculator, picture[photos.UNIT + 10 : -photos.UNIT - 10]) == ["8/4"]


SIGNS = {
    "36÷4": [[(-32, 0), (32, 0)], [(0, -12), (2, -5)], [(0, 26), (2, 30)]],
    "36*4": [[(0, -34), (0, 4)], [(-17, -25), (17, -5)], [(17, -25), (-17, -5)]],
    "36.4": [[(-3, 34), (3, 37)]],
}


@pytest.mark.parametrize("text", SIGNS)
def test_small_signs(calculator, text):
    assert texts(calculator, photos.rendered(with_sign(SIGNS[text]), 4)) == [text]


def test_a_red_tick_across_a_line_is_not_read_and_the_line_says_so(calculator):
    picture = photos.rendered(written("36+47=83"))
    assert calculator.picture(picture)[0].passed_over == 0
    cv2.polylines(picture, [np.array([(230, 90), (260, 130), (370, 50)])], False, (220, 30, 40), 4, cv2.LINE_AA)
    (line,) = calculator.picture(picture)
    assert (line.text, line.omission is not None) == ("36+47=83", True)


def test_the_feet_of_the_line_above_are_not_read(calculator):
    picture = photos.rendered([*written("7209-81"), *(stroke + np.array([0, 150]) for stroke in written("36+47"))])
    foot = np.flatnonzero(np.diff((picture.min((1, 2)) < 128).astype(int)) < 0)[0]
    assert texts(calculator, picture[foot - 14 : -photos.UNIT + 12]) == ["36+47"]


def test_writing_that_shows_through_from_the_back(calculator):
    front, back = (photos.rendered(written(text)) for text in ("36+47", "52×80"))
    width = min(front.shape[1], back.shape[1])
    page = np.vstack([front[:, :width], 255 - (255 - back[:, :width][:, ::-1]) // 6])
    assert texts(calculator, page) == ["36+47"]


def test_a_sheet_on_a_wooden_desk(calculator):
    grain = np.random.default_rng(0).normal(0, 18, (700, 1, 1))
    desk = np.clip(np.zeros((700, 1000, 3)) + np.array([120, 80, 50]) + grain, 0, 255).astype(np.uint8)
    desk[250 : 250 + len(RGB), 200 : 200 + RGB.shape[1]] = RGB
    (line,) = calculator.picture(desk)
    assert (line.text, line.marks[0].box[0]) == ("36+47", pytest.approx(264, abs=6))


def test_a_tilted_page(calculator):
    page = Image.fromarray(photos.rendered(written("72-38=34", "5×6+9=39")))
    tilted = np.asarray(page.rotate(25, Image.Resampling.BICUBIC, expand=True, fillcolor="white"))
    assert [line.text for line in calculator.picture(tilted)] == ["72-38=34", "5×6+9=39"]


def test_a_system_behind_a_brace(calculator):
    brace = np.array([(-50, -70), (-80, -40), (-75, 80), (-105, 115), (-75, 150), (-80, 270), (-50, 300)], float)
    lines = calculator.picture(photos.rendered([brace, *written("2+3=5", "7-4=3")]))
    assert [line.text for line in lines] == ["2+3=5", "7-4=3"]


def test_a_grid_of_sums_is_read_row_by_row(calculator):
    strokes = written("22+3", "48-7", "5×63") + [s + np.array([700, 0]) for s in written("9+54", "36-2", "7+28")]
    assert [line.answer.value for line in calculator.picture(photos.rendered(strokes))] == [25, 63, 41, 34, 315, 35]


@pytest.mark.parametrize("kind", ["white", "black", "noise", "shadow", "ruled", "tiny"])
def test_no_writing_gives_no_answer(calculator, kind):
    rng, picture = np.random.default_rng(0), np.full((1, 1, 3) if kind == "tiny" else (600, 800, 3), 255, np.uint8)
    picture *= kind != "black"
    if kind == "ruled":
        picture[::40] = picture[:, ::40] = 150
    picture = photos.degraded(picture, "lighting", 0.6, rng) if kind == "shadow" else picture
    with pytest.raises(InkcalcError, match="no writing"):
        calculator.picture(photos.degraded(picture, "noise", 30 if kind == "noise" else 2, rng))


def test_a_portrait_holds_no_writing(calculator):
    with pytest.raises(InkcalcError, match="no writing"):
        calculator.file(get_sample_data("grace_hopper.jpg", asfileobj=False))


def test_48_megapixels_are_read_and_more_than_the_limit_refused(calculator):
    large = Image.new("L", (8000, 6000), 255)
    large.paste(Image.fromarray(GREY).resize((GREY.shape[1] * 10, GREY.shape[0] * 10)), (2000, 2000))
    large.save("large.jpg")
    (line,) = calculator.file("large.jpg")
    assert line.answer.value == 83
    assert line.marks[0].box[0] == pytest.approx(2640, abs=40)
    Image.new("1", (12_000, 11_000)).save("huge.png")
    with pytest.raises(InkcalcError, match="megapixels"):
        calculator.file("huge.png")


def test_a_folder_gives_a_csv_and_annotated_pictures(tmp_path):
    (tmp_path / "work").mkdir()
    Image.fromarray(photos.rendered(written("-3+4"))).save("work/a.png")
    (tmp_path / "work/b.jpg").write_text("not a picture")
    for _ in range(2):
        run("calc", "work", "--annotate", code=1)
    rows = list(csv.DictReader(io.StringIO((tmp_path / "inkcalc-answers.csv").read_text("utf-8-sig"))))
    assert [(row["text"], row["value"], bool(row["error"])) for row in rows] == [("'-3+4", "1", False), ("", "", True)]
    assert np.ptp(np.asarray(Image.open("work/a.png.annotated.png")).astype(int), axis=2).max() > 100


@pytest.fixture
def homework(tmp_path):
    for pupil, text in (("ann", "36+47"), ("bob", "5×6+9")):
        (tmp_path / "class" / pupil).mkdir(parents=True)
        Image.fromarray(photos.rendered(written(text))).save(f"class/{pupil}/p1.jpg")
    return tmp_path / "class"


@pytest.mark.parametrize(
    "inputs", [["class"], ["class/ann", "class/bob"], ["class/ann/p1.jpg", "class/ann/../bob/p1.jpg"]]
)
def test_pictures_of_one_name_are_annotated_apart(homework, tmp_path, inputs):
    run("calc", *inputs, "--annotate", "-o", "marked")
    marked = contents(tmp_path / "marked")
    assert sorted(marked) == ["ann/p1.jpg.annotated.png", "bob/p1.jpg.annotated.png"]
    assert len(set(marked.values())) == 2


@pytest.mark.parametrize(
    "arguments",
    [
        ["--csv", "class/ann/p1.jpg", "class/bob/p1.jpg"],
        ["--csv", "class/ann/p1.jpg"],
        ["class/ann/p1.jpg", "--csv", "class/ann/p1.jpg"],
        ["class"],
        ["class", "--json", "--annotate"],
    ],
)
def test_no_file_of_the_user_is_replaced(homework, tmp_path, arguments):
    (tmp_path / "inkcalc-answers.csv").write_text("name,mark\nann,7\n")
    Image.fromarray(RGB).save("class/bob/p1.jpg.annotated.png")
    before = contents(tmp_path)
    assert "choose another name" in run("calc", *arguments, code=1).stderr
    assert contents(tmp_path) == before


def test_real_photos(real):
    found = evaluate(real / "photos")
    assert found["count"] == 67
    assert found["accuracy"] > 0.935


def test_pupils_photos(real, calculator):
    with entries(real / "expressions/pupils.zip") as files:
        tuning = [one for one in problems_in(files, builtin()) if "mlhme-" in one.file][::8]
        right = [one.solved_by(lines_in(one.picture, calculator.reader)) for one in tuning]
    assert (len(right), np.mean(right) > 0.33) == (115, True)


def test_morphology_reads_most_digits(real):
    assert score(load(real / "mnist").take(range(10_000, 11_000)), Morphology()).brief()["accuracy"] > 0.65


def test_screenshots_of_mathematics_beyond_school(calculator, crohme_2013):
    """The finder alone reads a third of these, and sees no writing in one in eleven."""
    pages = [(problem, calculator.picture(problem.picture())) for problem in crohme_2013[::8]]
    assert np.mean([problem.solved_by(lines) for problem, lines in pages]) > 0.65
