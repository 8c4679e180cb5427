"""A model folder: its manifest, its networks as ONNX, and the Keras weights to train on from.

May import: the core's own modules, `disk`, `formats` and `loading`.
"""

import json
import os
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc import limits
from inkcalc.bitmap import SIZE, Pixels
from inkcalc.disk.entries import read_file, single
from inkcalc.disk.files import write_whole
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures
from inkcalc.loading import items
from inkcalc.model.certainty import FOREIGN, Certainty, Prediction
from inkcalc.model.memory import MEMORY, Memory
from inkcalc.strokes import Floats
from inkcalc.symbols import decoded, folder_name, table_of

FORMAT = 1
MANIFEST = "model.json"
NETWORK = "symbols.onnx"
WEIGHTS = "symbols.weights.h5"
READER = "reader"
"""The subfolder of a model that can also group and place strokes."""
SHIPPED = Path(__file__).parent.with_name("shipped")
BACKBONE = SHIPPED / "backbone"

_BATCH = 256


class Network:
    """An ONNX file, run on one thread: these networks are too small to gain from more."""

    def __init__(self, path: Path) -> None:
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # it is on unless this is set before the import
        import onnxruntime

        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads, options.log_severity_level = 1, 4
        self._path, content = path, read_file(path)
        try:
            self._session = onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"])
        except Exception as error:  # ONNX Runtime's exceptions share no narrower base
            raise InkcalcError(f"{path} is not a readable ONNX network") from error
        self.inputs: list[str] = [one.name for one in self._session.get_inputs()]

    def __call__(self, **inputs: Floats) -> list[Floats]:
        try:
            return list(self._session.run(None, inputs))
        except Exception as error:
            raise InkcalcError(f"{self._path} is not the network that its model needs") from error


class Model:
    """The bitmap network of a model folder, or of "shipped". `prior` is each class's share of its training."""

    def __init__(self, folder: Path | str) -> None:
        self.folder = Path(folder)
        if str(folder) == "shipped" and not (self.folder / MANIFEST).is_file():
            self.folder = SHIPPED
        if not (self.folder / MANIFEST).is_file():
            raise InkcalcError(f"{self.folder} is not a model folder: it has no {MANIFEST}")
        self.facts = read_manifest(self.folder / MANIFEST)
        self.classes: list[str] = self.facts["classes"]
        self.prior = numbers(self.facts.get("prior"), len(self.classes), self.folder / MANIFEST)
        self.table = table_of(self.folder)

    @cached_property
    def _network(self) -> Network:
        return Network(self.folder / NETWORK)

    @cached_property
    def memory(self) -> Memory:
        return Memory.load(self.folder, len(self.classes))

    @cached_property
    def _certainty(self) -> Certainty:
        with np.load(BACKBONE / FOREIGN) as saved:
            scores, features = self.look(saved["images"])
        if features.shape[1:] != self.memory.means.shape[1:]:
            raise InkcalcError(f"{self.folder / MEMORY} is not that of its model's network")
        return Certainty(self.classes, self.memory, scores, features)

    def predict(self, drawing: Any) -> Prediction:
        """Name one symbol: a list of strokes, a picture file, a Pillow picture, or an array of any size and range."""
        if isinstance(drawing, Path | str):
            drawing = pictures.grey_pages(single(Path(drawing)).read())[0]
        return self.predict_bitmaps(items.bitmap_of(drawing)[0][None])[0]

    def predict_bitmaps(self, images: Pixels) -> list[Prediction]:
        """`predict`, for many bitmaps at once."""
        return self._certainty.predictions(*self.look(images))

    def scores(self, images: Pixels) -> Floats:
        """Log-probabilities, shape (images, classes)."""
        return np.concatenate([scores for scores, _ in self._outputs(images)])

    def look(self, images: Pixels) -> tuple[Floats, Floats]:
        """`scores`, and the last hidden layer, in which like shapes lie close together."""
        scores, features = zip(*self._outputs(images), strict=True)
        return np.concatenate(scores), np.concatenate(features)

    def _outputs(self, images: Pixels) -> Iterator[list[Floats]]:
        if images.dtype.kind not in "iu" or images.shape[1:] not in ((SIZE, SIZE), (SIZE, SIZE, 1), (SIZE * SIZE,)):
            raise InkcalcError(
                f"a model takes bitmaps as whole numbers from 0 to 255, of shape (samples, {SIZE}, {SIZE}), and these "
                f"are {images.dtype} of shape {images.shape}; Augmenter(pictures).originals makes bitmaps of others"
            )
        for start in range(0, len(images), _BATCH):
            outputs = self._network(pixels=inputs_of(images[start : start + _BATCH]))
            if len(outputs) != 2 or outputs[0].shape[1:] != (len(self.classes),):
                raise InkcalcError(f"the network in {self.folder} does not have the classes that {MANIFEST} lists")
            yield outputs


@cache
def shipped() -> Model:
    """The model that comes with inkcalc."""
    return Model(SHIPPED)


def inputs_of(images: Pixels) -> Floats:
    """What every bitmap network takes: shape (images, 28, 28, 1), from 0 to 1."""
    return np.asarray(images.reshape(-1, SIZE, SIZE, 1) * np.float32(1 / 255), np.float32)


def write_manifest(path: Path, **facts: Any) -> None:
    write_whole(path, (json.dumps({"format": FORMAT, **facts}, indent=1) + "\n").encode())


def read_manifest(path: Path) -> dict[str, Any]:
    """A manifest whose format is known and whose classes are distinct, plain names."""
    try:
        facts: dict[str, Any] = json.loads(decoded(read_file(path), path.name))
        if facts["format"] > FORMAT:
            raise InkcalcError(f"{path} has format {facts['format']}, from a newer inkcalc; upgrade to open it")
        classes = facts["classes"]
        plain = isinstance(classes, list) and all(name and name == folder_name(name) for name in classes)
        if plain and 0 < len(set(classes)) == len(classes) <= limits.CLASSES:
            return facts
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        pass
    raise InkcalcError(f"{path} is damaged")


def numbers(listed: Any, count: int, path: Path) -> Floats:
    """`count` positive numbers from a manifest."""
    if isinstance(listed, list) and len(listed) == count and all(isinstance(n, float) and 0 < n < 1e9 for n in listed):
        return np.array(listed)
    raise InkcalcError(f"{path} is damaged")
