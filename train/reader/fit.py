"""Fitting the reader's networks, with checkpoints to resume from."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc.progress import Progress
from inkcalc.train.backend import tf
from inkcalc.train.loop import Loop
from inkcalc.train.muon import Muon
from inkcalc.train.reader.examples import Example
from inkcalc.train.reader.networks import Tensor

BATCH = 400
"""Strokes or symbols in a batch."""

_BATCHES_A_STEP = 3
"""A batch has expressions of one length, which is a poor sample on its own."""
_WARM_UP = 0.03
_COOL_DOWN = 0.75
"""The last share of the steps, over which the rate falls to zero."""
_SMOOTHING = 0.01
_ALONE_WEIGHT = 0.4
"""Naming a stroke or symbol with no context is a side task, which helps the main ones to learn."""
_PATH_WEIGHT = 0.2
"""Naming by the path alone keeps that branch from leaning on the other."""
_CHILD_WEIGHT = 0.5
"""A parent's choice of child repeats the child's choice of parent, so it counts for less."""


def _cross_entropy(log_probabilities: Tensor, targets: Tensor) -> Tensor:
    """Summed over the batch. A negative target matches no class, so it adds nothing."""
    return -tf.reduce_sum(log_probabilities * tf.one_hot(targets, tf.shape(log_probabilities)[-1]))


def _smoothed(log_probabilities: Tensor, targets: Tensor) -> Tensor:
    spread = tf.reduce_sum(tf.reduce_mean(log_probabilities, -1))
    return _cross_entropy(log_probabilities, targets) - _SMOOTHING * spread


def grouping_loss(network: Any, batch: dict[str, Tensor]) -> Tensor:
    together, labels = network(batch["points"], batch["facts"])
    same = tf.cast(tf.equal(batch["owner"][:, None], batch["owner"][:, :, None]), tf.float32)
    pairs = tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(same, together))
    return pairs + _ALONE_WEIGHT * _cross_entropy(tf.nn.log_softmax(labels), batch["labels"])


def layout_loss(network: Any, batch: dict[str, Tensor]) -> Tensor:
    labels, alone, parents, children, _, by_path = network(*(batch[name] for name in network.INPUTS), training=True)
    names = _smoothed(labels, batch["labels"]) + _ALONE_WEIGHT * _smoothed(alone, batch["labels"])
    names += _PATH_WEIGHT * _smoothed(by_path, batch["labels"])
    tree = _cross_entropy(parents, batch["parents"]) + _CHILD_WEIGHT * _cross_entropy(children, batch["children"])
    return names + tree


def build(network: Any) -> Any:
    """Create the network's weights."""
    network(*(np.zeros([side or 2 for side in shape], np.float32) for shape in network.INPUTS.values()))
    return network


def fit(
    network: Any,
    loss: Callable[[Any, dict[str, Tensor]], Tensor],
    batches: Iterator[Example],
    steps: int,
    peak_rate: float,
    saved: Path,
    progress: Progress,
) -> list[list[float]]:
    """Train for `steps`, carrying on from the checkpoint `saved` if there is one. Returns the loss curve."""

    def rate(done: float) -> float:
        return peak_rate * min(done / _WARM_UP, 1, (1 - done) / _COOL_DOWN)

    def mean_loss(step: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        parts = [{name[1:]: step[name] for name in step if name[0] == str(at)} for at in range(_BATCHES_A_STEP)]
        mean = sum(loss(network, part) for part in parts) / (BATCH * _BATCHES_A_STEP)
        return mean, mean

    def joined(done: int) -> Iterator[Example]:
        while True:
            yield {f"{at}{name}": array for at in range(_BATCHES_A_STEP) for name, array in next(batches).items()}

    targets = dict.fromkeys(("owner", "labels", "parents"), (None, None)) | {"children": (None, None, None)}
    shapes = {
        f"{at}{name}": shape for at in range(_BATCHES_A_STEP) for name, shape in (network.INPUTS | targets).items()
    }
    task = f"Training the {type(network).__name__.lower()} network"
    loop = Loop(task, network, Muon(), mean_loss, shapes, rate, steps)
    loop.run(joined, progress, saved=saved)
    return loop.history
