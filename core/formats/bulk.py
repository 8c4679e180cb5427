"""Files that hold many samples each: IDX, NPZ, USPS text, JSON Lines and InkML."""

import io
import json
import math
import re
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcalc import bitmap, limits
from inkcalc.bitmap import SIZE, Pixels
from inkcalc.data import cleaning
from inkcalc.data.dataset import Sample, Skipped
from inkcalc.disk.entries import Entry
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.strokes import boxes, checked, unit_length
from inkcalc.symbols import SETS, SymbolTable, decoded

Found = Iterator[tuple[Pixels, Sample] | Skipped]
CLASSES_FILE = "classes.txt"

_IDX_IMAGES = re.compile(r"images[-.]idx3[-.]ubyte$")
_MATHBRUSH_WRITER = re.compile(r"\d{6,7}-\d+(?=-\d+\.inkml)")


def reader_for(entry: Entry, beside: dict[tuple[str, str], Entry], table: SymbolTable) -> Callable[[], Found] | None:
    """The reader of this file, if it is in one of the formats. `beside` has all files by (folder, base)."""
    if entry.suffix == ".inkml":
        return partial(_inkml, entry, table)
    if entry.suffix in (".jsonl", ".ndjson"):
        return partial(_json_lines, entry, table)
    if entry.suffix == ".npz":
        return partial(_npz, entry, table)
    if _IDX_IMAGES.search(entry.base):
        return partial(_idx, entry, beside, table)
    if re.fullmatch(r"usps.*\.txt|zip\.(train|test)", entry.base):
        return partial(_usps, entry)
    return None


def writer_of(ink: inkml.Ink, file: str) -> str:
    """Who wrote an InkML file. CROHME's MathBrush files say so only in their names."""
    named = _MATHBRUSH_WRITER.search(file)
    return ink.notes.get("writer") or (named[0] if named else "")


def _inkml(entry: Entry, table: SymbolTable) -> Found:
    ink = inkml.read(entry.read(), table)
    if not ink.strokes:
        raise InkcalcError("blank")
    if not ink.groups:
        whole = (ink.notes.get("truth") or ink.notes.get("label", "")).strip("$ ")
        if not (symbol := table.find(whole) or table.find(entry.folder.rpartition("/")[2])):
            raise InkcalcError("does not say which strokes make which symbol")
        ink.groups, ink.labels = [list(range(len(ink.strokes)))], [symbol.name]
    unit = unit_length(boxes(ink.strokes))
    writer = writer_of(ink, entry.name)
    for number, (group, label) in enumerate(zip(ink.groups, ink.labels, strict=True)):
        strokes = [ink.strokes[index] for index in group]
        yield _drawn(Sample(f"{entry.name}#{number}", label, writer=writer, strokes=strokes), unit)


def _drawn(sample: Sample, unit: float = 0.0) -> tuple[Pixels, Sample]:
    if not sample.strokes:
        raise InkcalcError("blank")
    return bitmap.of_class(sample.label, sample.strokes, unit), sample


def _json_lines(entry: Entry, table: SymbolTable) -> Found:
    for number, line in enumerate(decoded(entry.read(), entry.name).splitlines(), 1):
        if line.strip():
            file = f"{entry.name}#{number}"
            try:
                yield _drawn(_json_sample(json.loads(line), file, table))
            except InkcalcError as error:
                yield Skipped(file, str(error))
            except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
                yield Skipped(file, "not a JSON record with a label and strokes")


def _json_sample(record: dict[str, Any], file: str, table: SymbolTable) -> Sample:
    record = {key.lower(): value for key, value in record.items()}
    if "drawing" in record:  # Quick Draw: each stroke is [xs, ys] or [xs, ys, times]
        label, strokes = record["word"], checked(list(zip(*s[:2], strict=True)) for s in record["drawing"])
    elif "symbolid" in record:  # Detexify
        label = record["symbolid"].rpartition(":")[2]
        strokes = checked([(point["x"], point["y"]) for point in stroke] for stroke in record["strokes"])
    else:
        label, strokes = record["label"], checked(record["strokes"])
    writer, split = str(record.get("writer") or ""), str(record.get("split") or "")
    return Sample(file, table[str(label)].name, writer=writer, split=split, strokes=strokes)


def _idx(entry: Entry, beside: dict[tuple[str, str], Entry], table: SymbolTable) -> Found:
    wanted = _IDX_IMAGES.sub(lambda match: match[0].replace("images", "labels").replace("3", "1"), entry.base)
    if not (labels := beside.get((entry.folder, wanted))):
        raise InkcalcError(f"its labels, {wanted}, are missing; name the folder that holds both files")
    listing = beside.get((entry.folder, CLASSES_FILE))
    classes = decoded(listing.read(), CLASSES_FILE).split() if listing else None
    images, numbers = _idx_array(entry.read(), 3), _idx_array(labels.read(), 1)
    yield from _arrays(entry.name, images, numbers, classes, _split_in(entry.base), table)


def _idx_array(content: bytes, rank: int) -> NDArray[np.uint8]:
    start = 4 + 4 * rank
    shape = [int.from_bytes(content[at : at + 4]) for at in range(4, start, 4)]
    if content[:4] != bytes([0, 0, 8, rank]) or len(content) != start + math.prod(shape):
        raise InkcalcError("not a whole IDX file of bytes")
    return np.frombuffer(content, np.uint8, offset=start).reshape(shape)


def _npz(entry: Entry, table: SymbolTable) -> Found:
    content = entry.read()
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > max(limits.ARCHIVE_FREE_BYTES, limits.ARCHIVE_RATIO * len(content)):
            raise InkcalcError("unpacks to more than a data file plausibly does")
        arrays = {name.lower(): array for name, array in np.load(io.BytesIO(content), allow_pickle=False).items()}
    except (ValueError, OSError, EOFError, MemoryError, zipfile.BadZipFile, zlib.error) as error:
        raise InkcalcError("not a readable NPZ file of plain arrays") from error
    classes = [str(name) for name in arrays["classes"].ravel()] if "classes" in arrays else None
    names = [("images", "labels", "writers")] + [(f"x{s}", f"y{s}", f"writers{s}") for s in _NPZ_PARTS]
    parts = [(x, y, writers) for x, y, writers in names if x in arrays and y in arrays]
    if not parts:
        raise InkcalcError("holds neither x_train and y_train nor images and labels")
    for x, y, writers in parts:
        file = f"{entry.name}/{x}"
        for found in _arrays(file, arrays[x], arrays[y], classes, _split_in(x), table, arrays.get(writers)):
            if "parents" in arrays and not isinstance(found, Skipped):
                at = int(found[1].file.rpartition("#")[2])
                found[1].parent = f"{file}#{arrays['parents'][at]}" if arrays["parents"][at] >= 0 else ""
                found[1].split = str(arrays["splits"][at])
            yield found


_NPZ_PARTS = ("", "_train", "_val", "_test")


def _usps(entry: Entry) -> Found:
    try:
        rows = np.loadtxt(io.BytesIO(entry.read()), ndmin=2, encoding="utf-8-sig")
        images = (rows[:, 1:].reshape(len(rows), 16, 16) + 1) * 127.5
    except ValueError as error:
        raise InkcalcError("not lines of a label and 256 values") from error
    yield from _arrays(entry.name, images, rows[:, 0], None, "", SymbolTable([]))


def _split_in(name: str) -> str:
    return next((split for word, split in _SPLIT_WORDS.items() if word in name), "")


_SPLIT_WORDS = {"t10k": "test", "test": "test", "val": "val", "train": "train"}


def _arrays(
    file: str,
    images: NDArray[Any],
    labels: NDArray[Any],
    classes: Sequence[str] | None,
    split: str,
    table: SymbolTable,
    writers: NDArray[Any] | None = None,
) -> Found:
    if images.ndim == 4 and images.shape[3] == 1:
        images = images[..., 0]
    if images.ndim == 2 and images.shape[1] == SIZE * SIZE:
        images = images.reshape(-1, SIZE, SIZE)
    if images.ndim != 3 or 0 in images.shape[1:] or images.dtype.kind not in "biuf" or labels.size != len(images):
        raise InkcalcError("needs grey pictures of shape (samples, height, width), and one label each")
    if not np.isfinite(images).all():
        raise InkcalcError("a pixel is not a number")
    if not len(images):
        return
    if images.dtype != np.uint8:
        images = np.rint(np.clip(images * (255.0 if images.max() <= 1 else 1.0), 0, 255)).astype(np.uint8)
    names = _class_names(labels.ravel(), classes, table)
    who = [str(w) for w in writers.ravel()] if writers is not None and writers.size == len(images) else None
    # Bitmaps that are already in MNIST's form stay exactly as they are.
    ready = images.shape[1:] == (SIZE, SIZE) and images[:, [0, -1]].mean() < 2 and images[:, :, [0, -1]].mean() < 2
    inked = images.max((1, 2)).tolist()
    for number, (image, name) in enumerate(zip(images, names, strict=True)):
        sample = Sample(f"{file}#{number}", name, writer=who[number] if who else "", split=split)
        try:
            yield (image if ready and inked[number] else cleaning.from_grey(image)), sample
        except InkcalcError as error:
            yield Skipped(sample.file, str(error))


def _class_names(labels: NDArray[Any], classes: Sequence[str] | None, table: SymbolTable) -> list[str]:
    distinct, inverse = np.unique(labels, return_inverse=True)
    if labels.dtype.kind in "US":
        names = [table[name].name for name in distinct.astype(str)]
    else:
        known = classes or SETS["default"]
        if labels.dtype.kind not in "iuf" or not np.isin(distinct, np.arange(len(known))).all():
            raise InkcalcError(f"has labels outside 0 to {len(known) - 1}; list the class names in {CLASSES_FILE}")
        names = [table[known[int(number)]].name for number in distinct]
    return [names[index] for index in inverse]
