"""TensorFlow, imported once, quietly, and with a plain message where the `train` extra is missing."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from inkcalc import seeds
from inkcalc.errors import InkcalcError

_STDERR = 2

os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
os.environ["KERAS_BACKEND"] = "tensorflow"


@contextmanager
def silenced() -> Iterator[None]:
    """TensorFlow's C++ side writes to the standard error file while it loads, before any setting can quieten it."""
    sys.stderr.flush()
    real = os.dup(_STDERR)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), _STDERR)
        yield
    finally:
        os.dup2(real, _STDERR)
        os.close(real)


try:
    with silenced():
        import keras
        import tensorflow as tf

        tf.config.list_physical_devices()  # looking for a GPU is the other noisy moment
except ModuleNotFoundError as error:
    raise InkcalcError(
        "this needs TensorFlow: install inkcalc with its train extra (in a clone: pip install '.[train]'). "
        "`inkcalc train --recipe instant` does without it"
    ) from error

__all__ = ["export_onnx", "keras", "seed_keras", "silenced", "tf"]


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
