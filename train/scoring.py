"""Scoring a model on single symbols."""

import hashlib
from collections import Counter
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from typing import Any, Protocol

import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Floats, Ints

_AT_ONCE = 8192


class Classifier(Protocol):
    classes: list[str]

    def scores(self, images: Pixels) -> Floats: ...


@dataclass
class Scored:
    """A model's answers on `data`. Each array has a value for each sample; classes are positions in `classes`."""

    data: Dataset
    classes: list[str]
    truth: Ints
    answers: Ints
    confidence: Floats
    free_answers: Ints
    """The answers when the model may choose among all its classes."""
    unknown: dict[str, int]
    """Samples left out because the model lacks their class."""

    @classmethod
    def joined(cls, parts: Sequence["Scored"]) -> "Scored":
        """The answers of networks that have the same classes."""
        arrays = zip(*((part.truth, part.answers, part.confidence, part.free_answers) for part in parts), strict=True)
        truth, answers, confidence, free = map(np.concatenate, arrays)
        return cls(
            Dataset.joined([part.data for part in parts]), parts[0].classes, truth, answers, confidence, free, {}
        )

    def where(self, wanted: Sequence[bool]) -> "Scored | None":
        """The answers on some of the samples; None if that is none of them."""
        at = np.flatnonzero(wanted)
        arrays = self.truth[at], self.answers[at], self.confidence[at], self.free_answers[at]
        return Scored(self.data.take(at), self.classes, *arrays, self.unknown) if len(at) else None

    def among_all(self) -> "Scored":
        return replace(self, answers=self.free_answers)

    @property
    def accuracy(self) -> float:
        return float(np.mean(self.truth == self.answers))

    def confusion(self) -> Counter[tuple[str, str]]:
        """How often each (truth, answer) came up."""
        pairs = zip(self.truth.tolist(), self.answers.tolist(), strict=True)
        return Counter((self.classes[truth], self.classes[answer]) for truth, answer in pairs)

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
        return {"accuracy": self.accuracy, "count": len(self.truth), "per_source": self.per("source")}

    def summary(self) -> dict[str, Any]:
        return self.brief() | {
            "accuracy_all_classes": self.among_all().accuracy,
            "per_class": self.per_class(),
            "per_writer": self.per("writer"),
            "per_split": self.per("split"),
            "unknown_classes": self.unknown,
            "skipped": [{"file": one.file, "reason": one.reason} for one in self.data.skipped],
        }


def drawings_digest(data: Dataset) -> str:
    """Equal for a collection and for any set augmented from the whole of it."""
    drawings = sorted({sample.drawing_id for sample in data.samples})
    return hashlib.sha256(" ".join(drawings).encode()).hexdigest()[:16]


def balancing_weights(labels: Ints) -> Floats:
    """A weight for each sample. They add up to 1, and every class that is present has the same share."""
    counts = np.bincount(labels)
    return np.asarray(1 / (counts[labels] * np.count_nonzero(counts)))


def score(data: Dataset, model: Classifier, narrow: bool = True, only: Container[str] | None = None) -> Scored:
    """Score the originals. With `narrow`, the model chooses among the classes that are scored.

    With `only`, any other class is left out as if the model lacked it.
    """
    known = {name for name in model.classes if only is None or name in only}
    unknown = Counter(sample.label for sample in data.samples if sample.label not in known and not sample.parent)
    data = data.where(lambda sample: sample.label in known and not sample.parent)
    if not len(data):
        raise InkcalcError(f"the model knows none of these classes: {' '.join(sorted(unknown)[:20])}")
    allowed = np.flatnonzero(np.isin(model.classes, data.classes if narrow else model.classes))
    answers, confidence, free_answers = np.empty(len(data), int), np.empty(len(data)), np.empty(len(data), int)
    for start in range(0, len(data), _AT_ONCE):
        part = slice(start, start + _AT_ONCE)
        scores = model.scores(data.images[part])
        chances = np.exp(scores[:, allowed] - scores[:, allowed].max(1, keepdims=True))
        answers[part], free_answers[part] = allowed[chances.argmax(1)], scores.argmax(1)
        confidence[part] = 1 / chances.sum(1)
    return Scored(data, model.classes, data.labels(model.classes), answers, confidence, free_answers, dict(unknown))
