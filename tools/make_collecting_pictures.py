"""Redraws the collector's pictures from synthetic handwriting: python tools/make_collecting_pictures.py

It works the window and Chromium as the tests do.
"""

import io
import os
import sys
import tempfile
from pathlib import Path

os.environ["SDL_VIDEODRIVER"] = "dummy"
sys.path.append(str(Path(__file__).parents[1] / "tests" / "support"))

import pygame
from helpers import Visitor, serving
from phones import Phone, chromium
from PIL import Image

from inkcalc.augment import starter
from inkcalc.cli.collect import open_window
from inkcalc.data import store
from inkcalc.symbols import SETS

PICTURES = Path(__file__).parents[1] / "docs/pictures"
MISLABELLED = {"add": "mul", "lp": "3", "7": "2"}


def collected(data):
    wrong = dict(MISLABELLED)
    for sample in starter.samples(SETS["default"], 24).samples:
        record = store.Record([60 * stroke for stroke in sample.strokes], f"w000000{sample.writer[-2:]}", "synthetic")
        store.save(data, wrong.pop(sample.label, sample.label), record)


def window(data):
    hand = Visitor(open_window(data, goal=40))
    hand.resize((1180, 740))
    for box, name in enumerate(["7", "div", "4"]):
        hand.ask(box, name)
    hand.draw(0)
    hand.draw(1)
    hand.until(lambda: hand.window.screen.outlook)
    pygame.image.save(hand.window.frame.surface, PICTURES / "collect.png")
    hand.key("f2")
    hand.until(lambda: hand.window.screen.cells)
    pygame.image.save(hand.window.frame.surface, PICTURES / "review.png")
    hand.window.close()


def phones(data):
    terms = ["--asker", "Class 7b", "--purpose", "A reader for our maths homework.", "--terms", "Published under CC0."]
    with chromium() as browser, serving(data, "--symbols", "5 ÷ 3", *terms) as (_, link, _):
        phone, strip = Phone(browser, (360, 620)).open(link, agree=False), Image.new("RGB", (1120, 620), "white")

        def shoot(place):
            strip.paste(Image.open(io.BytesIO(phone.page.screenshot(animations="disabled"))), (380 * place, 0))

        phone.says("#welcome", "Class 7b")
        shoot(0)
        phone.page.tap("#start")
        for box in (0, 1, 0, 1):
            phone.draw(box)
        phone.says("#given", "3 of")
        shoot(1)
        phone.page.emulate_media(color_scheme="dark")
        phone.draw(0, "8")
        phone.draw(1)
        phone.says("#boxes", "Is this your")
        shoot(2)
    strip.save(PICTURES / "phone.png", optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CONFIG_HOME"] = scratch
        collected(Path(scratch) / "data")
        window(Path(scratch) / "data")
        phones(Path(scratch) / "data")
