"""The manifest of an augmented set: a header line, then each file's parent and writer, as JSON Lines."""

import json
from typing import Any

from inkcalc.errors import InkcalcError
from inkcalc.symbols import decoded

FILE = "manifest.jsonl"
CONTACT_SHEET = "contact-sheet.png"
FORMAT = 1


def header(**facts: Any) -> str:
    return json.dumps({"inkcalc": "augmented set", "format": FORMAT, **facts}) + "\n"


def line(file: str, **facts: str) -> str:
    """One file's line. An original has an `origin`, a variant a `parent`; empty facts are left out."""
    return json.dumps({"file": file} | {name: value for name, value in facts.items() if value}) + "\n"


def read(content: bytes) -> tuple[dict[str, Any], list[dict[str, str]]] | None:
    """The header and the files' lines; None if this is some other program's manifest."""
    if b'"inkcalc"' not in content[:100]:
        return None
    try:
        first, *rest = (json.loads(text) for text in decoded(content, FILE).splitlines() if text.strip())
        if first["format"] > FORMAT:
            raise InkcalcError(f"{FILE} has format {first['format']}, from a newer inkcalc; upgrade to open it")
        return first, [{"file": row["file"] + ""} | {key: str(value) for key, value in row.items()} for row in rest]
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InkcalcError(f"{FILE} is damaged, so variants cannot be told from originals") from error
