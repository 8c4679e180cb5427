"""Merging collections, other people's formats and paper sheets into one set of class folders."""

import hashlib
import shutil
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from inkcalc import bitmap, loading
from inkcalc.collector.paper import read_sheets
from inkcalc.data import manifest, store, terms
from inkcalc.data.dataset import Dataset, Sample, Skipped, drawing_id_of
from inkcalc.data.shelf import Shelf
from inkcalc.disk.entries import Entry, entries
from inkcalc.disk.files import create, locked, make_folder, rename, staged, sync_tree
from inkcalc.disk.outputs import OWN_PREFIX, is_empty, require_outside
from inkcalc.disk.tables import Table
from inkcalc.errors import InkcalcError
from inkcalc.formats import inkml, pictures
from inkcalc.formats.batch import Batch, Context
from inkcalc.formats.inkml import samples as ink_samples
from inkcalc.loading.contents import INKML, LOOSE
from inkcalc.progress import Progress, silent
from inkcalc.strokes import Strokes
from inkcalc.symbols import TABLE_FILE, SymbolTable, table_of

Align = Callable[[Strokes, str], inkml.Ink | None]
"""Finds which strokes are which symbol of an expression's LaTeX; None where that is doubtful."""

_KEY_DIGITS = 20
_DOT = drawing_id_of(bitmap.dot())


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
    writers: Collection[str] = (),
    classes: Collection[str] = (),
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
    parts = [part for path in paths for part in _read(path, progress, variants, class_from, y_up, align)]
    chosen = _chooser(parts, writers, classes)
    total, added, done = sum(chosen(sample) for part in parts for sample in part.samples), 0, 0
    with _turn_at(out):
        collection = _Collection(out, progress)
        with _joining(out) as stage:
            for part in parts:
                for image, sample in _numbering_dots(part):
                    if chosen(sample):
                        added, done = added + collection.add(image, sample, stage), done + 1
                        if done % 200 == 0 or done == total:
                            progress("Importing", done, total)
            _write_table(out, stage, Dataset.joined([part.take([]) for part in parts]).table)
            if (
                len(paths) == 1
                and not collection.folders
                and (paths[0] / terms.FILE).is_file()
                and not (out / terms.FILE).exists()
            ):
                shutil.copyfile(paths[0] / terms.FILE, stage / terms.FILE)
    return Imported(added, total - added, [one for part in parts for one in part.skipped])


class _Collection:
    """The drawings that a collection has, wherever they have been moved since.

    Two samples are the same if their `drawing_id`s are; or if their bitmaps are, and one is known by nothing else.
    They differ if their writers do: two people can draw one and the same minus sign.
    """

    def __init__(self, out: Path, progress: Progress) -> None:
        self.folders: dict[str, str] = {}
        """The folder that holds each class, which may be named by an alias."""
        self._out, self._made = out, set[str]()
        self._writers: dict[int, tuple[str, ...]] = defaultdict(tuple)
        hidden = (
            [item for item in out.glob(".*") if item.is_dir() and not item.name.startswith(OWN_PREFIX)]
            if out.is_dir()
            else []
        )
        for folder in [out, *hidden] if out.is_dir() else []:
            present = loading.read(folder, progress, strokes=False, class_from="" if folder == out else "folder")
            for image, sample in _numbering_dots(present):
                self._remember(sample.writer, *_keys(image, sample)[0])
                if folder == out and sample.file.count("/") == 1:
                    self.folders.setdefault(sample.label, sample.file.partition("/")[0])

    def add(self, image: bitmap.Pixels, sample: Sample, stage: Path) -> bool:
        """Write the sample into `stage`, unless it is a duplicate."""
        own, sought = _keys(image, sample)
        # Among the new samples, one picture under two labels is kept under both, for the audit to ask about.
        labelled = [hash((key, sample.label)) for key in (*own, *sought)]
        known = {writer for key in (*sought, *labelled[len(own) :]) for writer in self._writers.get(key, ())}
        if sample.writer in known or "" in known or (known and not sample.writer):
            return False
        self._remember(sample.writer, *labelled[: len(own)])
        folder = self._folder(sample.label, stage)
        identity = ascii((sample.drawing_id, sample.writer)).encode() + image.tobytes()
        key = hashlib.sha256(identity).hexdigest()[:_KEY_DIGITS]
        name = store.name_of("" if sample.parent else sample.writer, key)
        create(f"{stage}/{folder}/{name}", store.encode(image, store.Record.of(image, sample)))
        return True

    def _remember(self, writer: str, *keys: int) -> None:
        for key in keys:
            self._writers[key] += (writer,)

    def _folder(self, label: str, stage: Path) -> str:
        folder = self.folders.get(label, label)
        if folder not in self._made:
            if label not in self.folders and folder in self.folders.values():
                raise InkcalcError(
                    f"in {self._out}, the folder {folder} means another class; import both into a new folder"
                )
            (stage / folder).mkdir()
            self._made.add(folder)
        return folder


def _keys(image: bitmap.Pixels, sample: Sample) -> tuple[list[int], list[int]]:
    """The keys that a sample is remembered under, and those under which its duplicates are."""
    by_bitmap = drawing_id_of(image)
    if sample.parent:
        return [key := hash((sample.drawing_id, by_bitmap))], [key]
    identity, drawn_as = hash(sample.drawing_id), hash((by_bitmap, "drawn as"))
    if by_bitmap == _DOT:
        return [identity], [identity]
    if by_bitmap == sample.drawing_id:
        return [identity], [identity, drawn_as]
    return [identity, drawn_as], [identity, hash(by_bitmap)]


def _numbering_dots(data: Dataset) -> Iterator[tuple[bitmap.Pixels, Sample]]:
    """Dots are so alike that equal ones, even as they came, are not copies: each further one gets an id of its own."""
    met, dot = Counter[tuple[str, str, bool]](), bitmap.dot().tobytes()
    for image, sample in data.whole_samples():
        if image.tobytes() == dot:
            before = met[key := (sample.drawing_id, sample.writer, bool(sample.parent))]
            met[key] += 1
            if before:
                sample = replace(sample, drawing_id=f"{sample.drawing_id}-{before}")
        yield image, sample


def _chooser(parts: list[Dataset], writers: Collection[str], classes: Collection[str]) -> Callable[[Sample], bool]:
    table = Dataset.joined([part.take([]) for part in parts]).table
    who, what = set(writers), {table[name].name for name in classes}
    if absent := who - {sample.writer for part in parts for sample in part.samples}:
        raise InkcalcError(f"no sample there is by {min(absent)}; `inkcalc info` lists the writers")
    if absent := what - {sample.label for part in parts for sample in part.samples}:
        raise InkcalcError(f"no sample there is of class {min(absent)}; `inkcalc info` lists the classes")
    return lambda sample: (not who or sample.writer in who) and (not what or sample.label in what)


@contextmanager
def _turn_at(out: Path) -> Iterator[None]:
    """Imports into one folder take turns, so that each sees what the one before has added."""
    with ExitStack() as locks:
        if not out.exists():
            make_folder(out.parent)
            locks.enter_context(locked(out.with_name(f".{out.name}.import.lock")))
        if out.exists():
            locks.enter_context(locked(out / f"{OWN_PREFIX}import.lock"))
        yield


@contextmanager
def _joining(out: Path) -> Iterator[Path]:
    """A new folder appears whole. Into one that has files, whole files are moved, and a second run adds the rest."""
    if not out.exists() or is_empty(out):
        with staged(out) as stage:
            yield stage
        return
    stage = out / f"{OWN_PREFIX}import"
    shutil.rmtree(stage, ignore_errors=True)
    stage.mkdir()
    try:
        yield stage
        sync_tree(stage)
        for item in sorted(stage.iterdir(), key=Path.is_dir):  # the symbol table first, which the samples need
            if item.is_file():
                rename(item, out / item.name)
                continue
            (out / item.name).mkdir(exist_ok=True)
            for file in list(item.iterdir()):
                rename(file, out / item.name / file.name)
        sync_tree(out)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _write_table(out: Path, stage: Path, table: SymbolTable) -> None:
    """The collection's own table stays as it was typed, and gains rows for the symbols that it lacks."""
    file = out / TABLE_FILE
    own = Table.find(file.read_bytes(), TABLE_FILE, ["name"]) if file.is_file() else None
    if not own:
        content = table.additions()
    else:
        known = table_of(out)
        listed = {known[row["name"]].name for row in own.rows()}
        rows = [row for row in table.added_rows() if row["name"] not in listed]
        content = own.with_rows(rows) if rows else b""
    if content:
        (stage / TABLE_FILE).write_bytes(content)


def _read(
    path: Path, progress: Progress, variants: bool | None, class_from: str, y_up: bool, align: Align | None
) -> list[Dataset]:
    """A source's samples. PDFs and pictures that lie in no class folder are tried as paper sheets."""
    with entries(path) as files:
        if variants is None:
            variants = not any(entry.base == manifest.FILE and manifest.is_ours(entry.read()) for entry in files)
        scans = [entry.name for entry in files if entry.suffix == ".pdf"]
        alone = path.is_file() and (scans or path.suffix.lower() in pictures.SUFFIXES) and files[0].name == path.name
        files.clear()
    data = Dataset.of([]) if alone else loading.read(path, progress, variants, Shelf(), class_from, y_up)
    sheets = {path.name} if alone else {*scans, *(one.file for one in data.skipped if one.reason == LOOSE)}
    ungrouped = {one.file for one in data.skipped if one.reason == ink_samples.UNGROUPED} if align else set()
    data.skipped = [one for one in data.skipped if one.file not in sheets and one.file not in ungrouped]
    if sheets or ungrouped:
        batch = Batch()
        with entries(path) as files:
            wanted = [entry for entry in files if entry.name in sheets or entry.name in ungrouped]
            for done, entry in enumerate(wanted, 1):
                before = len(batch.samples)
                with batch.skipping(entry.name):
                    if align and entry.name in ungrouped:
                        _cut(entry, Context(data.table, y_up), align, batch)
                    else:
                        read_sheets(entry.read(), entry.name, data.table, batch)
                data.about.formats[INKML if entry.name in ungrouped else "paper sheets"] += len(batch.samples) - before
                progress("Cutting into symbols", done, len(wanted))
        data = batch.added_to(data)
    loading.require_samples(data, path)
    loading.announce(data, path)
    return [data]


def _cut(entry: Entry, context: Context, align: Align, batch: Batch) -> None:
    ink = ink_samples.ink_of(entry, context)
    if not (truth := ink.notes.get("truth")):
        raise InkcalcError(ink_samples.UNGROUPED)
    if not (aligned := align(ink.strokes, truth)):
        raise InkcalcError("its strokes could not be matched surely with its truth")
    ink_samples.add_symbols(batch, replace(ink, groups=aligned.groups, labels=aligned.labels), entry.name)
