"""Start-up, and every feature at its usual size and at ten times that."""

import csv
import os
import shutil
import subprocess
import sys
import time
import zipfile
from functools import partial
from pathlib import Path

import numpy as np
from common import COMMAND, data, inkcalc, say, seconds_of, timed

from inkcalc.augment import starter
from inkcalc.data import store
from inkcalc.disk.files import create
from inkcalc.formats import inkml
from inkcalc.loading import load


def page(lines):
    sums = [
        starter.row([str(1 + n % 9), "7", "add", "4", "mul", "lp", "3", "minus", "2", "rp"], n) for n in range(lines)
    ]
    return [stroke + np.array([0, 240 * at]) for at, row in enumerate(sums) for stroke in row]


def start_up():
    Path("sum.inkml").write_bytes(inkml.write(inkml.Ink(page(1))))
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    ready = "import inkcalc.cli.main as m, pathlib; m.collect.open_window(pathlib.Path('data')).step(0)"
    for name, work in {
        "inkcalc --help": lambda: inkcalc("--help"),
        "inkcalc calc sum.inkml": lambda: inkcalc("calc", "sum.inkml"),
        "inkcalc calc --text": lambda: inkcalc("calc", "--text", "1+2"),
        "window opened, drawn and closed": lambda: timed(sys.executable, "-c", ready),
    }.items():
        say(name, f"{np.median([work().seconds for _ in range(5)]):.2f} s")


def originals(folder, count):
    """Class folders of distinct stored originals by 200 writers: real operators, each with a few pixels of its own."""
    real, rng = load(data("symbols/operators.zip")), np.random.default_rng(0)
    for label in real.classes:
        (folder / label).mkdir(parents=True)
    for number in range(count):
        image, sample = real.images[number % len(real)], real.samples[number % len(real)]
        noisy = np.uint8(image * rng.uniform(0.6, 1, image.shape))
        record = store.Record([], f"w{number % 200:08x}", "synthetic")
        create(f"{folder}/{sample.label}/{number:06d}.png", store.encode(noisy, record))


def ten_times():
    # Nothing is deleted between runs: on ext4, that slows the creation of files for minutes.
    for count in (40_000, 400_000, 1_000_000):
        grown = Path(str(count))
        say(f"augment to {count:,}", inkcalc("augment", data("symbols/operators.zip"), "-o", grown, "--count", count))
        if count < 1_000_000:
            say(f"info, {count:,} augmented", inkcalc("info", grown))
    for count in (40_000, 400_000):
        originals(folder := Path(f"originals-{count}"), count)
        for name, *options in (
            ["info"],
            ["export", "-o", f"e{count}"],
            ["import", "-o", f"i{count}"],
            ["audit"],
            ["evaluate"],
        ):
            say(f"{name} {count:,}", inkcalc(name, folder, *options))


def loading():
    """Real sets as their makers left them, from a cold start of the command."""
    shutil.unpack_archive(data("symbols/operators.zip"), "operators")
    say(
        "load operators, unpacked, in a running process",
        f"{min(seconds_of(lambda: load('operators')) for _ in range(5)):.3f} s",
    )
    for name in ("mnist", "symbols/bhmsds.zip", "symbols/omniglot.zip", "strokes/unipen.zip", "crohme/train.zip"):
        run = inkcalc("info", data(name), "--json")
        say(f"info {name}, {run.json['count']:,} samples", run)


def many_readings():
    for lines in (3, 30):
        Path("page.inkml").write_bytes(inkml.write(inkml.Ink(page(lines))))
        say(f"calc, a page of {lines} lines", inkcalc("calc", "page.inkml"))
    photos = sorted(data("photos").glob("*.??g"))
    for count in (100, 1000):
        say(
            f"calc, {count:,} photos",
            inkcalc("calc", *(photos[n % len(photos)] for n in range(count)), "--csv", "a.csv"),
        )


def one_more_stroke():
    """Processor time for each stroke of a line that is added to a full page, on the phone page's route."""
    from inkcalc.calc.calculator import Calculator
    from inkcalc.cli.phone import worked_out

    calculator, full, more = Calculator(), page(30), page(31)
    worked_out(calculator, full)

    def milliseconds(work):
        started = time.process_time()
        work()
        return 1000 * (time.process_time() - started)

    read = partial(calculator.reader.read, memory=calculator.memory)
    again = np.median([milliseconds(partial(read, more[:end])) for end in range(len(full) + 1, len(more) + 1)])
    afresh = milliseconds(partial(calculator.reader.read, more))
    say("reading one more stroke on a page of 30 lines", f"{again:.0f} ms, against {afresh:.0f} ms for the whole page")
    known = milliseconds(partial(worked_out, calculator, more))
    say("the phone page's reply, when every line is remembered", f"{known:.0f} ms")


def folder_of_photos():
    """Small real photos of one line each."""
    with zipfile.ZipFile(data("expressions/pupils.zip")) as archive:
        for name in sorted(name for name in archive.namelist() if name.endswith(".jpg"))[:1000]:
            archive.extract(name, "photos")
    # The status is 1 if any photo has no writing that can be found.
    seconds = seconds_of(partial(subprocess.run, [COMMAND, "calc", "photos"], capture_output=True))
    files = {row["file"] for row in csv.DictReader(Path("inkcalc-answers.csv").read_text("utf-8-sig").splitlines())}
    say(f"calc, a folder of {len(files):,} small photos", f"{seconds:.0f} s")


def window():
    """The time that a frame takes, with no waiting for the display. 16.7 ms is 60 frames a second."""
    os.environ["SDL_VIDEODRIVER"] = "dummy"
    from inkcalc.calc.notebook.page import Page
    from inkcalc.cli.collect import open_window

    inkcalc("augment", data("symbols/operators.zip"), "-o", "grown")
    opened = open_window(Path("grown"))
    collect, review, calculate = opened.screens

    def frames(name, screen, change):
        opened.screen, times = screen, []
        for frame in range(300):
            started = time.perf_counter()
            change(frame)
            opened.step(0)
            times.append(1000 * (time.perf_counter() - started))
            time.sleep(max(1 / 60 - times[-1] / 1000, 0))
        say(name, "median {:.1f} ms, p99 {:.1f} ms".format(*np.percentile(times, [50, 99])))

    def wait(screen, ready):
        while not ready():
            screen.tick(0, False)
            time.sleep(0.01)

    curve = starter.row(["8"])[0] * 0.7 + (20, 55)
    pad = collect.state.boxes[0].pad
    frames("Collect, while drawing", collect, lambda n: setattr(pad, "strokes", [curve[: 2 + n % 30]]))
    started = time.perf_counter()
    review.enter()
    wait(review, lambda: review.review)
    say("Review, opening 40,000 samples", f"{time.perf_counter() - started:.1f} s")
    frames("Review, while scrolling", review, lambda n: review.scroll(-0.7))
    wait(calculate, lambda: calculate.settled)
    strokes = [stroke * 0.03 + (2, 4) for stroke in page(4)]

    def write(frame):
        if frame % 6 == 0:
            calculate.book.change(Page(tuple(strokes[: 1 + frame // 6])))

    frames("Calculate, reading ten new strokes a second", calculate, write)
    opened.close()
