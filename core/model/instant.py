"""An instant model's folder. Its network's file is the backbone's, with the head's two arrays appended."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from inkcalc import model
from inkcalc.disk.entries import read_file
from inkcalc.errors import InkcalcError
from inkcalc.model import Model, graph
from inkcalc.model.head import Head, representatives
from inkcalc.model.memory import Memory
from inkcalc.strokes import Floats, Ints

INSTANT = "instant"
"""The recipe's name."""

_BODY_BYTES = "backbone_bytes"


def body_of(base: Model) -> bytes:
    """An instant model's network, without its head's arrays."""
    content, length = read_file(base.folder / model.NETWORK), base.facts.get(_BODY_BYTES)
    if not (isinstance(length, int) and 0 < length < len(content)):
        raise InkcalcError(f"{base.folder / model.MANIFEST} is damaged")
    return content[:length]


def save(folder: Path, body: bytes, head: Head, features: Floats, labels: Ints) -> dict[str, Any]:
    """Write the network and the memory of a head that was fitted on these rows. Returns facts for the manifest."""
    (folder / model.NETWORK).write_bytes(body + graph.initializers(anchors=head.anchors.T, kernel=head.kernel))
    kept, count = representatives(labels), len(head.classes)
    replace(Memory.of(features, labels, count), examples=features[kept], labels=labels[kept]).save(folder)
    return {"classes": head.classes, "recipe": INSTANT, "prior": [1 / count] * count, _BODY_BYTES: len(body)}
