"""A model as a LiteRT file whose every weight and activation has eight bits, for phones and microcontrollers."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout

import numpy as np

from inkcalc.bitmap import Pixels
from inkcalc.model import Model, inputs_of
from inkcalc.strokes import Floats
from inkcalc.train.backend import silenced, tf
from inkcalc.train.export.keras_file import classifier
from inkcalc.train.export.models import Converted

_ZERO = -128
"""What stands for 0 in the input and the output, whose steps are 1/255 and 1/256."""


def convert(model: Model, examples: Pixels) -> Converted:
    """`examples` fix the range of each layer. They must have black and white, which fixes the input's."""
    network = classifier(model, batch=1)  # with a fixed batch, it needs no operator that works out shapes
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

    return Converted(content, model.classes, probabilities)


@contextmanager
def _quiet() -> Iterator[None]:
    """The converter reports its steps by every channel, and none is for the user."""
    with silenced(), redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
        yield
