"""Sorting a set's files by format, and cutting them into jobs."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from inkcalc.data import manifest, store, terms
from inkcalc.data.dataset import Skipped, part_in, part_of
from inkcalc.disk.entries import Entry
from inkcalc.errors import InkcalcError
from inkcalc.formats import classlist, drawings, folders, huggingface, idx, npz, parquet, pictures, pixel_table
from inkcalc.formats.batch import Batch, Context, Job
from inkcalc.formats.facts import Facts
from inkcalc.formats.inkml import samples as ink_samples
from inkcalc.loading import labelling, listings
from inkcalc.symbols import TABLE_FILE, builtin

PICTURES, INKML = "pictures", "InkML"
LOOSE = "not in a class folder"
SCAN = "a PDF is read only by `inkcalc import`, as scanned sheets"

_Reader = Callable[[Entry, Context], Iterator[Job]]
_READERS: dict[str, tuple[Callable[[Entry], bool], _Reader]] = {
    "IDX": (idx.holds_pictures, idx.read),
    "NPZ": (lambda entry: entry.suffix == ".npz", npz.read),
    "Parquet": (lambda entry: entry.suffix == ".parquet", parquet.read),
    "JSON drawings": (drawings.holds_drawings, drawings.read),
    "table of pixels": (pixel_table.holds_pictures, pixel_table.read),
}
_NOT_READ = {
    "HDF5": ".h5 .hdf5", "MATLAB": ".mat", "a pickle": ".pkl .pickle .pt .pth", "TFRecord": ".tfrecord .tfrecords",
    "Arrow": ".arrow .feather", "a lone NumPy array": ".npy", "a workbook": ".xlsx .xls .ods", "SVG": ".svg",
    "ARFF": ".arff", "LMDB": ".mdb", "AVIF": ".avif", "JPEG XL": ".jxl", "7-Zip": ".7z", "RAR": ".rar",
    "an archive inside the set": ".zip .tar .tgz .bz2 .xz",
}  # fmt: skip
_FORMAT_NAMES = {suffix: name for name, suffixes in _NOT_READ.items() for suffix in suffixes.split()}
_STORED = re.compile(rf"(?:.*/)?(?:{store.WRITER}|sample)-[^/]*\.png")
_JOB_PICTURES, _JOB_INKS = 1_000, 100


@dataclass
class Work:
    """A job, with what the files' place adds to its samples."""

    job: Job
    form: str
    folder: str = ""
    files: int = 0


class Contents:
    """What a set's files are. Nothing but its tables is opened until `work` is done."""

    def __init__(self, files: Sequence[Entry], y_up: bool = False) -> None:
        self.pictures, self.inks, self._others = list[Entry](), list[Entry](), list[Entry]()
        for entry in files:
            suffix = entry.suffix
            if suffix in pictures.SUFFIXES:
                if not entry.name.endswith(manifest.CONTACT_SHEET):
                    self.pictures.append(entry)
            else:
                (self.inks if suffix == ".inkml" else self._others).append(entry)
        self._beside: dict[str, dict[str, Entry]] = defaultdict(dict)
        self.table, self.notes, self._y_up = builtin(), list[str](), y_up
        for entry in self._others:
            self._beside[entry.folder][entry.base] = entry
            if entry.base == TABLE_FILE:
                self.table = self.table.extended(entry.read())
        self.listings = [entry for entry in self._others if entry.base in listings.FILES]
        self.data_files = [(entry, form) for entry in self._others if (form := _form_of(entry))]
        self._parts_named = {part_in(entry.base) for entry, _ in self.data_files} - {""}
        self.side_by_side: dict[tuple[str, bool], set[str]] = defaultdict(set)
        """The labels that stand for different classes, by the folder in which they meet."""
        self._lists: dict[str, dict[int, str]] = {}

    def not_read(self) -> list[Skipped]:
        """Files in formats that hold data, and that inkcalc does not read."""
        named = ((entry.name, _FORMAT_NAMES.get(entry.suffix)) for entry in self._others)
        found = [Skipped(file, f"{name} is not read; see docs/formats.md for what is") for file, name in named if name]
        return found + [Skipped(entry.name, SCAN) for entry in self._others if entry.suffix == ".pdf"]

    def jobs_of(self, entry: Entry, form: str) -> Iterator[Job]:
        """The jobs that read one of `data_files`."""
        classes = self._classes(entry.folder, entry.base)
        part = part_in(entry.base) if len(self._parts_named) > 1 else ""
        return _READERS[form][1](entry, Context(self.table, self._y_up, classes, self._beside[entry.folder], part))

    def work(self, root: str, variants: bool, class_from: str) -> Iterator[Work]:
        labelled, loose = self._labelled(root, variants, class_from)
        yield Work(partial(Batch, skipped=loose), PICTURES, files=len(self.pictures) - len(labelled))
        labelled.reverse()  # taken from the end, so that what is done is let go
        while some := [labelled.pop() for _ in range(min(_JOB_PICTURES, len(labelled)))]:
            yield Work(partial(folders.read, some, variants), PICTURES, files=len(some))
        by_folder = defaultdict(list)
        for entry in self.inks:
            by_folder[entry.folder].append(entry)
        for folder, inks in by_folder.items():
            for start in range(0, len(inks), _JOB_INKS):
                some_inks = inks[start : start + _JOB_INKS]
                job = partial(ink_samples.read, some_inks, Context(self.table, self._y_up))
                yield Work(job, INKML, folder, len(some_inks))
        for entry, form in self.data_files:
            skipped = []
            try:
                for data_job in self.jobs_of(entry, form):
                    yield Work(data_job, form, entry.folder)
            except InkcalcError as error:
                skipped.append(Skipped(entry.name, str(error)))
            yield Work(partial(Batch, skipped=skipped), form, files=1)

    def _labelled(self, root: str, variants: bool, class_from: str) -> tuple[list[tuple[Entry, Facts]], list[Skipped]]:
        """Each picture with its label, part and writer; and those that have no label."""
        listed, notes = listings.facts_of(self.listings, [entry.name for entry in self.pictures])
        named = {name for name, facts in listed.items() if facts.label and not facts.label.isdecimal()}
        unnamed = [entry for entry in self.pictures if entry.name not in named]
        tree = labelling.read_tree(unnamed, root, self.table, class_from, any(map(classlist.is_list, self._others)))
        self.notes += [*notes, *tree.notes]
        by_folder = defaultdict(list)
        for entry in self.pictures:
            by_folder[entry.folder].append(entry)
        groups: dict[tuple[str, bool], list[tuple[Entry, Facts]]] = defaultdict(list)
        loose, unlisted, shared = [], Facts(), dict[Facts, Facts]()
        for folder, entries in by_folder.items():
            part = tree.parts.get(folder, part_of(folder))
            # A folder that inkcalc filled beside the user's own, `add` beside `plus`, is not another class.
            group = groups[folder.rpartition("/")[0], all(_STORED.fullmatch(entry.name) for entry in entries)]
            for entry in entries:
                facts = listed.pop(entry.name, unlisted)
                if not (label := self._label(entry, facts.label, tree.labels.get(entry.name, ""))):
                    loose.append(Skipped(entry.name, LOOSE))
                elif variants or not facts.parent:
                    facts = facts._replace(label=label, split=part or facts.split)
                    group.append((entry, shared.setdefault(facts, facts)))
        labelled = [pair for place, group in groups.items() for pair in self._named(place, group)]
        labelled.sort(key=lambda pair: pair[0].name)
        return labelled, loose

    def _label(self, entry: Entry, listed: str, placed: str) -> str:
        """A table's label counts for more than a symbol's folder, unless it is a number that no list explains."""
        if listed.isdecimal() and self.table.find(placed) and not self._classes(entry.folder):
            return placed
        return listed or placed

    def _named(self, place: tuple[str, bool], group: list[tuple[Entry, Facts]]) -> list[tuple[Entry, Facts]]:
        """A list of classes names labels that are all numbers, unless they are its names themselves."""
        labels = {facts.label for _, facts in group}
        if labels and all(label.isdecimal() for label in labels):
            classes = self._classes(group[0][0].folder)
            if classes and not labels <= set(classes.values()):
                if missing := sorted(label for label in labels if not classlist.name_of(label, classes)):
                    raise InkcalcError(
                        f"the list of classes, from {min(classes)} to {max(classes)}, lacks {missing[0]:.20}"
                    )
                group = [(entry, facts._replace(label=classes[int(facts.label)])) for entry, facts in group]
        self.side_by_side[place] |= {facts.label for _, facts in group}
        return group

    def _classes(self, folder: str, file: str = "") -> dict[int, str]:
        """From the nearest list of classes, in the folder or above it."""
        beside = self._beside.get(folder, {})
        lists = [entry for entry in beside.values() if classlist.is_list(entry) and classlist.belongs_to(entry, file)]
        if source := lists[-1] if lists else beside.get(huggingface.CARD_FILE.lower()):
            if source.name not in self._lists:
                self._lists[source.name] = classlist.read(source) if lists else huggingface.classes_in(source.read())
            if self._lists[source.name]:
                return self._lists[source.name]
        return self._classes(folder.rpartition("/")[0], file) if folder else {}


def _form_of(entry: Entry) -> str:
    if entry.base in listings.FILES or entry.base in (TABLE_FILE, terms.FILE):
        return ""
    try:
        return next((form for form, (holds, _) in _READERS.items() if holds(entry)), "")
    except InkcalcError:  # a table that cannot be read: its reader will say so
        return "JSON drawings" if entry.suffix == ".json" else "table of pixels"
