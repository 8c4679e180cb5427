"""A model as an ONNX file with one output, which carries its class names. This needs no TensorFlow."""

import io
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from inkcalc.bitmap import Pixels
from inkcalc.disk.entries import read_file
from inkcalc.model import NETWORK, Model, Network, inputs_of
from inkcalc.model.graph import field
from inkcalc.strokes import Floats
from inkcalc.train.export.models import Converted

# Numbers of fields in onnx.proto.
_GRAPH, _METADATA = 7, 14
_NODE, _OUTPUT = 1, 12
_NAME, _TYPE = 1, 2
_NODE_INPUT, _NODE_OUTPUT, _NODE_OPERATOR = 1, 2, 4

_WHOLE_NUMBER = 0
"""One of protobuf's wire types. The messages that are opened here have only this, and bytes after their length."""


def convert(model: Model, examples: Pixels) -> Converted:
    """The model's own network, which has been run and so is known to be sound."""
    parts = list(_fields(read_file(model.folder / NETWORK)))
    graph = b"".join(value for number, value in parts if number == _GRAPH)  # an instant model's comes in two pieces
    content = b"".join(field(number, value) for number, value in parts if number != _GRAPH)
    content += field(_GRAPH, _with_one_output(graph))
    glyphs = [model.table[name].glyph for name in model.classes]
    for key, names in (("classes", model.classes), ("glyphs", glyphs)):
        content += field(_METADATA, field(1, key) + field(2, json.dumps(names)))
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "model.onnx")).write_bytes(content)
        network = Network(file)

    def probabilities(images: Pixels) -> Floats:
        return network(pixels=inputs_of(images))[0]

    return Converted(content, model.classes, probabilities)


def _with_one_output(graph: bytes) -> bytes:
    """`probabilities`, in place of the log-probabilities and the features."""
    parts = list(_fields(graph))
    scores = dict(_fields(next(value for number, value in parts if number == _OUTPUT)))
    node = field(_NODE_INPUT, scores[_NAME]) + field(_NODE_OUTPUT, "probabilities") + field(_NODE_OPERATOR, "Exp")
    output = field(_NAME, "probabilities") + field(_TYPE, scores[_TYPE])
    kept = b"".join(field(number, value) for number, value in parts if number != _OUTPUT)
    return kept + field(_NODE, node) + field(_OUTPUT, output)


def _fields(message: bytes) -> Iterator[tuple[int, Any]]:
    """The number and value of each field of a protobuf message."""
    stream = io.BytesIO(message)
    while stream.tell() < len(message):
        number, wire_type = divmod(_whole_number(stream), 8)
        value = _whole_number(stream)
        yield number, value if wire_type == _WHOLE_NUMBER else stream.read(value)


def _whole_number(stream: io.BytesIO) -> int:
    """Seven bits to a byte, the lowest first; the eighth says that more follow."""
    (byte,) = stream.read(1)
    return byte if byte < 128 else byte - 128 + 128 * _whole_number(stream)
