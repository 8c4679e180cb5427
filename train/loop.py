"""The one training loop. Every network of inkcalc's learns through it."""

import math
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcalc.progress import Progress
from inkcalc.train import checkpoint
from inkcalc.train.backend import tf

Batch = dict[str, NDArray[Any]]

_CURVE_POINTS = 16
_CHECKPOINT_SECONDS = 10


@dataclass
class Loop:
    """Takes a network through `steps` steps, in one `run` or several."""

    task: str
    """What progress calls this work."""
    network: Any
    optimizer: Any
    loss: Callable[[dict[str, Any]], tuple[Any, Any]]
    """From a batch of tensors to the number to minimise, and the number to show in the loss curve."""
    shapes: dict[str, tuple[int | None, ...]]
    """Of each array in a batch."""
    rate: Callable[[float], float]
    """The learning rate, from the share of the steps that is done."""
    steps: int
    history: list[list[float]] = field(default_factory=list)
    """Rows of (step, training loss, validation loss or NaN)."""

    def __post_init__(self) -> None:
        self.optimizer.build(self.network.trainable_variables)
        self._update = tf.function(self.optimizer.apply, jit_compile=True)
        self._compiled: Any = None

    def run(
        self,
        batches: Callable[[int], Iterable[Batch]],
        progress: Progress,
        until: int | None = None,
        saved: Path | None = None,
        validation_loss: Callable[[], float] = lambda: math.nan,
    ) -> None:
        """Train up to step `until`, carrying on from the checkpoint `saved` if there is one.

        `batches` is told how many steps are done, so that it can give the same batches wherever a run is taken up.
        """
        until = self.steps if until is None else until
        variables = [*self.network.weights, *self.optimizer.variables]
        if saved and saved.exists():
            self.history = checkpoint.restore(saved, variables)
        first, losses, last_saved = int(self.optimizer.iterations), [], time.monotonic()
        for done, batch in zip(range(first + 1, until + 1), batches(first), strict=False):
            losses.append(self._learn(batch, self.rate((done - 0.5) / self.steps)))
            progress(self.task, done, self.steps)
            if done == until or done % math.ceil(self.steps / _CURVE_POINTS) == 0:
                self.history.append([done, float(np.mean(losses)), validation_loss()])
                losses = []
            if saved and (done == until or time.monotonic() - last_saved > _CHECKPOINT_SECONDS):
                checkpoint.save(saved, variables, self.history)
                last_saved = time.monotonic()

    def _learn(self, batch: Batch, rate: float) -> float:
        if self._compiled is None:
            signature = {name: tf.TensorSpec(self.shapes[name], array.dtype) for name, array in batch.items()}
            self._compiled = tf.function(self._step).get_concrete_function(signature, tf.TensorSpec(()))
        tensors = {name: tf.constant(array) for name, array in batch.items()}
        return float(self._compiled(tensors, tf.constant(rate, tf.float32)))

    def _step(self, batch: dict[str, Any], rate: Any) -> Any:
        with tf.GradientTape() as tape:
            objective, shown = self.loss(batch)
        self.optimizer.learning_rate = rate
        self._update(tape.gradient(objective, self.network.trainable_variables))
        return shown


def cosine(peak: float, warm_up: float = 0.0) -> Callable[[float], float]:
    """A learning rate that climbs to `peak` over the share `warm_up`, and then falls to zero."""

    def rate(done: float) -> float:
        if done < warm_up:
            return peak * done / warm_up
        return peak * (1 + math.cos(math.pi * (done - warm_up) / (1 - warm_up))) / 2

    return rate
