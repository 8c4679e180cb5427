import numpy as np
import pygame
import pytest
from helpers import Hand, written
from PIL import Image

from inkcalc.augment import photos
from inkcalc.cli.collect import open_window
from inkcalc.formats import inkml
from inkcalc.loading import load
from inkcalc.strokes import resample


@pytest.fixture
def hand(tmp_path, calculator):
    window = open_window(tmp_path / "data", calculator=calculator)
    yield Hand(window)
    window.close()


def write(hand, text):
    for stroke in resample(written(text), 14):
        hand.stroke(stroke * 0.7 + (60, 300))
    return read(hand)


def read(hand):
    hand.wait(1)
    hand.until(lambda: hand.window.screen.settled)
    return [f"{line.text} {line.verdict}" for line in hand.window.screen.lines]


def box_of(hand, index):
    return hand.window.screen.pad.on_screen(hand.window.screen.lines[0].marks[index].box.reshape(2, 2))


def test_answers_undo_redo_history_and_copy(hand):
    assert write(hand, "(3+2)÷2") == ["(3+2)÷2 = 2.5"]
    hand.key("g")
    hand.press("Copy LaTeX")
    assert pygame.scrap.get_text() == r"(3+2)\div 2"
    hand.press("Undo")
    assert "missing after ÷" in read(hand)[0]
    hand.press("Redo")
    assert read(hand) == ["(3+2)÷2 = 2.5"]
    hand.press("Clear")
    assert read(hand) == []
    hand.press("History")
    hand.press("2.5")
    assert read(hand) == ["(3+2)÷2 = 2.5"]


def test_scratching_out(hand):
    write(hand, "3+72")
    (left, top), (right, bottom) = box_of(hand, 3)
    hand.stroke([((left, right)[at % 2], y) for at, y in enumerate(np.linspace(top, bottom, 9))])
    assert read(hand) == ["3+7 = 10"]


def test_a_correction_is_saved_as_a_sample(hand, tmp_path):
    write(hand, "3+5")
    hand.stroke([box_of(hand, 2).mean(0)])
    for label in ("Save as a sample", "All symbols", "8"):
        hand.press(label)
    assert read(hand) == ["3+8 = 11"]
    assert load(tmp_path / "data").classes == ["8"]


def test_save_and_open(hand):
    write(hand, "6×7")
    for label in ("Save", "Clear", "Open", "-"):
        hand.press(label)
    assert read(hand) == ["6×7 = 42"]


def test_dropped_files(hand, tmp_path):
    Image.fromarray(photos.rendered(written("36+47"))).save("sum.jpg")
    hand.key("f1")
    hand.send(pygame.DROPFILE, file="sum.jpg")
    assert read(hand) == ["36+47 = 83"]
    (tmp_path / "notes.txt").write_text("hello")
    hand.send(pygame.DROPFILE, file="notes.txt")
    assert read(hand) == ["36+47 = 83"]
    assert hand.window.screen.message == "not a readable picture"


def test_test_mode_scores_and_saves_labelled_ink(hand, tmp_path):
    hand.press("Test")
    quiz = hand.window.screen.quiz
    for prompt in ("3+5", "3+9"):
        quiz.prompt = prompt
        write(hand, "3+5")
        hand.press("Done")
    assert (quiz.right, quiz.asked) == (1, 2)
    saved = [inkml.read(path.read_bytes()) for path in tmp_path.glob("data-pages/*.inkml")]
    assert {ink.notes["truth"]: ink.labels for ink in saved} == {"3+5": ["3", "add", "5"], "3+9": []}
