"""The layers of an instant model's network, as ONNX and in Keras. Both name their arrays alike."""

from pathlib import Path
from typing import Any

import numpy as np
import onnx
from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
from onnx import TensorProto, helper, numpy_helper

from inkcalc.bitmap import SIZE
from inkcalc.disk.entries import read_file
from inkcalc.errors import InkcalcError
from inkcalc.model.head import SHARPNESS
from inkcalc.strokes import Floats
from inkcalc.train.backend import keras

CONVOLUTIONS = (
    (32, 5, 2, "same"), (64, 3, 1, "valid"), (96, 3, 2, "same"), (128, 3, 1, "same"), (192, 3, 1, "valid"),
    (256, 3, 1, "valid"), (384, 2, 1, "valid"),
)  # fmt: skip
"""The backbone's. Each is (filters, size, stride, padding), and the last leaves one pixel."""

_OPSET, _IR_VERSION = 17, 8

layers = keras.layers


def convolving(arrays: dict[str, Floats]) -> Any:
    """A Keras model from pixels to the last convolution's values. `arrays` has `kernel0`, `bias0` and so on."""
    values = pixels = keras.Input((SIZE, SIZE, 1))
    for number, convolution in enumerate(CONVOLUTIONS):
        layer = layers.Conv2D(*convolution, activation="relu")
        values = _applied(layer, values, arrays[f"kernel{number}"], arrays[f"bias{number}"])
    return keras.Model(pixels, layers.Flatten()(values))


def rebuilt(path: Path) -> Any:
    """The instant network in an ONNX file, as a Keras model from pixels to (logits, features)."""
    try:
        tensors = onnx.load_from_string(read_file(path)).graph.initializer
        arrays: dict[str, Floats] = {one.name: numpy_helper.to_array(one).astype(np.float32) for one in tensors}
        below, (anchors, classes) = convolving(arrays), arrays["kernel"].shape
        projected = _applied(layers.Dense(len(arrays["centre"])), below.output, arrays["projection"], arrays["centre"])
        features, likeness = layers.UnitNormalization()(projected), layers.Dense(anchors, "exponential")
        alike = _applied(likeness, features, SHARPNESS * arrays["anchors"], np.full(anchors, -SHARPNESS))
        logits = _applied(layers.Dense(classes, name="classes"), alike, arrays["kernel"], np.zeros(classes))
    except (DecodeError, KeyError, ValueError) as error:
        raise InkcalcError(f"{path} is damaged, or from another version of inkcalc") from error
    return keras.Model(below.input, [logits, features])


def body(arrays: dict[str, Floats]) -> bytes:
    """The same network as ONNX, but for the arrays `anchors` and `kernel`. Weights are stored in 16 bits."""
    nodes: list[onnx.NodeProto] = []

    def node(operation: str, *inputs: str, name: str = "", **attributes: Any) -> str:
        name = name or str(len(nodes))
        nodes.append(helper.make_node(operation, inputs, [name], **attributes))
        return name

    def weights(name: str) -> str:
        return node("Cast", name, to=TensorProto.FLOAT)

    values = node("Transpose", "pixels", perm=[0, 3, 1, 2])
    for number, (_, _, stride, padding) in enumerate(CONVOLUTIONS):
        kernel, bias = node("Transpose", weights(f"kernel{number}"), perm=[3, 2, 0, 1]), weights(f"bias{number}")
        pad = "SAME_UPPER" if padding == "same" else "VALID"
        values = node("Relu", node("Conv", values, kernel, bias, strides=[stride, stride], auto_pad=pad))
    projected = node("Gemm", node("Flatten", values), weights("projection"), weights("centre"))
    node("LpNormalization", projected, name="features")
    exponent = node("Gemm", "features", "anchors", weights("minus_one"), alpha=SHARPNESS, beta=SHARPNESS)
    node("LogSoftmax", node("MatMul", node("Exp", exponent), "kernel"), name="scores")

    stored = arrays | {"minus_one": np.array([-1.0])}
    graph = helper.make_graph(
        nodes,
        "instant",
        [_floats("pixels", SIZE, SIZE, 1)],
        [_floats("scores", "classes"), _floats("features", len(arrays["centre"]))],
        [numpy_helper.from_array(array.astype(np.float16), name) for name, array in stored.items()],
    )
    made = helper.make_model(graph, opset_imports=[helper.make_opsetid("", _OPSET)], ir_version=_IR_VERSION)
    return bytes(made.SerializeToString())


def _applied(layer: Any, values: Any, *weights: Floats) -> Any:
    result = layer(values)
    layer.set_weights(weights)
    return result


def _floats(name: str, *shape: int | str) -> Any:
    return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["images", *shape])
