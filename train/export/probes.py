"""Synthetic drawings to try a converted model on. An export gets shared, so its vectors are no one's handwriting."""

from collections.abc import Callable
from typing import Any

import numpy as np

from inkcalc import bitmap, seeds
from inkcalc.augment import starter
from inkcalc.bitmap import Pixels
from inkcalc.data import cleaning
from inkcalc.data.dataset import Dataset, Sample
from inkcalc.strokes import Floats, Stroke, Strokes, bounds, resample

_PLAIN_EACH = 4
_COMBINED = 500
"""Drawings made of one to three glyphs, turned and moved at random, stand in for symbols of the user's own."""
_POINTS = 12
_SIDE = 100
"""Of a glyph, in the units of the strokes, and so in the pixels of a picture."""
_VECTORS = 12
_PICTURES = 2
"""Of the vectors; the others start from strokes."""
_PICTURE_SCALE, _MARGIN, _PEN, _PAPER, _INK = 0.4, 6, 3, 235, 40


def drawings() -> Dataset:
    """Always the same ones. They also fix the ranges of an int8 network, so they are as varied as can be."""
    rng, names = seeds.generator(0), list(starter.paths())
    made = [list(starter.glyph(name, rng)) for name in names for _ in range(_PLAIN_EACH)]
    for _ in range(_COMBINED):
        made.append([stroke for name in rng.choice(names, rng.integers(1, 4)) for stroke in _posed(name, rng)])
    rounded = [list((resample(strokes, _POINTS).astype(np.float64) * _SIDE).round(1)) for strokes in made]
    return Dataset.of((bitmap.from_strokes(strokes, _SIDE), Sample("", "", strokes=strokes)) for strokes in rounded)


def vectors(
    tried: Dataset, expected: Floats, classes: list[str], probabilities: Callable[[Pixels], Floats]
) -> list[dict[str, Any]]:
    """The drawings that the original is surest of, each of another class. `expected` are its probabilities."""
    surest = np.argsort(-expected.max(1), kind="stable")
    drawn = [at for at in surest if not np.array_equal(tried.images[at], bitmap.dot())]
    _, first_of_class = np.unique(expected[drawn].argmax(1), return_index=True)
    chosen = list(dict.fromkeys([*(drawn[at] for at in sorted(first_of_class)), *drawn]))[:_VECTORS]
    found = []
    for number, at in enumerate(chosen):
        strokes = tried.samples[at].strokes or []
        if number < _VECTORS - _PICTURES:
            given, image = {"strokes": [stroke.tolist() for stroke in strokes]}, bitmap.from_strokes(strokes)
        else:
            picture = _pictured(strokes)
            given, image = {"picture": picture.tolist()}, cleaning.from_grey(picture)
        (chances,) = probabilities(image[None])
        answer = {"probabilities": chances.astype(float).round(6).tolist(), "answer": classes[chances.argmax()]}
        found.append(given | {"bitmap": image.tolist()} | answer)
    return found


def _posed(name: str, rng: np.random.Generator) -> list[Stroke]:
    points = starter.glyph(name, rng) @ np.array([1, 1j])
    posed = (points - points.mean()) * rng.uniform(0.4, 1) * np.exp(2j * np.pi * rng.integers(8) / 8)
    return list(np.stack([posed.real, posed.imag], -1) + rng.uniform(-0.3, 0.3, 2))


def _pictured(strokes: Strokes) -> Pixels:
    """Dark ink on grey paper."""
    box = bounds(strokes)
    width, height = ((box[2:] - box[:2]) * _PICTURE_SCALE + 2 * _MARGIN).astype(int)
    picture = np.full((height, width), _PAPER, np.uint8)
    bitmap.draw(picture, [(stroke - box[:2]) * _PICTURE_SCALE + _MARGIN for stroke in strokes], _PEN, _INK)
    return picture
