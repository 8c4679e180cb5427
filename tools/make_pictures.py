"""Redraws the calculator's pictures and the contact sheet from synthetic handwriting: python tools/make_pictures.py"""

import io
import os
import tempfile
import time
from pathlib import Path

os.environ["SDL_VIDEODRIVER"] = "dummy"

import numpy as np
import pygame
from PIL import Image

from inkcalc.augment import photos, starter
from inkcalc.augment.bitmaps import Augmenter
from inkcalc.augment.contact_sheet import contact_sheet
from inkcalc.calc.annotate import annotated
from inkcalc.calc.calculator import Calculator
from inkcalc.calc.notebook.page import Page
from inkcalc.cli.collect import open_window
from inkcalc.loading import load
from inkcalc.symbols import builtin

PICTURES = Path(__file__).parents[1] / "docs/pictures"
LETTERS = {
    "x": [[(0, -22), (20, -5), (38, 22), (58, 40)], [(56, -24), (30, 8), (0, 42)]],
    "y": [[(0, -22), (10, 10), (26, 32)], [(52, -24), (30, 30), (12, 80), (-6, 92)]],
}
"""The starter set has no letters."""


def symbol(character, seed):
    if character == "²":
        return [stroke / 2 - (0, 62) for stroke in symbol("2", seed)]
    if character in LETTERS:
        return [np.array(stroke, float) for stroke in LETTERS[character]]
    return starter.row([builtin()[character].name], seed)


def written(text, left, axis):
    """Digits are 100 high."""
    strokes = []
    for at, character in enumerate(text):
        strokes += [stroke + np.array([left, axis]) for stroke in symbol(character, at + len(text))]
        left = np.concatenate(strokes)[:, 0].max() + 32
    return strokes


def fraction(over, under, left, axis):
    bar = np.linspace((left, axis), (left + 100, axis + 3), 9)
    return [*written(over, left + 20, axis - 65), bar, *written(under, left + 18, axis + 90)]


def calculate(data, calculator):
    strokes = written("(3+2)÷2", 0, 0) + written("12×3=35", 0, 200)
    strokes += fraction("1", "2", 0, 470) + written("+", 135, 470) + fraction("3", "4", 235, 470)
    strokes += written("y=x²-4", 0, 780)
    window = open_window(data, calculator=calculator)
    window.resize((1180, 740))
    screen = window.screen
    window.step(0)
    screen.book.change(Page(tuple(stroke * 0.028 + (2.5, 3.6) for stroke in strokes)))
    while not screen.settled:
        time.sleep(0.05)
        window.step(0)
    pygame.image.save(window.frame.surface, PICTURES / "calculate.png")
    screen.book.pages()  # waits until the page is saved, before its folder goes


def main(data):
    calculator = Calculator()
    calculate(data, calculator)
    starter.write_starter_set(data, each=24)
    shown = load(data).where(lambda sample: sample.label in ("2", "4", "8", "add", "div", "lp"))
    (PICTURES / "contact-sheet.png").write_bytes(contact_sheet(Augmenter(shown), shown.table))
    photo = photos.photographed(written("7×8=56", 0, 0) + written("24-9=16", 0, 250), np.random.default_rng(2))
    marked = annotated(photo, calculator.picture(photo), calculator.reader.table)
    Image.open(io.BytesIO(marked)).reduce(2).save(PICTURES / "annotated.jpg", quality=88)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = scratch
        main(Path(scratch) / "data")
