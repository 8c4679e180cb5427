"""The instant recipe: a new head on the backbone. It needs neither TensorFlow nor Numba, so it starts at once."""

from pathlib import Path
from typing import Any

import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.model import Model, instant
from inkcalc.model.head import Head, with_examples
from inkcalc.progress import Progress
from inkcalc.strokes import Floats, Ints
from inkcalc.train.classifier.learner import Learner

_AT_ONCE = 1024


class Solving(Learner):
    """`base` is an instant model, such as the backbone's own. With `keep`, its examples are learned from as well."""

    def __init__(self, base: Model, keep: bool, classes: list[str], progress: Progress) -> None:
        self.classes, self.curve = classes, []
        self._base, self._keep, self._progress = base, keep, progress
        self._seen: dict[bytes, Floats] = {}

    def learn(self, taught: Dataset, watched: Dataset, final: bool) -> None:
        self._head = Head.solve(self.classes, *self._rows(taught))

    def scores(self, images: Pixels) -> Floats:
        return self._head.judge(self._features(images))

    def save(self, folder: Path, taught: Dataset) -> dict[str, Any]:
        return instant.save(folder, instant.body_of(self._base), self._head, *self._rows(taught))

    def _rows(self, taught: Dataset) -> tuple[Floats, Ints]:
        """The features to learn from, shape (rows, features), and the position of each one's class."""
        taught = useful(taught)
        features, names = self._features(taught.images), [sample.label for sample in taught.samples]
        if self._keep:
            features, names = with_examples(self._base, features, names)
        position = {name: at for at, name in enumerate(self.classes)}
        return features, np.array([position[name] for name in names])

    def _features(self, images: Pixels) -> Floats:
        """Measuring and then learning look at the same bitmaps, and the backbone is most of the time."""
        keys = [image.tobytes() for image in images]
        new = [at for at, key in enumerate(keys) if key not in self._seen]
        for start in range(0, len(new), _AT_ONCE):
            some = new[start : start + _AT_ONCE]
            self._seen.update(zip((keys[at] for at in some), self._base.look(images[some])[1], strict=True))
            self._progress("Training", start + len(some), len(new))
        return np.array([self._seen[key] for key in keys])


def useful(data: Dataset) -> Dataset:
    """The originals. The backbone knows other hands already, so variants count only where a class has nothing else."""
    drawn = {sample.label for sample in data.samples if not sample.parent}
    return data.where(lambda sample: not sample.parent or sample.label not in drawn)
