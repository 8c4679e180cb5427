"""Merging collections, other people's formats and paper sheets into one set of class folders.

May import: the core, and the collector's own modules.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from inkcalc.collector.importing.sources import Align, read_source
from inkcalc.collector.importing.target import Target, joining, numbering_dots, turn_at, write_table
from inkcalc.data import manifest, terms
from inkcalc.data.dataset import Dataset, Sample, Skipped
from inkcalc.disk.outputs import is_empty, require_outside
from inkcalc.errors import InkcalcError
from inkcalc.progress import Progress, silent
from inkcalc.symbols import table_of


@dataclass
class Imported:
    added: int
    duplicates: int
    skipped: list[Skipped]


def merge(
    sources: Sequence[Path | str],
    out: Path | str,
    progress: Progress = silent,
    *,
    writers: Sequence[str] = (),
    classes: Sequence[str] = (),
    variants: bool | None = None,
    class_from: str = "",
    y_up: bool = False,
    align: Align | None = None,
) -> Imported:
    """Add the sources' samples to `out`, leaving out those it already has or has rejected.

    `writers` and `classes`, if given, choose among them. Variants stay variants; by default they are taken from any
    source but a folder that `augment` wrote. `class_from` and `y_up` are as for `load`.
    """
    out, paths = Path(out).resolve(), [Path(source) for source in sources]
    require_outside(out, *paths)
    if out.is_file() or (out / manifest.FILE).exists():
        raise InkcalcError(f"{out} is a file or an augmented set; import into a collection or a new folder")
    table_of(out)  # a mistake in it is reported before the work
    parts = [read_source(path, progress, variants, class_from, y_up, align) for path in paths]
    table = Dataset.joined([part.take([]) for part in parts]).table
    chosen = _chooser(parts, set(writers), {table[name].name for name in classes})
    total, added = sum(chosen(sample) for part in parts for sample in part.samples), 0
    wanted = ((image, sample) for part in parts for image, sample in numbering_dots(part) if chosen(sample))
    with turn_at(out):
        is_new = not out.exists() or is_empty(out)
        target = Target(out, progress)
        with joining(out) as stage:
            for done, (image, sample) in enumerate(wanted, 1):
                added += target.add(image, sample, stage)
                if done % 200 == 0 or done == total:
                    progress("Importing", done, total)
            write_table(out, stage, table)
            if is_new and len(paths) == 1:  # one source's terms say nothing about another's samples
                terms.copy(paths[0], stage)
    return Imported(added, total - added, [one for part in parts for one in part.skipped])


def _chooser(parts: list[Dataset], writers: set[str], classes: set[str]) -> Callable[[Sample], bool]:
    if absent := writers - {sample.writer for part in parts for sample in part.samples}:
        raise InkcalcError(f"no sample there is by {min(absent)}; `inkcalc info` lists the writers")
    if absent := classes - {sample.label for part in parts for sample in part.samples}:
        raise InkcalcError(f"no sample there is of class {min(absent)}; `inkcalc info` lists the classes")
    return lambda sample: (not writers or sample.writer in writers) and (not classes or sample.label in classes)
