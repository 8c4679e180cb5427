"""Augmentation beside Kornia, Albumentations and Keras' layers."""

import os
import sys
import zipfile
from pathlib import Path

import numpy as np
import real
from common import HERE, data, inkcalc, peer, say, seconds_of, timed
from peers import rate

from inkcalc.augment.bitmaps import Augmenter
from inkcalc.loading import load


def in_memory():
    """Bitmaps are operators.zip's. Strokes are CROHME's 16 classes, and Balinese letters for a hard case."""
    pictures = load(data("symbols/operators.zip"))
    sets = {"bitmaps": pictures, "strokes": real.sixteen(), "Balinese strokes": real.alphabet("Balinese")}
    sets = {name: found.take(np.random.default_rng(0).permutation(len(found))[:4096]) for name, found in sets.items()}
    np.save("images.npy", sets["bitmaps"].images)
    every = os.sched_getaffinity(0)
    for cores in sorted({1, len(every)}):
        os.sched_setaffinity(0, sorted(every)[:cores])
        runs = {name: peer("peers.py", name, "images.npy", cores) for name in ("kornia", "albumentations")}
        runs["keras"] = timed(sys.executable, HERE / "peers.py", "keras", "images.npy", cores)
        rates = {name: tuple(map(float, run.output.split())) for name, run in runs.items()}
        fastest = max(speed for speed, _ in rates.values())
        for name, found in sets.items():
            augmenter, parents = Augmenter(found, workers=cores), np.arange(4096) % len(found)
            originals = found.images[parents]
            rates[f"inkcalc from {name}"] = rate(lambda a=augmenter, o=originals, p=parents: (o, a.variants(p)))
        for name, (speed, change) in rates.items():
            say(f"{name}, {cores} cores", f"{speed:9,.0f} a second, {speed / fastest:5.1f}x; mean change {change:.1f}")
    os.sched_setaffinity(0, every)
    for name, found in sets.items():
        say(f"preparing {len(found):,} {name}", f"{seconds_of(lambda found=found: Augmenter(found)):.2f} s")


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
            "inkcalc augment, to an .npz": lambda out: inkcalc("augment", source, "-o", f"{out}.npz").seconds,
            "Albumentations, two processes": lambda out: peer("peers.py", "folders", source, out).seconds,
            "writing the files alone": lambda out: seconds_of(lambda: write_alone(out)),
        }.items():
            os.sync()
            best[name] = min(best.get(name, 1e9), work(f"{name} {turn}"))
    os.environ["NUMBA_CACHE_DIR"] = str(Path("empty cache").resolve())
    best["inkcalc augment, the first run after installing"] = inkcalc("augment", source, "-o", "first").seconds
    del os.environ["NUMBA_CACHE_DIR"]
    for name, seconds in best.items():
        say(name, f"{seconds:.2f} s, {best['Albumentations, two processes'] / seconds:.1f}x")
