"""Keeping strokes out of memory. With their times and pressures, 400,000 samples' take more than a gigabyte."""

import io
import pickle
import tempfile
import weakref
from contextlib import suppress
from dataclasses import replace
from typing import IO, TYPE_CHECKING

if TYPE_CHECKING:
    from inkcalc.data.dataset import Sample


class Shelf:
    """A scratch file that holds the strokes and pens of samples, for as long as this object lives."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self._places: dict[str, int] = {}
        weakref.finalize(self, _discard, self._file)

    def __contains__(self, sample: "Sample") -> bool:
        return sample.file in self._places

    def put(self, sample: "Sample") -> None:
        """Take a sample's strokes and pen from it."""
        if sample.strokes:
            self._places[sample.file] = self._file.seek(0, io.SEEK_END)
            pickle.dump((sample.strokes, sample.pen), self._file, pickle.HIGHEST_PROTOCOL)
            sample.strokes = sample.pen = None

    def whole(self, sample: "Sample") -> "Sample":
        """The sample with its strokes and pen again."""
        if sample not in self:
            return sample
        self._file.seek(self._places[sample.file])
        strokes, pen = pickle.load(self._file)
        return replace(sample, strokes=strokes, pen=pen)


def _discard(file: IO[bytes]) -> None:
    with suppress(OSError):  # closing writes out the last bytes, which a full disk refuses and no one needs
        file.close()
