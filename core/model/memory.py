"""What a model keeps of the data that it learned from: where each class lies among its features."""

import io
import math
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from inkcalc.disk.entries import read_file
from inkcalc.errors import InkcalcError
from inkcalc.strokes import Floats, Ints

MEMORY = "features.npz"


@dataclass
class Memory:
    means: Floats
    """Of each class, shape (classes, features)."""
    spread: Floats
    """Shape (directions, features). `spread.T @ spread` is the covariance that the classes share."""
    examples: Floats = field(default_factory=lambda: np.zeros((0, 0)))
    """An instant model also keeps the features of some single drawings, shape (examples, features)."""
    labels: Ints = field(default_factory=lambda: np.zeros(0, np.int64))
    """Of the examples, as positions among the model's classes."""

    @classmethod
    def of(cls, features: Floats, labels: Ints, classes: int) -> "Memory":
        """`features` has shape (samples, features). A class with no sample gets a mean of zeros."""
        means = np.zeros((classes, features.shape[1]), np.float32)
        np.add.at(means, labels, features / np.bincount(labels)[labels, None])
        scatter = (features - means[labels]) / math.sqrt(len(labels))
        variances, directions = np.linalg.eigh(scatter.T @ scatter)
        return cls(means, np.sqrt(variances.clip(0))[:, None] * directions.T)

    @classmethod
    def load(cls, folder: Path, classes: int) -> "Memory":
        path = folder / MEMORY
        try:
            with np.load(io.BytesIO(read_file(path)), allow_pickle=False) as saved:
                found = cls(saved["means"].astype(np.float32), saved["spread"].astype(np.float32))
                if "examples" in saved:
                    found.examples, found.labels = saved["examples"].astype(np.float32), saved["labels"]
            if found.means.shape == (classes, found.spread.shape[1]):
                return found
        except (OSError, ValueError, LookupError, EOFError, zipfile.BadZipFile, InkcalcError):
            pass
        raise InkcalcError(f"{path} is missing or damaged")

    def save(self, folder: Path) -> None:
        means, spread, examples = (array.astype(np.float16) for array in (self.means, self.spread, self.examples))
        np.savez(folder / MEMORY, means=means, spread=spread, examples=examples, labels=self.labels)
