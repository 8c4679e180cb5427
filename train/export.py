"""Writing a data set in other people's formats, split by writer."""

import gzip
import json
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import numpy as np

from inkcalc.data import splits, store
from inkcalc.data.dataset import Dataset
from inkcalc.disk.files import staged
from inkcalc.disk.outputs import require_free
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml
from inkcalc.formats.bulk import CLASSES_FILE
from inkcalc.formats.pictures import png
from inkcalc.loading import load
from inkcalc.progress import Progress, silent
from inkcalc.symbols import TABLE_FILE

_Parts = dict[str, Dataset]


def export(
    source: Path | str,
    out: Path | str,
    form: str = "npz",
    held_out: float = 0.1,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, int]:
    """Write the folder `out`. Returns the size of each part, and how many samples were left out and why."""
    form = form.lower()
    if form not in FORMATS or not 0 <= held_out <= 0.25:
        raise InkcalcError(f"the format is one of {', '.join(FORMATS)}, and the held-out share is from 0 to 0.25")
    require_free(Path(out), Path(source))
    data = load(source, progress)
    part = splits.split(data, seed, held_out)
    variant = np.array([bool(sample.parent) for sample in data.samples])
    usable = np.array([bool(sample.strokes) or form not in ("inkml", "ndjson") for sample in data.samples])
    if not usable.any():
        raise InkcalcError(f"{form} holds strokes, and the samples in {source} are only pictures")
    wanted = usable & ~(variant & (part != splits.TRAIN))
    parts = {name: data.take(np.flatnonzero(wanted & (part == at))) for at, name in enumerate(splits.NAMES)}
    parts = {name: one for name, one in parts.items() if len(one)}
    with staged(Path(out)) as stage:
        progress("Exporting", 0, 1)
        FORMATS[form](parts, data.classes, stage)
        (stage / CLASSES_FILE).write_text("".join(f"{name}\n" for name in data.classes), "utf-8")
        if additions := data.table.additions():
            (stage / TABLE_FILE).write_bytes(additions)
        progress("Exporting", 1, 1)
    left_out = {
        "no_strokes": (~usable).sum(),
        "held_out_variants": (usable & ~wanted).sum(),
        "unreadable": len(data.skipped),
    }
    return {name: len(one) for name, one in parts.items()} | {why: int(n) for why, n in left_out.items() if n}


def _idx(parts: _Parts, classes: list[str], out: Path) -> None:
    if len(classes) > 256:
        raise InkcalcError("IDX labels are single bytes, so it holds at most 256 classes")
    for name, part in parts.items():
        for kind, array in (("images", part.images), ("labels", part.labels(classes).astype(np.uint8))):
            header = bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes()
            file = f"{name.replace('test', 't10k')}-{kind}-idx{array.ndim}-ubyte.gz"
            (out / file).write_bytes(gzip.compress(header + array.tobytes(), 6, mtime=0))


def _npz(parts: _Parts, classes: list[str], out: Path) -> None:
    arrays = {"classes": np.array(classes)}
    for name, part in parts.items():
        writers = np.array([sample.writer for sample in part.samples])
        arrays |= {f"x_{name}": part.images, f"y_{name}": part.labels(classes), f"writers_{name}": writers}
    np.savez_compressed(out / "data.npz", allow_pickle=False, **arrays)


def _inkml(parts: _Parts, classes: list[str], out: Path) -> None:
    for name, part in parts.items():
        (out / name).mkdir()
        for number, sample in enumerate(part.samples):
            strokes, notes = sample.strokes or [], {"truth": part.table[sample.label].latex, "writer": sample.writer}
            ink = inkml.Ink(strokes, [list(range(len(strokes)))], [sample.label], notes=notes)
            (out / name / f"{sample.label}-{number:06d}.inkml").write_bytes(inkml.write(ink, part.table))


def _ndjson(parts: _Parts, classes: list[str], out: Path) -> None:
    for name, part in parts.items():
        with (out / f"{name}.ndjson").open("w", encoding="utf-8") as file:
            for sample in part.samples:
                drawing = store.listed([stroke.T for stroke in sample.strokes or []])
                print(
                    json.dumps({"word": sample.label, "writer": sample.writer, "split": name, "drawing": drawing}),
                    file=file,
                )


def _pictures(part: Dataset, classes: list[str], folder: Path, invert: bool) -> list[str]:
    """Every class gets a folder, even an empty one, so that tools which number the folders agree across parts."""
    for label in classes:
        (folder / label).mkdir(parents=True)
    files = [f"{sample.label}/{number:06d}.png" for number, sample in enumerate(part.samples)]
    for file, image in zip(files, part.images, strict=True):
        (folder / file).write_bytes(png(255 - image if invert else image))
    return files


def _folders(parts: _Parts, classes: list[str], out: Path) -> None:
    for name, part in parts.items():
        _pictures(part, classes, out / name, invert=True)


def _hugging_face(parts: _Parts, classes: list[str], out: Path) -> None:
    rows = []
    for name, part in parts.items():
        folder = out / name.replace("val", "validation")
        listed = zip(_pictures(part, classes, folder, invert=False), part.samples, strict=True)
        facts = (
            {"file_name": file, "label": s.label, "writer": s.writer, "augmented": bool(s.parent)} for file, s in listed
        )
        (folder / "metadata.jsonl").write_text("".join(json.dumps(row) + "\n" for row in facts), "utf-8")
        kinds = Counter("variant" if s.parent else "synthetic" if s.device == "synthetic" else "" for s in part.samples)
        writers = len({sample.writer for sample in part.samples} - {""})
        rows.append(f"| {folder.name} | {len(part)} | {kinds['variant']} | {kinds['synthetic']} | {writers} |\n")
    (out / "README.md").write_text(
        _CARD.format(classes=" ".join(f"`{c}`" for c in classes), rows="".join(rows)), "utf-8"
    )


_CARD = """\
---
task_categories:
- image-classification
tags:
- handwriting
- mathematics
---

# Handwritten math symbols

Each picture is 28×28 and grey, light ink on black, as in MNIST. Exported by inkcalc.

Classes: {classes}

| Split | Samples | Augmented variants | Synthetic originals | Known writers |
|---|---|---|---|---|
{rows}
Where the set has at least three known writers, whole writers are held out. Variants and duplicates
stay with their originals, and only `train` has variants.

## Source and licence

To be filled in by the publisher: who wrote and labelled the samples, their consent, and the terms of use.
"""

FORMATS: dict[str, Callable[[_Parts, list[str], Path], None]] = {
    "npz": _npz, "idx": _idx, "inkml": _inkml, "ndjson": _ndjson, "folders": _folders, "huggingface": _hugging_face,
}  # fmt: skip
