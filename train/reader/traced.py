"""Pen ink as it comes back from a picture: drawn, then traced. The reader trains on both."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from inkcalc import bitmap
from inkcalc.augment.synthesise.formula import Formula
from inkcalc.data.dataset import Dataset, Sample
from inkcalc.strokes import Floats, resample, standardise
from inkcalc.tracing import trace

_UNIT = 40
_DRAWINGS_EACH = 300
_BITMAPS_EACH = 500
_LARGEST_SIDE = 3000
_MOST_STROKES = 6
"""A bitmap that traces into more is left out, as its tracing has probably fallen apart."""


def traced_formula(formula: Formula, rng: np.random.Generator) -> Formula | None:
    """None if a symbol was lost, by running on into its neighbour."""
    points = _through_a_picture(formula.points, rng)
    gaps = points[:, 2::4, None] - formula.points.reshape(-1, 2)
    nearest = (gaps[..., 0] ** 2 + gaps[..., 1] ** 2).argmin(-1) // formula.points.shape[1]
    owner = np.array([np.bincount(votes).argmax() for votes in formula.owner[nearest]])
    if len(set(owner.tolist())) < len(formula.labels):
        return None
    order = np.argsort(owner, kind="stable")
    return replace(formula, points=points[order], owner=owner[order])


def traced_samples(samples: Sequence[Sample], rng: np.random.Generator) -> list[Sample]:
    """Some of each class, drawn and traced."""
    taken, made = Counter[str](), []
    for at in rng.permutation(len(samples)):
        sample = samples[at]
        if taken[sample.label] < _DRAWINGS_EACH:
            taken[sample.label] += 1
            made.append(replace(sample, strokes=list(_through_a_picture(standardise(sample.strokes or []), rng))))
    return made


def traced_bitmaps(data: Dataset, rng: np.random.Generator) -> list[Sample]:
    """Samples that are only pictures, with strokes traced from them: the hands of people who wrote on paper."""
    taken, made = Counter[tuple[str, str]](), []
    for at in rng.permutation(len(data)):
        sample = data.samples[at]
        if not sample.strokes and not sample.parent and taken[sample.source, sample.label] < _BITMAPS_EACH:
            taken[sample.source, sample.label] += 1
            large = cv2.resize(data.images[at], None, fx=2.5, fy=2.5, interpolation=cv2.INTER_CUBIC)
            strokes = trace((large > 0.45 * large.max()).view(np.uint8))
            if 0 < len(strokes) <= _MOST_STROKES:
                made.append(replace(sample, strokes=strokes))
    return made


def _through_a_picture(points: Floats, rng: np.random.Generator) -> Floats:
    low, high = points.min((0, 1)), points.max((0, 1))
    scale = min(_UNIT, _LARGEST_SIDE / float((high - low).max() + 1))
    width, height = ((high - low) * scale + 16).astype(int)
    canvas = np.zeros((height, width), np.uint8)
    bitmap.draw(canvas, list((points - low) * scale + 8), int(rng.choice([2, 2, 2, 3, 3, 4])))
    if rng.random() < 0.15:  # a pen that skips, or faint pencil
        skips = (points[:, 4:-4].reshape(-1, 1, 2) - low) * scale + 8
        skipping = canvas.copy()
        bitmap.draw(skipping, list(skips[rng.random(len(skips)) < 0.02]), 4, 0)
        canvas = skipping if skipping.max() > 140 else canvas
    strokes = trace((canvas >= max(canvas.max() * rng.uniform(0.25, 0.55), 1)).view(np.uint8))
    return np.asarray((resample(strokes) - 8) / scale + low, np.float32)
