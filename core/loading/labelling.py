"""Which class and part a picture belongs to, judged by the names of its folders and of the file."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from inkcalc.data.dataset import part_named, part_of
from inkcalc.disk.entries import Entry
from inkcalc.errors import InkcalcError
from inkcalc.symbols import SymbolTable

CLASS_FROM = ("folder", "parent", "path", "file")
"""What can name a picture's class: its folder, the one above that, the two together, or the start of its own name."""

_NUMBERED_FILE = re.compile(r"(.+?)[-_ ]\d+( ?\(\d+\))?\.\w+")
_COUNTER = re.compile(r"(\D*)\d+")
# How surely a folder's name is a symbol's. People and batches are numbered and lettered too, but seldom from 0.
_WORD, _DIGIT, _LETTER = 1.0, 0.75, 0.5

_Path = tuple[str, ...]


@dataclass
class Tree:
    """`labels` has each picture's class as it is spelt, by entry name; a picture in no class folder has none."""

    labels: dict[str, str] = field(default_factory=dict)
    parts: dict[str, str] = field(default_factory=dict)
    """By folder."""
    notes: list[str] = field(default_factory=list)
    """Where the tree can be read two ways, which was taken."""


def read_tree(
    pictures: Sequence[Entry], root: str, table: SymbolTable, class_from: str = "", listed: bool = False
) -> Tree:
    """The folder that holds a picture is its class, unless the names say otherwise or `class_from` does.

    `listed` says that a list of classes explains folders that are numbers.
    """
    files = defaultdict(list)
    for entry in pictures:
        files[entry.folder].append(entry)
    places = _without_parts(files)
    tree = Tree(parts={folder: part for folder, (_, part) in places.items()})
    distinct, paths = len({path for path, _ in places.values()}), {}
    for folder, (path, _) in places.items():
        prefixes = {entry.name: prefix for entry in files[folder] if (prefix := _prefix(entry))}
        own = path[-1] if path else root
        if class_from == "file" or (not class_from and _named_by_files(set(prefixes.values()), own, table, distinct)):
            tree.labels |= prefixes
        elif path or class_from or table.find(root):
            paths[folder] = path
    labels, tree.notes = _labels_of_paths(set(paths.values()), root, table, class_from, listed)
    for folder, path in paths.items():
        if path in labels:
            tree.labels |= dict.fromkeys((entry.name for entry in files[folder]), labels[path])
    return tree


def _labels_of_paths(
    paths: set[_Path], root: str, table: SymbolTable, class_from: str, listed: bool
) -> tuple[dict[_Path, str], list[str]]:
    """The label of each path that is a class's, and any note."""
    above = {path[:depth] for path in paths for depth in range(len(path))}
    wrapper = len(_common_start(paths - above))
    # Pictures that lie beside all the class folders, such as a preview, are in no class.
    classes = {path for path in paths if path not in above or len(path) > wrapper}
    nested = classes if class_from else {path for path in classes if len(path) > wrapper + 1}
    way, notes = (class_from, []) if class_from else _likeliest_way(nested, table, listed)
    labels = {path: _label((root, *path), way if path in nested else "folder") for path in classes}
    if way == "path":  # where two names do not tell paths apart, the whole path does
        uses = Counter(labels.values())
        labels |= {path: _joined(path) for path, label in labels.items() if uses[label] > 1}
    return labels, notes


def _without_parts(folders: Collection[str]) -> dict[str, tuple[_Path, str]]:
    """Each folder's path without `train`, `val` and `test`, and the part that those name.

    Pictures in a folder `train` that stands among other classes are pictures of trains.
    """
    among_classes = {
        folder.rpartition("/")[0] for folder in folders if folder and not part_named(folder.rpartition("/")[2])
    }
    found = {}
    for folder in folders:
        parent, _, own = folder.rpartition("/")
        last = (own,) if own and parent in among_classes else ()
        rest = parent if last else folder
        found[folder] = ((*(name for name in rest.split("/") if name and not part_named(name)), *last), part_of(rest))
    return found


def _prefix(entry: Entry) -> str:
    match = _NUMBERED_FILE.fullmatch(entry.name.rpartition("/")[2])
    return match[1] if match else ""


def _named_by_files(prefixes: set[str], folder: str, table: SymbolTable, folders: int) -> bool:
    """Whether a folder holds `CLASS-N.png`, and not one class's files named by their writer's number or letter."""
    if len(prefixes) < 2 or folder in prefixes or table.find(folder):
        return False
    known = [prefix for prefix in prefixes if table.find(prefix)]
    return len(known) >= 2 and 2 * len(known) > len(prefixes) and (folders == 1 or any(len(one) > 1 for one in known))


def _common_start(paths: Collection[_Path]) -> _Path:
    """The folders that wrap the whole set."""
    start = []
    for names in zip(*(path[:-1] for path in paths), strict=False):
        if len(set(names)) > 1:
            break
        start.append(names[0])
    return tuple(start)


def _likeliest_way(nested: set[_Path], table: SymbolTable, listed: bool) -> tuple[str, list[str]]:
    """Which of `CLASS_FROM` reads class folders that lie in other folders, and a note if another might."""
    owns, parents = {path[-1] for path in nested}, {path[-2] for path in nested}
    if not nested:
        return "folder", []
    repeated = len(owns) < len(nested)
    counters = all(_COUNTER.fullmatch(name) for name in owns)
    numbers = all(name.isdecimal() for name in owns)
    own_score = _WORD if listed and numbers else _likeness(owns, table)
    parent_score = _likeness(parents, table) if len(parents) > 1 else 0
    example = "/".join(min(nested)[-2:])
    if own_score > parent_score or own_score == parent_score == _WORD or not (repeated or parent_score > _LETTER):
        way = "folder"
    elif parent_score >= _LETTER and parent_score > own_score:
        way = "parent"
    elif numbers or parent_score:
        raise InkcalcError(
            f"in a folder such as {example}, either name could be the class; settle it with "
            "`inkcalc import DATA -o NEW --class-from folder`, or parent, or path for both together"
        )
    else:
        way = "path" if counters else "folder"
    if way == "folder" and not repeated:
        return way, []
    others = " or ".join(other for other in CLASS_FROM[:3] if other != way)
    taken = _label(min(nested), way)
    return way, [f"{example} is read as class {taken}; `inkcalc import --class-from` {others} reads it otherwise"]


def _likeness(names: set[str], table: SymbolTable) -> float:
    """From 0 to 1: how much a level's folder names look like symbols'."""

    def score(name: str) -> float:
        if not table.find(name):
            return 0
        if name.isdecimal():
            return _DIGIT if "0" in names else 0
        return _LETTER if len(name) == 1 and name.isalpha() else _WORD

    return sum(map(score, names)) / len(names)


def _label(path: _Path, way: str) -> str:
    if way == "path":
        return _joined(path[-2:])
    return path[-2] if way == "parent" and len(path) > 1 else path[-1]


def _joined(names: Iterable[str]) -> str:
    return "_".join(re.sub(r"\W+", "_", name).strip("_") or name for name in names)
