"""The reader's networks as files: ONNX to read with, and plain arrays to train on from."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import numpy_helper

from inkcalc.errors import InkcalcError
from inkcalc.train import checkpoint
from inkcalc.train.backend import export_onnx

_READ_OUTPUTS = 5
"""Any later output only helps a network to learn."""
_LEAST_HALVED = 1000
"""Smaller arrays of an ONNX file stay as they are. Some are constants that 16 bits cannot hold."""


def save(network: Any, folder: Path, name: str) -> None:
    path = folder / f"{name}.onnx"
    export_onnx(lambda *inputs: network(*inputs)[:_READ_OUTPUTS], network.INPUTS, path)
    path.write_bytes(_halved(onnx.load(path)).SerializeToString())
    checkpoint.save(folder / f"{name}.npz", network.trainable_variables, half=True)


def start_from(path: Path, network: Any, old: Sequence[str], classes: Sequence[str]) -> None:
    """Give `network` the weights in `path`, of a network for the `old` classes that may lack its last layers."""
    with np.load(path, allow_pickle=False) as saved:
        arrays = [saved[name].astype(np.float32) for name in saved.files if name != "history"]
    kept = [at for at, label in enumerate(classes) if label in old]
    for variable, array in zip(network.trainable_variables, arrays, strict=False):
        if "classes" in variable.path and array.shape[-1] == len(old):
            wider = np.repeat(array.mean(-1, keepdims=True), len(classes), -1)  # a new class starts as the average one
            wider[..., kept] = array[..., [old.index(classes[at]) for at in kept]]
            array = wider
        if array.shape != tuple(variable.shape):
            raise InkcalcError(f"{path} holds the weights of a different network")
        variable.assign(array)


def _halved(network: onnx.ModelProto) -> onnx.ModelProto:
    """With its weights stored in 16 bits. ONNX Runtime widens them once, as it loads."""
    for weights in network.graph.initializer:
        array, name = numpy_helper.to_array(weights), weights.name
        if array.dtype == np.float32 and array.size >= _LEAST_HALVED:
            weights.CopyFrom(numpy_helper.from_array(array.astype(np.float16), f"{name}/16"))
            network.graph.node.insert(
                0, onnx.helper.make_node("Cast", [weights.name], [name], to=onnx.TensorProto.FLOAT)
            )
    return network
