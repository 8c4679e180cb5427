"""Growing a data set into balanced class folders, or into one file of arrays.

Numba takes a quarter of a second to import and start, so what needs it is imported while the data loads.
"""

from contextlib import AbstractContextManager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from inkcalc import limits
from inkcalc.augment import writing
from inkcalc.augment.contact_sheet import contact_sheet
from inkcalc.augment.settings import Settings, checked_size
from inkcalc.bitmap import SIZE
from inkcalc.data import manifest, shards
from inkcalc.data.dataset import Dataset, Skipped
from inkcalc.disk.files import staged
from inkcalc.disk.outputs import require_free, require_outside, require_replaceable
from inkcalc.errors import InkcalcError
from inkcalc.loading import load
from inkcalc.loading.workers import cores
from inkcalc.progress import Progress, silent
from inkcalc.symbols import TABLE_FILE

if TYPE_CHECKING:
    from inkcalc.augment.bitmaps import Augmenter


@dataclass
class Grown:
    """What a run wrote. `left_out` counts originals of classes that had more than their share."""

    classes: dict[str, int]
    files: int
    originals: int
    left_out: int
    skipped: list[Skipped]
    capped: dict[str, float]
    """The classes whose own limit of rotation, in degrees, was below the setting."""


def grow(
    source: Path | str,
    out: Path | str,
    count: int = 40_000,
    settings: Settings | None = None,
    seed: int = 0,
    workers: int = 0,
    shard: tuple[int, int] | None = None,
    strokes: bool = False,
    progress: Progress = silent,
    size: int = SIZE,
) -> Grown:
    """Write exactly `count` files `out/CLASS/*.png`, originals included, with a manifest and a contact sheet.

    An `out` that ends in .npz gets the same samples as arrays.
    With `shard` = (I, N), write only the I-th of N parts; the parts together have a single run's bytes.
    With `strokes`, variants of samples that have strokes keep theirs in their files.
    """
    source, out, settings, size = Path(source), Path(out), settings or Settings(), checked_size(size)
    as_arrays = out.suffix.lower() == ".npz"
    if not 0 < count <= limits.AUGMENT_COUNT:
        raise InkcalcError(f"the count must be from 1 to {limits.AUGMENT_COUNT:,}")
    if as_arrays:
        _require_room_for_arrays(source, out, count * size * size, bool(shard or strokes))
    elif shard:
        shard = shards.checked(*shard)
        require_outside(out, source)
    else:
        require_free(out, source)

    data = load(source, progress, variants=False, meanwhile=_warm_up)
    if count < len(data.classes):
        raise InkcalcError(f"{source} has {len(data.classes)} classes, so the count must be at least that")
    augmenter = augmenter_for(source, data, settings, seed, size, workers)
    run = writing.Growth(data, augmenter, count, seed)
    if as_arrays:
        writing.arrays(run, out, progress)
        written = count
    else:
        facts = {"count": count, "seed": seed, "settings": asdict(settings), "size": size, "strokes": strokes}
        header = manifest.header(**facts, source=data.fingerprint())
        staging: AbstractContextManager[Path] = shards.staged_part(out, *shard, header) if shard else staged(out)
        with staging as stage:
            written = writing.folders(run, stage, header, shard or (1, 1), strokes, workers or cores(), progress)
            (stage / manifest.CONTACT_SHEET).write_bytes(contact_sheet(augmenter, data.table, seed))
            if additions := data.table.additions():
                (stage / TABLE_FILE).write_bytes(additions)
    kept = sum(len(share.originals) for share in run.shares)
    classes = {share.label: share.count for share in run.shares}
    return Grown(classes, written, kept, len(data) - kept, data.skipped, augmenter.capped)


def augmenter_for(
    source: Path, data: Dataset, settings: Settings, seed: int, size: int, workers: int = 0
) -> "Augmenter":
    """The augmenter of `data`, which was loaded from `source`. Above 28 pixels, it starts from the picture files."""
    from inkcalc.augment.bitmaps import Augmenter
    from inkcalc.augment.originals import reopened

    if size <= SIZE:
        return Augmenter(data, settings, seed, workers, size=size)
    labels = [sample.label for sample in data.samples]
    return Augmenter(reopened(source, data, size), settings, seed, workers, size=size, labels=labels, table=data.table)


def _warm_up() -> None:
    from inkcalc.augment.originals import warm_up

    warm_up()


def _require_room_for_arrays(source: Path, out: Path, pixels: int, needs_folders: bool) -> None:
    if needs_folders:
        raise InkcalcError("an .npz file holds neither shards nor strokes; write to a folder")
    if pixels > limits.FILE_BYTES:
        raise InkcalcError(f"that many would make {out} larger than {limits.FILE_BYTES >> 20} MB; write to a folder")
    require_outside(out, source)
    require_replaceable(out, source)
