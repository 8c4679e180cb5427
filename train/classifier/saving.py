"""Writing a trained bitmap network into a model folder."""

from pathlib import Path
from typing import Any

from inkcalc import model
from inkcalc.bitmap import SIZE
from inkcalc.symbols import TABLE_FILE, SymbolTable
from inkcalc.train.backend import export_onnx, tf


def save(network: Any, folder: Path, table: SymbolTable, facts: dict[str, Any]) -> None:
    def outputs(pixels: Any) -> tuple[Any, Any]:
        logits, features = network(pixels, training=False)
        return tf.nn.log_softmax(logits), features

    export_onnx(outputs, {"pixels": (None, SIZE, SIZE, 1)}, folder / model.NETWORK)
    network.save_weights(folder / model.WEIGHTS)
    if additions := table.additions():
        (folder / TABLE_FILE).write_bytes(additions)
    model.write_manifest(folder / model.MANIFEST, **facts)
