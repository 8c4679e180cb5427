"""Class folders of pictures."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from inkcalc.bitmap import SIZE
from inkcalc.data import store
from inkcalc.data.dataset import Dataset, Sample
from inkcalc.disk.entries import Entry
from inkcalc.disk.files import create
from inkcalc.errors import InkcalcError
from inkcalc.formats import pictures, png
from inkcalc.formats.batch import DARK, LIGHT, Batch
from inkcalc.formats.facts import Facts


def read(files: Sequence[tuple[Entry, Facts]], variants: bool) -> Batch:
    """Each file with what its folders and the set's tables say about it."""
    batch = Batch()
    for entry, facts in files:
        with batch.skipping(entry.name):
            add_file(batch, entry.read(), entry.name, facts, variants)
    return batch


def add_file(batch: Batch, content: bytes, file: str, facts: Facts, variants: bool = True) -> None:
    """Add a picture file. Its own record decides its writer and lineage, and `facts` its label and part."""
    record = store.record_in(content)
    if record and record.variant and not variants:
        return
    pages = pictures.grey_pages(content)
    for number, grey in enumerate(pages):
        name = file if len(pages) == 1 else f"{file}#{number}"
        sample = record.sample(name, facts.label) if record else Sample(name, facts.label)
        sample.writer, sample.split = sample.writer or facts.writer, facts.split or sample.split
        if not sample.drawing_id:
            sample.parent, sample.drawing_id = facts.parent, facts.drawing_id
        if (record or facts.finished) and grey.shape == (SIZE, SIZE):
            _add_stored(batch, grey, sample)
        else:
            batch.add_picture(grey, sample)


def write(parts: Mapping[str, Dataset], classes: list[str], out: Path) -> None:
    for name, part in parts.items():
        write_part(part, classes, out / name, dark=True)


def write_part(part: Dataset, classes: list[str], folder: Path, dark: bool) -> list[str]:
    """Returns each sample's file.

    Every class gets a folder, even an empty one, so that tools which number the folders agree across parts.
    """
    for label in classes:
        (folder / label).mkdir(parents=True)
    files = [f"{sample.label}/{number:06d}.png" for number, sample in enumerate(part.samples)]
    for file, (image, sample) in zip(files, part.whole_samples(), strict=True):
        chunk = store.chunk(store.Record.of(image, sample))
        create(f"{folder}/{file}", png.write(255 - image if dark else image, chunk))
    return files


def _add_stored(batch: Batch, grey: NDArray[Any], sample: Sample) -> None:
    """A bitmap that inkcalc wrote stays exactly as it is. Its corners are paper, which is white in an export."""
    dark = grey.item(0, 0) + grey.item(0, -1) + grey.item(-1, 0) + grey.item(-1, -1) > 2 * 255
    image = (255 - grey if dark else grey).astype("uint8", copy=False)
    if not image.any():
        raise InkcalcError("blank")
    batch.add(image, sample, DARK if dark else LIGHT)
