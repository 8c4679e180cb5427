"""Redraws docs/pictures from synthetic handwriting: python docs/make_pictures.py"""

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
from inkcalc.augment.contact_sheet import contact_sheet
from inkcalc.calc.annotate import annotated
from inkcalc.calc.calculator import Calculator
from inkcalc.calc.screen.page import Page
from inkcalc.cli.collect import open_window
from inkcalc.loading import load

PICTURES = Path(__file__).with_name("pictures")


def written(*lines):
    return [s + np.array([0, 250 * at]) for at, line in enumerate(lines) for s in starter.row(line.split(), at)]


def shoot(window, name, ready=lambda: True):
    window.step(0)
    while not ready():
        time.sleep(0.05)
        window.step(0)
    pygame.image.save(window.frame.surface, PICTURES / f"{name}.png")


def main(data):
    starter.write_starter_set(data, each=24)
    for wrong, label in (("add", "mul"), ("lp", "1"), ("7", "2")):
        file = min((data / wrong).iterdir())
        file.rename(data / label / file.name)
    window = open_window(data, goal=40)
    collect, review, calculate = window.screens
    collect.session.prompt = collect.session.symbols["div"]
    collect.pad.strokes = [stroke * 0.85 + (30, 50) for stroke in starter.row(["div"])]
    shoot(window, "collect")

    window.screen = review
    review.enter()
    shoot(window, "review", lambda: review.review)

    window.screen = calculate
    sums = written("lp 3 add 2 rp div 2", "1 2 mul 3 eq 3 5", "1 slash 3 add 0 dot 5")
    calculate.pad.strokes = [stroke * 0.115 + (8, 14) for stroke in sums]
    calculate.sheet.turn_to(Page(tuple(calculate.pad.strokes)))
    shoot(window, "calculate", lambda: calculate.settled)

    (PICTURES / "contact-sheet.png").write_bytes(contact_sheet(load(data).take(range(200, 384, 8))))
    photo = photos.photographed(written("7 mul 8 eq 5 6", "2 4 minus 9 eq 1 6"), np.random.default_rng(2))
    calculator = Calculator()
    marked = annotated(photo, calculator.picture(photo), calculator.reader.table)
    Image.open(io.BytesIO(marked)).reduce(2).save(PICTURES / "annotated.jpg", quality=88)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch) / "data")
