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
from inkcalc.train.export.keras_file import classifier
from inkcalc.train.export.models import Converted

_ZERO = -128
"""What stands for 0 in the input and the output, whose steps are 1/255 and 1/256."""
_LARGEST_WEIGHT = 127
_TINY = 1e-12


def convert(model: Model, examples: Pixels) -> Converted:
    """`examples` fix the range of each layer. They must have black and white, which fixes the input's."""
    network = classifier(model, batch=1)  # with a fixed batch, it needs no operator that works out shapes
    _replace_exp(network)
    with _quiet():
        converter = tf.lite.TFLiteConverter.from_keras_model(network)
        converter.optimizations = [tf.lite.Optimize.DEFAULT]
        converter.representative_dataset = lambda: ([inputs_of(image)] for image in examples)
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
