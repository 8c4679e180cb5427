"""Synthetic handwriting from the pen paths in glyphs.tsv: the demo's starter set, and pen-style digits for training.

In a path, `|` lifts the pen, `;` turns a corner at the point before it, and `@x,y` is a dot.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from inkcalc import bitmap, seeds
from inkcalc.augment.synthesise.distort import Hand, distort
from inkcalc.data import store
from inkcalc.data.dataset import Dataset, Sample
from inkcalc.disk.files import staged
from inkcalc.strokes import Floats, Stroke, bounds, resample
from inkcalc.symbols import SETS, ZONE_METRICS, builtin

SOURCE = "synthetic"

_GLYPHS = Path(__file__).with_name("glyphs.tsv")

_Run = Floats
_Path = list[list[_Run]]


@cache
def paths(file: Path = _GLYPHS) -> dict[str, list[_Path]]:
    """For each class, its ways of being written: strokes, each made of smooth runs of control points."""
    found: dict[str, list[_Path]] = {}
    for line in file.read_text("utf-8").splitlines()[1:]:
        label, path = line.split("\t")
        strokes = [stroke.replace("@", "").split(";") for stroke in path.split("|")]
        runs = [[np.array([p.split(",") for p in run.split()], float) / 100 for run in stroke] for stroke in strokes]
        found.setdefault(label, []).append(runs)
    return found


def glyph(label: str, rng: np.random.Generator, file: Path = _GLYPHS) -> Floats:
    """One made-up drawing of `label`, about one unit in size, shape (strokes, points, 2)."""
    ways = paths(file)[label]
    strokes = []
    for runs in ways[rng.integers(len(ways))]:
        if len(runs[0]) == 1:
            strokes.append(runs[0] + _dot(rng))
            continue
        pieces: list[Floats] = []
        for run in runs:
            moved = run + rng.normal(0, 0.022, run.shape)
            pieces.append(_spline(np.concatenate([pieces[-1][-1:], moved]) if pieces else moved))
        strokes.append(np.concatenate(pieces))
    return resample(strokes).astype(np.float32)


def samples(classes: Sequence[str], each: int, seed: int = 0, writers: int = 12) -> Dataset:
    """`each` synthetic samples of every class, shared among made-up writers who slant differently."""
    rng = seeds.generator(seed)
    hands = [Hand.random(rng, 1.3) for _ in range(writers)]
    pairs = []
    for label in classes:
        for number in range(each):
            points = glyph(label, rng)
            points = distort(points, np.zeros(len(points), int), rng, hands[number % writers], 1.2)
            strokes = list((points - bounds(list(points))[:2]) * 100)
            writer = f"{SOURCE}{number % writers:02d}"
            sample = Sample(f"{label}/{number}", label, SOURCE, writer, strokes=strokes, device=SOURCE)
            pairs.append((bitmap.from_strokes(strokes, 100), sample))
    return Dataset.of(pairs)


def row(labels: Sequence[str], seed: int = 0) -> list[Stroke]:
    """Made-up drawings of these classes, side by side on one line, with digits about 100 units high."""
    rng, strokes, x = seeds.generator(seed), list[Stroke](), 0.0
    for label in labels:
        points = glyph(label, rng)
        low, high = points.min((0, 1)), points.max((0, 1))
        height, drop = ZONE_METRICS[builtin()[label].zone]
        scale = 100.0 if label in ("dot", "cdot") else 100 * height / float((high - low).max())
        strokes += list((points - (low[0], (low[1] + high[1]) / 2)) * scale + (x, 100 * drop))
        x += float(high[0] - low[0]) * scale + 32
    return strokes


def write_starter_set(out: Path, classes: Sequence[str] = SETS["default"], each: int = 60, seed: int = 0) -> int:
    """Save synthetic samples as if they had been collected, and return their number."""
    data = samples(classes, each, seed)
    with staged(out) as stage:
        for number, (image, sample) in enumerate(zip(data.images, data.samples, strict=True)):
            (stage / sample.label).mkdir(exist_ok=True)
            record = store.Record(sample.strokes or [], sample.writer, sample.device)
            (stage / sample.label / f"{sample.writer}-{number:05d}.png").write_bytes(store.encode(image, record))
    return len(data)


def _dot(rng: np.random.Generator) -> Floats:
    """A tap, a flick or a tiny scribble."""
    turn = np.linspace(0, rng.choice([0, 1.5, 7, 12]), 16) + rng.uniform(0, 7)
    return np.asarray(np.stack([np.cos(turn), np.sin(turn)], 1) * rng.uniform(0.005, 0.05, 2))


def _spline(points: Floats) -> Floats:
    """A Catmull-Rom curve through the points."""
    padded = np.concatenate([2 * points[:1] - points[1:2], points, 2 * points[-1:] - points[-2:-1]])
    a, b, c, d = (padded[start : len(padded) - 3 + start, None] for start in range(4))
    t = np.linspace(0, 1, 6)[:, None]
    curve = b + t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a))) / 2
    return np.asarray(curve.reshape(-1, 2))
