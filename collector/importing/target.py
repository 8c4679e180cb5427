"""The collection that is added to: what it has already, and how new files join it."""

import hashlib
import shutil
from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from pathlib import Path

from inkcalc import bitmap, loading
from inkcalc.collector.review import BLOCKED
from inkcalc.data import store
from inkcalc.data.dataset import Dataset, Sample, drawing_id_of
from inkcalc.disk.files import create, locked, make_folder, rename, staged, sync_tree
from inkcalc.disk.outputs import OWN_PREFIX, is_empty
from inkcalc.disk.tables import Table
from inkcalc.errors import InkcalcError
from inkcalc.progress import Progress
from inkcalc.symbols import TABLE_FILE, SymbolTable, table_of

_SET_ASIDE = (store.REJECTED, BLOCKED)
_KEY_DIGITS = 20
_DOT = drawing_id_of(bitmap.dot())


class Target:
    """The drawings that a collection has, wherever they have been moved since.

    Two samples are the same if their `drawing_id`s are; or if their bitmaps are, and one is known by nothing else.
    They differ if their writers do: two people can draw one and the same minus sign.
    """

    def __init__(self, out: Path, progress: Progress) -> None:
        self.folders: dict[str, str] = {}
        """The folder that holds each class, which may be named by an alias."""
        self._out, self._made = out, set[str]()
        self._writers: dict[int, tuple[str, ...]] = defaultdict(tuple)
        for folder in filter(Path.is_dir, (out, *(out / name for name in _SET_ASIDE))):
            present = loading.read(folder, progress, strokes=False, class_from="" if folder == out else "folder")
            for image, sample in numbering_dots(present):
                self._remember(sample.writer, *_keys(image, sample)[0])
                if folder == out and sample.file.count("/") == 1:
                    self.folders.setdefault(sample.label, sample.file.partition("/")[0])

    def add(self, image: bitmap.Pixels, sample: Sample, stage: Path) -> bool:
        """Write the sample into `stage`, unless it is a duplicate."""
        own, sought = _keys(image, sample)
        # Among the new samples, one picture under two labels is kept under both, for the audit to ask about.
        among_new = [hash((key, sample.label)) for key in sought]
        known = {writer for key in (*sought, *among_new) for writer in self._writers.get(key, ())}
        if sample.writer in known or "" in known or (known and not sample.writer):
            return False
        self._remember(sample.writer, *(hash((key, sample.label)) for key in own))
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


def numbering_dots(data: Dataset) -> Iterator[tuple[bitmap.Pixels, Sample]]:
    """Dots are so alike that equal ones, even as they came, are not copies: each further one gets an id of its own."""
    met, dot = Counter[tuple[str, str, bool]](), bitmap.dot().tobytes()
    for image, sample in data.whole_samples():
        if image.tobytes() == dot:
            before = met[key := (sample.drawing_id, sample.writer, bool(sample.parent))]
            met[key] += 1
            if before:
                sample = replace(sample, drawing_id=f"{sample.drawing_id}-{before}")
        yield image, sample


@contextmanager
def turn_at(out: Path) -> Iterator[None]:
    """Imports into one folder take turns, so that each sees what the one before has added."""
    with ExitStack() as locks:
        if not out.exists():
            make_folder(out.parent)
            locks.enter_context(locked(out.with_name(f".{out.name}.import.lock")))
        if out.exists():
            locks.enter_context(locked(out / f"{OWN_PREFIX}import.lock"))
        yield


@contextmanager
def joining(out: Path) -> Iterator[Path]:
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


def write_table(out: Path, stage: Path, table: SymbolTable) -> None:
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
