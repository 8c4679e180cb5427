"""Fitting the reader's networks, with checkpoints to resume from."""

import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc.progress import Progress
from inkcalc.train import checkpoint
from inkcalc.train.backend import keras, tf
from inkcalc.train.reader.examples import Example
from inkcalc.train.reader.networks import Tensor

BATCH = 448

_PEAK_RATE = 1.5e-3
_WARM_UP = 300
_CHECKPOINT_SECONDS = 60


def _surprise(log_probabilities: Tensor, targets: Tensor) -> Tensor:
    """Summed cross-entropy. A negative target matches no class, so it adds nothing."""
    return -tf.reduce_sum(log_probabilities * tf.one_hot(targets, tf.shape(log_probabilities)[-1]))


def _smoothed(log_probabilities: Tensor, targets: Tensor) -> Tensor:
    return _surprise(log_probabilities, targets) - 0.01 * tf.reduce_sum(tf.reduce_mean(log_probabilities, -1))


def grouping_losses(network: Any, batch: dict[str, Tensor]) -> list[Tensor]:
    together, labels = network(batch["points"], batch["facts"])
    same = tf.cast(tf.equal(batch["owner"][:, None], batch["owner"][:, :, None]), tf.float32)
    pairs = tf.reduce_sum(tf.nn.sigmoid_cross_entropy_with_logits(same, together))
    return [pairs, 0.4 * _surprise(tf.nn.log_softmax(labels), batch["labels"])]


def layout_losses(network: Any, batch: dict[str, Tensor]) -> list[Tensor]:
    labels, alone, parents, children = network(batch["shapes"], batch["facts"], training=True)
    return [
        _smoothed(labels, batch["labels"]),
        0.4 * _smoothed(alone, batch["labels"]),
        _surprise(parents, batch["parents"]),
        0.5 * _surprise(children, batch["children"]),
    ]


def build(network: Any) -> Any:
    """Create the network's weights."""
    network(*(np.zeros([side or 2 for side in shape], np.float32) for shape in network.INPUTS.values()))
    return network


def fit(
    network: Any,
    losses: Callable[[Any, dict[str, Tensor]], list[Tensor]],
    batches: Iterator[Example],
    steps: int,
    saved: Path,
    progress: Progress,
) -> list[list[float]]:
    """Train for `steps`, carrying on from the checkpoint `saved` if there is one. Returns the losses over time."""
    optimizer = keras.optimizers.AdamW(_PEAK_RATE, weight_decay=0.05, beta_2=0.98, global_clipnorm=1.0)
    optimizer.exclude_from_weight_decay(var_names=["bias"])
    optimizer.build(network.trainable_variables)
    variables = [*network.trainable_variables, *optimizer.variables]
    history = checkpoint.restore(saved, variables)
    update = tf.function(optimizer.apply, jit_compile=True)

    def step(batch: dict[str, Tensor], rate: Tensor) -> Tensor:
        with tf.GradientTape() as tape:
            parts = tf.stack(losses(network, batch)) / BATCH
            total = tf.reduce_sum(parts)
        optimizer.learning_rate = rate
        update(tape.gradient(total, network.trainable_variables))
        return parts

    shapes = network.INPUTS | {"children": (None, None, None)}
    signature = {name: tf.TensorSpec(shapes.get(name, (None, None)), v.dtype) for name, v in next(batches).items()}
    compiled = tf.function(step, input_signature=[signature, tf.TensorSpec((), tf.float32)])
    recent, last_saved = [], time.monotonic()
    for done in range(int(optimizer.iterations) + 1, steps + 1):
        rate = _PEAK_RATE * min(done / min(_WARM_UP, steps / 10), 1, (steps - done + 1) / (0.6 * steps))
        recent.append(compiled(next(batches), np.float32(rate)).numpy())
        progress(f"Training the {type(network).__name__.lower()} network", done, steps)
        if done == steps or time.monotonic() - last_saved > _CHECKPOINT_SECONDS:
            history.append([done, *np.mean(recent, 0).tolist()])
            checkpoint.save(saved, variables, history)
            recent, last_saved = [], time.monotonic()
    return history
