"""Scoring a model on single symbols."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol

import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Floats, Ints


class Classifier(Protocol):
    classes: list[str]

    def scores(self, images: Pixels) -> Floats: ...


@dataclass
class Scored:
    """A model's answers on `data`, as positions in `classes`."""

    data: Dataset
    classes: list[str]
    truth: Ints
    answers: Ints
    confidence: Floats
    right_among_all: Any
    unknown: dict[str, int]
    """Samples left out because the model lacks their class."""

    def confusion(self) -> Ints:
        """[truth, answer] counts."""
        matrix = np.zeros((len(self.classes),) * 2, np.int64)
        np.add.at(matrix, (self.truth, self.answers), 1)
        return matrix

    def per_class(self) -> dict[str, dict[str, float]]:
        size, right = len(self.classes), self.truth[self.truth == self.answers]
        hits, counts, given = (np.bincount(side, minlength=size).tolist() for side in (right, self.truth, self.answers))
        return {
            name: {
                "precision": hit / max(said, 1),
                "recall": hit / count,
                "f1": 2 * hit / (count + said),
                "count": count,
            }
            for name, hit, count, said in zip(self.classes, hits, counts, given, strict=True)
            if count
        }

    def per(self, field: str) -> dict[str, dict[str, float]]:
        """Accuracy and count for each value of a sample's field, such as `writer`."""
        values = [getattr(sample, field) for sample in self.data.samples]
        hits = Counter(value for value, right in zip(values, self.truth == self.answers, strict=True) if right)
        return {v: {"accuracy": hits[v] / count, "count": count} for v, count in sorted(Counter(values).items()) if v}

    def brief(self) -> dict[str, Any]:
        accuracy = float(np.mean(self.truth == self.answers))
        return {"accuracy": accuracy, "count": len(self.truth), "per_source": self.per("source")}

    def summary(self) -> dict[str, Any]:
        return self.brief() | {
            "accuracy_all_classes": float(np.mean(self.right_among_all)),
            "per_class": self.per_class(),
            "per_writer": self.per("writer"),
            "per_split": self.per("split"),
            "unknown_classes": self.unknown,
            "skipped": [{"file": one.file, "reason": one.reason} for one in self.data.skipped],
        }


def score(data: Dataset, model: Classifier, narrow: bool = True) -> Scored:
    """Score the originals. With `narrow`, the model chooses among the classes that `data` holds."""
    data, known = data.originals(), set(model.classes)
    unknown = Counter(sample.label for sample in data.samples if sample.label not in known)
    data = data.take([index for index, sample in enumerate(data.samples) if sample.label in known])
    if not len(data):
        raise InkcalcError(f"the model knows none of these classes: {' '.join(sorted(unknown)[:20])}")
    scores = model.scores(data.images)
    classes: Sequence[str] = data.classes if narrow else model.classes
    chances = np.exp(scores[:, [model.classes.index(name) for name in classes]].astype(np.float64))
    right = scores.argmax(1) == data.labels(model.classes)
    confidence = chances.max(1) / np.maximum(chances.sum(1), 1e-300)
    return Scored(data, list(classes), data.labels(classes), chances.argmax(1), confidence, right, dict(unknown))
