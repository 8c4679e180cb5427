"""Accuracy on a sample of the data, drawn as pictures and then spoiled in each of several ways."""

from collections.abc import Callable, Sequence
from functools import partial

import cv2
import numpy as np

from inkcalc import bitmap
from inkcalc.augment import photos
from inkcalc.bitmap import Pixels
from inkcalc.calc.read.reader import Reader
from inkcalc.data import cleaning
from inkcalc.data.dataset import Dataset
from inkcalc.errors import InkcalcError
from inkcalc.progress import Progress
from inkcalc.strokes import Ints
from inkcalc.train.evaluate.expressions import LabelledExpression, lines_in
from inkcalc.train.scoring import Classifier, score

_MOST_SYMBOLS = 1000
_MOST_EXPRESSIONS = 70

_Change = Callable[[Pixels], Pixels]
Robustness = dict[str, dict[str, float]]
"""Accuracy by the kind of change, and then by its amount."""


def of_symbols(data: Dataset, judge: Classifier, progress: Progress) -> Robustness:
    return _under_changes(partial(_classified, data.take(_some(len(data), _MOST_SYMBOLS)), judge), progress)


def of_expressions(problems: Sequence[LabelledExpression], reader: Reader, progress: Progress) -> Robustness:
    some = [problems[at] for at in _some(len(problems), _MOST_EXPRESSIONS)]
    return _under_changes(partial(_read, some, reader), progress)


def _some(count: int, most: int) -> Ints:
    return np.random.default_rng(0).permutation(count)[:most]


def _under_changes(accuracy: Callable[[_Change], float], progress: Progress) -> Robustness:
    found, rng = {"none": {"0": accuracy(lambda picture: picture)}}, np.random.default_rng(0)
    for done, (kind, levels) in enumerate(photos.LEVELS.items(), 1):
        found[kind] = {f"{at:g}": accuracy(partial(photos.degraded, kind=kind, level=at, rng=rng)) for at in levels}
        progress("Changing the pictures", done, len(photos.LEVELS))
    return found


def _read(problems: list[LabelledExpression], reader: Reader, change: _Change) -> float:
    def changed(problem: LabelledExpression) -> Pixels:
        return change(problem.picture())

    return float(np.mean([problem.solved_by(lines_in(partial(changed, problem), reader)) for problem in problems]))


def _classified(data: Dataset, judge: Classifier, change: _Change) -> float:
    def seen(image: Pixels) -> Pixels:
        try:
            return cleaning.from_grey(cv2.cvtColor(change(photos.enlarged(image)), cv2.COLOR_RGB2GRAY))
        except InkcalcError:
            return bitmap.dot()

    changed = Dataset(np.array([seen(image) for image in data.images]), data.samples, table=data.table)
    return score(changed, judge).accuracy
