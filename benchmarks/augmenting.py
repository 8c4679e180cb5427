"""Augmentation beside Kornia, Albumentations and Keras' layers."""

import os
import sys
import zipfile
from pathlib import Path

import numpy as np
from common import HERE, data, inkcalc, peer, say, seconds_of, timed
from peers import rate

from inkcalc.augment.bitmaps import Augmenter
from inkcalc.augment.settings import Settings
from inkcalc.loading import load


def in_memory():
    found = load(data("symbols/operators.zip"))
    found = found.take(np.random.default_rng(0).permutation(len(found))[:4096])
    np.save("images.npy", found.images)
    every = os.sched_getaffinity(0)
    for cores in sorted({1, len(every)}):
        os.sched_setaffinity(0, sorted(every)[:cores])
        runs = {name: peer(name, "images.npy", cores) for name in ("kornia", "albumentations")}
        runs["keras"] = timed(sys.executable, HERE / "peers.py", "keras", "images.npy", cores)
        rates = {name: tuple(map(float, run.output.split())) for name, run in runs.items()}
        fastest = max(speed for speed, _ in rates.values())
        for name, settings in (("inkcalc", Settings(12, 0, 0, 0, 0.8, 0)), ("inkcalc, all seven changes", Settings())):
            augmenter = Augmenter(found, settings, workers=cores)
            rates[name] = rate(lambda own=augmenter: (found.images, own.variants(np.arange(4096))))
        for name, (speed, change) in rates.items():
            say(f"{name}, {cores} cores", f"{speed:9,.0f} a second, {speed / fastest:5.1f}x; mean change {change:.1f}")
    os.sched_setaffinity(0, every)


def operator_folders():
    with zipfile.ZipFile(data("symbols/operators.zip")) as archive:
        archive.extractall("operators")
    return next(Path("operators").rglob("add")).parent


def to_folders():
    source, best = operator_folders(), {}
    inkcalc("augment", source, "-o", "sample")
    files = {path.relative_to("sample"): path.read_bytes() for path in Path("sample").glob("*/*.png")}

    def write_alone(out):
        for folder in {file.parent for file in files}:
            Path(out, folder).mkdir(parents=True)
        for file, content in files.items():
            with open(f"{out}/{file}", "wb", buffering=0) as opened:  # noqa: PTH123
                opened.write(content)

    # Nothing is deleted between runs: on ext4, that slows the creation of files for minutes.
    for turn in range(3):
        for name, work in {
            "inkcalc augment": lambda out: inkcalc("augment", source, "-o", out).seconds,
            "Albumentations, two processes": lambda out: peer("folders", source, out).seconds,
            "writing the files alone": lambda out: seconds_of(lambda: write_alone(out)),
        }.items():
            os.sync()
            best[name] = min(best.get(name, 1e9), work(f"{name} {turn}"))
    for name, seconds in best.items():
        say(name, f"{seconds:.2f} s, {best['Albumentations, two processes'] / seconds:.1f}x")
