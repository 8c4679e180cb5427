"""NumPy's NPZ, with arrays named as Keras, MedMNIST or `augment` name them."""

import io
import re
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from inkcalc.data.dataset import Dataset, drawing_id_of, part_in
from inkcalc.disk.entries import Entry, allowance
from inkcalc.errors import InkcalcError
from inkcalc.formats.arrays import FACTS, Arrays, facts_of, label_texts, texts
from inkcalc.formats.batch import Context, Job

_PART = "train|val|valid|test|"
_PICTURES = re.compile(rf"(?P<before>.*_|{_PART})(?:x|images?|imgs|data)(?P<after>_.*|{_PART})")
_LABELS = ("y", "labels", "label", "targets", "target")


def read(entry: Entry, context: Context) -> Iterator[Job]:
    arrays = _arrays(entry.read())
    classes = dict(enumerate(texts(arrays["classes"]))) if "classes" in arrays else context.classes
    parts = [match for name in arrays if (match := _PICTURES.fullmatch(name)) and arrays[name].ndim > 1]
    if not parts:
        raise InkcalcError("holds neither x_train and y_train nor images and labels")
    unlabelled = []
    for part in parts:
        words = (*_LABELS, *FACTS, "parents")
        beside = {word: arrays[name] for word in words if (name := part["before"] + word + part["after"]) in arrays}
        if (labels := next((beside[word] for word in _LABELS if word in beside), None)) is None:
            unlabelled.append(part[0])
            continue
        images, facts = arrays.pop(part[0]), {name: beside[name].ravel() for name in FACTS if name in beside}
        if "parents" in beside:
            facts = _lineage(images, beside["parents"]) | facts
        split = part_in(f"{part['before']} {part['after']}") or context.part
        yield from Arrays(f"{entry.name}/{part[0]}", images, label_texts(labels, classes), facts, split).jobs()
    if unlabelled:
        raise InkcalcError(f"has no labels for {' and '.join(unlabelled)}")


def write(parts: Mapping[str, Dataset], classes: list[str], out: Path) -> None:
    arrays: dict[str, Any] = {"classes": np.array(classes)}
    for name, part in parts.items():
        own = {"x": part.images, "y": part.labels(classes)} | facts_of(part)
        arrays |= {f"{word}_{name}": array for word, array in own.items()}
    np.savez_compressed(out / "data.npz", **arrays)


def _arrays(content: bytes) -> dict[str, NDArray[Any]]:
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked > allowance(len(content)):
            raise InkcalcError("unpacks to more than a data file plausibly does")
        members = np.load(io.BytesIO(content), allow_pickle=False)
        return {name.lower(): np.asarray(array) for name, array in members.items()}
    except (ValueError, OSError, EOFError, MemoryError, RuntimeError, zipfile.BadZipFile, zlib.error) as error:
        raise InkcalcError("not a readable NPZ file of plain arrays") from error


def _lineage(images: NDArray[Any], parents: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """From each picture's original's index, which is -1 for an original."""
    if parents.shape != images.shape[:1] or parents.dtype.kind != "i" or (parents >= len(images)).any():
        raise InkcalcError("its parents are not indices of its pictures")
    originals, position = np.unique(np.where(parents < 0, np.arange(len(images)), parents), return_inverse=True)
    return {
        "variants": parents >= 0,
        "drawing_ids": np.array([drawing_id_of(images[at]) for at in originals])[position],
    }
