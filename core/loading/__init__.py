"""Loading a data set as its makers left it.

May import: the core's own modules, `disk`, `data` and `formats`.
"""

import logging
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from inkcalc import bitmap, limits
from inkcalc.data import shards
from inkcalc.data.dataset import Dataset, link_variants, part_of
from inkcalc.data.shelf import Shelf
from inkcalc.disk.entries import Entry, entries, single
from inkcalc.errors import InkcalcError
from inkcalc.formats import classlist
from inkcalc.formats.batch import Batch, Job
from inkcalc.loading import labelling, naming, summary, workers
from inkcalc.loading.contents import INKML, PICTURES, SCAN, Contents, Work
from inkcalc.progress import Progress, silent

_NAMED = 8


def load(
    path: Path | str,
    progress: Progress = silent,
    variants: bool = True,
    *,
    strokes: bool | Shelf = True,
    class_from: str = "",
    y_up: bool = False,
    meanwhile: Callable[[], None] | None = None,
) -> Dataset:
    """Every sample in a folder, archive or data file; see docs/formats.md. One line about it goes to the log.

    Files that are blank or unreadable are listed in `skipped`. Without `variants`, only originals are loaded.
    Without `strokes`, samples keep none, which saves memory; a `Shelf` keeps them on disk.
    `class_from` is one of `labelling.CLASS_FROM`.
    `y_up` is for strokes whose y points up.
    `meanwhile` is called once, while another process begins to load.
    """
    data = read(Path(path), progress, variants, strokes, class_from, y_up, meanwhile)
    require_samples(data, Path(path))
    announce(data, Path(path))
    return data


def read(
    path: Path,
    progress: Progress = silent,
    variants: bool = True,
    strokes: bool | Shelf = True,
    class_from: str = "",
    y_up: bool = False,
    meanwhile: Callable[[], None] | None = None,
) -> Dataset:
    """As `load`, but silent, and content with no samples."""
    if class_from and class_from not in labelling.CLASS_FROM:
        raise InkcalcError(f"the class comes from one of {', '.join(labelling.CLASS_FROM)}")
    source = path.resolve().name.split(".")[0] or path.name
    data, pixels = Dataset.of([]), bytearray()
    with entries(path) as files:
        if waiting := shards.missing(entry.name.rpartition("/")[2] for entry in files):
            raise InkcalcError(f"{path} is unfinished: it lacks shard {', '.join(waiting[:_NAMED])}")
        contents = Contents(files + _lists_beside(path, files), y_up)
        done, total = 0, len(contents.pictures) + len(contents.inks) + len(contents.data_files)
        for work, batch in _batches(contents.work(source, variants, class_from), meanwhile):
            if not variants:
                batch = batch.originals()
            _place(batch, work, source, strokes)
            if work.form not in (PICTURES, INKML):
                contents.side_by_side[work.folder, False] |= {sample.label for sample in batch.samples}
            pixels += batch.pixels
            data.samples += batch.samples
            data.skipped += batch.skipped
            data.about.polarity += batch.polarity
            data.about.formats[work.form] += len(batch.samples)
            done += work.files
            progress(f"Loading {source}", done, total)
    data.images = np.frombuffer(pixels, np.uint8).reshape(-1, bitmap.SIZE, bitmap.SIZE)
    data.shelf = strokes if isinstance(strokes, Shelf) else None
    data.about.notes += contents.notes
    if data.samples:
        data.about.notes += [f"{one.file}: {one.reason}" for one in contents.not_read()[:1] if one.reason != SCAN]
    else:
        data.skipped += contents.not_read()
    _name_classes(data, contents, path)
    link_variants(data.samples)
    return data


def require_samples(data: Dataset, path: Path) -> None:
    if not data.samples:
        first = data.skipped[0] if data.skipped else None
        hint = f"{first.file}: {first.reason}" if first else "expected a folder of pictures for each class"
        raise InkcalcError(f"no samples in {path} ({hint})")


def announce(data: Dataset, path: Path) -> None:
    """Log what was loaded. Commands print the log, so that a misreading shows at once."""
    log = logging.getLogger("inkcalc")
    if log.isEnabledFor(logging.INFO):
        log.info("%s: %s", path, summary.Summary.of(data).line())
        for note in data.about.notes:
            log.info("  %s", note)


def _lists_beside(path: Path, files: list[Entry]) -> list[Entry]:
    """A data file that is named on its own still has the list of classes that lies beside it."""
    if path.is_dir() or [entry.name for entry in files] != [path.name]:
        return []
    return [entry for entry in map(single, path.parent.glob("*.txt")) if classlist.is_list(entry)]


def _batches(work: Iterator[Work], meanwhile: Callable[[], None] | None) -> Iterator[tuple[Work, Batch]]:
    begun = deque[Work]()

    def jobs() -> Iterator[Job]:
        for one in work:
            begun.append(one)
            yield one.job

    for batch in workers.results(jobs(), meanwhile):
        yield begun.popleft(), batch


def _place(batch: Batch, work: Work, source: str, strokes: bool | Shelf) -> None:
    part = part_of(work.folder)
    for sample in batch.samples:
        sample.source, sample.split = source, sample.split or part
        if isinstance(strokes, Shelf):
            strokes.put(sample)
        elif not strokes:
            sample.strokes = sample.pen = None


def _name_classes(data: Dataset, contents: Contents, path: Path) -> None:
    labels = {sample.label for sample in data.samples}
    if len(labels) > limits.CLASSES:
        raise InkcalcError(f"{path} has more than {limits.CLASSES:,} classes")
    alone = [{label} for label in labels]
    names, rivals = naming.class_names([*contents.side_by_side.values(), *alone], contents.table)
    data.table = contents.table.with_classes(names[text] for text in rivals)
    if rivals:
        pairs = ", ".join(f"{text} as {names[text]}" for text in rivals[:_NAMED])
        data.about.notes.append(f"names that could mean one symbol are kept apart: {pairs}")
    for sample in data.samples:
        sample.label = names[sample.label]
