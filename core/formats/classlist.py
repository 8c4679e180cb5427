"""The names of numbered classes: `classes.txt`, and EMNIST's mapping."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from inkcalc.disk import tables
from inkcalc.disk.entries import Entry
from inkcalc.errors import InkcalcError

CLASSES_FILE = "classes.txt"
MAPPING_SUFFIX = "mapping.txt"

_NUMBERED = re.compile(r"([0-9]{1,9})(?:\s*[,;:=]\s*|[.)]?\s+)(\S.*)")


def is_list(entry: Entry) -> bool:
    return entry.base == CLASSES_FILE or entry.base.endswith(f"-{MAPPING_SUFFIX}")


def belongs_to(entry: Entry, data_file: str) -> bool:
    """EMNIST's sets lie in one folder, each with a mapping that starts as its files' names do. Folders take any."""
    return entry.base == CLASSES_FILE or not data_file or data_file.startswith(entry.base.removesuffix(MAPPING_SUFFIX))


def read(entry: Entry) -> dict[int, str]:
    """Each number's class. A list has one class a line, counted from 0 unless every line starts with its number."""
    lines = [text for line in tables.lines(entry.read(), entry.name) if (text := line.strip())]
    if len(lines) == 1:
        lines = re.split(r"\s*[,;]\s*" if re.search("[,;].", lines[0]) else r"\s+", lines[0])
    numbered = [match for line in lines if (match := _NUMBERED.fullmatch(line))]
    if entry.base != CLASSES_FILE:
        try:
            return {int(number): chr(int(code)) for number, code, *_ in map(str.split, lines)}
        except (ValueError, OverflowError) as error:
            raise InkcalcError(f"{entry.name} needs a label and a character's code on each line") from error
    if len({match[1] for match in numbered}) == len(lines):
        return {int(match[1]): match[2] for match in numbered}
    return dict(enumerate(lines))


def name_of(label: str, classes: Mapping[int, str]) -> str | None:
    """The class that a label stands for, if it is a number on the list."""
    return classes.get(int(label)) if re.fullmatch("[0-9]{1,9}", label) else None


def write(classes: Sequence[str], out: Path) -> None:
    (out / CLASSES_FILE).write_bytes("".join(f"{name}\n" for name in classes).encode())
