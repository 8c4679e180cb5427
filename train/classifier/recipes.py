"""The recipes: a network, its optimiser and its schedule. Every network takes bitmaps from 0 to 1."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from inkcalc.bitmap import SIZE
from inkcalc.errors import InkcalcError
from inkcalc.model import BACKBONE
from inkcalc.model.instant import INSTANT
from inkcalc.train.backend import keras
from inkcalc.train.loop import cosine
from inkcalc.train.muon import Muon

SMALL_BACKBONE = "small.npz"
"""The default recipe's network, taught as the backbone is. The backbone itself is too slow and large to train on."""

layers = keras.layers


@dataclass(frozen=True)
class Recipe:
    """`body` makes the layers before the last. `rate` is the learning rate, from the share of the steps done."""

    body: Callable[[], list[Any]]
    optimizer: Callable[[], Any]
    rate: Callable[[float], float]
    epochs: float
    batch: int
    least_epoch: int = 1
    """Steps. An epoch of a tiny set would be too short to learn anything in."""
    classic: bool = False
    """A classic sees the samples as they are: no augmentation, balancing, pen digits or label smoothing."""
    start: Path | None = None
    """The weights that the layers before the last start from, in place of random ones."""

    def network(self, classes: int) -> Any:
        """A Keras model from pixels to (logits, features)."""
        features = pixels = keras.Input((SIZE, SIZE, 1))
        for layer in self.body():
            features = layer(features)
        return keras.Model(pixels, [layers.Dense(classes, name="classes")(features), features])


def below_classes(network: Any) -> list[Any]:
    """The variables of a recipe's network, but for its last layer's kernel and bias."""
    return list(network.weights[:-2])


def _strided(*convolutions: tuple[int, int, int, str], dense: int) -> list[Any]:
    """Each convolution is (filters, size, stride, padding). Strides do the shrinking: pooling costs more on a CPU."""
    steps = [layers.Conv2D(*convolution, use_bias=False) for convolution in convolutions]
    body = []
    for step in (*steps, layers.Dense(dense, use_bias=False)):
        if isinstance(step, layers.Dense):
            body.append(layers.Flatten())
        body += [step, layers.BatchNormalization(momentum=0.95), layers.ReLU()]
    return body


def _adam_w() -> Any:
    return keras.optimizers.AdamW(weight_decay=0.05, beta_2=0.99)


def _keras_rate(done: float) -> float:
    """The classics keep Keras' default rate throughout."""
    return 1e-3


def _convolution(filters: int, size: int, padding: str = "same") -> Any:
    return layers.Conv2D(filters, size, padding=padding, activation="relu")


def _lenet() -> list[Any]:
    return [
        layers.Rescaling(1, -0.5),
        *(_convolution(32, 5), layers.MaxPooling2D(), _convolution(64, 5), layers.MaxPooling2D()),
        *(layers.Flatten(), layers.Dense(512, "relu"), layers.Dropout(0.5)),
    ]


def _small_cnn() -> list[Any]:
    return [
        *(_convolution(32, 3, "valid"), layers.MaxPooling2D(), _convolution(64, 3, "valid"), layers.MaxPooling2D()),
        *(_convolution(64, 3, "valid"), layers.Flatten(), layers.Dense(64, "relu")),
    ]


def _deep_cnn() -> list[Any]:
    return [
        layers.ZeroPadding2D(2),
        *(_convolution(32, 5, "valid"), _convolution(32, 5, "valid"), layers.MaxPooling2D()),
        *(_convolution(128, 5, "valid"), _convolution(128, 5, "valid"), layers.MaxPooling2D()),
        *(layers.Flatten(), layers.Dense(500, "relu"), layers.Dropout(0.3)),
    ]


def _default() -> list[Any]:
    return _strided((24, 5, 2, "valid"), (48, 3, 2, "same"), (64, 3, 1, "valid"), (96, 3, 1, "valid"), dense=128)


def _best() -> list[Any]:
    sizes = (32, 5, 2, "same"), (48, 3, 1, "valid"), (80, 3, 2, "same"), (96, 3, 1, "valid"), (128, 3, 1, "valid")
    return _strided(*sizes, dense=192)


RECIPES = {
    "default": Recipe(_default, Muon, cosine(8e-3, warm_up=0.04), 2, 256, 150, start=BACKBONE / SMALL_BACKBONE),
    "best": Recipe(_best, _adam_w, cosine(4e-3, warm_up=0.08), 30, 128, 75),
    "lenet": Recipe(_lenet, keras.optimizers.Adam, _keras_rate, 3, 64, classic=True),
    "small-cnn": Recipe(_small_cnn, keras.optimizers.RMSprop, _keras_rate, 5, 64, classic=True),
    "deep-cnn": Recipe(_deep_cnn, keras.optimizers.Adam, _keras_rate, 5, 128, classic=True),
}


def recipe_named(name: object) -> Recipe:
    if (recipe := RECIPES.get(str(name).lower().replace("_", "-"))) is None:
        raise InkcalcError(f"there is no recipe {name!r}; choose from {', '.join([INSTANT, *RECIPES])}")
    return recipe
