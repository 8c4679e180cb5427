"""IDX, as MNIST and EMNIST come: a file of pictures and a file of labels."""

import csv
import gzip
import math
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcalc.bitmap import Pixels
from inkcalc.data.dataset import Dataset, part_in
from inkcalc.disk.entries import Entry
from inkcalc.disk.tables import Table
from inkcalc.errors import InkcalcError
from inkcalc.formats.arrays import FACTS, Arrays, facts_of, label_texts
from inkcalc.formats.batch import Context, Job

_IMAGES = re.compile(r"images([-.])idx3([-.])ubyte$")
_FACTS_SUFFIX = "facts.tsv"
"""IDX has no room for writers and lineage, so they go into a table beside it."""
_MOST_CLASSES = 256


def holds_pictures(entry: Entry) -> bool:
    return _IMAGES.search(entry.base) is not None


def is_emnist(entry: Entry) -> bool:
    """EMNIST's makers store each picture transposed."""
    return entry.base.startswith("emnist")


def read(entry: Entry, context: Context) -> Iterator[Job]:
    wanted = _IMAGES.sub(r"labels\1idx1\2ubyte", entry.base)
    if not (labels := context.beside.get(wanted)):
        raise InkcalcError(f"its labels, {wanted}, are missing; name the folder that holds both files")
    images = _array(entry.read(), 3)
    if is_emnist(entry):
        images = images.transpose(0, 2, 1)
    facts = context.beside.get(_IMAGES.sub(_FACTS_SUFFIX, entry.base))
    names = label_texts(_array(labels.read(), 1), context.classes)
    return Arrays(entry.name, images, names, _read_facts(facts) if facts else {}, part_in(entry.base)).jobs()


def write(parts: Mapping[str, Dataset], classes: list[str], out: Path) -> None:
    if len(classes) > _MOST_CLASSES:
        raise InkcalcError(f"IDX labels are single bytes, so it holds at most {_MOST_CLASSES} classes")
    for name, part in parts.items():
        prefix = name.replace("test", "t10k")
        for kind, array in (("images", part.images), ("labels", part.labels(classes).astype(np.uint8))):
            with gzip.GzipFile(out / f"{prefix}-{kind}-idx{array.ndim}-ubyte.gz", "wb", 6, mtime=0) as file:
                file.write(bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes())
                file.write(np.ascontiguousarray(array).data)
        facts = facts_of(part)
        with (out / f"{prefix}-{_FACTS_SUFFIX}").open("w", encoding="utf-8", newline="") as table:
            writer = csv.writer(table, delimiter="\t", lineterminator="\n")
            writer.writerow(facts)
            writer.writerows(zip(*facts.values(), strict=True))


def _array(content: bytes, rank: int) -> Pixels:
    start = 4 + 4 * rank
    shape = [int.from_bytes(content[at : at + 4]) for at in range(4, start, 4)]
    if content[:4] != bytes([0, 0, 8, rank]) or len(content) != start + math.prod(shape):
        raise InkcalcError("not a whole IDX file of bytes")
    return np.frombuffer(content, np.uint8, offset=start).reshape(shape)


def _read_facts(entry: Entry) -> dict[str, NDArray[Any]]:
    if not (table := Table.find(entry.read(), entry.name, FACTS)):
        raise InkcalcError(f"{entry.name} has lost its header line")
    columns: dict[str, list[str]] = {name: [] for name in FACTS}
    for row in table.rows():
        for name, cells in columns.items():
            cells.append(row.get(name, ""))
    variants = np.array([cell.lower() == "true" for cell in columns["variants"]])
    return {name: np.array(cells) for name, cells in columns.items()} | {"variants": variants}
