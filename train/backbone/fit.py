"""Teaching a network that drawings of one symbol belong together, by a supervised contrastive loss (Khosla, 2020).

There is no layer with a row for each class, so the classes can number a hundred thousand.
"""

from pathlib import Path
from typing import Any

import numpy as np

from inkcalc.bitmap import SIZE, Pixels
from inkcalc.model import inputs_of
from inkcalc.progress import Progress
from inkcalc.strokes import Floats
from inkcalc.train.backbone.lessons import BATCH, Lessons
from inkcalc.train.backend import keras, seed_keras, tf
from inkcalc.train.classifier.anatomy import CONVOLUTIONS
from inkcalc.train.classifier.recipes import RECIPES
from inkcalc.train.loop import Loop, cosine
from inkcalc.train.muon import Muon

_COMPARED = 128
"""The loss compares this many numbers of each bitmap. They serve only the loss: earlier layers carry over better."""
_TEMPERATURE = 0.08
_RATE = 6e-3
_NEVER = -1e4
_EPSILON = 1e-3


class _Normalised(keras.layers.Layer):  # type: ignore[misc]
    """Batch normalisation in one fused step, which makes training a third quicker than Keras' own layer does."""

    def build(self, shape: tuple[int, ...]) -> None:
        self.gain = self.add_weight(shape[-1:], "ones", autocast=False)
        self.offset = self.add_weight(shape[-1:], "zeros", autocast=False)

    def call(self, values: Any) -> Any:
        return tf.compat.v1.nn.fused_batch_norm(values, self.gain.value, self.offset.value, epsilon=_EPSILON)[0]

    def compute_output_shape(self, shape: tuple[int, ...]) -> tuple[int, ...]:
        return shape


def untrained(seed: int) -> Any:
    """It computes in 16-bit floats, which recent processors multiply faster."""
    seed_keras(seed)
    layers, policy = [keras.Input((SIZE, SIZE, 1))], {"dtype": "mixed_bfloat16"}
    for convolution in CONVOLUTIONS:
        layers += [keras.layers.Conv2D(*convolution, use_bias=False, **policy), _Normalised(**policy)]
        layers.append(keras.layers.ReLU(**policy))
    return keras.Sequential([*layers, keras.layers.Flatten(**policy), keras.layers.Dense(_COMPARED)])


def untrained_small(seed: int) -> Any:
    """The default recipe's network, whose last layer gives the numbers that are compared."""
    seed_keras(seed)
    network = RECIPES["default"].network(_COMPARED)
    return keras.Model(network.input, network.outputs[0])


def teach(network: Any, lessons: Lessons, steps: int, saved: Path, progress: Progress) -> None:
    """Train `network` for `steps` steps, carrying on from the checkpoint `saved`."""

    def loss(batch: dict[str, Any]) -> tuple[Any, Any]:
        found = _contrast(network(batch["pixels"], training=True), batch["classes"], batch["poses"])
        return found, found

    shapes: dict[str, tuple[int | None, ...]] = {
        "pixels": (BATCH, SIZE, SIZE, 1),
        "classes": (BATCH,),
        "poses": (BATCH,),
    }
    loop = Loop(f"Training {saved.stem}", network, Muon(), loss, shapes, cosine(_RATE, warm_up=0.02), steps)
    loop.run(lambda done: lessons.batches(done, steps), progress, saved=saved)


def folded(network: Any, images: Pixels) -> dict[str, Floats]:
    """The backbone's kernels and biases, with each normalisation folded in as it would be on these bitmaps."""
    values, arrays, weights = inputs_of(images), dict[str, Floats](), network.get_weights()
    for number, (_, _, stride, padding) in enumerate(CONVOLUTIONS):
        kernel, gain, offset = weights[3 * number : 3 * number + 3]
        values = tf.nn.conv2d(values, kernel, stride, padding.upper()).numpy()
        scale = gain / np.sqrt(values.var((0, 1, 2), np.float64) + _EPSILON).astype(np.float32)
        bias = offset - values.mean((0, 1, 2), np.float64).astype(np.float32) * scale
        arrays |= {f"kernel{number}": kernel * scale, f"bias{number}": bias}
        values = np.maximum(values * scale + bias, 0)
    return arrays


def _contrast(points: Any, classes: Any, poses: Any) -> Any:
    """`points` has shape (batch, numbers). One class in two poses is left out: a turned + is still a +."""
    points = tf.nn.l2_normalize(points, 1)
    related = classes[:, None] == classes
    same = related & (poses[:, None] == poses) & ~tf.eye(BATCH, dtype=tf.bool)
    likeness = tf.where(related & ~same, _NEVER, tf.matmul(points, points, transpose_b=True) / _TEMPERATURE)
    wanted = tf.cast(same, tf.float32)
    return -tf.reduce_mean(tf.reduce_sum(tf.nn.log_softmax(likeness) * wanted, 1) / tf.reduce_sum(wanted, 1))
