"""Fitting the reader's networks, with checkpoints to resume from."""

from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc.progress import Progress
from inkcalc.train.backend import keras, tf
from inkcalc.train.loop import Loop
from inkcalc.train.reader.examples import Example
from inkcalc.train.reader.networks import Tensor

BATCH = 448
"""Strokes or symbols in a step."""

_PEAK_RATE = 1.5e-3
_WARM_UP_STEPS = 300
_COOL_DOWN = 0.6
"""The last share of the steps, over which the rate falls to zero."""
_SMOOTHING = 0.01
_ALONE_WEIGHT = 0.4
"""Naming a stroke or symbol with no context is a side task, which helps the main ones to learn."""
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
    labels, alone, parents, children = network(batch["shapes"], batch["facts"], training=True)
    names = _smoothed(labels, batch["labels"]) + _ALONE_WEIGHT * _smoothed(alone, batch["labels"])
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
    saved: Path,
    progress: Progress,
) -> list[list[float]]:
    """Train for `steps`, carrying on from the checkpoint `saved` if there is one. Returns the loss curve."""
    optimizer = keras.optimizers.AdamW(_PEAK_RATE, weight_decay=0.05, beta_2=0.98, global_clipnorm=1.0)
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    warm_up = min(_WARM_UP_STEPS / steps, 0.1)

    def rate(done: float) -> float:
        return _PEAK_RATE * min(done / warm_up, 1, (1 - done) / _COOL_DOWN)

    def mean_loss(batch: dict[str, Tensor]) -> tuple[Tensor, Tensor]:
        mean = loss(network, batch) / BATCH
        return mean, mean

    targets = dict.fromkeys(("owner", "labels", "parents"), (None, None)) | {"children": (None, None, None)}
    task = f"Training the {type(network).__name__.lower()} network"
    loop = Loop(task, network, optimizer, mean_loss, network.INPUTS | targets, rate, steps)
    loop.run(lambda done: batches, progress, saved=saved)
    return loop.history
