"""MNIST, from the user's files or by Keras' download."""

import sys
from contextlib import redirect_stdout
from pathlib import Path

from inkcalc import loading
from inkcalc.data.dataset import Dataset
from inkcalc.errors import InkcalcError
from inkcalc.progress import Progress
from inkcalc.train.corpus import MNIST

_URL = "https://storage.googleapis.com/tensorflow/tf-keras-datasets/mnist.npz"
_SHA256 = "731c5ac602752760c8e48fbffcf8c3b850d9dc2a2aedcf2cc48468fc17b673d1"


def load(path: Path | str | bool | None, progress: Progress) -> Dataset:
    data = loading.load(path if isinstance(path, Path | str) else _downloaded(), progress)
    for sample in data.samples:
        sample.source = MNIST
    return data


def _downloaded() -> str:
    """The file that `keras.datasets.mnist` uses, from Keras' cache if it is there."""
    from inkcalc.train.backend import keras

    try:
        with redirect_stdout(sys.stderr):  # Keras prints its progress, and --json owns stdout
            return str(keras.utils.get_file("mnist.npz", _URL, file_hash=_SHA256))
    except Exception as error:  # Keras raises a bare Exception when a download fails
        raise InkcalcError(
            "MNIST could not be downloaded; pass --mnist with its IDX files or mnist.npz, or train with --no-mnist"
        ) from error
