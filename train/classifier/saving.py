"""A Keras bitmap network into a model folder, and out of one."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from inkcalc import model
from inkcalc.bitmap import SIZE
from inkcalc.errors import InkcalcError
from inkcalc.model.instant import INSTANT
from inkcalc.train.backend import export_onnx, tf
from inkcalc.train.classifier import anatomy
from inkcalc.train.classifier.recipes import recipe_named


def save(network: Any, folder: Path) -> None:
    export_onnx(outputs_of(network), {"pixels": (None, SIZE, SIZE, 1)}, folder / model.NETWORK)
    network.save_weights(folder / model.WEIGHTS)


def outputs_of(network: Any) -> Callable[[Any], tuple[Any, Any]]:
    """A function from pixels to what a model gives: log-probabilities and features."""

    def outputs(pixels: Any) -> tuple[Any, Any]:
        logits, features = network(pixels, training=False)
        return tf.nn.log_softmax(logits), features

    return outputs


def keras_network(made: model.Model) -> Any:
    """Any model's bitmap network in stock Keras layers: from pixels to (logits, features)."""
    if made.facts.get("recipe") == INSTANT:
        return anatomy.rebuilt(made.folder / model.NETWORK)
    network = recipe_named(made.facts.get("recipe")).network(len(made.classes))
    try:
        network.load_weights(made.folder / model.WEIGHTS)
    except (OSError, ValueError, KeyError) as error:
        raise InkcalcError(f"{made.folder / model.WEIGHTS} is missing or damaged") from error
    return network
