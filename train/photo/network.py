"""The network that finds symbols in a picture: a small U-Net, and a head that is run only where there is ink."""

from typing import Any

from inkcalc.calc.photo.planes import LINKS
from inkcalc.maths.tree import RELATIONS
from inkcalc.train.backend import keras, tf

Tensor = Any

_ANSWERS = (4, len(LINKS), 1, len(RELATIONS), len(RELATIONS))
"""The widths of the head's answers other than the class."""
_BRANCH = 0.5
"""A residual branch counts for this much, which keeps the sums in range with no normalising layer."""


class Finder(keras.Model):  # type: ignore[misc]
    """A cell is 2 by 2 pixels. `precision` is a Keras dtype policy."""

    def __init__(self, classes: int, precision: str = "float32") -> None:
        super().__init__(dtype=precision)

        def conv(width: int, side: int = 3, stride: int = 1, relu: bool = True, name: str | None = None) -> Any:
            activation, start = ("relu", "he_normal") if relu else (None, "lecun_normal")
            return keras.layers.Conv2D(
                width, side, stride, "same", activation=activation, kernel_initializer=start, dtype=precision, name=name
            )

        self.to_half = [conv(32, 4, 2), conv(32)]
        self.to_quarter = conv(64, 3, 2)
        self.to_eighth, self.to_sixteenth = conv(128, 3, 2), conv(128, 3, 2)
        self.blocks = [[conv(width), conv(width, relu=False)] for width in (64, 128, 128, 128)]
        self.from_sixteenth, self.from_eighth = conv(128, 1, relu=False), conv(64, 1, relu=False)
        self.at_quarter, self.from_quarter = conv(64), conv(32, 1, relu=False)
        self.masks = conv(5, 1, relu=False, name="classes_of_pixels")
        self.hidden = [keras.layers.Dense(192, "relu", dtype=precision) for _ in range(2)]
        self.answers = keras.layers.Dense(
            classes + sum(_ANSWERS), kernel_initializer="zeros", dtype=precision, name="classes"
        )

    def maps(self, planes: Tensor) -> tuple[Tensor, Tensor, list[Tensor]]:
        """From (1, height, width, 4), with sides that 16 divides.

        Gives the logits of writing (height, width) and of other marks (height / 2, width / 2), and the features.
        """
        half = self.to_half[1](self.to_half[0](planes))
        quarter = self._block(0, self.to_quarter(half))
        eighth = self._block(1, self.to_eighth(quarter))
        sixteenth = self._block(2, self.to_sixteenth(eighth))
        eighth = self._block(3, eighth + _doubled(self.from_sixteenth(sixteenth)))
        quarter = self.at_quarter(quarter + _doubled(self.from_eighth(eighth)))
        half = tf.nn.relu(half + _doubled(self.from_quarter(quarter)))
        masks = tf.cast(self.masks(half), tf.float32) - 3  # most pixels are paper
        return tf.nn.depth_to_space(masks[..., :4], 2)[0, :, :, 0], masks[0, :, :, 4], [half, quarter, eighth]

    def describe(self, features: list[Tensor], cells: Tensor) -> list[Tensor]:
        """A row for each of `cells` (n, 2), given as row and column.

        Gives class logits, reaches, link logits, sizes (n,), and logits of how the symbol hangs and what it holds.
        """
        seen = []
        for level, feature in enumerate(features):
            at = cells // 2**level
            flat = tf.reshape(feature, [-1, feature.shape[-1]])
            seen.append(tf.gather(flat, at[:, 0] * tf.shape(feature)[2] + at[:, 1]))
        place = tf.one_hot(cells[:, 0] % 4 * 4 + cells[:, 1] % 4, 16)  # within the coarsest feature's square
        hidden = self.hidden[1](self.hidden[0](tf.concat([*seen, tf.cast(place, seen[0].dtype)], 1)))
        answers = tf.cast(self.answers(hidden), tf.float32)
        reaches, links, sizes, relations, holds, labels = tf.split(
            answers, [*_ANSWERS, answers.shape[1] - sum(_ANSWERS)], 1
        )
        return [labels, reaches + 1, links, sizes[:, 0], relations, holds]

    def call(self, planes: Tensor, cells: Tensor) -> list[Tensor]:
        writing, marks, features = self.maps(planes)
        return [writing, marks, *self.describe(features, cells)]

    def _block(self, number: int, features: Tensor) -> Tensor:
        first, second = self.blocks[number]
        return features + _BRANCH * second(first(features))


def _doubled(features: Tensor) -> Tensor:
    # ONNX Runtime warns of the kind of resizing that `tf.image.resize` is exported as.
    doubled = tf.raw_ops.ResizeNearestNeighbor(images=features, size=tf.shape(features)[1:3] * 2)
    return tf.ensure_shape(doubled, [None, None, None, features.shape[-1]])
