"""Writing in other people's formats: here a data set, split by writer, and in `models` a model.

May import: the core, `augment`, `scoring` and `headline`; to convert for Keras and LiteRT, `classifier` and TensorFlow.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np

from inkcalc.data import splits, terms
from inkcalc.data.dataset import PARTS, Dataset
from inkcalc.data.shelf import Shelf
from inkcalc.disk.files import staged
from inkcalc.disk.outputs import require_free
from inkcalc.errors import InkcalcError
from inkcalc.formats import classlist, drawings, folders, huggingface, idx, npz
from inkcalc.formats.inkml import samples as ink_samples
from inkcalc.loading import load
from inkcalc.progress import Progress, silent
from inkcalc.strokes import Ints
from inkcalc.symbols import TABLE_FILE

FORMATS: dict[str, Callable[[Mapping[str, Dataset], list[str], Path], None]] = {
    "npz": npz.write,
    "idx": idx.write,
    "inkml": ink_samples.write,
    "ndjson": drawings.write,
    "folders": folders.write,
    "huggingface": huggingface.write,
}
"""Each takes the parts by name, the classes in label order, and the folder to fill."""

_ONLY_STROKES = ("inkml", "ndjson")
_ONLY_PIXELS = ("npz", "idx")
_MOST_HELD_OUT = 0.25


def export(
    source: Path | str,
    out: Path | str,
    form: str = "npz",
    held_out: float = 0.1,
    seed: int = 0,
    progress: Progress = silent,
) -> dict[str, int]:
    """Write the folder `out`. Returns the size of each part, and how many samples were left out and why."""
    source, out, form = Path(source), Path(out), form.lower()
    if form not in FORMATS or not 0 <= held_out <= _MOST_HELD_OUT:
        raise InkcalcError(
            f"the format is one of {', '.join(FORMATS)}, and the held-out share is from 0 to {_MOST_HELD_OUT}"
        )
    require_free(out, source)
    shelf = Shelf()
    data = load(source, progress, strokes=False if form in _ONLY_PIXELS else shelf)
    usable = np.array([sample in shelf or form not in _ONLY_STROKES for sample in data.samples])
    if not usable.any():
        raise InkcalcError(f"{form} holds strokes, and the samples in {source} are only pictures")
    part = splits.split(data, seed, held_out)
    held_variant = np.array([bool(sample.parent) for sample in data.samples]) & (part != splits.TRAIN)
    left_out = {
        "no_strokes": int((~usable).sum()),
        "held_out_variants": int((usable & held_variant).sum()),
        "unreadable": len(data.skipped),
    }
    classes = data.classes
    parts = _divided(data, np.where(usable & ~held_variant, part, -1))
    with staged(out) as stage:
        progress("Exporting", 0, 1)
        terms.copy(source, stage)
        FORMATS[form](parts, classes, stage)
        classlist.write(classes, stage)
        if additions := data.table.additions():
            (stage / TABLE_FILE).write_bytes(additions)
        progress("Exporting", 1, 1)
    return {name: len(one) for name, one in parts.items()} | {why: count for why, count in left_out.items() if count}


def _divided(data: Dataset, part: Ints) -> dict[str, Dataset]:
    """The parts that have samples; a `part` of -1 leaves one out. This uses up `data`.

    The training part, which is most of the set, is packed into the front of its own pixels, and not copied.
    """
    parts = {name: data.take(np.flatnonzero(part == at)) for at, name in enumerate(PARTS) if at != splits.TRAIN}
    training = np.flatnonzero(part == splits.TRAIN).tolist()
    for place, at in enumerate(training):
        data.images[place] = data.images[at]
    samples = [data.samples[at] for at in training]
    parts = {"train": replace(data, images=data.images[: len(training)], samples=samples)} | parts
    for name, one in parts.items():
        for sample in one.samples:
            sample.split = name
    return {name: one for name, one in parts.items() if len(one)}
