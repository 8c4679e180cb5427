"""The Muon optimiser (Jordan and others, 2024), which here reaches Adam's accuracy in fewer steps.

Each step of a hidden layer is its momentum with all singular values brought near 1, so that rare directions learn as
fast as common ones. Keras has a Muon, but this one also treats each convolution as a matrix.
"""

from typing import Any

from inkcalc.train.backend import keras, tf

_MOMENTUM = 0.9
_SQUARES_MOMENTUM = 0.99
_WEIGHT_DECAY = 0.1
_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_ROUNDS = 3
_ADAM_SIZE = 0.2
"""About the root mean square of Adam's steps. Muon's are scaled to match, so that one learning rate serves both."""
_TINY = 1e-7


class Muon(keras.optimizers.Optimizer):  # type: ignore[misc]
    """Biases, batch norm and the layer named `classes` take Adam's steps."""

    def __init__(self) -> None:
        super().__init__(learning_rate=0.0, name="muon")

    def build(self, variables: list[Any]) -> None:
        super().build(variables)
        self._means = [self.add_variable_from_reference(variable, "mean") for variable in variables]
        self._squares = [self.add_variable_from_reference(variable, "square") for variable in variables]
        self._hidden = [len(variable.shape) > 1 and "classes" not in variable.path for variable in variables]

    def update_step(self, gradient: Any, variable: Any, learning_rate: Any) -> None:
        index = self._get_variable_index(variable)
        mean, square = self._means[index], self._squares[index]
        self.assign(mean, _MOMENTUM * mean + (1 - _MOMENTUM) * gradient)
        if self._hidden[index]:
            ahead = _MOMENTUM * mean + (1 - _MOMENTUM) * gradient  # Nesterov's
            matrix = _orthogonalised(tf.reshape(ahead, [-1, variable.shape[-1]]))
            step = tf.reshape(matrix, variable.shape) * _ADAM_SIZE * max(matrix.shape) ** 0.5 + _WEIGHT_DECAY * variable
        else:
            self.assign(square, _SQUARES_MOMENTUM * square + (1 - _SQUARES_MOMENTUM) * gradient * gradient)
            seen = 1 - _SQUARES_MOMENTUM ** tf.cast(self.iterations + 1, tf.float32)
            step = mean / (tf.sqrt(square / seen) + _TINY)
        self.assign_sub(variable, learning_rate * step)


def _orthogonalised(matrix: Any) -> Any:
    if matrix.shape[0] < matrix.shape[1]:  # the Gram matrix is then the smaller of the two
        return tf.transpose(_orthogonalised(tf.transpose(matrix)))
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / (tf.norm(matrix) + _TINY)
    for _ in range(_ROUNDS):
        gram = tf.matmul(matrix, matrix, transpose_a=True)
        matrix = a * matrix + matrix @ (b * gram + c * gram @ gram)
    return matrix
