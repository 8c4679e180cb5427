"""Layouts that are more than lines: frames, underlines, braces, matrices and column sums; and reading a page again."""

import copy
import csv
import io
import json
import subprocess
import sys
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from helpers import run, written

from inkcalc.augment import photos
from inkcalc.calc.calculator import Calculator, record_of
from inkcalc.calc.read.reader import Reader
from inkcalc.calc.spreadsheet import write_csv
from inkcalc.cli.phone import worked_out
from inkcalc.formats import inkml
from inkcalc.loading.workers import in_workers
from inkcalc.strokes import bounds, checked, resample


def at(text, x, y, scale=1.0):
    return [stroke * scale + (x, y) for stroke in written(text)]


def ending_at(text, right, y):
    return at(text, right - bounds(written(text))[2], y)


def path(*corners):
    return resample([np.array(corners, float)], 120)[0]


def box(strokes, sides=1):
    left, top, right, bottom = bounds(strokes) + np.array([-45, -45, 45, 45])
    corners = [(left, top), (right, top + 6), (right + 5, bottom), (left, bottom - 4), (left + 3, top - 8)]
    step = 4 // sides
    return [path(*corners[first : first + step + 1]) for first in range(0, 4, step)]


def ring(strokes):
    corners, turn = bounds(strokes).reshape(2, 2), np.linspace(1, 1 + 2.1 * np.pi, 90)
    return [corners.mean(0) + (np.ptp(corners, axis=0) * 0.7 + 25) * np.stack([np.cos(turn), np.sin(turn)], 1)]


def underline(strokes):
    left, _, right, bottom = bounds(strokes)
    return [path((left - 20, bottom + 25), (right + 20, bottom + 30))]


def brackets(strokes, kind="()"):
    left, top, right, bottom = bounds(strokes) + np.array([-70, -30, 70, 30])
    down = np.linspace(-1, 1, 40)
    hook = {"()": 45 * down**2, "[]": 45.0 * (abs(down) == 1), "||": 0 * down}[kind]
    ys = (top + bottom) / 2 + down * (bottom - top) / 2
    return [np.stack([left - 20 + hook, ys], 1), np.stack([right + 20 - hook, ys], 1)]


def grid(*rows):
    cells = [at(cell, 220 * x, 170 * y) for y, row in enumerate(rows) for x, cell in enumerate(row.split())]
    return [stroke for cell in cells for stroke in cell]


def column(*rows, result="", x=0):
    strokes = [stroke for y, row in enumerate(rows) for stroke in ending_at(row, x, 150 * y)]
    rule = 150 * len(rows) - 80
    strokes.append(path((bounds(strokes)[0] - 20, rule), (x + 20, rule + 5)))
    return strokes + (ending_at(result, x, rule + 100) if result else [])


def fraction(above, below, y=0):
    return [*at(above, 0, y), path((-25, y + 75), (bounds(written(above))[2] + 25, y + 78)), *at(below, 0, y + 170)]


def shown(lines):
    return [line.text for line in lines]


SUM, SYSTEM, ASKED, ANSWER = written("4×6+32"), written("3+5=8", "7-4=3"), written("3+4="), at("7", 480, 0)
BRACE = path((-60, -80), (-95, -60), (-95, 90), (-130, 110), (-95, 130), (-95, 290), (-60, 310))
READ = {
    "a box": (SUM + box(SUM), ["4×6+32"]),
    "a box of two strokes": (SUM + box(SUM, 2), ["4×6+32"]),
    "a box of four strokes": (box(SUM, 4) + SUM, ["4×6+32"]),
    "a ring": (SUM + ring(SUM), ["4×6+32"]),
    "a ringed answer": (ASKED + ANSWER + ring(ANSWER), ["3+4=7"]),
    "a boxed system": (SYSTEM + box(SYSTEM), ["3+5=8", "7-4=3"]),
    "an underline": (SUM + underline(SUM), ["4×6+32"]),
    "an underlined answer": (ASKED + ANSWER + underline(ANSWER), ["3+4=7"]),
    "an underline between lines": (SYSTEM + underline(written("3+5=8")), ["3+5=8", "7-4=3"]),
    "a brace and a dash": ([BRACE, path((-420, 230), (-300, 232)), *SYSTEM], ["3+5=8", "7-4=3"]),
    "a system between bars": (SYSTEM + brackets(SYSTEM, "||"), ["3+5=8", "7-4=3"]),
    "a fraction in brackets": (fraction("3+5", "4") + brackets(fraction("3+5", "4")), ["((3+5)/4)"]),
    "a fraction under a sum": (at("7+2", 0, -200) + fraction("3+5", "4"), ["7+2", "(3+5)/4"]),
    "a list": (written("23+45", "67-8", "5×3"), ["23+45", "67-8", "5×3"]),
}
UNREAD = {
    "a matrix": (grid("3 2", "5 4") + brackets(grid("3 2", "5 4"), "[]"), "matrix"),
    "a determinant": (grid("3 2 7", "5 -4 8", "6 2 3") + brackets(grid("3 2 7", "5 -4 8", "6 2 3"), "||"), "matrix"),
    "a binomial in a sum": (grid("5", "2") + brackets(grid("5", "2")) + at("+3", 240, 85), "matrix"),
    "a row": (grid("3 2 7") + brackets(grid("3 2 7"), "[]"), "matrix"),
    "cases": ([*at("4=", -400, 115), BRACE, *written("3,5<8", "7,4>3")], "cases"),
    "a column sum": (column("23", "+45"), "column sum"),
    "with its result and a carry": (column("28", "+45", result="73") + at("1", -170, -110, 0.45), "column sum"),
    "a long subtraction": (column("523", "-48", result="475"), "column sum"),
}


@pytest.mark.parametrize("traced", [False, True], ids=["pen", "picture"])
@pytest.mark.parametrize("name", READ)
def test_what_stands_round_a_sum_is_no_part_of_it(calculator, name, traced):
    strokes, texts = READ[name]
    lines = calculator.picture(photos.rendered(strokes)) if traced else calculator.ink(strokes)
    assert shown(lines) == texts
    assert not any(line.answer.error or line.passed_over for line in lines)


@pytest.mark.parametrize("traced", [False, True], ids=["pen", "picture"])
@pytest.mark.parametrize("name", UNREAD)
def test_a_matrix_or_a_column_sum_is_named_and_not_answered(calculator, name, traced):
    strokes, kind = UNREAD[name]
    (line,) = calculator.picture(photos.rendered(strokes)) if traced else calculator.ink(strokes)
    record = record_of(line)
    assert (record["text"], record["result"], record["value"], record["unsure"]) == (f"[{kind}]", None, None, False)
    assert kind in record["error"] and "not read" in record["error"]


def test_the_sums_round_them_are_still_answered_in_order(calculator):
    page = [
        *at("3+5", -200, -300),
        *column("23", "+45"),
        *column("67", "-24", result="43", x=700),
        *at("7×2", -200, 700),
    ]
    lines = calculator.ink(page)
    assert shown(lines) == ["3+5", "[column sum]", "[column sum]", "7×2"]
    assert [line.answer.value for line in lines] == [8, None, None, 14]
    assert sorted(stroke for line in lines for stroke in (*line.strokes, *line.ignored)) == list(range(len(page)))


def test_a_bar_over_a_digit_does_not_underline_the_line_above(calculator):
    strokes = [*written("3+5=8"), *at("2÷6=0.3", -150, 190)]
    left, top, right, _ = bounds(strokes[-1:])
    strokes.append(path((left - 5, top - 20), (right + 5, top - 20)))
    assert any(len(strokes) - 1 in line.strokes or line.passed_over for line in calculator.ink(strokes))


def test_a_small_fraction_over_a_long_bar_is_no_column_sum(calculator):
    small = [*at("2", 0, -80), path((-15, 0), (85, 0)), *at("4", 0, 100), *at("+3", 160, 0)]
    lines = calculator.ink([*small, path((-20, 200), (380, 203)), *at("7", 140, 310)])
    assert [line.answer.value for line in lines] == [0.5]


def test_a_ringed_number_before_a_sum_is_its_number(calculator):
    (line,) = calculator.ink([*written("2"), *ring(written("2")), *at("3+4", 190, 0)])
    assert (line.text, line.answer.value) == ("(2) 3+4", 7)


def test_real_matrices_are_named_and_real_lines_are_not(calculator, real, crohme_2013):
    with zipfile.ZipFile(real / "strokes/mathwriting.zip") as archive:
        files = [archive.read(name) for name in archive.namelist() if "valid/" in name and name.endswith(".inkml")]
    matrices = [checked(inkml.read(file).strokes) for file in files if b"{matrix}" in file]
    assert np.mean(["[matrix]" in shown(calculator.reader.read(strokes)) for strokes in matrices]) >= 0.8
    tall = [one for one in crohme_2013 if {r"\frac", "("} <= {token.text for line in one.truth for token in line}]
    assert len(tall) > 40
    assert not [text for one in tall for text in shown(calculator.reader.read(one.ink.strokes)) if "[matrix]" in text]


def test_ink_that_is_left_out_of_a_line_is_reported(calculator, monkeypatch):
    strokes = [*written("36+47"), np.array([[150.0, -30]]), np.array([[200.0, -190]])]
    speck = len(strokes) - 2
    read_block = Reader._read_block

    def without_the_speck(reader, block):  # whether the networks would drop it is not the point here
        kept = [index for index in block.indices if index < speck]
        return read_block(reader, type(block)(block.writing, kept, block.one_line))

    monkeypatch.setattr(Reader, "_read_block", without_the_speck)
    (line,) = calculator.solve(calculator.reader.read(strokes))
    assert (line.ignored, line.passed_over) == ((speck, speck + 1), 1)
    assert line.remarks == record_of(line)["notes"] == ["a mark inside this line was not read"]


@pytest.fixture
def reads(monkeypatch):
    """The strokes of each block that is read from now on."""
    found, read_block = [], Reader._read_block
    monkeypatch.setattr(Reader, "_read_block", lambda it, block: found.append(block.indices) or read_block(it, block))
    return found


@pytest.mark.parametrize("pitch", [320, 200], ids=["airy", "close"])
def test_one_more_stroke_reads_only_its_line(reads, pitch):
    calculator = Calculator()
    rows = [at(f"{23 + 3 * row}+{74 - row}", 0, pitch * row) for row in range(16)]
    page = [stroke for row in rows for stroke in row]
    worked_out(calculator, page)
    for stroke in at("=5", 500, 7 * pitch):
        reads.clear()
        page.append(stroke)
        reply = worked_out(calculator, page)
        assert 1 <= len(reads) <= 2
        assert {index for block in reads for index in block} <= {
            index for symbol in reply["lines"][7]["symbols"] for index in symbol["strokes"]
        }
    reads.clear()
    rest = page[len(rows[0]) :]  # erasing renumbers every stroke
    remembered = [record_of(line) for line in calculator.ink(rest)]
    assert reads == []
    assert remembered == [record_of(line) for line in calculator.solve(calculator.reader.read(rest))]


def test_a_correction_has_every_line_read_again(reads):
    calculator, page = Calculator(), written("3+5", "7+2", "4+6")
    first = calculator.ink(page)[0]
    for words in ({"fixed": {first.marks[0].strokes: "8"}}, {"chosen": {tuple(first.strokes): "3+5"}}):
        reads.clear()
        calculator.ink(page, **words)
        assert {index for block in reads for index in block} == set(range(len(page)))


def test_another_reader_does_not_get_the_first_ones_lines(reads):
    calculator, page = Calculator(), written("3+5")
    calculator.ink(page)
    calculator.reader = copy.copy(calculator.reader)
    calculator.ink(page)
    assert len(reads) == 2


def test_a_folder_is_answered_in_order_by_several_processes():
    Path("sums").mkdir()
    for number in range(14):
        Path(f"sums/{number:02}.inkml").write_bytes(inkml.write(inkml.Ink(written(f"{number + 22}+3"))))
    Path("sums/05.inkml").write_text("<ink")
    records = [json.loads(row) for row in run("calc", "sums", "--json", "--csv", "a.csv", code=1).stdout.splitlines()]
    values = [record["lines"][0]["value"] if record["lines"] else "error" in record for record in records]
    assert values == [True if number == 5 else number + 25 for number in range(14)]
    rows = csv.DictReader(io.StringIO(Path("a.csv").read_text("utf-8-sig")))
    assert [row["file"] for row in rows] == [record["file"] for record in records]


def test_a_slow_job_does_not_stop_the_later_ones(tmp_path):
    wait = f"import os, time\nwhile not os.path.exists({str(tmp_path / '39')!r}): time.sleep(0.02)"
    slow = partial(subprocess.call, [sys.executable, "-c", wait], stdin=subprocess.DEVNULL, timeout=60)
    jobs = [slow, *(partial(Path.write_text, tmp_path / str(number), "x") for number in range(40))]
    assert list(in_workers(iter(jobs), 2, ahead=50)) == [0] + [1] * 40


@pytest.mark.parametrize("text", ["=1+2", "+1", "@x", " =1", "1/3", "12-3"])
def test_spreadsheet_cells_stay_text(text):
    write_csv(Path("a.csv"), [{"file": text, "lines": []}])
    assert f"'{text}" in Path("a.csv").read_text("utf-8")
