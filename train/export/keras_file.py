"""A model as a .keras file of stock layers."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc.bitmap import SIZE, Pixels
from inkcalc.model import Model, inputs_of
from inkcalc.strokes import Floats
from inkcalc.train.backend import keras
from inkcalc.train.classifier.saving import keras_network
from inkcalc.train.export.models import Converted


def convert(model: Model, examples: Pixels) -> Converted:
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model.keras")
        classifier(model).save(file)
        content, loaded = file.read_bytes(), keras.saving.load_model(file)

    def probabilities(images: Pixels) -> Floats:
        return np.asarray(loaded(inputs_of(images), training=False))

    return Converted(content, model.classes, probabilities)


def classifier(model: Model, batch: int | None = None) -> Any:
    """A Keras model from `pixels` to `probabilities`."""
    pixels = keras.Input((SIZE, SIZE, 1), batch, name="pixels")
    # A clone takes the new input and keeps the layers in one flat list, as a user who trains on would want them.
    network = keras.models.clone_model(keras_network(model), pixels, clone_function=lambda layer: layer)
    return keras.Model(pixels, keras.layers.Softmax(name="probabilities")(network.outputs[0]), name="symbols")
