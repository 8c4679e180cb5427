"""The manifest of an augmented set: a header line, then each file's parent and writer, as JSON Lines."""

import json
from collections.abc import Iterator
from typing import Any

from inkcalc.disk import tables
from inkcalc.errors import InkcalcError

FILE = "manifest.jsonl"
CONTACT_SHEET = "contact-sheet.png"
FORMAT = 1


def header(**facts: Any) -> str:
    return json.dumps({"inkcalc": "augmented set", "format": FORMAT, **facts}) + "\n"


def line(file: str, **facts: str) -> str:
    """One file's line. An original has an `origin`, a variant a `parent`; empty facts are left out."""
    return json.dumps({"file": file} | {name: value for name, value in facts.items() if value}) + "\n"


def is_ours(content: bytes) -> bool:
    """Other programs have files of this name, too."""
    return b'"inkcalc"' in content[:100]


def rows(content: bytes) -> Iterator[dict[str, str]]:
    """The files' lines; none if this is some other program's manifest."""
    if not is_ours(content):
        return
    try:
        records = (json.loads(text) for text in tables.lines(content, FILE) if text.strip())
        if (version := next(records)["format"]) > FORMAT:
            raise InkcalcError(f"{FILE} has format {version}, from a newer inkcalc; upgrade to open it")
        for row in records:
            if "file" not in row or not all(isinstance(value, str) for value in row.values()):
                raise ValueError(row)
            yield row
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InkcalcError(f"{FILE} is damaged, so variants cannot be told from originals") from error
