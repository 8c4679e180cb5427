"""The reader's two networks. Both are small transformers whose attention is steered by geometry.

The grouping network says which strokes make one symbol. The layout network names the symbols
and says which hangs from which. A batch holds expressions of one length, so nothing is padded.
"""

from typing import Any

from inkcalc.calc.read.features import CHANNELS, GRID, PATH_CHANNELS, PATH_POINTS, STROKE_POINTS
from inkcalc.maths.tree import RELATIONS
from inkcalc.train.backend import keras, tf

Tensor = Any
layers = keras.layers

_FAINT = 1e-3


def _squash(offsets: Tensor) -> Tensor:
    """A signed logarithm: fine near zero, gentle far away."""
    return tf.sign(offsets) * tf.math.log(1 + 3 * tf.abs(offsets))


def _differences(values: Tensor) -> Tensor:
    """[batch, i, j] holds values[j] - values[i]."""
    return values[:, None] - values[:, :, None]


def _geometry(low: Tensor, high: Tensor, centre: Tensor) -> Tensor:
    """How box j lies from box i, in units and relative to either's size."""
    sides = high - low
    size = tf.reduce_max(sides, -1, keepdims=True) + 0.15
    gaps = tf.concat([low[:, None] - high[:, :, None], low[:, :, None] - high[:, None]], -1)
    offsets = _differences(tf.concat([centre, low, high], -1))
    height = sides[..., 1:] + 0.3 * size
    apart = tf.nn.relu(tf.maximum(gaps[..., :2], gaps[..., 2:]))
    distance = tf.sqrt(tf.reduce_sum(apart * apart, -1, keepdims=True))
    middle = (low + high)[..., :1]
    rank = tf.reduce_sum(tf.sign(-_differences(middle)), 2) / 2
    near = tf.concat([offsets, gaps], -1)
    scaled = [near, near / height[:, :, None], near / height[:, None], distance, _differences(rank) / 2]
    return tf.concat([_squash(tf.concat(scaled, -1)), _differences(tf.math.log(sides + 0.1))], -1)


def _sizes(low: Tensor, high: Tensor) -> Tensor:
    sides = tf.math.log(high - low + 0.05)
    return tf.concat([sides, sides[..., :1] - sides[..., 1:]], -1)


class _Dense(keras.layers.Layer):  # type: ignore[misc]
    """A dense layer over the last axis, as one matrix product: Keras' own is slow on axes of unknown length."""

    def __init__(self, units: int, relu: bool = False, gain: float = 1.0, name: str | None = None) -> None:
        super().__init__(name=name)
        self.units, self.relu, self.gain = units, relu, gain * (2 if relu else 1)

    def build(self, shape: tuple[int, ...]) -> None:
        self.kernel = self.add_weight(
            (shape[-1], self.units), keras.initializers.VarianceScaling(self.gain), name="kernel"
        )
        self.bias = self.add_weight((self.units,), "zeros", name="bias")

    def call(self, x: Tensor) -> Tensor:
        y = tf.nn.bias_add(tf.reshape(x, [-1, x.shape[-1]]) @ self.kernel, self.bias)
        y = tf.reshape(tf.nn.relu(y) if self.relu else y, tf.concat([tf.shape(x)[:-1], [self.units]], 0))
        return tf.ensure_shape(y, [*x.shape[:-1], self.units])


def _classes(count: int, name: str) -> _Dense:
    """A last layer, which Muon knows by its name."""
    return _Dense(count, gain=0.1, name=f"classes_{name}")


def _normal(x: Tensor) -> Tensor:
    return x * tf.math.rsqrt(tf.reduce_mean(x * x, -1, keepdims=True) + 1e-5)


class _Block(keras.layers.Layer):  # type: ignore[misc]
    """Attention that pair features bias, and are averaged into, then a feed-forward step."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.width, self.heads = width, heads
        self.qkv, self.steer, self.mix = _Dense(3 * width), _Dense(heads), _Dense(width, gain=0.2)
        self.up, self.down = _Dense(2 * width, relu=True), _Dense(width, gain=0.2)

    def call(self, x: Tensor, pairs: Tensor) -> Tensor:
        batch, count, each = tf.shape(x)[0], tf.shape(x)[1], self.width // self.heads
        heads = tf.transpose(tf.reshape(self.qkv(_normal(x)), [batch, count, 3 * self.heads, each]), [0, 2, 1, 3])
        query, key, value = tf.split(heads, 3, 1)
        scores = tf.matmul(query, key, transpose_b=True) * each**-0.5 + tf.transpose(self.steer(pairs), [0, 3, 1, 2])
        weights = tf.nn.softmax(scores)
        seen = [tf.transpose(weights @ value, [0, 2, 1, 3]), tf.transpose(weights, [0, 2, 1, 3]) @ pairs]
        x = x + self.mix(tf.reshape(tf.concat(seen, -1), [batch, count, self.width + self.heads * pairs.shape[-1]]))
        return x + self.down(self.up(_normal(x)))


class _Graph(keras.layers.Layer):  # type: ignore[misc]
    """From features of things and of pairs to the things in context, and `outputs` scores for each pair."""

    def __init__(self, width: int, depth: int, heads: int, hidden: int, outputs: int) -> None:
        super().__init__()
        self.first, self.second = _Dense(64, relu=True), _Dense(32, relu=True)
        self.blocks = [_Block(width, heads) for _ in range(depth)]
        self.own, self.other, self.between = _Dense(hidden), _Dense(hidden), _Dense(hidden)
        self.think, self.score = _Dense(hidden // 2, relu=True), _Dense(outputs, gain=0.1)

    def call(self, x: Tensor, geometry: Tensor) -> tuple[Tensor, Tensor]:
        wide = self.first(geometry)
        pairs = self.second(wide)
        for block in self.blocks:
            x = block(x, pairs)
        x = _normal(x)
        joint = tf.nn.relu(self.own(x)[:, :, None] + self.other(x)[:, None] + self.between(wide))
        return x, self.score(self.think(joint))


class Grouping(keras.Model):  # type: ignore[misc]
    """Returns the logit that two strokes are one symbol, and each stroke's class, which only helps it learn."""

    INPUTS = {"points": (None, None, STROKE_POINTS, 2), "facts": (None, None, 2)}  # noqa: RUF012

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.look, self.embed = _Dense(192, relu=True), _Dense(96)
        self.graph, self.label = _Graph(96, 3, 4, 64, 1), _classes(classes, "of_stroke")

    def call(self, points: Tensor, facts: Tensor) -> tuple[Tensor, Tensor]:
        batch, count = tf.shape(points)[0], tf.shape(points)[1]
        low, high = tf.reduce_min(points, 2), tf.reduce_max(points, 2)
        size = tf.maximum(tf.reduce_max(high - low, -1, keepdims=True), 0.15)
        local = (points - (low + high)[:, :, None] / 2) / size[:, :, None]
        steps = local[:, :, 1:] - local[:, :, :-1]
        steps *= tf.math.rsqrt(tf.reduce_sum(steps * steps, -1, keepdims=True) + 1e-3)
        shape = tf.reshape(tf.concat([3 * local, steps], 2), [batch, count, 4 * STROKE_POINTS - 2])
        x = self.embed(self.look(tf.concat([shape, _sizes(low, high), facts[..., 1:]], -1)))

        # The closest approach of two strokes: every point of one against every other point of the other.
        flat = tf.reshape(points, [batch, count * STROKE_POINTS, 1, 2])
        sparse = tf.reshape(points[:, :, 1::2], [batch, 1, count * STROKE_POINTS // 2, 2])
        squares = tf.square(flat[..., 0] - sparse[..., 0]) + tf.square(flat[..., 1] - sparse[..., 1])
        squares = tf.reduce_min(tf.reshape(squares, [batch, count, STROKE_POINTS, count * STROKE_POINTS // 2]), 2)
        closest = tf.sqrt(tf.reduce_min(tf.reshape(squares, [batch, count, count, STROKE_POINTS // 2]), 3))[..., None]
        start, end, time = points[:, :, 0], points[:, :, -1], _differences(facts[..., :1])
        ends = [start[:, None] - end[:, :, None], start[:, :, None] - end[:, None], _differences(start), 3 * closest]
        order = [tf.clip_by_value(time / 3, -1, 1), tf.nn.relu(1 - tf.abs(tf.abs(time) - 1))]
        geometry = [_geometry(low, high, tf.reduce_mean(points, 2)), _squash(tf.concat(ends, -1)), *order]
        x, scores = self.graph(x, tf.concat(geometry, -1))
        return scores[..., 0] + tf.transpose(scores[..., 0], [0, 2, 1]), self.label(x)


class _Path(keras.layers.Layer):  # type: ignore[misc]
    """Features (symbols, 192) of pen paths (symbols, PATH_POINTS, PATH_CHANNELS)."""

    def __init__(self) -> None:
        super().__init__()
        sizes = (48, 5, 1), (96, 4, 2), (128, 3, 2)
        self.steps = [
            layers.Conv2D(filters, (1, size), (1, stride), activation="relu", kernel_initializer="he_normal")
            for filters, size, stride in sizes
        ]
        self.whole = _Dense(192, relu=True)

    def call(self, paths: Tensor) -> Tensor:
        x = paths[:, None]
        for step in self.steps:
            x = step(x)
        # The greatest along the path does not care which stroke came first.
        in_order, anywhere = tf.reshape(x, [-1, x.shape[2] * x.shape[3]]), tf.reduce_max(x, (1, 2))
        return _normal(self.whole(tf.concat([in_order, anywhere], -1)))


class Layout(keras.Model):  # type: ignore[misc]
    """Returns log-probabilities: of each symbol's class in context and by its shape alone, and of the tree.

    The tree is judged from both ends. `parents[i]` is over every (parent, relation) and, last, the root;
    `children[j, relation]` is over every child and, last, none. Then come each symbol's look, in which one hand's
    drawings of a class lie close together, and its class by the pen's path alone, which only helps it learn.
    """

    INPUTS = {  # noqa: RUF012
        "shapes": (None, None, GRID, GRID, CHANNELS),
        "paths": (None, None, PATH_POINTS, PATH_CHANNELS),
        "facts": (None, None, 8),
    }

    def __init__(self, classes: int) -> None:
        super().__init__()
        self.fine = layers.Conv2D(48, 3, activation="relu", kernel_initializer="he_normal")
        self.coarse = layers.Conv2D(96, 3, 2, activation="relu", kernel_initializer="he_normal")
        self.look, self.dropout = _Dense(256, relu=True), layers.Dropout(0.1)
        self.embed, self.measure, self.alone = _Dense(144), _Dense(144), _classes(classes, "alone")
        self.graph = _Graph(144, 4, 6, 96, 2 * len(RELATIONS))
        self.label, self.loose = _classes(classes, "in_context"), _Dense(1 + len(RELATIONS), gain=0.1)
        # Format 1 ends here. What follows adds almost nothing at first, so its weights are a sound start.
        self.follow, self.by_path = _Path(), _classes(classes, "by_path")
        self.merge, self.up, self.down = _Dense(256, gain=_FAINT), _Dense(320, relu=True), _Dense(256, gain=_FAINT)

    def call(self, shapes: Tensor, paths: Tensor, facts: Tensor, training: bool = False) -> tuple[Tensor, ...]:
        batch, count, kinds = tf.shape(facts)[0], tf.shape(facts)[1], len(RELATIONS)
        low, high, centre = facts[..., :2], facts[..., 2:4], facts[..., 4:6]
        sizes = _sizes(low, high)
        seen = self.coarse(self.fine(tf.reshape(shapes, [-1, GRID, GRID, CHANNELS])))
        seen = tf.reshape(seen, [batch, count, 9 * self.coarse.filters])
        path = self.follow(tf.reshape(paths, [-1, PATH_POINTS, PATH_CHANNELS]))
        path = tf.reshape(path, [batch, count, path.shape[-1]])
        seen = _normal(self.look(tf.concat([seen, sizes[..., 2:], facts[..., 6:]], -1))) + self.merge(path)
        look = _normal(seen + self.down(self.up(seen)))
        seen = self.dropout(look, training=training)
        alone = self.alone(seen)

        flat = _normal(tf.reshape(shapes, [batch, count, GRID * GRID * CHANNELS]))
        alike = tf.matmul(flat, flat, transpose_b=True)[..., None] * (2 / flat.shape[-1])
        x = self.embed(seen) + self.measure(tf.concat([sizes, facts[..., 6:]], -1))
        x, scores = self.graph(x, tf.concat([_geometry(low, high, centre), alike], -1))

        index = tf.range(count)
        scores -= 1e4 * tf.cast(tf.equal(index[:, None], index), tf.float32)[..., None]
        loose = self.loose(x)
        parents = tf.concat([tf.reshape(scores[..., :kinds], [batch, count, count * kinds]), loose[..., :1]], -1)
        children = tf.concat([tf.transpose(scores[..., kinds:], [0, 2, 3, 1]), loose[..., 1:, None]], -1)
        chances = [tf.nn.log_softmax(logits) for logits in (alone + self.label(x), alone, parents, children)]
        return *chances, look, tf.nn.log_softmax(self.by_path(path))
