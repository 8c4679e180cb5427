"""The Calculate screen, worked by touch through SDL's events."""

import itertools
from pathlib import Path

import numpy as np
import pygame
import pytest
from helpers import Hand, contents, written
from PIL import Image

from inkcalc.augment import photos
from inkcalc.calc.notebook.page import Page
from inkcalc.calc.screen import plot
from inkcalc.calc.screen.calculate import CalculateScreen
from inkcalc.cli.window import Window
from inkcalc.data.writer import Writer
from inkcalc.formats import inkml
from inkcalc.loading import load
from inkcalc.strokes import resample
from inkcalc.ui import theme

FORMAT_1 = Path(__file__).with_name("format-1") / "page.inkml"
"""Synthetic: 6×7, saved by the window that wrote format 1."""


@pytest.fixture
def writer(tmp_path):
    return Writer(tmp_path / "memory")


@pytest.fixture
def start(tmp_path, calculator, writer):
    """Opens the window; called again, it quits and opens it anew."""
    windows = []

    def opened(size=(1000, 700)):
        if windows:
            windows[0].screen.book.pages()  # waits for the disk, as Python does at exit
            windows.pop().close()
        windows.append(Window([CalculateScreen(calculator, tmp_path / "data", tmp_path / "pages", writer)]))
        windows[0].resize(size)
        return Hand(windows[0])

    yield opened
    windows.pop().close()


@pytest.fixture
def hand(start):
    return start()


def write(hand, ink, top=200):
    for stroke in resample(written(ink), 14) if isinstance(ink, str) else ink:
        hand.stroke(stroke * 0.6 + (60, top))
    return read(hand)


def put(hand, strokes):
    """Faster than writing."""
    hand.window.screen.book.change(Page(tuple(stroke / 30 + (2, 5) for stroke in strokes)))
    return read(hand)


def read(hand):
    hand.wait(2)
    hand.until(lambda: hand.window.screen.settled)
    return [f"{line.text} {line.verdict}" for line in hand.window.screen.book.lines]


def box_of(hand, index):
    screen = hand.window.screen
    return screen.canvas.view.on_screen(screen.book.lines[0].marks[index].box.reshape(2, 2))


def captions(hand):
    canvas = hand.window.screen.canvas
    return [caption.rect.move(canvas.view.offset.tolist()) for caption in canvas.placed.captions]


def test_the_answer_stands_where_the_next_thing_would_be_written_and_can_be_copied(hand):
    assert write(hand, "(3+2)÷2") == ["(3+2)÷2 = 2.5"]
    (_, top), (right, bottom) = box_of(hand, -1)
    (caption,) = captions(hand)
    assert right < caption.left < right + 60
    assert top - 20 < caption.top < bottom
    assert pygame.mask.from_threshold(hand.window.frame.surface.subsurface(caption), theme.BLUE, (9, 9, 9)).count() > 99
    hand.stroke([caption.center])
    hand.press("Copy answer")
    assert pygame.scrap.get_text() == "2.5"
    hand.key("l")
    assert pygame.scrap.get_text() == r"(3+2)\div 2"


@pytest.mark.parametrize("size", [(800, 480), (1180, 740), (1080, 1920)])
def test_nothing_covers_ink_and_every_button_fits_a_finger(start, size):
    hand = start(size)
    fraction = [
        *written("3+5"),
        *(s + np.array([90, 170]) for s in written("4")),
        np.linspace((-20, 75), (290, 78), 20),
    ]
    columns = written("22+3", "48-7", "5×63=3") + [s + np.array([800, 0]) for s in written("9+54", "36÷7", "7+(28")]
    assert len(put(hand, fraction + [stroke + np.array([0, 480]) for stroke in columns])) == 7
    screen = hand.window.screen
    for action in ("Labels", "Larger", "Labels", "Fit"):
        ink = screen.canvas.view.on_screen(resample(screen.book.page.strokes)).reshape(-1, 2).tolist()
        assert not any(caption.collidepoint(point) for caption in captions(hand) for point in ink)
        assert not any(one.colliderect(other) for one, other in itertools.combinations(captions(hand), 2))
        hand.press(action)
    assert all(screen.canvas.view.rect.contains(caption) for caption in captions(hand))
    assert all(min(rect.size) >= 40 for rect, button in hand.window.frame.buttons if rect and button.key in "zyhoktmf")


def test_an_answer_that_repeats_its_line_is_left_out(hand):
    assert write(hand, "36") == ["36 = 36"]
    caption = hand.window.frame.surface.subsurface(captions(hand)[0])
    assert not pygame.mask.from_threshold(caption, theme.BLUE, (9, 9, 9)).count()


def test_undo_and_redo(hand):
    write(hand, "8÷2")
    hand.press("Undo")
    assert read(hand)[0].startswith("8÷ ")
    hand.press("Redo")
    assert read(hand) == ["8÷2 = 4"]


def test_scratching_out(hand):
    write(hand, "3+72")
    (left, top), (right, bottom) = box_of(hand, 3)
    hand.stroke([((left, right)[at % 2], y) for at, y in enumerate(np.linspace(top, bottom, 9))])
    assert read(hand) == ["3+7 = 10"]


def test_a_late_tap_on_the_baseline_is_a_decimal_point(hand):
    write(hand, "25+3")
    (_, _), (right, bottom) = box_of(hand, 0)
    hand.stroke([(right + 5, bottom - 2)])
    assert read(hand) == ["2.5+3 = 5.5"]


def test_a_slow_hand_can_start_a_division_sign_with_a_dot(hand):
    for stroke in written("8÷2"):
        said = write(hand, resample([stroke], 14))
    assert said == ["8÷2 = 4"]


def test_a_stroke_that_rests_stays_one_stroke(hand):
    for phase, at in (("down", (99, 200)), ("move", (99, 230)), ("move", (99, 260)), ("up", (99, 290))):
        hand.finger(phase, at)
        hand.wait(3)
    assert [len(stroke) for stroke in hand.window.screen.book.page.strokes] == [4]


def test_a_correction_is_a_sample_and_outlasts_a_restart(start, tmp_path):
    hand = start()
    write(hand, "3+5")
    hand.stroke([box_of(hand, 2).mean(0)])
    for label in ("Save as a sample", "All symbols", "8"):
        hand.press(label)
    assert read(hand) == ["3+8 = 11"]
    assert load(tmp_path / "data").classes == ["8"]
    assert read(start()) == ["3+8 = 11"]


def test_an_unsure_line_is_not_marked_until_a_reading_is_chosen(start, unclear):
    hand = start()
    assert put(hand, unclear)[0].endswith("not marked")
    offer, reading = hand.window.screen.canvas.placed.captions[0].offers[1]
    hand.stroke([offer.move(captions(hand)[0].topleft).center])
    assert read(hand)[0].startswith(f"{reading.text} ✗")
    assert read(start())[0].startswith(f"{reading.text} ✗")


def test_every_earlier_page_can_be_reached(start):
    hand = start((800, 480))
    for number in range(20, 40):
        put(hand, written(f"{number}+3"))
        hand.press("New page")
    oldest = hand.window.screen.book.pages()[-1][0].stem
    hand.press("Pages")
    assert oldest not in [button.label for _, button in hand.window.frame.buttons]
    for label in ("▼", "▼", oldest):
        hand.press(label)
    assert read(hand) == ["20+3 = 23"]
    hand.press("Pages")
    hand.press("Delete the open page")
    assert len(hand.window.screen.book.pages()) == 19
    hand.press("Undo")
    assert len(hand.window.screen.book.pages()) == 20


def test_a_page_in_format_1_opens_and_is_never_changed(start, tmp_path, writer):
    writer.change(inkml.read(FORMAT_1.read_bytes()).notes["writer"])
    (tmp_path / "pages").mkdir()
    (tmp_path / "pages/old.inkml").write_bytes(FORMAT_1.read_bytes())
    hand = start()
    hand.press("Pages")
    hand.press("old")
    assert read(hand) == ["6×7 = 42"]
    write(hand, "3+5", top=400)
    assert read(start()) == ["6×7 = 42", "3+5 = 8"]
    assert contents(tmp_path / "pages")["old.inkml"] == FORMAT_1.read_bytes()


def test_no_page_holds_the_ink_of_two_writers(start, writer):
    write(start(), "3+5")
    writer.change()
    hand = start()
    assert read(hand) == []
    hand.window.screen.drop(hand.window.screen.book.pages()[0][0])
    read(hand)
    assert write(hand, "7", top=400) == ["3+5 = 8"]
    assert "another writer" in hand.window.screen.book.message


def test_a_page_that_another_window_changed_is_not_overwritten(hand):
    write(hand, "3+5")
    ((path, _),) = hand.window.screen.book.pages()
    path.write_bytes(FORMAT_1.read_bytes())
    hand.press("Undo")
    assert len(hand.window.screen.book.pages()) == 2
    assert path.read_bytes() == FORMAT_1.read_bytes()


def test_a_page_that_cannot_be_saved_says_so(hand, tmp_path):
    (tmp_path / "pages").write_text("a file in the folder's place")
    assert write(hand, "3+5") == ["3+5 = 8"]
    hand.until(lambda: "not saved" in hand.window.screen.book.message)


def test_writing_lands_under_the_finger_after_scrolling_and_zooming(hand):
    write(hand, "3+5", top=450)
    before = box_of(hand, 0)
    hand.press("Move")
    hand.stroke([(500, 400), (500, 300), (500, 250)])
    assert box_of(hand, 0) == pytest.approx(before - (0, 150))
    for label in ("Move", "Larger"):
        hand.press(label)
    assert np.ptp(box_of(hand, 0), axis=0) == pytest.approx(np.ptp(before, axis=0) * 1.25)
    assert write(hand, "6×7", top=150) == ["6×7 = 42", "3+5 = 8"]
    assert box_of(hand, 0)[0, 0] == pytest.approx(60, abs=6)


def test_two_fingers_scroll_and_zoom_and_leave_no_ink(hand):
    write(hand, "3+5", top=450)
    before = box_of(hand, 0)
    for phase, step in [("down", 0), *(("move", step) for step in range(1, 11)), ("up", 10)]:
        hand.finger(phase, (400 - 5 * step, 400 - 10 * step), number=1)
        hand.finger(phase, (600 + 5 * step, 400 - 10 * step), number=2)
    assert read(hand) == ["3+5 = 8"]
    assert len(hand.window.screen.book.page.strokes) == len(written("3+5"))
    assert 1.25 < np.ptp(box_of(hand, 0)[:, 1]) / np.ptp(before[:, 1]) <= 1.5
    assert box_of(hand, 0)[0, 1] < before[0, 1]


def test_a_resting_hand_is_no_second_finger(hand):
    hand.finger("down", (500, 500), number=2)
    hand.finger("down", (99, 200))
    for step in range(1, 6):
        hand.finger("move", (99, 200 + 15 * step))
        hand.finger("move", (500 + step, 500), number=2)
    hand.finger("up", (99, 290))
    assert (len(hand.window.screen.book.page.strokes), hand.window.screen.canvas.view.zoom) == (1, 1)


def test_a_photo_opens_by_touch_and_reads_as_the_command_reads_it(start, calculator, tmp_path):
    (tmp_path / "camera").mkdir()
    Image.fromarray(photos.photographed(written("72-38=34", "5×6+9"), np.random.default_rng(1))).save("camera/sum.jpg")
    hand = start()
    for label in ("Open", "camera", "sum.jpg"):
        hand.press(label)
    said = read(hand)
    lines = [(line.latex, line.confidence) for line in calculator.file("camera/sum.jpg")]
    assert [(line.latex, line.confidence) for line in hand.window.screen.book.lines] == lines
    assert len(lines) == 2
    assert read(start()) == said


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"hello", "not a readable picture"),
        (
            inkml.write(inkml.Ink(written("3"), notes={"inkcalc-page": '{"format": 2, "fixed": [[[9], "8"]]}'})),
            "damaged",
        ),
        (inkml.write(inkml.Ink(written("3"), notes={"inkcalc-page": '{"format": 3}'})), "newer inkcalc"),
    ],
    ids=["text", "damaged", "newer"],
)
def test_a_bad_file_leaves_the_page_as_it_is(hand, content, cause):
    write(hand, "3+5")
    Path("dropped").write_bytes(content)
    hand.send(pygame.DROPFILE, file="dropped")
    assert read(hand) == ["3+5 = 8"]
    assert cause in hand.window.screen.book.message


def test_test_mode_scores_and_saves_labelled_ink(hand, tmp_path):
    hand.press("Test")
    quiz = hand.window.screen.book.quiz
    for prompt in ("3+5", "3+9"):
        quiz.prompt = prompt
        write(hand, "3+5")
        hand.press("Done")
    assert (quiz.right, quiz.asked) == (1, 2)
    saved = [inkml.read(path.read_bytes()) for path in tmp_path.glob("pages/*.inkml")]
    assert {ink.notes["truth"]: ink.labels for ink in saved} == {"3+5": ["3", "add", "5"], "3+9": []}


def test_ticks_are_round_and_take_in_the_range():
    assert plot.ticks(-10, 10) == [-10, -5, 0, 5, 10]
    for low, high in np.sort(np.random.default_rng(0).normal(size=(50, 2)) * np.logspace(-9, 9, 50)[:, None]):
        ticks = plot.ticks(low, high)
        assert ticks[0] <= low < ticks[1] and ticks[-2] < high <= ticks[-1] and len(ticks) <= 8


def test_curves_share_their_axes(hand):
    xs, blue, green = np.linspace(-10, 10, 99), (0, 0, 255), (0, 255, 0)
    picture = plot.plotted([(np.column_stack([xs, xs]), blue), (np.column_stack([xs, xs / 2]), green)], (400, 300), 14)
    steep, gentle = (np.ptp(np.nonzero((pygame.surfarray.array3d(picture) == c).all(2))[1]) for c in (blue, green))
    assert steep / gentle == pytest.approx(2, abs=0.1)


def test_whatever_is_tapped_the_disk_has_the_page(start):
    hand, rng = start((800, 480)), np.random.default_rng(4)
    book, symbols = hand.window.screen.book, resample(written("27+4=(9"), 6)
    for _ in range(60):
        at, kind = rng.uniform((20, 70), (720, 380)), rng.integers(4)
        buttons = [rect for rect, one in hand.window.frame.buttons if rect.top > 60 and one.key not in ("o", "t")]
        if kind == 0:
            hand.stroke([buttons[rng.integers(len(buttons))].center])
        elif kind == 1:
            hand.stroke([at])
        else:
            stroke = symbols[rng.integers(len(symbols))]
            hand.stroke(np.clip((stroke - stroke[0]) / 2 + at, 70, 720))
        hand.wait(rng.choice([0.1, 1.5]))
        if book.page.strokes:
            on_disk = [len(book.preview(path)) for path, _ in book.pages()]
            assert len(book.page.strokes) in on_disk
