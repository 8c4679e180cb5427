"""Which class and split a picture belongs to, judged by the names of its folders and of the file."""

import re
from collections import defaultdict
from collections.abc import Sequence

from inkcalc.disk.entries import Entry
from inkcalc.errors import InkcalcError
from inkcalc.symbols import SymbolTable

SPLITS = {
    "train": "train", "training": "train", "val": "val", "valid": "val", "validation": "val", "dev": "val",
    "test": "test", "testing": "test", "eval": "test",
}  # fmt: skip

_NUMBERED = re.compile(r"(.+?)[-_ ]\d+( ?\(\d+\))?\.\w+")


def split_of(folder: str) -> str:
    """The split that a folder path names, or an empty string."""
    return next((SPLITS[part] for part in folder.lower().split("/") if part in SPLITS), "")


def labels_of(pictures: Sequence[Entry], root_name: str, table: SymbolTable) -> dict[str, str]:
    """The class of each picture, by entry name. Pictures that lie in no class folder are left out."""
    by_folder = defaultdict(list)
    for entry in pictures:
        by_folder[entry.folder].append(entry)
    above = {folder.rpartition("/")[0] for folder in by_folder if folder}
    raw: dict[str, str] = {}
    for folder, files in by_folder.items():
        parts = [part for part in folder.split("/") if part and part.lower() not in SPLITS]
        known = next((part for part in reversed(parts or [root_name]) if table.find(part)), None)
        prefixes = {entry.name: _prefix(entry) for entry in files}
        distinct = set(prefixes.values()) - {""}
        named = sum(table.find(prefix) is not None for prefix in distinct)
        if not known and named >= 2 and 2 * named > len(distinct):
            raw |= {name: prefix for name, prefix in prefixes.items() if prefix}
        elif (known and parts) or (folder not in above and (known or parts)):
            raw |= dict.fromkeys(prefixes, known or parts[-1])
    names = _canonical(set(raw.values()), table)
    return {file: names[text] for file, text in raw.items() if text in names}


def _prefix(entry: Entry) -> str:
    match = _NUMBERED.fullmatch(entry.name.rpartition("/")[2])
    return match[1] if match else ""


def _canonical(texts: set[str], table: SymbolTable) -> dict[str, str]:
    """Class names for folder names. `X` is a capital, unless the whole set is in capitals, as `ADD` shows."""
    shouting = any(len(text) > 1 and text.isupper() for text in texts) and not any(map(str.islower, texts))
    names = {}
    for text in texts:
        try:
            names[text] = table[text.lower() if shouting and text.isascii() else text].name
        except InkcalcError:
            continue
    return names
