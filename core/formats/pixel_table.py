"""Text with a picture on each line: CSV files of pixels, as Kaggle has them, and the USPS digits."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice, pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcalc.disk import tables
from inkcalc.disk.entries import Entry
from inkcalc.errors import InkcalcError
from inkcalc.formats import idx
from inkcalc.formats.arrays import JOB_PICTURES, Arrays, label_texts
from inkcalc.formats.batch import Context, Job

_LEAST_PIXELS = 64
"""A table with fewer columns is about something else."""
_LABEL_COLUMNS = ("label", "labels", "class", "target", "y", "digit", "character", "symbol")
_MISSING = re.compile(r"|nan|n/a|null|#[a-z/0]+[!?]?", re.IGNORECASE)
_USPS = re.compile(r"usps.*\.txt|zip\.(train|test)")


@dataclass
class _Layout:
    delimiter: str | None
    label: int
    pixels: list[int]
    writer: int | None = None


def holds_pictures(entry: Entry) -> bool:
    if _USPS.fullmatch(entry.base):
        return True
    if entry.suffix not in (".csv", ".tsv"):
        return False
    start = entry.read()[: 1 << 16].splitlines()[: tables.TITLE_LINES]
    return any(line.count(delimiter.encode()) >= _LEAST_PIXELS - 1 for line in start for delimiter in tables.DELIMITERS)


def read(entry: Entry, context: Context) -> Iterator[Job]:
    lines = (line for line in tables.lines(entry.read(), entry.name) if line.strip('\t,; "\r\n'))
    layout, start = _layout(list(islice(lines, JOB_PICTURES)))
    rows, first = chain(start, lines), 0
    while some := list(islice(rows, JOB_PICTURES)):
        try:
            values = np.loadtxt(
                _with_points(some, layout),
                np.float32,
                None,
                layout.delimiter,
                usecols=layout.pixels,
                quotechar='"',
                ndmin=2,
            )
            labels = _column(some, layout.label, layout)
            facts = {} if layout.writer is None else {"writers": _column(some, layout.writer, layout)}
        except ValueError as error:
            raise InkcalcError(f"among its samples {first + 1:,} to {first + len(some):,}: {error}") from error
        side = math.isqrt(len(layout.pixels))
        images = values.reshape(-1, side, side)
        if idx.is_emnist(entry):
            images = images.transpose(0, 2, 1)
        yield from Arrays(entry.name, images, _label_texts(labels, context.classes), facts, context.part, first).jobs()
        first += len(some)


def _label_texts(cells: NDArray[Any], classes: Mapping[int, str]) -> list[str]:
    """Numbers are positions among the classes, as in any array. A spreadsheet's marks for a missing value are none."""
    spelt = {}
    for cell in np.unique(cells).tolist():
        if _is_number(cell):
            spelt[cell] = label_texts(np.array([float(cell.replace(",", "."))]), classes)[0]
        else:
            spelt[cell] = "" if _MISSING.fullmatch(cell) else cell
    return [spelt[cell] for cell in cells.tolist()]


def _layout(start: list[str]) -> tuple[_Layout, list[str]]:
    """Which columns are what, from a file's first lines; and those of the lines that are samples."""
    delimiter = next((one for one in "\t;," if any(line.count(one) >= _LEAST_PIXELS - 1 for line in start[:50])), None)
    cells = [[cell.strip().strip('"') for cell in line.split(delimiter)] for line in start]
    top = next((at for at, row in enumerate(cells) if sum(map(bool, row)) >= _LEAST_PIXELS), None)
    if top is None:
        raise InkcalcError("not lines of a label and a picture's pixels")
    first = cells[top]
    while not first[-1]:
        first.pop()
    if _is_header(first):
        top += 1
        layout = _by_names(delimiter, [tables.column_name(cell) for cell in first], cells[top:])
    else:
        layout = _by_values(delimiter, cells[top:], len(first))
    if not _is_square(len(layout.pixels)):
        raise InkcalcError(f"needs a label and a square picture on each line, and has {len(first):,} columns")
    return layout, start[top:]


def _is_header(cells: list[str]) -> bool:
    """Away from the ends, where a label may be, a header's cells are words, or numbers that count up."""
    inner = cells[2:-1]
    return not all(map(_is_number, inner)) or all(
        float(b) - float(a) == 1 for a, b in pairwise(cell.replace(",", ".") for cell in inner)
    )


def _by_names(delimiter: str | None, names: list[str], rows: list[list[str]]) -> _Layout:
    """Pixels' columns are numbered: `pixel12`, `12`, or `1x12`."""
    pixels = [at for at, name in enumerate(names) if name[-1:].isdigit() and not name.startswith("unnamed")]
    label = next((names.index(name) for name in _LABEL_COLUMNS if name in names), None)
    if label is not None:
        pixels.sort(key=lambda at: [int(number) for number in re.findall("[0-9]{1,9}", names[at])])
        return _Layout(delimiter, label, pixels, names.index("writer") if "writer" in names else None)
    if len(pixels) < len(names) or _is_square(len(pixels)):
        raise InkcalcError("has no column named label")
    return _by_values(delimiter, rows, len(names))


def _by_values(delimiter: str | None, rows: list[list[str]], width: int) -> _Layout:
    """The label is first or last. The other end is a corner of the picture, which is much like the pixel beside it."""
    whole = [row for row in rows if len(row) >= width]
    if sum(row[width - 1] != row[width - 2] for row in whole) > sum(row[0] != row[1] for row in whole):
        return _Layout(delimiter, width - 1, list(range(width - 1)))
    return _Layout(delimiter, 0, list(range(1, width)))


def _column(rows: list[str], at: int, layout: _Layout) -> NDArray[Any]:
    return np.char.strip(np.loadtxt(rows, str, None, layout.delimiter, usecols=at, quotechar='"', ndmin=1))


def _with_points(rows: list[str], layout: _Layout) -> list[str]:
    """Spreadsheets that write decimal commas part their cells with something else."""
    return rows if layout.delimiter == "," else [row.replace(",", ".") for row in rows]


def _is_square(count: int) -> bool:
    return count > 0 and math.isqrt(count) ** 2 == count


def _is_number(cell: str) -> bool:
    return re.fullmatch(r"[-+]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[-+]?[0-9]+)?", cell, re.IGNORECASE) is not None
