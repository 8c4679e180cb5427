"""Variables saved as plain arrays, in one atomic write."""

import io
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from inkcalc.disk.files import write_whole
from inkcalc.errors import InkcalcError


def save(path: Path, variables: Sequence[Any], history: Sequence[Sequence[float]] = (), half: bool = False) -> None:
    """`half` stores 16-bit floats, which is close enough to train on from, in half the room."""
    content = io.BytesIO()
    arrays = [np.asarray(variable, np.float16 if half else None) for variable in variables]
    np.savez(content, *arrays, history=np.array(history, np.float64))
    write_whole(path, content.getvalue())


def restore(path: Path, variables: Sequence[Any]) -> list[list[float]]:
    """Load the variables, and return the history saved with them."""
    with np.load(path, allow_pickle=False) as saved:
        arrays = [saved[name] for name in saved.files if name != "history"]
        if [array.shape for array in arrays] != [tuple(variable.shape) for variable in variables]:
            raise InkcalcError(f"{path} holds the weights of a different network")
        for variable, array in zip(variables, arrays, strict=True):
            variable.assign(array.astype(variable.dtype))
        history: list[list[float]] = saved["history"].tolist()
        return history
