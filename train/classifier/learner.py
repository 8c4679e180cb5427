"""What every way of making a bitmap network has in common."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any

from inkcalc.bitmap import Pixels
from inkcalc.data.dataset import Dataset
from inkcalc.strokes import Floats


class Learner(ABC):
    """A bitmap network in training. It can be scored as a `Model` can, at any time."""

    classes: list[str]
    curve: list[list[float]]
    """Rows of (epoch, training loss, validation loss or NaN). A network that is solved for has none."""

    @abstractmethod
    def learn(self, taught: Dataset, watched: Dataset, final: bool) -> None:
        """Learn from `taught`, noting the loss on `watched`. If not `final`, a last call with more data follows."""

    @abstractmethod
    def scores(self, images: Pixels) -> Floats:
        """Log-probabilities, shape (images, classes)."""

    @abstractmethod
    def save(self, folder: Path, taught: Dataset) -> dict[str, Any]:
        """Write the network and its memory of `taught` into a model folder. Returns facts for its manifest."""
