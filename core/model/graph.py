"""The little of ONNX's protocol buffers that it takes to add arrays to a network, where `onnx` is not installed."""

import numpy as np

from inkcalc.strokes import Floats

_NUMBER, _BYTES = 0, 2
"""Protocol buffers' wire types."""
_GRAPH, _INITIALIZER = 7, 5
_DIMS, _DATA_TYPE, _NAME, _RAW_DATA = 1, 2, 8, 9
"""Field numbers, from onnx.proto."""
_FLOAT = 1


def field(number: int, value: int | str | bytes) -> bytes:
    """One field of a message. A message is its fields in a row, and is itself a value."""
    if isinstance(value, int):
        return _varint(number << 3 | _NUMBER) + _varint(value)
    content = value.encode() if isinstance(value, str) else value
    return _varint(number << 3 | _BYTES) + _varint(len(content)) + content


def initializers(**arrays: Floats) -> bytes:
    """Bytes that give a graph these named arrays if appended to its file: readers merge repeated messages."""
    tensors = (
        b"".join(field(_DIMS, length) for length in array.shape)
        + field(_DATA_TYPE, _FLOAT)
        + field(_NAME, name)
        + field(_RAW_DATA, np.ascontiguousarray(array, "<f4").tobytes())
        for name, array in arrays.items()
    )
    return field(_GRAPH, b"".join(field(_INITIALIZER, tensor) for tensor in tensors))


def _varint(number: int) -> bytes:
    """Seven bits to a byte, lowest first. The eighth says that more follow."""
    found = bytearray()
    while number >= 0x80:
        found.append(number & 0x7F | 0x80)
        number >>= 7
    return bytes([*found, number])
