import csv
import io
from pathlib import Path

import numpy as np
import pytest
from helpers import run, run_json
from PIL import Image

from inkcalc.augment import photos
from inkcalc.calc.annotate import annotated
from inkcalc.calc.reading import Line, Reading
from inkcalc.calc.syntax import typed
from inkcalc.formats import inkml


def page(*lines):
    """Lines as if they had been read, from (text, confidence)."""
    tokens = [(typed.lines_of(text)[0], confidence) for text, confidence in lines]
    return [Line(own, readings=[Reading(own, confidence, {})]) for own, confidence in tokens]


@pytest.mark.parametrize(
    ("lines", "marks"),
    [
        ([("2+2=5", 0.6)], [False]),
        ([("2+2=5", 0.4)], [None]),
        ([("2+2=4", 0.4), ("3+3=7", 0.9)], [True, False]),
        ([("a=3", 0.9), ("a+a=16", 0.9)], [None, False]),
        ([("a=3", 0.4), ("a+a=16", 0.9)], [None, None]),
    ],
)
def test_no_one_is_marked_wrong_on_an_unsure_reading(calculator, lines, marks):
    solved = calculator.solve(page(*lines))
    assert [line.answer.correct for line in solved] == marks
    assert ["wrong" in line.verdict for line in solved] == [mark is False for mark in marks]


def test_the_terminal_the_json_and_the_csv_say_so(unclear):
    Path("sum.inkml").write_bytes(inkml.write(inkml.Ink(unclear)))
    (line,) = run_json("calc", "sum.inkml")["lines"]
    assert (line["unsure"], line["correct"]) == (True, None)
    second = line["readings"][1]["text"]
    assert (
        f"is unsure ({line['confidence']:.0%}); it may be {second}" in run("calc", "sum.inkml", "--csv", "a.csv").stdout
    )
    (row,) = csv.DictReader(io.StringIO(Path("a.csv").read_text("utf-8-sig")))
    assert (row["unsure"], row["correct"]) == ("True", "")
    assert second in row["other_readings"]


def test_the_annotated_picture_has_amber_and_no_red(calculator, unclear):
    picture = photos.rendered(unclear)
    lines = calculator.ink([stroke + 100 for stroke in unclear])
    colours = {
        colour
        for _, colour in Image.open(io.BytesIO(annotated(picture, lines, calculator.reader.table))).getcolors(10**6)
    }
    assert (0xC7, 0x6A, 0x00) in colours
    assert not {(0xCC, 0x2F, 0x2F), (0x16, 0x80, 0x4A)} & colours


def test_any_offered_reading_can_be_chosen(calculator, crohme_2013):
    offers = 0
    for strokes in (problem.ink.strokes for problem in crohme_2013[::8]):
        for line in calculator.reader.read(strokes):
            for reading in line.readings[:3] if line.unsure else []:
                own = tuple(sorted(stroke for group in reading.labels for stroke in group))
                again = calculator.reader.read(strokes, fixed=reading.labels, chosen={own: reading.latex})
                assert (reading.latex, False) in [(one.latex, one.unsure) for one in again]
                offers += 1
    assert offers > 30


def test_the_threshold_parts_right_from_wrong_on_crohme_2013(calculator, crohme_2013):
    pages = [calculator.reader.read(problem.ink.strokes) for problem in crohme_2013]
    right = np.array([problem.solved_by(lines) for problem, lines in zip(crohme_2013, pages, strict=True)])
    unsure = np.array([any(line.unsure for line in lines) for lines in pages])
    assert unsure.mean() < 0.15
    assert right[unsure].mean() < 0.26
    assert right[~unsure].mean() > 0.81
