"""TensorFlow, imported once, quietly, and with a plain message where the `train` extra is missing."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from inkcalc import seeds
from inkcalc.errors import InkcalcError

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["KERAS_BACKEND"] = "tensorflow"

try:
    import keras
    import tensorflow as tf
except ModuleNotFoundError as error:
    raise InkcalcError(
        "training needs TensorFlow: install inkcalc with its train extra (in a clone: pip install '.[train]')"
    ) from error

__all__ = ["export_onnx", "keras", "seed_keras", "tf"]


def seed_keras(seed: int) -> None:
    """Fix the networks' first weights and their dropout. Keras takes seeds of 32 bits."""
    keras.utils.set_random_seed(int(seeds.generator(seed).integers(1 << 32)))


def export_onnx(call: Callable[..., Any], inputs: dict[str, tuple[int | None, ...]], path: Path) -> None:
    """Write `call`, a function of float tensors with these names and shapes, as ONNX."""
    import tf2onnx

    signature = [tf.TensorSpec(shape, tf.float32, name=name) for name, shape in inputs.items()]
    model, _ = tf2onnx.convert.from_function(tf.function(call, autograph=False), signature, opset=17)
    # Node names and doc strings are TensorFlow's scopes, which only take up room.
    model.graph.doc_string = ""
    for number, node in enumerate(model.graph.node):
        node.name = str(number)
    path.write_bytes(model.SerializeToString())
