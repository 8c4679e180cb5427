"""From the trained networks to the files that ship."""

from pathlib import Path
from typing import Any

import numpy as np

from inkcalc import __version__, model, seeds
from inkcalc.augment import originals, starter
from inkcalc.augment.bitmaps import Augmenter
from inkcalc.bitmap import SIZE, Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.model import instant
from inkcalc.model.certainty import FOREIGN, unit_rows
from inkcalc.model.head import Head
from inkcalc.strokes import Floats
from inkcalc.symbols import DIGITS
from inkcalc.train.backbone import fit, sources
from inkcalc.train.backbone.inventing import Inventor
from inkcalc.train.backbone.lessons import POSES, posed
from inkcalc.train.classifier import anatomy

FEATURES = 256

_NORMALISED_ON = 2000
_SHRINKAGE = 3.0
"""Directions in which one symbol's drawings differ are damped, but less where they differ less than this × the mean."""
_DIGIT_CANDIDATES = 600
_PAPER_DIGITS, _PEN_DIGITS = 20, 10
"""Examples of each digit that are stored, from MNIST and synthetic."""
_CLUSTERING_ROUNDS = 10
_FOREIGN_SYMBOLS = 1000
_GLYPH_DRAWINGS = 20


def write_digit_model(out: Path, network: Any, symbols: Pixels, digits: Dataset, seed: int) -> None:
    """Write the backbone as an instant model of the digits. `symbols` has shape (symbols, drawings, 28, 28)."""
    arrays = fit.folded(network, symbols[:_NORMALISED_ON, 0])
    convolving = anatomy.convolving(arrays)

    def convolved(images: Pixels) -> Floats:
        return np.asarray(convolving.predict(model.inputs_of(images), batch_size=256, verbose=0))

    arrays |= _projection(convolved(symbols.reshape(-1, SIZE, SIZE)).reshape(*symbols.shape[:2], -1))
    paper = sources.at_most(digits, _DIGIT_CANDIDATES)
    pen = starter.samples(DIGITS, _DIGIT_CANDIDATES // 2, seed, writers=_DIGIT_CANDIDATES // 2)
    examples, labels = [], []
    for data, count in ((paper, _PAPER_DIGITS), (pen, _PEN_DIGITS)):
        features = unit_rows(convolved(data.images) @ arrays["projection"] + arrays["centre"])
        examples += [_centres(features[data.labels(DIGITS) == digit], count) for digit in range(len(DIGITS))]
        labels.append(np.arange(len(DIGITS)).repeat(count))
    rows = np.concatenate(examples), np.concatenate(labels)
    facts = instant.save(out, anatomy.body(arrays), Head.solve(list(DIGITS), *rows), *rows)
    model.write_manifest(out / model.MANIFEST, **facts, version=__version__, seed=seed)


def write_foreign(out: Path, seed: int) -> None:
    """Write the symbols that `Model.predict` ranks a drawing among. All are synthetic, and no one's handwriting."""
    rng = seeds.generator(seed, 1)
    glyphs = [starter.samples([label], _GLYPH_DRAWINGS, seed) for label in starter.paths()]
    inventor = Inventor([originals.of_dataset(data) for data in glyphs], rng)
    images = Augmenter([inventor.marked()[0][0] for _ in range(_FOREIGN_SYMBOLS)], seed=seed).variants(first=0)
    turned = [posed(some, pose) for pose, some in enumerate(np.array_split(images, POSES))]
    np.savez_compressed(out / FOREIGN, images=np.concatenate(turned))


def _projection(convolved: Floats) -> dict[str, Floats]:
    """The main directions of `convolved`, shape (symbols, drawings, values), damped where one symbol varies."""
    mean = convolved.mean((0, 1))
    rows = (convolved - mean).reshape(-1, len(mean))
    main = np.linalg.eigh(rows.T @ rows)[1][:, -FEATURES:]
    scatter = (convolved - convolved.mean(1, keepdims=True)).reshape(rows.shape) @ main
    variances, directions = np.linalg.eigh(scatter.T @ scatter / len(scatter))
    projection = main @ (directions / np.sqrt(variances + _SHRINKAGE * variances.mean()))
    return {"projection": projection, "centre": -mean @ projection}


def _centres(features: Floats, count: int) -> Floats:
    """The k-means of rows of length 1, shape (count, features): the usual ways of writing one digit."""
    centres = features[:count]
    for _ in range(_CLUSTERING_ROUNDS):
        members = np.eye(count)[(features @ centres.T).argmax(1)]
        centres = unit_rows(centres + members.T @ features)
    return centres
