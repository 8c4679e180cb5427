"""What several test files use."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from contextlib import contextmanager
from itertools import islice
from pathlib import Path

import numpy as np
import pygame
import pytest

from inkcalc.augment import starter
from inkcalc.formats import inkml
from inkcalc.strokes import bounds, checked, resample
from inkcalc.symbols import SETS, builtin

COMMAND = shutil.which("inkcalc", path=Path(sys.executable).parent)


def missing(reason):
    """Skip, except in CI, which must have everything."""
    (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


def program(name):
    return shutil.which(name) or missing(f"{name} is not installed")


def run(*arguments, code=0, **options):
    done = subprocess.run([COMMAND, *map(str, arguments)], capture_output=True, text=True, timeout=400, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stderr
    return done


def run_json(*arguments):
    return json.loads(run(*arguments, "--json").stdout)


@contextmanager
def started(*arguments, **options):
    with subprocess.Popen([COMMAND, *map(str, arguments)], stdout=subprocess.PIPE, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


@contextmanager
def serving(data, *arguments, port=0):
    """Yields the process, the contributors' link and the owner's."""
    with started("serve", data, "--port", port, *arguments) as process:
        links = []
        while len(links) < 2:
            line = process.stdout.readline()
            assert line, "the server ended"
            links += re.findall(r"http://\S+", line)
        yield process, *links


def until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)
    return value


def written(*lines, seed=0):
    """Synthetic handwriting: one character to a symbol, one line under another."""
    rows = [starter.row([builtin()[character].name for character in line], seed + at) for at, line in enumerate(lines)]
    return [stroke + np.array([0, 240 * at]) for at, row in enumerate(rows) for stroke in row]


def real_symbols(real, each):
    """Real digits and operators from UNIPEN and CROHME 2013: for each class, `each` drawings from either set.

    Those of the most strokes are chosen, as they are the ones that a pause could cut. Each fills a unit square.
    """
    found = {name: ([], []) for name in SETS["default"]}
    with zipfile.ZipFile(real / "strokes/unipen.zip") as archive:
        for line in islice(archive.open("unipen.jsonl"), 0, None, 12):
            row = json.loads(line)
            if (name := builtin()[row["label"]].name) in found:
                found[name][0].append(checked(row["strokes"]))
    with zipfile.ZipFile(real / "crohme/test2013.zip") as archive:
        for file in sorted(name for name in archive.namelist() if name.endswith(".inkml"))[::3]:
            ink = inkml.read(archive.read(file))
            for group, name in zip(ink.groups, ink.labels, strict=True):
                if name in found:
                    found[name][1].append([ink.strokes[at] for at in group])

    def fitted(strokes):
        box = bounds(strokes)
        return [(stroke - (box[:2] + box[2:]) / 2) / (box[2:] - box[:2]).max() + 0.5 for stroke in strokes]

    def most_strokes(drawings):
        return sorted(drawings, key=lambda strokes: -min(len(strokes), 2))[:each]

    return {
        name: [fitted(one) for source in sources for one in most_strokes(source)] for name, sources in found.items()
    }


def drawn(names, seed=0):
    """Synthetic handwriting of some classes in a row, one unit high and starting at the origin."""
    strokes = starter.row(names.split(), seed)
    box = bounds(strokes)
    scale = box[3] - box[1] if " " in names else (box[2:] - box[:2]).max()
    return [(resample([stroke], 10)[0] - box[:2]) / scale for stroke in strokes]


def sliding_palms():
    """Ways in which a palm slides far while a finger writes. Each is steps of (who, phase, point), in pixels.

    The finger starts at the origin and reports 6 points, or 1 for a dot. The palm lies 110 pixels or more below.
    """

    def path(who, start, step, count):
        points = [(start[0] + at * step[0], start[1] + at * step[1]) for at in range(count)]
        return [(who, "move" if at else "down", point) for at, point in enumerate(points)] + [(who, "up", points[-1])]

    def mixed(one, other):
        return [step for pair in zip(one, other, strict=True) for step in pair]

    short, long, dot = (path("finger", (0, 0), (step, 0), count) for step, count in ((8, 6), (20, 6), (0, 1)))
    palm, (*slide, lift) = path("palm", (-20, 110), (18, 2), 8), path("palm", (-20, 110), (25, 2), 5)
    tremble = ("palm", "move", (lift[2][0] + 2, lift[2][1]))
    return {
        "before a short stroke": [*slide, *short[:3], tremble, *short[3:], lift],
        "before a long stroke, and lies still": [*slide, *long, lift],
        "before a dot": [*slide, dot[0], tremble, dot[1], lift],
        "along with the finger": [*palm[:2], *mixed(long[:6], palm[2:8]), long[6], palm[8]],
        "along, and lifts first": [*palm[:2], *mixed(long[:6], palm[2:8]), palm[8], long[6]],
        "along, after the finger landed": [long[0], *mixed(long[1:6], palm[:5]), long[6], *palm[5:]],
        "as a brush in mid-stroke": [long[0], *mixed(long[1:5], slide[:4]), slide[4], lift, *long[5:]],
        "away after the stroke": [palm[0], *short, *palm[1:]],
    }


def difference(one, other):
    """The mean difference of two bitmaps, allowing for centring having rounded the other way."""
    shifts = [(down, across) for down in (-1, 0, 1) for across in (-1, 0, 1)]
    return min(np.abs(np.roll(one, shift, (0, 1)).astype(int) - other).mean() for shift in shifts)


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


class Hand:
    """Works a window through SDL's event queue, on a clock of its own."""

    def __init__(self, window):
        self.window, self.now = window, 100.0
        pygame.event.clear()
        self.wait(0)

    def wait(self, seconds):
        self.now += seconds
        self.window.step(self.now)

    def send(self, kind, **fields):
        pygame.event.post(pygame.Event(kind, fields))
        self.wait(0.01)

    def finger(self, phase, at, number=1, pressure=1.0):
        kind = {"down": pygame.FINGERDOWN, "move": pygame.FINGERMOTION, "up": pygame.FINGERUP}[phase]
        width, height = self.window.frame.surface.size
        self.send(kind, touch_id=1, finger_id=number, x=at[0] / width, y=at[1] / height, pressure=pressure)

    def mouse(self, phase, at, touch=False):
        kind = {"down": pygame.MOUSEBUTTONDOWN, "move": pygame.MOUSEMOTION, "up": pygame.MOUSEBUTTONUP}[phase]
        self.send(kind, pos=tuple(at), touch=touch, **({"buttons": (1, 0, 0)} if phase == "move" else {"button": 1}))

    def stroke(self, points, *devices):
        for phase, at in [("down", points[0]), *(("move", at) for at in points[1:]), ("up", points[-1])]:
            for device in devices or [self.finger]:
                device(phase, at)

    def key(self, name):
        self.send(pygame.KEYDOWN, key=pygame.key.key_code(name), mod=0)

    def press(self, label):
        self.wait(0.5)
        self.stroke([next(rect for rect, button in self.window.frame.buttons if label in button.label).center])

    def until(self, condition):
        until(lambda: self.wait(0) or condition())


class Visitor(Hand):
    """A hand at the Collect screen."""

    @property
    def boxes(self):
        return self.window.screen.state.boxes

    @property
    def session(self):
        return self.window.screen.session

    def ask(self, box, names):
        self.session.prompts[box] = self.session.collection.prompt_of(names.split())

    def placed(self, box, strokes):
        rect, span = self.boxes[box].pad.rect, np.maximum(np.concatenate(strokes).max(0), 1)
        scale = min(0.6 * min(rect.size), 0.9 * rect.width / span[0])
        return [((stroke - span / 2) * scale + rect.center).tolist() for stroke in strokes]

    def draw(self, box, names=None):
        """Draws in a box, by default what it asks for. Returns what it asks for."""
        asked = self.session.prompts[box].name
        for stroke in self.placed(box, drawn(names or asked)):
            self.wait(0.2)
            self.stroke(stroke)
        return asked

    def tap(self, at):
        self.wait(0.5)
        self.stroke([at])
        self.wait(0.5)

    def resize(self, size):
        self.window.resize(size)
        self.wait(0)

    def labels(self):
        return [button.label for _, button in self.window.frame.buttons if button.action]
