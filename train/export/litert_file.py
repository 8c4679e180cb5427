"""A model as a LiteRT file with weights and activations of eight bits, for phones and microcontrollers."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from itertools import pairwise
from typing import Any

import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.model import Model, inputs_of
from inkcalc.strokes import Floats
from inkcalc.train.backend import keras, silenced, tf
from inkcalc.train.classifier.saving import keras_network
from inkcalc.train.export.keras_file import classifier
from inkcalc.train.export.models import Converted

_ZERO = -128
"""What stands for 0 in the input and the output, whose steps are 1/255 and 1/256."""
_LARGEST_WEIGHT = 127
_TINY = 1e-12
_MOST_TYPICAL = 48
_STEPS = 20
_FIRST_STEP, _LAST_STEP = 0.15, 0.02
"""By how much a pixel, from 0 to 1, is moved. A few large steps come near enough to a class's mean."""


def convert(model: Model, examples: Pixels) -> Converted:
    """`examples` help to fix the range of each layer. They must have black and white, which fixes the input's."""
    network = classifier(model, batch=1)  # with a fixed batch, it needs no operator that works out shapes
    _replace_exp(network)
    inputs = np.concatenate([inputs_of(examples), _typical(model, examples)])
    with _quiet():
        converter = tf.lite.TFLiteConverter.from_keras_model(network)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([one[None]] for one in inputs)
        converter.target_spec.supported_ops = [tf.lite.OpsSet.TFLITE_BUILTINS_INT8]
        converter.inference_input_type = converter.inference_output_type = tf.int8
        content = converter.convert()
        interpreter = tf.lite.Interpreter(model_content=content)
        interpreter.allocate_tensors()
    (taken,), (given,) = interpreter.get_input_details(), interpreter.get_output_details()

    def probabilities(images: Pixels) -> Floats:
        outputs = np.empty((len(images), len(model.classes)))
        for at, image in enumerate(images):
            interpreter.set_tensor(taken["index"], (image.astype(int) + _ZERO).astype(np.int8).reshape(taken["shape"]))
            interpreter.invoke()
            outputs[at] = interpreter.get_tensor(given["index"])
        return (outputs - _ZERO) / 256

    return Converted(content, model.classes, probabilities, _operators(content))


def _typical(model: Model, examples: Pixels) -> Floats:
    """Inputs that the network takes for its classes, though we have no sample of those. Shape (some, 28, 28, 1).

    Symbols unlike any example would reach beyond the examples' ranges, and be cut off. So for each class, the
    nearest example is changed by gradient descent until its features are near the class's mean.
    """
    network = keras_network(model)
    chosen = np.unique(np.linspace(0, len(model.classes) - 1, _MOST_TYPICAL).round().astype(int))
    means = model.memory.means[chosen]

    def slope(pixels: Any) -> Any:
        with tf.GradientTape() as tape:
            tape.watch(pixels)
            distance = tf.reduce_sum((network(pixels, training=False)[1] - means) ** 2)
        return tape.gradient(distance, pixels)

    scores = tf.nn.log_softmax(network(inputs_of(examples), training=False)[0]).numpy()
    traced, inputs = tf.function(slope, autograph=False), inputs_of(examples[scores.argmax(0)[chosen]])
    for step in np.geomspace(_FIRST_STEP, _LAST_STEP, _STEPS).tolist():
        slopes = traced(inputs).numpy()
        usual = np.sqrt((slopes**2).mean((1, 2, 3), keepdims=True)) + _TINY
        inputs = (inputs - step * slopes / usual).clip(0, 1)
    return inputs


def _replace_exp(network: Any) -> None:
    """Microcontrollers have no int8 exp, which an instant model takes of numbers below 0. There, ELU is exp less 1.

    The converter leaves that one step in floats, which they do have.
    """
    for layer, following in pairwise(network.layers):
        if getattr(layer, "activation", None) is keras.activations.exponential:
            layer.activation = keras.activations.elu
            kernel, bias = following.get_weights()
            # The next bias gives the 1 back. That is exact only for the weights as the converter will round them.
            steps = np.abs(kernel).max(0, initial=_TINY) / _LARGEST_WEIGHT
            rounded = np.round(kernel / steps) * steps
            following.set_weights([rounded, bias + rounded.sum(0)])


def _operators(content: bytes) -> list[str]:
    with redirect_stdout(io.StringIO()) as analysis:
        tf.lite.experimental.Analyzer.analyze(model_content=content)
    return sorted(set(re.findall(r"Op#\d+ (\w+)\(", analysis.getvalue())))


@contextmanager
def _quiet() -> Iterator[None]:
    """The converter reports its steps by every channel, and none is for the user."""
    with silenced(), redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        yield
