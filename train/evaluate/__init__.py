"""Evaluating a model on whatever a data set holds: single symbols, labelled InkML, labelled photos.

May import: the core, `augment`, `calc`, `scoring` and `reports`.
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from inkcalc import bitmap
from inkcalc.augment import photos
from inkcalc.bitmap import Pixels
from inkcalc.calc.read.reader import Reader
from inkcalc.data import cleaning
from inkcalc.data.dataset import Dataset
from inkcalc.disk.entries import entries
from inkcalc.disk.files import write_whole
from inkcalc.disk.outputs import require_replaceable
from inkcalc.errors import InkcalcError
from inkcalc.loading import load
from inkcalc.model import READER, Model, named
from inkcalc.progress import Progress, silent
from inkcalc.symbols import table_of
from inkcalc.train import headline
from inkcalc.train.evaluate.expressions import LabelledExpression, lines_in, problems_in, score_expressions
from inkcalc.train.evaluate.morphology import Morphology
from inkcalc.train.reports import pages
from inkcalc.train.scoring import Classifier, drawings_digest, score

MORPHOLOGY = "morphology"

_ROBUSTNESS_SYMBOLS = 1000
_ROBUSTNESS_EXPRESSIONS = 70

_Change = Callable[[Pixels], Pixels]


def evaluate(
    source: Path | str,
    model: Path | str | None = None,
    report_file: Path | str | None = None,
    robustness: bool = False,
    grouping: str = "learned",
    progress: Progress = silent,
) -> dict[str, Any]:
    """The figures that `inkcalc evaluate --json` prints. `model` is a model folder, "shipped" or "morphology"."""
    source, baseline = Path(source), str(model).lower() == MORPHOLOGY
    if report_file:
        require_replaceable(Path(report_file), source)
    judge: Classifier = Morphology() if baseline else named(model or "shipped")
    with entries(source) as files:
        problems = [] if baseline else problems_in(files, table_of(source))
        scored, summary = None, {}
        if not problems or any(problem.ink and problem.ink.groups for problem in problems):
            data = load(source, progress, variants=False, strokes=bool(problems))
            scored = score(_test_part(data), judge)
            summary = headline.of(scored) | scored.summary()
            summary["among_all_classes"] = headline.of(scored.among_all())
            summary["learned_from"] = _learned_from(data, judge)
        if problems and isinstance(judge, Model):
            reader = Reader(judge.folder, grouping)
            summary["expressions"] = found = score_expressions(problems, reader, progress)
            summary = {"accuracy": found["whole_expressions"], "count": found["count"]} | summary
            if scored and (reader.model.folder / READER).is_dir():
                found["isolated_symbols"] = _isolated(scored.data, reader)
        if robustness and problems:
            summary["robustness"] = _under_changes(partial(_read, _some(problems), reader), progress)
        elif robustness and scored:
            some = scored.data.take(_some(list(range(len(scored.data))), _ROBUSTNESS_SYMBOLS))
            summary["robustness"] = _under_changes(partial(_classified, some, judge), progress)
    if report_file:
        write_whole(Path(report_file), pages.evaluation(source.resolve().name, scored, summary).encode())
    return summary


def _test_part(data: Dataset) -> Dataset:
    """Of a set that has a test part, only that: models are trained on the rest."""
    tested = data.where(lambda sample: sample.split == "test")
    return tested if len(tested) else data


def _learned_from(data: Dataset, judge: Classifier) -> bool:
    """Whether the model was trained on just this set, and no test part was kept from it."""
    trained_on = judge.facts.get("drawings") if isinstance(judge, Model) else None
    return trained_on == drawings_digest(data) and not any(sample.split == "test" for sample in data.samples)


def _isolated(data: Dataset, reader: Reader) -> float:
    """Each symbol on its own, with no context and no size, by its strokes and its bitmap."""
    data = data.take([at for at, sample in enumerate(data.samples) if sample.strokes])
    # CROHME's 101 classes have one dot, for the decimal point and for · alike.
    names = np.array(["dot" if name == "cdot" else name for name in reader.classes])
    truth = np.array(["dot" if sample.label == "cdot" else sample.label for sample in data.samples])
    held, right = np.isin(names, truth), 0
    for start in range(0, len(data), 512):
        part = slice(start, start + 512)
        scores = reader.isolated([sample.strokes or [] for sample in data.samples[part]], data.images[part])
        right += int((names[held][scores[:, held].argmax(1)] == truth[part]).sum())
    return right / len(data)


def _some(items: list[Any], most: int = _ROBUSTNESS_EXPRESSIONS) -> list[Any]:
    return [items[at] for at in np.random.default_rng(0).permutation(len(items))[:most]]


def _under_changes(accuracy: Callable[[_Change], float], progress: Progress) -> dict[str, dict[str, float]]:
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
