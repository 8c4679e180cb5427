"""Training the finder, and writing its folder."""

from pathlib import Path
from typing import Any

import numpy as np

from inkcalc import model, seeds
from inkcalc.augment.photos.hands import Hands
from inkcalc.augment.photos.scenes import Scenes
from inkcalc.calc.photo.planes import CELL, PLANES, STRIDE
from inkcalc.calc.photo.views import NETWORK
from inkcalc.progress import Progress, silent
from inkcalc.train.backend import export_onnx, seed_keras, tf
from inkcalc.train.loop import Loop
from inkcalc.train.muon import Muon
from inkcalc.train.photo.batches import SHAPES, batches
from inkcalc.train.photo.network import Finder, Tensor

_PEAK_RATE = 1.4e-3
_WARM_UP, _COOL_DOWN = 0.005, 0.85  # shares of the steps
_SMOOTHING = 0.02
_WEIGHTS = {
    "labels": 1.0,
    "reaches": 2.5,
    "links": 2.0,
    "sizes": 0.7,
    "relations": 0.5,
    "holds": 1.5,
    "writing": 10.0,
    "marks": 6.0,
}
"""Most pixels are plainly paper, so the masks' means are small."""
_LEAST_INK = 0.3  # a cell is described if its own chance of writing and its surest pixel's add up to this


def train_finder(
    hands: Hands, out: Path, steps: int, seed: int = 0, precision: str = "float32", progress: Progress = silent
) -> list[list[float]]:
    """Train on photos of what `hands` write, carrying on from a checkpoint in `out`. Returns the loss curve.

    "mixed_bfloat16" as the `precision` is half as fast again, on a processor that has such instructions.
    """
    classes = hands.table.ordered(hands.bank.glyphs)
    out.mkdir(parents=True, exist_ok=True)
    seed_keras(seed)
    network = built(len(classes), precision)
    loop = Loop("Training the finder", network, Muon(), lambda batch: _loss(network, batch), SHAPES, _rate, steps)
    loop.run(
        lambda done: batches(Scenes(hands, seed + done), classes, seeds.generator(seed + done + 1)),
        progress,
        saved=out / "checkpoint.npz",
    )
    save_finder(network, len(classes), out / NETWORK)
    model.write_manifest(out / model.MANIFEST, classes=classes, steps=steps, seed=seed)
    return loop.history


def built(classes: int, precision: str = "float32") -> Finder:
    network = Finder(classes, precision)
    network(np.zeros((1, STRIDE, STRIDE, PLANES), np.float32), np.zeros((1, 2), np.int32))
    return network


def save_finder(trained: Finder, classes: int, path: Path) -> None:
    network = built(classes)
    network.set_weights(trained.get_weights())

    def outputs(planes: Tensor) -> list[Tensor]:
        writing, marks, features = network.maps(planes)
        writing = tf.sigmoid(writing)
        nearby = tf.nn.max_pool2d(writing[None, :, :, None], CELL, 1, "SAME")[0, :, :, 0]
        cells = tf.cast(tf.where((writing + nearby)[::CELL, ::CELL] > _LEAST_INK), tf.int32)
        labels, reaches, links, sizes, relations, holds = network.describe(features, cells)
        return [
            writing,
            tf.sigmoid(marks),
            cells,
            tf.nn.log_softmax(labels),
            reaches,
            tf.sigmoid(links),
            sizes,
            tf.nn.softmax(relations),
            tf.sigmoid(holds),
        ]

    export_onnx(outputs, {"planes": (1, None, None, PLANES)}, path)
    _halve(path)


def _halve(path: Path) -> None:
    """Store the weights in 16 bits. ONNX Runtime widens them once, as it loads them."""
    import onnx

    graph = (saved := onnx.load(path)).graph
    for weights in graph.initializer:
        if weights.data_type == onnx.TensorProto.FLOAT and len(weights.dims) > 1:
            name = weights.name
            weights.CopyFrom(
                onnx.numpy_helper.from_array(onnx.numpy_helper.to_array(weights).astype("f2"), f"{name}16")
            )
            graph.node.insert(0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(saved, path)


def _rate(done: float) -> float:
    return _PEAK_RATE * min(done / _WARM_UP, 1, (1 - done) / _COOL_DOWN)


def _loss(network: Finder, batch: dict[str, Tensor]) -> tuple[Any, Any]:
    """The sum to minimise, and the part of it that is for naming."""
    writing, marks, labels, reaches, links, sizes, relations, holds = network(batch["planes"], batch["cells"])
    binary, labels = tf.nn.sigmoid_cross_entropy_with_logits, tf.nn.log_softmax(labels)
    naming = -tf.reduce_sum(labels * tf.one_hot(batch["labels"], labels.shape[1]), 1)
    losses = {
        "labels": naming - _SMOOTHING * tf.reduce_mean(labels, 1),
        "reaches": tf.abs(reaches - batch["reaches"]),
        "links": binary(batch["links"], links) * tf.cast(batch["links"] >= 0, tf.float32),
        "sizes": tf.abs(sizes - batch["sizes"]),
        "relations": tf.nn.sparse_softmax_cross_entropy_with_logits(batch["relations"], relations),
        "holds": binary(batch["holds"], holds),
        "writing": binary(batch["writing"], writing),
        "marks": binary(batch["marks"], marks),
    }
    return sum(_WEIGHTS[name] * tf.reduce_mean(loss) for name, loss in losses.items()), tf.reduce_mean(naming)
